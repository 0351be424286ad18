"""What the first layer of a batch of networks sees: each member's own scaled rows.

Three forms give the same mathematics at different costs. Each multiplies by the first layer's
weights (`forward`), carries an error back to them (`backward`), and turns trained weights into
weights on the original columns (`column_weights`). The last input is always 1, for the bias.
"""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy.linalg import solve_triangular

from ...core.arrays import Array, spans
from ...core.standardising import impute
from .scaling import FLOAT, TrainingRows


def _write_inputs(row_set: TrainingRows, out: Array) -> None:
    for span in spans(len(row_set.rows), 4 * row_set.width):
        out[span] = row_set.scaling.inputs(row_set.values(span))


class DenseInputs:
    """One (members, inputs, rows) tensor. Members with fewer rows or columns are padded with 0."""

    def __init__(self, row_sets: Sequence[TrainingRows]) -> None:
        self.size = max(self._size_of(row_set) for row_set in row_sets) + 1
        height = max(len(row_set.rows) for row_set in row_sets)
        self._tensor = np.zeros((len(row_sets), self.size, height), FLOAT)
        self._tensor[:, -1] = 1
        self._widths = [row_set.width for row_set in row_sets]
        for row_set, inputs in zip(row_sets, self._tensor, strict=True):
            own = inputs[: self._size_of(row_set), : len(row_set.rows)]
            self._fill(row_set, own.T)

    def _size_of(self, row_set: TrainingRows) -> int:
        return row_set.width

    def _fill(self, row_set: TrainingRows, out: Array) -> None:
        _write_inputs(row_set, out)

    def forward(self, weights: Array, out: Array) -> None:
        np.matmul(weights, self._tensor, out=out)

    def backward(self, error: Array, out: Array) -> None:
        np.matmul(error, self._tensor.transpose(0, 2, 1), out=out)

    def column_weights(self, member: int, weights: Array) -> Array:
        return weights[:, : self._widths[member]].T.copy()


class SpanInputs(DenseInputs):
    """For more columns than rows: coordinates in an orthonormal basis of the rows' span.

    Penalised weights lie in that span, so nothing is lost, and training no longer depends on the
    number of columns. The Cholesky factor of the rows' Gram matrix holds the coordinates.
    """

    def __init__(self, row_sets: Sequence[TrainingRows]) -> None:
        self._bases: list[tuple[Array, Array]] = []
        super().__init__(row_sets)

    def _size_of(self, row_set: TrainingRows) -> int:
        return len(row_set.rows)

    def _fill(self, row_set: TrainingRows, out: Array) -> None:
        rows = np.empty((len(row_set.rows), row_set.width), FLOAT)
        _write_inputs(row_set, rows)
        gram = (rows @ rows.T).astype(float)
        # Centred rows are linearly dependent; this much outweighs single-precision rounding.
        gram.flat[:: len(gram) + 1] += 2e-6 * gram.trace() + 1e-12
        out[:] = factor = np.linalg.cholesky(gram)
        self._bases.append((rows, factor))

    def column_weights(self, member: int, weights: Array) -> Array:
        rows, factor = self._bases[member]
        own = weights[:, : len(factor)].T
        mix = solve_triangular(factor, own, trans="T", lower=True, check_finite=False)
        return np.asarray(mix.T.astype(FLOAT) @ rows).T


class SparseInputs:
    """One member's rows, kept sparse: the mean is subtracted after the product."""

    def __init__(self, row_sets: Sequence[TrainingRows]) -> None:
        (row_set,) = row_sets
        scaling, factor = row_set.scaling, row_set.scaling.factor
        self._used = np.flatnonzero(factor)
        rows = impute(scaling.bent(row_set.values(slice(None))), scaling.mean)
        rows.data *= factor[rows.indices]
        self._rows = rows.astype(FLOAT)[:, self._used]
        self._mean = (scaling.mean * factor)[self._used].astype(FLOAT)
        self.size = len(self._used) + 1
        self._width = row_set.width

    def forward(self, weights: Array, out: Array) -> None:
        slopes, bias = weights[0, :, :-1], weights[0, :, -1]
        out[0] = (self._rows @ slopes.T + (bias - slopes @ self._mean)).T

    def backward(self, error: Array, out: Array) -> None:
        out[0, :, -1] = total = error[0].sum(axis=1)
        out[0, :, :-1] = error[0] @ self._rows - np.outer(total, self._mean)

    def column_weights(self, member: int, weights: Array) -> Array:
        full = np.zeros((self._width, len(weights)), FLOAT)
        full[self._used] = weights[:, :-1].T
        return full


Inputs = DenseInputs | SparseInputs


def inputs_for(row_sets: Sequence[TrainingRows]) -> Inputs:
    first = row_sets[0]
    if sp.issparse(first.matrix):
        return SparseInputs(row_sets)
    return SpanInputs(row_sets) if first.width > 1.5 * len(first.rows) else DenseInputs(row_sets)
