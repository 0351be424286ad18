"""The target: the column that a model is to predict, as classes or as numbers.

Splits, shuffles and scores ask the target what they need to know, so they serve both kinds.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from math import lgamma
from typing import ClassVar, Self

import numpy as np

from ..core.arrays import Array, first_rows
from ..core.messages import InputError, listed
from .names import UNKNOWN, match_names, name_key

# Folds are balanced over up to this many ranges of a number. This bounds the time.
MOST_RANGES_DEALT = 50


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """One value for each row. A row is `trainable` if it has a value, a weight and some feature."""

    # What messages call it; the best answer that needs no feature; and that answer in a legend.
    noun: ClassVar[str]
    guess: ClassVar[str]
    baseline_name: ClassVar[str]

    name: str
    values: Array
    weights: Array
    trainable: Array

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Array) -> Self:
        return replace(
            self,
            values=self.values[rows],
            weights=self.weights[rows],
            trainable=self.trainable[rows],
        )

    @property
    @abstractmethod
    def known(self) -> Array:
        """Marks the rows that have a value."""

    @property
    def scored(self) -> Array:
        """Marks the rows that count in a score."""
        return np.asarray(self.known & (self.weights > 0))

    @property
    @abstractmethod
    def strata(self) -> Array:
        """A few kinds of row, from 0 up: the classes, or a number's lower and upper half.

        The searches for related rows compare within these. Only trainable rows' have a meaning.
        """

    @abstractmethod
    def strata_to_deal(self, units: Array, folds: int) -> Array:
        """What so many folds of whole units are balanced over, for each trainable row."""

    @property
    @abstractmethod
    def baseline(self) -> tuple[float, Array]:
        """The best answer that needs no feature, and its probability for each class."""

    @abstractmethod
    def shuffle(self, units: Array, random: np.random.Generator) -> Array:
        """For each row, the row whose value it takes. Rows of one unit stay as alike as they are.

        Every row must be trainable.
        """

    @abstractmethod
    def chance_of_no_change(self, units: Array) -> float:
        """How often a shuffle gives the true values back. No p-value can be smaller."""

    def with_values_of(self, rows: Array) -> Self:
        return replace(self, values=self.values[rows])

    def _by_purity(self, units: Array) -> tuple[Array, Array, Array]:
        """Each unit's first row; the rows of the units with one value; and those of the others."""
        leaders = first_rows(units)
        mixed = np.isin(leaders, leaders[self.values != self.values[leaders]])
        return leaders, np.flatnonzero(~mixed), np.flatnonzero(mixed)


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """`values` are places in `names`, or UNKNOWN."""

    noun, guess, baseline_name = "class", "the commonest class", "Majority baseline"

    names: tuple[str, ...]

    @classmethod
    def of_codes(cls, codes: Array) -> "Classes":
        """For classes that are numbered from 0 and have no names, on rows that all train."""
        names = tuple(f"{code:06}" for code in range(codes.max() + 1))
        return cls("", codes, np.ones(len(codes)), np.ones(len(codes), bool), names)

    @property
    def known(self) -> Array:
        return np.asarray(self.values != UNKNOWN)

    @cached_property
    def sizes(self) -> Array:
        """How many trainable rows each class has."""
        return np.bincount(self.values[self.trainable], minlength=len(self.names))

    @cached_property
    def order(self) -> Array:
        """The classes that train, by name, so that a file's order of classes changes nothing."""
        present, names = np.flatnonzero(self.sizes).tolist(), self.names
        return np.array(sorted(present, key=lambda code: (name_key(names[code]), names[code])), int)

    @cached_property
    def strata(self) -> Array:
        return self.strata_of(self.values)

    def positive(self, name: str | None) -> int:
        """The class of that name, or else the rarest. Of equals, "yes" comes before "no".

        Classes that differ by one row are equals, or folds of level classes would disagree.
        """
        if name is None:
            values, weights = self.values[self.trainable], self.weights[self.trainable]
            amounts = np.bincount(values, weights)[self.order]
            return int(self.order[amounts <= amounts.min() + weights.min()][-1])
        code = match_names([name], self.names)[0]
        if code < 0 or not self.sizes[code]:
            present = listed(self.names[each] for each in self.order)
            raise InputError(f"The data has no rows of a class '{name}'. It has {present}.")
        return code

    def strata_to_deal(self, units: Array, folds: int) -> Array:
        return np.asarray(self.strata[self.trainable])

    def strata_of(self, codes: Array) -> Array:
        """Each class's place in `order`."""
        places = np.zeros(len(self.names), int)
        places[self.order] = np.arange(len(self.order))
        return places[codes]

    def name_of_stratum(self, stratum: int) -> str:
        return str(self.names[self.order[stratum]])

    @property
    def baseline(self) -> tuple[float, Array]:
        rows = self.trainable
        amounts = np.bincount(self.values[rows], self.weights[rows], len(self.names))
        return int(amounts.argmax()), amounts / amounts.sum()

    def shuffle(self, units: Array, random: np.random.Generator) -> Array:
        """Units of one class swap it with each other, and the others shuffle theirs inside."""
        leaders, pure, mixed = self._by_purity(units)
        sources = np.arange(len(self))
        swapping, places = np.unique(leaders[pure], return_inverse=True)
        sources[pure] = random.permutation(swapping)[places]
        by_unit = mixed[np.argsort(leaders[mixed], kind="stable")]
        sources[by_unit] = mixed[np.lexsort((random.random(len(mixed)), leaders[mixed]))]
        return sources

    def chance_of_no_change(self, units: Array) -> float:
        """Classes that come back under each other's names count too."""
        leaders, pure, mixed = self._by_purity(units)
        sizes = _times_seen(self.values[np.unique(leaders[pure])])
        log_chance = _log_factorials(sizes) - lgamma(sizes.sum() + 1)
        if len(mixed):
            cells = leaders[mixed] * len(self.names) + self.values[mixed]
            log_chance += _log_factorials(_times_seen(cells))
            log_chance -= _log_factorials(_times_seen(leaders[mixed]))
        else:
            log_chance += _log_factorials(_times_seen(sizes))
        return float(np.exp(min(log_chance, 0)))


@dataclass(frozen=True, eq=False)
class Numbers(Target):
    """`values` are NaN where they are missing."""

    noun, guess, baseline_name = "target", "the mean", "Guessing the mean"

    @property
    def known(self) -> Array:
        return np.asarray(~np.isnan(self.values))

    @property
    def scored(self) -> Array:
        """A row without any feature gets no prediction, and no number can stand for a refusal."""
        return np.asarray(super().scored & self.trainable)

    @cached_property
    def strata(self) -> Array:
        return self.ranges(2)

    def ranges(self, count: int) -> Array:
        """Each trainable row's place among up to `count` ranges that are about equally full."""
        places = np.zeros(len(self), int)
        places[self.trainable] = _ranges(self.values[self.trainable], count)
        return places

    def strata_to_deal(self, units: Array, folds: int) -> Array:
        """Ranges of the units' means, so narrow that each has about one unit for every fold."""
        codes = np.unique(units[self.trainable], return_inverse=True)[1]
        means = np.bincount(codes, self.values[self.trainable]) / np.bincount(codes)
        return np.asarray(_ranges(means, min(len(means) // folds, MOST_RANGES_DEALT))[codes])

    @property
    def baseline(self) -> tuple[float, Array]:
        rows = self.trainable
        return float(np.average(self.values[rows], weights=self.weights[rows])), np.empty(0)

    def shuffle(self, units: Array, random: np.random.Generator) -> Array:
        """Each unit takes another's values in a random order, and repeats them if they run out."""
        _, codes, sizes = np.unique(first_rows(units), return_inverse=True, return_counts=True)
        order, starts = np.lexsort((random.random(len(self)), codes)), np.cumsum(sizes) - sizes
        own = np.argsort(codes, kind="stable")
        donors = random.permutation(len(sizes))[codes[own]]
        places = np.arange(len(self)) - starts[codes[own]]
        sources = np.empty(len(self), int)
        sources[own] = order[starts[donors] + places % sizes[donors]]
        return sources

    def chance_of_no_change(self, units: Array) -> float:
        leaders, _, mixed = self._by_purity(units)
        orders = lgamma(len(np.unique(leaders)) + 1) + _log_factorials(_times_seen(leaders[mixed]))
        return float(np.exp(-orders))


def _ranges(values: Array, count: int) -> Array:
    """Equal values stay together, in the range where their middle one falls."""
    _, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
    middles = (np.cumsum(sizes) - sizes / 2) / len(values)
    return np.asarray(np.unique((middles * count).astype(int), return_inverse=True)[1][codes])


def _times_seen(values: Array) -> Array:
    return np.unique(values, return_counts=True)[1]


def _log_factorials(numbers: Array) -> float:
    return sum(lgamma(number + 1) for number in numbers.tolist())
