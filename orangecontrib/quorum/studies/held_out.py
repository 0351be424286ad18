"""Training on a fold and voting on its test rows: the one step that every study repeats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..core.arrays import Array, some_rows
from ..core.limits import check_output_size
from ..core.messages import Note, naming_failure
from ..core.progress import Progress, silent, step_progress
from ..data.labels import Labels
from ..data.lineage import source_columns
from ..data.names import UNKNOWN
from ..data.tables import layout_of
from ..data.training import checked_rows
from ..predictions.single import train_model
from ..predictions.votes import Votes, pooled
from ..scores.metrics import Metric
from ..splitting.fold_runner import run_folds
from ..splitting.folds import UNTESTED, Folds, Split
from ..splitting.planned import PlannedData

# Training scores are a mean over folds, so a sample of a tall fold's rows is enough.
MOST_TRAINING_ROWS_SCORED = 2_000


@dataclass(frozen=True)
class FoldData:
    """All that a worker needs: the table with its plan inside, and each row's class and weight."""

    table: Table
    truth: Labels
    weights: Array

    @classmethod
    def of(cls, planned: PlannedData) -> "FoldData":
        return cls(planned.marked, planned.truth, planned.evidence.weights)

    def score(self, metric: Metric, votes: Votes, rows: Array) -> float:
        """Of the votes on `rows`, leaving out those that have no class or no weight."""
        truth, weights = self.truth.codes[rows], self.weights[rows]
        counted = (truth != UNKNOWN) & (weights > 0)
        if not counted.all():
            votes, truth, weights = votes.of_rows(counted), truth[counted], weights[counted]
        return metric.of(votes, truth, weights)


@dataclass(frozen=True)
class FoldResult:
    """`training_votes` and `columns_used`, one list for each member, are there if asked for."""

    test_rows: Array
    votes: Votes
    notes: list[Note]
    training_rows: Array
    training_votes: Votes | None
    columns_used: list[list[int]]
    choice: str


def fit_and_vote(
    learner: Learner, data: FoldData, split: Split, progress: Progress, in_full: bool = False
) -> FoldResult:
    table = data.table
    model = train_model(learner, checked_rows(table, data.truth, split.training), progress)
    inputs, finishing = model.member_inputs(), step_progress(progress, 99, 100)
    check_output_size(len(table), len(inputs), len(model.classes))

    def votes(rows: Array) -> Votes:
        return model.votes(model.aligned(table[rows]).table, finishing)

    if not in_full:
        return FoldResult(
            split.test, votes(split.test), model.notes(), split.test[:0], None, [], model.choice
        )
    scored, places = (
        some_rows(split.training, MOST_TRAINING_ROWS_SCORED),
        layout_of(table.domain).places,
    )
    used = [source_columns(columns, table.domain, counterparts=True) for columns in inputs]
    if all(len(columns) == len(places) for columns in used):
        used = []
    by_place = [[places[id(column)] for column in columns] for columns in used]
    return FoldResult(
        split.test, votes(split.test), model.notes(), scored, votes(scored), by_place, model.choice
    )


def _naming_the_learner(learner: Learner, *fold: Any, in_full: bool) -> FoldResult:
    with naming_failure(f"'{learner.name}'"):
        return fit_and_vote(learner, *fold, in_full=in_full)  # type: ignore[misc]


@dataclass(frozen=True)
class HeldOut:
    """One learner on one deal of folds. `votes` are those on the tested `rows`, in their order."""

    rows: Array
    fold_of: Array
    votes: Votes
    folds: list[FoldResult]


def held_out_votes(
    learners: Sequence[Learner],
    data: FoldData,
    repeats: Sequence[Folds],
    n_jobs: int | None = 1,
    progress: Progress = silent,
    in_full: bool = False,
) -> Iterator[HeldOut]:
    """For each learner, its repeats in turn. All learners meet the same folds."""
    work = partial(fit_and_vote if len(learners) == 1 else _naming_the_learner, in_full=in_full)
    results = run_folds(work, learners, data, repeats, n_jobs, progress)
    for folds, finished in zip([*repeats] * len(learners), results, strict=True):
        rows = np.flatnonzero(folds.tested_in != UNTESTED)
        places = [rows.searchsorted(fold.test_rows) for fold in finished]
        votes = pooled([fold.votes for fold in finished], places)
        yield HeldOut(rows, folds.tested_in[rows], votes, finished)
