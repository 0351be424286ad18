"""A model's answers on some rows, where its target is a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..core.arrays import Array
from ..data.target import Target
from ..scores.tally import Answers
from .votes import Votes, pooled_votes


@dataclass(frozen=True)
class PredictedNumbers:
    """What `Votes` is for classes. A row without any feature gets NaN."""

    values: Array

    def __len__(self) -> int:
        return len(self.values)

    def answers(self, target: Target, forced: bool = False) -> Answers:
        return Answers.of(self.values, np.empty((len(self), 0)), target)


Predicted: TypeAlias = Votes | PredictedNumbers


def pooled(parts: Sequence[Predicted], places: Sequence[Array]) -> Predicted:
    """What several models predicted as one, with each part's rows at its `places`."""
    if votes := [part for part in parts if isinstance(part, Votes)]:
        return pooled_votes(votes, places)
    values = np.concatenate([part.values for part in parts if isinstance(part, PredictedNumbers)])
    return PredictedNumbers(values[np.argsort(np.concatenate(places))])
