"""Accuracy against coverage, by probability and by the votes required."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QSize, Qt, Signal

from ...studies.sample_votes import SampleVotes
from .chart import Chart, percent_ticks
from .drawing import line_height, text_width
from .theme import BLUE, ORANGE

LEAST_HEIGHT = 190
UPRIGHT_LABEL = "Accuracy when called"


class CoverageChart(Chart):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(max(LEAST_HEIGHT, text_width(UPRIGHT_LABEL) + line_height()))
        self.setToolTip(
            "The line: calling ever less probable samples. Points: numbers of votes required. "
            "Click one to use it."
        )
        self.setLabel("bottom", "Coverage")
        self.setLabel("left", UPRIGHT_LABEL)
        for side in ("left", "bottom"):
            self.getAxis(side).tickStrings = percent_ticks
            self.getAxis(side).setStyle(maxTickLevel=0)
        self.points = pg.ScatterPlotItem()
        self._truth: Any = None
        self._curves: Any = None

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def draw(self, content: SampleVotes) -> None:
        # Moving the slider changes neither the points nor the line, so they are worked out once.
        if self._truth is not content.truth:
            self._truth, self._curves = content.truth, (content.curve(), content.confidence_curve())
        (required, coverage, accuracy), (called, right) = self._curves
        if not len(required):
            return
        self.line(called, right, BLUE, 1.5)
        lowest = min(accuracy.min(), right[called > 0.3].min(initial=0.9))
        current = required == content.votes.rule.required
        # Thresholds that give the same calls share a point, which stands for the strictest.
        shown = np.r_[coverage[1:] != coverage[:-1], True]
        self.points = pg.ScatterPlotItem(
            coverage[shown],
            accuracy[shown],
            data=required[shown],
            size=9,
            pen=None,
            brush=BLUE,
            hoverable=True,
            hoverSize=12,
            tip=lambda x, y, data: f"{data} votes: {y:.0%} right, {x:.0%} called",
        )
        self.points.sigClicked.connect(self._clicked)
        ring = pg.mkPen(ORANGE, width=2.5)
        self.add(
            pg.ScatterPlotItem(coverage[current], accuracy[current], size=16, pen=ring, brush=None)
        )
        self.add(self.points).setCursor(Qt.PointingHandCursor)
        self.setRange(xRange=(0, 1), yRange=(lowest, 1), padding=0.08)

    def _clicked(self, _item: Any, points: Any, *_event: Any) -> None:
        self.chosen.emit(int(points[0].data()))
