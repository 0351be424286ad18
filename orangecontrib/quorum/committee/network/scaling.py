"""How one member turns its matrix into a network's inputs. All of it comes from its own rows.

A column is centred on its median, measured in its quartiles, and bent by asinh, so that a stray
-999 or a long tail cannot drown the ordinary values. It is then standardised, and weighted by how
well it separates the classes. The constants were chosen with benchmarks/defaults.py.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from ...core.arrays import (
    Array,
    Matrix,
    dense,
    dense_part,
    mostly_zeros,
    spans,
    stored_blocks,
    with_stored,
)
from ...core.standardising import impute
from ...saved.models import Saved
from .rows import TrainingRows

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
        rows = sp.csr_matrix(rows)
        values = np.empty(len(rows.data), FLOAT)
        for span, columns in stored_blocks(rows):
            values[span] = _asinh(rows.data[span] / self.unit[columns])
        return with_stored(rows, values)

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
    values = values.clip(-1e15, 1e15, out=values).astype(FLOAT)
    size = np.square(values)
    size += 1
    np.sqrt(size, out=size)
    size += np.abs(values)
    return np.asarray(np.copysign(np.log(size, out=size), values, out=size))


def fit_scalings(row_sets: Sequence[TrainingRows]) -> list[Scaling]:
    """Small sets of one shape are fitted as one stack, each with the result it would have alone."""
    if any(sp.issparse(own.matrix) for own in row_sets):
        return [
            _of_sparse(own) if sp.issparse(own.matrix) else fit_scalings([own])[0]
            for own in row_sets
        ]
    places = [own.representatives(MOST_ROWS_FOR_WEIGHTS) for own in row_sets]
    alike = defaultdict(list)
    for number, own in enumerate(row_sets):
        alike[len(places[number]), own.width, own.labels.max()].append(number)
    scalings: dict[int, Scaling] = {}
    for (height, width, _), numbers in alike.items():
        for span in spans(len(numbers), 2 * height * width):
            stack = numbers[span]
            fitted = _of_dense([row_sets[at] for at in stack], [places[at] for at in stack])
            scalings.update(zip(stack, fitted, strict=True))
    return [scalings[number] for number in range(len(row_sets))]


def _of_dense(row_sets: list[TrainingRows], places: list[Array]) -> list[Scaling]:
    values = np.array([own.values(at) for own, at in zip(row_sets, places, strict=True)])
    labels = np.array([own.labels[at] for own, at in zip(row_sets, places, strict=True)])
    median, unit = _median_and_spread(values)
    # A column that mostly has one value is measured by how far its other values lie from it.
    for number in np.flatnonzero((unit == 0).any(axis=1)):
        own, flat = row_sets[number], unit[number] == 0
        rare = dense_part(own.matrix, own.rows, own.columns[flat]) - median[number, flat]
        unit[number, flat] = _typical_size(rare)
    values -= median[:, None]
    values /= unit[:, None]
    moments = _moments(_asinh(values), labels, np.ones(labels.shape))
    return _weighted(row_sets, median, unit, *moments)


def _of_sparse(own: TrainingRows) -> Scaling:
    values = own.values(slice(None))
    median, unit = np.zeros(own.width), _typical_size(values)
    values = Scaling(median, unit, own.columns, median, unit).bent(values)
    return _weighted([own], median[None], unit[None], *_moments(values, own.labels, own.weights))[0]


def _weighted(
    row_sets: list[TrainingRows],
    median: Array,
    unit: Array,
    mean: Array,
    variance: Array,
    between: Array,
) -> list[Scaling]:
    """Every array has a row for each set, and a figure for each column."""
    explained, varies = between / np.maximum(variance, 1e-12), np.isfinite(unit)
    ratio = explained / (1.05 - explained)
    # What luck gives, so that columns which matter only together are not shut out.
    luck = np.array([[(own.labels.max() + 1) / own.weights.sum()] for own in row_sets])
    is_wide = [[own.is_wide and not mostly_zeros(own.matrix, own.rows)] for own in row_sets]
    factor = varies * np.where(
        is_wide,
        (ratio + luck / 4) ** WIDE_WEIGHTING,
        (ratio + luck + 0.2 * ratio.mean(axis=1, keepdims=True)) ** NARROW_WEIGHTING,
    )
    squares = np.square(factor).sum(axis=1, keepdims=True)
    factor *= np.sqrt(varies.sum(axis=1, keepdims=True) / np.maximum(squares, 1e-300))
    factor /= np.maximum(np.sqrt(variance), LEAST_DEVIATION)
    total = (np.square(factor) * variance).sum(axis=1)
    factor *= np.sqrt(MOST_VARIANCE / np.maximum(total, MOST_VARIANCE))[:, None]
    mean, factor, total = mean.astype(FLOAT), factor.astype(FLOAT), total.clip(max=MOST_VARIANCE)
    return [
        Scaling(mean[at], factor[at], own.columns, median[at], unit[at], float(total[at]))
        for at, own in enumerate(row_sets)
    ]


def _median_and_spread(values: Array) -> tuple[Array, Array]:
    """Of (sets, rows, columns). The spread is a standard deviation, judged by the quartiles."""
    sampled = values[:, :: -(-values.shape[1] // MOST_ROWS_FOR_QUARTILES)]
    ordered = sampled.transpose(0, 2, 1).copy()
    ordered.sort()
    last = np.maximum((~np.isnan(ordered)).sum(axis=2, keepdims=True) - 1, 0)
    places = (last * np.array([0.25, 0.5, 0.75])).round().astype(int)
    quartiles = np.nan_to_num(np.take_along_axis(ordered, places, axis=2))
    low, median, high = quartiles.transpose(2, 0, 1)
    return median.copy(), (high - low) / 1.35


def _typical_size(values: Matrix) -> Array:
    """The geometric mean of each column's sizes other than 0; infinite if there are none."""
    blocks: Iterable[tuple[Array, Array]]
    if sp.issparse(values):
        blocks = ((values.data[span], columns) for span, columns in stored_blocks(values))
    else:
        blocks = [(values[values != 0], np.nonzero(values)[1])]
    counts, logs = np.zeros((2, values.shape[1]))
    for block, columns in blocks:
        sizes = np.abs(block)
        columns = columns[sizes > 0]
        counts += np.bincount(columns, minlength=len(counts))
        np.add.at(logs, columns, np.log(sizes[sizes > 0]))
    return np.asarray(np.where(counts > 0, np.exp(logs / np.maximum(counts, 1)), np.inf))


def _moments(bent: Matrix, labels: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Each column's mean and variance, and the part of that which lies between the classes.

    `bent` is a stack of dense matrices, or one sparse one. The results have a row for each.
    """
    is_class = labels[..., None, :] == np.arange(labels.max() + 1)[:, None]
    by_class = (is_class * (weights / weights.sum(axis=-1, keepdims=True))[..., None, :]).astype(
        FLOAT
    )
    shares, sizes = by_class.sum(axis=-2, keepdims=True), by_class.sum(axis=-1, keepdims=True)
    mean = shares @ bent
    if np.isnan(mean).any():
        known = np.where(np.isnan(mean), 1 - shares @ (bent != bent), 1)
        mean = shares @ impute(bent, np.zeros(bent.shape[-1], FLOAT)) / np.maximum(known, 1e-6)
        bent = impute(bent, mean[0] if sp.issparse(bent) else mean)
    squares = with_stored(bent, np.square(bent.data)) if sp.issparse(bent) else np.square(bent)
    variance = np.maximum(shares @ squares - np.square(mean), 0)
    between = np.square(by_class @ bent - sizes * mean) / np.maximum(sizes, 1e-12)
    between = np.minimum(between.sum(axis=-2, keepdims=True), variance)
    width = bent.shape[-1]
    return mean.reshape(-1, width), variance.reshape(-1, width), between.reshape(-1, width)


def stacked_inputs(values: Array, scalings: Sequence[Scaling]) -> Array:
    """`Scaling.inputs` of (sets, rows, columns), each set by its own scaling."""
    figures = {
        name: np.array([getattr(each, name) for each in scalings])[:, None]
        for name in ("mean", "factor", "median", "unit")
    }
    return Scaling(**figures).inputs(values)  # type: ignore[arg-type]
