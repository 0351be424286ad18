"""Dealing rows into folds: stratified, or forwards in time. A unit always stays whole."""

import heapq
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, first_rows, places_in_runs, run_starts
from ..data.target import Target

UNTESTED = -1
# The first fold in time needs rows enough for a committee of the usual size.
LEAST_TRAINING_ROWS = 10
# Rows that share a class this much more often than by chance still count as unrelated.
# By judgement, and checked on the random walks of benchmarks/splits.py.
MOST_AGREEMENT_OF_UNRELATED_ROWS = 0.04


@dataclass(frozen=True)
class Split:
    """The rows that one fold trains on, and those that it tests."""

    training: Array
    test: Array
    fold: int

    @property
    def name(self) -> str:
        return f"Fold {self.fold + 1}"


@dataclass(frozen=True)
class Folds:
    """`tested_in` holds each row's fold. A fold trains on the `trainable` rows of the others."""

    tested_in: Array
    trainable: Array

    def __len__(self) -> int:
        return int(self.tested_in.max()) + 1

    @property
    def tested_rows(self) -> Array:
        return np.flatnonzero(self.tested_in != UNTESTED)

    def places_among_tested(self) -> list[Array]:
        """For each fold, where its test rows are in `tested_rows`."""
        folds = self.tested_in[self.tested_rows]
        return np.split(np.argsort(folds, kind="stable"), np.cumsum(np.bincount(folds))[:-1])

    def split(self, fold: int) -> Split:
        tested = self.tested_in == fold
        return Split(np.flatnonzero(self.trainable & ~tested), np.flatnonzero(tested), fold)


@dataclass(frozen=True)
class ForwardFolds(Folds):
    """A fold trains on the rows before its time in `train_before`, apart from its own units."""

    times: Array
    units: Array
    train_before: Array

    def split(self, fold: int) -> Split:
        test = np.flatnonzero(self.tested_in == fold)
        earlier = self.trainable & (self.times < self.train_before[fold])
        return Split(np.flatnonzero(earlier & ~np.isin(self.units, self.units[test])), test, fold)


@dataclass(frozen=True)
class LevelledFolds(Folds):
    """Every fold trains on the same number of rows of a class, its `quota`.

    Holding out a group makes its class rarer in training. A model that has learned nothing then
    votes against that class, and scores far under chance. `order` holds the trainable rows, by
    class; each fold takes a stretch of each class.
    """

    strata: Array
    order: Array
    quota: Array

    def split(self, fold: int) -> Split:
        rows = self.order[self.tested_in[self.order] != fold]
        strata = self.strata[rows]
        sizes, quota = np.bincount(strata)[strata], self.quota[strata]
        places = places_in_runs(run_starts(strata)) + fold * (sizes - quota)  # they take turns
        return Split(
            np.sort(rows[places % sizes < quota]), np.flatnonzero(self.tested_in == fold), fold
        )


def levelled(folds: Folds, strata: Array, units: Array, random: np.random.Generator) -> Folds:
    """The folds as they are, if they hold each class as evenly as single rows can be dealt.

    Folds of a row or two cannot hold each class, and so are levelled too.
    """
    rows = np.flatnonzero(folds.trainable)
    shape = len(folds), strata[rows].max() + 1
    cells = np.ravel_multi_index((folds.tested_in[rows], strata[rows]), shape)
    held = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    allowed = 1 if len(rows) > 2 * len(folds) else 0
    if np.ptp(held, axis=0).max() <= allowed:
        return folds
    left = held.sum(axis=0) - held
    quota = np.where(left > 0, left, len(rows)).min(axis=0)
    order = rows[_order_of_sitting_out(strata[rows], units[rows], quota, random)]
    return LevelledFolds(folds.tested_in, folds.trainable, strata, order, quota)


def _order_of_sitting_out(
    strata: Array, units: Array, quota: Array, random: np.random.Generator
) -> Array:
    """By class, and then unit by unit, so that whole units sit out.

    Inner folds and members' parts need two units of a class. Where one unit could fill the quota,
    the units' rows alternate instead, and each loses some.
    """
    order = np.lexsort((random.permutation(len(units))[first_rows(units)], strata))
    labels = strata[order]
    starts = run_starts(labels, units[order])
    sizes = np.diff(np.flatnonzero(np.r_[starts, True]))[np.cumsum(starts) - 1]
    alternates = np.isin(labels, labels[sizes >= quota[labels]])
    return np.asarray(
        order[np.lexsort((alternates * (places_in_runs(starts) + 0.5) / sizes, labels))]
    )


def stratified(strata: Array, units: Array, count: int, random: np.random.Generator) -> Array:
    """The fold of each row. No fold is empty, given at least as many units as folds."""
    # Units are numbered by their first rows, so that their own numbers do not matter.
    first, units, sizes = np.unique(first_rows(units), return_inverse=True, return_counts=True)
    shuffled = random.permutation(len(first))
    if sizes.min() == sizes.max() and (strata == strata[first][units]).all():
        fold_of_unit = np.empty(len(first), int)
        order = shuffled[np.argsort(strata[first][shuffled], kind="stable")]
        fold_of_unit[order] = np.arange(len(order)) % count
        return fold_of_unit[units]
    return _rarest_class_first(strata, units, sizes, shuffled, count)[units]


def _rarest_class_first(
    strata: Array, units: Array, sizes: Array, shuffled: Array, count: int
) -> Array:
    """Each unit goes to the fold that has the fewest rows of the unit's rarest class."""
    fold_of_unit = np.full(len(sizes), UNTESTED)
    totals = [0] * count
    classes, class_sizes = np.unique(strata, return_counts=True)
    for label in classes[np.argsort(class_sizes, kind="stable")]:
        held = np.bincount(units[strata == label], minlength=len(sizes))
        placed = fold_of_unit != UNTESTED
        loads = np.bincount(fold_of_unit[placed], held[placed], count).tolist()
        queue = sorted(zip(loads, totals, range(count), strict=True))
        waiting = shuffled[(held > 0)[shuffled] & ~placed[shuffled]]
        waiting = waiting[np.argsort(-held[waiting], kind="stable")]
        chosen = []
        for rows, size in zip(held[waiting].tolist(), sizes[waiting].tolist(), strict=True):
            load, _, fold = queue[0]
            chosen.append(fold)
            totals[fold] += size
            heapq.heapreplace(queue, (load + rows, totals[fold], fold))
        fold_of_unit[waiting] = chosen
    return fold_of_unit


def stretches(times: Array, units: Array, count: int) -> Array:
    """The part of each row, where the parts are stretches of time with equally many units."""
    in_time = np.argsort(times, kind="stable")
    _, rank = np.unique(first_rows(units[in_time]), return_inverse=True)
    parts = np.empty(len(times), int)
    parts[in_time] = rank * count // (rank.max() + 1)
    return parts


def forward(
    target: Target, units: Array, times: Array, count: int, random: np.random.Generator
) -> ForwardFolds | None:
    """Up to `count` folds, or None if time leaves no way to train and test on a varying target.

    About the first quarter of the rows is never tested.
    """
    strata, trainable = target.strata, target.trainable & ~np.isnan(times)
    in_time = np.flatnonzero(trainable)[np.argsort(times[trainable], kind="stable")]
    rows, sequence, clock = len(in_time), strata[in_time], times[in_time]
    if rows <= LEAST_TRAINING_ROWS:
        return None
    start = max(rows // 4, rows // (count + 1))
    length = max(1, (rows - start) // count)
    start += int(random.integers(length // 2 + 1))
    cuts = np.linspace(start, rows, count + 1)[:-1].astype(int)
    cuts = np.unique(clock.searchsorted(clock[cuts]))  # equal times stay in one fold
    ends = np.maximum(cuts - class_memory(sequence, length), 0)
    tested_in = np.where(np.isnan(times), UNTESTED, clock[cuts].searchsorted(times, "right") - 1)
    folds = ForwardFolds(tested_in, trainable, times, units, clock[ends])

    def can_learn(fold: int) -> bool:
        seen = target.values[folds.split(fold).training]
        return len(seen) >= LEAST_TRAINING_ROWS and seen.min() < seen.max()

    kept = np.flatnonzero([can_learn(fold) for fold in range(len(cuts))])
    numbers = np.full(len(cuts) + 1, UNTESTED)
    numbers[kept] = np.arange(len(kept))
    tested_in = numbers[tested_in]
    if len(np.unique(target.values[trainable & (tested_in != UNTESTED)])) < 2:
        return None
    return ForwardFolds(tested_in, trainable, times, units, clock[ends[kept]])


def class_memory(sequence: Array, length: int) -> int:
    """How many rows to skip before a test stretch of `length`, for the last class seen to say
    nothing about it. Without that gap, a model scores by noticing that little has changed."""
    shares = np.bincount(sequence) / len(sequence)
    if not has_long_runs(sequence):
        return 0
    most = len(sequence) // 2
    for gap in np.unique(np.geomspace(1, most, 60).astype(int) - 1).tolist():
        lags = gap + np.unique(np.linspace(1, min(length, most - 1), 12).astype(int))
        agreement = np.mean([np.mean(sequence[lag:] == sequence[:-lag]) for lag in lags])
        if agreement <= shares @ shares + MOST_AGREEMENT_OF_UNRELATED_ROWS:
            return int(gap)
    return most


def has_long_runs(sequence: Array) -> bool:
    """Whether the class changes clearly less often than it would in a random order."""
    shares = np.bincount(sequence) / len(sequence)
    expected = (1 - shares @ shares) * (len(sequence) - 1)
    return bool(run_starts(sequence).sum() - 1 < expected - 2 * np.sqrt(expected))


def balanced_order(strata: Array, units: Array, seed: list[int]) -> Array:
    """An order in which every leading stretch has the classes in about their usual shares.

    One row of every unit comes first, so that even a short stretch has several units.
    """
    random, position = np.random.default_rng(seed), np.empty(len(strata))
    further = first_rows(units) != np.arange(len(units))
    for stratum in np.unique(strata):
        rows = random.permutation(np.flatnonzero(strata == stratum))
        position[rows[np.argsort(further[rows], kind="stable")]] = np.arange(len(rows)) / len(rows)
    return np.argsort(position, kind="stable")
