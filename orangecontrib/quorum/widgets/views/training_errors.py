"""The training and the held-out error of a decision map, as far as its training has been played."""

import numpy as np
from AnyQt.QtCore import QPointF, QRect, Qt
from AnyQt.QtGui import QPainter, QPen, QPolygonF

from ...core.arrays import Array
from ...studies.decision_map import STOPS
from .drawing import GAP, RIGHT, line_height, text_width, write
from .theme import BLUE, Theme, held_out_colour, held_out_label


class TrainingErrors:
    """`errors` is (stops, 2), and `reached` the place of the last stop that is drawn."""

    def __init__(self, errors: Array, reached: int, leaks: bool) -> None:
        self.errors, self.reached, self.leaks = errors, reached, leaks

    def width(self) -> int:
        return 30 * line_height()

    def height(self, _width: int) -> int:
        return 5 * line_height()

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        line, grey = line_height(), theme.shade(0.7)
        # At first the members seldom agree, and those errors would flatten the rest.
        top = float(np.clip(1.5 * self.errors[len(STOPS) // 3 :].max(), 0.1, 1))
        area = rect.adjusted(text_width("100%") + GAP, line, -GAP, -line // 2)
        painter.fillRect(area, theme.paper)
        for share, y in ((top, area.top()), (0, area.bottom())):
            label = QRect(rect.left(), y - line // 2, area.left() - rect.left() - GAP, line)
            write(painter, label, f"{share:.0%}", grey, RIGHT)
        painter.setRenderHint(QPainter.Antialiasing)
        title = QRect(area.left(), rect.top(), area.width(), line)
        write(painter, title, f"after iteration {STOPS[self.reached]}", theme.ink, RIGHT)
        across = np.linspace(area.left(), area.right(), len(STOPS))[: self.reached + 1]
        for name, own, colour, style in (
            ("Training error", self.errors[:, 0], BLUE, Qt.DashLine),
            (
                held_out_label("Held-out error", self.leaks),
                self.errors[:, 1],
                held_out_colour(self.leaks),
                Qt.SolidLine,
            ),
        ):
            write(painter, title, name, colour, bold=True)
            title.adjust(text_width(name) + 2 * GAP, 0, 0, 0)
            heights = area.bottom() - area.height() * np.minimum(own / top, 1)
            points = list(map(QPointF, across.tolist(), heights.tolist()))
            painter.setPen(QPen(colour, 2, style))
            painter.drawPolyline(QPolygonF(points))
            painter.setPen(Qt.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(points[-1], 3, 3)
