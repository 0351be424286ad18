"""Finding the columns along which rows depend on each other: groups, and time.

doc/methods.md gives the rules in words.
"""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array, some_rows
from ..data.tables import layout_of
from ..data.training import TrainingData
from .descriptors import Descriptor
from .resemblance import Resemblance
from .units import merge_units

# How often a related row must be nearer than a stranger. A feature must show more, as features are
# correlated by nature, and the one that is chosen no longer helps to predict.
GROUPS_IN_A_META, GROUPS_IN_A_FEATURE = 0.6, 0.8
TIME_BY_TYPE, TIME_BY_GUESS = 0.7, 0.9
MANY_GROUPS, FEWEST_GROUPS = 8, 5
SMALL_GROUP_ROWS = 8
LARGEST_GROUP_SHARE = 0.4
MOST_UNGROUPED_SHARE = 0.25


def found_groups(
    descriptors: Sequence[Descriptor], training: TrainingData, units: Array
) -> list[tuple[Descriptor, Array]]:
    """The columns of many small groups whose rows resemble each other, with each row's group.

    The finest comes first. Another is added only for a resemblance that the earlier ones miss.
    """
    everything, classes = np.arange(len(training.rows)), len(training.class_order)
    # So many rows hold enough pairs from the same group, however small the groups are.
    sample = some_rows(everything, 1000 + int(12 * np.sqrt(len(everything))))
    candidates = []
    for column in descriptors:
        if column.variable.is_discrete and len(column.variable.values) < FEWEST_GROUPS:
            continue
        rows = everything if column.feature is None else sample
        codes = column.codes_of(training.rows[rows])
        sizes = np.bincount(codes[codes >= 0])
        if len(sizes) >= FEWEST_GROUPS and 1 < sizes.max() <= LARGEST_GROUP_SHARE * len(rows):
            candidates.append((column.feature is not None, -len(sizes), column, rows, codes))
    found = []
    for is_feature, _, column, rows, codes in sorted(candidates, key=lambda entry: entry[:2]):
        test = _resemblance(training, rows, units)
        nearer = test.within_groups(codes, column.variable.is_continuous, column.feature)
        if nearer < (GROUPS_IN_A_FEATURE if is_feature else GROUPS_IN_A_META):
            continue
        groups = column.groups
        if (groups < 0).mean() > MOST_UNGROUPED_SHARE:  # as with a family id for relatives only
            groups = np.where(groups < 0, np.nan, groups)
        merged = merge_units(units, groups[training.rows])
        if _many_and_small(np.unique(merged, return_counts=True)[1], classes):
            found.append((column, groups))
            units = merged
    return found


def _many_and_small(sizes: Array, classes: int) -> bool:
    if sizes.mean() <= SMALL_GROUP_ROWS:
        enough = len(sizes) >= FEWEST_GROUPS
    else:
        enough = len(sizes) >= max(MANY_GROUPS, 3 * classes)
    return enough and bool(sizes.max() <= LARGEST_GROUP_SHARE * sizes.sum())


def found_time(
    descriptors: Sequence[Descriptor], training: TrainingData, units: Array
) -> Descriptor | None:
    """The column along which neighbouring rows are near-copies, if it looks like a time."""
    best, most = None, 0.0
    for column in descriptors:
        if not column.variable.is_continuous:
            continue
        times = column.values[training.rows]
        if np.isnan(times).mean() > MOST_UNGROUPED_SHARE:
            continue
        if column.variable.is_time or (column.is_called_time and column.feature is None):
            needed = TIME_BY_TYPE
        elif column.is_called_time or _counts_up(times, column.feature is None):
            needed = TIME_BY_GUESS
        else:
            continue
        if len(np.unique(times)) < MANY_GROUPS:
            continue
        test = _resemblance(training, np.arange(len(times)), units)
        nearer = test.along_time(times, column.feature)
        if nearer >= needed and nearer > most:
            best, most = column, nearer
    return best


def _counts_up(values: Array, is_meta: bool) -> bool:
    """Whether the values go in equal steps, or a meta's values follow the order of the rows."""
    steps = np.diff(values[~np.isnan(values)])
    if not len(steps):
        return False
    if (steps >= 0).all() or (steps <= 0).all():
        if is_meta:
            return True
    elif len(values) / 2 <= np.nanmax(values) - np.nanmin(values) <= 2 * len(values):
        steps = np.diff(np.sort(values))
        if (steps == 0).mean() > 0.1:
            return False
    else:
        return False
    steps = steps[steps != 0]
    return len(steps) > 0 and bool(np.isclose(steps, np.median(steps)).mean() > 0.8)


def _resemblance(training: TrainingData, rows: Array, units: Array) -> Resemblance:
    categories = layout_of(training.table.domain).categories
    return Resemblance(training.table.X, categories, rows, training.labels[rows], units[rows])
