"""What the widgets share that show predictions, and send on the rows that are selected."""

from collections.abc import Callable
from functools import cache
from typing import Any

from AnyQt.QtWidgets import QComboBox, QGraphicsScene
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import create_annotated_table
from orangewidget.utils.signals import LazyValue

from ..core.arrays import Array
from ..predictions.results import learner_names
from ..studies.stock_results import ResultsSource
from .base import QuorumWidget
from .controls import offer
from .views.drawing import Drawing, scene_of
from .workflow_graph import results_source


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


def chosen_learner(
    widget: Any, choice: QComboBox, results: Results
) -> tuple[int, ResultsSource | None]:
    """Offers the results' learners. Gives the widget's pick, or the first, and its source."""
    names = learner_names(results)
    index = widget.learner_index if widget.learner_index < len(names) else 0
    offer(choice, dict(enumerate(names)), index)
    return index, results_source(widget, names, index)
