"""Describing a workflow in a few lines, and writing it as an .ows file."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from orangecanvas.registry import WidgetDescription
from orangecanvas.scheme import Scheme, SchemeLink, SchemeNode, SchemeTextAnnotation
from orangecanvas.scheme.readwrite import scheme_to_ows_stream
from orangewidget.settings import Context, ContextSetting, SettingProvider

from orangecontrib.quorum.datasets.lesson_text import unwrapped
from orangecontrib.quorum.runner.application import widget_registry
from orangecontrib.quorum.runner.workflow import LOADING, Workflow

SAVING = LOADING or {"pickle_fallback": True}
# A lesson has to fit between the toolbox and the guide, on a screen of 1366 × 768.
COLUMN, ROW, WIDTH = 124, 120, 700


@dataclass(frozen=True)
class Node:
    """`widget` is a name as the toolbox shows it. `place` is a column and a row."""

    title: str
    widget: str
    place: tuple[float, float]
    settings: dict[str, Any] = field(default_factory=dict)
    context: Context | None = None


GUIDE = Node("Lesson Guide", "Lesson Guide", (0, -1.25))


@dataclass(frozen=True)
class Lesson:
    """A link reads "Source > Sink", with ": Port" after either title where types do not decide.

    `steps` is the text of its Lesson Guide.
    """

    name: str
    title: str
    summary: str
    nodes: list[Node]
    links: list[str]
    steps: str = ""
    next: str = ""


def _defaults(provider: SettingProvider) -> dict[str, Any]:
    """Every setting spelled out: one that is left out would take the user's last value."""
    own = {
        name: setting.default
        for name, setting in provider.settings.items()
        if not isinstance(setting, ContextSetting)
    }
    return own | {name: _defaults(part) for name, part in provider.providers.items()}


@cache
def widget_named(name: str) -> tuple[WidgetDescription, Any, dict[str, Any]]:
    """A widget's description, its class, and its settings before any use has changed them."""
    description = next(each for each in widget_registry().widgets() if each.name == name)
    module, _, class_name = description.qualified_name.rpartition(".")
    widget = getattr(import_module(module), class_name)
    settings = _defaults(widget.settingsHandler.provider) | {"__version__": widget.settings_version}
    return description, widget, deepcopy(settings)


def _scheme_node(node: Node) -> SchemeNode:
    description, widget, defaults = widget_named(node.widget)
    properties = deepcopy(defaults)
    if unknown := node.settings.keys() - properties.keys():
        raise ValueError(f"{node.widget} has no settings {unknown}")
    properties |= node.settings
    if node.context is not None:
        node.context.values["__version__"] = widget.settings_version
        properties["context_settings"] = [node.context]
    return SchemeNode(description, node.title, position_of(node.place), properties)


def position_of(place: tuple[float, float]) -> tuple[float, float]:
    return 70 + place[0] * COLUMN, 205 + place[1] * ROW


def _link(scheme: Scheme, text: str) -> SchemeLink:
    nodes = {node.title: node for node in scheme.nodes}
    (source, _, output), (sink, _, port) = (end.partition(": ") for end in text.split(" > "))
    for offered, wanted, _ in scheme.propose_links(nodes[source], nodes[sink]):
        if output in ("", offered.name) and port in ("", wanted.name):
            return SchemeLink(nodes[source], offered, nodes[sink], wanted)
    raise ValueError(f"No ports fit '{text}'")


def write_lesson(lesson: Lesson, path: Path) -> None:
    _write(lesson, path)
    if not any(node.context for node in lesson.nodes):
        return
    # A context must describe the whole domain, or one from the user's earlier work would win.
    with Workflow(path) as workflow:
        workflow.settle()
        nodes = [
            replace(node, context=_context_of(workflow[node.title])) if node.context else node
            for node in lesson.nodes
        ]
    _write(replace(lesson, nodes=nodes), path)


def _context_of(widget: Any) -> Context:
    return deepcopy(widget.settingsHandler.pack_data(widget)["context_settings"][0])


def _write(lesson: Lesson, path: Path) -> None:
    scheme = Scheme(title=lesson.title, description=lesson.summary)
    for node in [*lesson.nodes, GUIDE] if lesson.steps else lesson.nodes:
        scheme.add_node(_scheme_node(node))
    for link in lesson.links:
        scheme.add_link(_link(scheme, link))

    heading = f"<big><b>{lesson.title}</b></big><br>{lesson.summary}"
    note = SchemeTextAnnotation((125, 20, WIDTH - 125, 90), heading, "text/html", font={"size": 13})
    scheme.add_annotation(note)
    if lesson.steps:
        text = f"Title: {lesson.title}\n\n{unwrapped(lesson.steps).strip()}\n"
        if lesson.next:
            text += f"\nNext: {lesson.next}\n"
        guide = next(node for node in scheme.nodes if node.title == GUIDE.title)
        guide.properties["text"] = text
    with path.open("wb") as stream:
        scheme_to_ows_stream(scheme, stream, pretty=True, **SAVING)
