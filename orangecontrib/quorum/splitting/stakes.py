"""Whether a split matters: if a quick learner scores clearly lower under it than at random."""

from collections.abc import Container

import numpy as np

from ..core.arrays import Array, Matrix, dense_part, one_hot, some_columns, some_rows
from ..core.standardising import standardise
from ..data.target import Classes
from .labelled_rows import LabelledRows
from .plan import NoFolds, SplitPlan
from .units import some_units

# A score that falls by less than this hardly moves. By judgement.
GAP_THAT_MATTERS = 0.05
# Luck gives so many standard errors to about one split in 160.
STANDARD_ERRORS_OF_A_GAP = 2.5
# These bound the time.
MOST_ROWS_READ, MOST_COLUMNS_READ, MOST_INDICATORS = 1000, 200, 16
FOLDS, RANDOM_SPLITS = 5, 2


def is_at_stake(
    matrix: Matrix,
    categories: Array,
    rows: Array,
    labels: Array,
    plan: SplitPlan,
    but: Container[int | None] = (),
) -> bool:
    """`labels` and `plan` are about the `rows`. The columns in `but` are left out.

    The random splits are the same plan on shuffled rows, so their models get as many rows.
    """
    read = some_rows(some_units(plan.units, MOST_ROWS_READ), MOST_ROWS_READ)
    columns = np.array([at for at in some_columns(matrix, MOST_COLUMNS_READ) if at not in but], int)
    if not len(columns):
        return False
    values = _comparable(dense_part(matrix, rows[read], columns), categories[columns])
    learners, plan = _QuickLearners(values, labels[read]), plan[read]
    random = np.random.default_rng(0)
    try:
        planned = learners.hits(plan)
        at_random = [
            learners.hits(plan[random.permutation(len(read))]) for _ in range(RANDOM_SPLITS)
        ]
    except NoFolds:
        return False
    gaps = np.ma.masked_invalid(at_random).mean(axis=0).filled(np.nan) - planned
    gaps = gaps[:, ~np.isnan(gaps[0])]
    if not gaps.size:
        return False
    luck = STANDARD_ERRORS_OF_A_GAP * gaps.std(axis=1) / np.sqrt(gaps.shape[1])
    return bool((gaps.mean(axis=1) > np.maximum(GAP_THAT_MATTERS, luck)).any())


def _comparable(values: Array, categories: Array) -> Array:
    """Standardised numbers, beside indicators of the categories."""
    numbers = standardise(np.array(values[:, categories == 0], float))
    indicators = [
        one_hot(values[:, at] % MOST_INDICATORS, min(categories[at], MOST_INDICATORS)).T
        for at in np.flatnonzero(categories)
    ]
    return np.hstack([numbers, *indicators])


class _QuickLearners:
    """The nearest row, which gains most from relatives, and the nearest class mean, from drift."""

    def __init__(self, values: Array, labels: Array) -> None:
        self._rows = LabelledRows(values, labels, np.ones(len(labels)))
        single = values.astype(np.float32)
        self._distances = np.square(single).sum(axis=1) - 2 * single @ single.T
        # Among equally near rows, the first in the file would be a neighbour there too.
        self._order = np.random.default_rng(0).permutation(len(labels))

    def hits(self, plan: SplitPlan) -> Array:
        """For each of the two and each row: 1 if it is right, 0 if wrong, NaN if not tested."""
        labels = self._rows.labels
        folds, hits = (
            plan.folds(Classes.of_codes(labels), FOLDS, 0),
            np.full((2, len(labels)), np.nan),
        )
        for split in map(folds.split, range(len(folds))):
            training = split.training[np.argsort(self._order[split.training])]
            nearest = training[self._distances[split.test].take(training, axis=1).argmin(axis=1)]
            calls = np.array([labels[nearest], self._rows.nearest_mean(split)])
            # A class that comes only later is the file's order, and no matter of how it is split.
            truth = labels[split.test]
            hits[:, split.test] = np.where(np.isin(truth, labels[training]), calls == truth, np.nan)
        return hits
