"""A batch that goes with the class: a model that knows the batch seems to know the class."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.stats import binomtest, chi2_contingency
from scipy.stats.contingency import association, crosstab

from ..core.arrays import Array, dense_part, first_rows, some_columns, some_rows
from ..core.messages import InputError, Note
from ..core.progress import Progress
from ..preprocess.nearest_mean import LabelledRows, nearest_mean
from ..splitting.descriptors import Descriptor, descriptors_of
from ..splitting.fold_runner import run_folds
from ..splitting.folds import Split
from ..splitting.planned import PlannedData, plan_data
from ..splitting.units import units_per_class
from .rival_plans import Measure, Rival, comparison, measured

MOST_BATCHES = 20
MOST_NAMED = 2
# Cramér's V between batch and class.
LEAST_ASSOCIATION = 0.3
SIGNIFICANCE = 0.01
MOST_ROWS, MOST_COLUMNS = 600, 2_000
# Among this many measurements, a feature with a few values stands out as something else.
MEASUREMENTS_PER_CODE = 8
_BATCH_WORDS = re.compile(
    r"(?<![a-z])(batch|plate|run|site|cent(er|re)|lab|hospital|cohort|study|scanner|chip|lane)"
    r"(?![a-z])"
)


def batch_rivals(planned: PlannedData, measure: Measure) -> Iterator[Rival]:
    for column in batches_in(planned):
        name, training = f"'{column.name}'", planned.training
        label, accuracy = f"across the groups of {name}", None
        cause = f"{name} goes with the class, and the features give it away."
        if (units_per_class(training.labels, column.groups[training.rows]) > 1).sum() < 2:
            text = (
                f"{cause} If it is a batch, batch and class cannot be told apart, and no score "
                "says which of them a model knows. You need each class from at least two batches."
            )
        else:
            choices = replace(planned.choices, groups=column.name, order=False)
            accuracy = measured(measure, plan_data(planned.source, choices))
            text = (
                f"{cause} {comparison(label, accuracy, planned, measure)} If new samples will come "
                f"from another {name}, choose it under Group by."
            )
        yield Rival(Note("batch", text), label, accuracy)


def batches_in(planned: PlannedData) -> list[Descriptor]:
    """The columns of few groups that go with the class and show in the features, worst first."""
    training, table = planned.training, planned.table
    sample = some_rows(np.arange(len(training.rows)), MOST_ROWS)
    # One row of each patient, or a batch would seem to go with the class by mere repetition.
    units = planned.plan.units[training.rows[sample]]
    independent = np.unique(first_rows(units))
    few_valued = []
    for column in descriptors_of(table):
        codes = column.codes_of(training.rows[sample])
        count = codes.max() + 1
        if 1 < count <= min(MOST_BATCHES, (codes >= 0).sum() / 3):
            few_valued.append((column, codes))
    coded_features = sum(column.feature is not None for column, _ in few_valued)
    codes_stand_out = (
        coded_features <= 3 and coded_features * MEASUREMENTS_PER_CODE <= table.X.shape[1]
    )
    found: list[tuple[float, int, Descriptor]] = []
    for column, codes in few_valued:
        plausible = codes_stand_out or _BATCH_WORDS.search(column.name.lower())
        if column.name in (*planned.groups, planned.order) or not (
            column.feature is None or plausible
        ):
            continue
        strength = _association(codes[independent], training.labels[sample][independent])
        if strength >= LEAST_ASSOCIATION and _shows(planned, sample, codes, column.feature):
            found.append((-strength, len(found), column))
    return [column for *_, column in sorted(found)[:MOST_NAMED]]


def _association(codes: Array, labels: Array) -> float:
    """Cramér's V, or 0 if luck explains it."""
    counts = crosstab(codes[codes >= 0], labels[codes >= 0]).count
    if min(counts.shape) < 2 or chi2_contingency(counts, correction=False).pvalue > SIGNIFICANCE:
        return 0.0
    return float(association(counts))


def _shows(planned: PlannedData, sample: Array, codes: Array, feature: int | None) -> bool:
    """Whether the other features tell a held-out row's batch clearly better than guessing does."""
    rows, codes = planned.training.rows[sample[codes >= 0]], codes[codes >= 0]
    columns = some_columns(planned.table.X, MOST_COLUMNS)
    matrix = dense_part(planned.table.X, rows, columns[columns != feature])
    try:
        folds = replace(planned.plan, times=None)[rows].folds(codes, 5, seed=0)
    except InputError:
        return False
    data = LabelledRows(matrix, codes, np.ones(len(rows)))
    (right,) = run_folds(_right_batches, [None], data, [folds])
    guessing, hits = np.bincount(codes).max() / len(codes), sum(right)
    lucky = binomtest(hits, len(codes), guessing, alternative="greater").pvalue > SIGNIFICANCE
    return not lucky and hits / len(codes) - guessing >= (1 - guessing) / 3


def _right_batches(_candidate: None, rows: LabelledRows, split: Split, _progress: Progress) -> int:
    return int((nearest_mean(rows, split) == rows.labels[split.test]).sum())
