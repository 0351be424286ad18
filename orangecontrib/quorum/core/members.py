"""Which rows each member of a committee learns from."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, Matrix
from .copies import repeats_are_copies, row_ranks
from .folds import assign_folds, count_units, merge_units
from .limits import MAX_MEMBERS, MIN_MEMBERS, check_range
from .problems import InputError, counted
from .scaling import Sample


@dataclass(frozen=True)
class Members:
    """`parts` names, for each row, the member that leaves it out.

    With fewer groups than members there are fewer parts, and the further members go round again.
    `order` lists the rows by their values, so that the order of a file changes nothing.
    `merged_weights` moves the weight of a row's copies to the first of them.
    """

    parts: Array
    order: Array
    merged_weights: Array
    seeds: list[int]

    def _left_out(self, member: int) -> Array:
        return np.asarray(self.parts[self.order] == member % (self.parts.max() + 1))

    def training_rows(self, member: int) -> Array:
        return self.order[~self._left_out(member)]

    def held_out_rows(self, member: int) -> Array:
        return self.order[self._left_out(member)]

    def sample(self, member: int, matrix: Matrix, labels: Array) -> Sample:
        rows = self.training_rows(member)
        rows = rows[self.merged_weights[rows] > 0]
        return Sample(matrix, rows, labels[rows], self.merged_weights[rows])


def check_member_count(count: int, rows: int) -> None:
    check_range("The number of members", count, MIN_MEMBERS, MAX_MEMBERS)
    if rows < count:
        raise InputError(
            f"{count} members need at least {count} samples, but the data has "
            f"{counted(rows, 'sample')}. Use fewer members or more rows."
        )


def plan_members(
    matrix: Matrix,
    labels: Array,
    weights: Array,
    count: int,
    seed: int | None,
    groups: Array | None = None,
) -> Members:
    """Split rows of positive weight into `count` stratified parts."""
    ranks = row_ranks(matrix)
    order = np.lexsort((weights, labels, ranks))
    has_copies = repeats_are_copies(matrix, ranks)
    ranks, labels, weights = ranks[order], labels[order], weights[order]
    groups = np.arange(len(order)) if groups is None else groups[order]
    units = merge_units(groups, ranks) if has_copies else groups
    if count_units(units) < 2:
        raise InputError("All training rows are one group, so no member can leave a part out.")
    is_first = np.ones(len(order), bool)
    if has_copies:
        is_first[1:] = (ranks[1:] != ranks[:-1]) | (labels[1:] != labels[:-1])
    first_of = np.cumsum(is_first) - 1

    random = np.random.default_rng(seed)
    seeds = random.integers(2**31, size=count).tolist()
    parts, merged = np.empty(len(order), int), np.zeros(len(order))
    folds = min(count, count_units(units))
    parts[order] = assign_folds(labels[is_first], units[is_first], folds, random)[first_of]
    merged[order[is_first]] = np.bincount(first_of, weights)
    return Members(parts, order, merged, seeds)
