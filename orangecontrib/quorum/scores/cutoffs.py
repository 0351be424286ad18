"""What a decision at each threshold on the risk would give, and the threshold that suits a cost."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from ..core.arrays import Array, run_starts
from .calibration import logistic_fit

# These three were set with benchmarks/decisions.py, on other seeds than it reports. The curve of
# cases against rank is fitted over a stretch this wide, in normal scores, and is drawn so much
# towards a usual slope. Its threshold must save so many standard errors to replace the plain one.
STRETCH, PULL, SAVING_NEEDED = 0.6, 0.5, 0.5
MOST_STEPS = 6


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
    """The threshold at which a miss, worth `cost` false alarms, and a false alarm cost alike.

    For true risks that is 1 / (1 + cost), which stands unless the rows show a cheaper one. That
    is read from a smooth curve over the risks' ranks, as the rows' own cheapest is mostly luck.
    """
    scores, place, level = ndtri(rankdata(risks) / (len(risks) + 1)), 0.0, -np.log(cost)
    for _ in range(MOST_STEPS):
        nearness = weights * np.exp(-np.square((scores - place) / STRETCH) / 2)
        design = np.column_stack([np.ones(len(risks)), scores - place])
        height, slope = logistic_fit(design, is_case, nearness, np.array([level, 1]), PULL)
        place += np.clip((level - height) / max(slope, 0.05), -1, 1)
    values, first = np.unique(risks, return_index=True)
    fitted, plain = float(np.interp(place, scores[first], values, 0, 1)), 1 / (1 + cost)
    savings = weights * np.where(is_case, cost, -1) * (1.0 * (risks >= fitted) - (risks >= plain))
    luck = np.sqrt((np.square(savings) / np.maximum(weights, 1)).sum())
    return fitted if savings.sum() > SAVING_NEEDED * luck else plain
