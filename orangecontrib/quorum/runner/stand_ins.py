"""Rebuilding a workflow with some of its widgets replaced by ones that do nothing."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from Orange.widgets.widget import OWWidget
from orangecanvas.registry import WidgetDescription
from orangecanvas.scheme import SchemeLink, SchemeNode

from ..checks.canvas.graph import LEARNER
from ..widgets.workflow_graph import carried_by, class_name
from .workflow import Workflow


class StandIn(OWWidget):
    name = "Stand-in"


def stand_in(description: WidgetDescription, title: str) -> SchemeNode:
    """It has the widget's outputs, but no inputs, and sends nothing by itself."""
    idle = copy(description)
    idle.qualified_name, idle.inputs = f"{__name__}.{StandIn.__name__}", []
    return SchemeNode(idle, title)


def build(
    workflow: Workflow,
    nodes: list[SchemeNode],
    links: Iterable[tuple[int, str, int, str]],
    idle: Iterable[str],
) -> None:
    """Widgets of the `idle` kinds that feed no other get no learner, so they compute nothing."""
    links, scheme = list(links), workflow.scheme
    for node in nodes:
        scheme.add_node(node)
        scheme.widget_for_node(node)
    feeding = {source for source, *_ in links}
    for source, output, sink, port in links:
        starts: list[Any] = [each for each in nodes[source].output_channels() if each.id == output]
        if ends := [each for each in nodes[sink].input_channels() if each.id == port]:
            link = SchemeLink(nodes[source], starts[0], nodes[sink], ends[0])
            if sink not in feeding and class_name(nodes[sink]) in idle:
                link.enabled = carried_by(link) != LEARNER
            scheme.add_link(link)
