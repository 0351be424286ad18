"""Fitted preprocessing as plain data: a name and a few arrays, applied to a whole matrix at once.

Saved models hold these tuples, so a name and its arrays keep their meaning for good.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .arrays import Array, Matrix, dense, same_storage_columns
from .standardising import impute
from .within_samples import logarithm, within_samples

Operation = tuple[Any, ...]
FILL, SCALE, LOG, BINS = "fill", "scale", "log", "bins"
KEEP, PROJECT, SAMPLES = "keep", "project", "samples"
# These have one figure for each column, and work on each column alone.
COLUMN_BY_COLUMN = (FILL, SCALE, LOG, BINS)


def _scale(matrix: Matrix, offset: Array, factor: Array) -> Array:
    scaled: Array = dense(matrix) - offset
    scaled *= factor
    return scaled


def _bins(matrix: Matrix, cuts: Array) -> Array:
    """`cuts` is (columns, most cuts), and padded with infinity."""
    values = dense(matrix)
    return np.asarray(sum((values >= cut for cut in cuts.T), start=values * 0))


_FUNCTIONS: dict[str, Callable[..., Matrix]] = {
    FILL: impute,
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
            kept += [(KEEP, wanted)] * (wanted is not None) + [(name, *figures)]
            wanted = None
    return wanted, tuple(reversed(kept))
