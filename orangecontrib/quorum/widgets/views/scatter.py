"""Predicted against observed numbers."""

from html import escape
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from ...core.arrays import Array, some_rows
from ...scores.tally import Answers
from .chart import Chart
from .theme import held_out_colour, held_out_label, translucent

# More dots than this only hide each other.
MOST_DOTS = 3_000


def draw_dots(chart: Chart, across: Array, upwards: Array, name: str, leaks: bool) -> None:
    rows, label = some_rows(np.arange(len(across)), MOST_DOTS), held_out_label(name, leaks)
    if len(rows) < len(across):
        label += f" ({len(rows):,} of {len(across):,})"
    size, opacity = (5, 0.35) if len(rows) > 500 else (7, 0.65)
    brush = translucent(held_out_colour(leaks), opacity)
    chart.add(
        pg.ScatterPlotItem(across[rows], upwards[rows], pen=None, brush=brush, size=size), label
    )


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
        observed, predicted = answers.truth, answers.calls
        draw_dots(self, observed, predicted, "Held-out rows", content.leaks)
        ends = observed.min(), observed.max()
        self.line(ends, ends, self.theme.shade(0.7), 1.5, "Perfect", style=Qt.DashLine)
        heights = min(ends[0], predicted.min()), max(ends[1], predicted.max())
        self.setRange(xRange=ends, yRange=heights, padding=0.04)
