"""A Table with its split plan.

Inside folds the plan travels in marked meta columns. Row selection and preprocessors keep metas, so
it reaches a committee's parts and a selector's inner folds without any learner's help.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Table

from ..core.arrays import Array, dense_if_small
from ..core.messages import listed
from ..data.marks import add_marks, mark_of
from ..data.requirements import check_has_target
from ..data.tables import (
    add_metas,
    column_values,
    find_column,
    in_memory,
    keep_features,
    layout_of,
    unused_names,
    with_parts,
)
from ..data.target import Classes, Target
from ..data.training import TrainingData, check_target_varies, read_target
from .choices import SplitChoices
from .copies import EqualRows, equal_rows
from .descriptors import Descriptor
from .folds import Folds
from .plan import CannotFollowTime, NoFolds, Seed, SplitPlan
from .related import RelatedRows, named_columns, related_rows
from .relations import Relation
from .units import Evidence, count_units, merge_units, units_per_class

_UNITS, _TIMES = "plan units", "plan times"
_PLACES = ("plan north", "plan east")


@dataclass(frozen=True, kw_only=True, eq=False)
class PlannedData:
    """`table` is `samples` without the columns that the plan uses, and `target` is about its rows.

    `samples` is `source`, unless that is an aggregated table: then each row is repeated for the
    samples that it counts, and `source_rows` leads back. `equal` is about the training rows.
    An `inherited` plan is that of the folds which the table is inside.
    """

    source: Table
    choices: SplitChoices
    samples: Table
    source_rows: Array
    table: Table
    target: Target
    related: RelatedRows
    equal: EqualRows | None = None
    inherited: bool = False

    @property
    def plan(self) -> SplitPlan:
        return self.related.plan

    @property
    def groups(self) -> tuple[str, ...]:
        return self.related.groups

    @property
    def order(self) -> str | None:
        return self.related.time.name if self.related.time else None

    @property
    def classes(self) -> Classes:
        """The target, for code that has called `check_has_class`."""
        assert isinstance(self.target, Classes)
        return self.target

    @cached_property
    def training(self) -> TrainingData:
        return TrainingData.of(self.table, self.target)

    @property
    def unit_count(self) -> int:
        """How many groups, or lone rows, can train."""
        return count_units(self.plan.units[self.target.trainable])

    @cached_property
    def evidence(self) -> Evidence:
        samples = np.ones(len(self.table))
        if self.equal is not None:
            samples[self.target.trainable] = self.equal.samples
        return Evidence(self.target.weights, self.plan.independent_units(self.target), samples)

    @cached_property
    def marked(self) -> Table:
        """The table with the plan in it. A row that is on its own has no unit."""
        if self.inherited and not self.groups:
            return self.table
        units, times = self.plan.units, self.plan.times
        columns = {_UNITS: np.where(np.bincount(units)[units] > 1, units, np.nan)}
        if times is not None:
            columns[_TIMES] = times
        if self.plan.places is not None:
            columns.update(zip(_PLACES, self.plan.places.T, strict=True))
        names = unused_names(self.table.domain, list(columns))
        variables = [
            add_marks(ContinuousVariable(name), role=role)
            for name, role in zip(names, columns, strict=True)
        ]
        return add_metas(self.table, variables, np.column_stack(list(columns.values())))

    @property
    def open_questions(self) -> list[str]:
        """For a script that only trains, and so has no findings to tell it."""
        asked = self.related.asked
        if asked is None or asked.question is None or not asked.is_in_doubt:
            return []
        return [f"{listed(asked.columns)} is not used as a feature. {asked.question.for_scripts}"]

    def folds(self, count: int | None, seed: Seed) -> Folds:
        try:
            return self.plan.folds(self.target, count, seed)
        except CannotFollowTime:
            raise self.time_error() from None

    def time_error(self) -> CannotFollowTime:
        noun = self.target.noun
        cause = f"the {noun} changes too seldom, so time and {noun} cannot be told apart"
        if self.groups:
            names = listed(self.groups)
            cause = f"each {names} group lasts too long, or the {noun} changes too seldom"
        return CannotFollowTime(
            f"There is no held-out score, because no fold can train on earlier rows and be tested "
            f"on later ones: along '{self.order}', {cause}. If that column is no time, set Order "
            "by to None."
        )


def plan_data(data: Table, choices: SplitChoices) -> PlannedData:
    """For any target, or none. Copies come first, then groups, then time: each adds to the last."""
    source = samples = in_memory(data)
    if (plan := carried_plan(source)) is not None:
        return _inside_folds(source, choices, plan)
    groups, time = named_columns(source, choices)
    named = {column.name for column in (*groups, time) if column}
    table = _without_features(source, named)
    target, source_rows = read_target(table), np.arange(len(source))
    equal = _equal_rows(table, target, choices.copies)
    if (equal.samples > 1).any():
        samples, source_rows, equal = _unpacked(source, target, equal)
        table = _without_features(samples, named)
        target = read_target(table)
    copies = np.full(len(table), np.nan)
    copies[target.trainable] = equal.units
    copies = merge_units(copies) if choices.copies is False else merge_units(copies, table.ids)
    related, judged = related_rows(samples, target, copies, choices), target.trainable
    reduced = _without_features(table, set(related.columns) - named)
    if reduced is not table:
        table, target = reduced, read_target(reduced)
    return PlannedData(
        source=source,
        choices=choices,
        samples=samples,
        source_rows=source_rows,
        table=table,
        target=target,
        related=related,
        equal=equal[target.trainable[judged]],  # a row may have had nothing but its id
    )


def plan_for_learning(data: Table, choices: SplitChoices) -> PlannedData:
    """The same, for a job that needs a target that varies, and not just with the groups."""
    check_has_target(data.domain)
    planned = plan_data(data, choices)
    target, rows = planned.target, planned.target.trainable
    check_target_varies(target)
    if isinstance(target, Classes) and planned.groups and not planned.inherited:
        spread = units_per_class(target.strata[rows], planned.plan.units[rows])
        if spread.max() < 2:
            name = listed(planned.groups)
            raise NoFolds(
                f"Each class lies in a single group of {name}, so {name} and the class cannot be "
                "told apart. No score would say whether a model knows the class or the group. You "
                "need samples of each class from at least two groups."
            )
    return planned


def carried_plan(table: Table, with_ids: bool = True) -> SplitPlan | None:
    """The plan of the folds that this table is inside, if any.

    Rows with one id were drawn from one row, as oversampling does, and so stay together too.
    """
    marked = {mark_of(meta, "role"): meta for meta in table.domain.metas}
    if _UNITS not in marked:
        return None
    units = column_values(table, marked[_UNITS])
    times = column_values(table, marked[_TIMES]) if _TIMES in marked else None
    places = [column_values(table, marked[role]) for role in _PLACES if role in marked]
    units = merge_units(units, table.ids) if with_ids else merge_units(units)
    return SplitPlan(units, times, np.column_stack(places) if places else None)


def _inside_folds(data: Table, choices: SplitChoices, plan: SplitPlan) -> PlannedData:
    """The outer plan holds. A learner's own group columns can only add to it."""
    present = (name for name in choices.group_names if find_column(data.domain, name) is not None)
    columns = [Descriptor.named(data, name, "group") for name in present]
    if columns:
        plan = replace(plan, units=merge_units(plan.units, *(each.groups for each in columns)))
    names = tuple(column.name for column in columns)
    table = _without_features(data, names)
    return PlannedData(
        source=data,
        choices=choices,
        samples=data,
        source_rows=np.arange(len(data)),
        table=table,
        target=read_target(table),
        related=RelatedRows(plan, tuple(map(Relation.groups_of, columns))),
        inherited=True,
    )


def _equal_rows(table: Table, target: Target, copies: bool | None) -> EqualRows:
    training, categories = TrainingData.of(table, target), layout_of(table.domain).categories
    matrix, own = dense_if_small(training.table.X), training.target
    equal = equal_rows(matrix, own.strata, own.weights, categories, copies)
    if isinstance(own, Classes) or copies is not None or not equal.has_repeats:
        return equal
    # Rows of a few codes are equal by nature. If their measured targets are too, they are copies.
    stack = sp.hstack if sp.issparse(matrix) else np.hstack
    joined = stack([matrix, own.values[:, None]])
    exact = equal_rows(joined, 0 * own.strata, own.weights, np.r_[categories, 0])
    return min(exact, equal, key=lambda e: Evidence(own.weights, e.units, e.samples).sample_count)


def _unpacked(source: Table, target: Target, equal: EqualRows) -> tuple[Table, Array, EqualRows]:
    """A row for each sample of an aggregated table, with the row that it came from."""
    pieces, equal = equal.unpacked(source.X.shape[1])
    times = np.ones(len(source), int)
    times[target.trainable] = np.bincount(pieces)
    source_rows = np.repeat(np.arange(len(source)), times)
    weights = np.ravel(source.W)[source_rows]
    weights[target.trainable[source_rows]] = equal.counts
    samples = with_parts(source[source_rows], W=weights)
    samples.ids = np.array([Table.new_id() for _ in weights])
    return samples, source_rows, equal


def _without_features(table: Table, names: Collection[str | None]) -> Table:
    """Who or when a row is from would let a model recognise rows, so it is no feature."""
    if not names:
        return table
    kept = [feature.name not in names for feature in table.domain.attributes]
    return table if all(kept) else keep_features(table, np.flatnonzero(kept))
