"""The curves of a Score Report. Dragging across one selects the rows that lie there."""

from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QPointF, QRectF, Qt, Signal
from AnyQt.QtGui import QMouseEvent
from AnyQt.QtWidgets import QGraphicsRectItem

from ...core.arrays import Array
from ...studies.report_curves import ReportCurves
from ...studies.score_report import CALIBRATION, score_label, score_text
from .chart import Chart, percent_ticks, thinned
from .scatter import draw_dots
from .theme import BLUE, held_out_colour, held_out_label, translucent

# A shorter drag is a click.
FEWEST_PIXELS_DRAGGED = 4


class ReportChart(Chart):
    """`dragged` gives [left, right, bottom, top], or nothing for a click."""

    dragged = Signal(list)
    title = ""
    # Otherwise a drag selects by its left and right ends alone.
    has_dots = False

    def __init__(self) -> None:
        super().__init__(legend_columns=3)
        self._start: Any = None
        self._box = QGraphicsRectItem()
        self._box.setBrush(translucent(BLUE, 0.15))
        self._box.setPen(pg.mkPen(BLUE))
        self.getViewBox().addItem(self._box, ignoreBounds=True)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=0)
            if not self.has_dots:
                self.getAxis(side).tickStrings = percent_ticks

    def places(self, content: ReportCurves) -> tuple[Array, ...]:
        """Where each scored row lies: across, and with dots also upwards."""
        raise NotImplementedError

    def rows_in(self, area: list[float]) -> Array:
        inside = [
            (area[2 * axis] <= own) & (own <= area[2 * axis + 1])
            for axis, own in enumerate(self.places(self.content))
        ]
        return np.asarray(self.content.report.answers.rows[np.all(inside, axis=0)])

    def mark(self, area: list[float]) -> None:
        left, right, bottom, top = area or [0] * 4
        if not self.has_dots:
            bottom, top = self.viewRange()[1]
        self._box.setRect(QRectF(left, bottom, right - left, top - bottom))
        self._box.setVisible(bool(area))

    def _area(self, event: QMouseEvent) -> list[float]:
        if (
            self._start is None
            or (event.pos() - self._start).manhattanLength() < FEWEST_PIXELS_DRAGGED
        ):
            return []
        ends: list[QPointF] = [
            self.getViewBox().mapSceneToView(self.mapToScene(at))
            for at in (self._start, event.pos())
        ]
        return [*sorted(end.x() for end in ends), *sorted(end.y() for end in ends)]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start = event.pos() if event.button() == Qt.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._start is not None:
            self.mark(self._area(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._start is not None:
            area, self._start = self._area(event), None
            self.dragged.emit(area)

    def _axes(self, across: str, upwards: str) -> None:
        self.setLabel("bottom", escape(across))
        self.setLabel("left", escape(upwards))

    def _curve(self, content: ReportCurves, x: Array, y: Array, name: str) -> None:
        leaks = content.report.rows.leaks
        self.line(*thinned(x, y), held_out_colour(leaks), 2.5, held_out_label(name, leaks))

    def _guide(self, x: Any, y: Any, name: str, style: Any = Qt.DashLine) -> None:
        self.line(x, y, self.theme.shade(0.7), 1.5, name, style=style)

    def _calls(self, x: float, y: float) -> None:
        if not np.isnan(x + y):
            dot = pg.ScatterPlotItem([x], [y], size=11, pen=None, brush=self.theme.ink)
            self.add(dot, "The model's calls")


class RocChart(ReportChart):
    title = "ROC"

    def draw(self, content: ReportCurves) -> None:
        report, cutoffs = content.report, content.cutoffs
        self._axes(
            "False alarms (1 \N{MINUS SIGN} specificity)", f"Sensitivity for {content.positive}"
        )
        name = f"AUC {content.auc.text(score_text('auc'))}"
        self._curve(content, cutoffs.false_alarm_rate, cutoffs.sensitivity, name)
        self._guide([0, 1], [0, 1], "Chance")
        own = report.about_positive
        others = own.truth == 0
        false_alarms = np.average(own.calls[others] == 1, weights=own.weights[others])
        self._calls(false_alarms, report["sensitivity"].value)
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)

    def places(self, content: ReportCurves) -> tuple[Array, ...]:
        return (content.cutoffs.false_alarm_rate[content.cutoffs.places_of(content.risks)],)


class PrecisionChart(ReportChart):
    title = "Precision-recall"

    def draw(self, content: ReportCurves) -> None:
        report, cutoffs = content.report, content.cutoffs
        self._axes(f"Sensitivity (recall) for {content.positive}", "PPV (precision)")
        name = f"Average precision {score_text('auc')(report['average_precision'].value)}"
        self._curve(content, cutoffs.sensitivity, cutoffs.precision, name)
        self._guide([0, 1], [cutoffs.prevalence] * 2, "Chance")
        self._calls(report["sensitivity"].value, report["ppv"].value)
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)

    def places(self, content: ReportCurves) -> tuple[Array, ...]:
        return (content.cutoffs.sensitivity[content.cutoffs.places_of(content.risks)],)


class CalibrationChart(ReportChart):
    title = "Calibration"

    def draw(self, content: ReportCurves) -> None:
        report, curve = content.report, content.calibration
        self._axes(f"Predicted probability of {content.positive}", "Share observed")
        colour = held_out_colour(report.rows.leaks)
        if len(curve.risks):
            edges = (pg.PlotDataItem(curve.risks, edge) for edge in (curve.low, curve.high))
            self.add(pg.FillBetweenItem(*edges, brush=translucent(colour, 0.2)))
            self._curve(content, curve.risks, curve.observed, "Smoothed, with its 95% band")
        dots = pg.ScatterPlotItem(*curve.groups, size=8, pen=None, brush=self.theme.ink)
        self.add(dots, "Tenths of the rows")
        top = min(1, 1.1 * max(curve.groups.max(), *curve.risks[-1:], *curve.observed[-1:], 0.01))
        self._guide([0, top], [0, top], "Perfect")
        figures = (
            f"{score_label(name)}: {report[name].text(score_text(name))}" for name in CALIBRATION
        )
        self.add(pg.TextItem("\n".join(figures), self.theme.ink)).setPos(0, top)
        self.setRange(xRange=(0, top), yRange=(0, top), padding=0.02)

    def places(self, content: ReportCurves) -> tuple[Array, ...]:
        return (content.risks,)


class DecisionChart(ReportChart):
    title = "Decision curve"

    def __init__(self) -> None:
        super().__init__()
        del self.getAxis("left").tickStrings

    def draw(self, content: ReportCurves) -> None:
        self._axes(f"Treat from this risk of {content.positive}", "Net benefit")
        thresholds, top = content.thresholds, content.cutoffs.prevalence
        own, of_all = content.cutoffs.net_benefit(thresholds)
        self._curve(content, thresholds, own, "Treat by the model")
        self._guide(thresholds, of_all.clip(-top), "Treat all")
        self._guide(thresholds[[0, -1]], [0, 0], "Treat none", Qt.DotLine)
        self.setRange(xRange=(0, thresholds[-1]), yRange=(-0.2 * top, 1.05 * top), padding=0.02)

    def places(self, content: ReportCurves) -> tuple[Array, ...]:
        return (content.risks,)


class _DotChart(ReportChart):
    has_dots = True

    def _dots(self, content: ReportCurves) -> tuple[float, float]:
        """Returns how far they reach across."""
        across, upwards = self.places(content)
        draw_dots(self, across, upwards, "Rows", content.report.rows.leaks)
        self.enableAutoRange()
        return across.min(), across.max()


class PredictedChart(_DotChart):
    title = "Predicted"

    def draw(self, content: ReportCurves) -> None:
        name = content.report.rows.target.name
        self._axes(f"Observed {name}", f"Predicted {name}")
        self._guide(ends := self._dots(content), ends, "Perfect")

    def places(self, content: ReportCurves) -> tuple[Array, ...]:
        return content.report.answers.truth, content.report.answers.calls


class ResidualChart(_DotChart):
    title = "Residuals"

    def draw(self, content: ReportCurves) -> None:
        self._axes(f"Predicted {content.report.rows.target.name}", "Observed less predicted")
        self._guide(self._dots(content), [0, 0], "Perfect")

    def places(self, content: ReportCurves) -> tuple[Array, ...]:
        answers = content.report.answers
        return answers.calls, answers.truth - answers.calls


OF_CLASSES = RocChart, PrecisionChart, CalibrationChart, DecisionChart
OF_NUMBERS = PredictedChart, ResidualChart
