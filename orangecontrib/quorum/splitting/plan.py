"""The split plan: which rows stay together, and in what order. Every split is made from one.

In all methods, a negative label marks a row that cannot train.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import lgamma

import numpy as np

from ..core.arrays import Array, first_rows, run_starts
from ..core.limits import MAX_FOLDS, check_range
from ..core.messages import InputError
from .folds import Folds, forward, has_long_runs, stratified, stretches
from .units import count_units, merge_units

Seed = int | Sequence[int] | np.random.Generator | None


class CannotFollowTime(InputError):
    """No fold can both train on two classes and be tested on later rows."""


@dataclass(frozen=True)
class SplitPlan:
    """Rows with the same number in `units` stay together. With `times`, folds run forwards."""

    units: Array
    times: Array | None = None

    def __getitem__(self, rows: Array) -> "SplitPlan":
        return SplitPlan(self.units[rows], None if self.times is None else self.times[rows])

    def folds(self, labels: Array, count: int | None, seed: Seed) -> Folds:
        """Folds to measure by. With `count=None`, or too few units, each unit is a fold."""
        trainable, random = labels >= 0, np.random.default_rng(seed)
        available = count_units(self.units[trainable])
        if available < 2:
            raise InputError(
                "All rows are one group, or copies of one row, so none can be held out."
            )
        if count is not None:
            check_range("The number of folds", count, 2, 10**9)
        count = available if count is None else min(count, available)
        if count > MAX_FOLDS:
            raise InputError(
                f"{count:,} folds are past the limit of {MAX_FOLDS:,}. Use fewer folds."
            )
        if self.times is not None:
            folds = forward(labels, self.units, self.times, count, random)
            if folds is None:
                raise CannotFollowTime("The folds cannot run forwards in time.")
            return folds
        dealt = stratified(labels[trainable], self.units[trainable], count, random)
        if trainable.all():
            return Folds(dealt, trainable)
        # The other rows go with their unit, or are dealt out. They move no row that trains.
        leaders = first_rows(self.units)
        fold_of_leader = np.arange(len(labels)) % count
        fold_of_leader[leaders[trainable]] = dealt
        return Folds(fold_of_leader[leaders], trainable)

    def parts(self, labels: Array, count: int, random: np.random.Generator) -> Array:
        """The part of each row, for a committee whose members each leave out one part."""
        available = count_units(self.units)
        if available < 2:
            raise InputError("All training rows are one group, so no member can leave a part out.")
        if self.times is None:
            return stratified(labels, self.units, min(count, available), random)
        return stretches(self.times, self.units, min(count, available))

    def shuffled(self, labels: Array, random: np.random.Generator) -> Array:
        """Labels with no relation to the features, but with the same structure.

        Units with one label swap labels with each other, and the rest shuffle theirs inside.
        Along time, a class that comes in long runs keeps them: the whole sequence is rotated.
        """
        shuffled = labels.copy()
        if (in_time := self._in_runs(labels)) is not None:
            shuffled[in_time] = np.roll(labels[in_time], random.integers(1, len(in_time)))
            return shuffled
        leaders, pure, mixed = self._by_purity(labels)
        units, inverse = np.unique(leaders[pure], return_inverse=True)
        shuffled[pure] = random.permutation(labels[units])[inverse]
        by_unit = mixed[np.argsort(leaders[mixed], kind="stable")]
        shuffled[by_unit] = labels[mixed[np.lexsort((random.random(len(mixed)), leaders[mixed]))]]
        return shuffled

    def smallest_p_value(self, labels: Array) -> float:
        """The chance that a shuffle restores the true classes, perhaps under each other's names."""
        if self._in_runs(labels) is not None:
            return 1 / len(labels)
        leaders, pure, mixed = self._by_purity(labels)
        sizes = np.unique(labels[np.unique(leaders[pure])], return_counts=True)[1]
        log_chance = _log_factorials(sizes) - lgamma(sizes.sum() + 1)
        if len(mixed):
            cells = leaders[mixed] * (labels.max() + 1) + labels[mixed]
            log_chance += _log_factorials(np.unique(cells, return_counts=True)[1])
            log_chance -= _log_factorials(np.unique(leaders[mixed], return_counts=True)[1])
        else:
            log_chance += _log_factorials(np.unique(sizes, return_counts=True)[1])
        return float(np.exp(min(log_chance, 0)))

    def independent_units(self, labels: Array) -> Array:
        """What an interval counts. Along time, each long run of one class is one unit."""
        runs = np.full(len(labels), np.nan)
        if (in_time := self._in_runs(labels)) is not None:
            runs[in_time] = np.cumsum(run_starts(labels[in_time]))
        return merge_units(self.units, runs)

    def _in_runs(self, labels: Array) -> Array | None:
        """The labelled rows in order of time, if the class comes in long runs along it."""
        if self.times is None:
            return None
        rows = np.flatnonzero(labels >= 0)
        in_time = rows[np.argsort(self.times[rows], kind="stable")]
        # A unit's own rows are no run, as units are shuffled and counted whole anyway.
        openers = in_time[np.unique(first_rows(self.units[in_time]))]
        return in_time if len(openers) > 1 and has_long_runs(labels[openers]) else None

    def _by_purity(self, labels: Array) -> tuple[Array, Array, Array]:
        """Each row's leader; the rows of units with one label; and those of the other units."""
        rows = np.flatnonzero(labels >= 0)
        leaders = np.arange(len(labels))
        leaders[rows] = rows[first_rows(self.units[rows])]
        mixed = np.isin(leaders[rows], leaders[labels != labels[leaders]])
        return leaders, rows[~mixed], rows[mixed]


def _log_factorials(numbers: Array) -> float:
    return sum(lgamma(number + 1) for number in numbers.tolist())
