"""Whether the rows of a group, or neighbours in time, are more alike than other rows.

Each test takes some pairs of related rows. For each pair it asks whether the partner is nearer than
strangers of the partner's own class, so a difference between classes counts for nothing. The number
of pairs is capped, so the cost hardly grows with the data.
"""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, Matrix, dense_part, places_in_runs, run_starts, some_columns

# These bound the time. With so many pairs, the share that is measured is good to about 3%.
MOST_PAIRS, STRANGERS_PER_PAIR, MOST_COLUMNS_READ = 128, 6, 512
# Several series may be interleaved, so a row's own successor need not be the very next row.
FEWEST_SUCCESSORS, MOST_SUCCESSORS = 3, 12
# Luck gives so many standard errors to about one column in 700, and a table has dozens.
STANDARD_ERRORS_FOR_A_RESEMBLANCE = 3


@dataclass(frozen=True)
class Resemblance:
    """Some `rows` of `matrix`, with their `labels`. Rows that share one of `units` prove nothing.

    The tests give how often the partner is the nearer: about 0.5 for unrelated rows, 1 for
    near-copies, and 0 where the pairs are too few to tell.
    """

    matrix: Matrix
    categories: Array
    rows: Array
    labels: Array
    units: Array

    def within_groups(self, groups: Array, numeric: bool, feature: int | None) -> float:
        """`groups` are codes, or -1 for none. `feature` is the column they come from, if any."""
        random = np.random.default_rng(0)
        order = random.permutation(np.flatnonzero(groups >= 0))
        order = order[np.argsort(groups[order], kind="stable")]
        second = np.flatnonzero(places_in_runs(run_starts(groups[order])) % 2)
        second = second[self.units[order[second]] != self.units[order[second - 1]]]
        second = random.permutation(second)[:MOST_PAIRS]
        rows, partners = order[second - 1], order[second, None]
        # Equal measurements are no more alike than nearly equal ones, but equal ids are.
        strangers = self._strangers(partners, random, groups if numeric else None)
        related = groups[strangers] == groups[rows, None, None]
        return self._partner_is_nearer(rows, partners, strangers, related, [feature])

    def along_time(self, times: Array, features: list[int | None]) -> float:
        random = np.random.default_rng(0)
        order = random.permutation(np.flatnonzero(~np.isnan(times)))
        order = order[np.argsort(times[order], kind="stable")]
        order = order[run_starts(self.units[order])]
        rows_per_time = len(order) // max(1, run_starts(times[order]).sum())
        successors = int(np.clip(2 * rows_per_time, FEWEST_SUCCESSORS, MOST_SUCCESSORS))
        starts = random.permutation(np.arange(0, len(order) - successors, 2))[:MOST_PAIRS]
        rows, partners = order[starts], order[starts[:, None] + 1 + np.arange(successors)]
        apart = (self.units[partners] != self.units[rows, None]).all(axis=1)
        rows, partners = rows[apart], partners[apart]
        strangers = self._strangers(partners, random, None)
        related = self.units[strangers] == self.units[rows, None, None]
        return self._partner_is_nearer(rows, partners, strangers, related, features)

    def _strangers(self, partners: Array, random: np.random.Generator, near: Array | None) -> Array:
        """(pairs, strangers, partners): rows of each partner's class, with codes `near` its own."""
        shape = (len(partners), STRANGERS_PER_PAIR, partners.shape[1])
        keys = self.labels if near is None else self.labels * (near.max() + 2) + near
        order = np.argsort(keys, kind="stable")
        own, in_order = self.labels[partners][:, None], self.labels[order]
        low, high = in_order.searchsorted(own), in_order.searchsorted(own, "right")
        if near is not None:
            first = keys[order].searchsorted(keys[partners])
            last = keys[order].searchsorted(keys[partners], "right")
            reach = 3 * (last - first)
            low = np.maximum(low, (first - reach)[:, None])
            high = np.minimum(high, (last + reach)[:, None])
        return np.asarray(order[low + (random.random(shape) * (high - low)).astype(int)])

    def _partner_is_nearer(
        self,
        rows: Array,
        partners: Array,
        strangers: Array,
        related: Array,
        features: list[int | None],
    ) -> float:
        usable: Array = np.asarray(~related.any(axis=2))
        if usable.any(axis=1).sum() < 3:
            return 0.0
        columns = some_columns(self.matrix, MOST_COLUMNS_READ // partners.shape[1])
        columns = columns[~np.isin(columns, [at for at in features if at is not None])]
        others = np.concatenate([partners[:, None], strangers], axis=1)
        gaps = dense_part(self.matrix, self.rows[others.ravel()], columns)
        gaps = gaps.reshape(*others.shape, len(columns))
        gaps -= dense_part(self.matrix, self.rows[rows], columns)[:, None, None]
        known = ~np.isnan(gaps)
        gaps = np.where(known, np.abs(gaps), 0)
        categorical = self.categories[columns] > 0
        gaps[..., categorical] = gaps[..., categorical] > 0
        typical = gaps.sum(axis=(0, 1, 2)) / np.maximum(known.sum(axis=(0, 1, 2)), 1)
        telling = typical > 0
        if features != [None]:
            # A feature that just repeats this one, as a region does a city, is no resemblance.
            telling &= gaps[:, 0].any(axis=(0, 1))
        scale = telling / np.where(telling, typical, 1)
        distances = (gaps @ scale / np.maximum(known @ (telling * 1.0), 1)).min(axis=2)
        wins = (np.sign(distances[:, 1:] - distances[:, :1]) + 1) / 2
        counted = usable.any(axis=1)
        nearer = float(((wins * usable).sum(axis=1)[counted] / usable.sum(axis=1)[counted]).mean())
        # Among unrelated rows, one pair's share has a standard deviation of about 1/3.
        return (
            nearer
            if nearer - 0.5 > STANDARD_ERRORS_FOR_A_RESEMBLANCE / 3 / np.sqrt(counted.sum())
            else 0.0
        )
