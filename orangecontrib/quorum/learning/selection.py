"""Feature selection as a preprocessor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.preprocess import Preprocess

from ..core.arrays import Array, dense_if_small
from ..core.problems import InputError, listed
from ..core.progress import Progress, silent
from ..core.ranking import SCORES, Ranker, Ranking
from .checks import check_categories
from .groups import units_of
from .tables import keep_features, layout_of
from .traces import remember_selection
from .training import TrainingData, training_data


@dataclass(frozen=True)
class Selection:
    reduced: Table
    source: Domain
    ranking: Ranking

    def scores_table(self) -> Table:
        """A row for each feature: the kept ones in their order, then the rest by score."""
        scores, best = self.ranking.scores, self.ranking.best
        by_score = np.argsort(-scores, kind="stable")
        order = np.r_[best, by_score[~np.isin(by_score, best)]]
        figures = {"Score": scores[order], "Kept": np.arange(len(order)) < len(best)}
        return feature_table(self.source, order, figures, "Feature scores")


def feature_table(source: Domain, columns: Array, figures: dict[str, Array], name: str) -> Table:
    """Figures about features, with their names and, where they have them, their descriptions."""
    features = [source.attributes[column] for column in columns]
    texts = {"Feature": [feature.name for feature in features]}
    descriptions = [str(feature.attributes.get("description", "")) for feature in features]
    if any(descriptions):
        texts["Description"] = descriptions
    table = Table.from_numpy(
        Domain(list(map(ContinuousVariable, figures)), None, list(map(StringVariable, texts))),
        np.column_stack(list(figures.values())),
        metas=np.array(list(texts.values()), object).T.copy(),
    )
    table.name = name
    return table


class SelectFeatures(Preprocess):
    """Keeps the `k` columns that separate the classes best.

    Given several numbers for `k`, inner cross-validation chooses among them.
    `score` is "anova", "info_gain" or "per_class".
    """

    def __init__(self, k: int | Sequence[int] = 10, score: str = "anova") -> None:
        self.k = k
        self.score = score
        if score not in SCORES:
            raise InputError(f"There is no score '{score}'. Choose from {listed(SCORES)}.")
        if not self.counts or any(count < 1 or count % 1 for count in self.counts):
            raise InputError(f"The number of features must be a whole number from 1 up, not {k}.")

    @property
    def counts(self) -> list[int]:
        return sorted(set(np.ravel(self.k).tolist()))

    def __call__(self, data: Table) -> Table:
        return self.select(data).reduced

    def select(self, data: Table, progress: Progress = silent) -> Selection:
        training = training_data(data)
        check_categories(data.domain)
        ranking = self._rank(training, progress)
        reduced = keep_features(data, ranking.best)
        remember_selection(reduced, training.table.ids)
        return Selection(reduced, data.domain, ranking)

    def _rank(self, training: TrainingData, progress: Progress) -> Ranking:
        table = training.table
        ranker = Ranker(self.score, layout_of(table.domain).categories)
        arrays = dense_if_small(table.X), training.labels, training.weights
        counts = list(map(int, self.counts))
        if len(counts) > 1:
            counts = [ranker.choose_count(*arrays, units_of(table), counts, progress)]
        return ranker.rank(*arrays, counts[0])

    def __str__(self) -> str:
        return f"Select {' or '.join(map(str, self.counts))} features ({SCORES[self.score]})"
