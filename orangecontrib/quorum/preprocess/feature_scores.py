"""How well each column alone tells the target. Every score works on all columns at once."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy

from ..core.arrays import Array, Matrix, column_blocks, has_missing, one_hot, stored
from ..core.categories import category_counts

# Orange's information gain cuts a numeric column into this many bins of equal frequency.
BINS = 4


def _class_weights(labels: Array, weights: Array) -> Array:
    """(classes present, rows), or a stack of those for a stack of weights."""
    present, codes = np.unique(labels, return_inverse=True)
    return np.asarray(one_hot(codes, len(present)) * weights[..., None, :])


class Separation:
    """Sums of squares within and between classes. A missing value counts as the column's mean.

    `weights` may have a row for each of several sets of rows, with 0 outside the set. All the sets
    are then scored in the same two products, and every result has a row for each.
    A categorical column pools the sums of its indicators, which keeps its F on the same scale.
    """

    def __init__(
        self, matrix: Matrix, labels: Array, weights: Array, categories: Array | None = None
    ) -> None:
        by_class = self._by_class(labels, weights)
        self.sizes = by_class.sum(axis=-1, keepdims=True)
        # Squared sums of each class's deviations from the mean, and all squared deviations.
        self._shifts = np.empty((*by_class.shape[:-1], matrix.shape[1]))
        self._total = np.empty((*weights.shape[:-1], 1, matrix.shape[1]))
        if sp.issparse(matrix):
            self._add_numbers(slice(None), sp.csr_matrix(matrix, copy=True), by_class)
        else:
            for span, block in column_blocks(matrix):
                block -= _ordinary_row(block)
                self._add_numbers(span, block, by_class)
        if categories is not None and categories.any():
            columns = np.flatnonzero(categories)
            for span, block in column_blocks(matrix[:, columns]):
                counts = category_counts(block, by_class, categories[columns[span]].max())
                self._add_categories(columns[span], counts)

    def _by_class(self, labels: Array, weights: Array) -> Array:
        return _class_weights(labels, weights)

    def _add_numbers(self, columns: slice, block: Matrix, by_class: Array) -> None:
        def summed(weights: Array, values: Matrix) -> Array:
            flat = weights.reshape(-1, weights.shape[-1]) @ values
            return np.asarray(flat).reshape(*weights.shape[:-1], -1)

        known, values = self.sizes, stored(block)
        if has_missing(block):
            known = np.maximum(known - summed(by_class, block != block), 0)
            values[np.isnan(values)] = 0
        sums = summed(by_class, block)
        whole = sums.sum(axis=-2, keepdims=True)
        mean = whole / np.maximum(known.sum(axis=-2, keepdims=True), 1e-300)
        np.square(values, out=values)
        squares = summed(by_class.sum(axis=-2, keepdims=True), block)
        total = squares - whole * mean
        self._total[..., columns] = np.where(total > 1e-11 * squares, total, 0)  # else rounding
        sums -= known * mean
        np.square(sums, out=self._shifts[..., columns])

    def _add_categories(self, columns: Array, counts: Array) -> None:
        """`counts` has the categories first, and the classes and columns last."""
        known = counts.sum(axis=0)
        rows = known.sum(axis=-2, keepdims=True)
        shares = counts.sum(axis=-2, keepdims=True) / np.maximum(rows, 1e-300)
        self._shifts[..., columns] = np.square(counts - known * shares).sum(axis=0)
        self._total[..., columns] = rows * (shares * (1 - shares)).sum(axis=0)

    def explained(self) -> Array:
        """The share of each column's variance that lies between the classes."""
        between = _inverse(self.sizes).swapaxes(-1, -2) @ self._shifts
        return np.asarray(between * _inverse(self._total))[..., 0, :]

    def anova(self) -> Array:
        classes = (self.sizes > 0).sum(axis=-2)
        return _f_ratio(self.explained(), self.sizes.sum(axis=-2), classes)

    def against_the_rest(self) -> Array:
        """(classes, columns): F for each class against all the others."""
        rows = self.sizes.sum(axis=-2, keepdims=True)
        between = self._shifts * (_inverse(self.sizes) + _inverse(rows - self.sizes))
        return _f_ratio(between * _inverse(self._total), rows, 2)


class Correlation(Separation):
    """The same sums for a number: each row is part high and part low, as if those were classes.

    A categorical column has the correlation of its categories' means, less what luck gives them.
    """

    def _by_class(self, labels: Array, weights: Array) -> Array:
        inside = np.where(weights > 0, labels, np.nan)
        low, high = (end(inside, axis=-1, keepdims=True) for end in (np.nanmin, np.nanmax))
        heights = np.nan_to_num(inside - low) * _inverse(high - low)
        mean = np.average(heights, axis=-1, weights=weights, keepdims=True)
        self._spread = (weights * np.square(heights - mean)).sum(axis=-1, keepdims=True)
        self._rows = (weights > 0).sum(axis=-1, keepdims=True)
        return np.stack([weights * heights, weights * (1 - heights)], axis=-2)

    def _add_categories(self, columns: Array, counts: Array) -> None:
        sizes, high = counts.sum(axis=-2), counts[..., 0, :]
        mean = high.sum(axis=0) * _inverse(sizes.sum(axis=0))
        between = (np.square(high - sizes * mean) * _inverse(sizes)).sum(axis=0)
        luck = np.maximum((sizes > 0).sum(axis=0) - 2, 0) / np.maximum(self._rows - 2, 1)
        self._shifts[..., 0, columns] = np.maximum(between - luck * self._spread, 0)
        self._total[..., columns] = 1

    def strengths(self) -> Array:
        squares = self._shifts[..., 0, :] * _inverse(self._total[..., 0, :] * self._spread)
        return np.asarray(np.sqrt(np.minimum(squares, 1)))


def _ordinary_row(block: Array) -> Array:
    """The median of three rows. Measured from it, sums of squares keep their digits, even if a
    column has a large offset or one wild value."""
    first, middle, last = block[0], block[len(block) // 2], block[-1]
    median = np.fmax(np.fmin(first, middle), np.fmin(np.fmax(first, middle), last))
    if (empty := np.isnan(median)).any():
        median[empty] = np.nan_to_num(np.fmax.reduce(block[:, empty]))
    return np.asarray(median)


def _inverse(values: Array) -> Array:
    return np.asarray(1 / np.where(values > 0, values, np.inf))


def _f_ratio(explained: Array, rows: Array, classes: Array | int) -> Array:
    freedom = np.maximum(rows - classes, 1) / np.maximum(classes - 1, 1)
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
