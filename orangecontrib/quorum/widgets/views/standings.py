"""Scores with their intervals, a row for each learner or subgroup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from AnyQt.QtCore import QPointF, QRect, Qt, Signal
from AnyQt.QtGui import QMouseEvent, QPainter, QPen

from ...scores.figures import Estimate
from ...studies.compare import Standings
from .drawing import CENTRE, GAP, RIGHT, DrawingView, line_height, round_values, text_width, write
from .theme import BLUE, Theme, held_out_colour, held_out_label, translucent

# An interval is cut off at so many times the worst score's distance from perfect.
LONGEST_REACH = 4


def _row_height() -> int:
    return 2 * line_height() + GAP


@dataclass(frozen=True)
class IntervalRow:
    name: str
    estimate: Estimate
    remark: str = ""
    stands_out: bool = False


@dataclass(frozen=True)
class IntervalPlot:
    """A forest plot. A dotted line marks the `reference`, and the `chosen` row is shaded."""

    rows: Sequence[IntervalRow]
    text: Callable[[float], str]
    title: str
    reference: float
    leaks: bool
    perfect: float | None = None
    chosen: int | None = None

    @property
    def _ends(self) -> tuple[float, float]:
        known = [row.estimate for row in self.rows if not np.isnan(row.estimate.value)]
        marks = np.nan_to_num([self.reference, *(end for e in known for end in (e.low, e.high))])
        ends = np.array([marks.min(), marks.max()])
        if self.perfect is not None and known:
            reach = LONGEST_REACH * max(abs(each.value - self.perfect) for each in known)
            ends = ends.clip(self.perfect - reach, self.perfect + reach)
        return ends[0], max(ends[1], ends[0] + 1e-9 * (abs(ends[0]) or 1))

    def _ticks(self) -> list[float]:
        """Fewer on a short axis, where neighbours would round to the same label."""
        for steps in (7, 3, 2):
            ticks = round_values(*self._ends, steps)
            if len(set(map(self.text, ticks))) == len(ticks):
                return ticks
        return ticks[:1]

    def width(self) -> int:
        return 44 * line_height()

    def height(self, _width: int) -> int:
        return len(self.rows) * _row_height() + 2 * line_height()

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        line, (least, most), colour = line_height(), self._ends, held_out_colour(self.leaks)
        figures = max(text_width(row.estimate.text(self.text)) for row in self.rows)
        left, length = rect.left() + 6 * GAP, rect.width() - figures - 10 * GAP

        def at(score: float, y: float) -> QPointF:
            return QPointF(left + length * np.clip((score - least) / (most - least), 0, 1), y)

        painter.setRenderHint(QPainter.Antialiasing)
        for place, row in enumerate(self.rows):
            top, own = rect.top() + place * _row_height(), row.estimate
            if place == self.chosen:
                shade = translucent(BLUE, 0.15)
                painter.fillRect(rect.left(), top, rect.width(), _row_height(), shade)
            upper = QRect(rect.left() + GAP, top + 2, rect.width() - 2 * GAP, line)
            write(painter, upper, row.remark, theme.ink, RIGHT, bold=row.stands_out)
            title = upper.adjusted(0, 0, -text_width(row.remark, bold=False) - 2 * GAP, 0)
            write(painter, title, row.name, theme.ink, bold=True)
            write(painter, upper.translated(0, line), own.text(self.text), theme.ink, RIGHT)
            if np.isnan(own.value):
                continue
            y = upper.bottom() + line / 2
            painter.setPen(QPen(theme.shade(0.6), 1.5, Qt.DotLine))
            painter.drawLine(at(self.reference, y - line / 2), at(self.reference, y + line / 2))
            painter.setPen(QPen(colour, 2.5))
            painter.drawLine(at(own.low, y), at(own.high, y))
            painter.setBrush(colour)
            painter.drawEllipse(at(own.value, y), 4, 4)
        top = rect.top() + len(self.rows) * _row_height()
        painter.fillRect(left, top, length, 1, theme.shade(0.5))
        for score in self._ticks():
            label = QRect(round(at(score, 0).x()) - 6 * GAP, top + 2, 12 * GAP, line)
            write(painter, label, self.text(score), theme.shade(0.7), CENTRE)
        write(
            painter,
            QRect(rect.left(), top + line, rect.width(), line),
            self.title,
            theme.ink,
            CENTRE,
        )


def standings_plot(standings: Standings, chosen: int | None = None) -> IntervalPlot:
    """Learners keep the order of their links. A score that has leaked gets no judgement."""
    metric, leaks, alone = standings.metric, standings.leaks, len(standings.names) == 1
    rows = [
        IntervalRow(name, own, "" if leaks else standings.gap_text(at), at == standings.best)
        for at, (name, own) in enumerate(zip(standings.names, standings.estimates, strict=True))
    ]
    title = f"{held_out_label(f'Held-out {metric.name}', leaks)}, with 95% intervals"
    reference = standings.baseline if alone else standings.scores[standings.best]
    if alone:
        title += f". Dotted: guessing, {metric.text(reference)}"
    return IntervalPlot(rows, metric.text, title, reference, leaks, metric.perfect, chosen)


class IntervalView(DrawingView):
    clicked = Signal(int)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(event.pos().y() // _row_height())
