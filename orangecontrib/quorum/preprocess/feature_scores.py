"""How well each column alone separates the classes. Every score works on all columns at once."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy

from ..core.arrays import Array, Matrix, column_blocks, one_hot
from ..core.categories import category_counts
from ..core.standardising import centre, impute, sparse_scaling

# Orange's information gain cuts a numeric column into this many bins of equal frequency.
BINS = 4


def _class_weights(labels: Array, weights: Array) -> Array:
    """(classes present, rows)."""
    present, codes = np.unique(labels, return_inverse=True)
    return np.asarray(one_hot(codes, len(present)) * weights)


class Separation:
    """Sums of squares within and between classes. A missing value counts as the column's mean.

    A categorical column pools the sums of its indicators, which keeps its F on the same scale.
    `rows` picks some rows of a dense, numeric matrix without copying them.
    """

    def __init__(
        self,
        matrix: Matrix,
        labels: Array,
        weights: Array,
        categories: Array | None = None,
        rows: Array | None = None,
    ) -> None:
        by_class = _class_weights(labels, weights)
        self._sizes = by_class.sum(axis=1, keepdims=True)
        self._size = float(weights.sum())
        # Squared sums of each class's deviations from the mean, and all squared deviations.
        self._shifts = np.empty((len(by_class), matrix.shape[1]))
        self._total = np.empty(matrix.shape[1])
        if sp.issparse(matrix):
            rows = sp.csr_matrix(matrix)
            scaling = sparse_scaling(rows, weights)
            sums = by_class @ impute(rows, scaling.mean)
            self._shifts[:] = np.square((sums - self._sizes * scaling.mean) * scaling.factor)
            self._total[:] = self._size * (scaling.factor > 0)
        else:
            for span, block in column_blocks(matrix, rows):
                self._total[span] = centre(block, weights)[1] * self._size
                np.square(by_class @ block, out=self._shifts[:, span])
        if categories is not None and categories.any():
            columns = np.flatnonzero(categories)
            for span, block in column_blocks(matrix[:, columns]):
                counts = category_counts(block, by_class, categories[columns[span]].max())
                known = counts.sum(axis=0)
                shares = counts.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=0), 1e-300)
                self._shifts[:, columns[span]] = np.square(counts - known * shares).sum(axis=0)
                self._total[columns[span]] = known.sum(axis=0) * (shares * (1 - shares)).sum((0, 1))

    def explained(self) -> Array:
        """The share of each column's variance that lies between the classes."""
        return self._share((1 / self._sizes[:, 0]) @ self._shifts)

    def anova(self) -> Array:
        return self._f_ratio(self.explained(), len(self._sizes))

    def against_the_rest(self) -> Array:
        """(classes, columns): F for each class against all the others."""
        rest = np.maximum(self._size - self._sizes, 1e-300)
        return self._f_ratio(self._share(self._shifts * (1 / self._sizes + 1 / rest)), 2)

    def _share(self, between: Array) -> Array:
        return np.asarray(between / np.where(self._total > 0, self._total, np.inf))

    def _f_ratio(self, explained: Array, classes: int) -> Array:
        freedom = max(self._size - classes, 1) / max(classes - 1, 1)
        return np.asarray(freedom * explained / np.maximum(1 - explained, 1e-12))


def binned_scores(
    score: Callable[[Array], Array],
    matrix: Matrix,
    labels: Array,
    weights: Array,
    categories: Array,
) -> tuple[Array, Array]:
    """Each column's score on the rows where it is known, and the share of such rows.

    `score` takes the counts of (bins, classes, columns).
    """
    by_class = _class_weights(labels, weights)
    scores, known = np.empty((2, matrix.shape[1]))
    for span, block in column_blocks(matrix):
        categorical = categories[span] > 0
        counts = _bin_counts(block, by_class, weights)
        scores[span], known[span] = score(counts), counts.sum(axis=(0, 1))
        if categorical.any():
            counts = category_counts(block[:, categorical], by_class, categories[span].max())
            scores[span][categorical] = score(counts)
    # Rounding errors would otherwise decide between columns that split the rows in the same way.
    return np.round(np.maximum(scores, 0), 12), known / weights.sum()


def _entropy(sizes: Array) -> Array:
    """In bits, over all axes but the last."""
    sizes = sizes.reshape(-1, sizes.shape[-1])
    total = sizes.sum(axis=0)
    nats = (xlogy(total, total) - xlogy(sizes, sizes).sum(axis=0)) / np.maximum(total, 1e-300)
    return np.asarray(nats / np.log(2))


def information_gain(counts: Array) -> Array:
    apart = _entropy(counts.sum(axis=0)) + _entropy(counts.sum(axis=1))
    return np.asarray(apart - _entropy(counts))


def gain_ratio(counts: Array) -> Array:
    own = _entropy(counts.sum(axis=1))
    return np.asarray(information_gain(counts) / np.where(own > 1e-12, own, 1))


def gini_decrease(counts: Array) -> Array:
    def purity(sizes: Array) -> Array:
        by_bin = np.square(sizes).sum(axis=1) / np.maximum(sizes.sum(axis=1), 1e-300)
        return np.asarray(by_bin.sum(axis=0))

    gain = purity(counts) - purity(counts.sum(axis=0, keepdims=True))
    return np.asarray(gain / np.maximum(counts.sum(axis=(0, 1)), 1e-300))


def _bin_counts(block: Array, by_class: Array, weights: Array) -> Array:
    """(bins, classes, columns), with the bins that Orange's equal-frequency discretization gives.

    Each cut aims at an equal share of the rows still left. Equal values stay together, on the side
    that comes nearer to that aim. A column with no more values than bins has a bin for each.
    """
    if weights.min() == weights.max():
        ordered, reached = np.sort(block, axis=0), np.cumsum(weights)[:, None]
    else:
        order = np.argsort(block, axis=0)
        ordered, reached = np.take_along_axis(block, order, 0), np.cumsum(weights[order], axis=0)
    slack = 1e-9 * weights.mean()
    known = by_class @ ~np.isnan(block)
    total = known.sum(axis=0)
    many_values = (ordered[1:] > ordered[:-1]).sum(axis=0) >= BINS
    used = weights @ (block == ordered[0])
    below = [np.zeros_like(known)]
    for bins_left in range(BINS, 1, -1):
        start = below[-1].sum(axis=0)
        aim = (start + (total - start) / bins_left) * many_values
        row = (reached < np.maximum(aim - slack, used + slack)).sum(axis=0)
        value = ordered[np.minimum(row, len(block) - 1), np.arange(block.shape[1])]
        without, including = by_class @ (block < value), by_class @ (block <= value)
        low, high = without.sum(axis=0), including.sum(axis=0)
        include = many_values & (high < total - slack) & (high - aim < (high - low) / 2 - slack)
        exhausted = used > total - slack
        below.append(np.where(exhausted, known, np.where(include, including, without)))
        used = np.where(exhausted, used, high)
    return np.maximum(np.diff([*below, known], axis=0), 0)
