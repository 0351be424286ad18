"""Columns that alone tell the class, as an id or a copy of the diagnosis does."""

import numpy as np
from scipy.special import bdtr

from .arrays import Array, Matrix, column_blocks

TOLERATED_SLIPS = 0.02
FALSE_ALARM = 0.01
MAX_ROWS = 5_000


def giveaway_columns(matrix: Matrix, labels: Array, categories: Array) -> Array:
    """Sorted by such a column, the class changes about as seldom as it can.

    Among thousands of columns and few rows some do that by luck; those are not reported.
    """
    # Shuffled, so that a file sorted by class does not make every constant column look perfect.
    rows = np.random.default_rng(0).permutation(len(labels))[:MAX_ROWS]
    labels = labels[rows]
    changes = np.empty(matrix.shape[1], int)
    for span, block in column_blocks(matrix, rows):
        ordered = labels[np.argsort(block, axis=0, kind="stable")]
        changes[span] = (ordered[1:] != ordered[:-1]).sum(axis=0)
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    allowed = np.maximum(categories, len(shares)) - 1 + TOLERATED_SLIPS * len(labels)
    luck = bdtr(changes, len(labels) - 1, 1 - shares @ shares) * len(changes)
    return np.flatnonzero((changes <= allowed) & (luck < FALSE_ALARM))
