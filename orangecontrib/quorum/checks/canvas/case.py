"""One score with what the rules need to know about it, each thing worked out once."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from Orange.data import Table

from ...core.arrays import Array, first_rows
from ...core.messages import InputError
from ...splitting.descriptors import Descriptor
from ...splitting.planned import PlannedData, SplitChoices, plan_data
from ...splitting.units import merge_units
from .flow import ColumnFlow, RowNames
from .graph import Link, Node, data_before, links_before, sources_of
from .scores import Method, Score
from .steps import Step, steps_at

Result = TypeVar("Result")


class Memory:
    """What the scores of one canvas share. The graph keeps every table alive, so ids are safe."""

    def __init__(self, nodes: list[Node]) -> None:
        self.rows, self.nodes = RowNames(nodes), nodes
        self._kept: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        if key not in self._kept:
            self._kept[key] = work()
        return self._kept[key]  # type: ignore[no-any-return]

    def plan(self, table: Table, choices: SplitChoices = SplitChoices()) -> PlannedData | None:  # noqa: B008
        def planned() -> PlannedData | None:
            try:
                return plan_data(table, choices, least_classes=1)
            except InputError:  # such as for a numeric target
                return None

        return self.once((id(table), choices), planned)


@dataclass(frozen=True)
class Reach:
    """A step whose `columns` are features of the score, and which saw `rows` of its tested rows.

    Both are None where no data flows, and it is judged by the links alone.
    """

    step: Step
    columns: int | None
    rows: int | None


class Case:
    def __init__(self, score: Score, memory: Memory) -> None:
        self.score, self.memory, self.table = score, memory, score.tested.table

    @cached_property
    def tested_rows(self) -> Array:
        return np.empty(0, int) if self.table is None else self.memory.rows.of(self.table)

    def rows_on(self, links: list[Link]) -> Array:
        own = [self.memory.rows.of(link.table) for link in links if link.table is not None]
        return np.concatenate([np.empty(0, int), *own])

    @cached_property
    def reaches(self) -> list[Reach]:
        return [
            reach
            for node in sources_of(data_before(*self.score.tables))
            for flow, step in self.memory.once(node, lambda node=node: _flows(node))  # type: ignore[misc]
            if (reach := self._reach(step, flow))
        ]

    def _reach(self, step: Step, flow: ColumnFlow) -> Reach | None:
        if self.table is None:
            direct = links_before(
                [self.score.tested], lambda node: [node.data] if node.data else []
            )
            on_the_way = any(link.source is step.node for link in direct)
            return Reach(step, None, None) if on_the_way and step.selects else None
        kept = [flow.on(link) & link.features for link in self.score.tables]
        if step.selects:  # a choice is undone where the other columns come back
            offered = frozenset[str]().union(*(link.features for link in step.seen))
            undone = [offered <= link.features for link in self.score.tables]
            narrowed = any(step.marks(link) < offered for link in step.node.links_out if link.names)
            kept = [own for own, back in zip(kept, undone, strict=True) if narrowed and not back]
        if not any(kept):
            return None
        seen = self.rows_on(step.seen)
        rows = int(np.isin(self.tested_rows, seen).sum())
        if not rows and np.isin(self._origins, seen).any():
            rows = len(self.table)
        return Reach(step, max(map(len, kept)), rows)

    @cached_property
    def _origins(self) -> Array:
        return self.memory.rows.origins(self.score.tested)

    @cached_property
    def pooled(self) -> Table | None:
        """The tested rows, and then any other rows that trained."""
        tables = [link.table for link in self.score.trained if link.table is not None]
        if self.table is None or not tables or tables[0] is self.table:
            return self.table
        training = tables[0]
        if not self.score.trained[0].features <= self.score.tested.features:
            return self.table
        others = training[~np.isin(self.memory.rows.of(training), self.tested_rows)]
        return Table.concatenate([self.table.transform(training.domain), others])

    @property
    def planned(self) -> PlannedData | None:
        return None if self.pooled is None else self.memory.plan(self.pooled)

    @cached_property
    def own_plan(self) -> PlannedData | None:
        if self.score.method is not Method.PLANNED_FOLDS or self.table is None:
            return None
        choices = self.score.node.facts.get("split_choices", SplitChoices())
        for link in self.score.learners:
            choices = choices.with_columns_of(link.value)
        return self.memory.plan(self.table, choices)

    @cached_property
    def together(self) -> Array:
        """For the pooled rows: those with one number are never on different sides."""
        assert self.table is not None and self.pooled is not None
        rows = np.arange(len(self.pooled))
        if self.score.method is Method.GIVEN_ROWS:
            return np.asarray(rows >= len(self.table), int)
        if self.score.method is Method.FOLDS_BY_FEATURE:
            return Descriptor.named(
                self.table, self.score.node.facts["fold_feature"], "fold"
            ).groups
        if self.own_plan and self.own_plan.samples is self.table:
            return self.own_plan.plan.units
        return rows

    def torn(self, units: Array) -> int:
        """How many tested rows have a row of their unit on the training side. NaN is no unit."""
        units, sides = first_rows(units), first_rows(self.together)
        mixed = np.isin(units, units[sides != sides[units]])
        return int(mixed[: len(self.tested_rows)].sum())

    def plans(self) -> Iterator[tuple[PlannedData, Array]]:
        """The pooled rows' plan, then those of the files, which may have more columns.

        Each comes with every pooled row's place in it, or -1.
        """
        if self.pooled is None:
            return
        files = (link for link in data_before(*self.score.tables) if not link.source.data_inputs)
        tables = {id(link.table): link.table for link in files if link.table is not None}
        for table in ({id(self.pooled): self.pooled} | tables).values():
            if (planned := self.memory.plan(table)) is None or planned.samples is not table:
                continue
            order = np.argsort(table.ids, kind="stable")
            places = order[table.ids[order].searchsorted(self.pooled.ids) % len(order)]
            places = np.where(table.ids[places] == self.pooled.ids, places, -1)
            yield planned, np.arange(len(table)) if table is self.pooled else places

    @cached_property
    def known_units(self) -> Array:
        """Of the pooled rows, as far as any column or equal values show them."""
        units = (np.where(at < 0, np.nan, plan.plan.units[at]) for plan, at in self.plans())
        return merge_units(self.pooled.ids, *units)  # type: ignore[union-attr]

    def where_first(self, holds: Callable[[Link], bool]) -> list[Node]:
        """The widgets before this score that put something on a link, and did not receive it."""
        return sources_of(
            link
            for link in data_before(*self.score.tables)
            if link.table is not None
            and holds(link)
            and not any(each.table is not None and holds(each) for each in link.source.data_inputs)
        )

    def repeaters(self) -> list[Node]:
        return self.where_first(lambda link: len(set(self.rows_on([link]))) < len(link.table or ()))

    def splitters(self) -> list[Node]:
        """Whoever put the rows on their sides: the widget where they part, or the score's own."""
        before = [data_before(link) for link in self.score.tables[:2]]
        shared = [node for node in sources_of(before[0]) if node in sources_of(before[-1])]
        parted = len(before) > 1 and shared and shared[0].data_inputs
        return shared[:1] if parted else [self.score.node]

    def droppers(self, column: str) -> list[Node]:
        if column in self.score.tested.names:
            return []
        return sources_of(
            link
            for link in data_before(self.score.tested)
            if column not in link.names and (data := link.source.data) and column in data.names
        )

    def is_recorded(self, column: str) -> bool:
        """A projection's or a model's column has alike rows by its nature, and marks no patient."""
        makers = self.where_first(lambda link: column in link.names)
        return not any(step.did != "made columns" for node in makers for step in steps_at(node))

    def only_before_test(self, node: Node) -> bool:
        trained = self.score.trained
        return bool(trained) and node not in sources_of(data_before(*trained))


def _flows(node: Node) -> list[tuple[ColumnFlow, Step]]:
    return [(ColumnFlow(step), step) for step in steps_at(node)]
