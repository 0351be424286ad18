"""Candidates that differ just in how many columns they keep need the columns scored only once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..data.tables import keep_features
from ..preprocess.recipes import (
    Steps,
    balances,
    first_fixed_selector,
    fit_recipe,
    split_at_selector,
    with_feature_count,
)
from .committee import CommitteeLearner
from .preprocess_in_cv import PreprocessInCV


@dataclass(frozen=True)
class _BestColumns:
    """The first `count` of the columns that `steps` give. `fits` is shared by the candidates."""

    steps: Steps
    count: int
    fits: dict[bytes, Table] = field(repr=False)

    def __call__(self, table: Table) -> Table:
        if (rows := table.ids.tobytes()) not in self.fits:
            self.fits[rows] = fit_recipe(self.steps, table)
        ranked = self.fits[rows]
        return keep_features(ranked, np.arange(min(self.count, ranked.X.shape[1])))


def _shares_by_itself(wrapped: PreprocessInCV) -> bool:
    """A committee scores one panel once, and a leading selector for all its members at once."""
    if (committee := wrapped.committee) is None:
        return False
    selector = first_fixed_selector(wrapped.preprocessors)
    return committee.shared_panel or (selector is not None and selector.score != "info_gain")


def with_shared_steps(learners: Sequence[Learner]) -> list[Learner]:
    """Learners that give the same models. They are good for the rows of one table only."""
    result, alike = list(learners), defaultdict(list)
    for place, learner in enumerate(learners):
        if type(learner) not in (PreprocessInCV, CommitteeLearner):
            continue
        wrapped = PreprocessInCV(learner)
        parts = split_at_selector(wrapped.preprocessors)
        if parts and not _shares_by_itself(wrapped) and not balances(wrapped):
            before, selector, after = parts
            settings = {name: repr(value) for name, value in vars(selector).items() if name != "k"}
            key = (*map(id, before), type(selector), repr(settings))
            alike[key].append((place, wrapped.learner, before, selector, after))
    for group in filter(lambda group: len(group) > 1, alike.values()):
        most, fits = max(selector.k for *_, selector, _ in group), dict[bytes, Table]()
        for place, inner, before, selector, after in group:
            shared = _BestColumns(with_feature_count((*before, selector), most), selector.k, fits)
            result[place] = PreprocessInCV(inner, (shared, *after))
            result[place].name = learners[place].name
    return result
