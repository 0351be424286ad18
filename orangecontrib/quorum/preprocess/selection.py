"""Feature selection as a preprocessor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import Domain, Table
from Orange.preprocess import Preprocess

from ..core.messages import InputError, listed
from ..core.progress import Progress, silent
from ..data.feature_table import feature_table
from ..data.provenance import remember_selection
from ..data.requirements import check_categories
from ..data.tables import in_memory, keep_features, layout_of
from ..data.target import Classes, Target
from ..data.training import training_rows
from ..splitting.choices import SplitChoices
from ..splitting.labelled_rows import LabelledRows
from ..splitting.planned import plan_data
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


class SelectFeatures(Preprocess):
    """Keeps the `k` columns that tell the target best.

    Parameters
    ----------
    k : int or sequence of int, default=10
        How many columns to keep. Given several numbers, inner cross-validation chooses one.
    score : {"anova", "correlation", "info_gain", "per_class"}, default="anova"
        The first two are one score: the F ratio for classes, and correlation for a number. The
        others are information gain, and each class's best F against the rest, in turn.

    Examples
    --------
    >>> from orangecontrib.quorum import SelectFeatures, make_noise
    >>> reduced = SelectFeatures(2)(make_noise(200, 50, informative=2))
    >>> sorted(column.name for column in reduced.domain.attributes)
    ['x1', 'x2']
    """

    def __init__(self, k: int | Sequence[int] = 10, score: str = "anova") -> None:
        self.k = k
        self.score = "anova" if score == "correlation" else score
        if self.score not in FEATURE_SCORES:
            names = listed(["correlation", *FEATURE_SCORES])
            raise InputError(f"There is no score '{score}'. Choose from {names}.")
        if not np.size(k) or any(count < 1 or count % 1 for count in np.ravel(k)):
            raise InputError(f"The number of features must be a whole number from 1 up, not {k}.")

    @property
    def counts(self) -> list[int]:
        return sorted(set(map(int, np.ravel(self.k))))

    def __call__(self, data: Table) -> Table:
        """Select on these rows.

        Parameters
        ----------
        data : Orange.data.Table
            Rows with a target, categorical or numeric.

        Returns
        -------
        Orange.data.Table
            The same rows with the kept columns, best first.
        """
        return self.select(data).reduced

    def select(self, data: Table, progress: Progress = silent) -> Selection:
        data = in_memory(data)
        training = training_rows(data)
        ranker, counts = self.ranker(data.domain), self.counts
        if len(counts) > 1:
            planned = plan_data(training.table, SplitChoices())
            rows = planned.training.rows
            samples = LabelledRows.of(planned.samples.X, planned.target).subset(rows)
            counts = [ranker.choose_count(samples, planned.plan[rows], counts, progress)]
        ranking = ranker.rank(LabelledRows.of(training.table.X, training.target), counts[0])
        reduced = keep_features(data, ranking.best)
        remember_selection(reduced, training.table.ids)
        return Selection(reduced, data.domain, ranking)

    def ranker(self, domain: Domain) -> Ranker:
        check_categories(domain)
        return Ranker(self.score, layout_of(domain).categories)

    def __str__(self) -> str:
        text = f"Select {' or '.join(map(str, self.counts))} features"
        return text if self.score == "anova" else f"{text} ({FEATURE_SCORES[self.score]})"

    def described(self, kind: type[Target] | None) -> str:
        """With the score that it uses for that kind of target, if the kind is known."""
        if self.score != "anova":
            return str(self)
        if kind is None:
            return f"{self} ({FEATURE_SCORES['anova']})"
        return f"{self} ({'ANOVA' if kind is Classes else 'correlation'})"


@dataclass(frozen=True)
class KeepColumns:
    """A selection that was made beforehand: the columns of these names, in this order."""

    names: tuple[str, ...]

    def __call__(self, table: Table) -> Table:
        places = {column.name: place for place, column in enumerate(table.domain.attributes)}
        kept = [places[name] for name in self.names if name in places]
        return keep_features(table, np.array(kept, int))
