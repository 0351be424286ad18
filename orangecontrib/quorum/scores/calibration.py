"""Whether risks are true: logistic curves of what happened against what was predicted."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtri

from ..core.arrays import Array
from ..splitting.units import Evidence
from .figures import Estimate
from .tally import Answers

MOST_NEWTON_STEPS = 40
# A coefficient this large means that the risks part the classes fully, and no curve fits best.
LARGEST_COEFFICIENT = 50
# The knots of a restricted cubic spline, as quantiles (Harrell 2015, table 2.3).
KNOTS = (0.05, 0.35, 0.65, 0.95)
# With fewer cases than this, the curve is a straight line in the log odds. By judgement.
FEWEST_CASES_FOR_A_SPLINE = 30
CURVE_POINTS, RISK_GROUPS = 80, 10
Z_95 = float(ndtri(0.975))


def log_odds(risks: Array) -> Array:
    """A risk of exactly 0 or 1, as a forest gives, counts as half as far out as the next one."""
    distances = np.minimum(risks, 1 - risks)
    edge = np.clip(distances[distances > 0].min(initial=0.1) / 2, 1e-6, None)
    return np.asarray(logit(np.clip(risks, edge, 1 - edge)))


def logistic_fit(
    design: Array, outcomes: Array, weights: Array, usual: Array, pull: float = 1e-9
) -> Array:
    """The coefficients, by Newton's method. `pull` draws them towards the `usual` ones."""

    def loss(own: Array) -> float:
        scores = design @ own
        likelihood = weights @ (np.logaddexp(0, scores) - outcomes * scores)
        return float(likelihood + pull * np.square(own - usual).sum() / 2)

    coefficients = np.zeros(len(usual))
    current = loss(coefficients)
    for _ in range(MOST_NEWTON_STEPS):
        fitted = expit(design @ coefficients)
        slope = design.T @ (weights * (outcomes - fitted)) - pull * (coefficients - usual)
        step = np.linalg.solve(_information(design, fitted, weights, pull), slope)
        while (reached := loss(coefficients + step)) > current + 1e-9:
            step /= 2
        coefficients, current = coefficients + step, reached
        if np.abs(step).max() < 1e-5:
            break
    return coefficients


def _information(design: Array, fitted: Array, weights: Array, pull: float) -> Array:
    spread = weights * fitted * (1 - fitted)
    return np.asarray((design.T * spread) @ design + pull * np.eye(design.shape[1]))


def _fit_with_covariance(
    design: Array, outcomes: Array, evidence: Evidence
) -> tuple[Array, Array] | None:
    """Related rows widen the covariance, by the sandwich formula. None if nothing fits best."""
    weights = evidence.weights
    if not 0 < outcomes.sum() < len(outcomes) or np.ptp(design[:, 1]) < 1e-9:
        return None
    coefficients = logistic_fit(design, outcomes, weights, np.zeros(design.shape[1]))
    fitted = expit(design @ coefficients)
    if np.abs(coefficients).max() > LARGEST_COEFFICIENT or np.abs(outcomes - fitted).max() < 0.01:
        return None
    covariance = np.linalg.inv(_information(design, fitted, weights, 1e-9))
    if (units := evidence.independent_samples) < 0.999 * weights.sum():
        pulls = design.T * (weights * (outcomes - fitted))
        by_unit = np.array([np.bincount(evidence.units, each) for each in pulls])
        covariance = covariance @ by_unit @ by_unit.T @ covariance * units / max(1, units - 1)
    return coefficients, covariance * evidence.inflation


def calibration_line(answers: Answers, evidence: Evidence) -> tuple[Estimate, Estimate]:
    """The intercept and slope of one class's answers. True risks have 0 and 1.

    As in `val.prob` of R's rms, both are fitted together, without the risks of exactly 0 or 1.
    """
    risks = answers.probabilities[:, 1]
    rows = np.flatnonzero((risks > 0) & (risks < 1))
    design = np.column_stack([np.ones(len(rows)), logit(risks[rows])])
    if (fit := _fit_with_covariance(design, answers.truth[rows], evidence[rows])) is None:
        return Estimate.lacking(), Estimate.lacking()
    margins, samples = Z_95 * np.sqrt(fit[1].diagonal()), evidence[rows].sample_count
    intercept, slope = (
        Estimate(value, value - margin, value + margin, samples)
        for value, margin in zip(fit[0].tolist(), margins.tolist(), strict=True)
    )
    return intercept, slope


@dataclass(frozen=True)
class CalibrationCurve:
    """The `observed` share of cases at each of `risks`, from `low` to `high`; empty if none fits.

    `groups` holds the mean risk and the share of cases in each tenth of the rows.
    """

    risks: Array
    observed: Array
    low: Array
    high: Array
    groups: Array

    @classmethod
    def of(cls, answers: Answers, evidence: Evidence) -> "CalibrationCurve":
        risks, cases, weights = answers.probabilities[:, 1], answers.truth, answers.weights
        edges = np.unique(np.quantile(risks, np.arange(1, RISK_GROUPS) / RISK_GROUPS))
        tenths = np.unique(edges.searchsorted(risks), return_inverse=True)[1]
        sums = np.array([np.bincount(tenths, weights * each) for each in (risks, cases)])
        groups, scores = sums / np.bincount(tenths, weights), log_odds(risks)
        knots = np.unique(np.quantile(scores, KNOTS))
        if min(cases.sum(), len(cases) - cases.sum()) < FEWEST_CASES_FOR_A_SPLINE:
            knots = knots[:0]
        if (fit := _fit_with_covariance(_spline(scores, knots), cases, evidence)) is None:
            none = np.empty(0)
            return cls(none, none, none, none, groups)
        along = np.linspace(np.quantile(scores, 0.005), np.quantile(scores, 0.995), CURVE_POINTS)
        design = _spline(along, knots)
        margins = Z_95 * np.sqrt(np.einsum("ij,jk,ik->i", design, fit[1], design))
        observed, low, high = (expit(design @ fit[0] + side * margins) for side in (0, -1, 1))
        return cls(expit(along), observed, low, high, groups)


def _spline(values: Array, knots: Array) -> Array:
    """A constant, the values, and a bend for each knot but the last two. Its ends are straight."""
    columns = [np.ones(len(values)), values]
    if len(knots) > 2:
        cubes = np.maximum(values - knots[:, None], 0) ** 3
        bends = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
        columns += list((bends[:-1] - bends[-1]) / (knots[-1] - knots[0]))
    return np.column_stack(columns)
