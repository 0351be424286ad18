"""The split plan: which rows stay together, and in what order. Every split is made from one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, first_rows, run_starts
from ..core.limits import MAX_FOLDS, check_range
from ..core.messages import InputError
from ..data.target import Numbers, Target
from .areas import AreaFolds, shifted_map
from .folds import Folds, forward, has_long_runs, levelled, stratified, stretches
from .units import count_units, merge_units, units_per_class

Seed = int | Sequence[int] | np.random.Generator | None

# A time that is found is followed only if it allows so many folds, which is the default.
TRIAL_FOLDS = 10
# With fewer parts, a member would train on half of the groups or less.
FEWEST_PARTS = 3


class NoFolds(InputError):
    """The plan leaves no way to both train and test."""


class CannotFollowTime(NoFolds):
    """No fold can both train on a target that varies and be tested on later rows."""


@dataclass(frozen=True)
class SplitPlan:
    """Rows with the same number in `units` stay together.

    With `times`, folds run forwards. With `places`, they leave a border around the tested rows.
    """

    units: Array
    times: Array | None = None
    places: Array | None = None

    def __getitem__(self, rows: Array) -> "SplitPlan":
        times, places = (None if each is None else each[rows] for each in (self.times, self.places))
        return SplitPlan(self.units[rows], times, places)

    @property
    def leaves_gaps(self) -> bool:
        """Whether a fold must leave out more than the rows that it tests."""
        return self.times is not None or self.places is not None

    def folds(self, target: Target, count: int | None, seed: Seed) -> Folds:
        """Folds to measure by. With `count=None`, or too few units, each unit is a fold."""
        trainable, random = target.trainable, np.random.default_rng(seed)
        available = count_units(self.units[trainable])
        if available < 2:
            raise NoFolds("All rows are one group, or copies of one row, so none can be held out.")
        if count is not None:
            check_range("The number of folds", count, 2, 10**9)
        count = available if count is None else min(count, available)
        if count > MAX_FOLDS:
            raise InputError(
                f"{count:,} folds are past the limit of {MAX_FOLDS:,}. Use fewer folds."
            )
        if self.times is not None:
            folds = forward(target, self.units, self.times, count, random)
            if folds is None:  # a long stretch needs a longer gap, and may share every group
                trial = np.random.default_rng(0)
                folds = forward(target, self.units, self.times, min(TRIAL_FOLDS, available), trial)
            if folds is None:
                raise CannotFollowTime("The folds cannot run forwards in time.")
            return folds
        strata = target.strata_to_deal(self.units, count)
        dealt = stratified(strata, self.units[trainable], count, random)
        if not trainable.all():
            # The other rows go with their unit, or are dealt out. They move no row that trains.
            leaders = first_rows(self.units)
            fold_of_leader = np.arange(len(target)) % count
            fold_of_leader[leaders[trainable]] = dealt
            dealt = fold_of_leader[leaders]
        if self.places is not None:
            return AreaFolds.of(Folds(dealt, trainable), self.places, target.strata)
        if isinstance(target, Numbers):  # a fold's mean is a little off, but tips no vote
            return Folds(dealt, trainable)
        return levelled(Folds(dealt, trainable), target.strata, self.units, random)

    def parts(self, strata: Array, count: int, random: np.random.Generator) -> Array:
        """The part of each row, for a committee whose members each leave out one part."""
        available = count_units(self.units)
        if available < 2:
            raise NoFolds("All training rows are one group, so no member can leave a part out.")
        if self.times is not None:
            return stretches(self.times, self.units, min(count, available))
        if available < min(len(strata), 2 * count):
            # A member that left out one class's group alone would lean against that class.
            spread = units_per_class(strata, self.units)
            count = min(count, max(FEWEST_PARTS, int(np.median(spread))))
        return stratified(strata, self.units, min(count, available), random)

    def shuffle(self, target: Target, random: np.random.Generator) -> Array:
        """For each row, the row whose target value it takes.

        The values then have no relation to the features, but keep their structure. Along time,
        a target that comes in long runs keeps them: the whole sequence is rotated. A map is slid.
        """
        sources = np.arange(len(target))
        if (in_time := self._in_long_runs(target)) is not None:
            sources[in_time] = np.roll(in_time, random.integers(1, len(in_time)))
        elif self.places is not None:
            rows, under = shifted_map(self.places, np.flatnonzero(target.trainable), random)
            sources[rows] = under
        else:
            rows = np.flatnonzero(target.trainable)
            sources[rows] = rows[target[rows].shuffle(self.units[rows], random)]
        return sources

    def smallest_p_value(self, target: Target) -> float:
        """The chance that a shuffle gives the true values back."""
        if (in_time := self._in_long_runs(target)) is not None:
            return 1 / len(in_time)
        return target[target.trainable].chance_of_no_change(self.units[target.trainable])

    def independent_units(self, target: Target) -> Array:
        """What an interval counts. Along time, each long run of one class is one unit."""
        runs = np.full(len(target), np.nan)
        if (in_time := self._in_long_runs(target)) is not None:
            runs[in_time] = np.cumsum(run_starts(target.strata[in_time]))
        return merge_units(self.units, runs)

    def _in_long_runs(self, target: Target) -> Array | None:
        """The trainable rows in order of time, if the target comes in long runs along it."""
        if self.times is None:
            return None
        rows = np.flatnonzero(target.trainable)
        in_time = rows[np.argsort(self.times[rows], kind="stable")]
        # A unit's own rows are no run, as units are shuffled and counted whole anyway.
        openers = in_time[np.unique(first_rows(self.units[in_time]))]
        return in_time if len(openers) > 1 and has_long_runs(target.strata[openers]) else None
