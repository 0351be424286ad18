"""A drawing paints itself the same way on screen, in a report and in a saved image."""

import math
from collections.abc import Sequence
from html import escape
from typing import Any, Protocol

from AnyQt.QtCore import QRect, QRectF, QSize, Qt
from AnyQt.QtGui import QColor, QFont, QFontInfo, QFontMetrics, QPainter, QPaintEvent
from AnyQt.QtWidgets import QApplication, QGraphicsItem, QGraphicsScene, QSizePolicy, QWidget

from .theme import PRINT, Theme

LEFT = Qt.AlignLeft | Qt.AlignVCenter
RIGHT = Qt.AlignRight | Qt.AlignVCenter
CENTRE = Qt.AlignCenter
GAP = 6


class Drawing(Protocol):
    def width(self) -> int:
        """The width that it would like."""

    def height(self, width: int) -> int: ...

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None: ...


def round_values(low: float, high: float, most_steps: int = 7) -> list[float]:
    """For an axis: the multiples of 1, 2 or 5 times a power of ten that lie between its ends."""
    least = (high - low) / most_steps
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least)
    first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
    return [step * place for place in range(first, last + 1)]


def line_height() -> int:
    return int(QFontMetrics(QApplication.font()).height())


def _font(bold: bool) -> QFont:
    font = QFont(QApplication.font())
    font.setBold(bold)
    return font


def text_width(text: str, bold: bool = True) -> int:
    return int(QFontMetrics(_font(bold)).horizontalAdvance(text)) + 2


def write(
    painter: QPainter, rect: QRect, text: str, colour: QColor, align: Any = LEFT, bold: bool = False
) -> None:
    """One line of plain text, shortened in the middle, where long names are most alike."""
    font = _font(bold)
    painter.setFont(font)
    painter.setPen(colour)
    shown = QFontMetrics(font).elidedText(text, Qt.ElideMiddle, rect.width())
    painter.drawText(rect, int(align) | int(Qt.TextSingleLine), shown)


def tooltip(lines: Sequence[str]) -> str:
    """Qt guesses whether a tooltip is HTML, so it is always made HTML, with the text escaped."""
    return f'<p style="white-space:pre">{"<br>".join(map(escape, lines))}</p>'


class Paragraph:
    # Its letters' size beside the usual, and how far its ink is from the paper.
    size = strength = 1.0
    bold = False

    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def _font(self) -> QFont:
        font = _font(self.bold)
        font.setPointSizeF(self.size * QFontInfo(font).pointSizeF())
        return font

    def width(self) -> int:
        return min(text_width(self.text), 30 * line_height())

    def height(self, width: int) -> int:
        metrics = QFontMetrics(self._font)
        return int(metrics.boundingRect(0, 0, width, 0, int(Qt.TextWordWrap), self.text).height())

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        painter.setFont(self._font)
        painter.setPen(theme.shade(self.strength))
        painter.drawText(rect, int(Qt.TextWordWrap), self.text)


class SmallPrint(Paragraph):
    size, strength = 0.85, 0.7


class Lead(Paragraph):
    """The answer that a window opens with."""

    bold = True


def led(lines: Sequence[str]) -> list[Paragraph]:
    return [*map(Lead, lines[:1]), *map(Paragraph, lines[1:])]


class Stack:
    def __init__(self, drawings: Sequence[Drawing]) -> None:
        self.drawings = drawings

    def width(self) -> int:
        return max((drawing.width() for drawing in self.drawings), default=0)

    def height(self, width: int) -> int:
        return max(0, sum(drawing.height(width) + GAP for drawing in self.drawings) - GAP)

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        top = rect.top()
        for drawing in self.drawings:
            height = drawing.height(rect.width())
            painter.save()
            drawing.paint(painter, QRect(rect.left(), top, rect.width(), height), theme)
            painter.restore()
            top += height + GAP


class DrawingView(QWidget):
    """Shows drawings one under another, and takes the height that they need."""

    def __init__(self) -> None:
        super().__init__()
        self.stack = Stack([])
        self.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)

    def display(self, *drawings: Drawing) -> None:
        self.stack = Stack(drawings)
        self._fit()
        self.update()

    def prompt(self, text: str, shown: bool) -> None:
        """Clears the view, and asks for what is missing if anything is."""
        if shown:
            self.display(Paragraph(text))
        else:
            self.display()

    def _fit(self) -> None:
        self.setFixedHeight(self.stack.height(max(self.width(), 200 if self.isVisible() else 500)))

    def sizeHint(self) -> QSize:
        return QSize(self.stack.width(), self.height())

    def showEvent(self, _event: object) -> None:
        self._fit()

    def resizeEvent(self, _event: object) -> None:
        self._fit()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.stack.paint(painter, self.rect(), Theme.of(self.palette()))


class _Sheet(QGraphicsItem):
    def __init__(self, stack: Stack) -> None:
        super().__init__()
        self._stack = stack
        self._rect = QRect(0, 0, stack.width(), stack.height(stack.width()))

    def boundingRect(self) -> QRectF:
        return QRectF(self._rect)

    def paint(self, painter: QPainter, *_options: object) -> None:
        self._stack.paint(painter, self._rect, PRINT)


def scene_of(drawings: Sequence[Drawing]) -> QGraphicsScene:
    """For Orange's image writers and reports; always on white."""
    scene = QGraphicsScene()
    scene.setBackgroundBrush(PRINT.paper)
    scene.addItem(_Sheet(Stack(drawings)))
    return scene
