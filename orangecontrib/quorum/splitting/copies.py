"""Equal rows: telling copies, which must stay together, from samples that merely look the same.

doc/splits.md gives the rules in words.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import pdtrc

from ..core.arrays import Array, Matrix, places_in_runs, row_ranks, run_starts
from ..core.weights import counts_of
from .coincidence import log_chances

ALL = 0
# A row is copied if its repeats are less likely than this, even if it had so many times its
# estimated twins: real columns depend on each other in more ways than the estimate knows.
# By judgement, and checked on the tables of benchmarks/splits.py.
CHANCE_UNDER_WHICH_A_ROW_IS_COPIED, TWINS_ALLOWANCE = 0.1, 5
# The same for the repeats of all rare rows together, and the twins under which no doubt is left.
# By judgement.
CHANCE_UNDER_WHICH_RARE_ROWS_ARE_COPIED, TWINS_THAT_RULE_OUT_CHANCE = 1e-3, 1e-9
# A row that occurs this often has had room to show two classes, if it can. By judgement.
REPEATS_OF_A_FREQUENT_ROW = 4
# So many counts share a divisor by chance under one time in a hundred.
FEWEST_KINDS_FOR_A_DIVISOR = 8
# Copies can move an accuracy by no more than their share of the rows; under this, that is little.
SHARE_OF_COPIES_THAT_MATTERS = 0.05
# These bound the memory of an aggregated table that is split by its samples.
MOST_UNPACKED_ROWS, MOST_UNPACKED_CELLS = 200_000, 20_000_000


@dataclass(frozen=True)
class EqualRows:
    """Rows with the same number in `kinds` have the same values and class.

    `bundles` says of each row how many of its kind make one sample: ALL for copies of one row, 1
    for coincidences, 2 in a table that was joined to itself. `counts` are the rows' weights where
    those count samples. `undecided` marks rows that are kept together just to be safe.
    """

    kinds: Array
    counts: Array
    bundles: Array
    undecided: Array

    def __getitem__(self, rows: Array) -> "EqualRows":
        return EqualRows(*(values[rows] for values in vars(self).values()))

    @property
    def has_repeats(self) -> bool:
        return bool(self.counts.sum() > self.kinds.max() + 1)

    @property
    def samples(self) -> Array:
        """How many independent samples each row stands for."""
        bundle_count = -(-self.counts // np.maximum(self.bundles, 1))
        return np.asarray(np.where(self.bundles == ALL, 1, bundle_count))

    @property
    def units(self) -> Array:
        """A number for each row, shared by its copies only."""
        if (self.bundles == 1).all():
            return np.arange(len(self.kinds))
        order = np.argsort(self.kinds, kind="stable")
        starts, before = run_starts(self.kinds[order]), np.cumsum(self.counts[order])
        before -= self.counts[order]
        before -= before[np.arange(len(order)) - places_in_runs(starts)]
        bundles = self.bundles[order]
        bundle_of = np.where(bundles == ALL, 0, before // np.maximum(bundles, 1))
        units = np.empty(len(order), int)
        units[order] = np.cumsum(starts | run_starts(bundle_of))
        return units

    def unpacked(self, columns: int) -> tuple[Array, "EqualRows"]:
        """Each weighted row repeated for its samples, so that folds can share them out.

        Returns the original row of each new row. In a huge table, a new row holds several samples.
        """
        samples = self.samples
        most = min(MOST_UNPACKED_ROWS, MOST_UNPACKED_CELLS // columns)
        pieces = -(-samples // -(-int(samples.sum() - len(samples) + 1) // most))
        rows = np.repeat(np.arange(len(pieces)), pieces)
        each, rest = np.divmod(self.counts[rows], pieces[rows])
        counts = each + (places_in_runs(run_starts(rows)) < rest)
        return rows, replace(self[rows], counts=counts)


def equal_rows(
    matrix: Matrix,
    labels: Array,
    weights: Array,
    categories: Array | None = None,
    copies: bool | None = None,
) -> EqualRows:
    """`copies` says whether equal rows are copies; with None, the data decides."""
    ranks, counts = row_ranks(matrix), counts_of(weights)
    nobody = np.zeros(len(ranks), bool)
    if copies is False or counts.sum() == ranks.max() + 1:
        return EqualRows(ranks, counts, np.ones(len(ranks), int), nobody)
    found = EqualRows(ranks, counts, np.full(len(ranks), ALL), nobody)
    if copies:
        return found
    _, first, kinds = np.unique(
        ranks * (labels.max() + 1) + labels, return_index=True, return_inverse=True
    )
    bundles = _times_repeated(np.bincount(kinds, counts).astype(int), labels[first])[kinds]
    samples = np.bincount(ranks, counts / bundles).round()
    classes = np.bincount(ranks[first])
    categories = np.zeros(matrix.shape[1], int) if categories is None else categories
    distinct = np.unique(ranks, return_index=True)[1]
    twins = np.exp(log_chances(matrix, distinct, samples, categories)) * samples.sum()
    copied, doubtful = _judge(samples, twins, classes > 1)
    # Measurements rounded to a digit or two give a few such rows, which hardly move a score.
    extra = np.bincount(labels[distinct], doubtful * (samples - 1), labels.max() + 1)
    if (extra <= SHARE_OF_COPIES_THAT_MATTERS * np.bincount(labels, counts / bundles)).all():
        copied, doubtful = copied & ~doubtful, doubtful & False
    # An experiment that runs every combination of settings three times looks repeated too.
    planned = (bundles > 1) & (twins[ranks] > 0.5)
    bundles = np.where(copied[ranks], ALL, bundles)
    undecided = doubtful[ranks] | (planned if planned.mean() > 0.9 else False)
    return replace(found, kinds=kinds, bundles=bundles, undecided=undecided)


def _times_repeated(sizes: Array, labels: Array) -> Array:
    """For each kind of row, how many times over its class is in the table, or else the table."""

    def divisor(own: Array) -> int:
        common = int(np.gcd.reduce(own))
        return common if len(own) >= FEWEST_KINDS_FOR_A_DIVISOR else 1

    by_class = [divisor(sizes[labels == label]) for label in np.unique(labels)]
    places = np.unique(labels, return_inverse=True)[1]
    return np.asarray(np.maximum(np.take(by_class, places), divisor(sizes)))


def _judge(samples: Array, twins: Array, mixed: Array) -> tuple[Array, Array]:
    """Which distinct rows are copied, and for which of those that is not certain.

    `twins` is how many equal rows each would have by coincidence. A `mixed` row occurs in two
    classes, which a copy does not.
    """
    suspect, frequent = (samples > 1) & ~mixed, samples >= REPEATS_OF_A_FREQUENT_ROW
    if mixed[frequent].sum() >= max(2, frequent.sum() / 4):
        suspect &= ~frequent
    copied = suspect & (
        pdtrc(np.maximum(samples - 2, 0), TWINS_ALLOWANCE * twins)
        < CHANCE_UNDER_WHICH_A_ROW_IS_COPIED
    )
    # One repeat of a fairly rare row may be luck, but not the repeats of many such rows.
    rare = twins < 1
    repeats, expected = (suspect & rare).sum(), -np.expm1(-2 * twins[rare]).sum()
    if repeats and pdtrc(repeats - 1, expected) < CHANCE_UNDER_WHICH_RARE_ROWS_ARE_COPIED:
        copied |= suspect & rare
    return copied, copied & (twins > TWINS_THAT_RULE_OUT_CHANCE)
