"""Which columns each member reads. On wide data, members that read the same genes err together."""

import numpy as np

from ..arrays import Array, Matrix, mostly_zeros
from ..selection.ranking import top
from ..selection.scores import Separation

COLUMN_SHARE = 1 / 7
FEWEST_COLUMNS = 150
# A signal in a handful of columns must reach every member.
BEST_COLUMNS = 5


def member_columns(
    matrix: Matrix, rows: Array, labels: Array, weights: Array, place: float, seed: int
) -> Array:
    """A stretch of the shuffled columns that starts at the share `place`, and the best few.

    Sparse rows hold few values as it is, so there every member reads every column.
    """
    width = matrix.shape[1]
    count = max(FEWEST_COLUMNS, round(COLUMN_SHARE * width))
    if width <= max(len(rows), 2 * FEWEST_COLUMNS) or mostly_zeros(matrix, rows):
        return np.arange(width)
    own = np.roll(np.random.default_rng(seed).permutation(width), -int(place * width))[:count]
    best = top(Separation(matrix, labels, weights, rows=rows).explained(), BEST_COLUMNS)
    return np.union1d(own, best)
