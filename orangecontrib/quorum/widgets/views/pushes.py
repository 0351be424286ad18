"""The columns that pushed one sample towards its call, and towards the runner-up."""

from AnyQt.QtCore import QRect
from AnyQt.QtGui import QPainter

from ...studies.explanation import Explanation
from .drawing import GAP, RIGHT, line_height, text_width, write
from .theme import GREEN, Theme


class Pushes:
    def __init__(self, sample: str, explanation: Explanation) -> None:
        self.sides = [
            (f"{sample}: towards {explanation.leader}", explanation.for_leader),
            (f"towards the runner-up, {explanation.runner_up}", explanation.for_runner_up),
        ]

    def width(self) -> int:
        return 40 * line_height()

    def height(self, _width: int) -> int:
        return (1 + max(len(columns) for _, columns in self.sides)) * (line_height() + 2)

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        half, line, figure = rect.width() // 2 - 2 * GAP, line_height(), text_width("100.0%")
        largest = max((share for _, columns in self.sides for _, share in columns), default=1)
        for side, (title, columns) in enumerate(self.sides):
            left = rect.left() + side * (half + 4 * GAP)
            write(painter, QRect(left, rect.top(), half, line), title, theme.ink, bold=True)
            for place, (name, share) in enumerate(columns, start=1):
                top, names = rect.top() + place * (line + 2), 2 * half // 5
                write(painter, QRect(left, top, names, line), name, theme.ink)
                length = round((half - names - figure) * share / largest)
                colour = theme.shade(0.5) if side else GREEN
                painter.fillRect(left + names, top + 2, max(1, length), line - 4, colour)
                write(painter, QRect(left, top, half, line), f"{share:.1%}", theme.ink, RIGHT)
