"""A Table with its split plan, as the user chose it or as the data shows it.

Inside folds the plan travels in marked meta columns. Row selection and preprocessors keep metas, so
it reaches a committee's parts and a selector's inner folds without any learner's help.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.data import ContinuousVariable, Table

from ..core.arrays import Array, dense_if_small
from ..core.messages import InputError, listed
from ..data.labels import Labels, read_classes
from ..data.marks import add_marks, mark_of
from ..data.names import UNKNOWN
from ..data.tables import (
    add_metas,
    column_values,
    find_column,
    in_memory,
    keep_features,
    layout_of,
    unused_names,
)
from ..data.training import TrainingData, row_weights, training_data
from .copies import EqualRows, equal_rows
from .descriptors import Descriptor, descriptors_of
from .folds import Folds
from .plan import CannotFollowTime, Seed, SplitPlan
from .related import found_groups, found_time
from .units import Evidence, merge_units, units_per_class

# A column's name, False for no column, or None to find one.
ColumnChoice = str | bool | None

_UNITS, _TIMES = "plan units", "plan times"


@dataclass(frozen=True)
class SplitChoices:
    """`copies` says whether equal rows are copies of one sample; None lets the data decide."""

    groups: ColumnChoice = None
    order: ColumnChoice = None
    copies: bool | None = None

    def __post_init__(self) -> None:
        for name, choice in (("groups", self.groups), ("order", self.order)):
            if not (choice is None or choice is False or isinstance(choice, str)):
                raise InputError(f"{name} is a column's name, None or False, not {choice!r}.")

    def with_columns_of(self, learner: object) -> "SplitChoices":
        """A column that was named for the learner holds for the folds around it too."""
        named = {
            name: column
            for name in ("groups", "order")
            if getattr(self, name) is None
            and isinstance(column := getattr(learner, name, None), str)
        }
        return replace(self, **named)  # type: ignore[arg-type]


@dataclass(frozen=True)
class PlannedData:
    """`table` is `samples` without the columns that the plan uses.

    `samples` is `source`, unless that is an aggregated table: then each row is repeated for the
    samples that it counts, and `source_rows` leads back. `equal` is about the training rows.
    An `inherited` plan is that of the folds which the table is inside.
    """

    source: Table
    choices: SplitChoices
    samples: Table
    source_rows: Array
    table: Table
    training: TrainingData
    plan: SplitPlan
    equal: EqualRows | None = None
    groups: tuple[str, ...] = ()
    order: str | None = None
    ungrouped_rows: int = 0
    inherited: bool = False

    @cached_property
    def labels(self) -> Array:
        """Classes numbered by name, and UNKNOWN for the rows that cannot train."""
        labels = np.full(len(self.table), UNKNOWN)
        labels[self.training.rows] = self.training.labels
        return labels

    @cached_property
    def truth(self) -> Labels:
        return read_classes(self.table, self.table.domain.class_var)

    @cached_property
    def evidence(self) -> Evidence:
        samples = np.ones(len(self.table))
        if self.equal is not None:
            samples[self.training.rows] = self.equal.samples
        return Evidence(row_weights(self.table), self.plan.independent_units(self.labels), samples)

    @cached_property
    def marked(self) -> Table:
        """The table with the plan in it. A row that is on its own has no unit."""
        if self.inherited and not self.groups:
            return self.table
        units, times = self.plan.units, self.plan.times
        columns = {_UNITS: np.where(np.bincount(units)[units] > 1, units, np.nan)}
        if times is not None:
            columns[_TIMES] = times
        names = unused_names(self.table.domain, list(columns))
        variables = [
            add_marks(ContinuousVariable(name), role=role)
            for name, role in zip(names, columns, strict=True)
        ]
        return add_metas(self.table, variables, np.column_stack(list(columns.values())))

    def folds(self, count: int | None, seed: Seed) -> Folds:
        try:
            return self.plan.folds(self.labels, count, seed)
        except CannotFollowTime:
            raise self.time_error() from None

    def time_error(self) -> InputError:
        if self.groups:
            cause = (
                f"each {listed(self.groups)} group lasts too long, or the class changes too seldom"
            )
        else:
            cause = "the class changes too seldom, so time and class cannot be told apart"
        return InputError(
            f"There is no held-out score, because no fold can train on earlier rows and be tested "
            f"on later ones: along '{self.order}', {cause}. If that column is no time, set Order "
            "by to None."
        )


def carried_plan(table: Table, with_ids: bool = True) -> SplitPlan | None:
    """The plan of the folds that this table is inside, if any.

    Rows with one id were drawn from one row, as oversampling does, and so stay together too.
    """
    marked = {mark_of(meta, "role"): meta for meta in table.domain.metas}
    if _UNITS not in marked:
        return None
    units = merge_units(column_values(table, marked[_UNITS]), *[table.ids] * with_ids)
    return SplitPlan(units, column_values(table, marked[_TIMES]) if _TIMES in marked else None)


def plan_data(data: Table, choices: SplitChoices, least_classes: int = 2) -> PlannedData:
    data = in_memory(data)
    if (plan := carried_plan(data)) is not None:
        return _inside_folds(data, choices, plan, least_classes)
    planned = _Planner(data, choices, least_classes).planned()
    training = planned.training
    if planned.groups and len(training.class_order) >= least_classes > 1:
        spread = units_per_class(training.labels, planned.plan.units[training.rows])
        if spread.max() < 2:
            name = listed(planned.groups)
            raise InputError(
                f"Each class lies in a single group of {name}, so {name} and the class cannot be "
                "told apart. No score would say whether a model knows the class or the group. You "
                "need samples of each class from at least two groups."
            )
    return planned


def _inside_folds(
    data: Table, choices: SplitChoices, plan: SplitPlan, least_classes: int
) -> PlannedData:
    """The outer plan holds. A learner's own group column can only add to it."""
    table, groups = data, tuple[str, ...]()
    if isinstance(choices.groups, str) and find_column(data.domain, choices.groups) is not None:
        column = Descriptor.named(data, choices.groups, "group")
        plan = replace(plan, units=merge_units(plan.units, column.groups))
        table, groups = _without(data, [column]), (column.name,)
    training = training_data(table, least_classes)
    return PlannedData(
        data,
        choices,
        data,
        np.arange(len(data)),
        table,
        training,
        plan,
        None,
        groups,
        inherited=True,
    )


class _Planner:
    """Copies come first, then groups, then time: each must add to what is already known."""

    def __init__(self, data: Table, choices: SplitChoices, least_classes: int) -> None:
        self.source, self.choices, self.least_classes = data, choices, least_classes
        self.samples, self.source_rows = data, np.arange(len(data))

    def planned(self) -> PlannedData:
        groups, time = self._named_columns()
        used = [column for column, _ in groups] + ([time] if time else [])
        table, training = self._training(used)
        equal = self._equal_rows(training)
        if (equal.samples > 1).any():
            equal = self._unpack(training, equal)
            groups, time = self._named_columns()
            table, training = self._training(used)
        copies = np.full(len(table), np.nan)
        copies[training.rows] = equal.units
        ids = [table.ids] * (self.choices.copies is not False)
        units = merge_units(copies, *ids, *(codes for _, codes in groups))

        seeking = self.choices.groups is None or self.choices.order is None
        descriptors = descriptors_of(table) if seeking else []
        if self.choices.groups is None:
            groups = found_groups(descriptors, training, units[training.rows])
            units = merge_units(units, *(codes for _, codes in groups))
        if self.choices.order is None:
            taken = {column.name for column, _ in groups}
            others = [column for column in descriptors if column.name not in taken]
            time = found_time(others, training, units[training.rows])
            if time and groups and not _can_follow(time, units, training):
                time = None  # every group spans all the time, as in a panel; the groups suffice
        found = [column for column, _ in groups] + ([time] if time else [])
        if len(found) > len(used) and any(column.feature is not None for column in found):
            table, training = self._training(found)
        return PlannedData(
            self.source,
            self.choices,
            self.samples,
            self.source_rows,
            table,
            training,
            SplitPlan(units, time.values if time else None),
            equal if len(equal.kinds) == len(training.rows) else None,
            tuple(column.name for column, _ in groups),
            time.name if time else None,
            max((int((codes < 0).sum()) for _, codes in groups), default=0),
        )

    def _named_columns(self) -> tuple[list[tuple[Descriptor, Array]], Descriptor | None]:
        groups, time = [], None
        if isinstance(self.choices.groups, str):
            column = Descriptor.named(self.samples, self.choices.groups, "group")
            groups.append((column, column.groups))
        if isinstance(self.choices.order, str):
            time = Descriptor.named(self.samples, self.choices.order, "order")
            if not time.variable.is_continuous:
                raise InputError(
                    f"'{time.name}' holds no times or numbers to order by. Make it a time column "
                    "in File or Edit Domain."
                )
        return groups, time

    def _training(self, used: list[Descriptor]) -> tuple[Table, TrainingData]:
        table = _without(self.samples, used)
        return table, training_data(table, self.least_classes)

    def _equal_rows(self, training: TrainingData) -> EqualRows:
        table = training.table
        matrix, categories = dense_if_small(table.X), layout_of(table.domain).categories
        return equal_rows(
            matrix, training.labels, training.weights, categories, self.choices.copies
        )

    def _unpack(self, training: TrainingData, equal: EqualRows) -> EqualRows:
        pieces, equal = equal.unpacked(self.source.X.shape[1])
        times = np.ones(len(self.source), int)
        times[training.rows] = np.bincount(pieces)
        self.source_rows = np.repeat(self.source_rows, times)
        weights = np.ravel(self.source.W)[self.source_rows]
        weights[np.isin(self.source_rows, training.rows)] = equal.counts
        self.samples = self.source[self.source_rows]
        with self.samples.unlocked_reference():
            self.samples.W = weights
        self.samples.ids = np.array([Table.new_id() for _ in weights])
        return equal


def _can_follow(time: Descriptor, units: Array, training: TrainingData) -> bool:
    try:
        SplitPlan(units, time.values)[training.rows].folds(training.labels, 10, 0)
    except InputError:
        return False
    return True


def _without(table: Table, columns: list[Descriptor]) -> Table:
    """Who or when a row is from would let a model recognise rows, so it is no feature."""
    names = {column.name for column in columns if column.feature is not None}
    if not names:
        return table
    kept = [feature.name not in names for feature in table.domain.attributes]
    return keep_features(table, np.flatnonzero(kept))
