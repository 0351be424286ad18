"""A workflow that runs through Orange's own signal manager."""

import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from AnyQt.QtCore import QEvent
from AnyQt.QtTest import QTest
from Orange.widgets.widget import OWWidget
from orangecanvas import config
from orangecanvas.scheme import readwrite
from orangewidget.utils.signals import LazyValue

from .application import application, widget_registry

# Before orange-canvas-core 0.2.11, Orange has no restricted way to read pickled settings.
LOADING: dict[str, Any] = (
    {"pickle_fallback": readwrite.PickleFallback.RESTRICTED}
    if hasattr(readwrite, "PickleFallback")
    else {}
)
POLL_MILLISECONDS = 10
# Some stock widgets start their work from a timer, so one quiet moment proves nothing.
QUIET_POLLS = 8


class Workflow:
    """Use in a `with` block. `workflow[title]` is the widget of the node with that title."""

    def __init__(self, path: Path | None) -> None:
        application()
        self.scheme = config.default.workflow_constructor()
        self.scheme.signal_manager.pause()
        if path is not None:
            self.scheme.set_runtime_env("basedir", str(path.parent.resolve()))
            with path.open("rb") as stream:
                self.scheme.load_from(stream, registry=widget_registry(), **LOADING)
        self.widgets = [
            (node.title, self.scheme.widget_for_node(node)) for node in self.scheme.nodes
        ]
        self.scheme.signal_manager.resume()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        application().sendEvent(self.scheme, QEvent(QEvent.Close))
        application().sendPostedEvents(None, QEvent.DeferredDelete)

    def __getitem__(self, title: str) -> OWWidget:
        return dict(self.widgets)[title]

    def settle(self, seconds: float = 600) -> Self:
        """Wait until no widget has anything left to do."""
        manager = self.scheme.signal_manager
        checks: list[Callable[[], Any]] = [
            manager.has_pending,
            manager.active_nodes,
            manager.blocking_nodes,
            manager.invalidated_nodes,
        ]
        deadline, quiet = time.monotonic() + seconds, 0
        while quiet < QUIET_POLLS:
            if time.monotonic() > deadline:
                raise TimeoutError(f"The workflow was still running after {seconds:g} seconds.")
            QTest.qWait(POLL_MILLISECONDS)
            quiet = 0 if any(check() for check in checks) else quiet + 1
        return self

    def output(self, title: str, port: str) -> Any:
        return self.output_of(self[title], port)

    def output_of(self, widget: OWWidget, port: str) -> Any:
        node = self.scheme.widget_manager.node_for_widget(widget)
        link = SimpleNamespace(source_node=node, source_channel=node.output_channel(port))
        values = self.scheme.signal_manager.link_contents(link).values()
        value: Any = next(iter(values), None)
        return value.get_value() if LazyValue.is_lazy(value) else value

    def messages(self, group: str) -> list[str]:
        """All widgets' messages of one group: "Error", "Warning" or "Information"."""
        return [
            f"{title}: {message}"
            for title, widget in self.widgets
            for message in getattr(widget, group).active
        ]
