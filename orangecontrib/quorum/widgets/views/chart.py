"""The common look of our charts."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QRect, QRectF, QSize, Qt
from AnyQt.QtGui import QColor, QPainter, QPalette
from AnyQt.QtWidgets import QGraphicsScene
from Orange.widgets.visualize.utils.plotutils import PlotWidget

from ...core.arrays import Array
from .drawing import Drawing, scene_of
from .theme import PRINT, Theme

PRINTED_SIZE = (680, 440)
CURVE_POINTS = 1_500
LEAST_PLOT_HEIGHT = 120


def percent_ticks(values: list[float], *_spacing: float) -> list[str]:
    return [f"{100 * value:.4g}%" for value in values]


def thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """A curve with about as many points as can be seen, and most where it moves most."""
    travelled = np.r_[0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y)))]
    steps = (travelled * CURVE_POINTS / (travelled[-1] or 1)).astype(int)
    kept = np.r_[np.unique(steps, return_index=True)[1], len(x) - 1]
    return x[kept], y[kept]


class Chart(PlotWidget):
    """A fixed view with its legend underneath, where it hides nothing. Subclasses `draw`."""

    def __init__(self, legend_columns: int = 0) -> None:
        self.content: Any = None
        self.pen_scale = 1.0  # lines are measured in the device's own pixels
        super().__init__(enableMenu=False)
        self.setAntialiasing(True)
        plot = self.getPlotItem()
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.layout.setContentsMargins(4, 10, 18, 4)
        for side in ("left", "bottom"):
            plot.getAxis(side).enableAutoSIPrefix(False)
            plot.getAxis(side).setStyle(hideOverlappingLabels=False)
        self.key = pg.LegendItem(colCount=legend_columns or 1, frame=False, horSpacing=12)
        if legend_columns:
            plot.layout.addItem(self.key, 4, 1, Qt.AlignHCenter)

    @property
    def theme(self) -> Theme:
        return Theme.of(self.palette())

    def display(self, content: Any) -> None:
        self.content = content
        self.getPlotItem().clear()
        self.key.clear()
        self.setBackground(self.theme.paper)  # saved images would otherwise have none
        self.key.setLabelTextColor(self.theme.ink)
        if content is not None:
            self.draw(content)
        # Older versions of pyqtgraph would give each row of the legend 50 pixels.
        self.key.setMaximumHeight(self.key.layout.effectiveSizeHint(Qt.MinimumSize).height())
        # A new entry sends the legend to the corner, and a printed chart gets no later layout.
        self.getPlotItem().layout.invalidate()
        self.getPlotItem().layout.activate()
        self.updateGeometry()

    def extend(self, content: Any) -> None:
        """More of the result that is on display, while it is being worked out."""
        self.display(content)

    def minimumSizeHint(self) -> QSize:
        """In a small window, the axes and the legend would leave no room for the plot itself."""
        needed = self.getPlotItem().layout.effectiveSizeHint(Qt.MinimumSize).toSize()
        return (needed + QSize(0, LEAST_PLOT_HEIGHT)).boundedTo(QSize(*PRINTED_SIZE))

    def picture(self) -> QGraphicsScene | None:
        """Drawn anew for print: on white, and of one size, whatever the window is like."""
        return None if self.content is None else scene_of([self.printed()])

    def printed(self) -> Drawing:
        return _Printed(type(self)(), self.content)

    def draw(self, content: Any) -> None:
        raise NotImplementedError

    def add(self, item: Any, name: str = "") -> Any:
        self.getPlotItem().addItem(item)
        if name:
            self.key.addItem(item, name)
        return item

    def line(
        self, x: Any, y: Any, colour: QColor, width: float, name: str = "", **style: Any
    ) -> Any:
        pen = pg.mkPen(colour, width=width * self.pen_scale, style=style.pop("style", Qt.SolidLine))
        return self.add(pg.PlotDataItem(x, y, pen=pen, antialias=True, **style), name)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and self.content is not None:
            self.display(self.content)


class _Printed:
    def __init__(self, chart: Chart, content: Any) -> None:
        self._chart, palette = chart, chart.palette()
        for role in (QPalette.Base, QPalette.Window):
            palette.setColor(role, PRINT.paper)
        for role in (QPalette.Text, QPalette.WindowText):
            palette.setColor(role, PRINT.ink)
        chart.setPalette(palette)
        chart.setFixedSize(*PRINTED_SIZE)
        chart.display(content)
        for _ in range(2):  # axes find their widths as they are first painted
            chart.grab()

    def width(self) -> int:
        return PRINTED_SIZE[0]

    def height(self, _width: int) -> int:
        return PRINTED_SIZE[1]

    def paint(self, painter: QPainter, rect: QRect, _theme: Theme) -> None:
        self._chart.pen_scale = painter.device().devicePixelRatioF()
        self._chart.display(self._chart.content)
        self._chart.scene().render(painter, QRectF(rect), self._chart.sceneRect())
