"""Reading the live canvas. Its plain graph is taken on the GUI thread, and read on another."""

from collections.abc import Container, Sequence
from types import SimpleNamespace
from typing import Any

from Orange.base import Learner, Model
from Orange.data import Table
from Orange.evaluation import Results
from Orange.misc import DistMatrix
from Orange.widgets.widget import AttributeList, OWWidget
from orangecanvas.registry import InputSignal, OutputSignal
from orangecanvas.scheme import Scheme, SchemeLink, SchemeNode
from orangecanvas.scheme.link import resolved_valid_types
from orangewidget.utils.signals import LazyValue
from orangewidget.workflow.widgetsscheme import get_widget_input_signals

from ..checks.canvas import graph
from ..checks.canvas.graph import Link, Node
from ..checks.canvas.kinds import KNOWN
from ..studies.stock_results import ResultsSource
from .widget_facts import facts_of

KNOWN_PACKAGES = ("Orange.widgets.", __package__ + ".")
_CARRIED = {
    (Table, DistMatrix): graph.ROWS,
    (AttributeList,): graph.COLUMNS,
    (Learner,): graph.LEARNER,
    (Model,): graph.MODEL,
    (Results,): graph.RESULTS,
}


def class_name(qualified_name: str) -> str:
    return qualified_name.rpartition(".")[2]


def known_kind(qualified_name: str) -> str | None:
    kind = class_name(qualified_name)
    return kind if qualified_name.startswith(KNOWN_PACKAGES) and kind in KNOWN else None


def carried_by(channel: InputSignal | OutputSignal) -> str:
    types = resolved_valid_types(channel.types)
    fitting = (name for bases, name in _CARRIED.items() if any(issubclass(t, bases) for t in types))
    return next(fitting, graph.OTHER)


def scheme_of(widget: OWWidget) -> Scheme | None:
    return widget.signalManager.workflow() if widget.signalManager else None


def graph_of(scheme: Scheme) -> list[Node]:
    nodes = {}
    for node in scheme.nodes:
        if class_name(node.description.qualified_name) != "OWWorkflowAudit":
            name, widget = node.description.qualified_name, scheme.widget_for_node(node)
            outputs = outputs_of(scheme, node)
            nodes[node] = Node(node.title, known_kind(name), outputs, facts_of(widget), node)
    for link in scheme.links:
        # Orange leaves a disabled link's last value in the widget that it leads to.
        last = None if link.enabled else _last_value(scheme, link)
        if (link.enabled or last is not None) and link.source_node in nodes:
            source, sink, port = nodes[link.source_node], nodes[link.sink_node], link.sink_channel
            Link(source, link.source_channel.id, sink, port.id, carried_by(port), link, last)
    return list(nodes.values())


def _last_value(scheme: Scheme, link: SchemeLink) -> Any:
    widget = scheme.widget_for_node(link.sink_node)
    signals = get_widget_input_signals(widget) if widget else ()
    return _made(next((signal.value for signal in signals if signal.link is link), None))


def _made(value: Any, on_demand: bool = False) -> Any:
    """A table that is made on demand counts once some widget has asked for it."""
    if not LazyValue.is_lazy(value):
        return value
    return value.get_value() if on_demand or value.is_cached else None


def node_of(widget: OWWidget) -> Node | None:
    """The widget in the graph of its canvas, if it is on one."""
    if (scheme := scheme_of(widget)) is None:
        return None
    own = scheme.widget_manager.node_for_widget(widget)
    if own is None or not scheme.find_links(sink_node=own):
        return None
    return next(node for node in graph_of(scheme) if node.handle is own)


def outputs_of(scheme: Scheme, node: SchemeNode, wanted: Container[str] = ()) -> dict[str, Any]:
    """The `wanted` ones are made even if no widget has asked for them."""
    outputs = {}
    for channel in node.output_channels():
        port = SimpleNamespace(source_node=node, source_channel=channel)
        value = next(iter(scheme.signal_manager.link_contents(port).values()), None)
        outputs[channel.id] = _made(value, channel.id in wanted)
    return outputs


def results_source(widget: OWWidget, names: Sequence[str], index: int) -> ResultsSource | None:
    """The learner behind Test and Score's results, which lose their learners if they have several.

    A wrong guess does no harm: whoever uses it must check that it gives the same probabilities.
    """
    scheme = scheme_of(widget)
    if scheme is None or (node := scheme.widget_manager.node_for_widget(widget)) is None:
        return None
    for link in scheme.find_links(sink_node=node):
        scorer = scheme.widget_for_node(link.source_node)
        slots = getattr(scorer, "learners", None)
        if isinstance(slots, dict):
            named = [slot.learner for slot in slots.values() if slot.learner.name == names[index]]
            if (twins := names[:index].count(names[index])) < len(named):
                return ResultsSource(named[twins], getattr(scorer, "preprocessor", None))
    return None
