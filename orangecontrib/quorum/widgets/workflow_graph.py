"""Reading the live canvas. Its plain graph is taken on the GUI thread, and read on another."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from Orange.base import Learner, Model
from Orange.data import Table
from Orange.evaluation import Results
from Orange.misc import DistMatrix
from Orange.widgets.widget import AttributeList, OWWidget
from orangecanvas.scheme import Scheme, SchemeLink, SchemeNode
from orangecanvas.scheme.link import resolved_valid_types
from orangewidget.utils.signals import LazyValue

from ..checks.canvas import graph
from ..checks.canvas.graph import Link, Node
from ..studies.stock_results import ResultsSource

KNOWN_PACKAGES = ("Orange.widgets.", __package__ + ".")
# These run any code, or load what was made elsewhere.
OPAQUE = ("OWPythonScript", "OWLoadModel", "OWDistanceFile")
_CARRIED = {
    (Table, DistMatrix): graph.ROWS,
    (AttributeList,): graph.COLUMNS,
    (Learner,): graph.LEARNER,
    (Model,): graph.MODEL,
    (Results,): graph.RESULTS,
}


def class_name(node: SchemeNode) -> str:
    return str(node.description.qualified_name.rpartition(".")[2])


def known_kind(node: SchemeNode) -> str | None:
    known = node.description.qualified_name.startswith(KNOWN_PACKAGES)
    return class_name(node) if known and class_name(node) not in OPAQUE else None


def carried_by(link: SchemeLink) -> str:
    types = resolved_valid_types(link.sink_channel.types)
    fitting = (name for bases, name in _CARRIED.items() if any(issubclass(t, bases) for t in types))
    return next(fitting, graph.OTHER)


def scheme_of(widget: OWWidget) -> Scheme | None:
    return widget.signalManager.workflow() if widget.signalManager else None


def graph_of(scheme: Scheme, with_disabled_links: bool = False) -> list[Node]:
    nodes = {
        node: Node(node.title, known_kind(node), _outputs(scheme, node), _facts(scheme, node), node)
        for node in scheme.nodes
        if class_name(node) != "OWWorkflowAudit"
    }
    for link in scheme.links:
        if (link.enabled or with_disabled_links) and link.source_node in nodes:
            source, sink = nodes[link.source_node], nodes[link.sink_node]
            Link(source, link.source_channel.id, sink, link.sink_channel.id, carried_by(link), link)
    return list(nodes.values())


def node_of(widget: OWWidget) -> Node | None:
    """The widget in the graph of its canvas, if it is on one."""
    if (scheme := scheme_of(widget)) is None:
        return None
    own = scheme.widget_manager.node_for_widget(widget)
    if own is None or not scheme.find_links(sink_node=own):
        return None
    return next(node for node in graph_of(scheme) if node.handle is own)


def _outputs(scheme: Scheme, node: SchemeNode) -> dict[str, Any]:
    """A table that is made on demand counts once some widget has asked for it."""
    outputs = {}
    for channel in node.output_channels():
        port = SimpleNamespace(source_node=node, source_channel=channel)
        value = next(iter(scheme.signal_manager.link_contents(port).values()), None)
        if LazyValue.is_lazy(value):
            value = value.get_value() if value.is_cached else None  # type: ignore[union-attr]
        outputs[channel.id] = value
    return outputs


def _facts(scheme: Scheme, node: SchemeNode) -> dict[str, Any]:
    kind, widget = known_kind(node), scheme.widget_for_node(node)
    if kind is None or widget is None:
        return {}
    facts = {
        name: getattr(value, "name", value)
        for name in ("resampling", "fold_feature", "attr_color", "split_choices")
        if (value := getattr(widget, name, None)) is not None
    }
    if kind == "OWDiscretize":
        facts["methods"] = {key and key[0]: int(h.method_id) for key, h in widget.var_hints.items()}
    elif kind == "OWLinearProjection":
        facts["placement"] = int(widget.placement)
    elif kind == "OWFeatureAsPredictor":
        facts["fitted"] = widget.apply_transformation_setting
    return facts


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
