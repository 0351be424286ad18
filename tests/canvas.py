"""Real widgets on a real canvas, with inputs that a test can set."""

import sys
from copy import deepcopy

from AnyQt.QtTest import QTest
from Orange.widgets.widget import Output, OWWidget
from orangecanvas.registry import WidgetDescription
from orangecanvas.scheme import SchemeLink, SchemeNode

from orangecontrib.quorum.runner.application import widget_registry
from orangecontrib.quorum.runner.workflow import Workflow
from tools.workflows import widget_named


class Source(OWWidget):
    name = "Source"

    class Outputs:
        value = Output("Value", object, auto_summary=False)


class Canvas(Workflow):
    """Fails the test if any slot or paint event raises, which Qt would only print."""

    def __init__(self, path=None):
        self._hook, self.raised = sys.excepthook, []
        sys.excepthook = lambda _kind, error, _traceback: self.raised.append(error)
        # Closing a widget makes its settings the defaults; note them before any lesson does.
        for description in widget_registry().widgets():
            widget_named(description.name)
        super().__init__(path)
        self._sources = {}

    def __exit__(self, *error):
        super().__exit__(*error)
        sys.excepthook = self._hook
        if self.raised:
            raise self.raised[0]

    def add(self, name, **settings):
        description, _, defaults = widget_named(name)
        return self._create(description, deepcopy(defaults) | settings)

    def _create(self, description, settings):
        node = SchemeNode(description, f"{description.name} {len(self.widgets)}", (0, 0), settings)
        self.scheme.add_node(node)
        self.widgets.append((node.title, self.scheme.widget_for_node(node)))
        return self.widgets[-1][1]

    def node(self, widget):
        return self.scheme.widget_manager.node_for_widget(widget)

    def link(self, source, output, sink, port):
        ends = self.node(source), self.node(sink)
        link = SchemeLink(
            ends[0], ends[0].output_channel(output), ends[1], ends[1].input_channel(port)
        )
        self.scheme.add_link(link)
        return link

    def send(self, widget, port, value, wait=True, slot=0):
        key = (widget, port, slot)
        if key not in self._sources:
            source = self._create(WidgetDescription(**Source.get_widget_description()), {})
            self._sources[key] = source, self.link(source, "Value", widget, port)
        self._sources[key][0].Outputs.value.send(value)
        if wait:
            self.settle(60)

    def feed(self, widget, inputs, wait=True):
        for port, value in inputs.items():
            self.send(widget, port, value, wait=False)
        if wait:
            self.settle(60)
        return widget

    def cut(self, widget, port, slot=0):
        self.scheme.remove_link(self._sources.pop((widget, port, slot))[1])

    def remove(self, widget):
        self.scheme.remove_node(self.node(widget))
        self.widgets = [entry for entry in self.widgets if entry[1] is not widget]

    def out(self, widget, port):
        return self.settle(60).output(self.node(widget).title, port)

    def outputs(self, widget):
        self.settle(60)
        title = self.node(widget).title
        return {port.name: self.output(title, port.name) for port in widget.get_signals("outputs")}

    def wait_for(self, condition):
        for _ in range(6000):
            if condition():
                return
            QTest.qWait(10)
        raise TimeoutError


def said(widget, group="Error"):
    return " ".join(map(str, getattr(widget, group).active))


def choose(combo, text):
    index = combo.findText(text)
    assert index >= 0, text
    combo.setCurrentIndex(index)
    combo.activated[int].emit(index)


def report_of(widget):
    widget.create_report_html()
    return widget.report_html


def settings_of(widget):
    return widget.settingsHandler.pack_data(widget)
