"""A number such as -999 that stands for a missing value."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import column_range, dense
from ..core.messages import Note, counted
from ..data.training import TrainingData

CODES = [sign * (10**digits - 1) for digits in range(2, 9) for sign in (1, -1)]
MOST_COLUMNS_NAMED = 3
MOST_COLUMNS_READ = 50


def missing_code_notes(training: TrainingData) -> Iterator[Note]:
    """It counts if it lies further from the other values than twice their whole range."""
    table, named = training.table, 0
    ends = np.array(column_range(table.X))
    for side, column in np.argwhere(np.isin(ends, CODES))[:MOST_COLUMNS_READ]:
        values, code = dense(table.X[:, [column]]).ravel(), ends[side, column]
        others = values[(values != code) & ~np.isnan(values)]
        if len(others) and np.abs(others - code).min() > 2 * np.ptp(others) > 0:
            yield Note(
                "missing code",
                f"'{table.domain.attributes[column].name}' is {code:.0f} in "
                f"{counted(int((values == code).sum()), 'row')}, far from all its other values. If "
                "that stands for a missing value, empty those cells.",
            )
            if (named := named + 1) == MOST_COLUMNS_NAMED:
                return
