import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import Table

from orangecontrib.quorum.core.arrays import row_ranks
from orangecontrib.quorum.data.target import Classes
from orangecontrib.quorum.splitting.copies import equal_rows
from orangecontrib.quorum.splitting.folds import stratified
from orangecontrib.quorum.splitting.plan import SplitPlan
from orangecontrib.quorum.splitting.units import merge_units


def copied_share(X, y=None):
    labels = np.zeros(X.shape[0], int) if y is None else y.astype(int)
    units = equal_rows(X, labels, np.ones(len(labels))).units
    return 1 - len(set(units)) / len(units)


def have_copies(X):
    return copied_share(X) > 0.4


def shuffle_labels(labels, units, random):
    return labels[SplitPlan(units).shuffle(Classes.of_codes(labels), random)]


@pytest.mark.parametrize("seed", range(10))
def test_row_ranks_are_the_lexicographic_order(seed):
    X = np.random.default_rng(seed).integers(0, 2 + seed % 3, (200, 1 + 2 * seed)).astype(float)
    np.testing.assert_array_equal(
        row_ranks(X), np.unique(X, axis=0, return_inverse=True)[1].ravel()
    )


@pytest.mark.parametrize("name", ["titanic", "zoo", "iris"])
def test_natural_coincidences_are_not_copies(name):
    data = Table(name)
    assert len(np.unique(data.X, axis=0)) < len(data)
    assert copied_share(data.X, data.Y) == 0


@pytest.mark.parametrize("times", [2, 20])
@pytest.mark.parametrize("name", ["iris", "heart_disease", "brown-selected"])
def test_repeated_files_are_copies(name, times):
    X = np.tile(Table(name).X, (times, 1))
    assert have_copies(X)
    assert have_copies(sp.csr_matrix(X))


@pytest.mark.parametrize("columns", [1, 2, 50])
def test_oversampled_measurements_are_copies(columns):
    X = np.random.default_rng(0).normal(size=(50, columns))
    assert have_copies(np.vstack([X, np.tile(X[:5], (9, 1))]))


def test_one_coarse_column_is_not_copies():
    assert copied_share(np.arange(200.0)[:, None] % 7) == 0


@pytest.mark.parametrize("seed", range(20))
def test_folds_are_full_and_keep_units_whole(seed):
    random = np.random.default_rng(seed)
    labels, units = random.integers(0, 3, 80), random.integers(0, 8 + 5 * seed, 80)
    count = min(7, len(set(units)))
    folds = stratified(labels, units, count, random)
    assert set(folds) == set(range(count))
    assert all(len(set(folds[units == unit])) == 1 for unit in units)


def test_units_merge_through_each_other():
    merged = merge_units(np.array([0, 0, 1, 2, 3]), np.array([5, 6, 6, 7, 8]))
    assert merged[0] == merged[1] == merged[2]
    assert len(set(merged)) == 3


def test_labels_move_between_patients_not_within():
    patients, labels = np.arange(48) // 4, np.arange(48) // 24
    shuffled = shuffle_labels(labels, patients, np.random.default_rng(0)).reshape(12, 4)
    assert (shuffled == shuffled[:, :1]).all()
    assert shuffled.sum() == 24
    assert (shuffled.ravel() != labels).any()


def test_labels_move_within_mixed_batches():
    batches, labels = np.arange(40) // 10, (np.arange(40) % 10 <= np.arange(40) // 10) * 1
    shuffled = shuffle_labels(labels, batches, np.random.default_rng(0))
    assert shuffled.reshape(4, 10).sum(axis=1).tolist() == [1, 2, 3, 4]
    assert (shuffled != labels).any()
