"""Each study with all its findings: what a widget shows, and what a script is warned of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from Orange.base import Learner
from Orange.data import Table

from ..core.messages import InputError, Note
from ..core.progress import Progress, silent
from ..learners.choose_in_cv import Choice, ChooseInCV
from ..learners.committee import CommitteeLearner
from ..learners.preprocess_in_cv import PreprocessInCV
from ..preprocess.recipes import Recipe
from ..scores.confusion import Ratio
from ..splitting.planned import PlannedData, SplitChoices, plan_data
from ..studies.committee import CommitteeScores, score_committee
from ..studies.curves import FOLDS, Curves, run_curves
from ..studies.decision_map import Plane
from ..studies.leakage import Leakage, run_leakage
from ..studies.validate import Validation, run_validations
from .batches import batch_rivals
from .data_quality import class_size_notes, data_quality_notes
from .fit import fit_notes
from .giveaways import giveaway_notes
from .missing_codes import missing_code_notes
from .raw_scale import raw_scale_notes
from .rival_plans import Measure, Rival, ignored_dependence, undecided_copies
from .splits import below_chance_notes, fold_notes, plan_notes
from .upstream import upstream_notes
from .verdict import verdict_of

Result = TypeVar("Result")
AUTOMATIC = SplitChoices()


@dataclass(frozen=True)
class Study(Generic[Result]):
    result: Result
    planned: PlannedData
    notes: list[Note]
    rivals: list[Rival]

    @property
    def leaks(self) -> bool:
        return any(note.leak for note in self.notes)


@dataclass(frozen=True)
class CheckedLeakage(Leakage):
    """The figures of a leakage check, with the findings that decide whether they get a verdict."""

    notes: list[Note]

    def verdict(self) -> list[str]:
        return verdict_of(self, self.notes)


def study_committee(
    learner: CommitteeLearner, data: Table, progress: Progress = silent
) -> Study[CommitteeScores]:
    planned = plan_data(data, learner.split_choices)
    scores = score_committee(learner, planned, progress)
    notes = [
        *class_size_notes(planned.training, learner.n_members),
        *fit_notes(scores, learner.max_iter),
        *scores.model.notes(),
    ]
    if not scores.held_out.whole:
        notes.append(Note("order", str(planned.time_error())))

    def measure(other: PlannedData) -> Ratio:
        return score_committee(learner, other, _finishing(progress)).held_out

    return _with_findings(scores, planned, notes, [learner], measure, scores.held_out)


def study_choice(learner: ChooseInCV, data: Table, progress: Progress = silent) -> Study[Choice]:
    planned = plan_data(data, learner.split_choices)
    choice = learner.choose(planned, progress, n_jobs=None)
    winner = learner.learners[choice.best]
    measure = partial(_accuracy, winner, learner.folds, learner.seed, None, progress)
    return _with_findings(choice, planned, choice.model.notes(), learner.learners, measure)


def study_validations(
    learners: Sequence[Learner],
    data: Table,
    choices: SplitChoices = AUTOMATIC,
    folds: int | None = 10,
    repeats: int = 1,
    seed: int | None = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
    in_full: bool = True,
) -> Study[list[Validation]]:
    """Other plans are measured with the first learner."""
    for learner in learners:
        choices = choices.with_columns_of(learner)
    planned = plan_data(data, choices)
    results = run_validations(learners, planned, folds, repeats, seed, n_jobs, progress, in_full)
    own = (note for each in results for note in (*below_chance_notes(planned, each), *each.notes))
    notes = [*fold_notes(planned, results[0].folds, folds), *{n.topic: n for n in own}.values()]
    measure = partial(_accuracy, learners[0], folds, seed, n_jobs, progress)
    return _with_findings(results, planned, notes, learners, measure, results[0].held_out.correct)


def study_validation(
    learner: Learner,
    data: Table,
    choices: SplitChoices = AUTOMATIC,
    folds: int | None = 10,
    seed: int | None = 0,
    n_jobs: int | None = None,
    in_full: bool = True,
) -> Study[Validation]:
    study = study_validations([learner], data, choices, folds, 1, seed, n_jobs, silent, in_full)
    return Study(study.result[0], study.planned, study.notes, study.rivals)


def study_leakage(
    learner: Learner,
    preprocessor: Recipe,
    data: Table,
    choices: SplitChoices = AUTOMATIC,
    permutations: int = 100,
    folds: int | None = 10,
    seed: int | None = 0,
    n_jobs: int | None = None,
    score: str = "auc",
    progress: Progress = silent,
    show: Callable[[Leakage], None] = lambda _partial: None,
) -> Study[CheckedLeakage]:
    planned = plan_data(data, choices.with_columns_of(learner))
    options = folds, seed, n_jobs
    result = run_leakage(
        learner, preprocessor, planned, permutations, *options, score, progress, show
    )
    pipeline = PreprocessInCV(learner, preprocessor)
    measure = partial(_accuracy, pipeline, *options, progress)
    notes = fold_notes(planned, planned.folds(folds, seed), folds)
    study = _with_findings(result, planned, notes, [pipeline], measure)
    checked = CheckedLeakage(**vars(result), notes=study.notes)
    return Study(checked, planned, study.notes, study.rivals)


def study_curves(
    learner: Learner,
    data: Table,
    choices: SplitChoices = AUTOMATIC,
    axis: str = "iterations",
    measure: str = "error",
    seed: int = 0,
    progress: Progress = silent,
    show: Callable[[Curves], None] = lambda _partial: None,
) -> Study[Curves]:
    planned = plan_data(data, choices.with_columns_of(learner))
    curves = run_curves(learner, planned, axis, measure, seed, progress, show)
    accuracy = partial(_accuracy, learner, FOLDS, seed, None, progress)
    return _with_findings(curves, planned, [], [learner], accuracy)


def study_plane(
    data: Table, choices: SplitChoices, names: Sequence[str], seed: int
) -> Study[Plane]:
    """The rows of a decision map. Its models come and go, so no other plan is measured."""
    planned = plan_data(data, choices)
    if len(set(names)) < 2:
        raise InputError("A map needs two different features. Choose them under Across and Up.")
    plane = Plane.of(planned, (names[0], names[1]), seed)
    notes = [*upstream_notes(planned.training.table), *plan_notes(planned)]
    notes += (rival.note for rival in ignored_dependence(planned, lambda _plan: Ratio(0, 0)))
    return Study(plane, planned, notes, [])


def _finishing(progress: Progress) -> Progress:
    return lambda _fraction: progress(1)


def _accuracy(
    learner: Learner,
    folds: int | None,
    seed: int | None,
    n_jobs: int | None,
    progress: Progress,
    planned: PlannedData,
) -> Ratio:
    options = folds, 1, seed, n_jobs, _finishing(progress)
    return run_validations([learner], planned, *options, in_full=False)[0].held_out.correct


def _with_findings(
    result: Result,
    planned: PlannedData,
    notes: Iterable[Note],
    learners: Sequence[Learner],
    measure: Measure,
    accuracy: Ratio | None = None,
) -> Study[Result]:
    """`accuracy` is what `measure` gives under the study's own plan, if that is known already."""

    def measure_once(other: PlannedData) -> Ratio:
        nonlocal accuracy
        if other is not planned:
            return measure(other)
        accuracy = accuracy or measure(planned)
        return accuracy

    rivals = [
        rival
        for rule in (ignored_dependence, undecided_copies, batch_rivals)
        for rival in rule(planned, measure_once)
    ]
    findings = [
        *upstream_notes(planned.training.table),
        *(rival.note for rival in rivals),
        *giveaway_notes(planned.training),
        *missing_code_notes(planned.training),
        *data_quality_notes(planned),
        *raw_scale_notes(planned.training, learners),
        *plan_notes(planned),
        *notes,
    ]
    return Study(result, planned, findings, rivals)
