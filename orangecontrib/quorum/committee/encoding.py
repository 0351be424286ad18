"""From a matrix as the user has it to the numbers that a network reads."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from ..core.arrays import Array, Matrix, reordered_columns
from ..core.categories import with_indicators
from ..core.standardising import impute, scaling_of
from ..saved.models import Saved


@dataclass(frozen=True)
class Encoder(Saved):
    """Puts the columns in `order`, then turns the categorical ones into indicators.

    `categories` gives, for each categorical column's place in `order`, the order of its codes.
    """

    order: Array
    categories: Mapping[int, Array]

    @classmethod
    def of(cls, matrix: Matrix, weights: Array, categories: Mapping[int, Array]) -> "Encoder":
        """The order comes from the values, so neither the columns' names nor places matter."""
        order = _column_order(_with_ranked_codes(matrix, categories), weights)
        places = np.flatnonzero(np.isin(order, list(categories))).tolist()
        return cls(order, {place: categories[order[place]] for place in places})

    @classmethod
    def of_each(cls, stack: Array, weights: Array) -> list["Encoder"]:
        """For a stack of numeric matrices, with a row of weights for each."""
        return [cls(order, {}) for order in _column_order(stack, weights)]

    @property
    def sources(self) -> Array:
        """For each column of the result, the column that it came from."""
        indicators = (np.full(len(codes), self.order[at]) for at, codes in self.categories.items())
        return np.concatenate([np.delete(self.order, list(self.categories)), *indicators])

    def ordered(self, matrix: Matrix) -> Matrix:
        return reordered_columns(matrix, self.order)

    def sort_keys(self, ordered: Matrix) -> Matrix:
        """What to sort rows by, so that a file's order of categories does not matter."""
        return _with_ranked_codes(ordered, self.categories)

    def expanded(self, ordered: Matrix) -> Matrix:
        return with_indicators(ordered, self.categories)

    def __call__(self, matrix: Matrix) -> Matrix:
        return self.expanded(self.ordered(matrix))


def _with_ranked_codes(matrix: Matrix, categories: Mapping[int, Array]) -> Matrix:
    if not categories or sp.issparse(matrix):
        return matrix
    ranked = matrix.copy()
    for column, codes in categories.items():
        known = ~np.isnan(ranked[:, column])
        ranked[known, column] = np.argsort(codes)[ranked[known, column].astype(int)]
    return ranked


def _column_order(matrix: Matrix, weights: Array) -> Array:
    """By each column's covariance with a curve through the sum of all standardised columns.

    Any figure would do that ignores the order of rows and columns and the columns' units. The
    curve is there because two columns always have the same covariance with their plain sum.
    """
    mean, factor = scaling_of(matrix, weights)
    matrix = impute(matrix, mean if matrix.ndim == 2 else mean[:, None])
    shares = weights / weights.sum(axis=-1, keepdims=True)

    def average(values: Array) -> Array:
        return np.asarray((shares * values).sum(axis=-1, keepdims=True))

    total = (matrix @ factor[..., None])[..., 0] - (mean * factor).sum(axis=-1, keepdims=True)
    curve = np.tanh(total / (1 + np.sqrt(average(np.square(total)))) + 0.5)
    covariances = ((shares * (curve - average(curve)))[..., None, :] @ matrix)[..., 0, :]
    return np.argsort((covariances * factor).round(12), kind="stable")
