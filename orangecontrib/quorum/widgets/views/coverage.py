"""Accuracy against coverage, over all numbers of votes required."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QSize, Qt, Signal

from ...evaluation.sample_votes import SampleVotes
from .chart import Chart, percent_ticks
from .theme import BLUE, ORANGE


class CoverageChart(Chart):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(160)
        self.setToolTip("Accuracy when called, against coverage. Click a point to use its votes.")
        self.setLabel("bottom", "Coverage")
        self.setLabel("left", "Accuracy")
        for side in ("left", "bottom"):
            self.getAxis(side).tickStrings = percent_ticks
            self.getAxis(side).setStyle(maxTickLevel=0)
        self.points = pg.ScatterPlotItem()

    def sizeHint(self) -> QSize:
        return QSize(200, 160)

    def draw(self, content: SampleVotes) -> None:
        required, coverage, accuracy = content.curve()
        if not len(required):
            return
        self.line(coverage, accuracy, BLUE, 1.5)
        current = required == content.votes.required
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
        self.setRange(
            xRange=(min(coverage.min(), 0.9), 1), yRange=(min(accuracy.min(), 0.9), 1), padding=0.12
        )

    def _clicked(self, _item: Any, points: Any, *_event: Any) -> None:
        self.chosen.emit(int(points[0].data()))
