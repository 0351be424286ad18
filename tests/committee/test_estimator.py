import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_wine, make_moons
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from orangecontrib.quorum import CommitteeClassifier, InputError
from tests.tables import blobs


@parametrize_with_checks([CommitteeClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "data", [load_wine(return_X_y=True), make_moons(300, noise=0.15, random_state=0)]
)
def test_learns_linear_and_curved_boundaries(data):
    assert cross_val_score(CommitteeClassifier(), *data).mean() > 0.95


def test_parts_are_stratified_and_equal():
    X, y = blobs(90)
    model = CommitteeClassifier().fit(X, y)
    assert model.member_outputs(X[:7]).shape == (10, 7, 3)
    for part in range(10):
        assert np.bincount(y[model.parts_ == part]).tolist() == [3, 3, 3]


def test_as_many_members_as_samples():
    X, y = blobs(12)
    assert sorted(CommitteeClassifier(12).fit(X, y).parts_) == list(range(12))


def test_a_split_vote_is_no_call():
    random = np.random.default_rng(0)
    model = CommitteeClassifier(quorum=1).fit(random.normal(size=(40, 20)), ["a", "b"] * 20)
    X = random.normal(size=(50, 20))
    unanimous = np.ptp(model.member_outputs(X).argmax(axis=2), axis=0) == 0
    assert 0 < unanimous.sum() < 50
    assert model.call(X).tolist() == np.where(unanimous, model.predict(X), None).tolist()


def test_offsets_and_units_change_nothing():
    X, y = blobs()
    moved = X * [1e-9, 1e9, 1, 1, 1, 1, 1, 1] + [0, 0, 1e10, -1e10, 0, 0, 0, 0]
    outputs = [CommitteeClassifier().fit(data, y).member_outputs(data) for data in (X, moved)]
    np.testing.assert_allclose(*outputs, atol=0.02)


def test_a_constant_column_is_ignored_whatever_its_test_values():
    X, y = blobs()
    X[:, 0] = 0.1
    model, other = CommitteeClassifier().fit(X, y), X.copy()
    other[:, 0] = 1e6
    np.testing.assert_array_equal(model.member_outputs(X), model.member_outputs(other))


@pytest.mark.parametrize("seed", range(3))
def test_novelty_keeps_its_promise_and_refuses_a_new_class(seed):
    X, y = blobs(1600, classes=4, seed=seed, distance=4)
    seen = y < 3
    model = CommitteeClassifier(novelty=0.1).fit(X[seen][:600], y[seen][:600])
    assert 0.05 < np.equal(model.call(X[seen][600:]), None).mean() < 0.15
    assert np.equal(model.call(X[~seen]), None).mean() > 0.9


def test_novelty_says_when_rows_are_too_few():
    with pytest.warns(UserWarning, match="at least 19 samples"):
        model = CommitteeClassifier(novelty=0.05, quorum=0.1).fit(*blobs(18))
    assert model.call(100 + blobs(3)[0] * [100, 1, 1, 1, 1, 1, 1, 1])[0] is not None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"n_members": 2}, "members"),
        ({"n_members": 61}, "60 samples"),
        ({"quorum": 7}, "quorum"),
        ({"hidden_units": 0}, "hidden units"),
        ({"novelty": 5}, "0.05"),
        ({"alpha": -1}, "penalty"),
    ],
)
def test_bad_parameters_are_named(options, words):
    with pytest.raises(InputError, match=words):
        CommitteeClassifier(**options).fit(*blobs())


def test_large_sparse_data_stays_sparse():
    X = sp.random(4000, 5000, 0.004, format="csr", random_state=np.random.default_rng(0))
    y = np.asarray(X[:, :2500].sum(axis=1) > X[:, 2500:].sum(axis=1)).ravel()
    tracemalloc.start()
    score = CommitteeClassifier(3, hidden_units=4, novelty=0.05).fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert score > 0.9
    assert peak < 4000 * 5000 * 8 / 4


def test_a_large_sparse_matrix_is_shared_and_never_changed():
    X = sp.random(1200, 2000, 0.01, format="csr", random_state=np.random.default_rng(0))
    X = X[:, np.arange(2000)[::-1]]  # its indices are now unsorted, which SciPy may mend in place
    X.data[::50] = np.nan
    before = X.copy()
    model = CommitteeClassifier(3, 2, max_iter=3, novelty=0.1, max_error=0.2)
    model.fit(X, np.arange(1200) % 2).call(X)
    assert np.shares_memory(model.committee_.members[0].columns(X).data, X.data)
    for part in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(X, part), getattr(before, part))
