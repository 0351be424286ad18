"""Scores of votes against the truth. All respect row weights, and none sees a refusal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import recall_score, roc_auc_score

from ..core.arrays import Array
from ..core.messages import InputError, listed
from ..core.voting.votes import Votes

LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Metric:
    """`of(votes, truth, weights)`. The truth of every row must be known."""

    label: str
    of: Callable[[Votes, Array, Array], float]
    is_share: bool = False

    @property
    def name(self) -> str:
        """The label as it stands inside a sentence."""
        return self.label if self.label.isupper() else self.label.lower()

    def text(self, score: float) -> str:
        return f"{score:.0%}" if self.is_share else f"{score:.2f}"


def _accuracy(votes: Votes, truth: Array, weights: Array) -> float:
    return float(weights[votes.forced_calls == truth].sum() / weights.sum())


def _error_rate(votes: Votes, truth: Array, weights: Array) -> float:
    return 1 - _accuracy(votes, truth, weights)


def _balanced_accuracy(votes: Votes, truth: Array, weights: Array) -> float:
    options = {"labels": np.unique(truth), "average": "macro", "sample_weight": weights}
    return float(recall_score(truth, votes.forced_calls, **options))


def _auc(votes: Votes, truth: Array, weights: Array) -> float:
    """The mean over classes of each one's AUC against the rest."""
    outputs, present = votes.probabilities, np.unique(truth)
    if len(present) < 2:
        return 0.5
    classes = present[1:] if len(present) == 2 == outputs.shape[1] else present
    areas = [roc_auc_score(truth == c, outputs[:, c], sample_weight=weights) for c in classes]
    return float(np.mean(areas))


# Overfitting Curves takes these two a thousand times, which scikit-learn's checks would slow down.
def _log_loss(votes: Votes, truth: Array, weights: Array) -> float:
    own = votes.probabilities[np.arange(len(truth)), truth]
    return float(weights @ -np.log(np.maximum(own, LEAST_PROBABILITY)) / weights.sum())


def _squared_error(votes: Votes, truth: Array, weights: Array) -> float:
    errors = votes.probabilities.copy()
    errors[np.arange(len(truth)), truth] -= 1
    return float(weights @ np.square(errors).sum(axis=1) / weights.sum())


SCORES = {
    "auc": Metric("AUC", _auc),
    "accuracy": Metric("Accuracy", _accuracy, is_share=True),
    "balanced_accuracy": Metric("Balanced accuracy", _balanced_accuracy, is_share=True),
}
ERRORS = {
    "error": Metric("Error rate", _error_rate, is_share=True),
    "loss": Metric("Log loss", _log_loss),
    "mse": Metric("Mean squared error", _squared_error),
}


def score_named(name: str) -> Metric:
    if name not in SCORES:
        raise InputError(f"There is no score '{name}'. Choose from {listed(SCORES)}.")
    return SCORES[name]
