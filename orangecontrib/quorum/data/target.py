"""The target: the column that a model is to predict, as classes or as numbers.

Splits, shuffles and scores ask the target what they need to know, so they serve both kinds.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from math import lgamma
from typing import Self

import numpy as np

from ..core.arrays import Array, first_rows
from .names import UNKNOWN, name_key

# Folds are balanced over this many equally full ranges of a number: its quartiles.
STRATA_OF_A_NUMBER = 4


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """One value for each row. A row is `trainable` if it has a value, a weight and some feature."""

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
        """Numbers from 0 up that folds are balanced over. Only trainable rows' have a meaning."""

    @property
    @abstractmethod
    def baseline(self) -> tuple[float, Array]:
        """The best answer that needs no feature, and its probability for each class."""

    @abstractmethod
    def shuffle(self, units: Array, random: np.random.Generator) -> Array:
        """For each row, the row whose value it takes. Rows of one unit stay as alike as they are.

        Every row must be trainable.
        """

    def chance_of_no_change(self, units: Array) -> float:
        """How often a shuffle gives the true values back. No p-value can be smaller."""
        return float(np.exp(-lgamma(len(np.unique(units)) + 1)))

    def with_values_of(self, rows: Array) -> Self:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """`values` are places in `names`, or UNKNOWN."""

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

    def _by_purity(self, units: Array) -> tuple[Array, Array, Array]:
        """Each unit's first row; the rows of the units with one class; and those of the others."""
        leaders = first_rows(units)
        mixed = np.isin(leaders, leaders[self.values != self.values[leaders]])
        return leaders, np.flatnonzero(~mixed), np.flatnonzero(mixed)


@dataclass(frozen=True, eq=False)
class Numbers(Target):
    """`values` are NaN where they are missing."""

    @property
    def known(self) -> Array:
        return np.asarray(~np.isnan(self.values))

    @cached_property
    def strata(self) -> Array:
        values, strata = self.values[self.trainable], np.zeros(len(self), int)
        cuts = np.quantile(values, np.arange(1, STRATA_OF_A_NUMBER) / STRATA_OF_A_NUMBER)
        strata[self.trainable] = np.unique(cuts.searchsorted(values), return_inverse=True)[1]
        return strata

    @property
    def baseline(self) -> tuple[float, Array]:
        rows = self.trainable
        return float(np.average(self.values[rows], weights=self.weights[rows])), np.empty(0)

    def shuffle(self, units: Array, random: np.random.Generator) -> Array:
        """The units' values are laid out in a new order. Where sizes differ, they straddle."""
        leaders, sources = first_rows(units), np.empty(len(self), int)
        new_places = random.permutation(len(self))[leaders]
        sources[np.argsort(leaders, kind="stable")] = np.argsort(new_places, kind="stable")
        return sources


def _times_seen(values: Array) -> Array:
    return np.unique(values, return_counts=True)[1]


def _log_factorials(numbers: Array) -> float:
    return sum(lgamma(number + 1) for number in numbers.tolist())
