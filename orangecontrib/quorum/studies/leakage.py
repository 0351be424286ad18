"""A recipe run before the split and inside the folds, on true labels and on shuffled ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from Orange.base import Learner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from ..core.arrays import Array
from ..core.limits import MAX_PERMUTATIONS, check_range
from ..core.messages import naming_failure
from ..core.progress import Progress, silent, step_progress
from ..core.workers import run_jobs
from ..data.labels import Labels
from ..data.tables import with_parts
from ..data.training import training_data
from ..learners.preprocess_in_cv import PreprocessInCV
from ..preprocess.recipes import Recipe, Step, fit_recipe, steps_of
from ..scores.metrics import SCORES, Metric, score_named
from ..splitting.folds import Folds
from ..splitting.plan import CannotFollowTime, SplitPlan
from ..splitting.planned import PlannedData, carried_plan
from ..splitting.units import count_units
from .held_out import FoldData, held_out_votes

MOST_SHUFFLE_TRIES = 100


@dataclass(frozen=True)
class Runs:
    """One way of fitting the recipe. Item 0 is on the true labels, the rest on shuffled ones."""

    scores: Array
    accuracies: Array


@dataclass(frozen=True)
class Leakage:
    """Scores of forced calls. Without a recipe, `before` equals `inside`."""

    metric: Metric
    before: Runs
    inside: Runs
    has_recipe: bool
    majority: float
    classes: int
    rows: int
    units: int
    smallest_p_value: float

    @property
    def leaky(self) -> float:
        return float(self.before.accuracies[0])

    @property
    def safe(self) -> float:
        return float(self.inside.accuracies[0])

    @property
    def leaky_shuffled(self) -> Array:
        return self.before.accuracies[1:]

    @property
    def safe_shuffled(self) -> Array:
        return self.inside.accuracies[1:]

    @property
    def baseline(self) -> float:
        """What always guessing the commonest class scores."""
        if self.metric == SCORES["auc"]:
            return 0.5
        return self.majority if self.metric == SCORES["accuracy"] else 1 / self.classes

    @property
    def p_value(self) -> float:
        """How often shuffled labels did as well as the true ones, counting those among them."""
        scores = self.inside.scores
        return max(float((scores >= scores[0] - 1e-12).mean()), self.smallest_p_value)

    def table(self) -> Table:
        """A row for each run."""
        ways = [(1, self.inside), (0, self.before)][: 1 + self.has_recipe]
        rows = [
            (runs.accuracies[number], way, number > 0, number or np.nan, score)
            for way, runs in ways
            for number, score in enumerate(runs.scores)
        ]
        columns = [
            ContinuousVariable("Accuracy"),
            DiscreteVariable("Recipe fitted", ("before the split", "inside the split")),
            DiscreteVariable("Labels", ("true", "shuffled")),
            ContinuousVariable("Permutation", number_of_decimals=0),
        ]
        if self.metric != SCORES["accuracy"]:
            columns.append(ContinuousVariable(self.metric.label))
        table = Table.from_numpy(Domain(columns), np.array(rows, float)[:, : len(columns)].copy())
        table.name = "Leakage scores"
        return table


def run_leakage(
    learner: Learner,
    preprocessor: Recipe,
    planned: PlannedData,
    permutations: int = 100,
    folds: int | None = 10,
    seed: int | None = 0,
    n_jobs: int | None = None,
    score: str = "auc",
    progress: Progress = silent,
    show: Callable[[Leakage], None] = lambda _partial: None,
) -> Leakage:
    check_range("The number of permutations", permutations, 1, MAX_PERMUTATIONS)
    metric, steps, training = score_named(score), steps_of(preprocessor), planned.training
    if seed is None:
        seed = int(np.random.default_rng().integers(2**31))
    planned.folds(folds, seed)  # what is wrong with the split is said before any run
    plan, weights = planned.plan[training.rows], training.weights
    table = planned.marked
    table = table if len(training.rows) == len(table) else table[training.rows]
    work = _BothWays(learner, steps, plan, training.labels, folds, seed, metric)
    blank = partial(
        Leakage,
        metric,
        has_recipe=bool(steps),
        majority=float(np.bincount(training.labels, weights).max() / weights.sum()),
        classes=len(training.class_order),
        rows=len(table),
        units=count_units(plan.units),
        smallest_p_value=plan.smallest_p_value(training.labels),
    )
    scores = np.empty((2, 2, permutations + 1))
    data, numbers = FoldData(table, training.classes, weights), range(permutations + 1)
    for number, both in enumerate(run_jobs(work, data, numbers, n_jobs, progress)):
        scores[:, :, number] = both
        before, inside = scores[:, :, : number + 1]
        result = blank(Runs(*before), Runs(*inside))
        show(result)
    return result


@dataclass(frozen=True)
class _BothWays:
    """Permutation 0 has the true labels, and the folds that Cross-Validate would use."""

    learner: Learner
    steps: tuple[Step, ...]
    plan: SplitPlan
    labels: Array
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
                folds = self.plan.folds(self.labels, self.folds, seed)
            learner = PreprocessInCV(self.learner, self.steps) if self.steps else self.learner
            inside = self._scores(learner, data, folds, step_progress(progress, 0, 2))
            if not self.steps:
                return [inside, inside]
            data, folds = self._prepared_beforehand(data, folds, seed)
            return [self._scores(self.learner, data, folds, step_progress(progress, 1, 2)), inside]

    def _shuffled(self, data: FoldData, seed: list[int]) -> tuple[FoldData, Folds]:
        """Along time, a shuffle that allows no folds is drawn again: the true labels allow them."""
        random = np.random.default_rng([*seed, 1])
        examples = np.unique(self.labels, return_index=True)[1]
        for tries_left in reversed(range(MOST_SHUFFLE_TRIES)):
            labels = self.plan.shuffled(self.labels, random)
            try:
                folds = self.plan.folds(labels, self.folds, seed)
                break
            except CannotFollowTime:
                if not tries_left:
                    raise
        rows = examples[labels]
        table = with_parts(data.table, Y=data.table.Y[rows])
        truth = Labels(data.truth.names, data.truth.codes[rows])
        return FoldData(table, truth, data.weights), folds

    def _prepared_beforehand(
        self, data: FoldData, folds: Folds, seed: list[int]
    ) -> tuple[FoldData, Folds]:
        prepared = fit_recipe(self.steps, data.table)
        if np.array_equal(prepared.ids, data.table.ids):
            return replace(data, table=prepared), folds
        # The mistake being measured: rows that the recipe copied fall on both sides.
        training = training_data(prepared, least_classes=1)
        plan = carried_plan(training.table, with_ids=False)
        plan = plan or SplitPlan(np.arange(len(training.rows)))
        data = FoldData(training.table, training.classes, training.weights)
        return data, plan.folds(training.labels, self.folds, seed)

    def _scores(
        self, learner: Learner, data: FoldData, folds: Folds, progress: Progress
    ) -> list[float]:
        (run,) = held_out_votes([learner], data, [folds], progress=progress)
        return [data.score(each, run.votes, run.rows) for each in (self.metric, SCORES["accuracy"])]
