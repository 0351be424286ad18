"""The folds of a Table, and the votes on some of its rows."""

import numpy as np
from Orange.data import Table

from ..core.arrays import Array
from ..core.folds import assign_folds, count_units
from ..core.limits import MAX_FOLDS, check_range
from ..core.problems import InputError
from ..core.progress import Progress
from ..core.votes import Votes
from ..learning.alignment import align
from ..learning.models import VotingModel
from .classification import votes_on

# Training scores are a mean over folds, so a sample of a tall fold's rows is enough.
TRAINING_SAMPLE = 2_000


def split(labels: Array, units: Array, folds: int | None, seed: int | list[int]) -> Array:
    """Each row's fold. With `folds=None`, or more folds than units, each unit is a fold."""
    available = count_units(units)
    if available < 2:
        raise InputError("All rows are one group, or copies of one row, so none can be held out.")
    if folds is not None:
        check_range("The number of folds", folds, 2, 10**9)
    count = available if folds is None else min(folds, available)
    if count > MAX_FOLDS:
        raise InputError(f"{count:,} folds are past the limit of {MAX_FOLDS:,}. Use fewer folds.")
    return assign_folds(labels, units, count, np.random.default_rng(seed))


def sampled(rows: Array) -> Array:
    if len(rows) <= TRAINING_SAMPLE:
        return rows
    return np.random.default_rng(0).choice(rows, TRAINING_SAMPLE, replace=False)


def votes_for(model: VotingModel, data: Table, rows: Array, progress: Progress) -> Votes:
    return votes_on(model, align(data[rows], model.domain).table, progress)
