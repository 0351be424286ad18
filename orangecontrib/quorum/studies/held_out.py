"""Training on a fold and predicting its test rows: the one step that every study repeats."""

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
from ..core.threads import single_threaded_blas
from ..data.lineage import source_columns
from ..data.tables import layout_of
from ..data.target import Classes, Target
from ..learners.fold_learner import FoldLearner
from ..learners.training import Fit, how_many_together, train_models
from ..predictions.model import VotingModel
from ..predictions.numbers import Predicted, pooled
from ..scores.headline import Headline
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

    def answers(self, predicted: Predicted, rows: Array, forced: bool = False) -> Answers:
        """From what was predicted for these rows. The answers' `rows` are the table's."""
        answers = predicted.answers(self.target[rows], forced)
        return replace(answers, rows=rows[answers.rows])


@dataclass(frozen=True)
class FoldResult:
    """What one fold's model `predicted` for its test rows, and its `choice` if it picks.

    In detail, it also has some `training` rows with theirs, and each member's columns.
    """

    predicted: Predicted
    remarks: list[Finding]
    choice: str
    training: tuple[Predicted, Array] | None = None
    columns_used: Sequence[list[int]] = ()


def fit_and_predict(
    ready: FoldLearner,
    data: FoldData,
    splits: list[Split],
    progress: Progress,
    *,
    in_detail: bool = False,
    naming_the_learner: bool = False,
) -> list[FoldResult]:
    learner = ready.learner
    ending = f" of '{learner.name}'" if naming_the_learner else ""
    fits = [
        Fit(learner, ready.training_table(*data, split), split.name + ending) for split in splits
    ]
    results, finishing = [], part_progress(progress, 1, 1)
    for fit, split, model in zip(fits, splits, train_models(fits, progress), strict=True):
        if isinstance(data.target, Classes):
            check_output_size(len(data.table), len(model.member_inputs()), len(model.classes))
        with naming_failure(fit.place):
            predicted = model.predicted_on(data.table[split.test], finishing)
            result = FoldResult(predicted, model_remarks(model), model.choice)
            if in_detail:
                rows = some_rows(split.training, MOST_TRAINING_ROWS_SCORED)
                training = model.predicted_on(data.table[rows], finishing), rows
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
    """One learner on one deal of folds. `predicted` is about the folds' `tested_rows`."""

    folds: Folds
    predicted: Predicted
    by_fold: list[FoldResult]


def held_out_runs(
    learners: Sequence[Learner],
    data: FoldData,
    repeats: Sequence[Folds],
    *,
    n_jobs: int | None = 1,
    progress: Progress = silent,
    in_detail: bool = False,
) -> Iterator[HeldOut]:
    """For each learner, its repeats in turn. All learners meet the same folds."""
    work = partial(fit_and_predict, in_detail=in_detail, naming_the_learner=len(learners) > 1)
    at_once = how_many_together(learners, data.table)
    with single_threaded_blas():
        ready = [FoldLearner.of(learner, *data, repeats) for learner in learners]
    results = run_folds(
        work, ready, data, repeats, at_once=at_once, n_jobs=n_jobs, progress=progress
    )
    for folds, by_fold in zip([*repeats] * len(learners), results, strict=True):
        predicted = pooled([fold.predicted for fold in by_fold], folds.places_among_tested())
        yield HeldOut(folds, predicted, by_fold)


def held_out_answers(learner: Learner, options: Options, planned: PlannedData) -> Answers:
    """A plain cross-validation, with no checks."""
    data, folds = FoldData.of(planned), planned.folds(options.folds, options.seed)
    (run,) = held_out_runs(
        [learner], data, [folds], n_jobs=options.n_jobs, progress=options.progress
    )
    return data.answers(run.predicted, folds.tested_rows)


def headline_of(learner: Learner, options: Options) -> Measure:
    """What a check uses to set another split's score beside the study's own."""
    return lambda planned: Headline.of(held_out_answers(learner, options, planned), planned.target)
