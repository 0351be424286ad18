"""From what the user names and what the searches find, to one plan."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from Orange.data import Table

from ..core.arrays import Array, dense_if_small
from ..core.messages import InputError, listed
from ..data.target import Target
from .choices import SplitChoices
from .descriptors import Descriptor
from .near_copies import MOST_ROWS_SEARCHED, Likeness, likeness, near_copy_units
from .places import areas_in_doubt
from .plan import TRIAL_FOLDS, NoFolds, SplitPlan
from .relations import Relation
from .search import Search
from .subjects import LARGEST_SHARE_OF_A_GROUP, SubjectSearch
from .times import TimeSearch
from .units import merge_units

# Groups are also ordered in time only if the last fold can train on this share. By judgement.
LEAST_SHARE_THAT_TRAINS = 0.25


@dataclass(frozen=True)
class RelatedRows:
    """The plan, with the `groupings` and the `time` that it follows.

    `crossed_groups` and `crossed_time` were found too, but cut across the groups, so that no split
    can follow them as well. `asked` is the one that the user has the last word on, if any.
    `near_copies` counts the rows that stay with others for their values alone. Where none do,
    `likeness` is what the search for them saw between the plan's units.
    """

    plan: SplitPlan
    groupings: tuple[Relation, ...] = ()
    time: Relation | None = None
    crossed_groups: tuple[str, ...] = ()
    crossed_time: str | None = None
    asked: Relation | None = None
    near_copies: int = 0
    likeness: Likeness | None = None

    @property
    def groups(self) -> tuple[str, ...]:
        return _columns(self.groupings)

    @property
    def columns(self) -> tuple[str, ...]:
        """All that the plan uses."""
        return _columns(filter(None, (*self.groupings, self.time)))

    @property
    def ungrouped_rows(self) -> int:
        return max((int((each.values < 0).sum()) for each in self.groupings), default=0)


def _columns(relations: Iterable[Relation]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in relations for name in each.columns))


def related_rows(table: Table, target: Target, copies: Array, choices: SplitChoices) -> RelatedRows:
    """The named columns, with those that are found. `copies` are the units known beforehand."""
    search = Search(table, target, choices)
    subjects = SubjectSearch(search, copies, named_columns(table, choices)[0])
    times = TimeSearch(search)
    related = _beyond_doubt(search, subjects, times, copies, choices)
    if not len(search.rows) or related.time or any(each.reason for each in related.groupings):
        return related
    doubts: list[Iterable[Relation]] = []
    if choices.groups is not False:
        doubts += [subjects.in_doubt(), areas_in_doubt(search, copies)]
    if choices.finds_order:
        doubts.append(times.in_doubt(related.plan.units))
    related = _asking(related, chain(*doubts))
    if choices.groups is False or choices.copies is False or related.asked:
        return related  # rows that the user is asked about are alike by nature
    return _with_near_copies(related, search)


def _beyond_doubt(
    search: Search, subjects: SubjectSearch, times: TimeSearch, copies: Array, choices: SplitChoices
) -> RelatedRows:
    columns, time_column = named_columns(search.table, choices)
    named = list(map(Relation.groups_of, columns))
    time = Relation((time_column.name,), time_column.values) if time_column else None
    patients = subjects.named_patients
    found, crossed = ([], ()) if choices.groups is False else subjects.groups()
    named_units = merge_units(copies, *(each.values for each in named))
    units = merge_units(named_units, *(each.values for each in found))
    if named and found:
        _check_both_fit(_columns(named), _columns(found), units, named_units)
    crossed_time = None
    if choices.finds_order:
        patient_units = merge_units(copies, *patients, *(each.values for each in found))
        time = times.time(patient_units, ids=_columns(found))
        if time and (patients or found) and not _can_follow(time, patient_units, search.target):
            crossed_time, time = time.name, None  # every patient spans all the time, as in a panel
    plan = SplitPlan(units, time.values if time else None)
    return RelatedRows(plan, (*named, *found), time, crossed, crossed_time)


def _asking(related: RelatedRows, doubts: Iterable[Relation]) -> RelatedRows:
    """Follows the first of the doubts that the user has not denied."""
    for doubt in doubts:
        related = replace(related, asked=doubt)
        if doubt.is_denied or doubt.question is None:
            continue
        if doubt.question.argument == "order":
            return replace(related, plan=replace(related.plan, times=doubt.values), time=doubt)
        units = merge_units(related.plan.units, doubt.values)
        if related.groupings:
            _check_both_fit(related.groups, doubt.columns, units, related.plan.units)
        plan = SplitPlan(units, places=doubt.places)
        return replace(related, plan=plan, groupings=(*related.groupings, doubt))
    return related


def _with_near_copies(related: RelatedRows, search: Search) -> RelatedRows:
    units, rows = related.plan.units, search.rows
    if len(rows) > MOST_ROWS_SEARCHED:
        return related
    matrix = dense_if_small(search.table.X)
    found = likeness(matrix, search.target.strata, rows, rows, units)
    if found is None or (near := near_copy_units(matrix, found, rows)) is None:
        return replace(related, likeness=found)
    joined = merge_units(units, near)
    if np.bincount(joined).max() > LARGEST_SHARE_OF_A_GROUP * len(joined):
        return related
    return replace(
        related,
        plan=SplitPlan(joined),
        near_copies=int((np.bincount(near)[near] > 1).sum()),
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


def _check_both_fit(
    named: tuple[str, ...], found: tuple[str, ...], units: Array, named_units: Array
) -> None:
    """Patients who were spread over the plates can chain most of the rows into one unit."""
    largest, largest_named = (np.bincount(each).max() for each in (units, named_units))
    if largest > largest_named and largest > (1 - LARGEST_SHARE_OF_A_GROUP) * len(units):
        raise NoFolds(
            f"There is no held-out score across {listed(named)}. Rows with the same "
            f"{listed(found)} are related and must stay together too, but they are spread "
            f"over the groups of {listed(named)}, so no split can keep both whole. Set Group by to "
            f"Automatic, which keeps each {listed(found)} whole."
        )


def _can_follow(time: Relation, units: Array, target: Target) -> bool:
    """Not if each group spans the time, even where a few that left early could still train."""
    try:
        folds = SplitPlan(units, time.values).folds(target, TRIAL_FOLDS, seed=0)
    except NoFolds:
        return False
    last = folds.split(len(folds) - 1)
    return bool(len(last.training) >= LEAST_SHARE_THAT_TRAINS * target.trainable.sum())
