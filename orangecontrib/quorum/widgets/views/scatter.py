"""Predicted against observed numbers."""

from html import escape
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from ...core.arrays import some_rows
from ...scores.tally import Answers
from .chart import Chart
from .theme import held_out_colour, held_out_label, translucent

# More dots than this only hide each other.
MOST_DOTS = 3_000


class PredictedAndObserved(NamedTuple):
    target: str
    answers: Answers
    leaks: bool


class ScatterChart(Chart):
    def __init__(self) -> None:
        super().__init__(legend_columns=2)
        self.setFixedHeight(300)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=0)

    def draw(self, content: PredictedAndObserved) -> None:
        answers, name = content.answers, escape(content.target)
        self.setLabel("bottom", f"Observed {name}")
        self.setLabel("left", f"Predicted {name}")
        rows = some_rows(np.arange(len(answers.truth)), MOST_DOTS)
        label = held_out_label("Held-out rows", content.leaks)
        if len(rows) < len(answers.truth):
            label += f" ({len(rows):,} of {len(answers.truth):,})"
        observed, predicted, is_crowded = answers.truth[rows], answers.calls[rows], len(rows) > 500
        brush = translucent(held_out_colour(content.leaks), 0.35 if is_crowded else 0.65)
        size = 5 if is_crowded else 7
        self.add(pg.ScatterPlotItem(observed, predicted, pen=None, brush=brush, size=size), label)
        ends = observed.min(), observed.max()
        self.line(ends, ends, self.theme.shade(0.7), 1.5, "Perfect", style=Qt.DashLine)
        heights = min(ends[0], predicted.min()), max(ends[1], predicted.max())
        self.setRange(xRange=ends, yRange=heights, padding=0.04)
