"""Finding the time along which rows are related. doc/splits.md gives the rules in words.

The constants were set on the tables of benchmarks/real_tables.py, and on simulated random walks.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..data.labels import read_labels
from .descriptors import Descriptor, column_called
from .plan import SplitPlan
from .relations import Relation
from .search import Search

# How often a neighbour must be nearer than a stranger: along a date or a series; along another meta
# that is called a time, and may be a survival time; and along a column that only looks like one.
NEARER_FOR_A_SURE_TIME, NEARER_FOR_A_NAMED_META, NEARER_FOR_A_GUESSED_TIME = 0.6, 0.7, 0.9
# Fewer distinct times than this are visits or stages, and give too few folds.
FEWEST_TIMES = 8
# The parts of a date: the name of each, and its days, which need only keep dates in their order.
_DATE_PARTS = ((r"year|yr", 372), (r"month|mon?", 31), (r"day|dy", 1))
_CALENDAR = re.compile(r"date|year(?!s)|timestamp", re.IGNORECASE)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


@dataclass(frozen=True)
class _Candidate:
    """`features` are the places of its columns. It `is_sure` if it is a date or a series."""

    relation: Relation
    features: list[int | None]
    is_sure: bool
    is_named: bool

    @property
    def needed(self) -> float:
        if self.is_sure:
            return NEARER_FOR_A_SURE_TIME
        is_a_named_meta = self.is_named and self.features == [None]
        return NEARER_FOR_A_NAMED_META if is_a_named_meta else NEARER_FOR_A_GUESSED_TIME


class TimeSearch:
    def __init__(self, search: Search) -> None:
        self._search = search

    def time(self, units: Array, ids: Container[str]) -> Relation | None:
        """The time along which neighbouring rows are alike. An id that counts up is none."""
        search, best, most = self._search, None, 0.0
        for each in self._candidates:
            if each.relation.name in ids and not each.is_named:
                continue
            nearer = search.resemblance(search.rows, units).along_time(
                each.relation.values[search.rows], each.features
            )
            # A column that says that it is a time goes before one that merely rises with it.
            if nearer >= each.needed and nearer + each.is_sure > most:
                best, most = each.relation, nearer + each.is_sure
        return best and replace(best, reason=f"Neighbours along '{best.name}' resemble each other")

    def in_doubt(self, units: Array) -> Iterator[Relation]:
        """The dates along which rows are not alike, but what tells their class drifts."""
        for each in self._candidates:
            name = each.relation.name
            if each.is_sure and self._search.is_at_stake(SplitPlan(units, each.relation.values)):
                text = f"Will new samples come later along '{name}' than these?"
                yield replace(
                    each.relation,
                    reason=f"What tells the {self._search.target.noun} changes along '{name}'",
                    question=self._search.question(text, "order", "for the same period"),
                )

    @cached_property
    def _candidates(self) -> list[_Candidate]:
        search, date = self._search, self._date_in_parts()
        candidates = [date] if date else []
        for column in search.columns:
            is_part = date is not None and column.name in date.relation.columns
            if is_part or not (column.variable.is_continuous and search.is_filled(column.values)):
                continue
            times, is_meta = column.values[search.rows], column.feature is None
            if column.is_called_time or _counts_up(times, is_meta):
                is_date = column.variable.is_time or (is_meta and _CALENDAR.search(column.name))
                is_sure = column.is_called_time and bool(is_date or _is_a_series(times))
                relation = Relation((column.name,), column.values)
                candidates.append(
                    _Candidate(relation, [column.feature], is_sure, column.is_called_time)
                )
        return [
            each
            for each in candidates
            if len(np.unique(each.relation.values[search.rows])) >= FEWEST_TIMES
        ]

    def _date_in_parts(self) -> _Candidate | None:
        """From a month, with a year or a day or both."""
        search = self._search
        found = [(column_called(search.table, name), days) for name, days in _DATE_PARTS]
        parts = [(column, days) for column, days in found if column is not None]
        if found[1][0] is None or len(parts) < 2:
            return None
        times = np.sum([_as_numbers(column) * days for column, days in parts], axis=0)
        if not search.is_filled(times):
            return None
        relation = Relation(tuple(column.name for column, _ in parts), times)
        return _Candidate(relation, [column.feature for column, _ in parts], True, True)


def _as_numbers(column: Descriptor) -> Array:
    """Orange reads few numbers as categories, and a month may have its English name."""
    if column.variable.is_continuous:
        return column.values

    def number(text: str) -> float:
        if text[:3].lower() in _MONTHS:
            return _MONTHS.index(text[:3].lower()) + 1
        return int(text) if text.isdecimal() else np.nan

    labels = read_labels(column.table, column.variable)
    return np.asarray(np.array([*map(number, labels.names), np.nan])[labels.codes])


def _is_a_series(times: Array) -> bool:
    """Whether the times go in equal steps, with about as many rows at each."""
    steps, sizes = np.unique(times[~np.isnan(times)], return_counts=True)
    return _are_equal(np.diff(steps)) and _are_equal(sizes)


def _are_equal(numbers: Array) -> bool:
    """Nearly all, but for a file's rounding."""
    return len(numbers) > 0 and bool(np.isclose(numbers, np.median(numbers), 0.02).mean() > 0.8)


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
    return _are_equal(steps[steps != 0])
