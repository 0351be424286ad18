"""Choosing the best columns, and how many of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Matrix, dense, one_hot, take_columns
from .categories import with_indicators
from .folds import assign_folds, count_units
from .progress import Progress
from .scaling import centre, impute
from .scores import Separation, information_gain

SCORES = {
    "anova": "ANOVA",
    "info_gain": "Information gain",
    "per_class": "Best per class in turn",
}
INNER_FOLDS = 5


@dataclass(frozen=True)
class Ranking:
    scores: Array
    best: Array


@dataclass(frozen=True)
class Ranker:
    """`categories` gives each column's number of values, or 0 if it is numeric."""

    score: str
    categories: Array

    def rank(self, matrix: Matrix, labels: Array, weights: Array, count: int) -> Ranking:
        """All columns' scores, and the best `count` columns in order. Ties go to the earlier."""
        if self.score == "info_gain":
            gains, known = information_gain(matrix, labels, weights, self.categories)
            # A column that is mostly empty splits its few rows perfectly by luck.
            scores = gains * np.minimum(1, 2 * known)
            return Ranking(scores, top(scores, count))
        separation = Separation(matrix, labels, weights, self.categories)
        if self.score == "anova":
            scores = separation.anova()
            return Ranking(scores, top(scores, count))
        by_class = separation.against_the_rest()
        return Ranking(by_class.max(axis=0), _in_turn(by_class, count))

    def choose_count(
        self,
        matrix: Matrix,
        labels: Array,
        weights: Array,
        units: Array,
        counts: Sequence[int],
        progress: Progress,
    ) -> int:
        """The smallest count with the best inner cross-validation score.

        A recipe does not know its learner, so the nearest class mean stands in for it.
        """
        counts = sorted(counts)
        folds = min(INNER_FOLDS, count_units(units))
        if folds < 2:
            return counts[0]
        fold_of = assign_folds(labels, units, folds, np.random.default_rng(0))
        right = np.zeros(len(counts))
        for fold in range(folds):
            progress(fold / folds)
            train = fold_of != fold
            best = self.rank(matrix[train], labels[train], weights[train], counts[-1]).best
            for place, count in enumerate(counts):
                kept = best[:count]
                codes = {
                    at: np.arange(size) for at, size in enumerate(self.categories[kept]) if size
                }
                values = dense(with_indicators(take_columns(matrix, kept), codes))
                guesses = _nearest_mean(
                    values[train], labels[train], weights[train], values[~train]
                )
                right[place] += weights[~train] @ (guesses == labels[~train])
        return counts[int(right.argmax())]


def top(scores: Array, count: int) -> Array:
    count = min(count, len(scores))
    candidates = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]


def _in_turn(by_class: Array, count: int) -> Array:
    count = min(count, by_class.shape[1])
    queues = [iter(top(scores, count).tolist()) for scores in by_class]
    chosen: dict[int, None] = {}
    for turn in range(count):
        chosen[next(column for column in queues[turn % len(queues)] if column not in chosen)] = None
    return np.array(list(chosen))


def _nearest_mean(train: Array, labels: Array, weights: Array, test: Array) -> Array:
    mean, variance = centre(train, weights)
    present, codes = np.unique(labels, return_inverse=True)
    by_class = one_hot(codes, len(present)) * weights
    means = by_class @ train / by_class.sum(axis=1, keepdims=True)
    scaled = means / np.where(variance > 0, variance, np.inf)
    closeness = (impute(test, mean) - mean) @ scaled.T - (scaled * means).sum(axis=1) / 2
    return np.asarray(present[closeness.argmax(axis=1)])
