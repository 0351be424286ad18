"""What the plot and the matrix share: they show rows, and send on those that are selected."""

from collections.abc import Callable
from functools import cache
from typing import Any

from AnyQt.QtWidgets import QGraphicsScene
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import create_annotated_table
from orangewidget.utils.signals import LazyValue

from ..core.arrays import Array
from .base import QuorumWidget
from .views.drawing import Drawing, scene_of


class ViewerWidget(QuorumWidget, openclass=True):  # type: ignore[call-arg]
    graph_name = "picture"

    auto_send = Setting(True)

    def drawings(self) -> list[Drawing]:
        """What Save Image and Report show, top to bottom."""
        raise NotImplementedError

    @property
    def picture(self) -> QGraphicsScene | None:
        drawings = self.drawings()
        return scene_of(drawings) if drawings else None


def send_rows(widget: Any, make_table: Callable[[], Table], length: int, rows: Array) -> LazyValue:
    """Tables are built only when a link wants them, so that a click stays quick."""
    table = cache(make_table)
    selected = LazyValue[Table](lambda: table()[rows], length=len(rows))
    annotated = LazyValue[Table](lambda: create_annotated_table(table(), rows), length=length)
    widget.Outputs.selected_data.send(selected if len(rows) else None)
    widget.Outputs.annotated_data.send(annotated)
    return LazyValue[Table](table, length=length)
