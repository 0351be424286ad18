"""A number such as -999 that stands for a missing value."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from Orange.data import Table

from ...core.arrays import Array, column_range, dense
from ...core.messages import counted
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade

CODES = [sign * (10**digits - 1) for digits in range(2, 9) for sign in (1, -1)]
# A code lies further from the other values than this many times their whole range. By judgement.
RANGES_AWAY = 2
MOST_COLUMNS_NAMED = 3
MOST_COLUMNS_READ = 50


def run(evaluation: Evaluation) -> Iterator[Finding]:
    table = evaluation.planned.training.table
    ends = evaluation.memo.once(("range", id(table)), lambda: np.array(column_range(table.X)))
    return islice(_codes(evaluation, table, ends), MOST_COLUMNS_NAMED)


def _codes(evaluation: Evaluation, table: Table, ends: Array) -> Iterator[Finding]:
    for side, column in np.argwhere(np.isin(ends, CODES))[:MOST_COLUMNS_READ]:
        values, code = dense(table.X[:, [column]]).ravel(), ends[side, column]
        others, name = (
            values[(values != code) & ~np.isnan(values)],
            table.domain.attributes[column].name,
        )
        if len(others) and np.abs(others - code).min() > RANGES_AWAY * np.ptp(others) > 0:
            yield Finding(
                Grade.RISK,
                f"'{name}' is {code:.0f} in {counted(int((values == code).sum()), 'row')}, far "
                "from all its other values.",
                "If that stands for a missing value, empty those cells.",
                blamed=evaluation.origins.makers(name),
            )


CHECK = Check(
    run=run,
    looks_for="codes for missing values",
    name="A code for missing values",
    grades="Risk",
    cause="Most learners take 999 for a measurement.",
    bad="Ages from 20 to 90, and 999 where none was recorded",
    good="Empty cells there",
)
