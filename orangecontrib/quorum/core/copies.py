"""Equal rows: finding them, and telling copies from coincidences."""

import numpy as np
import scipy.sparse as sp

from .arrays import BLOCK_CELLS, Array, Matrix, column_blocks

# Columns are seldom independent, so rows coincide more often than their product predicts.
ALLOWANCE_PER_COLUMN = 5.0
MOST_ALLOWANCE = 100.0


def row_ranks(matrix: Matrix) -> Array:
    """Each row's place among the distinct rows, in an order that depends on their values alone."""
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
        new_tie = np.r_[True, keys[-1, 1:] != keys[-1, :-1]]
        ranks[tied] += _run_starts(new_row) - _run_starts(new_tie)
        tied = tied[~(new_row & np.r_[new_row[1:], True])]
        start += width
        width = min(4 * width, max(1, BLOCK_CELLS // max(1, len(tied))))
    return np.unique(ranks, return_inverse=True)[1]


def _run_starts(starts: Array) -> Array:
    """For each item, the position where its run began."""
    positions = np.arange(len(starts)).reshape(-1, *[1] * (starts.ndim - 1))
    return np.asarray(np.maximum.accumulate(starts * positions))


def repeats_are_copies(matrix: Matrix, ranks: Array) -> bool:
    """Whether some rows repeat, and far more often than the columns' few values would explain."""
    distinct = np.unique(ranks, return_index=True)[1]
    count = len(distinct)
    if count in (1, len(ranks)):
        return False
    repeated = 1 - count / len(ranks)
    expected = count * min(ALLOWANCE_PER_COLUMN ** min(matrix.shape[1], 3), MOST_ALLOWANCE)
    for _, block in column_blocks(matrix, distinct):
        expected *= float(np.prod(_match_chances(block)))
        if expected < repeated:
            return True
    return False


def _match_chances(block: Array) -> Array:
    """For each column, the chance that two unrelated rows have the same value in it."""
    block.sort(axis=0)
    count = len(block)
    gaps = np.diff(block, axis=0)
    differs = (gaps != 0) & ~np.isnan(block[:-1])
    starts = np.vstack([np.ones(block.shape[1], bool), differs])
    pairs = (np.arange(count)[:, None] - _run_starts(starts)).sum(axis=0)
    # Where no two distinct rows share a value, the column's resolution still gives a chance.
    finest = np.where(gaps > 0, gaps, np.inf).min(axis=0)
    steps = np.nansum(gaps, axis=0) / finest
    on_grid = np.where(steps > 0, 1 / (steps + 1), 0)
    return np.asarray(np.maximum(pairs / (count * (count - 1) / 2), on_grid))


def copy_groups(matrix: Matrix, ranks: Array) -> Array:
    """A number for each row, shared by its copies only."""
    return ranks if repeats_are_copies(matrix, ranks) else np.arange(len(ranks))
