"""Leakage Check: a recipe before the split and inside the folds, on true and on shuffled labels."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from Orange.base import Learner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy import stats

from ..checks.finding import warnings_in
from ..core.arrays import Array
from ..core.limits import MAX_PERMUTATIONS, check_range
from ..core.messages import counted, naming_failure, warn_about
from ..core.progress import Progress, step_progress
from ..core.workers import run_jobs
from ..data.tables import with_parts
from ..data.target import Numbers
from ..data.training import kind_of_target, training_rows
from ..learners.preprocess_in_cv import PreprocessInCV
from ..preprocess.recipes import Recipe, Steps, fit_recipe, steps_of
from ..scores.headline import headline_metric
from ..scores.metrics import Metric, Use, metric_named
from ..splitting.choices import ColumnChoice, SplitChoices
from ..splitting.folds import Folds
from ..splitting.plan import CannotFollowTime, SplitPlan
from ..splitting.planned import carried_plan
from .held_out import FoldData, headline_of, held_out_runs
from .remarks import fold_remarks
from .study import NO_VERDICT, Options, Study, checked

# A score beats chance under this p-value: the usual convention.
P_FOR_BEATING_CHANCE = 0.05
# A leak is a claim against someone's work, so it needs a tenth of that, and two points of score.
P_FOR_A_LEAK = 0.005
SMALLEST_LEAK_WORTH_NAMING = 0.02
MOST_SHUFFLE_TRIES = 100


def check_leakage(
    learner: Learner,
    preprocessor: Recipe,
    data: Table,
    permutations: int = 100,
    folds: int | None = 10,
    groups: ColumnChoice = None,
    seed: int | None = 0,
    n_jobs: int | None = None,
    order: ColumnChoice = None,
    copies: bool | None = None,
    score: str | None = None,
) -> "Leakage":
    """Measure what a recipe gains by being fitted before the split, and test the rest for chance.

    Parameters
    ----------
    learner : Orange.base.Learner
        Any learner that suits the target. A committee's calls are forced here.
    preprocessor : Preprocess, sequence of Preprocess, or None
        The recipe to check. With None, this is a plain permutation test.
    data : Orange.data.Table
        The raw rows.
    permutations : int, default=100
        How many times the labels are shuffled. 19 can give p = 0.05 at best.
    folds : int or None, default=10
        As in `cross_validate`.
    groups : str, bool or None, default=None
        As in `cross_validate`. Labels are shuffled between whole groups.
    seed : int or None, default=0
        Deals the folds and the shuffles.
    n_jobs : int or None, default=None
        As in `cross_validate`.
    order : str, bool or None, default=None
        As in `cross_validate`. A target that comes in long runs is rotated, not shuffled.
    copies : bool or None, default=None
        As in `cross_validate`.
    score : {"auc", "accuracy", "balanced_accuracy", "r2"}, optional
        What chance and the size of a leak are judged by. By default AUC, or R² for a number.

    Returns
    -------
    Leakage
        ``leaky`` and ``safe`` are the accuracies, or R², with the recipe before the split and
        inside the folds, and ``leaky_shuffled`` and ``safe_shuffled`` those on shuffled labels.
        ``before.scores`` and ``inside.scores`` hold the chosen score, that of the true labels
        first. ``p_value`` tests it inside the folds, and ``verdict()`` gives sentences.

    Examples
    --------
    >>> from Orange.classification import LogisticRegressionLearner
    >>> from orangecontrib.quorum import SelectFeatures, check_leakage, make_noise
    >>> noise = make_noise(40, 1000)
    >>> result = check_leakage(LogisticRegressionLearner(), SelectFeatures(10), noise, 5)
    >>> bool(result.leaky_shuffled.mean() > 0.75 > result.safe_shuffled.mean())
    True
    """
    options = Options(
        split=SplitChoices(groups, order, copies), folds=folds, seed=seed, n_jobs=n_jobs
    )
    study = measure_leakage(
        learner, preprocessor, data, options, permutations=permutations, score=score
    )
    warn_about(warnings_in(study.findings))
    return study


@dataclass(frozen=True)
class Runs:
    """One way of fitting the recipe. Item 0 is on the true labels, the rest on shuffled ones.

    `headlines` are the accuracies, or R².
    """

    scores: Array
    headlines: Array


@dataclass(frozen=True, kw_only=True)
class Leakage(Study):
    """Scores of forced calls. Without a recipe, `before` equals `inside`.

    `baseline` is what always guessing the commonest class, or the mean, scores.
    """

    metric: Metric
    before: Runs
    inside: Runs
    has_recipe: bool
    smallest_p_value: float
    baseline: float

    @property
    def leaky(self) -> float:
        return float(self.before.headlines[0])

    @property
    def safe(self) -> float:
        return float(self.inside.headlines[0])

    @property
    def leaky_shuffled(self) -> Array:
        return self.before.headlines[1:]

    @property
    def safe_shuffled(self) -> Array:
        return self.inside.headlines[1:]

    @property
    def p_value(self) -> float:
        """How often shuffled labels did as well as the true ones, counting those among them."""
        scores = self.inside.scores
        return max(float((scores >= scores[0] - 1e-12).mean()), self.smallest_p_value)

    def table(self) -> Table:
        """A row for each run."""
        ways = [(1, self.inside), (0, self.before)] if self.has_recipe else [(1, self.inside)]
        rows = [
            (runs.headlines[number], way, number > 0, number or np.nan, score)
            for way, runs in ways
            for number, score in enumerate(runs.scores)
        ]
        headline = headline_metric(self.planned.target)
        columns = [
            ContinuousVariable(headline.label),
            DiscreteVariable("Recipe fitted", ("before the split", "inside the split")),
            DiscreteVariable("Labels", ("true", "shuffled")),
            ContinuousVariable("Permutation", number_of_decimals=0),
        ]
        if self.metric != headline:
            columns.append(ContinuousVariable(self.metric.label))
        table = Table.from_numpy(Domain(columns), np.array(rows, float)[:, : len(columns)].copy())
        table.name = "Leakage scores"
        return table

    def verdict(self) -> list[str]:
        """The judgement, and what was checked."""
        return [*self.judgement(), self.checklist.coverage]

    def judgement(self) -> list[str]:
        """What the figures say, in plain words."""
        if self.leaks:
            return [NO_VERDICT]
        on_the_leak = [_on_the_leak(self)] if self.has_recipe else []
        return [*on_the_leak, _on_chance(self)]


def measure_leakage(
    learner: Learner,
    preprocessor: Recipe,
    data: Table,
    options: Options,
    *,
    permutations: int = 100,
    score: str | None = None,
    show: Callable[[Leakage], None] = lambda _so_far: None,
) -> Leakage:
    check_range("The number of permutations", permutations, 1, MAX_PERMUTATIONS)
    metric = metric_named(score, Use.TESTING_CHANCE, kind_of_target(data.domain))
    steps = steps_of(preprocessor)
    if (seed := options.seed) is None:
        seed = int(np.random.default_rng().integers(2**31))
    planned, pipeline = options.plan(data, learner), PreprocessInCV(learner, steps)
    remarks = fold_remarks(planned, planned.folds(options.folds, seed), options.folds)
    study = checked(
        planned, [pipeline], options, headline_of(pipeline, options.stopped_at(0)), remarks
    )
    training, table = planned.training, planned.marked
    rows = FoldData(
        table if len(training.rows) == len(table) else table[training.rows], training.target
    )
    plan = planned.plan[training.rows]
    work = _BothWays(learner, steps, plan, options.folds, seed, metric)
    smallest = plan.smallest_p_value(training.target)
    so_far = partial(
        Leakage,
        **study,
        metric=metric,
        has_recipe=bool(steps),
        smallest_p_value=smallest,
        baseline=metric.baseline(training.target),
    )
    scores = np.empty((2, 2, permutations + 1))
    runs = run_jobs(work, rows, range(permutations + 1), options.n_jobs, options.progress)
    for number, both in enumerate(runs):
        scores[:, :, number] = both
        before, inside = scores[:, :, : number + 1]
        result = so_far(before=Runs(*before), inside=Runs(*inside))
        show(result)
    return result


@dataclass(frozen=True)
class _BothWays:
    """Permutation 0 has the true labels, and the folds that Cross-Validate would use."""

    learner: Learner
    steps: Steps
    plan: SplitPlan
    folds: int | None
    seed: int
    metric: Metric

    def __call__(self, data: FoldData, permutation: int, progress: Progress) -> list[list[float]]:
        where = f"Permutation {permutation}" if permutation else "The run on true labels"
        seed = [self.seed, permutation] if permutation else [self.seed]
        with naming_failure(where):
            if permutation:
                data, folds = self._shuffled(data, seed)
            else:
                folds = self.plan.folds(data.target, self.folds, seed)
            learner = PreprocessInCV(self.learner, self.steps) if self.steps else self.learner
            inside = self._scores(learner, data, folds, step_progress(progress, 0, 2))
            if not self.steps:
                return [inside, inside]
            data, folds = self._prepared_beforehand(data, folds, seed)
            return [self._scores(self.learner, data, folds, step_progress(progress, 1, 2)), inside]

    def _shuffled(self, data: FoldData, seed: list[int]) -> tuple[FoldData, Folds]:
        """Along time, a shuffle that allows no folds is drawn again: the true labels allow them."""
        random = np.random.default_rng([*seed, 1])
        for _ in range(MOST_SHUFFLE_TRIES):
            sources = self.plan.shuffle(data.target, random)
            target = data.target.with_values_of(sources)
            with suppress(CannotFollowTime):
                folds = self.plan.folds(target, self.folds, seed)
                return FoldData(with_parts(data.table, Y=data.table.Y[sources]), target), folds
        raise CannotFollowTime("No shuffle of the labels allows folds that run forwards in time.")

    def _prepared_beforehand(
        self, data: FoldData, folds: Folds, seed: list[int]
    ) -> tuple[FoldData, Folds]:
        prepared = fit_recipe(self.steps, data.table)
        if np.array_equal(prepared.ids, data.table.ids):
            return FoldData(prepared, data.target), folds
        # The mistake being measured: rows that the recipe copied fall on both sides.
        training = training_rows(prepared)
        plan = carried_plan(training.table, with_ids=False)
        plan = plan or SplitPlan(np.arange(len(training.rows)))
        return FoldData(training.table, training.target), plan.folds(
            training.target, self.folds, seed
        )

    def _scores(
        self, learner: Learner, data: FoldData, folds: Folds, progress: Progress
    ) -> list[float]:
        (run,) = held_out_runs([learner], data, [folds], progress=progress)
        answers = data.answers(run.predicted, folds.tested_rows, forced=True)
        return [self.metric.of(answers), headline_metric(data.target).of(answers)]


def _on_the_leak(result: Leakage) -> str:
    before, inside, text = result.before.scores, result.inside.scores, result.metric.text
    return (
        f"With the recipe fitted before the split, {result.metric.name} is {text(before[0])}; "
        f"inside the folds, {text(inside[0])}. On shuffled labels, with nothing to learn, the two "
        f"average {text(before[1:].mean())} and {text(inside[1:].mean())}. {_size_of_leak(result)}"
    )


def _size_of_leak(result: Leakage) -> str:
    gains = result.before.scores - result.inside.scores
    true, shuffled = gains[0], gains[1:]
    if len(shuffled) < 2:
        return "More shuffles are needed to tell a leak from luck."
    luck = shuffled.std(ddof=1) * stats.t.isf(P_FOR_A_LEAK, len(shuffled) - 1)

    def size(gain: float) -> str:
        return counted(round(100 * gain), "point") if result.metric.is_share else f"{gain:.2f}"

    if shuffled.mean() >= max(SMALLEST_LEAK_WORTH_NAMING, luck / np.sqrt(len(shuffled))):
        before, inside = (
            runs.scores[1:].mean().round(2) for runs in (result.before, result.inside)
        )
        return f"The leak adds {size(before - inside)} on shuffled labels."
    if true >= max(
        SMALLEST_LEAK_WORTH_NAMING, max(shuffled.mean(), 0) + luck * np.sqrt(1 + 1 / len(shuffled))
    ):
        return f"The leak adds {size(true)} on the true labels, though nothing on shuffled ones."
    return "No leak was found: the two ways differ by no more than luck explains."


def _on_chance(result: Leakage) -> str:
    count, p, metric = len(result.safe_shuffled), result.p_value, result.metric
    beats_chance, limit, caveat = p <= P_FOR_BEATING_CHANCE, "", ""
    judgement = "beats chance" if beats_chance else "cannot be told from chance"
    if result.smallest_p_value > P_FOR_BEATING_CHANCE:
        units, rows = result.planned.unit_count, len(result.planned.training.rows)
        judgement, among = "cannot be judged", counted(units, "group" if units < rows else "sample")
        limit = f", and {among} allow no smaller p than {result.smallest_p_value:.2g}"
    elif np.isclose(p, 1 / (count + 1)):
        judgement = judgement if beats_chance else "needs more shuffles to be judged"
        limit = f", the smallest that {counted(count, 'permutation')} can give"
    if judgement == "beats chance" and metric.target is Numbers and result.safe <= result.baseline:
        judgement = "is higher than on shuffled labels, but still no use"
    if beats_chance and any(finding.may_be_the_signal for finding in result.findings):
        caveat = " But the column in the warning may be all that the model has learned."
    return (
        f"Inside the folds, {metric.name} is {metric.text(result.inside.scores[0])}, which "
        f"{judgement}: p = {p:.2g}{limit}. Always guessing {result.planned.target.guess} "
        f"scores {metric.text(result.baseline)}.{caveat}"
    )
