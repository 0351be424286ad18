"""Shuffling the labels at a workflow's sources, and reading the scores that result."""

from dataclasses import dataclass

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table
from Orange.evaluation import R2, CrossValidation, Results
from scipy import stats

from ..checks.canvas.scores import Method, Score
from ..core.arrays import Array, dense
from ..core.messages import InputError
from ..data.lineage import ancestry
from ..data.tables import column_values, with_parts
from ..diagnostics.verdict import LEAK_SIGNIFICANCE
from ..learners.preprocess_in_cv import PreprocessInCV
from ..scores.metrics import SCORES, Answers, Tally
from ..splitting.planned import SplitChoices, plan_data
from .confusion import confusion_matrix
from .results import learner_names
from .validate import run_validations

FOLDS = 5
SMALLEST_EXCESS = 0.03

# A learner's name, its score, and what chance would score.
Figure = tuple[str, float, float]


def label_names(score: Score) -> set[str]:
    """The target's name, and those of the columns that it was computed from."""
    tables = (link.table for link in score.tables if link.table is not None)
    return {column.name for table in tables for column in ancestry(table.domain.class_vars)}


def shuffled(table: Table, names: set[str], seed: int) -> Table:
    """The named columns move together, in any role: by patient, where there are patients."""
    domain = table.domain
    columns = [column for column in (*domain.class_vars, *domain.metas) if column.name in names]
    columns += [column for column in domain.attributes if column.name in names]
    if not columns:
        return table
    random = np.random.default_rng(seed)
    known = (
        np.flatnonzero(~np.isnan(column_values(table, columns[0])))
        if columns[0].is_primitive()
        else np.arange(len(table))
    )
    rows = np.arange(len(table))
    rows[known] = random.permutation(known)
    others = [
        [column for column in role if column.name not in names]
        for role in (domain.attributes, domain.metas)
    ]
    try:
        planned = plan_data(
            table.transform(Domain(others[0], columns[:1], others[1])), SplitChoices(), 1
        )
    except (InputError, TypeError):  # numbers and text have no classes to find patients by
        planned = None
    if planned is not None and len(planned.table) == len(table):
        labels = planned.plan.shuffled(planned.labels, random)
        present, examples = np.unique(planned.labels, return_index=True)
        rows = np.where(labels < 0, np.arange(len(table)), examples[present.searchsorted(labels)])
    parts = {}
    for part, role in (("X", domain.attributes), ("Y", domain.class_vars), ("metas", domain.metas)):
        if moved := [place for place, column in enumerate(role) if column.name in names]:
            values = np.array(dense(getattr(table, part))).reshape(len(table), -1)
            values[:, moved] = values[rows][:, moved]
            parts[part] = values
    return with_parts(table, **parts)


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
        return [
            (
                "",
                matrix.balanced_accuracy or 0,
                1 / max(1, sum(r.whole > 0 for r in matrix.recalls)),
            )
        ]
    learner = node.outputs.get("learner") or next((link.value for link in score.learners), None)
    if not isinstance(learner, Learner):
        return []
    if score.method is not Method.PLANNED_FOLDS:
        return _of_results(CrossValidation(k=FOLDS)(table, [learner]))
    if (recipe := node.input("preprocessor")) and "learner" not in node.outputs:
        learner = PreprocessInCV(learner, recipe.value)
    planned = plan_data(table, node.facts["split_choices"].with_columns_of(learner))
    (result,) = run_validations([learner], planned, FOLDS, n_jobs=1, in_full=False)
    return [_balanced("", result.repeats[0].answers.truth, result.repeats[0].answers.calls)]


def _of_results(results: Results) -> list[Figure]:
    names = learner_names(results)
    if results.predicted is None or not results.predicted.size:
        return []
    if not results.domain.has_discrete_class:
        return [(name, float(r2), 0.0) for name, r2 in zip(names, R2(results), strict=True)]
    truth = np.ravel(results.actual).astype(int)
    return [
        _balanced(name, truth, calls) for name, calls in zip(names, results.predicted, strict=True)
    ]


def _balanced(name: str, truth: Array, calls: Array) -> Figure:
    answers = Answers(calls, np.empty((len(truth), truth.max() + 1)), truth)
    score = SCORES["balanced_accuracy"].tallied(answers, Tally(np.ones(len(truth))))[0]
    return name, float(score), 1 / len(np.unique(truth))


@dataclass
class Proof:
    """One learner's scores at one widget, on shuffled labels. `chance` is 0 for R²."""

    title: str
    chance: float
    scores: list[float]

    @property
    def leaks(self) -> bool:
        if len(self.scores) < 3:
            return False
        luck = stats.t.isf(LEAK_SIGNIFICANCE, len(self.scores) - 1) * stats.sem(self.scores)
        return bool(np.mean(self.scores) - self.chance > max(SMALLEST_EXCESS, luck))

    @property
    def text(self) -> str:
        style = "{:.0%}" if self.chance else "{:.2f}"
        mean, chance = map(style.format, (np.mean(self.scores), self.chance))
        verdict = "a leak" if self.leaks else "no leak shown"
        return f"{mean}, where chance is {chance}: {verdict}"
