"""Learners side by side on the same folds: which is best, and whether that is more than luck."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from scipy import stats

from ..core.arrays import Array
from ..core.messages import InputError, counted, listed
from ..data.names import match_names
from ..scores.bootstrap import DRAWS, Bootstrap
from ..scores.confusion import Interval
from ..scores.metrics import COMPARING_SCORES, Metric, Tally, score_named
from ..splitting.planned import PlannedData
from ..splitting.units import CROSS_VALIDATION_VARIANCE, Evidence, count_units
from .validate import Validation

# A bootstrap of predictions misses the luck in what the models learned. In a difference, which
# cancels most other luck, that is a larger part. benchmarks/comparing.py measures the result.
DIFFERENCE_VARIANCE = 2.0


class Range(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Standings:
    """`gaps` are each learner's score less the best one's. Scores are means over repeats."""

    metric: Metric
    names: list[str]
    scores: Array
    intervals: list[Range]
    best: int
    corrected: float
    gaps: Array
    gap_intervals: list[Range]
    samples: str

    def differs(self, learner: int) -> bool:
        low, high = self.gap_intervals[learner]
        return not low <= 0 <= high

    def score_text(self, learner: int) -> str:
        low, high = map(self.metric.text, self.intervals[learner])
        return f"{self.metric.text(self.scores[learner])} ({low} to {high})"

    def gap_text(self, learner: int) -> str:
        if learner == self.best:
            return "best" * (len(self.names) > 1)
        shown = "{:+.0%}" if self.metric.is_share else "{:+.2f}"
        gap, low, high = (
            shown.format(value).rstrip("%").replace("-", "\N{MINUS SIGN}")
            for value in (self.gaps[learner], *self.gap_intervals[learner])
        )
        unit = (" point" if gap[1:] == "1" else " points") * self.metric.is_share
        words = "worse" if self.differs(learner) else "cannot be told apart"
        return f"{gap}{unit} ({low} to {high}): {words}"

    def verdict(self) -> list[str]:
        if len(self.names) == 1:
            return []
        others = [at for at in range(len(self.names)) if at != self.best]
        level = [self.names[at] for at in others if not self.differs(at)]
        best, text = f"'{self.names[self.best]}'", self.metric.text
        if not level:
            judgement = f"{best} is better than the rest, by more than luck explains."
        else:
            rivals = "the others" if len(level) == len(others) > 1 else listed(level, 3)
            judgement = f"{best} and {rivals} cannot be told apart on these {self.samples}."
        return [
            judgement,
            f"The best of {len(self.names)} scores is partly luck. Corrected for having been "
            f"picked, its {self.metric.name} is {text(self.corrected)}. Report that figure.",
        ]

    def table(self) -> Table:
        names = self.metric.label, "Low", "High", "Difference", "Difference low", "Difference high"
        figures = np.column_stack([self.scores, self.intervals, self.gaps, self.gap_intervals])
        domain = Domain(list(map(ContinuousVariable, names)), None, [StringVariable("Learner")])
        table = Table.from_numpy(domain, figures, metas=np.array([[n] for n in self.names], object))
        table.name = "Scores"
        return table


def metric_for(score: str, planned: PlannedData, positive: str | None) -> Metric:
    """Sensitivity and specificity are about the class `positive`, or else the rarest."""
    metric, classes = score_named(score, COMPARING_SCORES), planned.training.classes
    sizes = np.where(classes.sizes() > 0, classes.sizes(), np.inf)
    code = int(sizes.argmin()) if positive is None else match_names([positive], classes.names)[0]
    if metric.positive is not None and (code < 0 or np.isinf(sizes[code])):
        raise InputError(f"The data has no rows of a class '{positive}'.")
    return metric.about(code, classes.names[code])


def standings_of(
    validations: Sequence[Validation], planned: PlannedData, metric: Metric
) -> Standings:
    evidence, first = replace(planned.evidence, cross_validated=True), validations[0].repeats[0]
    bootstrap, truth = Bootstrap.of(evidence.weights, evidence.units), first.answers.truth
    scores, draws = np.zeros(len(validations)), np.zeros((len(validations), 2 * DRAWS))
    for learner, validation in enumerate(validations):
        for rows, answers in validation.repeats:
            scores[learner] += metric.tallied(answers, Tally(evidence.weights[rows]))[0]
            draws[learner] += metric.tallied(answers, bootstrap.of_rows(rows))
    if np.isnan(scores).any():
        raise InputError(f"No tested row counts towards the {metric.name}. Choose another score.")
    scores, draws = (each / len(validations[0].repeats) for each in (scores, draws))
    drawn, left_out = np.split(draws, 2, axis=1)
    sign = -1 if metric.lower_is_better else 1
    best, tested = int((sign * scores).argmax()), evidence[first.rows]
    tested = replace(tested, weights=metric.emphasis(truth, tested.weights))
    units = count_units(tested.units)
    gaps = scores - scores[best]
    # Any two of the learners might have been the best and its rival.
    tail = 0.025 / max(1, comb(len(scores), 2))
    errors = np.sqrt(DIFFERENCE_VARIANCE * _variances(drawn - drawn[best]))
    margins = stats.t.isf(tail, max(1, units - 1)) * errors
    return Standings(
        metric,
        [validation.name for validation in validations],
        scores,
        [_interval(metric, *each, tested) for each in zip(scores, _variances(drawn), strict=True)],
        best,
        sign * min(sign * scores[best], _winners_score(sign * drawn, sign * left_out)),
        gaps,
        list(map(Range, (gaps - margins).tolist(), (gaps + margins).tolist())),
        counted(units, "sample" if units == len(truth) else "group"),
    )


def _variances(draws: Array) -> Array:
    return np.asarray(draws[:, ~np.isnan(draws).any(axis=0)].var(axis=1))


def _winners_score(drawn: Array, left_out: Array) -> float:
    """Each draw picks a winner, and the units left out score it (Tsamardinos et al. 2018)."""
    usable = np.flatnonzero(~np.isnan(drawn + left_out).any(axis=0))
    if len(drawn) == 1 or not len(usable):
        return np.inf
    return float(left_out[drawn[:, usable].argmax(axis=0), usable].mean())


def _interval(metric: Metric, score: float, variance: float, tested: Evidence) -> Range:
    variance *= CROSS_VALIDATION_VARIANCE
    if metric.lower_is_better:
        factor = np.exp(1.96 * np.sqrt(variance) / max(score, 1e-300))
        return Range(float(score / factor), float(score * factor))
    # An AUC is no share of the rows, and may vary more than one.
    most = np.inf if metric.is_share or variance < 1e-12 else score * (1 - score) / variance
    interval = Interval.of(score, tested, most)
    return Range(min(interval.low, float(score)), max(interval.high, float(score)))
