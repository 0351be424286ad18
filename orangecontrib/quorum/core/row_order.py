"""An order of rows that depends on their values alone."""

import numpy as np
import scipy.sparse as sp

from .arrays import BLOCK_CELLS, Array, Matrix, places_in_runs, run_starts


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
