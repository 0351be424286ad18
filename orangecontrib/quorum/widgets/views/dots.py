"""Scores on shuffled labels, as dots."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from AnyQt.QtCore import QPointF, QRect, Qt
from AnyQt.QtGui import QPainter, QPen

from ...studies.shuffle_test import ShuffledScores
from .drawing import CENTRE, GAP, LEFT, RIGHT, line_height, text_width, write
from .theme import Theme, held_out_colour, translucent


class ShuffledScoresPlot:
    def __init__(self, shuffled: Sequence[ShuffledScores]) -> None:
        self.shuffled = shuffled

    def width(self) -> int:
        return 40 * line_height()

    def height(self, _width: int) -> int:
        return len(self.shuffled) * (2 * line_height() + 2 * GAP) + 2 * line_height()

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        line, top = line_height(), rect.top()
        left, length = rect.left() + 4 * GAP, rect.width() - 8 * GAP
        painter.setRenderHint(QPainter.Antialiasing)
        for scores in self.shuffled:
            title = QRect(rect.left(), top, rect.width(), line)
            write(painter, title, scores.text, theme.ink, RIGHT, bold=scores.leaks)
            write(
                painter,
                title.adjusted(0, 0, -text_width(scores.text), 0),
                scores.title,
                theme.ink,
                bold=True,
            )
            painter.fillRect(left, top + line + 2, length, line, theme.shade(0.1))
            y, chance = top + 1.5 * line + 2, left + length * scores.chance
            painter.setPen(QPen(theme.ink, 2))
            painter.drawLine(QPointF(chance, y - line / 2), QPointF(chance, y + line / 2))
            painter.setPen(Qt.NoPen)
            painter.setBrush(translucent(held_out_colour(scores.leaks), 0.7))
            for score in scores.scores:
                painter.drawEllipse(QPointF(left + length * max(score, 0), y), 5, 5)
            top += 2 * line + 2 * GAP
        of_classes = [bool(scores.chance) for scores in self.shuffled]
        for step in range(5):
            label = QRect(left + length * step // 4 - 4 * GAP, top - GAP, 8 * GAP, line)
            tick = f"{25 * step}%" if any(of_classes) else f"{step / 4:g}" if step else "≤ 0"
            write(painter, label, tick, theme.shade(0.7), CENTRE)
        axis = "Balanced accuracy" if all(of_classes) else "Score" if any(of_classes) else "R²"
        caption = f"{axis} on shuffled labels. A dot is one shuffle, and the line is chance."
        write(painter, QRect(left, top + line - GAP, length, line), caption, theme.ink, CENTRE)


class AccuracyDots:
    """Accuracies as stacked dots, from 0 to 100%."""

    def __init__(self, scores: Sequence[float]) -> None:
        self.scores = scores

    def width(self) -> int:
        return 16 * line_height()

    def height(self, _width: int) -> int:
        return 6 * line_height()

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        line, stacks = line_height(), Counter[int]()
        title = f"{len(self.scores)} scores so far; their mean is {fmean(self.scores):.0%}"
        write(painter, QRect(rect.left(), rect.top(), rect.width(), line), title, theme.ink)
        axis = QRect(rect.left() + GAP, rect.bottom() - line, rect.width() - 2 * GAP, line)
        painter.fillRect(axis.left(), axis.top(), axis.width(), 1, theme.shade(0.5))
        for text, align in (("0%", LEFT), ("50%", CENTRE), ("100%", RIGHT)):
            write(painter, axis, text, theme.shade(0.7), align)
        painter.setRenderHint(QPainter.Antialiasing)
        painter.setPen(Qt.NoPen)
        painter.setBrush(theme.ink)
        for score in self.scores:
            stacks[place := round(50 * score)] += 1
            y = axis.top() + 3 - 8 * min(stacks[place], line // 2)
            painter.drawEllipse(QPointF(axis.left() + axis.width() * score, y), 3.5, 3.5)
