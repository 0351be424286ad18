"""Categorical columns, which hold the codes 0, 1, 2 and so on."""

from collections.abc import Mapping

import numpy as np
import scipy.sparse as sp

from .arrays import SMALL_CELLS, Array, Matrix, dense
from .limits import check_indicator_size


def with_indicators(matrix: Matrix, values: Mapping[int, Array]) -> Matrix:
    """The numeric columns, then an indicator for each of the categorical columns' `values`.

    A missing value stays missing. Many indicators are kept sparse.
    """
    if not values:
        return matrix
    numeric = matrix[:, np.delete(np.arange(matrix.shape[1]), list(values))]
    columns = [(dense(matrix[:, [column]]), wanted) for column, wanted in values.items()]
    width, rows = sum(map(len, values.values())), matrix.shape[0]
    if sp.issparse(matrix) or (rows * width > SMALL_CELLS and width > 8 * matrix.shape[1]):
        check_indicator_size(sum(int(np.isnan(codes).sum()) * len(own) for codes, own in columns))
        blocks = [_sparse_indicators(codes[:, 0], wanted) for codes, wanted in columns]
        return sp.hstack([sp.csr_matrix(numeric), *blocks], format="csr")
    blocks = [np.where(np.isnan(codes), np.nan, codes == wanted) for codes, wanted in columns]
    return np.hstack([numeric, *blocks])


def _sparse_indicators(codes: Array, wanted: Array) -> Matrix:
    """Rows of a lookup table: one for each code, and a last one for a missing value."""
    count = len(wanted)
    table = sp.vstack([sp.eye(count, format="csr")[np.argsort(wanted)], np.full(count, np.nan)])
    return sp.csr_matrix(table)[np.nan_to_num(codes, nan=count).astype(int)]


def category_counts(block: Array, class_weights: Array, categories: int) -> Array:
    """(categories, classes, columns): the weight of the rows with each value and class."""
    return np.stack([class_weights @ (block == value) for value in range(categories)])
