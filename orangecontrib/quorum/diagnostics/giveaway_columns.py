"""Columns that alone tell the class, as an id or a copy of the diagnosis does."""

import numpy as np
from scipy.special import bdtr

from ..core.arrays import Array, Matrix, column_blocks, take_columns

# A measurement may be a true marker, so it has to be nearer to perfect than a code.
SLIPS_IN_A_MEASUREMENT = 0.02
SLIPS_IN_A_CODE = 0.05
LEAST_KNOWN = 0.5
FALSE_ALARM = 0.01
MOST_ROWS = 5_000
SCREENING_ROWS = 32


def giveaway_columns(matrix: Matrix, labels: Array) -> tuple[Array, Array]:
    """The columns that are codes for the class, and the measurements that part it perfectly.

    Sorted by such a column, the class changes about as seldom as it can. Among thousands of columns
    and few rows some do that by luck; those are not reported.
    """
    # Shuffled, so that a file sorted by class does not make every constant column look perfect.
    rows = np.random.default_rng(0).permutation(len(labels))[:MOST_ROWS]
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    classes, change_rate = len(shares), 1 - shares @ shares
    columns = np.arange(matrix.shape[1])
    if bdtr(classes - 1, len(rows) - 1, change_rate) * len(columns) >= FALSE_ALARM:
        return columns[:0], columns[:0]
    if len(rows) > SCREENING_ROWS:
        few = rows[:SCREENING_ROWS]
        changes = _changes(matrix[few], labels[few])[0]
        columns = columns[changes <= classes + 8]
    changes, known, values = _changes(take_columns(matrix[rows], columns), labels[rows])
    is_code = values <= 2 * classes
    slips = np.floor(np.where(is_code, SLIPS_IN_A_CODE, SLIPS_IN_A_MEASUREMENT) * known)
    # One stray row makes two changes. With a rare class, a column must find most of its rows.
    allowed = np.where(is_code, np.maximum(values, classes), classes) - 1
    allowed = allowed + np.minimum(2 * slips, change_rate * known / 4)
    luck = bdtr(changes, np.maximum(known - 1, 1), change_rate) * matrix.shape[1]
    found = (changes <= allowed) & (luck < FALSE_ALARM) & (known >= LEAST_KNOWN * len(rows))
    return columns[found & is_code], columns[found & ~is_code]


def _changes(matrix: Matrix, labels: Array) -> Array:
    """For each column: the changes of class along it, its known cells, and its distinct values."""
    counts = np.empty((3, matrix.shape[1]), int)
    for span, block in column_blocks(matrix):
        order = np.argsort(block, axis=0, kind="stable")
        ordered, values = labels[order], np.take_along_axis(block, order, axis=0)
        known = ~np.isnan(values)
        counts[0, span] = ((ordered[1:] != ordered[:-1]) & known[1:]).sum(axis=0)
        counts[1, span] = known.sum(axis=0)
        counts[2, span] = 1 + (values[1:] > values[:-1]).sum(axis=0)
    return counts
