"""A score with its 95% interval, which counts independent samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..splitting.units import Evidence, count_units
from .calibration import Z_95
from .figures import Estimate
from .metrics import METRICS, Metric
from .tally import Answers, Bootstrap

# Under so many independent samples of a class, an AUC errs more to one side than the other, and
# gets a share's interval. The usual mark for a normal approximation.
FEWEST_SAMPLES_FOR_DELONG = 30


def draws_of(metric: Metric, repeats: Sequence[Answers], bootstrap: Bootstrap) -> Array:
    """The mean score over repeats in each draw, and then on the units that each leaves out."""
    return np.asarray(np.mean([metric.tallied(own, bootstrap[own.rows]) for own in repeats], 0))


def estimate_of(
    metric: Metric, repeats: Sequence[Answers], evidence: Evidence, bootstrap: Bootstrap
) -> Estimate:
    """The mean over repeats. The answers' `rows` are those of `evidence` and `bootstrap`."""
    score, first = float(np.mean(list(map(metric.of, repeats)))), repeats[0]
    if np.isnan(score):
        return Estimate.lacking()
    tested = replace(evidence[first.rows], weights=metric.row_weights(first))
    if metric is METRICS["accuracy"]:  # as the confusion matrix has it, so that the two agree
        each = [evidence[own.rows].variance_of_mean(own.calls == own.truth) for own in repeats]
        return Estimate.of_share(score, float(np.mean(each)), tested)
    if metric is METRICS["auc"] and _suits_delong(first, evidence[first.rows]):
        each = [_delong_variance(own, evidence[own.rows]) for own in repeats]
        margin = Z_95 * float(np.sqrt(np.mean(each) * evidence.inflation))
        if 0 < margin < min(score, 1 - score):
            return Estimate(score, score - margin, score + margin, tested.sample_count)
    drawn = np.split(draws_of(metric, repeats, bootstrap), 2)[0]
    if metric.perfect is not None:
        return Estimate.of_distance(score, metric.perfect, drawn, tested, metric is METRICS["rmse"])
    units = count_units(tested.units)
    variance = np.nanvar(drawn) * units / max(1, units - 1)  # few units vary too little in a draw
    inflated = variance * evidence.inflation
    # An AUC is no share of the rows, and may vary more than one.
    most = np.inf if metric.is_share or inflated < 1e-12 else score * (1 - score) / inflated
    return Estimate.of_share(score, variance, tested, most)


def plain_estimates(
    metrics: Sequence[Metric], answers: Answers, evidence: Evidence
) -> list[Estimate]:
    """Of one set of answers, whose rows are just those of `evidence`."""
    own = replace(answers, rows=np.arange(len(answers.rows)))
    bootstrap = Bootstrap.of(evidence.weights, evidence.units)
    return [estimate_of(metric, [own], evidence, bootstrap) for metric in metrics]


def auc_estimate(answers: Answers, evidence: Evidence) -> Estimate:
    return plain_estimates([METRICS["auc"]], answers, evidence)[0]


def _suits_delong(answers: Answers, evidence: Evidence) -> bool:
    if answers.probabilities.shape[1] != 2 or evidence.sample_count > len(answers.truth):
        return False
    sizes = (evidence[answers.truth == code].independent_samples for code in (0, 1))
    return min(sizes) >= FEWEST_SAMPLES_FOR_DELONG


def _delong_variance(answers: Answers, evidence: Evidence) -> float:
    """DeLong et al. 1988, with related rows summed first, as in Obuchowski 1997."""
    levels = np.unique(answers.probabilities[:, 1], return_inverse=True)[1]
    pulls = np.zeros(len(levels))
    for code, sign in ((1, 1), (0, -1)):
        own = answers.truth == code
        others = np.bincount(levels, answers.weights * ~own)
        beaten = ((np.cumsum(others) - others / 2) / others.sum())[levels[own]]
        shares, units = answers.weights[own] / answers.weights[own].sum(), evidence.units[own]
        count = count_units(units)
        pulls[own] = sign * shares * (beaten - shares @ beaten) * np.sqrt(count / (count - 1))
    return float(np.square(np.bincount(evidence.units, pulls)).sum())
