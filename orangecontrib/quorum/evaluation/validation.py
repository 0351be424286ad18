"""Cross-validation that keeps every member's votes."""

from dataclasses import dataclass, replace

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..core.confusion import Confusion, Ratio
from ..core.folds import Folds
from ..core.limits import check_output_size
from ..core.messages import Note
from ..core.progress import Progress, silent
from ..core.voting.votes import UNKNOWN
from ..data.plan import PlannedData
from ..predictions.table import PredictionKind, Predictions
from ..preprocess.selection import feature_table
from .held_out import FoldData, FoldResult, held_out_votes


@dataclass(frozen=True)
class Validation:
    """`predictions` are about the rows in `tested`. `training` pools the folds' training rows."""

    tested: Table
    folds: Folds
    predictions: Predictions
    held_out: Confusion
    training: Confusion | None
    forced: Ratio
    selected: Table | None
    notes: list[Note]


def run_validation(
    learner: Learner,
    planned: PlannedData,
    folds: int | None = 10,
    seed: int | None = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
    in_full: bool = True,
) -> Validation:
    """`in_full` adds the training figures and the selected features."""
    classes, truth = planned.truth.names, planned.truth.codes
    evidence = replace(planned.evidence, cross_validated=True)
    # Each fold's model is asked again; this only spares training one that is bound to be refused.
    check_output_size(len(truth), getattr(learner, "n_members", 1), len(classes))
    dealt = planned.folds(folds, seed)
    (run,) = held_out_votes([learner], FoldData.of(planned), [dealt], n_jobs, progress, in_full)
    rows, votes = run.rows, run.votes

    training = None
    if in_full:
        scored = np.concatenate([fold.training_rows for fold in run.folds])
        calls = [fold.training_votes.calls for fold in run.folds if fold.training_votes]
        training = Confusion.count(classes, truth[scored], np.hstack(calls), (), evidence[scored])
    known = truth[rows] != UNKNOWN
    trained, target = planned.training.classes.sizes() > 0, planned.table.domain.class_var.name
    kind = PredictionKind.held_out
    return Validation(
        planned.samples if len(rows) == len(truth) else planned.samples[rows],
        dealt,
        Predictions(classes, trained, votes, kind, target, run.fold_of, evidence.units[rows]),
        Confusion.count(classes, truth[rows], votes.calls, (), evidence[rows]),
        training,
        Ratio.of((votes.forced_calls == truth[rows])[known], evidence.weights[rows][known]),
        _selection_table(planned.table, run.folds),
        list({note.topic: note for fold in run.folds for note in fold.notes}.values()),
    )


def _selection_table(table: Table, folds: list[FoldResult]) -> Table | None:
    fits = [columns for fold in folds for columns in fold.columns_used]
    if not fits:
        return None
    times = np.bincount(np.concatenate(fits))
    columns = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
    figures = {"Times selected": times[columns], "Share of fits": times[columns] / len(fits)}
    return feature_table(table.domain, columns, figures, "Selected features")
