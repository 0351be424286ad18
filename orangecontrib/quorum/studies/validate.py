"""Cross-validation, for classes with every member's votes, or for a number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..checks.finding import Grade, warnings_in
from ..core.arrays import Array
from ..core.limits import MAX_CANDIDATES, MAX_REPEATS, check_output_size, check_range
from ..core.messages import warn_about
from ..core.progress import part_progress
from ..data.target import Classes
from ..learners.training import member_count
from ..predictions.numbers import PredictedNumbers
from ..predictions.predictions import (
    AnyPredictions,
    NumberPredictions,
    PredictionKind,
    Predictions,
    predictor_names,
)
from ..predictions.table import write_predictions
from ..scores.confusion import Confusion
from ..scores.figures import Ratio
from ..scores.headline import Headline
from ..scores.tally import Answers
from ..splitting.choices import ColumnChoice, SplitChoices
from ..splitting.folds import Folds
from ..splitting.planned import PlannedData
from .held_out import FoldData, HeldOut, headline_of, held_out_runs
from .remarks import fold_remarks
from .stability import selection_table
from .study import Options, Study, checked


def cross_validate(
    learner: Learner,
    data: Table,
    folds: int | None = 10,
    groups: ColumnChoice = None,
    seed: int | None = 0,
    n_jobs: int | None = None,
    order: ColumnChoice = None,
    copies: bool | None = None,
) -> Table:
    """Predict each row with a model that did not see it, and keep every member's vote.

    Parameters
    ----------
    learner : Orange.base.Learner
        Any learner that suits the target. Put preprocessing inside it with `PreprocessInCV`.
    data : Orange.data.Table
        Rows with a categorical or numeric target. Those that lack it are predicted, but never
        trained on.
    folds : int or None, default=10
        The number of folds, which are balanced over the target. None leaves out one row, or one
        group, at a time.
    groups : str, bool or None, default=None
        A column whose equal values stay in one fold, such as a plate's. It adds to the groups that
        are found, such as patients. False uses none. If a warning asks a question about groups,
        True answers yes, and False no.
    seed : int or None, default=0
        Deals the folds.
    n_jobs : int or None, default=None
        The number of worker processes. None starts in this process, and moves to all cores if the
        run proves long. Results do not depend on it.
    order : str, bool or None, default=None
        The time column that folds must follow forwards. None finds it, and False uses none.
        True answers a question about it with yes.
    copies : bool or None, default=None
        Whether equal rows are copies, which stay in one fold. None lets the data decide.

    Returns
    -------
    Orange.data.Table
        As from `classify`, with a Fold column; for a numeric target, Prediction is a number. Along
        time, the earliest rows are not tested and are left out. A row whose weight counts several
        samples appears once for each.

    Raises
    ------
    InputError
        If the data allows no held-out score, or a fold fails.

    Examples
    --------
    >>> from Orange.classification import KNNLearner
    >>> from orangecontrib.quorum import confusion_matrix, cross_validate, make_noise
    >>> noise = make_noise(200, 50, rows_per_patient=4)
    >>> confusion_matrix(cross_validate(KNNLearner(1), noise)).accuracy < 0.7
    True
    """
    options = Options(
        split=SplitChoices(groups, order, copies), folds=folds, seed=seed, n_jobs=n_jobs
    )
    study = validate([learner], data, options)
    warn_about(warnings_in(study.findings))
    return write_predictions(study.tested, study.predictions(0))


@dataclass(frozen=True, kw_only=True)
class LearnerResult:
    """`repeats` holds the answers of each deal of folds. All else is about the first.

    `on_training` pools the folds' training rows. `choices` names what each fold's model picked.
    """

    name: str
    predictions: AnyPredictions
    repeats: list[Answers]
    on_training: Answers | None
    selected: Table | None
    choices: list[str]


@dataclass(frozen=True, kw_only=True)
class ClassifierResult(LearnerResult):
    """With its calls counted. `forced` counts calls that may not be Unknown."""

    predictions: Predictions
    held_out: Confusion
    training: Confusion | None
    forced: Ratio


@dataclass(frozen=True, kw_only=True)
class Validation(Study):
    """`folds` are the first deal, and the predictions are about the `tested` rows."""

    learners: Sequence[Learner]
    seed: int | None
    folds: Folds
    results: list[LearnerResult]

    @cached_property
    def tested(self) -> Table:
        rows, samples = self.folds.tested_rows, self.planned.samples
        return samples if len(rows) == len(samples) else samples[rows]

    def predictions(self, learner: int) -> AnyPredictions:
        """With any leak, for whoever scores them further on."""
        leaks = (each for each in self.findings if each.grade is Grade.LEAK)
        leak = " ".join(f"{each.evidence} {each.cure}" for each in leaks)
        names = predictor_names(self.planned.table.domain)
        return replace(self.results[learner].predictions, leak=leak, predictors=names)

    @property
    def repeats(self) -> int:
        return len(self.results[0].repeats)

    @cached_property
    def baseline(self) -> Answers:
        """From always guessing the mean, or the commonest class, of a fold's training rows."""
        target, guesses = self.planned.target, np.empty(len(self.planned.target))
        for split in map(self.folds.split, range(len(self.folds))):
            guesses[split.test] = target[split.training].baseline[0]
        first = self.results[0].repeats[0]
        return replace(first, calls=guesses[first.rows])


def validate(
    learners: Sequence[Learner],
    data: Table,
    options: Options,
    *,
    repeats: int = 1,
    in_detail: bool = False,
) -> Validation:
    """`in_detail` adds the training figures and the selected features."""
    check_range("The number of learners", len(learners), 1, MAX_CANDIDATES)
    check_range("The number of repeats", repeats, 1, MAX_REPEATS)
    planned, seed = options.plan(data, *learners), options.seed
    # Each fold's model is asked again; this only spares training one that is bound to be refused.
    if isinstance(target := planned.target, Classes):
        check_output_size(len(target), max(map(member_count, learners)), len(target.names))
    folds, rows = planned.folds(options.folds, seed), FoldData.of(planned)
    if len(folds) == planned.unit_count:
        repeats = 1  # there is only one way to leave out each unit
    run = partial(held_out_runs, learners, rows, n_jobs=options.n_jobs)
    progress = part_progress(options.progress, 0, 1 / repeats)
    first = list(run([folds], progress=progress, in_detail=in_detail))
    results = [_result(each.name, own, planned) for each, own in zip(learners, first, strict=True)]
    seeds = (None if seed is None else [seed, number] for number in range(1, repeats))
    if further := [planned.folds(options.folds, each) for each in seeds]:
        progress = part_progress(options.progress, 1 / repeats, 1)
        for place, own in enumerate(run(further, progress=progress)):
            answers = rows.answers(own.predicted, own.folds.tested_rows)
            results[place // len(further)].repeats.append(answers)

    def measure(other: PlannedData) -> Headline:
        if other is planned:
            return Headline.of(results[0].repeats[0], target)
        return headline_of(learners[0], options.stopped_at(1))(other)

    remarks = [*fold_remarks(planned, folds, options.folds)]
    for own in first:
        remarks += next((fold.remarks for fold in own.by_fold if fold.remarks), [])
    return Validation(
        **checked(planned, learners, options, measure, dict.fromkeys(remarks)),
        learners=learners,
        seed=seed,
        folds=folds,
        results=results,
    )


def _result(name: str, run: HeldOut, planned: PlannedData) -> LearnerResult:
    target, data, rows = planned.target, FoldData.of(planned), run.folds.tested_rows
    evidence, kind = replace(planned.evidence, cross_validated=True), PredictionKind.held_out
    training = [data.answers(*fold.training) for fold in run.by_fold if fold.training]
    on_training = Answers.joined(training) if training else None
    origin: dict[str, Any] = {"folds": run.folds.tested_in[rows], "units": evidence.units[rows]}
    shared: dict[str, Any] = {
        "name": name,
        "repeats": [data.answers(run.predicted, rows)],
        "on_training": on_training,
        "selected": selection_table(planned, run),
        "choices": [fold.choice for fold in run.by_fold],
    }
    if isinstance(run.predicted, PredictedNumbers):
        numbers = NumberPredictions(run.predicted.values, kind, target.name, **origin)
        return LearnerResult(**shared, predictions=numbers)
    classes, votes = planned.classes, run.predicted

    def confusion(calls: Array, own: Array) -> Confusion:
        return Confusion.count(classes.names, classes.values[own], calls, (), evidence[own])

    return ClassifierResult(
        **shared,
        predictions=Predictions(
            classes.names, classes.sizes > 0, votes, kind, classes.name, **origin
        ),
        held_out=confusion(votes.calls, rows),
        training=confusion(on_training.calls, on_training.rows) if on_training else None,
        forced=data.answers(votes, rows, forced=True).right,
    )
