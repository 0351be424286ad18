"""Signs in a table's layout that a column names subjects: patients, animals, schools or firms.

Sex, age and baseline values are the same in all of a subject's rows, and a study measures everyone
at the same visits. That shows even where the measurements themselves are not alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from Orange.data import Table
from scipy.special import chdtr

from ..core.arrays import Array, dense_part, places_in_runs, run_starts, some_columns, some_rows
from .descriptors import Descriptor
from .units import some_units

# With fewer values, a column holds kinds of sample.
FEWEST_SUBJECTS = 6
# So many columns that belong to the subject count as two signs.
CONSTANT_COLUMNS_FOR_TWO_SIGNS = 3
# A sign survives this share of exceptions, such as a mistyped age or a visit entered twice.
SHARE_OF_EXCEPTIONS = 0.05
# A sign counts if unrelated columns would show it less often than this. A table has hundreds of
# pairs of columns to show one by luck.
CHANCE_OF_A_SIGN_BY_LUCK = 1e-4
# These bound the time.
ROWS_READ, MOST_FEATURES_READ = 2000, 64
MOST_COLUMNS_TOLD = 3


@dataclass(frozen=True)
class Signs:
    """A group has one value of a `constant` column, and one row for each value of the `visits`."""

    constant: tuple[str, ...] = ()
    visits: tuple[str, ...] = ()
    same_size: bool = False
    together: bool = False

    @property
    def count(self) -> int:
        many = len(self.constant) >= CONSTANT_COLUMNS_FOR_TWO_SIGNS
        return sum(map(bool, (self.constant, many, self.visits, self.same_size, self.together)))

    @property
    def are_of_any_design(self) -> bool:
        """Equal groups, one after the other, are also how doses or wards are written down."""
        return not (self.constant or self.visits)

    def clause(self, title: str) -> str:
        """Such as "Each 'Pig' has one 'Litter' and one row for each 'Week'"."""
        has = [f"one '{name}'" for name in self.constant[:MOST_COLUMNS_TOLD]]
        if self.visits:
            has.append(f"one row for each '{self.visits[0]}'")
        elif self.same_size:
            has.append("about as many rows as the others")
        if self.together and len(has) < 2:
            has.append("its rows side by side")
        return f"Each {title} has " + " and ".join(filter(None, [", ".join(has[:-1]), has[-1]]))


class SignReader:
    """Reads the signs from the table's target, its metas and some of its features."""

    def __init__(self, table: Table, descriptors: Sequence[Descriptor], rows: Array) -> None:
        likely = [each.feature for each in descriptors if each.feature is not None]
        self._features = np.union1d(some_columns(table.X, MOST_FEATURES_READ), likely).astype(int)
        others = [Descriptor(table, target, None) for target in table.domain.class_vars]
        self._targets = len(others)
        others += (each for each in descriptors if each.feature is None)
        features = (table.domain.attributes[at] for at in self._features.tolist())
        self._names = np.array([each.name for each in chain(others, features)], object)
        self._matrix, everywhere = table.X, np.arange(len(table))
        codes = np.array([each.codes_of(everywhere) for each in others]).reshape(-1, len(table))
        self._others = np.where(codes < 0, np.nan, codes)
        self._agreement = _agreement(self._values(some_rows(rows, 2 * ROWS_READ)))

    def _values(self, rows: Array) -> Array:
        """One row for each column."""
        return np.vstack([self._others[:, rows], dense_part(self._matrix, rows, self._features).T])

    def signs_of(self, column: Descriptor, rows: Array, groups: Array) -> Signs:
        """`groups` are the column's codes in the `rows`, which are in the order of the file."""
        rows, groups = rows[groups >= 0], pd.factorize(groups[groups >= 0], sort=True)[0]
        sizes = np.bincount(groups)
        if (sizes > 1).sum() < FEWEST_SUBJECTS:
            return Signs()
        # Shuffled, or a file sorted by class would have one class in every group but for one step.
        read = np.random.default_rng(0).permutation(some_units(groups, ROWS_READ))[: 2 * ROWS_READ]
        read = read[np.argsort(groups[read], kind="stable")]
        values, same_size = self._values(rows[read]), _have_one_size(sizes)
        constant, visits = self._within(groups[read], values)
        # An age group is constant within each age, as it is a range of ages. But a study's
        # animals, which have equally many rows, are often numbered diet by diet.
        if column.variable.is_continuous and not same_size:
            constant = [at for at in constant if not _comes_in_ranges(values[at])]
        # Samples are often numbered within each class. In a paired study, everyone has each class.
        visits = [at for at in visits if same_size or at >= self._targets]
        return Signs(
            tuple(name for name in self._names[constant] if name != column.name),
            tuple(self._names[visits]),
            same_size,
            _lie_together(groups, sizes),
        )

    def _within(self, groups: Array, values: Array) -> tuple[list[int], list[int]]:
        """The columns that never change within the sorted groups, and those that never repeat."""
        second = np.flatnonzero(~run_starts(groups))
        steps = np.abs(values.take(second, axis=1) - values.take(second - 1, axis=1))
        pairs, changes = (steps >= 0).sum(axis=1), (steps > 0).sum(axis=1)
        constant = changes <= SHARE_OF_EXCEPTIONS * pairs * (1 - self._agreement)
        constant &= self._agreement**pairs < CHANCE_OF_A_SIGN_BY_LUCK**2
        changing = (changes > (1 - SHARE_OF_EXCEPTIONS) * pairs) & (self._agreement > 0)
        return np.flatnonzero(constant).tolist(), [
            at
            for at in np.flatnonzero(changing).tolist()
            if _is_visit(groups, values[at], self._agreement[at])
        ]


def _agreement(values: Array) -> Array:
    """For each column, how often two different rows have the same value."""
    ordered = np.sort(values, axis=1)
    starts = np.c_[np.ones(len(ordered), bool), ordered[:, 1:] != ordered[:, :-1]]
    equal_pairs = places_in_runs(starts).sum(axis=1)
    known = (~np.isnan(ordered)).sum(axis=1)
    return np.asarray(2 * equal_pairs / np.maximum(known * (known - 1), 1))


def _comes_in_ranges(values: Array) -> bool:
    values = values[~np.isnan(values)]
    return bool(run_starts(values).sum() <= len(np.unique(values)))


def _is_visit(groups: Array, values: Array, agreement: float) -> bool:
    """Whether the values come again in other groups, but not within one."""
    groups, values = groups[~np.isnan(values)], values[~np.isnan(values)]
    sizes = np.bincount(groups)
    repeats_by_luck = (sizes - (1 - (1 - agreement) ** sizes) / agreement).sum()
    if repeats_by_luck < -np.log(CHANCE_OF_A_SIGN_BY_LUCK):
        return False
    repeats = len(groups) - len(np.unique(groups + len(sizes) * pd.factorize(values)[0]))
    return bool(repeats <= SHARE_OF_EXCEPTIONS * repeats_by_luck)


def _have_one_size(sizes: Array) -> bool:
    """Whether the sizes are more even than if each row had drawn its value by lot."""
    unevenness = np.square(sizes - sizes.mean()).sum() / sizes.mean()
    is_even = sizes.mean() >= 1.9 and sizes.std() < sizes.mean() / 3
    return bool(is_even and chdtr(len(sizes) - 1, unevenness) < CHANCE_OF_A_SIGN_BY_LUCK)


def _lie_together(groups: Array, sizes: Array) -> bool:
    breaks = run_starts(groups).sum() - len(sizes)
    return bool(breaks <= SHARE_OF_EXCEPTIONS * min(len(sizes), (sizes - 1).sum()))
