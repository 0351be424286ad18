"""What a decision at each threshold on the risk would give, and the threshold that suits a cost."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..core.arrays import Array, run_starts
from .calibration import log_odds, logistic_fit

# The learner's risks count as true until the held-out rows say otherwise: as strongly as about
# forty samples of even odds would. Chosen with benchmarks/decisions.py.
TRUST_IN_THE_RISKS = 10.0


@dataclass(frozen=True)
class Cutoffs:
    """For each of the `risks`, from the highest down, the cases and other samples that reach it."""

    risks: Array
    caught: Array
    false_alarms: Array

    @classmethod
    def of(cls, risks: Array, is_case: Array, weights: Array) -> "Cutoffs":
        """The first is a threshold that nothing reaches."""
        order = np.argsort(-risks, kind="stable")
        ends = np.r_[run_starts(risks[order])[1:], True]
        cases, others = (np.cumsum((weights * (is_case == own))[order])[ends] for own in (1, 0))
        return cls(np.r_[np.inf, risks[order][ends]], np.r_[0, cases], np.r_[0, others])

    @property
    def sensitivity(self) -> Array:
        return np.asarray(self.caught / self.caught[-1])

    @property
    def false_alarm_rate(self) -> Array:
        return np.asarray(self.false_alarms / self.false_alarms[-1])

    @property
    def precision(self) -> Array:
        """Where nothing is called, that of the first calls."""
        called = self.caught[1:] / (self.caught + self.false_alarms)[1:]
        return np.r_[called[0], called]

    @property
    def prevalence(self) -> float:
        return float(self.caught[-1] / (self.caught[-1] + self.false_alarms[-1]))

    def places_of(self, thresholds: Array) -> Array:
        return np.asarray((-self.risks).searchsorted(-thresholds, side="right") - 1)

    def net_benefit(self, thresholds: Array) -> tuple[Array, Array]:
        """Of acting on the model's risks, and of treating all (Vickers and Elkin 2006)."""
        places, odds = self.places_of(thresholds), thresholds / (1 - thresholds)
        total = self.caught[-1] + self.false_alarms[-1]
        own = (self.caught[places] - odds * self.false_alarms[places]) / total
        return own, self.prevalence - odds * (1 - self.prevalence)


def cheapest_threshold(risks: Array, is_case: Array, weights: Array, cost: float) -> float:
    """The predicted risk at which a miss and a false alarm cost alike, for a miss of `cost`.

    It is read from a smooth curve. The cheapest threshold on the rows themselves is mostly luck.
    """
    design = np.column_stack([np.ones(len(risks)), log_odds(risks)])
    intercept, slope = logistic_fit(design, is_case, weights, np.array([0, 1]), TRUST_IN_THE_RISKS)
    # Risks that say nothing lead to one answer for all: the cheaper one.
    score = (-np.log(cost) - intercept) / max(slope, 1e-6)
    return float(expit(score)) if score > design[:, 1].min() or risks.min() > 0 else 0.0
