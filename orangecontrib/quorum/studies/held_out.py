"""Training on a fold and voting on its test rows: the one step that every study repeats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from Orange.base import Learner
from Orange.data import Domain, Table

from ..checks.evaluation import Measure
from ..checks.finding import Finding
from ..core.arrays import Array, some_rows
from ..core.limits import check_output_size
from ..core.messages import naming_failure
from ..core.progress import Progress, part_progress, silent
from ..data.lineage import source_columns
from ..data.tables import layout_of
from ..data.target import Target
from ..data.training import checked_rows
from ..learners.training import Fit, how_many_together, train_models
from ..predictions.model import VotingModel
from ..predictions.votes import Votes, pooled
from ..scores.tally import Answers
from ..splitting.fold_runner import run_folds
from ..splitting.folds import Folds, Split
from ..splitting.planned import PlannedData
from .remarks import model_remarks
from .study import Options

# Training scores are a mean over folds, so a sample of a tall fold's rows is enough.
MOST_TRAINING_ROWS_SCORED = 2_000


class FoldData(NamedTuple):
    """All that a worker needs: the table with its plan inside, and its target."""

    table: Table
    target: Target

    @classmethod
    def of(cls, planned: PlannedData) -> "FoldData":
        return cls(planned.marked, planned.target)

    def answers(self, votes: Votes, rows: Array, forced: bool = False) -> Answers:
        """From the votes on these rows. The answers' `rows` are the table's."""
        answers = votes.answers(self.target[rows], forced)
        return replace(answers, rows=rows[answers.rows])


@dataclass(frozen=True)
class FoldResult:
    """One fold's `votes` on its test rows. `choice` is what its model picked, if it picks.

    In detail, it also has some `training` rows with their votes, and each member's columns.
    """

    votes: Votes
    remarks: list[Finding]
    choice: str
    training: tuple[Votes, Array] | None = None
    columns_used: Sequence[list[int]] = ()


def fit_and_vote(
    learner: Learner,
    data: FoldData,
    splits: list[Split],
    progress: Progress,
    *,
    in_detail: bool = False,
    naming_the_learner: bool = False,
) -> list[FoldResult]:
    ending = f" of '{learner.name}'" if naming_the_learner else ""
    fits = [
        Fit(learner, checked_rows(*data, split.training), split.name + ending) for split in splits
    ]
    results, finishing = [], part_progress(progress, 1, 1)
    for fit, split, model in zip(fits, splits, train_models(fits, progress), strict=True):
        check_output_size(len(data.table), len(model.member_inputs()), len(model.classes))
        with naming_failure(fit.place):
            votes = model.votes_on(data.table[split.test], finishing)
            result = FoldResult(votes, model_remarks(model), model.choice)
            if in_detail:
                rows = some_rows(split.training, MOST_TRAINING_ROWS_SCORED)
                training = model.votes_on(data.table[rows], finishing), rows
                used = _columns_used(model, data.table.domain)
                result = replace(result, training=training, columns_used=used)
        results.append(result)
    return results


def _columns_used(model: VotingModel, domain: Domain) -> list[list[int]]:
    """Nothing if every member reads every column."""
    places = layout_of(domain).places
    used = [source_columns(columns, domain, counterparts=True) for columns in model.member_inputs()]
    if all(len(columns) == len(places) for columns in used):
        return []
    return [[places[id(column)] for column in columns] for columns in used]


@dataclass(frozen=True)
class HeldOut:
    """One learner on one deal of folds. `votes` are those on the folds' `tested_rows`."""

    folds: Folds
    votes: Votes
    by_fold: list[FoldResult]


def held_out_votes(
    learners: Sequence[Learner],
    data: FoldData,
    repeats: Sequence[Folds],
    *,
    n_jobs: int | None = 1,
    progress: Progress = silent,
    in_detail: bool = False,
) -> Iterator[HeldOut]:
    """For each learner, its repeats in turn. All learners meet the same folds."""
    work = partial(fit_and_vote, in_detail=in_detail, naming_the_learner=len(learners) > 1)
    at_once = how_many_together(learners, data.table)
    results = run_folds(
        work, learners, data, repeats, at_once=at_once, n_jobs=n_jobs, progress=progress
    )
    for folds, by_fold in zip([*repeats] * len(learners), results, strict=True):
        votes = pooled([fold.votes for fold in by_fold], folds.places_among_tested())
        yield HeldOut(folds, votes, by_fold)


def held_out_answers(learner: Learner, options: Options, planned: PlannedData) -> Answers:
    """A plain cross-validation, with no checks."""
    data, folds = FoldData.of(planned), planned.folds(options.folds, options.seed)
    (run,) = held_out_votes(
        [learner], data, [folds], n_jobs=options.n_jobs, progress=options.progress
    )
    return data.answers(run.votes, folds.tested_rows)


def accuracy_of(learner: Learner, options: Options) -> Measure:
    """What a check uses to set another split's score beside the study's own."""
    return lambda planned: held_out_answers(learner, options, planned).right
