import numpy as np
import pytest
import scipy.sparse as sp

from orangecontrib.quorum.committee.choice import NetworkOptions
from orangecontrib.quorum.committee.fitting import MemberBatch, Safeguards, train_members
from orangecontrib.quorum.committee.members import MemberData
from orangecontrib.quorum.committee.network import inputs, objective
from orangecontrib.quorum.committee.network.lbfgs import minimise
from orangecontrib.quorum.committee.network.rows import TrainingRows
from orangecontrib.quorum.committee.network.scaling import fit_scalings
from orangecontrib.quorum.committee.network.training import (
    NetworkJob,
    NetworkSettings,
    train_networks,
)
from orangecontrib.quorum.committee.parts import MemberPlan
from orangecontrib.quorum.splitting.plan import SplitPlan
from tests.tables import blobs


def samples_of(X, y, starts=(0, 3)):
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    return [
        TrainingRows(X, np.arange(start, len(y)), y[start:], weights[start:], np.arange(X.shape[1]))
        for start in starts
    ]


def jobs_for(samples, settings):
    return [NetworkJob(rows, 3, settings, seed) for seed, rows in enumerate(samples)]


def trained(samples, settings):
    return train_networks([jobs_for(samples, settings)])[0]


@pytest.mark.parametrize("form", ["dense", "span", "sparse"])
def test_gradient_matches_finite_differences(form, monkeypatch):
    for module in (inputs, objective):
        monkeypatch.setattr(module, "FLOAT", np.float64)
    X, y = blobs(14, 40 if form == "span" else 5)
    X[2, 1] = np.nan
    samples = samples_of(sp.csr_matrix(X), y, [0]) if form == "sparse" else samples_of(X, y)
    batch = inputs.form_for(samples[0])(samples, fit_scalings(samples))
    assert type(batch).__name__.lower().startswith(form)
    loss = objective.CrossEntropy(batch, samples, classes=3, units=4, alphas=[0.7, 0.2])
    points = np.random.default_rng(1).normal(0, 0.4, loss.shape)
    steps = 1e-6 * np.eye(points.shape[1])
    numeric = [(loss(points + step)[0] - loss(points - step)[0]) / 2e-6 for step in steps]
    np.testing.assert_allclose(loss(points)[1], np.array(numeric).T, atol=1e-7)


@pytest.mark.parametrize("columns", [6, 300])
def test_sparse_and_dense_training_find_the_same_network(columns):
    X, y = blobs(45, columns, distance=1.5)
    X[np.quantile(X, 0.85, axis=0) > X], X[3, 2] = 0, np.nan
    settings = NetworkSettings(16, 500, 0, 3)
    outputs = [
        trained(samples_of(matrix, y, [0]), settings)[0].outputs(matrix)
        for matrix in (X, sp.csr_matrix(X))
    ]
    np.testing.assert_allclose(*outputs, atol=0.03)


def test_lbfgs_solves_each_problem_on_its_own():
    class Valleys:
        aims = np.array([1.0, 2.0, -1.5])

        def __call__(self, points):
            x, y = points.T
            gradient = np.c_[-2 * (self.aims - x) - 40 * x * (y - x * x), 20 * (y - x * x)]
            return (self.aims - x) ** 2 + 10 * (y - x * x) ** 2, gradient

        def keep(self, problems):
            self.aims = self.aims[problems]

    end = minimise(Valleys(), np.zeros((3, 2)), 300, 1e-9, lambda *_: None)
    np.testing.assert_allclose(end.points, [[1, 1], [2, 4], [-1.5, 2.25]], atol=1e-3)
    assert end.converged.all()
    assert len(set(end.iterations)) > 1


@pytest.mark.parametrize("columns", [5, 200, 1000])
def test_the_part_left_out_has_no_influence_on_its_member(columns):
    """Not on its scaling, its columns, its chosen penalty or its weights."""
    X, y = blobs(40, columns)
    outputs = []
    for spoiling in (1, 1e6):
        plan = MemberPlan(X, {}, y, np.ones(40), SplitPlan(np.arange(40)), 5, seed=0)
        plan.matrix[plan.split(2).test] *= spoiling
        members = [MemberData(plan, number, plan.encoder) for number in range(5)]
        (trained,) = train_members([MemberBatch(members, NetworkOptions(), Safeguards())])
        outputs.append(trained[2].member.voter.outputs(X))
    np.testing.assert_array_equal(*outputs)


def test_threads_do_not_change_the_result(monkeypatch):
    X, y = blobs(4000, 30, distance=0.5)
    samples, outputs = samples_of(X, y, range(4)), []
    for count in (1, 3):
        monkeypatch.setattr("orangecontrib.quorum.core.threads.thread_count", lambda n=count: n)
        networks = trained(samples, NetworkSettings(16, 10, 0.003, 1))
        outputs.append([network.outputs(X[:20]) for network in networks])
    np.testing.assert_array_equal(*outputs)


@pytest.mark.parametrize("columns", [5, 200])
def test_a_committee_gets_the_same_networks_alone_and_beside_others(columns):
    tables, settings = (
        [blobs(40, columns, seed=seed) for seed in range(4)],
        NetworkSettings(8, 50, 0.003, 1),
    )
    committees = [jobs_for(samples_of(X, y), settings) for X, y in tables]
    for jobs, together in zip(committees, train_networks(committees), strict=True):
        for alone, beside in zip(train_networks([jobs])[0], together, strict=True):
            np.testing.assert_array_equal(alone.hidden_weights, beside.hidden_weights)
