"""How often each feature was selected, beside how often chance alone selects one."""

import numpy as np
from Orange.data import Table

from ..core.arrays import Array, some_rows
from ..data.feature_table import feature_table
from ..preprocess.selection import SelectFeatures
from ..splitting.labelled_rows import LabelledRows
from ..splitting.planned import PlannedData
from .held_out import HeldOut

BY_CHANCE = "On shuffled labels"
STABILITY = (
    "Folds share most of their rows, so they agree even on features that mean nothing. "
    f"'{BY_CHANCE}' is how often the feature of the same rank is kept by chance alone, "
    "if features are ranked by ANOVA or, for a number, by correlation."
)
# These bound the time.
SHUFFLES, MOST_FITS_REPEATED, MOST_CELLS_SHUFFLED = 3, 20, 5_000_000


def selection_table(planned: PlannedData, run: HeldOut) -> Table | None:
    """None where every fit reads every column."""
    fits = [columns for fold in run.by_fold for columns in fold.columns_used]
    if not fits:
        return None
    times = np.bincount(np.concatenate(fits))
    columns = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
    kept, members = int(np.median(list(map(len, fits)))), max(1, len(fits) // len(run.by_fold))
    figures = {
        "Times selected": times[columns],
        "Share of fits": times[columns] / len(fits),
        BY_CHANCE: _shares_by_chance(planned, run, kept, members)[: len(columns)],
    }
    return feature_table(planned.table.domain, columns, figures, "Selected features")


def _shares_by_chance(planned: PlannedData, run: HeldOut, kept: int, members: int) -> Array:
    """From the highest down, for our own selector keeping as many columns in the same folds."""
    training, random = planned.training, np.random.default_rng(0)
    matrix, sets = training.table.X, []
    for fit in some_rows(np.arange(len(run.folds) * members), MOST_FITS_REPEATED):
        rows = training.rows.searchsorted(run.folds.split(fit // members).training)
        # A member leaves out a further part.
        sets.append(rows[random.random(len(rows)) >= 1 / members] if members > 1 else rows)
    ranker, shares = SelectFeatures(kept).ranker(training.table.domain), []
    for _ in range(SHUFFLES if matrix.size <= MOST_CELLS_SHUFFLED else 1):
        sources = training.target.shuffle(planned.plan.units[training.rows], random)
        shuffled = LabelledRows.of(matrix, training.target.with_values_of(sources))
        chosen = np.concatenate(ranker.best_for_each(shuffled, sets, kept))
        shares.append(-np.sort(-np.bincount(chosen, minlength=matrix.shape[1])) / len(sets))
    return np.asarray(np.mean(shares, axis=0))
