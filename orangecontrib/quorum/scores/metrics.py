"""Scores of answers against the truth.

Each is written in terms of a tally, so the same formula scores the rows once, or in every draw of a
bootstrap at once.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.messages import InputError, listed
from ..data.names import UNKNOWN
from ..predictions.votes import Votes

LEAST_PROBABILITY = 1e-15


class Answers(NamedTuple):
    """`calls` may be UNKNOWN. The truth of every row must be known."""

    calls: Array
    probabilities: Array
    truth: Array


@dataclass(frozen=True)
class Tally:
    """Sums the rows' weights by cell. Past `most_levels`, near probabilities count as tied."""

    weights: Array
    most_levels: int = 2**62

    def __call__(self, cells: Array, count: int, values: Array | float = 1.0) -> Array:
        """(draws, cells)."""
        return np.bincount(cells, self.weights * values, count)[None]

    def mean(self, values: Array, among: Array | None = None) -> Array:
        cells = np.zeros(len(values), int) if among is None else 1 - among
        return _share(self(cells, 2, values)[:, 0], self(cells, 2)[:, 0])


Formula = Callable[[Answers, Tally, int], Array]


@dataclass(frozen=True)
class Metric:
    """`positive` is the class that sensitivity and specificity are about."""

    label: str
    formula: Formula
    is_share: bool = False
    lower_is_better: bool = False
    positive: int | None = None

    @property
    def name(self) -> str:
        """The label as it stands inside a sentence."""
        return self.label if self.label.isupper() else self.label[0].lower() + self.label[1:]

    def text(self, score: float) -> str:
        return f"{score:.0%}" if self.is_share else f"{score:.2f}"

    def tallied(self, answers: Answers, tally: Tally) -> Array:
        """The score in each draw; NaN where a draw lacks the rows for it."""
        return self.formula(answers, tally, self.positive or 0)

    def of(self, votes: Votes, truth: Array, weights: Array) -> float:
        """The score of forced calls."""
        answers = Answers(votes.forced_calls, votes.probabilities, truth)
        return float(self.tallied(answers, Tally(weights))[0])

    def about(self, code: int, name: str) -> "Metric":
        if self.positive is None:
            return self
        return replace(self, label=f"{self.label} for {name}", positive=code)

    def emphasis(self, truth: Array, weights: Array) -> Array:
        """What each row weighs in this score, which decides how many samples it rests on."""
        if self.formula in (_balanced_accuracy, _auc):
            return np.asarray(weights / np.bincount(truth, weights)[truth])
        if self.positive is None:
            return weights
        return np.asarray(weights * ((truth == self.positive) == (self.formula is _sensitivity)))


def _share(part: Array, whole: Array) -> Array:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def _mean_of_known(scores: Array) -> Array:
    return _share(np.nansum(scores, axis=1), (~np.isnan(scores)).sum(axis=1))


def _accuracy(answers: Answers, tally: Tally, _positive: int) -> Array:
    return tally.mean(answers.calls == answers.truth)


def _error_rate(answers: Answers, tally: Tally, _positive: int) -> Array:
    return tally.mean(answers.calls != answers.truth)


def _coverage(answers: Answers, tally: Tally, _positive: int) -> Array:
    return tally.mean(answers.calls != UNKNOWN)


def _sensitivity(answers: Answers, tally: Tally, positive: int) -> Array:
    return tally.mean(answers.calls == positive, answers.truth == positive)


def _specificity(answers: Answers, tally: Tally, positive: int) -> Array:
    return tally.mean(~np.isin(answers.calls, (positive, UNKNOWN)), answers.truth != positive)


def _balanced_accuracy(answers: Answers, tally: Tally, _positive: int) -> Array:
    truth, classes = answers.truth, answers.probabilities.shape[1]
    return _mean_of_known(
        _share(tally(truth, classes, answers.calls == truth), tally(truth, classes))
    )


def _auc(answers: Answers, tally: Tally, _positive: int) -> Array:
    """The mean over classes of each one's AUC against the rest."""
    present, areas = np.unique(answers.truth), []
    for code in present[1:] if len(present) == 2 == answers.probabilities.shape[1] else present:
        values, levels = np.unique(answers.probabilities[:, code], return_inverse=True)
        count = min(len(values), tally.most_levels)
        cells = levels * count // len(values) + count * (answers.truth == code)
        others, own = np.split(tally(cells, 2 * count), 2, axis=1)
        below = np.cumsum(others, axis=1) - others / 2
        areas.append(_share((own * below).sum(axis=1), own.sum(axis=1) * others.sum(axis=1)))
    return np.nan_to_num(_mean_of_known(np.transpose(areas)), nan=0.5)


def _own_probability(answers: Answers) -> Array:
    return np.asarray(answers.probabilities[np.arange(len(answers.truth)), answers.truth])


def _log_loss(answers: Answers, tally: Tally, _positive: int) -> Array:
    return tally.mean(-np.log(np.maximum(_own_probability(answers), LEAST_PROBABILITY)))


def _squared_error(answers: Answers, tally: Tally, _positive: int) -> Array:
    squares = np.square(answers.probabilities).sum(axis=1)
    return tally.mean(np.maximum(squares - 2 * _own_probability(answers) + 1, 0))


SCORES = {
    "auc": Metric("AUC", _auc),
    "accuracy": Metric("Accuracy", _accuracy, is_share=True),
    "balanced_accuracy": Metric("Balanced accuracy", _balanced_accuracy, is_share=True),
}
ERRORS = {
    "error": Metric("Error rate", _error_rate, is_share=True, lower_is_better=True),
    "loss": Metric("Log loss", _log_loss, lower_is_better=True),
    "mse": Metric("Mean squared error", _squared_error, lower_is_better=True),
}
CHOOSING_SCORES = {**SCORES, "log_loss": ERRORS["loss"]}
# A learner that gives one answer to everything wins the last three, so nothing is chosen by them.
COMPARING_SCORES = {
    **CHOOSING_SCORES,
    "coverage": Metric("Coverage", _coverage, is_share=True),
    "sensitivity": Metric("Sensitivity", _sensitivity, is_share=True, positive=0),
    "specificity": Metric("Specificity", _specificity, is_share=True, positive=0),
}


def score_named(name: str, among: Mapping[str, Metric] = SCORES) -> Metric:
    if name not in among:
        raise InputError(f"There is no score '{name}'. Choose from {listed(among, len(among))}.")
    return among[name]
