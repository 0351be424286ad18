"""Training and held-out error as two curves, with their spread."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor

from ...core.arrays import Array
from ...studies.axes import AXES
from ...studies.curves import Curves
from .chart import Chart
from .theme import BLUE, held_out_colour, held_out_label, translucent

MOST_TICKS = 9
MOST_MEMBER_CURVES = 30
# A regression can be wrong by any amount, so the chart ends at so many times the baseline.
HIGHEST_SHOWN = 3


class CurvesChart(Chart):
    def __init__(self) -> None:
        super().__init__(legend_columns=4)
        self.getAxis("left").setStyle(maxTickLevel=1)

    def draw(self, content: Curves) -> None:
        self.setLabel("bottom", f"{AXES[content.axis]} (log scale)")
        self.setLabel("left", content.metric.label)
        if not len(content.values):
            return
        x = np.log10(content.values)
        self._set_ticks(x, content.values)
        top, ceiling = content.baseline, np.inf
        if content.metric.in_target_units:
            ceiling = HIGHEST_SHOWN * max(top, content.held_out[content.best].mean())
        for name, scores, colour, style in (
            ("Training", content.training, BLUE, Qt.DashLine),
            (
                held_out_label("Held-out", content.leaks),
                content.held_out,
                held_out_colour(content.leaks),
                Qt.SolidLine,
            ),
        ):
            scores = scores.clip(None, 10 * ceiling)
            mean, spread = scores.mean(axis=1), scores.std(axis=1)
            edges = (pg.PlotDataItem(x, np.maximum(mean + side * spread, 0)) for side in (-1, 1))
            self.add(pg.FillBetweenItem(*edges, brush=translucent(colour, 0.16)))
            if content.axis == "iterations":
                self._draw_members(x, scores.T[:MOST_MEMBER_CURVES], translucent(colour, 0.3))
            self.line(x, mean, colour, 3, name, style=style)
            top = min(ceiling, max(top, (mean + spread).max()))
        grey = self.theme.shade(0.7)
        baseline = content.planned.target.baseline_name
        self.line(x[[0, -1]], [content.baseline] * 2, grey, 1.5, baseline, style=Qt.DotLine)
        best = [x[content.best]], [content.held_out[content.best].mean()]
        star = pg.ScatterPlotItem(*best, symbol="star", size=18, pen=None, brush=self.theme.ink)
        self.add(star, "Best point")
        self.setRange(xRange=(x[0], max(x[-1], x[0] + 0.1)), yRange=(0, 1.05 * top), padding=0.03)

    def _draw_members(self, x: Array, scores: Array, colour: QColor) -> None:
        """As one line with gaps, since each item takes milliseconds to add."""
        joins_next = np.tile(np.arange(len(x)) < len(x) - 1, len(scores))
        self.line(np.tile(x, len(scores)), scores.ravel(), colour, 1, connect=joins_next)

    def _set_ticks(self, x: Array, values: Array) -> None:
        wanted = np.linspace(x[0], x[-1], MOST_TICKS)
        places = np.unique(np.abs(x[:, None] - wanted).argmin(axis=0))
        self.getAxis("bottom").setTicks([[(x[place], f"{values[place]:,g}") for place in places]])
