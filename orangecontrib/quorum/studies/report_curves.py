"""What the curves of a Score Report are drawn from, worked out away from the window."""

from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..scores.calibration import CalibrationCurve
from ..scores.cutoffs import Cutoffs
from ..scores.figures import Estimate
from ..scores.intervals import auc_estimate
from .score_report import ScoreReport

THRESHOLDS_DRAWN = 200


class ReportCurves:
    """All but the `report` is about its positive class, against the rest."""

    def __init__(self, report: ScoreReport) -> None:
        self.report = report
        if report.positive is None:
            return
        own, evidence = report.about_positive, report.rows.evidence[report.answers.rows]
        self.positive, self.risks = f"'{report.classes[report.positive]}'", own.probabilities[:, 1]
        self.cutoffs = Cutoffs.of(self.risks, own.truth, own.weights)
        self.calibration = CalibrationCurve.of(own, evidence)
        self.auc: Estimate = report["auc"]
        if len(report.classes) > 2:  # the report's is the mean over classes
            self.auc = auc_estimate(own, evidence)

    @classmethod
    def of(cls, report: ScoreReport) -> "ReportCurves | None":
        """None for rows of one class."""
        return (
            cls(report) if report.positive is None or np.ptp(report.about_positive.truth) else None
        )

    @cached_property
    def thresholds(self) -> Array:
        """Up to the risk that few rows pass, as a decision curve is flat from there."""
        highest = max(np.quantile(self.risks, 0.99), 2 * self.cutoffs.prevalence)
        return np.linspace(0, min(highest, 0.95), THRESHOLDS_DRAWN)
