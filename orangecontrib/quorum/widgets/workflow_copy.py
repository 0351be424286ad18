"""A workflow as plain data, from which any process can build it again."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from Orange.data import Table
from orangecanvas.scheme import Scheme

from ..checks.canvas.graph import Gap, Link, Node
from .workflow_graph import known_kind


@dataclass(frozen=True)
class Part:
    """A widget, by its qualified `name`. It runs only if it has `settings`.

    In its place, values may be `sent`. `facts` add to what the running widget would tell.
    """

    name: str
    title: str
    settings: dict[str, Any] | None = None
    sent: dict[str, Any] | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    obstacle: Gap | None = None


class Wire(NamedTuple):
    """A link between two parts, by their places and the ids of their ports."""

    source: int
    output: str
    sink: int
    port: str
    carries: str


@dataclass(frozen=True)
class Copy:
    parts: list[Part]
    wires: list[Wire]

    @classmethod
    def of(cls, scheme: Scheme, nodes: list[Node]) -> "Copy":
        """Of some nodes of a canvas, with all before them. What was loaded is not loaded again."""

        def part(node: Node) -> Part:
            name = node.handle.description.qualified_name
            if is_loader(node):
                return Part(name, node.title, sent={k.output: k.value for k in node.links_out})
            widget = scheme.widget_for_node(node.handle)
            return Part(name, node.title, widget.settingsHandler.pack_data(widget))

        wires = [
            Wire(nodes.index(link.source), link.output, place, link.port, link.carries)
            for place, node in enumerate(nodes)
            for link in node.inputs
        ]
        return cls(list(map(part, nodes)), wires)

    def graph(self) -> list[Node]:
        """Before anything has run. A node's handle is its place."""
        nodes = [
            Node(part.title, known_kind(part.name), {}, dict(part.facts), place, part.obstacle)
            for place, part in enumerate(self.parts)
        ]
        for source, output, sink, port, carries in self.wires:
            Link(nodes[source], output, nodes[sink], port, carries)
        return nodes

    def sending(self, sent: dict[int, dict[str, Any]]) -> "Copy":
        """With these values sent in place of the parts at those places."""
        parts = [
            replace(part, settings=None, sent=sent[place]) if place in sent else part
            for place, part in enumerate(self.parts)
        ]
        return replace(self, parts=parts)


def is_loader(node: Node) -> bool:
    has_table = any(isinstance(value, Table) for value in node.outputs.values())
    return not node.inputs and (has_table or bool(node.facts.get("loads")))
