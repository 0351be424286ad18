"""A batch that goes with the target: a model that knows the batch seems to know the target."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.stats import binomtest, chi2_contingency, kruskal
from scipy.stats.contingency import association, crosstab

from ...core.arrays import Array, dense_part, first_rows, some_columns, some_rows
from ...data.target import Classes, Target
from ...splitting.descriptors import Descriptor, descriptors_of
from ...splitting.labelled_rows import LabelledRows
from ...splitting.plan import SplitPlan
from ...splitting.planned import PlannedData
from ...splitting.units import units_per_class
from ..evaluation import Evaluation, OtherSplit
from ..finding import Check, Finding, Grade, NotRun
from .giveaway import columns_giving_away

# A column with more values than this holds no batches. By judgement.
MOST_BATCHES = 20
MOST_BATCH_COLUMNS_NAMED = 2
# Cramér's V, or the correlation, between batch and target: the usual mark for a medium effect.
LEAST_ASSOCIATION = 0.3
# The p-value under which a column goes with the class, or shows in the features. It is stricter
# than the usual 5%, as several columns are tried.
CHANCE_OF_A_FALSE_BATCH = 0.01
MOST_ROWS_READ, MOST_COLUMNS_READ = 600, 2_000
# Up to so many few-valued features, each among so many measurements, stand out as something else.
# By judgement.
MOST_CODES_THAT_STAND_OUT, MEASUREMENTS_PER_CODE = 3, 8
_BATCH_WORDS = re.compile(
    r"(?<![a-z])(batch|plate|run|site|cent(er|re)|lab|hospital|cohort|study|scanner|chip|lane)"
    r"(?![a-z])"
)


def run(evaluation: Evaluation) -> Iterator[Finding]:
    planned, target = evaluation.planned, evaluation.target
    for column in evaluation.memo.once(("batches", planned), partial(_batches, planned)):
        is_split = evaluation.tested_with_a_relative_in_training(column.groups)
        is_recorded = evaluation.origins.is_recorded(column.name)
        if is_split and is_recorded and not _is_the_target_again(evaluation, column):
            yield _finding(evaluation, column, target)


def _is_the_target_again(evaluation: Evaluation, column: Descriptor) -> bool:
    """The cure for that is to remove it, and not to group by it."""
    try:
        return column.feature is not None and column.feature in columns_giving_away(evaluation)[0]
    except NotRun:
        return False


def _finding(evaluation: Evaluation, column: Descriptor, target: Target) -> Finding:
    name, training, other = f"'{column.name}'", evaluation.planned.training, OtherSplit()
    batches_per_class = units_per_class(target.strata, column.groups[training.rows])
    if isinstance(target, Classes) and (batches_per_class > 1).sum() < 2:
        cure = (
            "If it is a batch, batch and class cannot be told apart, and no score says which of "
            "them a model knows. You need each class from at least two batches."
        )
    else:
        choices = evaluation.choices.switched_on().also_grouped_by(column.name)
        other = evaluation.other_split(f"across the groups of {name}", choices)
        if other.obstacle:
            cure = f"Samples from another {name} may score worse. {other.obstacle}"
        else:
            where = "under Group by" if evaluation.own else "under Group by in Cross-Validate"
            cure = f"If new samples will come from another {name}, choose it {where}."
    return Finding(
        Grade.RISK,
        f"{name} goes with the {target.noun}, and the features give it away. A model may know "
        f"the batch and not the {target.noun}.{other.comparison}",
        cure,
        blamed=evaluation.origins.splitters(),
        other_score=other.score,
        may_be_the_signal=True,
    )


def _batches(planned: PlannedData) -> list[Descriptor]:
    """The columns of few groups that go with the target and show in the features, worst first."""
    sample, table = some_rows(planned.training.rows, MOST_ROWS_READ), planned.table
    # One row of each patient, or a batch would seem to go with the class by mere repetition.
    independent = np.unique(first_rows(planned.plan.units[sample]))
    few_valued = []
    for column in descriptors_of(table):
        codes = column.codes_of(sample)
        if 1 < codes.max() + 1 <= min(MOST_BATCHES, (codes >= 0).sum() / 3):
            few_valued.append((column, codes))
    coded = sum(column.feature is not None for column, _ in few_valued)
    codes_stand_out = coded <= min(
        MOST_CODES_THAT_STAND_OUT, table.X.shape[1] // MEASUREMENTS_PER_CODE
    )
    strengths = []
    for column, codes in few_valued:
        plausible = (
            column.feature is None or codes_stand_out or _BATCH_WORDS.search(column.name.lower())
        )
        if not plausible or column.name in planned.related.columns:
            continue
        strength = _association(codes[independent], planned.target[sample[independent]])
        if strength >= LEAST_ASSOCIATION and _shows(planned, sample, codes, column.feature):
            strengths.append((strength, column))
    strengths.sort(key=lambda each: -each[0])
    return [column for _, column in strengths[:MOST_BATCH_COLUMNS_NAMED]]


def _association(codes: Array, target: Target) -> float:
    """Cramér's V, or the correlation with a number's ranks; 0 if luck explains it."""
    codes, values = codes[codes >= 0], target.values[codes >= 0]
    if not isinstance(target, Classes):
        batches = [values[codes == code] for code in np.unique(codes)]
        if len(batches) < 2 or values.min() == values.max():
            return 0.0
        statistic, by_luck = kruskal(*batches)
        explained = (statistic - len(batches) + 1) / max(1, len(values) - len(batches))
        return 0.0 if by_luck > CHANCE_OF_A_FALSE_BATCH else float(np.sqrt(explained))
    counts = crosstab(codes, values).count
    if (
        min(counts.shape) < 2
        or chi2_contingency(counts, correction=False).pvalue > CHANCE_OF_A_FALSE_BATCH
    ):
        return 0.0
    return float(association(counts))


def _shows(planned: PlannedData, sample: Array, codes: Array, feature: int | None) -> bool:
    """Whether the other features tell a held-out row's batch clearly better than guessing does."""
    rows, codes = sample[codes >= 0], codes[codes >= 0]
    columns = some_columns(planned.table.X, MOST_COLUMNS_READ)
    matrix = dense_part(planned.table.X, rows, columns[columns != feature])
    data = LabelledRows(matrix, codes, np.ones(len(rows)))
    folds = SplitPlan(planned.plan.units[rows]).folds(Classes.of_codes(codes), 5, seed=0)
    hits = round(sum(data.right_by_nearest_mean(folds.split(at)) for at in range(len(folds))))
    guessing = np.bincount(codes).max() / len(codes)
    by_luck = binomtest(hits, len(codes), guessing, alternative="greater").pvalue
    clearly_better = hits / len(codes) - guessing >= (1 - guessing) / 3
    return bool(by_luck <= CHANCE_OF_A_FALSE_BATCH and clearly_better)


CHECK = Check(
    run=run,
    looks_for="batches",
    name="A batch that goes with the target",
    grades="Risk",
    cause="Only you know whether the [column](splits.md#batches) is a batch or a true subtype.",
    bad="Tumours mostly from one laboratory, controls from another → random folds",
    good="Cross-Validate, grouped by laboratory",
)
