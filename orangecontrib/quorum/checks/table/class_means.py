"""A feature that was computed from the target: its mean in each row's postcode, say."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtr

from ...core.arrays import Array, dense_part, some_columns
from ...core.messages import listed
from ...data.target import Classes, Numbers, Target
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun

# With fewer values, a straight line may fit by itself. By judgement.
FEWEST_VALUES = 6
# Among the columns of a table, a true risk is so exact less than once in a thousand tables.
CHANCE_OF_AN_EXACT_FIT = 1e-6
# What smoothing and rounding leave of the scatter that sampling alone would give. By judgement.
MOST_SCATTER = 0.5
# How much of the means' variance the line must hold. A number that grows in every animal alike
# scatters less than sampling would, so it must come nearer. By judgement.
SHARE_ON_THE_LINE: dict[type[Target], float] = {Classes: 0.5, Numbers: 0.95}
# Means repeat, and are fractions. A first look at a few rows rules out the other columns.
LEAST_SHARE_REPEATED, LEAST_SHARE_OF_FRACTIONS = 0.2, 0.05
# These bound the time.
MOST_COLUMNS_READ, MOST_CLASSES_TRIED, SCREENING_ROWS = 200, 10, 500


def run(evaluation: Evaluation) -> Iterator[Finding]:
    planned = evaluation.planned
    rows, features = planned.training.rows, planned.samples.domain.attributes
    target, matrix = evaluation.target, planned.samples.X
    if len(rows) < 2 * FEWEST_VALUES:
        raise NotRun("there are too few rows")
    columns = some_columns(matrix, MOST_COLUMNS_READ)
    head = dense_part(matrix, rows[:SCREENING_ROWS], columns)
    repeats = (np.diff(np.sort(head, axis=0), axis=0) == 0).mean(axis=0)
    fractions = (head > np.floor(head)).mean(axis=0)
    suspects = columns[(repeats > LEAST_SHARE_REPEATED) & (fractions > LEAST_SHARE_OF_FRACTIONS)]
    used = planned.table.domain
    names = [
        features[at].name
        for at in suspects.tolist()
        if _is_a_mean_of(dense_part(matrix, rows, np.array([at]))[:, 0], target)
        and features[at].name in used
    ]
    if names:
        agree = "have just the mean target"
        if isinstance(target, Classes):
            agree = "hold the classes in just the shares"
        yield Finding(
            Grade.LEAK,
            f"The rows with each value of {listed(names)} {agree} that the value says. So it was "
            f"computed from these rows' own {target.noun}.",
            "Remove it in Select Columns, and keep the column that it was computed for.",
            blamed=evaluation.origins.featuring(names[0]),
        )


def _is_a_mean_of(values: Array, target: Target) -> bool:
    known = ~np.isnan(values)
    levels, codes = np.unique(values[known], return_inverse=True)
    if isinstance(target, Classes):
        labels = target.strata
        outcomes = [labels, *(labels == code for code in np.unique(labels)[:MOST_CLASSES_TRIED])]
    else:
        outcomes = [target.values / target.values.std()]
    share = SHARE_ON_THE_LINE[type(target)]
    return len(levels) >= FEWEST_VALUES and any(
        _fits_too_well(levels, codes, outcome[known] - outcome[known].mean(), share)
        for outcome in outcomes
    )


def _fits_too_well(levels: Array, codes: Array, outcome: Array, share: float) -> bool:
    """Whether the centred outcome's means lie on a line in the levels, with less scatter than
    sampling would give."""
    sizes = np.bincount(codes)
    means, centred = np.bincount(codes, outcome) / sizes, levels - np.average(levels, weights=sizes)
    fitted = centred * (sizes * centred @ means) / (sizes * centred @ centred)
    has_a_slope = sizes @ np.square(fitted) > share * sizes @ np.square(means) + 1e-9
    squares = np.bincount(codes, np.square(outcome - means[codes]))
    free = np.count_nonzero(squares > 1e-9) - 2  # where one class is certain, nothing can scatter
    if free <= 0 or not has_a_slope:
        return False
    scatter = sizes @ np.square(means - fitted) * (len(codes) - len(levels)) / squares.sum()
    return bool(scatter < MOST_SCATTER * free and chdtr(free, scatter) < CHANCE_OF_AN_EXACT_FIT)


CHECK = Check(
    run=run,
    looks_for="features made from the target",
    name="A feature that is a mean of the target",
    grades="Leak",
    cause="Each row's own target went into its value, so even noise predicts it. Up to 200 "
    "columns are looked at, and a mean that was smoothed heavily may be missed.",
    bad="Group by postcode, with the mean class → Merge Data → any cross-validation",
    good="The postcode itself as a feature",
)
