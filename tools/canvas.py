"""Real widgets on a real canvas, with inputs that a test or a benchmark can set."""

import logging
import sys
from collections.abc import Callable
from copy import deepcopy
from itertools import count
from pathlib import Path
from typing import Any

from AnyQt.QtTest import QTest
from Orange.data import Table
from Orange.widgets.widget import Output, OWWidget
from orangecanvas.registry import WidgetDescription
from orangecanvas.scheme import SchemeLink, SchemeNode

from orangecontrib.quorum.runner.application import widget_registry
from orangecontrib.quorum.runner.workflow import Workflow
from orangecontrib.quorum.widgets import base

from .workflows import widget_named

PATIENCE_SECONDS = 120


class Source(OWWidget):
    name = "Source"

    class Outputs:
        value = Output("Value", object, auto_summary=False)


class TableSource(OWWidget):
    name = "Table Source"

    class Outputs:
        data = Output("Data", Table)


class Canvas(Workflow):
    """Raises on exit if any slot, paint event or job had a bug, which would only be printed."""

    def __init__(self, path: Path | None = None) -> None:
        self._raised: list[BaseException] = []
        self._hook = sys.excepthook
        sys.excepthook = lambda _kind, error, _traceback: self._raised.append(error)
        self._log = logging.getLogger(base.__name__)
        self._log.addFilter(self._note_bug)
        # Closing a widget makes its settings the defaults; note them before that happens.
        for description in widget_registry().widgets():
            widget_named(description.name)
        super().__init__(path)
        self._numbers = count(1)
        self._sources: dict[tuple[OWWidget, str, int], tuple[Source, SchemeLink]] = {}

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        sys.excepthook = self._hook
        self._log.removeFilter(self._note_bug)
        if self._raised:
            raise self._raised[0]

    def _note_bug(self, record: logging.LogRecord) -> bool:
        if record.exc_info and record.exc_info[1]:
            self._raised.append(record.exc_info[1])
        return True

    def add(self, name: str, **settings: Any) -> OWWidget:
        description, kind, defaults = widget_named(name)
        getattr(kind.settingsHandler, "global_contexts", []).clear()  # those of earlier canvases
        return self._create(description, deepcopy(defaults) | settings)

    def add_source(self, table: Table) -> OWWidget:
        source = self._create(WidgetDescription(**TableSource.get_widget_description()), {})
        source.Outputs.data.send(table)
        return source

    def _create(self, description: WidgetDescription, settings: dict[str, Any]) -> OWWidget:
        title = f"{description.name} {next(self._numbers)}"
        node = SchemeNode(description, title, (0, 0), settings)
        self.scheme.add_node(node)
        self.widgets.append((title, self.scheme.widget_for_node(node)))
        return self[title]

    def node(self, widget: OWWidget) -> SchemeNode:
        return self.scheme.widget_manager.node_for_widget(widget)

    def link(self, source: OWWidget, output: str, sink: OWWidget, port: str) -> SchemeLink:
        start, end = self.node(source), self.node(sink)
        link = SchemeLink(start, start.output_channel(output), end, end.input_channel(port))
        self.scheme.add_link(link)
        return link

    def drag(self, source: OWWidget, sink: OWWidget) -> SchemeLink:
        """The link that dragging makes, where Orange would not ask which one is meant."""
        start, end = self.node(source), self.node(sink)
        (output, port, weight), *others = self.scheme.propose_links(start, end)
        is_taken = port.single and self.scheme.find_links(sink_node=end, sink_channel=port)
        if is_taken or (others and others[0][2] == weight):
            raise ValueError(f"Dragging '{start.title}' to '{end.title}' makes no plain link.")
        return self.link(source, output.name, sink, port.name)

    def unlink(self, source: OWWidget, sink: OWWidget, output: str = "") -> None:
        """One link between the two: the only one, or the one from that output."""
        links = self.scheme.find_links(source_node=self.node(source), sink_node=self.node(sink))
        (link,) = (each for each in links if output in ("", each.source_channel.name))
        self.scheme.remove_link(link)

    def send(
        self, widget: OWWidget, port: str, value: Any, wait: bool = True, slot: int = 0
    ) -> None:
        """`slot` tells apart several links to one port."""
        key = (widget, port, slot)
        if key not in self._sources:
            source = self._create(WidgetDescription(**Source.get_widget_description()), {})
            self._sources[key] = source, self.link(source, "Value", widget, port)
        self._sources[key][0].Outputs.value.send(value)
        if wait:
            self.settle(PATIENCE_SECONDS)

    def feed(self, widget: OWWidget, inputs: dict[str, Any], wait: bool = True) -> OWWidget:
        for port, value in inputs.items():
            self.send(widget, port, value, wait=False)
        if wait:
            self.settle(PATIENCE_SECONDS)
        return widget

    def cut(self, widget: OWWidget, port: str, slot: int = 0) -> None:
        self.scheme.remove_link(self._sources.pop((widget, port, slot))[1])

    def remove(self, widget: OWWidget) -> None:
        self.scheme.remove_node(self.node(widget))
        self.widgets = [entry for entry in self.widgets if entry[1] is not widget]

    def out(self, widget: OWWidget, port: str) -> Any:
        return self.settle(PATIENCE_SECONDS).output_of(widget, port)

    def outputs(self, widget: OWWidget) -> dict[str, Any]:
        self.settle(PATIENCE_SECONDS)
        return {
            port.name: self.output_of(widget, port.name) for port in widget.get_signals("outputs")
        }

    def wait_for(self, condition: Callable[[], object]) -> None:
        for _ in range(100 * PATIENCE_SECONDS):
            if condition():
                return
            QTest.qWait(10)
        raise TimeoutError("The condition never came true.")
