"""Choosing the best columns, and how many of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import SMALL_CELLS, Array, dense, spans, take_columns
from ..core.categories import with_indicators
from ..core.limits import check_indicator_size
from ..core.messages import InputError
from ..core.progress import Progress
from ..data.target import Classes
from ..splitting.fold_runner import run_folds
from ..splitting.folds import Split
from ..splitting.labelled_rows import LabelledRows
from ..splitting.plan import NoFolds, SplitPlan
from .feature_scores import Correlation, Separation, binned_scores, information_gain

# ANOVA's F ranks columns for classes as correlation does for a number, so either name serves both.
FEATURE_SCORES = {
    "anova": "ANOVA or correlation",
    "info_gain": "Information gain",
    "per_class": "Best per class in turn",
}
# scikit-learn's default for a search.
FOLDS_FOR_THE_COUNT = 5


@dataclass(frozen=True)
class Ranking:
    scores: Array
    best: Array


@dataclass(frozen=True)
class Ranker:
    """`categories` gives each column's number of values, or 0 if it is numeric."""

    score: str
    categories: Array

    def rank(self, rows: LabelledRows, count: int) -> Ranking:
        """All columns' scores, and the best `count` columns in order. Ties go to the earlier."""
        if self.score == "info_gain":
            gains, known = binned_scores(information_gain, *rows[:3], self.categories)
            # A column that is mostly empty splits its few rows perfectly by luck.
            scores = gains * np.minimum(1, 2 * known)
            return Ranking(scores, top(scores, count))
        return self._by_separation(rows, rows.weights[None], count)[0]

    def best_for_each(
        self, rows: LabelledRows, subsets: Sequence[Array], count: int
    ) -> list[Array]:
        """The best columns on each subset of the rows, such as those of a committee's members."""
        if self.score == "info_gain":
            return [self.rank(rows.subset(subset), count).best for subset in subsets]
        best, cells_each = [], (rows.labels.max() + 1) * max(rows.matrix.shape)
        for span in spans(len(subsets), cells_each, SMALL_CELLS):
            masks = np.zeros((span.stop - span.start, len(rows.labels)))
            for mask, subset in zip(masks, subsets[span], strict=True):
                mask[subset] = rows.weights[subset]
            best += [ranking.best for ranking in self._by_separation(rows, masks, count)]
        return best

    def _by_separation(self, rows: LabelledRows, masks: Array, count: int) -> list[Ranking]:
        if rows.numbers is not None:
            if self.score == "per_class":
                raise InputError(
                    "The target is a number, so there are no classes to take in turn. Choose "
                    "correlation as the score in Select Features."
                )
            correlation = Correlation(rows.matrix, rows.numbers, masks, self.categories)
            return [Ranking(scores, top(scores, count)) for scores in correlation.strengths()]
        separation = Separation(rows.matrix, rows.labels, masks, self.categories)
        if self.score == "anova":
            return [Ranking(scores, top(scores, count)) for scores in separation.anova()]
        pairs = zip(separation.against_the_rest(), separation.sizes[..., 0] > 0, strict=True)
        return [Ranking(f.max(axis=0), _in_turn(f[present], count)) for f, present in pairs]

    def choose_count(
        self, rows: LabelledRows, plan: SplitPlan, counts: Sequence[int], progress: Progress
    ) -> int:
        """The smallest count with the best inner cross-validation score.

        A recipe does not know its learner, so a quick one stands in for it. Rows that allow no
        inner folds are no ground for more than the smallest count.
        """
        counts = sorted(counts)
        try:
            folds = plan.folds(Classes.of_codes(rows.labels), FOLDS_FOR_THE_COUNT, seed=0)
        except NoFolds:
            return counts[0]
        (merits,) = run_folds(self._merits, [counts], rows, [folds], progress=progress)
        return counts[int(np.sum(merits, axis=0).argmax())]

    def _merits(
        self, counts: Sequence[int], rows: LabelledRows, splits: list[Split], _progress: Progress
    ) -> list[list[float]]:
        (split,) = splits
        best, merits = self.rank(rows.subset(split.training), counts[-1]).best, []
        for count in counts:
            kept = best[:count]
            codes = {at: np.arange(size) for at, size in enumerate(self.categories[kept]) if size}
            check_indicator_size(len(rows.labels) * int(self.categories[kept].sum()))
            values = dense(with_indicators(take_columns(rows.matrix, kept), codes))
            merits.append(rows._replace(matrix=values).merit(split))
        return [merits]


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
