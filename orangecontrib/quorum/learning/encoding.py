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
        categorical = np.flatnonzero(layout_of(domain).categories[self._order]).tolist()
        self._values = {
            column: _by_name(domain.attributes[self._order[column]].values)
            for column in categorical
        }

    def ordered(self, matrix: Matrix) -> Matrix:
        return take_columns(matrix, self._order)

    def sort_keys(self, ordered: Matrix) -> Matrix:
        """With each category's code replaced by its place among the names."""
        if not self._values or sp.issparse(ordered):
            return ordered
        keys = ordered.copy()
        for column, values in self._values.items():
            known = ~np.isnan(keys[:, column])
            keys[known, column] = np.argsort(values)[keys[known, column].astype(int)]
        return keys

    def expanded(self, ordered: Matrix) -> Matrix:
        return with_indicators(ordered, self._values)

    def __call__(self, matrix: Matrix) -> Matrix:
        return self.expanded(self.ordered(matrix))
