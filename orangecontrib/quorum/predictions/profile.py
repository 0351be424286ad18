"""A few figures about each training column, and how far new rows lie from them as a whole.

New rows may hold the classes in any shares, so a column is compared with the span of the classes'
medians, not with one centre. doc/methods.md gives the rules in words.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from ..core.arrays import Array, Matrix, column_range, dense_part, one_hot, some_columns, some_rows
from ..core.standardising import known_deviations, known_means
from ..data.target import Numbers
from ..saved.models import Saved
from .column_fit import ColumnFit

# These bound the time.
MOST_CELLS_READ, MOST_SPARSE_COLUMNS = 1 << 21, 1_000
# A column with more distinct values than this is a measurement. By judgement.
MOST_VALUES_OF_A_CODE = 12
# The chance that any column of an unshifted file counts as shifted: a tenth of the usual 5%.
CHANCE_OF_A_FALSE_SHIFT = 0.005
# However many rows there are, a column must move this many standard deviations: a medium effect.
SMALLEST_SHIFT = 0.5
# The median of a normal sample varies this much more than its mean.
MEDIAN_ERROR = 1.25
# With fewer new rows, only values far outside the training range count. By judgement.
FEWEST_ROWS_FOR_A_MEDIAN = 5
# Rows that are so many times as large, or as spread, in so many columns are on another scale.
# By judgement.
LEVEL_FACTOR, SPREAD_FACTOR, LEAST_COLUMNS_FOR_A_SCALE = 1.4, 2.0, 8


@dataclass(frozen=True)
class Shift:
    """`columns` differ, worst first, and `typical` is their median in the new rows.

    `factor` is how many times as large, or else as spread, the rows are; 1 if on the same scale.
    """

    columns: Array
    typical: Array
    factor: float
    by_spread: bool


@dataclass(frozen=True)
class Profile(Saved):
    """Each array has a figure for each of `columns`. It holds no row.

    `centres` are the lowest and highest class medians, and `spread` is the standard deviation
    within classes. `mode_share` is how often the commonest value occurs, in the class where it is
    most common. `row_figures` holds the centres and spread of two figures about whole rows.
    A numeric target's quartiles stand for classes, and `target_spread` is its standard deviation.
    `missing_share` is a column's in the class where it is largest. A profile that was saved
    without it rules out no value, so that its model makes the calls that it made.
    """

    columns: Array
    low: Array
    high: Array
    median: Array
    centres: Array
    spread: Array
    is_measurement: Array
    mode_share: Array
    rows_per_class: float
    row_figures: Array | None = None
    class_shares: Array | None = None
    target_spread: float = 0.0
    missing_share: Array | None = None
    fit: ColumnFit | None = None

    @classmethod
    def of(cls, matrix: Matrix, labels: Array, weights: Array, categories: Array) -> "Profile":
        """Rows with a negative label are left out."""
        is_dense = isinstance(matrix, np.ndarray)
        columns = some_columns(matrix, matrix.shape[1] if is_dense else MOST_SPARSE_COLUMNS)
        known = labels >= 0
        classes = np.unique(labels[known])
        most = int(np.clip(MOST_CELLS_READ // (len(columns) * len(classes)), 30, 500))
        by_class = [some_rows(np.flatnonzero(labels == label), most) for label in classes]
        codes = np.repeat(np.arange(len(classes)), list(map(len, by_class)))
        values = dense_part(matrix, np.concatenate(by_class), columns)
        ordered = np.sort(values, axis=0)
        distinct = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
        low, high = (ends[columns] for ends in column_range(matrix))
        some = some_rows(np.flatnonzero(known), max(30, MOST_CELLS_READ // len(columns)))
        median = _weighted_medians(dense_part(matrix, some, columns), weights[some])
        centres, spread = _by_class(values, codes)
        is_measurement = (distinct > min(MOST_VALUES_OF_A_CODE, len(codes) / 2)) & (
            categories[columns] == 0
        )
        spread[categories[columns] > 0] = 0
        shares = np.bincount(labels[known], weights[known]) / weights[known].sum()
        figures = median, centres, spread, is_measurement, _mode_shares(values, ordered, codes)
        rows = len(codes) / len(classes)
        plain = cls(columns, low, high, *figures, rows)
        row_figures = np.vstack(_by_class(plain._row_figures(values), codes))
        return replace(
            plain,
            row_figures=row_figures,
            class_shares=shares,
            missing_share=_largest_share(np.isnan(values), codes),
            fit=ColumnFit.of(values, codes, np.flatnonzero(is_measurement & (spread > 0))),
        )

    @classmethod
    def of_numbers(
        cls, matrix: Matrix, values: Array, weights: Array, categories: Array
    ) -> "Profile":
        known = ~np.isnan(values)
        quartiles = np.where(known, Numbers("", values, weights, known).ranges(4), -1)
        profile = cls.of(matrix, quartiles, weights, categories)
        return replace(profile, class_shares=None, target_spread=float(values[known].std()))

    def range_text(self, place: int) -> str:
        return f"from {self.low[place]:.4g} to {self.high[place]:.4g}"

    def values_of(self, matrix: Matrix) -> tuple[Array, Array]:
        """Enough of the new rows, and their values in `columns`."""
        most = int(np.clip(MOST_CELLS_READ // max(1, len(self.columns)), 50, 1_000))
        rows = some_rows(np.arange(matrix.shape[0]), most)
        return rows, dense_part(matrix, rows, self.columns)

    def filled_in(self, matrix: Matrix) -> tuple[Array, Array]:
        """Measurements that have one value in all the new rows, beyond chance; and those values.

        A column that is all empty has the value NaN.
        """
        rows = matrix.shape[0]
        low, high = (ends[self.columns] for ends in column_range(matrix))
        if rows < 2 or not (low < high).any():  # copies of one row say no more than that row
            return self.columns[:0], low[:0]
        outside = (low < self.low) | (low > self.high)
        share = np.where(outside, 1 / (1 + self.rows_per_class), self.mode_share)
        unlikely = share ** (rows - 1) * len(share) < CHANCE_OF_A_FALSE_SHIFT / 5
        found = (low == high) & unlikely & self.is_measurement
        by_chance = 0 if self.missing_share is None else self.missing_share**rows
        found |= np.isnan(low) & (self.low < self.high) & (by_chance < CHANCE_OF_A_FALSE_SHIFT / 5)
        return self.columns[found], low[found]

    def shift_of(self, values: Array) -> Shift:
        known = (~np.isnan(values)).sum(axis=0)
        typical = _medians(np.sort(values, axis=0))
        scale = np.where(self.spread > 0, self.spread, np.nan)
        distance = np.abs(_beyond(typical, self.centres)) / scale
        variance = 1 / np.maximum(known, 1) + 1 / self.rows_per_class + self._shared_part(values)
        needed = -ndtri(CHANCE_OF_A_FALSE_SHIFT / 2 / len(scale)) * MEDIAN_ERROR * np.sqrt(variance)
        outside = np.abs(_beyond(typical, np.array([self.low, self.high])))
        # A code has no meaningful median, and a few rows may all be extreme in a skewed column.
        plausible = np.where(
            known < FEWEST_ROWS_FOR_A_MEDIAN,
            outside <= 2 * (self.high - self.low),
            ~self.is_measurement & (outside == 0),
        )
        if len(values) < FEWEST_ROWS_FOR_A_MEDIAN and len(scale) > 100:
            plausible[:] = True
        differs = np.flatnonzero((distance > SMALLEST_SHIFT + needed) & ~plausible)
        differs = differs[np.argsort(-distance[differs], kind="stable")]
        return Shift(differs, typical[differs], *self._scale_of(values))

    def _shared_part(self, values: Array) -> float:
        """Rows of a few patients vary less than the training rows, and their median errs more."""
        usable = self.is_measurement & (self.spread > 0)
        if usable.sum() < LEAST_COLUMNS_FOR_A_SCALE or len(values) < FEWEST_ROWS_FOR_A_MEDIAN:
            return 0.0
        own = known_deviations(values[:, usable], known_means(values[:, usable]))
        return float(max(0, 1 - np.median(np.square(own / self.spread[usable]))))

    def _row_figures(self, values: Array) -> Array:
        """For each row, as logarithms: its level, and its distance from the training medians."""
        figures = np.full((len(values), 2), np.nan)
        varying = self.is_measurement & (self.spread > 0)
        sized = varying & (np.abs(self.median) > self.spread)
        if sized.sum() >= max(LEAST_COLUMNS_FOR_A_SCALE, varying.sum() / 10):
            ratios = np.sort((values[:, sized] / self.median[sized]).T, axis=0)
            figures[:, 0] = np.log(np.maximum(_medians(ratios), 1e-3))
        if varying.sum() >= LEAST_COLUMNS_FOR_A_SCALE:
            gaps = np.abs(values[:, varying] - self.median[varying]) / self.spread[varying]
            figures[:, 1] = np.log(np.maximum(_medians(np.sort(gaps.T, axis=0)), 1e-3))
        return figures

    def _scale_of(self, values: Array) -> tuple[float, bool]:
        if self.row_figures is None:
            return 1.0, False
        figures, spread = self._row_figures(values), self.row_figures[2]
        excess = _beyond(_medians(np.sort(figures, axis=0)), self.row_figures[:2])
        error = MEDIAN_ERROR * spread * np.sqrt(1 / len(values) + 1 / self.rows_per_class)
        differs = np.abs(excess) > np.maximum(np.log([LEVEL_FACTOR, SPREAD_FACTOR]), 4 * error)
        if not differs.any():
            return 1.0, False
        return float(np.exp(excess[differs.argmax()])), not differs[0]


def _beyond(values: Array, ends: Array) -> Array:
    """How far each value lies under the lower end, as a negative number, or over the upper one."""
    return np.asarray(values - np.clip(values, ends[0], ends[1]))


def _medians(ordered: Array) -> Array:
    """Of sorted columns, whose missing values have gone to the end."""
    known, columns = (~np.isnan(ordered)).sum(axis=0), np.arange(ordered.shape[1])
    upper = np.minimum(known // 2, len(ordered) - 1)
    return np.asarray((ordered[(known - 1) // 2, columns] + ordered[upper, columns]) / 2)


def _weighted_medians(values: Array, weights: Array) -> Array:
    if not np.ptp(weights):
        return _medians(np.sort(values, axis=0))
    order = np.argsort(values, axis=0)
    ordered = np.take_along_axis(values, order, axis=0)
    reached = np.cumsum(weights[order] * ~np.isnan(ordered), axis=0)
    return np.asarray(ordered[(reached >= reached[-1] / 2).argmax(0), np.arange(values.shape[1])])


def _largest_share(marked: Array, codes: Array) -> Array:
    """For each column, the share of its cells that are marked, in the class where it is largest."""
    by_class = one_hot(codes, codes.max() + 1)
    return np.asarray((by_class @ marked / by_class.sum(axis=1, keepdims=True)).max(axis=0))


def _by_class(values: Array, codes: Array) -> tuple[Array, Array]:
    """The lowest and highest class medians, and the standard deviation around them."""
    classes = range(codes.max() + 1)
    medians = np.array([_medians(np.sort(values[codes == code], axis=0)) for code in classes])
    overall = known_deviations(values, known_means(values))
    spread = np.maximum(
        known_deviations(values - medians[codes], np.zeros(values.shape[1])), overall / 4
    )
    return np.array([np.fmin.reduce(medians), np.fmax.reduce(medians)]), spread


def _mode_shares(values: Array, ordered: Array, codes: Array) -> Array:
    positions = np.arange(len(ordered))[:, None]
    starts = np.vstack([np.ones(ordered.shape[1], bool), ordered[1:] != ordered[:-1]])
    repeats = positions - np.maximum.accumulate(starts * positions)
    modes = ordered[repeats.argmax(axis=0), np.arange(ordered.shape[1])]
    shares = _largest_share(values == modes, codes)
    return np.asarray(np.where(repeats.max(axis=0) < 2, 2 / len(ordered), shares))
