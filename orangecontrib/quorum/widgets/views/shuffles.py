"""Scores on shuffled labels as histograms, with the real scores as lines."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from ...core.arrays import Array
from ...studies.leakage import Leakage
from .chart import Chart
from .theme import ORANGE, PURPLE, held_out_label, translucent

BINS = 25
LOWEST_SHOWN = -3
WAYS = ("inside the folds", ORANGE, Qt.SolidLine), ("before the split", PURPLE, Qt.DashLine)


class ShuffleChart(Chart):
    def __init__(self) -> None:
        super().__init__(legend_columns=2)
        self.setLabel("left", "Permutations")
        self.getAxis("left").setStyle(maxTickLevel=0)
        self._bars: list[pg.BarGraphItem] = []
        self._marks: list[tuple[pg.PlotDataItem, float]] = []

    def draw(self, content: Leakage) -> None:
        metric, low = content.metric, _left_edge(content)
        self.setLabel("bottom", held_out_label(f"Cross-validated {metric.name}", content.leaks))
        step = 0.1 if low == 0 else 0.25 if low >= -1 else 0.5
        ticks = [(value, metric.text(value)) for value in np.arange(low, 1 + step / 2, step)]
        if low == LOWEST_SHOWN:
            ticks[0] = low, f"≤ {ticks[0][1]}"
        self.getAxis("bottom").setTicks([ticks])
        self.setXRange(low, 1, padding=0.03)
        self._bars, self._marks = [], []
        for scores, (where, colour, style) in zip(_scores(content), WAYS, strict=False):
            ending = f", {where}" if content.has_recipe else ""
            look = {"brush": translucent(colour, 0.45), "pen": pg.mkPen(colour, style=style)}
            bars = pg.BarGraphItem(x0=[0], height=[0], width=0, **look)
            self._bars.append(self.add(bars, f"Shuffled labels{ending}"))
            line = self.line([], [], colour, 3, f"True labels{ending}", style=style)
            self._marks.append((line, max(scores[0], low)))
        name = content.planned.target.baseline_name
        line = self.line([], [], self.theme.shade(0.7), 1.5, name, style=Qt.DotLine)
        self._marks.append((line, content.baseline))
        self._fill(content)

    def extend(self, content: Leakage) -> None:
        """Beside a busy thread, making the items anew would stall the window."""
        if self.content is None or _left_edge(self.content) != _left_edge(content):
            self.display(content)
        else:
            self.content = content
            self._fill(content)

    def _fill(self, content: Leakage) -> None:
        # An accuracy is a whole number of rows; bins that split those steps would show a comb.
        rows, low = len(content.planned.training.rows), _left_edge(content)
        width = np.ceil(rows / BINS) / rows
        edges = np.arange(low, 1 + 2 * width, width) - 0.5 / rows
        heights = [np.histogram(scores[1:].clip(low), edges)[0] for scores in _scores(content)]
        for bars, counts in zip(self._bars, heights, strict=True):
            if (some := counts > 0).any():
                bars.setOpts(x0=edges[:-1][some], height=counts[some], width=width)
        top = 1.15 * max(4, *(int(counts.max()) for counts in heights))
        for line, score in self._marks:
            line.setData([score, score], [0, top])
        self.setYRange(0, top, padding=0)


def _scores(content: Leakage) -> list[Array]:
    """For each of the WAYS that was run."""
    ways = [content.inside, content.before] if content.has_recipe else [content.inside]
    return [runs.scores for runs in ways]


def _left_edge(content: Leakage) -> float:
    """R² has no lowest value. What lies far down is drawn at the edge."""
    return float(np.clip(np.floor(2 * content.inside.scores.min()) / 2, LOWEST_SHOWN, 0))
