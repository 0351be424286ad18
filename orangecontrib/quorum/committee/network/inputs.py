"""What the first layer of a batch of networks sees: each member's own scaled rows.

Three forms give the same mathematics at different costs. Each multiplies by the first layer's
weights (`forward`), carries an error back to them (`backward`), and turns trained weights into
weights on the original columns (`column_weights`). The last input is always 1, for the bias.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy.linalg import solve_triangular

from ...core.arrays import Array, spans, stored_blocks
from ...core.standardising import impute
from .rows import TrainingRows
from .scaling import FLOAT, Scaling, stacked_inputs

# With this many times as many columns as rows, training in the rows' span is the quicker way.
WIDE_ENOUGH_FOR_THE_SPAN = 1.5


class DenseInputs:
    """One (members, inputs, rows) tensor. Members with fewer rows or columns are padded with 0."""

    def __init__(self, row_sets: Sequence[TrainingRows], scalings: Sequence[Scaling]) -> None:
        self.size = max(map(self.size_of, row_sets)) + 1
        height = max(len(own.rows) for own in row_sets)
        self._tensor = np.zeros((len(row_sets), self.size, height), FLOAT)
        self._tensor[:, -1] = 1
        self._widths = [own.width for own in row_sets]
        self._fill(row_sets, scalings)

    @staticmethod
    def size_of(row_set: TrainingRows) -> int:
        return row_set.width

    def _fill(self, row_sets: Sequence[TrainingRows], scalings: Sequence[Scaling]) -> None:
        alike = defaultdict(list)
        for member, own in enumerate(row_sets):
            alike[len(own.rows), own.width].append(member)
        for (height, width), members in alike.items():
            for span in spans(height, 4 * width * len(members)):
                values = np.array([row_sets[member].values(span) for member in members])
                inputs = stacked_inputs(values, [scalings[member] for member in members])
                self._tensor[members, :width, span] = inputs.transpose(0, 2, 1)

    def keep(self, members: Array) -> None:
        """From now on `forward` and `backward` are about these members alone."""
        self._tensor = self._tensor[members]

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

    @staticmethod
    def size_of(row_set: TrainingRows) -> int:
        return len(row_set.rows)

    def _fill(self, row_sets: Sequence[TrainingRows], scalings: Sequence[Scaling]) -> None:
        self._bases: list[tuple[Array, Array]] = []
        for own, scaling, inputs in zip(row_sets, scalings, self._tensor, strict=True):
            height = len(own.rows)
            rows = np.empty((height, own.width), FLOAT)
            for span in spans(height, 4 * own.width):
                rows[span] = scaling.inputs(own.values(span))
            gram = (rows @ rows.T).astype(float)
            # Centred rows are linearly dependent; this much outweighs single-precision rounding.
            gram.flat[:: height + 1] += 2e-6 * gram.trace() + 1e-12
            factor = np.linalg.cholesky(gram)
            inputs[:height, :height] = factor.T
            self._bases.append((rows, factor))

    def column_weights(self, member: int, weights: Array) -> Array:
        rows, factor = self._bases[member]
        own = weights[:, : len(factor)].T
        mix = solve_triangular(factor, own, trans="T", lower=True, check_finite=False)
        return np.asarray(mix.T.astype(FLOAT) @ rows).T


class SparseInputs:
    """One member's rows, kept sparse: the mean is subtracted after the product."""

    def __init__(self, row_sets: Sequence[TrainingRows], scalings: Sequence[Scaling]) -> None:
        (row_set,), (scaling,) = row_sets, scalings
        factor = scaling.factor
        self._used = np.flatnonzero(factor)
        rows = impute(scaling.bent(row_set.values(slice(None))), scaling.mean)
        for span, columns in stored_blocks(rows):
            rows.data[span] *= factor[columns]
        self._rows = rows[:, self._used]
        self._mean = (scaling.mean * factor)[self._used].astype(FLOAT)
        self.size = len(self._used) + 1
        self._width = row_set.width

    @staticmethod
    def size_of(row_set: TrainingRows) -> int:
        return row_set.width

    def keep(self, members: Array) -> None:
        """There is only the one member, and training ends with it."""

    def forward(self, weights: Array, out: Array) -> None:
        slopes, bias = weights[0, :, :-1], weights[0, :, -1]
        np.add(self._rows @ slopes.T, bias - slopes @ self._mean, out=out[0].T)

    def backward(self, error: Array, out: Array) -> None:
        out[0, :, -1] = total = error[0].sum(axis=1)
        out[0, :, :-1] = error[0] @ self._rows
        out[0, :, :-1] -= np.outer(total, self._mean)

    def column_weights(self, member: int, weights: Array) -> Array:
        full = np.zeros((self._width, len(weights)), FLOAT)
        full[self._used] = weights[:, :-1].T
        return full


Inputs = DenseInputs | SparseInputs


def form_for(row_set: TrainingRows) -> type[Inputs]:
    if sp.issparse(row_set.matrix):
        return SparseInputs
    return (
        SpanInputs if row_set.width > WIDE_ENOUGH_FOR_THE_SPAN * len(row_set.rows) else DenseInputs
    )
