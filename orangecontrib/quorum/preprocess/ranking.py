"""Choosing the best columns, and how many of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, Matrix, dense, take_columns
from ..core.categories import with_indicators
from ..core.limits import check_indicator_size
from ..core.messages import InputError
from ..core.progress import Progress
from ..splitting.fold_runner import run_folds
from ..splitting.folds import Split
from ..splitting.plan import SplitPlan
from .feature_scores import Separation, binned_scores, information_gain
from .nearest_mean import LabelledRows, nearest_mean

FEATURE_SCORES = {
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
            gains, known = binned_scores(information_gain, matrix, labels, weights, self.categories)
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
        self, rows: LabelledRows, plan: SplitPlan, counts: Sequence[int], progress: Progress
    ) -> int:
        """The smallest count with the best inner cross-validation score.

        A recipe does not know its learner, so the nearest class mean stands in for it.
        """
        counts = sorted(counts)
        try:
            folds = plan.folds(rows.labels, INNER_FOLDS, seed=0)
        except InputError:  # these rows allow no inner folds
            return counts[0]
        (right,) = run_folds(self._right_with, [counts], rows, [folds], progress=progress)
        return counts[int(np.sum(right, axis=0).argmax())]

    def _right_with(
        self, counts: Sequence[int], rows: LabelledRows, split: Split, _progress: Progress
    ) -> list[float]:
        """For each count, the weight of the test rows that are classified rightly."""
        best = self.rank(*rows.subset(split.training), counts[-1]).best
        right = []
        for count in counts:
            kept = best[:count]
            codes = {at: np.arange(size) for at, size in enumerate(self.categories[kept]) if size}
            check_indicator_size(len(rows.labels) * int(self.categories[kept].sum()))
            values = dense(with_indicators(take_columns(rows.matrix, kept), codes))
            guesses = nearest_mean(rows._replace(matrix=values), split)
            right.append(rows.weights[split.test] @ (guesses == rows.labels[split.test]))
        return right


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
