"""Dense and sparse matrices, read in blocks so that no copy is much larger than the cache."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any  # an Array, or a SciPy sparse matrix

BLOCK_CELLS = 1 << 18
SMALL_CELLS = 1 << 21


def dense(matrix: Matrix) -> Array:
    return np.asarray(matrix.toarray() if sp.issparse(matrix) else matrix)


def dense_if_small(matrix: Matrix) -> Matrix:
    """A small sparse matrix is faster dense, and then gives exactly the dense result."""
    if not sp.issparse(matrix):
        return matrix
    return dense(matrix) if np.prod(matrix.shape) <= SMALL_CELLS else sp.csr_matrix(matrix)


def stored(matrix: Matrix) -> Array:
    """The values that a matrix holds in memory: all but a sparse matrix's zeros."""
    return np.asarray(matrix.data if sp.issparse(matrix) else matrix)


def with_stored(matrix: Matrix, values: Array) -> Matrix:
    """A CSR matrix with other values. The two share their indices, so neither may be sorted."""
    return sp.csr_matrix((values, matrix.indices, matrix.indptr), matrix.shape)


def stored_blocks(matrix: Matrix) -> Iterator[tuple[slice, Array]]:
    """A few of a CSR matrix's stored values at a time: their places, and their columns."""
    return ((span, matrix.indices[span]) for span in spans(len(matrix.data), 4))


def has_missing(matrix: Matrix) -> bool:
    values = stored(matrix)
    return bool(values.size and np.isnan(values.min()))


def spans(length: int, cells_each: int, most_cells: int = BLOCK_CELLS) -> Iterator[slice]:
    """Cut `length` rows or columns of the given size into blocks."""
    step = max(1, most_cells // max(1, cells_each))
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def copy_in_blocks(source: Array, into: Array) -> None:
    """While NumPy copies objects, no other thread can run. Between blocks, a window can paint."""
    for span in spans(*source.shape):
        into[span] = source[span]


def column_blocks(matrix: Matrix) -> Iterator[tuple[slice, Array]]:
    """Dense copies of a few columns at a time, which the caller may overwrite."""
    if sp.issparse(matrix):
        matrix = sp.csc_matrix(matrix)
    # Eight columns fill a cache line; fewer would read tall data over and over.
    for span in spans(matrix.shape[1], min(matrix.shape[0], BLOCK_CELLS // 8)):
        yield span, np.array(dense(matrix[:, span]), float)


def one_hot(codes: Array, count: int, dtype: type = float) -> Array:
    """Indicators, one row for each code."""
    return np.asarray(codes == np.arange(count)[:, None], dtype)


def take_columns(matrix: Matrix, columns: Array) -> Matrix:
    if sp.issparse(matrix):
        return dense_if_small(sp.csr_matrix(matrix)[:, columns])
    return np.take(matrix, columns, axis=1)


def reordered_columns(matrix: Matrix, order: Array) -> Matrix:
    """All columns, in another order. A large sparse result shares its values, read-only."""
    if not sp.issparse(matrix):
        return take_columns(matrix, order)
    matrix = sp.csr_matrix(matrix)
    values, places = matrix.data.view(), np.argsort(order).astype(matrix.indices.dtype)
    values.flags.writeable = False
    parts = values, places[matrix.indices], matrix.indptr
    return dense_if_small(sp.csr_matrix(parts, matrix.shape))


def same_storage_columns(matrix: Matrix, columns: Array) -> Matrix:
    """A sparse matrix stays sparse, as some learners read a sparse zero as a missing value."""
    return (
        sp.csr_matrix(matrix)[:, columns] if sp.issparse(matrix) else matrix.take(columns, axis=1)
    )


def column_range(matrix: Matrix) -> tuple[Array, Array]:
    """Each column's lowest and highest value; NaN where it has none."""
    if sp.issparse(matrix):
        return dense(matrix.nanmin(axis=0)).ravel(), dense(matrix.nanmax(axis=0)).ravel()
    return np.fmin.reduce(matrix, initial=np.nan), np.fmax.reduce(matrix, initial=np.nan)


def missing_per_row(matrix: Matrix) -> Array:
    if not has_missing(matrix):
        return np.zeros(matrix.shape[0], int)
    return np.asarray((matrix != matrix).sum(axis=1)).ravel()


def empty_rows(matrix: Matrix) -> Array:
    """Marks the rows in which every value is missing."""
    return np.asarray(missing_per_row(matrix) == max(1, matrix.shape[1]))


def dense_part(matrix: Matrix, rows: Array, columns: Array) -> Array:
    if sp.issparse(matrix):
        return dense(sp.csr_matrix(matrix)[rows][:, columns])
    # Two plain gathers are quicker than one double one, where the table between them is small.
    if len(rows) * matrix.shape[1] <= BLOCK_CELLS:
        return np.asarray(matrix[rows].take(columns, axis=1))
    return np.asarray(matrix[np.ix_(rows, columns)])


def some_columns(matrix: Matrix, most: int) -> Array:
    """Columns that stand for the rest: spread evenly, or the fullest ones of a sparse matrix."""
    if sp.issparse(matrix):
        return np.sort(np.argsort(-matrix.getnnz(axis=0), kind="stable")[:most])
    return np.linspace(0, matrix.shape[1] - 1, min(most, matrix.shape[1])).astype(int)


def some_rows(rows: Array, most: int) -> Array:
    """A random choice that is the same every time."""
    if len(rows) <= most:
        return rows
    return np.random.default_rng(0).choice(rows, most, replace=False)


def places_in_runs(starts: Array) -> Array:
    """For each item, how far it is from the start of its run. `starts` marks those.

    Runs go along the last axis.
    """
    positions = np.arange(starts.shape[-1])
    return np.asarray(positions - np.maximum.accumulate(starts * positions, axis=-1))


def run_starts(*keys: Array) -> Array:
    """Marks each item that differs from the one before it in any of the keys."""
    starts = np.ones(len(keys[0]), bool)
    starts[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return starts


def mostly_zeros(matrix: Matrix, rows: Array) -> bool:
    return bool(sp.issparse(matrix) or (matrix[rows[:: -(-len(rows) // 8)]] == 0).mean() > 0.8)


def row_ranks(matrix: Matrix) -> Array:
    """Each row's place among the distinct rows."""
    if sp.issparse(matrix):
        rows = sp.csr_matrix(matrix).sorted_indices()
        rows.data = np.nan_to_num(rows.data, nan=-np.e * 1e3)
        matrix = rows @ np.random.default_rng(0).random((rows.shape[1], 2))
    ranks = np.zeros(len(matrix), int)
    tied = np.arange(len(matrix))
    start, width = 0, 1
    # The first columns usually settle the order, so only rows still tied read further.
    while len(tied) and start < matrix.shape[1]:
        block = matrix[tied, start : start + width]
        keys = np.vstack([np.where(np.isnan(block), np.inf, block).T[::-1], ranks[tied]])
        order = np.lexsort(keys)
        keys, tied = keys[:, order], tied[order]
        new_row = np.r_[True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)]
        ranks[tied] += places_in_runs(run_starts(keys[-1])) - places_in_runs(new_row)
        tied = tied[~(new_row & np.r_[new_row[1:], True])]
        start += width
        width = min(4 * width, max(1, BLOCK_CELLS // max(1, len(tied))))
    taken = np.zeros(len(matrix), bool)
    taken[ranks] = True
    return np.asarray(np.cumsum(taken)[ranks] - 1)


def first_rows(grouping: Array) -> Array:
    """For each row, the first row of its group. A row whose group is NaN is on its own."""
    if (grouping[1:] > grouping[:-1]).all():
        return np.arange(len(grouping))
    _, first, inverse = np.unique(grouping, return_index=True, return_inverse=True, equal_nan=False)
    return first[inverse]


def softmax(scores: Array) -> Array:
    """Along the last axis. SciPy's spends most of its time on checks when the rows are few."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))
