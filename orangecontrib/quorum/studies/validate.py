"""Cross-validation that keeps every member's votes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..core.arrays import Array
from ..core.limits import MAX_CANDIDATES, MAX_REPEATS, check_output_size, check_range
from ..core.messages import Note
from ..core.progress import Progress, silent, step_progress
from ..data.names import UNKNOWN
from ..predictions.table import PredictionKind, Predictions
from ..preprocess.selection import feature_table
from ..scores.confusion import Confusion, Ratio
from ..scores.metrics import Answers
from ..splitting.folds import Folds
from ..splitting.planned import PlannedData
from ..splitting.units import count_units
from .held_out import FoldData, FoldResult, HeldOut, held_out_votes


class Repeat(NamedTuple):
    """The answers on the tested `rows` that have a class and a weight."""

    rows: Array
    answers: Answers


@dataclass(frozen=True)
class Validation:
    """All but `repeats` is about the first deal of folds.

    `predictions` are about the rows in `tested`. `training` pools the folds' training rows.
    `choices` names what each fold's model picked, if it picks.
    """

    name: str
    tested: Table
    folds: Folds
    predictions: Predictions
    held_out: Confusion
    training: Confusion | None
    forced: Ratio
    selected: Table | None
    choices: list[str]
    notes: list[Note]
    repeats: list[Repeat]


def run_validations(
    learners: Sequence[Learner],
    planned: PlannedData,
    folds: int | None = 10,
    repeats: int = 1,
    seed: int | None = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
    in_full: bool = True,
) -> list[Validation]:
    """`in_full` adds the training figures and the selected features."""
    check_range("The number of learners", len(learners), 1, MAX_CANDIDATES)
    check_range("The number of repeats", repeats, 1, MAX_REPEATS)
    # Each fold's model is asked again; this only spares training one that is bound to be refused.
    members = max(getattr(learner, "n_members", 1) for learner in learners)
    check_output_size(len(planned.table), members, len(planned.truth.names))
    dealt, data = planned.folds(folds, seed), FoldData.of(planned)
    if len(dealt) == count_units(planned.plan.units[planned.training.rows]):
        repeats = 1  # there is only one way to leave out each unit
    runs = held_out_votes(
        learners, data, [dealt], n_jobs, step_progress(progress, 0, repeats), in_full
    )
    pairs = zip(learners, runs, strict=True)
    results = [_validation(learner.name, run, dealt, planned) for learner, run in pairs]
    if further := [
        planned.folds(folds, None if seed is None else [seed, n]) for n in range(1, repeats)
    ]:

        def advance(share: float) -> None:
            progress((1 + share * len(further)) / repeats)

        for place, run in enumerate(held_out_votes(learners, data, further, n_jobs, advance)):
            results[place // len(further)].repeats.append(_repeat(run, planned))
    return results


def _repeat(run: HeldOut, planned: PlannedData) -> Repeat:
    truth, votes = planned.truth.codes[run.rows], run.votes
    counted = (truth != UNKNOWN) & (planned.evidence.weights[run.rows] > 0)
    answers = Answers(votes.calls[counted], votes.probabilities[counted], truth[counted])
    return Repeat(run.rows[counted], answers)


def _validation(name: str, run: HeldOut, dealt: Folds, planned: PlannedData) -> Validation:
    classes, truth = planned.truth.names, planned.truth.codes
    evidence, rows, votes = replace(planned.evidence, cross_validated=True), run.rows, run.votes
    training = None
    if calls := [fold.training_votes.calls for fold in run.folds if fold.training_votes]:
        scored = np.concatenate([fold.training_rows for fold in run.folds])
        training = Confusion.count(classes, truth[scored], np.hstack(calls), (), evidence[scored])
    known = truth[rows] != UNKNOWN
    trained, target = planned.training.classes.sizes() > 0, planned.table.domain.class_var.name
    kind = PredictionKind.held_out
    return Validation(
        name,
        planned.samples if len(rows) == len(truth) else planned.samples[rows],
        dealt,
        Predictions(classes, trained, votes, kind, target, run.fold_of, evidence.units[rows]),
        Confusion.count(classes, truth[rows], votes.calls, (), evidence[rows]),
        training,
        Ratio.of((votes.forced_calls == truth[rows])[known], evidence.weights[rows][known]),
        _selection_table(planned.table, run.folds),
        [fold.choice for fold in run.folds],
        list({note.topic: note for fold in run.folds for note in fold.notes}.values()),
        [_repeat(run, planned)],
    )


def _selection_table(table: Table, folds: list[FoldResult]) -> Table | None:
    fits = [columns for fold in folds for columns in fold.columns_used]
    if not fits:
        return None
    times = np.bincount(np.concatenate(fits))
    columns = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
    figures = {"Times selected": times[columns], "Share of fits": times[columns] / len(fits)}
    return feature_table(table.domain, columns, figures, "Selected features")
