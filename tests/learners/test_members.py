"""Members that cope with real data, probabilities that are probabilities, and the error target."""

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.classification import LogisticRegressionLearner, TreeLearner
from Orange.data import Table
from Orange.preprocess import Normalize
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from orangecontrib.quorum import (
    CommitteeClassifier,
    CommitteeLearner,
    SelectFeatures,
    classify,
    confusion_matrix,
    cross_validate,
    load_dataset,
    make_noise,
)
from orangecontrib.quorum.predictions.decision import Refusal
from orangecontrib.quorum.predictions.table import read_predictions
from orangecontrib.quorum.predictions.votes import Votes
from orangecontrib.quorum.studies.committee import study_committee
from orangecontrib.quorum.studies.explanation import columns_used, explain_sample
from orangecontrib.quorum.studies.study import Options
from tests.tables import Recorder, blobs, calls, changed, table_of
from tools.simulated import numbers, patients


def held_out_score(model, X, y):
    half = len(y) // 2
    return model.fit(X[:half], y[:half]).score(X[half:], y[half:])


@pytest.mark.parametrize(("code", "cells"), [(-999, 12), (99999, 1)])
def test_a_code_for_missing_values_does_no_harm_and_is_named(code, cells):
    random, y = np.random.default_rng(0), np.arange(400) % 2
    X = np.c_[5 * y + random.normal(size=400), random.normal(size=(400, 5))]
    X[::33, 0][:cells] = code
    assert held_out_score(CommitteeClassifier(), X, y) > 0.9
    notes = study_committee(CommitteeLearner(), table_of(X, y), Options()).findings
    assert any(f"'g1' is {code} in {cells} row" in note.text for note in notes)


def test_raw_counts():
    random, y = np.random.default_rng(0), np.arange(300) % 2
    logs = random.normal(3, 2, 1000) + random.normal(0, 1.2, (300, 1000))
    logs[:, :30] += 0.8 * y[:, None]
    X = random.poisson(np.exp(logs)) * 1.0
    forest = held_out_score(RandomForestClassifier(random_state=0), X, y)
    assert held_out_score(CommitteeClassifier(), X, y) > forest - 0.03


@pytest.mark.parametrize("rows", [300, 1200], ids=["made dense", "kept sparse"])
def test_word_counts(rows):
    random, y = np.random.default_rng(0), np.arange(rows) % 2
    rates = np.tile(8 / np.arange(5, 5005), (2, 1))
    rates[0, 20:200:2] *= 3
    rates[1, 21:200:2] *= 3
    X = sp.csr_matrix(random.poisson(rates[y]) * 1.0)
    logistic = held_out_score(LogisticRegression(), X, y)
    assert held_out_score(CommitteeClassifier(), X, y) > logistic - 0.03


def test_a_checkerboard():
    X = np.random.default_rng(0).uniform(0, 4, (2000, 2))
    assert held_out_score(CommitteeClassifier(), X, X.astype(int).sum(axis=1) % 2) > 0.85


def test_a_hundred_classes():
    random, y = np.random.default_rng(0), np.arange(2000) % 100
    X = 1.5 * random.normal(size=(100, 20))[y] + random.normal(size=(2000, 20))
    assert (CommitteeClassifier().fit(X[:1000], y[:1000]).call(X[1000:]) == y[1000:]).mean() > 0.9


def test_one_telling_column_among_thousands_reaches_every_member():
    X, y = np.random.default_rng(0).normal(size=(160, 3000)), np.arange(160) % 2
    X[:, 1234] += 4 * y
    assert (CommitteeClassifier().fit(X[:80], y[:80]).call(X[80:]) == y[80:]).mean() > 0.9


def test_numbers_that_the_user_sets_are_obeyed():
    X = np.random.default_rng(0).uniform(0, 4, (400, 2))
    y = X.astype(int).sum(axis=1) % 2
    members = CommitteeClassifier(hidden_units=5).fit(X, y).committee_.members
    assert {len(member.voter.hidden_bias) for member in members} == {5}
    assert np.ptp(CommitteeClassifier(alpha=1e4).fit(X, y).member_outputs(X), axis=1).max() < 0.01


@pytest.mark.parametrize("steps", [None, SelectFeatures(5)])
def test_choosing_from_the_data_leaves_noise_at_chance(steps):
    learner = CommitteeLearner(preprocessors=steps, shared_panel=True)
    runs = [
        study_committee(learner, make_noise(80, 30, seed=seed), Options()) for seed in range(20)
    ]
    assert np.mean([run.held_out.value for run in runs]) == pytest.approx(0.5, abs=0.04)


def test_probabilities_are_as_good_as_logistic_regressions():
    heart = Table("heart_disease")
    ours, logistic = (
        read_predictions(cross_validate(learner, heart, 5)).votes.probabilities
        for learner in (CommitteeLearner(), LogisticRegressionLearner(max_iter=5000))
    )
    assert log_loss(heart.Y, ours) < log_loss(heart.Y, logistic) + 0.03
    assert (ours > 0.999).sum() < 5


@pytest.mark.parametrize("seed", range(10))
def test_the_most_probable_class_agrees_with_any_call(seed):
    votes = Votes.count(np.random.default_rng(seed).dirichlet(np.full(4, 0.5), (5, 300)))
    assert (votes.outputs.mean(axis=0).argmax(axis=1) != votes.forced_calls).any()
    np.testing.assert_array_equal(votes.probabilities.round(6).argmax(axis=1), votes.forced_calls)
    np.testing.assert_allclose(votes.probabilities.sum(axis=1), 1)


class TestErrorTarget:
    @pytest.mark.parametrize(
        ("options", "data"),
        [
            ({}, {"columns": 20, "each": 1, "informative": 2}),
            ({}, {"columns": 400, "each": 1, "informative": 4}),
            ({}, {"columns": 20, "each": 4, "informative": 2}),
            (
                {"base_learner": LogisticRegressionLearner()},
                {"columns": 20, "each": 1, "informative": 2},
            ),
            (
                {"preprocessors": SelectFeatures(8), "shared_panel": True},
                {"columns": 400, "each": 1, "informative": 3},
            ),
        ],
        ids=["narrow", "wide", "patients", "another learner", "shared panel"],
    )
    def test_it_holds_on_new_samples_and_still_calls_some(self, options, data):
        wrong, called = [], []
        for seed in range(12):
            table = patients(seed, rows=620, **data)
            model = CommitteeLearner(max_error=0.05, **options)(table[:120])
            matrix = confusion_matrix(classify(model, table[120:]))
            wrong.append(matrix.wrong.value)
            called.append(matrix.coverage)
        assert np.mean(wrong) < 0.05 + 2 * np.std(wrong) / np.sqrt(12)
        assert np.mean(called) > 0.25

    def test_too_few_patients_are_told_how_many_are_needed(self):
        data = patients(rows=68, informative=20)
        with pytest.warns(UserWarning, match="15 independent samples .* at least 19 samples"):
            assert set(calls(classify(CommitteeLearner(max_error=0.05)(data[:60]), data[60:]))) == {
                "Unknown"
            }

    def test_a_refused_sample_lists_the_classes_in_the_running(self, iris):
        table = classify(CommitteeLearner(max_error=0.015)(iris[::2]), iris[1::2])
        refused = np.array(calls(table)) == "Unknown"
        np.testing.assert_array_equal(~np.isnan(table.get_column("In the running")), refused)
        assert {
            frozenset(text.split(" or ")) for text in calls(table[refused], "In the running")
        } == {frozenset(["Iris-versicolor", "Iris-virginica"])}


class TestUnequalClasses:
    @staticmethod
    def data(seed, rows=1000):
        return make_noise(rows, 10, informative=2, imbalance=19, seed=seed)

    def test_each_class_loses_the_accepted_share(self):
        lost = []
        for seed in range(5):
            model, test = CommitteeLearner(novelty=0.05)(self.data(seed)), self.data(seed + 9, 4000)
            refused = read_predictions(classify(model, test)).votes.vetoes == Refusal.UNFAMILIAR
            lost.append([refused[label == test.Y].mean() for label in (0, 1)])
        assert np.mean(lost, axis=0) == pytest.approx([0.05, 0.05], abs=0.03)

    def test_a_class_that_is_too_small_is_named(self):
        (text,) = CommitteeLearner(novelty=0.05)(self.data(0, 200)).remarks()
        assert "too small" in text and "'C2'" in text

    def test_rare_rows_are_not_called_mislabelled(self):
        data = self.data(0)
        assert data.Y[study_committee(CommitteeLearner(), data, Options()).suspects].sum() <= 2

    def test_planted_wrong_labels_still_are(self):
        data = make_noise(1000, 10, informative=8, imbalance=19)
        planted = np.r_[np.flatnonzero(data.Y == 0)[:3], np.flatnonzero(data.Y == 1)[:2]]
        spoiled = changed(data, Y=np.where(np.isin(np.arange(1000), planted), 1 - data.Y, data.Y))
        suspects = study_committee(CommitteeLearner(), spoiled, Options()).suspects
        assert np.isin(planted, suspects).sum() >= 4


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("spoil", [np.zeros_like, np.log2])
def test_rows_on_another_scale_are_unfamiliar(spoil):
    tumours = load_dataset("gds360")
    test = changed(tumours.copy(), X=spoil(tumours.X))
    table = classify(CommitteeLearner(novelty=0.05)(tumours), test, accept_shift=True)
    assert set(calls(table, "Refusal reason")) == {"unfamiliar sample"}


class TestColumns:
    def test_a_shared_panel_needs_exactly_its_size(self):
        train, recorder = load_dataset("khan-train"), Recorder()
        own, shared = (
            CommitteeLearner(preprocessors=[recorder, SelectFeatures(10)], shared_panel=shared)(
                train
            )
            for shared in (False, True)
        )
        assert len(own.domain.attributes) > len(shared.domain.attributes) == 10
        np.testing.assert_array_equal(own.held_out.wrong.sum(), shared.held_out.wrong.sum())

    @pytest.mark.parametrize("steps", [None, [Normalize(), SelectFeatures(4)]])
    def test_importance_direction_and_members(self, steps):
        study = study_committee(
            CommitteeLearner(preprocessors=steps), make_noise(200, 30, informative=2), Options()
        )
        table = columns_used(study.model, study.planned.training)
        assert sorted(map(tuple, table.metas[:2])) == [
            ("x1", "high in C1, low in C2"),
            ("x2", "high in C2, low in C1"),
        ]
        assert table.get_column("Importance").sum() == pytest.approx(1)
        assert table.get_column("Members")[:2].tolist() == [10, 10]

    def test_other_learners_have_members_but_no_importance(self, iris):
        study = study_committee(CommitteeLearner(base_learner=TreeLearner()), iris, Options())
        table = columns_used(study.model, study.planned.training)
        assert np.isnan(table.get_column("Importance")).all()
        assert (table.get_column("Members") == 10).all()

    def test_a_samples_columns_push_the_right_way(self):
        model = CommitteeLearner()(numbers(*blobs(200, 2, classes=2)))
        sample = numbers(np.array([[5.0, 3.0], [0, 0]]), np.arange(2))[:1]
        why = explain_sample(model, sample, read_predictions(classify(model, sample)).votes)
        assert (why.leader, why.for_leader[0][0], why.for_runner_up[0][0]) == ("c0", "x1", "x2")
