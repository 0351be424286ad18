"""A workflow as plain objects. Ports go by their ids, which are the same in every language."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from Orange.data import Table

from ...core.messages import listed

ROWS, COLUMNS, LEARNER, MODEL, RESULTS, OTHER = [
    "rows",
    "columns",
    "learner",
    "model",
    "results",
    "other",
]


class Gap(NamedTuple):
    """Why a score could not be checked in full, and what would let it be. Both are sentences."""

    reason: str
    cure: str


@dataclass(eq=False)
class Node:
    """`kind` is the widget's class name, if we know what it does. `facts` are some of its settings.

    `handle` is whatever leads back to the canvas. A widget with an `obstacle` was not run.
    """

    title: str
    kind: str | None
    outputs: dict[str, Any] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    handle: Any = None
    obstacle: Gap | None = None
    inputs: list["Link"] = field(default_factory=list, repr=False)
    links_out: list["Link"] = field(default_factory=list, repr=False)

    def input(self, *ports: str) -> "Link | None":
        return next((link for link in self.inputs if link.port in ports), None)

    def carrying(self, *kinds: str) -> list["Link"]:
        return [link for link in self.inputs if link.carries in kinds]

    @property
    def data_inputs(self) -> list["Link"]:
        """The links whose rows or columns can reach its outputs."""
        links = self.carrying(ROWS, COLUMNS, RESULTS)
        return [link for link in links if "subset" not in link.port and link.port != "reference"]

    @property
    def data(self) -> "Link | None":
        """The rows that it works on."""
        rows = [link for link in self.data_inputs if link.carries != COLUMNS]
        return self.input("data", "train_data") or next(iter(rows), None)


@dataclass(eq=False)
class Link:
    """A disabled link has the value that its sink still holds, as `last_value`."""

    source: Node
    output: str
    sink: Node
    port: str
    carries: str = ROWS
    handle: Any = None
    last_value: Any = None

    def __post_init__(self) -> None:
        self.source.links_out.append(self)
        self.sink.inputs.append(self)

    @property
    def value(self) -> Any:
        return self.source.outputs.get(self.output) if self.last_value is None else self.last_value

    @cached_property
    def table(self) -> Table | None:
        """Also the rows behind distances and evaluation results."""
        value = self.value
        for candidate in (value, getattr(value, "row_items", None), getattr(value, "data", None)):
            # An SQL table has no rows here to judge by.
            if isinstance(candidate, Table) and not hasattr(candidate, "backend"):
                return candidate
        return None

    @cached_property
    def features(self) -> frozenset[str]:
        if self.table is None:
            columns = self.value if self.carries == COLUMNS else None
            return frozenset(column.name for column in columns or ())
        return frozenset([column.name for column in self.table.domain.attributes])

    @cached_property
    def names(self) -> frozenset[str]:
        """Of the columns in every role."""
        if self.table is None:
            return self.features
        domain = self.table.domain
        return self.features.union(column.name for column in (*domain.class_vars, *domain.metas))

    @property
    def new_names(self) -> frozenset[str]:
        """Of the columns that its source added."""
        return self.names.difference(*(earlier.names for earlier in self.source.data_inputs))


def links_before(
    links: Iterable[Link], through: Callable[[Node], list[Link]] = lambda node: node.inputs
) -> list[Link]:
    """These links and all that lead to them, the nearest first."""
    found = list(dict.fromkeys(links))
    for link in found:
        found.extend(earlier for earlier in through(link.source) if earlier not in found)
    return found


def data_before(*links: Link) -> list[Link]:
    return links_before(links, lambda node: node.data_inputs)


def sources_of(links: Iterable[Link]) -> list[Node]:
    return list(dict.fromkeys(link.source for link in links))


def tables_behind(model: Link) -> list[Link]:
    """The rows that made a model: its widget's own, or those behind the results that tuned it."""
    links = links_before([model], lambda node: node.carrying(MODEL))
    return [data for link in links if (data := link.source.data)]


def titles(nodes: Iterable[Node]) -> str:
    return listed(node.title for node in nodes)
