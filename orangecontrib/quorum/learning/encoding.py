"""From a Table's features to the numbers that a network reads."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain

from ..core.arrays import Array, Matrix, take_columns
from ..core.categories import with_indicators
from .names import name_key
from .tables import layout_of


def _by_name(names: Sequence[str]) -> Array:
    keys = list(map(name_key, names))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), int)


class Encoder:
    """Orders columns and categories by name, so that a file's order changes nothing."""

    def __init__(self, domain: Domain) -> None:
        self._order = _by_name([variable.name for variable in domain.attributes])
        self._categories = layout_of(domain).categories[self._order]
        self._ranks = {
            column: np.argsort(_by_name(domain.attributes[self._order[column]].values))
            for column in np.flatnonzero(self._categories).tolist()
        }

    def ordered(self, matrix: Matrix) -> Matrix:
        matrix = take_columns(matrix, self._order)
        if not sp.issparse(matrix):  # in a large sparse matrix, code 0 has to stay 0
            for column, ranks in self._ranks.items():
                known = ~np.isnan(matrix[:, column])
                matrix[known, column] = ranks[matrix[known, column].astype(int)]
        return matrix

    def expanded(self, ordered: Matrix) -> Matrix:
        return with_indicators(ordered, self._categories)

    def __call__(self, matrix: Matrix) -> Matrix:
        return self.expanded(self.ordered(matrix))
