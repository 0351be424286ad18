"""Finding the columns along which rows are related: groups, and time.

doc/splits.md gives the rules in words. The constants were set on the simulated patients and random
walks of benchmarks/splits.py, so that its ordinary data sets keep their ordinary folds.
"""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from Orange.data import Table

from ..core.arrays import Array, first_rows, some_rows
from ..core.messages import InputError, listed
from ..data.tables import layout_of
from ..data.target import Target
from .choices import SplitChoices
from .descriptors import Descriptor, descriptors_of
from .plan import NoFolds, SplitPlan
from .resemblance import Resemblance
from .units import merge_units

# How often a related row must be nearer than a stranger, for a column to count. A feature must show
# more, as features are correlated by nature, and the one that is chosen no longer helps to predict.
NEARER_FOR_A_META_GROUP, NEARER_FOR_A_FEATURE_GROUP = 0.6, 0.8
# The same for a column that says that it is a time, and for one that only looks like it.
NEARER_FOR_A_STATED_TIME, NEARER_FOR_A_GUESSED_TIME = 0.7, 0.9
# Fewer groups than this may be subtypes, and are left alone. Small groups need not be so many.
FEWEST_LARGE_GROUPS, FEWEST_SMALL_GROUPS = 8, 5
MOST_ROWS_OF_A_SMALL_GROUP = 8
# A value with more of the rows than this is a kind of sample, and no patient.
LARGEST_SHARE_OF_A_GROUP = 0.4
# With more empty cells than this a column is no time, and its empty cells are no group.
MOST_EMPTY_SHARE = 0.25
# Fewer distinct times than this are visits or stages, and give too few folds.
FEWEST_TIMES = 8
# Time is followed only if it allows the default number of folds.
TRIAL_FOLDS = 10


@dataclass(frozen=True)
class RelatedRows:
    """The plan that the columns give, and the names of those columns.

    `crossed_groups` and `crossed_time` were found too, but cut across the groups, so that no split
    can follow them as well.
    """

    plan: SplitPlan
    groups: tuple[str, ...] = ()
    order: str | None = None
    ungrouped_rows: int = 0
    crossed_groups: tuple[str, ...] = ()
    crossed_time: str | None = None


def related_rows(table: Table, target: Target, copies: Array, choices: SplitChoices) -> RelatedRows:
    """The named columns, with those that are found. `copies` are the units known beforehand."""
    named, time = named_columns(table, choices)
    groups = {column.name: column.groups for column in named}
    search = _Search(table, target, [*groups, *([time.name] if time else [])])
    # Named patients explain what resemblance they can. A few named plates explain none.
    patients = [codes for codes in groups.values() if search.are_patients(codes)]
    found, crossed = ({}, ()) if choices.groups is False else search.groups(copies, patients)
    units = merge_units(copies, *groups.values(), *found.values())
    if groups and found:
        _check_both_fit(list(groups), list(found), units, merge_units(copies, *groups.values()))
    crossed_time = None
    if choices.order is None:
        patient_units = merge_units(copies, *patients, *found.values())
        time = search.time(patient_units, but=found)
        if time and (patients or found) and not _can_follow(time, patient_units, target):
            crossed_time, time = time.name, None  # every patient spans all the time, as in a panel
    groups |= found
    return RelatedRows(
        SplitPlan(units, time.values if time else None),
        tuple(groups),
        time.name if time else None,
        max((int((codes < 0).sum()) for codes in groups.values()), default=0),
        crossed,
        crossed_time,
    )


def named_columns(
    table: Table, choices: SplitChoices
) -> tuple[list[Descriptor], Descriptor | None]:
    """The columns to group by, and the one to order by."""
    groups = [Descriptor.named(table, name, "group") for name in choices.group_names]
    if not isinstance(choices.order, str):
        return groups, None
    time = Descriptor.named(table, choices.order, "order")
    if not time.variable.is_continuous:
        raise InputError(
            f"'{time.name}' holds no times or numbers to order by. Make it a time column in File "
            "or Edit Domain."
        )
    return groups, time


def _check_both_fit(named: list[str], found: list[str], units: Array, named_units: Array) -> None:
    """Patients who were spread over the plates can chain most of the rows into one unit."""
    largest, largest_named = (np.bincount(each).max() for each in (units, named_units))
    if largest > largest_named and largest > (1 - LARGEST_SHARE_OF_A_GROUP) * len(units):
        raise NoFolds(
            f"There is no held-out score across {listed(named)}. Rows with the same "
            f"{listed(found)} resemble each other and must stay together too, but they are spread "
            f"over the groups of {listed(named)}, so no split can keep both whole. Set Group by to "
            f"Automatic, which keeps each {listed(found)} whole."
        )


def _can_follow(time: Descriptor, units: Array, target: Target) -> bool:
    try:
        SplitPlan(units, time.values).folds(target, TRIAL_FOLDS, seed=0)
    except NoFolds:
        return False
    return True


class _Search:
    """Looks through a table's descriptors, apart from the `taken` ones, on its trainable rows."""

    def __init__(self, table: Table, target: Target, taken: list[str]) -> None:
        self._table, self._target, self._taken = table, target, taken
        self._rows = np.flatnonzero(target.trainable)

    @cached_property
    def _columns(self) -> list[Descriptor]:
        return [each for each in descriptors_of(self._table) if each.name not in self._taken]

    def are_patients(self, units: Array) -> bool:
        """Whether the groups are many and small, as patients are and subtypes are not."""
        sizes = np.unique(first_rows(units[self._rows]), return_counts=True)[1]
        if sizes.mean() <= MOST_ROWS_OF_A_SMALL_GROUP:
            enough = len(sizes) >= FEWEST_SMALL_GROUPS
        else:
            strata = self._target.strata.max() + 1
            enough = len(sizes) >= max(FEWEST_LARGE_GROUPS, 3 * strata)
        return bool(enough and sizes.max() <= LARGEST_SHARE_OF_A_GROUP * sizes.sum())

    def groups(self, copies: Array, named: list[Array]) -> tuple[dict[str, Array], tuple[str, ...]]:
        """The columns whose rows resemble each other, with each row's group; and the crossed ones.

        The finest comes first. Another is added only for a resemblance that the earlier ones miss.
        """
        found: dict[str, Array] = {}
        crossed, explained = [], merge_units(copies, *named)
        for column, rows, codes in self._group_candidates():
            nearer = self._resemblance(rows, explained).within_groups(
                codes, column.variable.is_continuous, column.feature
            )
            is_meta = column.feature is None
            if nearer < (NEARER_FOR_A_META_GROUP if is_meta else NEARER_FOR_A_FEATURE_GROUP):
                continue
            groups = column.groups
            if (groups < 0).mean() > MOST_EMPTY_SHARE:  # as with a family id for relatives only
                groups = np.where(groups < 0, np.nan, groups)
            if self.are_patients(merge_units(copies, *found.values(), groups)):
                found[column.name], explained = groups, merge_units(explained, groups)
            elif found and self.are_patients(groups):
                crossed.append(column.name)
        return found, tuple(crossed)

    def _group_candidates(self) -> list[tuple[Descriptor, Array, Array]]:
        """Each with the rows to test it on and their codes: metas first, and the finest first."""
        # So many rows hold enough pairs from the same group, however small the groups are.
        sample = some_rows(self._rows, 1000 + int(12 * np.sqrt(len(self._rows))))
        candidates = []
        for column in self._columns:
            if column.variable.is_discrete and len(column.variable.values) < FEWEST_SMALL_GROUPS:
                continue
            rows = self._rows if column.feature is None else sample
            codes = column.codes_of(rows)
            sizes = np.bincount(codes[codes >= 0])
            most = LARGEST_SHARE_OF_A_GROUP * len(rows)
            if len(sizes) >= FEWEST_SMALL_GROUPS and 1 < sizes.max() <= most:
                candidates.append((column, rows, codes))
        return sorted(candidates, key=lambda each: (each[0].feature is not None, -each[2].max()))

    def time(self, units: Array, but: Container[str]) -> Descriptor | None:
        """The column along which neighbouring rows are near-copies, if it looks like a time."""
        best, most = None, 0.0
        for column in self._columns:
            if column.name in but or not column.variable.is_continuous:
                continue
            times, is_meta = column.values[self._rows], column.feature is None
            if np.isnan(times).mean() > MOST_EMPTY_SHARE:
                continue
            if column.variable.is_time or (column.is_called_time and is_meta):
                needed = NEARER_FOR_A_STATED_TIME
            elif column.is_called_time or _counts_up(times, is_meta):
                needed = NEARER_FOR_A_GUESSED_TIME
            else:
                continue
            if len(np.unique(times)) < FEWEST_TIMES:
                continue
            nearer = self._resemblance(self._rows, units).along_time(times, column.feature)
            if nearer >= needed and nearer > most:
                best, most = column, nearer
        return best

    def _resemblance(self, rows: Array, units: Array) -> Resemblance:
        categories = layout_of(self._table.domain).categories
        return Resemblance(self._table.X, categories, rows, self._target.strata[rows], units[rows])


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
