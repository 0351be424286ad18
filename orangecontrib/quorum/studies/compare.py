"""Learners side by side on the same folds: which is best, and whether that is more than luck."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb

import numpy as np
from Orange.base import Learner
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from scipy import stats

from ..checks.finding import warnings_in
from ..core.arrays import Array
from ..core.messages import InputError, counted, listed, warn_about
from ..data.target import Numbers
from ..data.training import kind_of_target
from ..scores.figures import Estimate
from ..scores.intervals import draws_of, estimate_of
from ..scores.metrics import METRICS, Metric, Use, best_of, metric_named, metrics_for
from ..scores.tally import Bootstrap
from ..scores.verdict import verdict_on_classifier
from ..splitting.choices import ColumnChoice, SplitChoices
from ..splitting.units import count_units
from .study import NO_VERDICT, Options
from .validate import ClassifierResult, Validation, validate

# A bootstrap of predictions misses the luck in what the models learned. In a difference, which
# cancels most other luck, that is a larger part. benchmarks/comparing.py measures the result.
DIFFERENCE_VARIANCE = 2.0


def compare_learners(
    learners: Sequence[Learner],
    data: Table,
    folds: int | None = 10,
    repeats: int = 3,
    groups: ColumnChoice = None,
    order: ColumnChoice = None,
    score: str | None = None,
    seed: int | None = 0,
    n_jobs: int | None = None,
    *,
    copies: bool | None = None,
    positive: str | None = None,
) -> "Standings":
    """Cross-validate learners on the same folds, and correct the winner's score for its luck.

    Parameters
    ----------
    learners : sequence of Orange.base.Learner
        Any learners that suit the target. A refusal counts as an error.
    data : Orange.data.Table
        Rows with a categorical or numeric target.
    folds : int or None, default=10
        As in `cross_validate`.
    repeats : int, default=3
        How many times the folds are dealt. Scores are the means.
    groups : str, bool or None, default=None
        As in `cross_validate`.
    order : str, bool or None, default=None
        As in `cross_validate`.
    score : str, optional
        For classes "auc", "balanced_accuracy", "accuracy", "log_loss", "coverage", "sensitivity"
        or "specificity". For a number "r2", "rmse" or "mae". By default, the first. Of equal
        AUCs, the better Brier score wins.
    seed : int or None, default=0
        Deals the folds.
    n_jobs : int or None, default=None
        As in `cross_validate`.
    copies : bool or None, default=None
        As in `cross_validate`.
    positive : str, optional
        The class that sensitivity and specificity are about. By default, the rarest.

    Returns
    -------
    Standings
        ``scores`` and 95% ``intervals`` as (low, high), one for each learner; ``best``, its
        index; and ``corrected``, its score less the luck of winning. ``gaps`` and
        ``gap_intervals`` are the paired differences from the best, ``differs(index)`` judges one,
        and ``verdict()`` gives sentences.

    Examples
    --------
    >>> from Orange.classification import KNNLearner, MajorityLearner
    >>> from orangecontrib.quorum import compare_learners, load_dataset
    >>> result = compare_learners([MajorityLearner(), KNNLearner()], load_dataset("yeast"))
    >>> result.best, result.differs(0)
    (1, True)
    """
    metric_named(score, Use.COMPARING, kind_of_target(data.domain))  # refused before any training
    options = Options(
        split=SplitChoices(groups, order, copies), folds=folds, seed=seed, n_jobs=n_jobs
    )
    study = validate(list(learners), data, options, repeats=repeats)
    warn_about(warnings_in(study.findings))
    return compare(study, score, positive)


@dataclass(frozen=True)
class Standings:
    """Each learner's score, as a mean over repeats, and its difference from the best one's.

    `samples` says in words what the intervals rest on, and `baseline` is what guessing scores.
    """

    metric: Metric
    names: list[str]
    estimates: list[Estimate]
    differences: list[Estimate]
    best: int
    corrected: float
    baseline: float
    samples: str
    leaks: bool

    @property
    def scores(self) -> Array:
        return np.array([each.value for each in self.estimates])

    @property
    def intervals(self) -> list[tuple[float, float]]:
        return [(each.low, each.high) for each in self.estimates]

    @property
    def gaps(self) -> Array:
        return np.array([each.value for each in self.differences])

    @property
    def gap_intervals(self) -> list[tuple[float, float]]:
        return [(each.low, each.high) for each in self.differences]

    def differs(self, learner: int) -> bool:
        return not self.differences[learner].low <= 0 <= self.differences[learner].high

    def score_text(self, learner: int) -> str:
        return self.estimates[learner].text(self.metric.text)

    def gap_text(self, learner: int) -> str:
        if learner == self.best:
            return "best" if len(self.names) > 1 else ""

        def signed(value: float) -> str:
            size = self.metric.text(abs(value)).removesuffix("%")
            return f"\N{MINUS SIGN}{size}" if value < 0 else f"+{size}"

        gap, unit = self.differences[learner], ""
        if self.metric.is_share:
            unit = " point" if abs(round(100 * gap.value)) == 1 else " points"
        words = "worse" if self.differs(learner) else "cannot be told apart"
        return f"{signed(gap.value)}{unit} ({signed(gap.low)} to {signed(gap.high)}): {words}"

    def verdict(self) -> list[str]:
        if len(self.names) == 1:
            return []
        if self.leaks:
            return [NO_VERDICT]
        others = [at for at in range(len(self.names)) if at != self.best]
        level = [self.names[at] for at in others if not self.differs(at)]
        best, text = f"'{self.names[self.best]}'", self.metric.text
        if not level:
            judgement = f"{best} is better than the rest, by more than luck explains."
        else:
            equals = "the others" if len(level) == len(others) > 1 else listed(level, 3)
            judgement = f"{best} and {equals} cannot be told apart on these {self.samples}."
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


def compare(study: Validation, score: str | None, positive: str | None = None) -> Standings:
    """Sensitivity and specificity are about the class `positive`, or else the rarest."""
    metric, results = metric_named(score, Use.COMPARING, type(study.planned.target)), study.results
    if metric.about_one_class:
        code = study.planned.classes.positive(positive)
        metric = metric.about(code, study.planned.classes.names[code])
    scores = np.array([np.mean(list(map(metric.of, each.repeats))) for each in results])
    if np.isnan(scores).any():
        raise InputError(f"No tested row counts towards the {metric.name}. Choose another score.")
    evidence = replace(study.planned.evidence, cross_validated=True)
    bootstrap = Bootstrap.of(evidence.weights, evidence.units)
    repeats, sign, first = [each.repeats for each in results], metric.sign, results[0].repeats[0]
    drawn, left_out = np.split(
        np.array([draws_of(metric, own, bootstrap) for own in repeats]), 2, 1
    )
    best, units = best_of(metric, scores, repeats), count_units(evidence.units[first.rows])
    # Any two of the learners might have been the best and the one that it is compared with.
    tail = 0.025 / max(1, comb(len(scores), 2))
    errors = np.sqrt(DIFFERENCE_VARIANCE * _variances(drawn - drawn[best]))
    margins = stats.t.isf(tail, max(1, units - 1)) * errors
    gaps = zip((scores - scores[best]).tolist(), margins.tolist(), strict=True)
    return Standings(
        metric=metric,
        names=[each.name for each in results],
        estimates=[estimate_of(metric, own, evidence, bootstrap) for own in repeats],
        differences=[Estimate(gap, gap - margin, gap + margin, units) for gap, margin in gaps],
        best=best,
        corrected=sign * min(sign * scores[best], _winners_score(sign * drawn, sign * left_out)),
        baseline=metric.baseline(study.planned.target[first.rows]),
        samples=counted(units, "sample" if units == len(first.rows) else "group"),
        leaks=study.leaks,
    )


def verdict_on(study: Validation, standings: Standings, learner: int) -> list[str]:
    """What one classifier misses, and whether it beats chance. Nothing after a leak."""
    result = study.results[learner]
    if study.leaks or not isinstance(result, ClassifierResult):
        return []
    by_auc = standings if standings.metric is METRICS["auc"] else compare(study, "auc")
    return verdict_on_classifier(by_auc.estimates[learner], result.held_out)


def every_score(study: Validation) -> list[Standings]:
    """A number has few scores, and a report gives them all."""
    return [compare(study, name) for name in metrics_for(Use.COMPARING, Numbers)]


def _variances(draws: Array) -> Array:
    return np.asarray(draws[:, ~np.isnan(draws).any(axis=0)].var(axis=1))


def _winners_score(drawn: Array, left_out: Array) -> float:
    """Each draw picks a winner, and the units left out score it (Tsamardinos et al. 2018)."""
    usable = np.flatnonzero(~np.isnan(drawn + left_out).any(axis=0))
    if len(drawn) == 1 or not len(usable):
        return np.inf
    return float(left_out[drawn[:, usable].argmax(axis=0), usable].mean())
