"""The scores. Each is one function of the answers and a tally, and a direction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.messages import InputError, listed, measurement
from ..data.names import UNKNOWN
from ..data.target import Classes, Numbers, Target
from .tally import Answers, Tally, share_of

# A probability of 0 for the true class would make the log loss infinite. scikit-learn clips alike.
LEAST_PROBABILITY = 1e-15
# The interval from two or three groups can reach any size, and its digits then mean nothing.
LARGEST_SCORE_TOLD = 100

Formula = Callable[[Answers, Tally], Array]


class Use(Flag):
    """Where a score is offered. Score Report has a list of its own."""

    COMPARING = auto()
    CHOOSING = auto()
    TESTING_CHANCE = auto()
    CURVES = auto()
    ONLY_REPORTS = auto()


def _own_weights(answers: Answers) -> Array:
    return answers.weights


def _classes_weigh_alike(answers: Answers) -> Array:
    return np.asarray(answers.weights / np.bincount(answers.truth, answers.weights)[answers.truth])


def _positives_only(answers: Answers) -> Array:
    return np.asarray(answers.weights * (answers.truth == 1))


def _negatives_only(answers: Answers) -> Array:
    return np.asarray(answers.weights * (answers.truth == 0))


def _called_positive(answers: Answers) -> Array:
    return np.asarray(answers.weights * (answers.calls == 1))


def _called_negative(answers: Answers) -> Array:
    return np.asarray(answers.weights * (answers.calls == 0))


@dataclass(frozen=True)
class Metric:
    """A score. `emphasis` gives each row's weight in it, which decides what its interval rests on.

    A score that is `about_one_class` sees that class as 1, and all the others as 0. One that has
    no worst value names its `perfect` one.
    """

    label: str
    formula: Formula
    uses: Use = Use.COMPARING | Use.CHOOSING
    target: type[Target] = Classes
    is_share: bool = False
    in_target_units: bool = False
    digits: int = 2
    lower_is_better: bool = False
    perfect: float | None = None
    refusals_are_errors: bool = False
    emphasis: Callable[[Answers], Array] = _own_weights
    about_one_class: bool = False
    positive: int = 0

    @property
    def name(self) -> str:
        """The label as it stands inside a sentence."""
        keeps_capital = self.label.split()[0].isupper() or self.label.startswith("Brier")
        return self.label if keeps_capital else self.label[0].lower() + self.label[1:]

    @property
    def sign(self) -> int:
        """Times this, a higher score is always the better one."""
        return -1 if self.lower_is_better else 1

    def text(self, score: float) -> str:
        if self.in_target_units:
            return measurement(score)
        if abs(score) > LARGEST_SCORE_TOLD:
            return f"over {LARGEST_SCORE_TOLD}" if score > 0 else f"under -{LARGEST_SCORE_TOLD}"
        return f"{score:.0%}" if self.is_share else f"{score:z.{self.digits}f}"

    def fine_text(self, score: float) -> str:
        """For errors that differ by little."""
        return self.text(score) if self.in_target_units else f"{score:.3f}"

    def of(self, answers: Answers) -> float:
        return float(self.tallied(answers, Tally(answers.weights))[0])

    def tallied(self, answers: Answers, tally: Tally) -> Array:
        """The score in each draw; NaN where a draw lacks the rows for it."""
        return self.formula(self._as_seen(answers), tally)

    def row_weights(self, answers: Answers) -> Array:
        return self.emphasis(self._as_seen(answers))

    def baseline(self, target: Target) -> float:
        """What always guessing the commonest class, or the mean, scores."""
        return self.of(Answers.of_baseline(target))

    def about(self, code: int, name: str) -> "Metric":
        return replace(self, label=f"{self.label} for {name}", positive=code)

    def _as_seen(self, answers: Answers) -> Answers:
        return answers.about(self.positive) if self.about_one_class else answers


# By the names that scripts and settings use, in the order of the menus.
METRICS: dict[str, Metric] = {}


def metric(label: str, **traits: Any) -> Callable[[Formula], Formula]:
    """Makes a function a score, under the function's name. The traits are those of `Metric`."""

    def register(formula: Formula) -> Formula:
        METRICS[formula.__name__] = Metric(label, formula, **traits)
        return formula

    return register


def metrics_for(use: Use, *kinds: type[Target]) -> dict[str, Metric]:
    """For those kinds of target, or else for all."""
    return {
        name: each
        for name, each in METRICS.items()
        if use in each.uses and (not kinds or each.target in kinds)
    }


def check_score_name(name: str | None, use: Use) -> None:
    if name is not None and name not in (among := metrics_for(use)):
        raise InputError(f"There is no score '{name}'. Choose from {listed(among, len(among))}.")


def metric_named(name: str | None, use: Use, kind: type[Target]) -> Metric:
    """None is the usual score for that use and kind of target."""
    check_score_name(name, use)
    among = metrics_for(use, kind)
    if name is not None and name not in among:
        raise InputError(
            f"The score '{name}' does not suit this kind of target. Choose from "
            f"{listed(among, len(among))}."
        )
    return among[name or usual_score(use, kind)]


def usual_score(use: Use, kind: type[Target]) -> str:
    return next(iter(metrics_for(use, kind)))


_ALL_BUT_CURVES = Use.COMPARING | Use.CHOOSING | Use.TESTING_CHANCE
_LOSS = {"lower_is_better": True, "perfect": 0.0}
_USES_OF_A_LOSS = Use.COMPARING | Use.CHOOSING | Use.CURVES


@metric("AUC", uses=_ALL_BUT_CURVES, emphasis=_classes_weigh_alike)
def auc(answers: Answers, tally: Tally) -> Array:
    """The mean over classes of each one's AUC against the rest."""
    present, areas = np.unique(answers.truth), []
    for code in present[1:] if len(present) == 2 == answers.probabilities.shape[1] else present:
        others, own = _by_level(answers, tally, code)
        below = np.cumsum(others, axis=1) - others / 2
        areas.append(share_of((own * below).sum(axis=1), own.sum(axis=1) * others.sum(axis=1)))
    return np.nan_to_num(_mean_of_known(np.transpose(areas)), nan=0.5)


@metric("Accuracy", uses=_ALL_BUT_CURVES, is_share=True, refusals_are_errors=True)
def accuracy(answers: Answers, tally: Tally) -> Array:
    return tally.mean(answers.calls == answers.truth)


@metric(
    "Balanced accuracy",
    uses=_ALL_BUT_CURVES,
    is_share=True,
    refusals_are_errors=True,
    emphasis=_classes_weigh_alike,
)
def balanced_accuracy(answers: Answers, tally: Tally) -> Array:
    truth, classes = answers.truth, answers.truth.max(initial=0) + 1
    recalls = share_of(tally(truth, classes, answers.calls == truth), tally(truth, classes))
    return _mean_of_known(recalls)


@metric("Error rate", uses=Use.CURVES, is_share=True, lower_is_better=True)
def error_rate(answers: Answers, tally: Tally) -> Array:
    return tally.mean(answers.calls != answers.truth)


@metric("Log loss", uses=_USES_OF_A_LOSS, **_LOSS)
def log_loss(answers: Answers, tally: Tally) -> Array:
    return tally.mean(-np.log(np.maximum(_probability_of_truth(answers), LEAST_PROBABILITY)))


@metric("Mean squared error", uses=Use.CURVES, **_LOSS)
def squared_error(answers: Answers, tally: Tally) -> Array:
    squares = np.square(answers.probabilities).sum(axis=1)
    return tally.mean(np.maximum(squares - 2 * _probability_of_truth(answers) + 1, 0))


# A learner that gives one answer to everything wins the next three, so nothing is chosen by them.


@metric("Coverage", uses=Use.COMPARING, is_share=True)
def coverage(answers: Answers, tally: Tally) -> Array:
    return tally.mean(answers.calls != UNKNOWN)


@metric(
    "Sensitivity",
    uses=Use.COMPARING,
    is_share=True,
    refusals_are_errors=True,
    about_one_class=True,
    emphasis=_positives_only,
)
def sensitivity(answers: Answers, tally: Tally) -> Array:
    return tally.mean(answers.calls == 1, among=answers.truth == 1)


@metric(
    "Specificity",
    uses=Use.COMPARING,
    is_share=True,
    refusals_are_errors=True,
    about_one_class=True,
    emphasis=_negatives_only,
)
def specificity(answers: Answers, tally: Tally) -> Array:
    return tally.mean(answers.calls == 0, among=answers.truth == 0)


_OF_A_REPORT = {"uses": Use.ONLY_REPORTS, "about_one_class": True}


@metric("PPV", is_share=True, emphasis=_called_positive, **_OF_A_REPORT)
def ppv(answers: Answers, tally: Tally) -> Array:
    return tally.mean(answers.truth == 1, among=answers.calls == 1)


@metric("NPV", is_share=True, emphasis=_called_negative, **_OF_A_REPORT)
def npv(answers: Answers, tally: Tally) -> Array:
    return tally.mean(answers.truth == 0, among=answers.calls == 0)


@metric("Average precision", emphasis=_positives_only, **_OF_A_REPORT)
def average_precision(answers: Answers, tally: Tally) -> Array:
    others, own = (sums[:, ::-1] for sums in _by_level(answers, tally, 1))
    precisions = share_of(np.cumsum(own, axis=1), np.cumsum(own + others, axis=1))
    return share_of(np.nansum(own * precisions, axis=1), own.sum(axis=1))


@metric("Brier score", uses=Use.ONLY_REPORTS, digits=3, **_LOSS)
def brier(answers: Answers, tally: Tally) -> Array:
    """With two classes, the squared error of just one of the two probabilities."""
    return squared_error(answers, tally) / (2 if answers.probabilities.shape[1] == 2 else 1)


@metric("R²", uses=_ALL_BUT_CURVES, target=Numbers, perfect=1.0)
def r2(answers: Answers, tally: Tally) -> Array:
    centred = answers.truth - answers.truth.mean()
    variance = tally.mean(np.square(centred)) - np.square(tally.mean(centred))
    return 1 - share_of(tally.mean(np.square(answers.calls - answers.truth)), variance)


@metric("RMSE", uses=_USES_OF_A_LOSS, target=Numbers, in_target_units=True, **_LOSS)
def rmse(answers: Answers, tally: Tally) -> Array:
    return np.sqrt(tally.mean(np.square(answers.calls - answers.truth)))


@metric("MAE", uses=_USES_OF_A_LOSS, target=Numbers, in_target_units=True, **_LOSS)
def mae(answers: Answers, tally: Tally) -> Array:
    return tally.mean(np.abs(answers.calls - answers.truth))


def best_of(metric: Metric, scores: Array, answers: Sequence[Sequence[Answers]]) -> int:
    """The place of the best score. Of equal AUCs, that of the best Brier score; else the first."""
    level = np.flatnonzero(metric.sign * scores >= (metric.sign * scores).max() - 1e-12).tolist()
    if metric is not METRICS["auc"] or len(level) == 1:
        return int(level[0])
    return int(min(level, key=lambda at: sum(map(METRICS["brier"].of, answers[at]))))


def _by_level(answers: Answers, tally: Tally, code: int) -> list[Array]:
    """For each level of a class's probability, upwards: the other classes' rows, and its own."""
    values, levels = np.unique(answers.probabilities[:, code], return_inverse=True)
    count = min(len(values), tally.most_levels)
    cells = levels * count // len(values) + count * (answers.truth == code)
    return np.split(tally(cells, 2 * count), 2, axis=1)


def _probability_of_truth(answers: Answers) -> Array:
    return np.asarray(answers.probabilities[np.arange(len(answers.truth)), answers.truth])


def _mean_of_known(scores: Array) -> Array:
    return share_of(np.nansum(scores, axis=1), (~np.isnan(scores)).sum(axis=1))
