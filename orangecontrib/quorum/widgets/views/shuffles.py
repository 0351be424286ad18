"""Scores on shuffled labels as histograms, with the real scores as lines."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from ...studies.leakage import Leakage
from .chart import Chart
from .theme import ORANGE, PURPLE, held_out_label, translucent

BINS = 25
LOWEST_SHOWN = -3


class ShuffleChart(Chart):
    def __init__(self) -> None:
        super().__init__(legend_columns=2)
        self.setLabel("left", "Permutations")
        self.getAxis("left").setStyle(maxTickLevel=0)

    def draw(self, content: Leakage) -> None:
        metric = content.metric
        self.setLabel("bottom", held_out_label(f"Cross-validated {metric.name}", content.leaks))
        ways = [("inside the folds", content.inside.scores, ORANGE, Qt.SolidLine)]
        if content.has_recipe:
            ways.append(("before the split", content.before.scores, PURPLE, Qt.DashLine))
        # R² has no lowest value. What lies far down is drawn at the edge.
        low = float(np.clip(np.floor(2 * content.inside.scores.min()) / 2, LOWEST_SHOWN, 0))
        step = 0.1 if low == 0 else 0.25 if low >= -1 else 0.5
        ticks = [(value, metric.text(value)) for value in np.arange(low, 1 + step / 2, step)]
        if content.inside.scores.min() < low:
            ticks[0] = low, f"≤ {ticks[0][1]}"
        self.getAxis("bottom").setTicks([ticks])
        self.setXRange(low, 1, padding=0.03)
        # An accuracy is a whole number of rows; bins that split those steps would show a comb.
        rows = len(content.planned.training.rows)
        width = np.ceil(rows / BINS) / rows
        edges = np.arange(low, 1 + 2 * width, width) - 0.5 / rows
        heights = [np.histogram(scores[1:].clip(low), edges)[0] for _, scores, _, _ in ways]
        top = 1.15 * max(4, *(int(counts.max()) for counts in heights))
        for (where, scores, colour, style), counts in zip(ways, heights, strict=True):
            true = max(scores[0], low)
            ending = f", {where}" if content.has_recipe else ""
            some = counts > 0
            bars = pg.BarGraphItem(
                x0=edges[:-1][some] if some.any() else [0],
                height=counts[some] if some.any() else [0],
                width=width,
                brush=translucent(colour, 0.45),
                pen=pg.mkPen(colour, style=style),
            )
            self.add(bars, f"Shuffled labels{ending}")
            self.line([true, true], [0, top], colour, 3, f"True labels{ending}", style=style)
        guess = [content.baseline] * 2
        name = content.planned.target.baseline_name
        self.line(guess, [0, top], self.theme.shade(0.7), 1.5, name, style=Qt.DotLine)
        self.setYRange(0, top, padding=0)
