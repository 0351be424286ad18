"""The decision map: the plane coloured by the call, and the rows on top of it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import repeat
from math import ceil, isqrt

import numpy as np
from AnyQt.QtCore import QPoint, QPointF, QRect, QRectF, Qt, Signal
from AnyQt.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from AnyQt.QtWidgets import QRubberBand, QWidget
from Orange.data import Variable

from ...core.arrays import Array
from ...data.names import UNKNOWN
from ...predictions.decision import Refusal
from ...studies.decision_map import Frame
from .drawing import CENTRE, GAP, RIGHT, line_height, round_values, text_width, write
from .theme import AMBER, WHITE, Theme, blend

UNKNOWN_COLOUR, UNFAMILIAR_COLOUR = blend(WHITE, AMBER, 0.65), QColor("#d4d4d4")
INK = QColor("#202020")
MOST_CLASSES_NAMED = 8
WRONG = "wrong"
RADIUS = 3.5
# Room for the largest symbol, the ring of a selected row.
STAMP_RADIUS = 9
# How much of a class's colour a call has where it is a toss-up, and where it is certain.
TINTS = 0.08, 0.45

Symbol = Callable[[QPainter, QPointF], None]


class PlanePlot:
    def __init__(self, frame: Frame, boundaries: bool, selected: Array) -> None:
        self.frame, self.selected, plane = frame, selected, frame.plane
        target, truth = plane.table.domain.class_var, plane.planned.classes
        values = [value.strip() for value in target.values]
        self._colours = [QColor(*map(int, target.colors[values.index(n)])) for n in truth.names]
        self._picture = self._coloured(boundaries)
        places = np.array(plane.table.X[frame.drawn_rows])
        categorical = np.array([column.is_discrete for column in plane.table.domain.attributes])
        places += np.random.default_rng(0).uniform(-0.15, 0.15, places.shape) * categorical
        self._places = (places - plane.ends[0]) / (plane.ends[1] - plane.ends[0])

    def _coloured(self, boundaries: bool) -> QImage:
        votes, side = self.frame.area, isqrt(len(self.frame.area))
        codes = np.where(votes.vetoes == Refusal.UNFAMILIAR, UNKNOWN - 1, votes.calls)
        colours = [*self._colours, UNFAMILIAR_COLOUR, UNKNOWN_COLOUR]
        inks = 255 - np.array([each.getRgb()[:3] for each in colours], np.float32)
        even = 1 / len(self._colours)
        sureness = (votes.mean_outputs[np.arange(len(codes)), votes.leaders] - even) / (1 - even)
        strengths = np.where(codes < 0, 1, np.interp(sureness, (0, 1), TINTS))
        pixels = (255 - inks[codes] * strengths[:, None]).astype(np.uint8).reshape(side, side, 3)
        # Stripes tell the two kinds of Unknown from the classes, also without colour.
        stripes = np.add.outer(np.arange(side), np.arange(side)) % (side // 30) == 0
        pixels[stripes & (codes == UNKNOWN - 1).reshape(side, side)] = 245
        if boundaries:
            choices = votes.outputs.argmax(axis=2).reshape(-1, side, side)
            edges = (choices[:, 1:, 1:] != choices[:, :-1, 1:]) | (
                choices[:, 1:, 1:] != choices[:, 1:, :-1]
            )
            familiar = (codes != UNKNOWN - 1).reshape(side, side)[1:, 1:]
            shown = pixels[1:, 1:]
            shown -= shown // 3 * (edges.any(axis=0) & familiar)[:, :, None]
        return QImage(pixels.tobytes(), side, side, 3 * side, QImage.Format_RGB888).copy()

    def width(self) -> int:
        return 38 * line_height()

    def height(self, width: int) -> int:
        return width - 2 * line_height()

    def area_in(self, rect: QRect) -> QRect:
        return rect.adjusted(
            text_width("-0.00000") + GAP, line_height() + 2, -GAP, -5 * line_height()
        )

    def positions(self, area: QRect) -> Array:
        corner, size = [area.left(), area.bottom()], [area.width(), -area.height()]
        return np.asarray(corner + self._places * size)

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        area, frame = self.area_in(rect), self.frame
        painter.setRenderHints(QPainter.SmoothPixmapTransform | QPainter.Antialiasing)
        painter.drawImage(area, self._picture)
        positions, classes = self.positions(area), len(self._colours)
        marks = [
            partial(_mark, colour=colour, held_out=held_out)
            for held_out in (False, True)
            for colour in self._colours
        ]
        kinds = frame.plane.planned.classes.values[frame.drawn_rows]
        kinds = kinds + classes * (np.arange(len(kinds)) >= frame.rows)
        _scatter(painter, positions, marks, kinds.tolist())
        _scatter(painter, positions[self.selected], [_ring], repeat(0))
        _scatter(painter, positions[frame.wrong], [partial(_cross, colour=INK)], repeat(0))
        self._paint_axes(painter, rect, area, theme)
        self._paint_legend(
            painter,
            rect.adjusted(area.left() - rect.left(), rect.height() - 2 * line_height() - 4, 0, 0),
            theme,
        )

    def _paint_axes(self, painter: QPainter, rect: QRect, area: QRect, theme: Theme) -> None:
        plane, line, grey = self.frame.plane, line_height(), theme.shade(0.7)
        (across, up), (low, high) = plane.table.domain.attributes, plane.ends
        below = QRect(area.left(), area.bottom() + 2, area.width(), line)
        beside = QRect(rect.left(), area.top(), area.left() - rect.left() - GAP, line)
        write(painter, below.translated(0, line), f"{across.name} →", theme.ink, CENTRE, bold=True)
        write(
            painter,
            QRect(area.left(), rect.top(), area.width(), line),
            f"↑ {up.name}",
            theme.ink,
            bold=True,
        )
        for axis, column in enumerate((across, up)):
            for value, text in _ticks(column, low[axis], high[axis]):
                share = (value - low[axis]) / (high[axis] - low[axis])
                if axis == 0:
                    left = round(area.left() + share * area.width()) - 2 * line
                    write(painter, QRect(left, below.top(), 4 * line, line), text, grey, CENTRE)
                else:
                    down = round((1 - share) * area.height()) - line // 2
                    write(painter, beside.translated(0, down), text, grey, RIGHT)

    def _paint_legend(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        line, names = line_height(), self.frame.plane.planned.classes.names
        classes = list(zip(names, self._colours, strict=True))[:MOST_CLASSES_NAMED]
        others = [("training row", None), ("held-out row", None), (WRONG, None)]
        others += [("Unknown", UNKNOWN_COLOUR), ("unfamiliar", UNFAMILIAR_COLOUR)]
        for row, entries in enumerate((classes, others)):
            left, top = rect.left(), rect.top() + row * (line + 2)
            for place, (name, colour) in enumerate(entries):
                swatch = QRect(left, top + 2, line - 4, line - 4)
                if name == WRONG and colour is None:
                    _cross(painter, QRectF(swatch).center(), theme.ink)
                elif colour is None:
                    _mark(painter, QRectF(swatch).center(), theme.shade(0.5), bool(place))
                else:
                    painter.fillRect(swatch, colour)
                width = min(text_width(name, bold=False), rect.width() // len(entries) - line)
                write(painter, QRect(left + line, top, width, line), name, theme.ink)
                left += width + line + 2 * GAP


def _ticks(column: Variable, low: float, high: float) -> list[tuple[float, str]]:
    if column.is_discrete:
        names = list(enumerate(column.values))[:: -(-len(column.values) // 8)]
        return [(code, name) for code, name in names if low < code < high]
    values = round_values(low, high)
    return [(value, column.str_val(value) if column.is_time else f"{value:g}") for value in values]


def _scatter(
    painter: QPainter, positions: Array, symbols: Sequence[Symbol], kinds: Iterable[int]
) -> None:
    """A screen gets copies of one small picture of each symbol, which is many times quicker.

    A saved image gets the shapes themselves.
    """
    places = zip(kinds, positions.tolist(), strict=False)
    if not isinstance(painter.device(), QWidget):
        for kind, (x, y) in places:
            symbols[kind](painter, QPointF(x, y))
        return
    ratio = painter.device().devicePixelRatioF()
    stamps = [_stamp(symbol, ratio) for symbol in symbols]
    for kind, (x, y) in places:
        painter.drawPixmap(round(x) - STAMP_RADIUS, round(y) - STAMP_RADIUS, stamps[kind])


def _stamp(symbol: Symbol, ratio: float) -> QPixmap:
    side = ceil(2 * STAMP_RADIUS * ratio)
    stamp = QPixmap(side, side)
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(Qt.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.Antialiasing)
        symbol(painter, QPointF(STAMP_RADIUS, STAMP_RADIUS))
    return stamp


def _ring(painter: QPainter, centre: QPointF) -> None:
    painter.setPen(QPen(INK, 2))
    painter.setBrush(Qt.NoBrush)
    painter.drawEllipse(centre, RADIUS + 4, RADIUS + 4)


def _mark(painter: QPainter, centre: QPointF, colour: QColor, held_out: bool) -> None:
    if held_out:
        painter.setPen(QPen(colour.darker(130), 2))
        painter.setBrush(WHITE)
        painter.drawRect(QRectF(centre.x() - RADIUS, centre.y() - RADIUS, 2 * RADIUS, 2 * RADIUS))
    else:
        painter.setPen(QPen(INK, 0.8))
        painter.setBrush(colour)
        painter.drawEllipse(centre, RADIUS, RADIUS)


def _cross(painter: QPainter, centre: QPointF, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.3))
    for arm in (QPointF(RADIUS + 2, RADIUS + 2), QPointF(RADIUS + 2, -RADIUS - 2)):
        painter.drawLine(centre - arm, centre + arm)


class PlaneView(QWidget):
    """Click a point or drag a box. Shift or Ctrl adds to the selection."""

    selection_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__(minimumWidth=360, minimumHeight=320)
        self.plot: PlanePlot | None = None
        self._band, self._start = QRubberBand(QRubberBand.Rectangle, self), QPoint()

    def display(self, plot: PlanePlot | None) -> None:
        self.plot = plot
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.plot is not None:
            with QPainter(self) as painter:
                self.plot.paint(painter, self.rect(), Theme.of(self.palette()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start = event.pos()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._band.setGeometry(QRect(self._start, event.pos()).normalized())
        self._band.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._band.hide()
        if (plot := self.plot) is None:
            return
        corners = np.array([(each.x(), each.y()) for each in (self._start, event.pos())])
        places = plot.positions(plot.area_in(self.rect()))
        inside = (
            (places >= corners.min(axis=0) - RADIUS) & (places <= corners.max(axis=0) + RADIUS)
        ).all(axis=1)
        adding = bool(event.modifiers() & (Qt.ShiftModifier | Qt.ControlModifier))
        self.selection_changed.emit(inside | (plot.selected & adding))
