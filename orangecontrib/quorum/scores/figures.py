"""The two forms of a figure: a count out of a total, and a score with its interval."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest, skew, t

from ..core.arrays import Array
from ..core.messages import DASH, amount
from ..splitting.units import Evidence


@dataclass(frozen=True)
class Ratio:
    """A figure that keeps its numerator and denominator. 0 of 0 has no value."""

    part: float
    whole: float

    @classmethod
    def of(cls, hits: Array, weights: Array) -> "Ratio":
        return cls(float(weights[hits].sum()), float(weights.sum()))

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None

    @property
    def percent(self) -> str:
        if not self.whole:
            return DASH
        share = self.part / self.whole
        # One error among thousands must not read as none.
        if 0 < share < 0.001 or 0.999 < share < 1:
            return "<0.1%" if share < 0.5 else ">99.9%"
        return f"{share:.1%}".replace(".0%", "%")

    def __str__(self) -> str:
        if not self.whole:
            return DASH
        return f"{self.percent} ({amount(self.part)} of {amount(self.whole)})"


@dataclass(frozen=True)
class Estimate:
    """A score with its 95% interval, which rests on this many independent `samples`."""

    value: float
    low: float
    high: float
    samples: int

    @classmethod
    def lacking(cls) -> "Estimate":
        """For a score that these rows cannot give. Its figures are NaN."""
        return cls(np.nan, np.nan, np.nan, 0)

    @classmethod
    def of_hits(cls, hits: Array, evidence: Evidence) -> "Estimate":
        """Of the share of the rows that are marked."""
        share = float(np.average(hits, weights=evidence.weights))
        return cls.of_share(share, evidence.variance_of_mean(hits), evidence)

    @classmethod
    def of_share(
        cls, share: float, variance: float, evidence: Evidence, most_samples: float = np.inf
    ) -> "Estimate":
        """With Wilson's interval, widened to hold a share that is no whole number of samples."""
        count = max(1, round(min(evidence.effective_samples(share, variance), most_samples)))
        low, high = binomtest(round(share * count), count).proportion_ci(method="wilson")
        samples = max(1, evidence.sample_count)
        return cls(share, min(float(low), share), max(float(high), share), samples)

    @classmethod
    def of_distance(
        cls, score: float, perfect: float, drawn: Array, evidence: Evidence, of_squares: bool
    ) -> "Estimate":
        """Of a loss or R², from its bootstrap draws.

        Its distance from `perfect` runs from 0 without end, so it errs by a factor.
        benchmarks/regression.py measures the coverage.
        """
        distances, units = np.abs(drawn - perfect), max(2, evidence.independent_samples)
        distances = distances[distances > 0]  # which drops the draws without a score too
        if not len(distances):
            return cls(score, score, score, evidence.sample_count)
        variance = np.log(distances).var() * units / (units - 1) * evidence.inflation
        lower = upper = t.isf(0.025, units - 1)
        if perfect:  # no draw shows the luck of the mean that R² is measured from
            variance += 2 / units**2
        elif of_squares and distances.std() > 1e-9 * distances.mean():
            # Where a few large errors decide the squares, a sample has usually missed larger ones.
            upper += max(0, skew(np.square(distances / distances.mean())))
        factors = np.exp(np.sqrt(variance) * np.array([-lower, upper]))
        low, high = sorted((perfect + (score - perfect) * factors).tolist())
        return cls(score, low, high, evidence.sample_count)

    def text(self, number: Callable[[float], str]) -> str:
        """Such as "80% (70% to 87%)"."""
        if np.isnan(self.value):
            return DASH
        return f"{number(self.value)} ({number(self.low)} to {number(self.high)})"
