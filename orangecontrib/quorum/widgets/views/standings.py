"""Learners' scores with their intervals, a row for each."""

import numpy as np
from AnyQt.QtCore import QPointF, QRect, Qt, Signal
from AnyQt.QtGui import QMouseEvent, QPainter, QPen

from ...studies.compare import Standings
from .drawing import CENTRE, GAP, RIGHT, DrawingView, line_height, text_width, write
from .theme import BLUE, Theme, held_out_colour, held_out_label, translucent

# An interval is cut off at so many times the worst score's distance from perfect.
LONGEST_REACH = 4


def _row_height() -> int:
    return 2 * line_height() + GAP


class StandingsPlot:
    """Learners keep the order of their links. A score that has leaked gets no judgement."""

    def __init__(self, standings: Standings, chosen: int | None = None) -> None:
        self.standings, self.chosen = standings, chosen
        lows, highs = zip(*standings.intervals, strict=True)
        ends = np.array([min(lows), max(highs)])
        if (perfect := standings.metric.perfect) is not None:
            reach = LONGEST_REACH * np.abs(standings.scores - perfect).max()
            ends = ends.clip(perfect - reach, perfect + reach)
        self._ends = ends[0], max(ends[1], ends[0] + 1e-9 * (abs(ends[0]) or 1))

    def width(self) -> int:
        return 44 * line_height()

    def height(self, _width: int) -> int:
        return len(self.standings.names) * _row_height() + 2 * line_height()

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        standings, line, (least, most) = self.standings, line_height(), self._ends
        figures = max(text_width(standings.score_text(at)) for at in range(len(standings.names)))
        left, length = rect.left() + 6 * GAP, rect.width() - figures - 10 * GAP

        def x_of(score: float) -> float:
            return float(left + length * np.clip((score - least) / (most - least), 0, 1))

        painter.setRenderHint(QPainter.Antialiasing)
        colour, best = held_out_colour(standings.leaks), x_of(standings.scores[standings.best])
        for at, name in enumerate(standings.names):
            row = QRect(rect.left(), rect.top() + at * _row_height(), rect.width(), _row_height())
            if at == self.chosen:
                painter.fillRect(row, translucent(BLUE, 0.15))
            upper = QRect(row.left() + GAP, row.top() + 2, row.width() - 2 * GAP, line)
            gap = "" if standings.leaks else standings.gap_text(at)
            write(painter, upper, gap, theme.ink, RIGHT, bold=at == standings.best)
            title = upper.adjusted(0, 0, -text_width(gap, bold=False) - 2 * GAP, 0)
            write(painter, title, name, theme.ink, bold=True)
            write(painter, upper.translated(0, line), standings.score_text(at), theme.ink, RIGHT)
            y, (low, high) = upper.bottom() + line / 2, standings.intervals[at]
            painter.setPen(QPen(theme.shade(0.5), 1, Qt.DotLine))
            painter.drawLine(QPointF(best, y - line / 2), QPointF(best, y + line / 2))
            painter.setPen(QPen(colour, 2.5))
            painter.drawLine(QPointF(x_of(low), y), QPointF(x_of(high), y))
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(x_of(standings.scores[at]), y), 4, 4)
        top = rect.top() + len(standings.names) * _row_height()
        painter.fillRect(left, top, length, 1, theme.shade(0.5))
        for step in range(5):
            score = least + (most - least) * step / 4
            label = QRect(round(x_of(score)) - 6 * GAP, top + 2, 12 * GAP, line)
            write(painter, label, standings.metric.text(score), theme.shade(0.7), CENTRE)
        title = (
            held_out_label(f"Held-out {standings.metric.name}", standings.leaks)
            + ", with 95% intervals"
        )
        write(painter, QRect(left, top + line, length, line), title, theme.ink, CENTRE)


class StandingsView(DrawingView):
    clicked = Signal(int)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(event.pos().y() // _row_height())
