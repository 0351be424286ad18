"""The links of a saved workflow, whose ports may have had other names, or be an add-on's."""

from collections.abc import Mapping, Sequence
from typing import Any

from orangecanvas.registry import WidgetDescription
from orangecanvas.scheme.link import compatible_channels

from ...checks.canvas.graph import LEARNER, MODEL, OTHER, ROWS
from ...widgets.workflow_copy import Wire
from ...widgets.workflow_graph import carried_by

Descriptions = Mapping[str, WidgetDescription | None]


def wires_of(links: Sequence[Any], descriptions: Descriptions) -> tuple[list[Wire], set[int]]:
    """Also the places of the widgets that a link of unknown ports leads to.

    A disabled link counts, as its last value was still in use when the workflow was saved.
    """
    places, wires, problems = list(descriptions), [], set()
    for link in links:
        if not {link.source_node_id, link.sink_node_id} <= descriptions.keys():
            continue
        source, sink = descriptions[link.source_node_id], descriptions[link.sink_node_id]
        outputs = _ports(source and source.outputs, link.source_channel_id, link.source_channel)
        inputs = _ports(sink and sink.inputs, link.sink_channel_id, link.sink_channel)
        if source and sink:
            pairs = [(a, b) for a in outputs for b in inputs if compatible_channels(a, b)]
            outputs, inputs = [a for a, _ in pairs], [b for _, b in pairs]
        output, port = (own[0] if len(own) == 1 else None for own in (outputs, inputs))
        start, end = places.index(link.source_node_id), places.index(link.sink_node_id)
        if (sink and not port) or (source and sink and not output):
            problems.add(end)
        known = port or output
        carries = carried_by(known) if known else _by_name(link.sink_channel or "")
        names = _id(output, link.source_channel), _id(port, link.sink_channel)
        wires.append(Wire(start, names[0], end, names[1], carries))
    return wires, problems


def _ports(ports: Sequence[Any] | None, saved_id: str, name: str | None) -> list[Any]:
    """The one with that id or name, or else all of them, for their types to decide."""
    wanted = (name or "").casefold()
    for matches in (
        lambda port: port.id == saved_id,
        lambda port: port.name.casefold() == wanted,
        lambda port: wanted in map(str.casefold, port.replaces),
    ):
        if found := list(filter(matches, ports or ())):
            return found[:1]
    return list(ports or ())


def _id(port: Any, name: str | None) -> str:
    return str(port.id) if port else (name or "").lower().replace(" ", "_")


def _by_name(port: str) -> str:
    """Between two widgets that are both unknown."""
    named = {"learner": LEARNER, "model": MODEL, "preprocessor": OTHER}
    return named.get(port.lower(), ROWS)
