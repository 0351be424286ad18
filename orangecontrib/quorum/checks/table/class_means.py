"""A feature that was computed from the class: the mean class of each row's postcode, say."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtr

from ...core.arrays import Array, dense_part, some_columns
from ...core.messages import listed
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade

# With fewer values, a straight line may fit by itself. By judgement.
FEWEST_VALUES = 6
# Among the columns of a table, a true risk is so exact less than once in a thousand tables.
CHANCE_OF_AN_EXACT_FIT = 1e-6
# What smoothing and rounding leave of the scatter that sampling alone would give. By judgement.
MOST_SCATTER = 0.5
# These bound the time. A first look at a few rows rules out columns whose values never repeat.
MOST_COLUMNS_READ, SCREENING_ROWS = 200, 500


def run(evaluation: Evaluation) -> Iterator[Finding]:
    planned = evaluation.planned
    rows, features = planned.training.rows, planned.samples.domain.attributes
    labels, matrix = evaluation.classes.strata[rows], planned.samples.X
    if len(rows) < 2 * FEWEST_VALUES:
        return
    columns = some_columns(matrix, MOST_COLUMNS_READ)
    head = dense_part(matrix, rows[:SCREENING_ROWS], columns)
    repeats = (np.diff(np.sort(head, axis=0), axis=0) == 0).mean(axis=0)
    suspects = columns[(repeats > 0.2) & (head != np.floor(head)).any(axis=0)]
    used = planned.table.domain
    names = [
        features[at].name
        for at in suspects.tolist()
        if _is_a_class_mean(dense_part(matrix, rows, np.array([at]))[:, 0], labels)
        and features[at].name in used
    ]
    if names:
        yield Finding(
            Grade.LEAK,
            f"The rows with each value of {listed(names)} hold the classes in just the shares that "
            "the value says. So it was computed from these rows' own classes.",
            "Remove it in Select Columns, and keep the column that it was computed for.",
            blamed=evaluation.origins.featuring(names[0]),
        )


def _is_a_class_mean(values: Array, labels: Array) -> bool:
    """Whether a class's share is linear in the value, far more exactly than luck allows."""
    known = ~np.isnan(values)
    levels, codes, sizes = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(levels) < FEWEST_VALUES:
        return False
    centred = levels - np.average(levels, weights=sizes)
    for outcome in (labels[known], *(labels[known] == code for code in np.unique(labels)[:10])):
        means = np.bincount(codes, outcome) / sizes
        within = np.square(outcome - means[codes]).sum() / max(1, len(codes) - len(levels))
        means -= outcome.mean()
        fitted = centred * (sizes * centred @ means) / (sizes * centred @ centred)
        if within == 0 or sizes @ np.square(fitted) <= sizes @ np.square(means) / 2 + 1e-9:
            continue
        # A value at which one class is certain has no scatter to show.
        free = (
            np.count_nonzero(
                np.bincount(codes, np.square(outcome - outcome.mean() - means[codes])) > 1e-9
            )
            - 2
        )
        scatter = sizes @ np.square(means - fitted) / within
        if (
            free > 0
            and scatter < MOST_SCATTER * free
            and chdtr(free, scatter) < CHANCE_OF_AN_EXACT_FIT
        ):
            return True
    return False


CHECK = Check(
    run=run,
    looks_for="features made from the class",
    name="A feature that is a mean of the class",
    grades="Leak",
    cause="Each row's own class went into its value, so even noise predicts it. Up to 200 "
    "columns are looked at, and a mean that was smoothed heavily may be missed.",
    bad="Group by postcode, with the mean class → Merge Data → any cross-validation",
    good="The postcode itself as a feature",
)
