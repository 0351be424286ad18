"""What a threshold catches, and its false alarms, for 1,000 samples."""

import numpy as np
from AnyQt.QtCore import Qt

from ...studies.threshold import ThresholdStudy
from .chart import Chart, percent_ticks
from .fold_figures import Column, ScoreTable
from .theme import AMBER, RED, held_out_colour, held_out_label

THRESHOLDS_DRAWN = 300


def trade_table(study: ThresholdStudy) -> ScoreTable:
    (caught, missed, unsure_cases), (alarms, cleared, unsure) = counts = study.per_thousand
    name = f"'{study.positive}'"
    columns = [
        Column("Of 1,000", [f"{sum(row):,}" for row in counts]),
        Column(f"Called {name}", [f"{caught} caught", f"{alarms} false alarms"]),
        Column("Called otherwise", [f"{missed} missed", f"{cleared} rightly"]),
    ]
    if study.trade.refused.part:
        columns.append(Column("Unknown", [str(unsure_cases), str(unsure)], AMBER))
    return ScoreTable([f"Truly {name}", "The others"], columns)


class TradeChart(Chart):
    def __init__(self) -> None:
        super().__init__(legend_columns=3)
        self.setMinimumHeight(200)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=0)
            self.getAxis(side).tickStrings = percent_ticks

    def draw(self, content: ThresholdStudy) -> None:
        cutoffs, chosen = content.cutoffs, content.threshold.risk
        self.setLabel("bottom", "Threshold on the risk")
        self.setLabel("left", "Share that reaches it")
        few_pass = cutoffs.risks[int(cutoffs.sensitivity.searchsorted(0.2))]
        thresholds = np.linspace(0, min(1, max(few_pass, 1.5 * chosen, 0.01)), THRESHOLDS_DRAWN)
        places, name = cutoffs.places_of(thresholds), held_out_label("Cases caught", content.leaks)
        self.line(
            thresholds, cutoffs.sensitivity[places], held_out_colour(content.leaks), 2.5, name
        )
        alarms = cutoffs.false_alarms[places] / (cutoffs.false_alarms[-1] or 1)
        self.line(thresholds, alarms, RED, 2.5, "False alarms", style=Qt.DashLine)
        self.line([chosen] * 2, [0, 1], self.theme.ink, 1.5, "This threshold", style=Qt.DotLine)
        self.setRange(xRange=(0, thresholds[-1]), yRange=(0, 1), padding=0.02)
