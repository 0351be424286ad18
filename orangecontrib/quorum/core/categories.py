"""Categorical columns, which hold the codes 0, 1, 2 and so on."""

from collections.abc import Mapping

import numpy as np
import scipy.sparse as sp

from .arrays import Array, Matrix, dense


def with_indicators(matrix: Matrix, values: Mapping[int, Array]) -> Matrix:
    """The numeric columns, then an indicator for each of the categorical columns' `values`.

    A missing value stays missing.
    """
    if not values:
        return matrix
    blocks = [matrix[:, np.delete(np.arange(matrix.shape[1]), list(values))]]
    for column, wanted in values.items():
        codes = dense(matrix[:, [column]])
        blocks.append(np.where(np.isnan(codes), np.nan, codes == wanted))
    if sp.issparse(matrix):
        return sp.hstack([sp.csr_matrix(block) for block in blocks], format="csr")
    return np.hstack(blocks)


def category_counts(block: Array, class_weights: Array, categories: int) -> Array:
    """(categories, classes, columns): the weight of the rows with each value and class."""
    return np.stack([class_weights @ (block == value) for value in range(categories)])
