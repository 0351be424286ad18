"""Shuffling the labels at a workflow's sources, and reading the scores that result."""

from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table, Variable
from Orange.evaluation import CrossValidation, Results
from scipy import stats

from ..checks.canvas.scores import Method, Score
from ..core.arrays import Array, dense
from ..core.messages import InputError
from ..data.tables import column_values, with_parts
from ..data.target import Classes, Numbers, Target
from ..learners.preprocess_in_cv import PreprocessInCV
from ..predictions.results import learner_names
from ..scores.metrics import METRICS
from ..scores.tally import Answers
from ..splitting.choices import SplitChoices
from ..splitting.planned import plan_data
from .confusion import confusion_matrix
from .held_out import held_out_answers
from .leakage import P_FOR_A_LEAK
from .study import Options

# Each shuffle is a whole run of the workflow, so it takes fewer folds than Cross-Validate.
FOLDS_PER_SHUFFLE = 5
# A mean score must be this far over chance to be called a leak, however steady it is. By judgement.
SMALLEST_EXCESS_OF_A_LEAK = 0.03
FEWEST_SHUFFLES = 3


class Figure(NamedTuple):
    learner: str
    score: float
    chance: float


def shuffled(table: Table, names: Set[str], seed: int) -> Table:
    """The named columns move together, in any role: by patient, where there are patients."""
    domain = table.domain
    columns = (*domain.class_vars, *domain.metas, *domain.attributes)
    if (first := next((column for column in columns if column.name in names), None)) is None:
        return table
    return with_labels_from(
        table, names, _sources(table, first, names, np.random.default_rng(seed))
    )


def with_labels_from(table: Table, names: Set[str], rows: Array) -> Table:
    """Each row takes the named columns' values from its one of the `rows`."""
    domain, parts = table.domain, {}
    for part, role in (("X", domain.attributes), ("Y", domain.class_vars), ("metas", domain.metas)):
        if moved := [place for place, column in enumerate(role) if column.name in names]:
            values = np.array(dense(getattr(table, part))).reshape(len(table), -1)
            values[:, moved] = values[rows][:, moved]
            parts[part] = values
    return with_parts(table, **parts)


def _sources(table: Table, target: Variable, names: Set[str], random: np.random.Generator) -> Array:
    """For each row, the row whose labels it takes."""
    rows = np.arange(len(table))
    known = rows[~np.isnan(column_values(table, target))] if target.is_primitive() else rows.copy()
    rows[known] = random.permutation(known)
    features, metas = (
        [column for column in role if column.name not in names]
        for role in (table.domain.attributes, table.domain.metas)
    )
    domain = Domain(features, target if target.is_primitive() else None, metas)
    try:
        planned = plan_data(table.transform(domain), SplitChoices())
    except InputError:  # nothing could learn from the file as it is loaded, so it has no plan
        return rows
    # An aggregated table's plan is about its samples, and not its rows.
    return (
        planned.plan.shuffle(planned.target, random) if len(planned.table) == len(table) else rows
    )


def figures_of(score: Score) -> list[Figure]:
    """Balanced accuracy, or R². Widgets that send no scores have their learner cross-validated."""
    node, table = score.node, score.tested.table
    if results := next((v for v in node.outputs.values() if isinstance(v, Results)), None):
        return _of_results(results)
    if table is None:
        return []
    if score.method is Method.GIVEN_ROWS:
        calls = node.outputs.get("predictions") if node.kind == "OWClassify" else table
        if calls is None or node.kind in ("OWTestAndScore", "OWPredictions"):
            return []
        matrix = confusion_matrix(calls)
        classes = sum(recall.whole > 0 for recall in matrix.recalls)
        return [Figure("", matrix.balanced_accuracy or 0, 1 / max(1, classes))]
    learner = node.outputs.get("learner") or next((link.value for link in score.learners), None)
    if not isinstance(learner, Learner):
        return []
    if score.method is not Method.PLANNED_FOLDS:
        return _of_results(CrossValidation(k=FOLDS_PER_SHUFFLE)(table, [learner]))
    if (recipe := node.input("preprocessor")) and "learner" not in node.outputs:
        learner = PreprocessInCV(learner, recipe.value)
    options = Options(split=node.facts["split_choices"], folds=FOLDS_PER_SHUFFLE, n_jobs=1)
    answers = held_out_answers(learner, options, options.plan(table, learner))
    return [_figure("", answers.calls, answers.truth, table.domain)]


def _of_results(results: Results) -> list[Figure]:
    if results.predicted is None or not results.predicted.size:
        return []
    pairs = zip(learner_names(results), results.predicted, strict=True)
    return [_figure(name, own, np.ravel(results.actual), results.domain) for name, own in pairs]


def _figure(name: str, calls: Array, truth: Array, domain: Domain) -> Figure:
    target: Target = Numbers("", truth, np.ones(len(truth)), np.ones(len(truth), bool))
    metric = METRICS["r2"]
    if domain.has_discrete_class:
        target, metric = Classes.of_codes(truth.astype(int)), METRICS["balanced_accuracy"]
    answers = Answers.of(calls, np.empty((len(calls), 0)), target)
    return Figure(name, metric.of(answers), round(metric.baseline(target), 9))


@dataclass
class ShuffledScores:
    """One learner's scores at one widget, on shuffled labels. `chance` is 0 for R²."""

    title: str
    chance: float
    scores: list[float]

    @property
    def is_near_chance(self) -> bool:
        return bool(np.mean(self.scores) - self.chance <= SMALLEST_EXCESS_OF_A_LEAK)

    @property
    def leaks(self) -> bool:
        if len(self.scores) < FEWEST_SHUFFLES or self.is_near_chance:
            return False
        luck = stats.t.isf(P_FOR_A_LEAK, len(self.scores) - 1) * stats.sem(self.scores)
        return bool(np.mean(self.scores) - self.chance > luck)

    @property
    def figures(self) -> str:
        style = "{:.0%}" if self.chance else "{:z.2f}"
        mean, chance = map(style.format, (np.mean(self.scores), self.chance))
        return f"{mean}, where chance is {chance}"

    @property
    def text(self) -> str:
        return f"{self.figures}: {'a leak' if self.leaks else 'no leak shown'}"


def add_figures(shuffled: list[ShuffledScores], title: str, figures: list[Figure]) -> None:
    """Adds one shuffle's figures to those of the same widget."""
    if not shuffled:
        titles = (f"{title}: {each.learner}" if len(figures) > 1 else title for each in figures)
        shuffled += (
            ShuffledScores(own, f.chance, []) for own, f in zip(titles, figures, strict=True)
        )
    if len(figures) == len(shuffled):  # or else a learner failed, and the rest cannot be matched
        for scores, figure in zip(shuffled, figures, strict=True):
            scores.scores.append(figure.score)
