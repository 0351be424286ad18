"""The truth beside a model's answers, and the sums that every score is made from.

A score asks a tally for its sums. So one formula scores the rows once, or in every draw of a
bootstrap at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.arrays import Array
from ..data.names import UNKNOWN
from ..data.target import Target
from .figures import Ratio

# The usual number for a 95% interval.
DRAWS = 1_000
# More units than this are drawn in random blocks, which vary just as much.
MOST_BLOCKS = 300
# In a draw, probabilities are rounded to so many levels, which keeps an AUC quick.
LEVELS_IN_A_DRAW = 128


@dataclass(frozen=True)
class Answers:
    """What is scored. `calls` are classes, which may be UNKNOWN, or numbers.

    `rows` says which of the model's rows these are: those with a known truth and a weight.
    """

    calls: Array
    probabilities: Array
    truth: Array
    weights: Array
    rows: Array

    @classmethod
    def of(cls, calls: Array, probabilities: Array, target: Target) -> "Answers":
        rows = np.flatnonzero(target.scored)
        return cls(
            calls[rows], probabilities[rows], target.values[rows], target.weights[rows], rows
        )

    @classmethod
    def joined(cls, parts: Sequence["Answers"]) -> "Answers":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, places: Array) -> "Answers":
        return Answers(*(values[places] for values in vars(self).values()))

    def about(self, positive: int) -> "Answers":
        """With that class as 1, and all the others as 0."""
        own = self.probabilities[:, positive]
        return replace(
            self,
            calls=np.where(self.calls == UNKNOWN, UNKNOWN, self.calls == positive),
            probabilities=np.column_stack([1 - own, own]),
            truth=(self.truth == positive).astype(int),
        )

    @property
    def mean_and_observed(self) -> tuple[float, float]:
        """Of answers about one class: its mean probability, and its share of the rows."""
        mean, observed = np.average([self.probabilities[:, 1], self.truth], 1, self.weights)
        return float(mean), float(observed)

    @property
    def right(self) -> Ratio:
        return Ratio.of(self.calls == self.truth, self.weights)

    @classmethod
    def of_baseline(cls, target: Target) -> "Answers":
        """Always the commonest class, or the mean."""
        call, probabilities = target.baseline
        return cls.of(np.full(len(target), call), np.tile(probabilities, (len(target), 1)), target)


@dataclass(frozen=True)
class Tally:
    """Sums the rows' weights by cell. Past `most_levels`, near probabilities count as tied."""

    weights: Array
    most_levels: int = 2**62

    def __call__(self, cells: Array, count: int, values: Array | float = 1.0) -> Array:
        """(draws, cells)."""
        return np.bincount(cells, self.weights * values, count)[None]

    def mean(self, values: Array, among: Array | None = None) -> Array:
        """In each draw, over all rows or the marked ones."""
        cells = np.zeros(len(values), int) if among is None else 1 - among
        return share_of(self(cells, 2, values)[:, 0], self(cells, 2)[:, 0])


def share_of(part: Array, whole: Array) -> Array:
    """NaN where the whole is nothing."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


@dataclass(frozen=True)
class Bootstrap(Tally):
    """Draws independent units with replacement, to see how much a score owes to luck.

    `draws` says how often each block is drawn. Its second half marks the blocks left out.
    """

    blocks: Array = field(kw_only=True)
    draws: Array = field(kw_only=True)

    @classmethod
    def of(cls, weights: Array, units: Array) -> "Bootstrap":
        random = np.random.default_rng(0)
        numbers, units = np.unique(units, return_inverse=True)
        count = min(len(numbers), MOST_BLOCKS)
        blocks = (random.permutation(len(numbers)) % count)[units]
        drawn = random.multinomial(count, np.full(count, 1 / count), DRAWS)
        return cls(
            weights, LEVELS_IN_A_DRAW, blocks=blocks, draws=np.vstack([drawn, drawn == 0]) * 1.0
        )

    def __getitem__(self, rows: Array) -> "Bootstrap":
        blocks = self.blocks[rows]
        return Bootstrap(self.weights[rows], self.most_levels, blocks=blocks, draws=self.draws)

    def __call__(self, cells: Array, count: int, values: Array | float = 1.0) -> Array:
        size = self.draws.shape[1] * count
        sums = np.bincount(self.blocks * count + cells, self.weights * values, size)
        return np.asarray(self.draws @ sums.reshape(-1, count))
