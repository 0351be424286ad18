"""Categorical columns. `categories` gives each column's number of values, or 0 if it is numeric."""

import numpy as np
import scipy.sparse as sp

from .arrays import Array, Matrix, dense


def with_indicators(matrix: Matrix, categories: Array) -> Matrix:
    """The numeric columns, then an indicator for each category. A missing value stays missing."""
    if not categories.any():
        return matrix
    blocks = [matrix[:, np.flatnonzero(categories == 0)]]
    for column in np.flatnonzero(categories):
        codes = dense(matrix[:, [column]])
        blocks.append(np.where(np.isnan(codes), np.nan, codes == np.arange(categories[column])))
    if sp.issparse(matrix):
        return sp.hstack([sp.csr_matrix(block) for block in blocks], format="csr")
    return np.hstack(blocks)


def category_counts(block: Array, class_weights: Array, categories: int) -> Array:
    """(categories, classes, columns): the weight of the rows with each value and class."""
    return np.stack([class_weights @ (block == value) for value in range(categories)])
