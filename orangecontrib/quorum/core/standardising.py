"""Centring, scaling and imputing columns."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from .arrays import Array, Matrix, column_blocks, has_missing


class Standard(NamedTuple):
    """`(x - mean) * factor` is standardised. A constant column has factor 0."""

    mean: Array
    factor: Array


def impute(matrix: Matrix, fill: Array) -> Matrix:
    if not has_missing(matrix):
        return matrix
    if not sp.issparse(matrix):
        return np.where(np.isnan(matrix), fill, matrix)
    filled = sp.csr_matrix(matrix, copy=True)
    missing = np.isnan(filled.data)
    filled.data[missing] = fill[filled.indices[missing]]
    return filled


def centre(block: Array, weights: Array) -> tuple[Array, Array]:
    """Subtract each column's mean in place, leaving 0 for missing values: (means, variances).

    `block` may be a stack of matrices, with a row of `weights` for each.
    """
    shares = (weights / weights.sum(axis=-1, keepdims=True))[..., None, :]
    mean = shares @ block
    if np.isnan(mean).any():
        missing = np.isnan(block)
        block[missing] = 0
        mean = (shares @ block) / np.maximum(shares @ ~missing, 1e-300)
        block -= mean
        block[missing] = 0
    else:
        block -= mean
    if weights.min() == weights.max():
        variance = np.einsum("...ij,...ij->...j", block, block) / block.shape[-2]
    else:
        variance = (shares @ np.square(block))[..., 0, :]
    return mean[..., 0, :], _without_rounding(variance, mean[..., 0, :])


def standardise(block: Array) -> Array:
    """In place, with equal weights, and with 0 for missing values."""
    block /= np.sqrt(centre(block, np.ones(len(block)))[1] + 1e-300)
    return block


def known_means(matrix: Array) -> Array:
    """Each column's mean over its known values; NaN where it has none."""
    means = matrix.mean(axis=0)
    if not np.isnan(means).any():
        return np.asarray(means)
    known = (~np.isnan(matrix)).sum(axis=0)
    return np.asarray(np.nansum(matrix, axis=0) / np.where(known > 0, known, np.nan))


def known_deviations(matrix: Array, centres: Array) -> Array:
    """The root of the known values' mean square distance from `centres`; 0 for a constant."""
    variance = known_means(np.square(matrix - centres))
    return np.asarray(np.sqrt(_without_rounding(variance, centres)))


def _without_rounding(variance: Array, mean: Array, precision: float = 1e-13) -> Array:
    """The mean of a constant column is not exact; what that leaves is no variance."""
    return np.where(variance > np.square(precision * mean), variance, 0)


def _factor(variance: Array) -> Array:
    return np.asarray(1 / np.sqrt(np.where(variance > 0, variance, np.inf)))


def scaling_of(matrix: Matrix, weights: Array) -> Standard:
    if sp.issparse(matrix):
        return _sparse_scaling(matrix, weights)
    if matrix.ndim > 2:
        mean, variance = centre(matrix.copy(), weights)
        return Standard(mean, _factor(variance))
    mean, variance = np.empty((2, matrix.shape[1]))
    for span, block in column_blocks(matrix):
        mean[span], variance[span] = centre(block, weights)
    return Standard(mean, _factor(variance))


def _sparse_scaling(rows: Matrix, weights: Array) -> Standard:
    """The same scaling for sparse rows, which centring would make dense."""
    shares = weights / weights.sum()
    mean = shares @ impute(rows, np.zeros(rows.shape[1]))
    if has_missing(rows):
        mean /= np.maximum(1 - shares @ (rows != rows), 1e-12)
    variance = shares @ impute(rows, mean).power(2) - np.square(mean)
    return Standard(mean, _factor(_without_rounding(variance, mean, precision=1e-6)))
