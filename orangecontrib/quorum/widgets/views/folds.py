"""Which rows each fold tested, and which it trained on."""

import numpy as np
from AnyQt.QtCore import QRect
from AnyQt.QtGui import QImage, QPainter

from ...core.arrays import first_rows, run_starts
from ...studies.validate import LearnerResult, Validation
from .drawing import GAP, line_height, text_width, write
from .theme import BLUE, ORANGE, WHITE, Theme, blend

MOST_FOLDS, MOST_ROWS, MOST_GROUPS_MARKED = 30, 1_000, 150


class FoldStrip:
    """A line for each fold. Rows run from left to right: by time, or else group by group."""

    def __init__(self, study: Validation, result: LearnerResult) -> None:
        planned, folds = study.planned, study.folds
        plan, count = planned.plan, min(len(folds), MOST_FOLDS)
        units = first_rows(plan.units)
        order = np.argsort(units if plan.times is None else plan.times, kind="stable")
        order = order[np.linspace(0, len(order) - 1, min(len(order), MOST_ROWS)).astype(int)]
        colours = np.array([WHITE.rgb(), blend(WHITE, BLUE, 0.45).rgb(), ORANGE.rgb()], np.uint32)
        self._pixels, self._labels = np.empty((count, len(order)), np.uint32), []
        for fold in range(count):
            split, roles = folds.split(fold), np.zeros(len(units), int)
            roles[split.training], roles[split.test] = 1, 2
            self._pixels[fold] = colours[roles[order]]
            picked = result.choices[fold] and f", picked {result.choices[fold]}"
            self._labels.append(f"Fold {fold + 1}: {len(split.test):,} tested{picked}")
        starts = np.flatnonzero(run_starts(units[order]))
        self._edges = starts / len(order) if len(starts) <= MOST_GROUPS_MARKED else starts[:0]
        across = "in the order of the table"
        if planned.order or planned.groups:
            across = f"by '{planned.order or planned.groups[0]}'"
        self.caption = (
            f"Rows from left to right, {across}. Orange: tested. Blue: trained on. White: neither."
        )
        if count < len(folds):
            self.caption += f" These are the first {count} folds."
        if study.repeats > 1:
            self.caption += " This is the first repeat."

    def width(self) -> int:
        return 44 * line_height()

    def height(self, _width: int) -> int:
        return len(self._labels) * (line_height() + 4)

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        labels = min(max(text_width(text, bold=False) for text in self._labels), rect.width() // 2)
        length, (count, rows) = rect.width() - labels - GAP, self._pixels.shape
        picture = QImage(self._pixels.tobytes(), rows, count, QImage.Format_RGB32).copy()
        for fold, label in enumerate(self._labels):
            strip = QRect(
                rect.left(), rect.top() + fold * (line_height() + 4), length, line_height()
            )
            painter.drawImage(strip, picture, QRect(0, fold, rows, 1))
            for edge in self._edges:
                painter.fillRect(
                    strip.left() + round(edge * length), strip.top(), 1, strip.height(), WHITE
                )
            write(
                painter,
                QRect(strip.right() + GAP, strip.top(), labels, strip.height()),
                label,
                theme.ink,
            )
