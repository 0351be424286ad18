"""The rows and columns that one network learns from."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from ...core.arrays import Array, Matrix, dense_part


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """The `rows` of `matrix` that one member learns from, and the `columns` that it reads."""

    matrix: Matrix
    rows: Array
    labels: Array
    weights: Array
    columns: Array

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def is_wide(self) -> bool:
        return bool(self.matrix.shape[1] > len(self.rows))

    def values(self, places: Array | slice) -> Matrix:
        if self.width == self.matrix.shape[1]:
            return self.matrix[self.rows[places]]
        if sp.issparse(self.matrix):
            return self.matrix[self.rows[places]][:, self.columns]
        return dense_part(self.matrix, self.rows[places], self.columns)

    def representatives(self, most: int) -> Array:
        """Places among the rows, evenly spaced by weight, so that they need no weights."""
        uniform = self.weights.min() == self.weights.max()
        if uniform and len(self.rows) <= most:
            return np.arange(len(self.rows))
        reached = np.cumsum(self.weights)
        return np.asarray(reached.searchsorted((np.arange(most) + 0.5) / most * reached[-1]))
