"""Fitted preprocessing as plain data: a name and a few arrays, applied to a whole matrix at once.

Saved models hold these tuples, so a name and its arrays keep their meaning for good.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from pandas.util import hash_array
from scipy.stats import rankdata

from ..core.arrays import Array, Matrix, dense, has_missing, same_storage_columns, spans, stored
from ..core.limits import check_dense_size
from ..core.messages import InputError
from ..core.standardising import impute, known_deviations, known_means

Operation = tuple[Any, ...]
FILL, DRAW, SCALE, LOG, BINS = "fill", "draw", "scale", "log", "bins"
KEEP, PROJECT, SAMPLES = "keep", "project", "samples"
# These have one figure for each column, and work on each column alone.
COLUMN_BY_COLUMN = (FILL, DRAW, SCALE, LOG, BINS)


def _draw(matrix: Matrix, choices: Array, salts: Array) -> Array:
    """Fills each gap with one of its column's `choices`.

    The row's own values pick it, so a row gets the same one in any run, among any other rows.
    """
    values = np.array(dense(matrix), float)
    rows, columns = np.nonzero(np.isnan(values))
    keys = np.nan_to_num(values).view(np.uint64).sum(axis=1)[rows] + salts[columns]
    values[rows, columns] = choices[columns, hash_array(keys) % np.uint64(choices.shape[1])]
    return values


def _scale(matrix: Matrix, offset: Array, factor: Array) -> Array:
    scaled: Array = dense(matrix) - offset
    scaled *= factor
    return scaled


def _bins(matrix: Matrix, cuts: Array) -> Array:
    """`cuts` is (columns, most cuts), and padded with infinity."""
    values = dense(matrix)
    return np.asarray(sum((values >= cut for cut in cuts.T), start=values * 0))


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
    means = known_means(block.T)
    deviations = known_deviations(block.T, means)
    return np.asarray((block - means[:, None]) / np.where(deviations > 0, deviations, 1)[:, None])


_FUNCTIONS: dict[str, Callable[..., Matrix]] = {
    FILL: impute,
    DRAW: _draw,
    SCALE: _scale,
    LOG: logarithm,
    BINS: _bins,
    KEEP: same_storage_columns,
    PROJECT: lambda matrix, mean, axes: (dense(matrix) - mean) @ axes.T,
    SAMPLES: within_samples,
}


def applied(operations: Sequence[Operation], matrix: Matrix) -> Matrix:
    for name, *figures in operations:
        matrix = _FUNCTIONS[name](matrix, *figures)
    return matrix


def pruned(operations: Sequence[Operation]) -> tuple[Array | None, tuple[Operation, ...]]:
    """The input columns that the result needs, or None for all; and the operations on those."""
    wanted, kept = None, []
    for name, *figures in reversed(operations):
        if name == KEEP:
            wanted = figures[0] if wanted is None else figures[0][wanted]
        elif name in COLUMN_BY_COLUMN:
            kept.append((name, *(each if wanted is None else each[wanted] for each in figures)))
        else:
            if wanted is not None:
                kept.append((KEEP, wanted))
            kept.append((name, *figures))
            wanted = None
    return wanted, tuple(reversed(kept))
