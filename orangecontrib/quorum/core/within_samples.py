"""Normalising each sample by its own values. Nothing is learned from other rows."""

import numpy as np
import scipy.sparse as sp
from scipy.stats import rankdata

from .arrays import Array, Matrix, dense, has_missing, spans, stored
from .limits import check_dense_size
from .messages import InputError


def logarithm(matrix: Matrix, measured: Array) -> Matrix:
    """log2(1 + x) in the `measured` columns. Arrays give some negative values, which mirror it."""
    result = sp.csr_matrix(matrix, copy=True) if sp.issparse(matrix) else matrix.copy()
    values = stored(result)
    where = measured[result.indices] if sp.issparse(matrix) else measured
    np.copysign(np.log1p(np.abs(values)) / np.log(2), values, out=values, where=where)
    return result


def within_samples(matrix: Matrix, method: str, measured: Array) -> Matrix:
    """The other columns, and missing values, stay as they are and do not count."""
    if method == "log_cpm":
        return logarithm(_per_million(matrix, measured), measured)
    if sp.issparse(matrix):
        check_dense_size(int(np.prod(matrix.shape)))
    result, columns = np.array(dense(matrix)), slice(None) if measured.all() else measured
    for span in spans(*result.shape):
        block = result[span, columns]
        result[span, columns] = _ranks(block) if method == "rank" else _z_scores(block)
    return result


def _per_million(matrix: Matrix, measured: Array) -> Matrix:
    counts = matrix if measured.all() else matrix[:, np.flatnonzero(measured)]
    if (stored(counts) < 0).any():
        raise InputError(
            "Counts per million need counts, but some values are negative. Choose log or ranks."
        )
    counts = counts.copy()
    np.nan_to_num(stored(counts), copy=False)
    totals = np.asarray(counts.sum(axis=1)).ravel()
    factors = 1e6 / np.where(totals > 0, totals, 1)
    if not sp.issparse(matrix):
        return np.where(measured, matrix * factors[:, None], matrix)
    scaled = sp.csr_matrix(matrix, copy=True)
    scaled.data *= np.where(measured[scaled.indices], factors.repeat(np.diff(scaled.indptr)), 1)
    return scaled


def _ranks(block: Array) -> Array:
    """Between 0 and 1, so that a row with gaps is on the same scale."""
    ranks = rankdata(block, axis=1, nan_policy="omit" if has_missing(block) else "propagate")
    return np.asarray(ranks / (1 + (~np.isnan(block)).sum(axis=1, keepdims=True)))


def _z_scores(block: Array) -> Array:
    known = np.maximum((~np.isnan(block)).sum(axis=1, keepdims=True), 1)
    centred = block - np.nansum(block, axis=1, keepdims=True) / known
    deviations = np.sqrt(np.nansum(np.square(centred), axis=1, keepdims=True) / known)
    return np.asarray(centred / np.where(deviations > 0, deviations, 1))
