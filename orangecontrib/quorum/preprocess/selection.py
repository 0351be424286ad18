"""Feature selection as a preprocessor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.preprocess import Preprocess

from ..core.arrays import Array, dense_if_small
from ..core.messages import InputError, listed
from ..core.progress import Progress, silent
from ..data.provenance import remember_selection
from ..data.requirements import check_categories
from ..data.tables import in_memory, keep_features, layout_of
from ..data.training import TrainingData, row_weights, training_data
from ..splitting.planned import SplitChoices, plan_data
from .nearest_mean import LabelledRows
from .ranking import FEATURE_SCORES, Ranker, Ranking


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


def feature_table(
    source: Domain,
    columns: Array,
    figures: dict[str, Array],
    name: str,
    further: dict[str, list[str]] | None = None,
) -> Table:
    """Figures about features, with their names and, where they have them, their descriptions."""
    features = [source.attributes[column] for column in columns]
    texts = {"Feature": [feature.name for feature in features], **(further or {})}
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

    Parameters
    ----------
    k : int or sequence of int, default=10
        How many columns to keep. Given several numbers, inner cross-validation chooses one.
    score : {"anova", "info_gain", "per_class"}, default="anova"
        The F ratio; information gain; or each class's best F against the rest, in turn.

    Examples
    --------
    >>> from orangecontrib.quorum import SelectFeatures, make_noise
    >>> reduced = SelectFeatures(2)(make_noise(200, 50, informative=2))
    >>> sorted(column.name for column in reduced.domain.attributes)
    ['x1', 'x2']
    """

    def __init__(self, k: int | Sequence[int] = 10, score: str = "anova") -> None:
        self.k = k
        self.score = score
        if score not in FEATURE_SCORES:
            raise InputError(f"There is no score '{score}'. Choose from {listed(FEATURE_SCORES)}.")
        if not self.counts or any(count < 1 or count % 1 for count in self.counts):
            raise InputError(f"The number of features must be a whole number from 1 up, not {k}.")

    @property
    def counts(self) -> list[int]:
        return sorted(set(np.ravel(self.k).tolist()))

    def __call__(self, data: Table) -> Table:
        """Select on these rows.

        Parameters
        ----------
        data : Orange.data.Table
            Rows with a categorical target.

        Returns
        -------
        Orange.data.Table
            The same rows with the kept columns, best first.
        """
        return self.select(data, least_classes=1).reduced

    def select(self, data: Table, progress: Progress = silent, least_classes: int = 2) -> Selection:
        data = in_memory(data)
        training = training_data(data, least_classes)
        check_categories(data.domain)
        ranking = self._rank(training, progress)
        reduced = keep_features(data, ranking.best)
        remember_selection(reduced, training.table.ids)
        return Selection(reduced, data.domain, ranking)

    def _rank(self, training: TrainingData, progress: Progress) -> Ranking:
        table = training.table
        ranker = Ranker(self.score, layout_of(table.domain).categories)
        rows = LabelledRows(dense_if_small(table.X), training.labels, training.weights)
        counts = list(map(int, self.counts))
        if len(counts) > 1:
            planned = plan_data(table, SplitChoices(), least_classes=1)
            unpacked = LabelledRows(
                dense_if_small(planned.samples.X), planned.labels, row_weights(planned.samples)
            )
            counts = [ranker.choose_count(unpacked, planned.plan, counts, progress)]
        return ranker.rank(*rows, counts[0])

    def __str__(self) -> str:
        return (
            f"Select {' or '.join(map(str, self.counts))} features ({FEATURE_SCORES[self.score]})"
        )
