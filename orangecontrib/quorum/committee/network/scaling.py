"""How one member turns its matrix into a network's inputs. All of it comes from its own rows.

A column is centred on its median, measured in its quartiles, and bent by asinh, so that a stray
-999 or a long tail cannot drown the ordinary values. It is then standardised, and weighted by how
well it separates the classes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from ...core.arrays import Array, Matrix, dense, dense_part, mostly_zeros, one_hot, spans
from ...core.standardising import impute
from ...saved.models import Saved

FLOAT = np.float32
MOST_ROWS_FOR_QUARTILES, MOST_ROWS_FOR_WEIGHTS = 256, 2_048
# Standardising would blow a rare value up, so no column counts as steadier than a fair coin.
LEAST_DEVIATION = 0.44
# Past this much variance the inputs shrink together, so that both layers learn at a like pace.
MOST_VARIANCE = 64
# The power of the between-class to within-class ratio that weights a column.
WIDE_WEIGHTING, NARROW_WEIGHTING = 1.0, 0.35


@dataclass(frozen=True)
class Scaling(Saved):
    """`(asinh((x - median) / unit) - mean) * factor`, on `columns`. A missing value becomes 0.

    The networks of format 1 have no `columns`, and standardise all of them without the bend.
    """

    mean: Array
    factor: Array
    columns: Array | None = None
    median: Array | None = None
    unit: Array | None = None
    variance: float = 0.0

    def bent(self, rows: Matrix) -> Matrix:
        """Rows of just `columns`. Sparse ones stay sparse, if every median is 0."""
        if self.median is None or self.unit is None:
            return rows
        if not sp.issparse(rows) or self.median.any():
            return _asinh((dense(rows) - self.median) / self.unit)
        bent = sp.csr_matrix(rows, copy=True)
        bent.data = _asinh(bent.data / self.unit[bent.indices])
        return bent

    def inputs(self, rows: Array) -> Array:
        """From dense rows of just `columns`."""
        inputs = self.bent(rows) - self.mean
        inputs *= self.factor
        return np.asarray(np.nan_to_num(inputs, copy=False) if np.isnan(inputs.sum()) else inputs)

    def own_columns(self, matrix: Matrix) -> Matrix:
        if self.columns is None or len(self.columns) == matrix.shape[1]:
            return matrix
        return matrix[:, self.columns] if sp.issparse(matrix) else matrix.take(self.columns, axis=1)

    def project(self, matrix: Matrix, weights: Array) -> Array:
        """`inputs @ weights`, a few rows at a time."""
        folded = weights * self.factor[:, None].astype(float)
        stays_sparse = sp.issparse(matrix) and (self.median is None or not self.median.any())
        result = np.empty((matrix.shape[0], weights.shape[1]))
        for span in spans(len(result), 1 if stays_sparse else 4 * len(self.mean)):
            result[span] = impute(self.bent(self.own_columns(matrix[span])), self.mean) @ folded
        result -= self.mean @ folded
        return result


def _asinh(values: Array) -> Array:
    """NumPy's own is several times slower on most processors."""
    values = np.clip(values, -1e15, 1e15, out=values).astype(FLOAT)
    size = np.square(values)
    size += 1
    np.sqrt(size, out=size)
    size += np.abs(values)
    return np.asarray(np.copysign(np.log(size, out=size), values, out=size))


@dataclass(frozen=True)
class TrainingRows:
    """The rows of `matrix` that one member learns from, and the `columns` that it reads."""

    matrix: Matrix
    rows: Array
    labels: Array
    weights: Array
    columns: Array
    weighted_columns: bool = True

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def is_wide(self) -> bool:
        return bool(self.matrix.shape[1] > len(self.rows))

    def values(self, places: Array | slice) -> Matrix:
        if sp.issparse(self.matrix):
            return self.matrix[self.rows[places]][:, self.columns]
        if self.width == self.matrix.shape[1]:
            return self.matrix[self.rows[places]]
        return dense_part(self.matrix, self.rows[places], self.columns)

    def representatives(self, most: int) -> Array:
        """Places among the rows, evenly spaced by weight, so that they need no weights."""
        uniform = self.weights.min() == self.weights.max()
        count = min(most, len(self.rows)) if uniform else most
        reached = np.cumsum(self.weights)
        return np.asarray(reached.searchsorted((np.arange(count) + 0.5) / count * reached[-1]))

    @cached_property
    def scaling(self) -> Scaling:
        if sp.issparse(self.matrix):
            places = np.arange(len(self.rows))
            weights, values = self.weights, self.values(places)
            median, unit = np.zeros(self.width), _typical_size(values)
        else:
            places = self.representatives(MOST_ROWS_FOR_WEIGHTS)
            weights, values = np.ones(len(places)), self.values(places)
            median, unit = _quartiles(values, self._range_of_rare_values)
        bent = Scaling(median, unit, self.columns, median, unit).bent(values)
        mean, variance, between = _moments(bent, self.labels[places], weights)
        deviation = np.maximum(np.sqrt(variance), LEAST_DEVIATION)
        varies = np.isfinite(unit)
        factor = varies * self._column_weights(between / np.maximum(variance, 1e-12), varies)
        factor /= deviation
        total = float(np.square(factor) @ variance)
        factor *= np.sqrt(MOST_VARIANCE / max(total, MOST_VARIANCE))
        figures = mean.astype(FLOAT), factor.astype(FLOAT), self.columns, median, unit
        return Scaling(*figures, min(total, MOST_VARIANCE))

    def _range_of_rare_values(self, columns: Array, median: Array) -> Array:
        """For columns that mostly have one value, how far their other values lie from it."""
        return _typical_size(dense_part(self.matrix, self.rows, self.columns[columns]) - median)

    def _column_weights(self, explained: Array, varies: Array) -> Array:
        ratio = explained / (1.05 - explained)
        # What luck gives, so that columns which matter only together are not shut out.
        luck = (self.labels.max() + 1) / self.weights.sum()
        if not self.weighted_columns:
            return np.ones(len(ratio))
        if self.is_wide and not mostly_zeros(self.matrix, self.rows):
            weights = (ratio + luck / 4) ** WIDE_WEIGHTING
        else:
            weights = (ratio + luck + 0.2 * ratio.mean()) ** NARROW_WEIGHTING
        return np.asarray(
            weights / np.sqrt(np.square(weights[varies]).mean() if varies.any() else 1)
        )


def _quartiles(
    values: Array, size_of_rare_values: Callable[[Array, Array], Array]
) -> tuple[Array, Array]:
    """Each column's median, and its spread in the middle; infinite for a constant column."""
    ordered = np.sort(values[:: -(-len(values) // MOST_ROWS_FOR_QUARTILES)], axis=0)
    last = np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0)
    places = (np.array([[0.25], [0.5], [0.75]]) * last).round().astype(int)
    low, median, high = np.nan_to_num(np.take_along_axis(ordered, places, axis=0))
    unit = (high - low) / 1.35
    if len(flat := np.flatnonzero(unit == 0)):
        unit[flat] = size_of_rare_values(flat, median[flat])
    return median, unit


def _typical_size(values: Matrix) -> Array:
    """The geometric mean of each column's sizes other than 0; infinite if there are none."""
    if sp.issparse(values):
        sizes, columns = np.abs(values.data), values.indices
    else:
        columns = np.nonzero(values)[1]
        sizes = np.abs(values[values != 0])
    columns, sizes = columns[sizes > 0], sizes[sizes > 0]
    counts = np.bincount(columns, minlength=values.shape[1])
    logs = np.bincount(columns, np.log(sizes), values.shape[1])
    return np.where(counts > 0, np.exp(logs / np.maximum(counts, 1)), np.inf)


def _moments(bent: Matrix, labels: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Each column's mean and variance, and the part of that which lies between the classes."""
    by_class = (one_hot(labels, labels.max() + 1) * (weights / weights.sum())).astype(FLOAT)
    shares, sizes = by_class.sum(axis=0), by_class.sum(axis=1, keepdims=True)
    mean = shares @ bent
    if np.isnan(mean).any():
        known = 1 - shares @ (bent != bent)
        mean = shares @ impute(bent, np.zeros(len(mean), FLOAT)) / np.maximum(known, 1e-6)
        bent = impute(bent, mean)
    squares = bent.power(2) if sp.issparse(bent) else np.square(bent)
    variance = np.maximum(shares @ squares - np.square(mean), 0)
    between = (np.square(by_class @ bent - sizes * mean) / np.maximum(sizes, 1e-12)).sum(axis=0)
    return mean, variance, np.minimum(between, variance)
