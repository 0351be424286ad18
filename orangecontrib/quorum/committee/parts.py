"""Which rows each member of a committee learns from."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ..core.arrays import Array, Matrix, row_ranks, run_starts
from ..core.limits import MAX_MEMBERS, MIN_MEMBERS, check_range
from ..core.messages import InputError, counted
from ..core.weights import counts_of, scaled_weights
from ..data.target import Classes
from ..preprocess.ranking import Ranker
from ..splitting.folds import Folds, Split
from ..splitting.labelled_rows import LabelledRows
from ..splitting.plan import SplitPlan
from .encoding import Encoder

# On wide data, a signal in a handful of columns must reach every member. So many are read by all.
BEST_COLUMNS_READ = 5


def best_few_columns(rows: LabelledRows, subsets: Sequence[Array]) -> list[Array]:
    ranker = Ranker("anova", categories=np.zeros(rows.matrix.shape[1], int))
    return ranker.best_for_each(rows, subsets, BEST_COLUMNS_READ)


def check_member_count(count: int, rows: int) -> None:
    check_range("The number of members", count, MIN_MEMBERS, MAX_MEMBERS)
    if rows < count:
        raise InputError(
            f"{count} members need at least {count} samples, but the data has "
            f"{counted(rows, 'sample')}. Use fewer members or more rows."
        )


class MemberPlan:
    """A committee's training rows, split into one part for each member.

    Columns, rows and classes are first put in an order that comes from the values, so a file's
    order changes nothing. Networks number the classes by their places in `class_order`.
    With fewer groups than members, several members leave out the same group.

    `with_gaps` trains each member only on rows before its part, or far from it on a map. Such
    members are for measuring, where one that has seen all around its part would be flattered.
    """

    def __init__(
        self,
        matrix: Matrix,
        categories: Mapping[int, Array],
        labels: Array,
        weights: Array,
        plan: SplitPlan,
        count: int,
        seed: int | None,
        *,
        with_gaps: bool = False,
        class_order: Array | None = None,
    ) -> None:
        check_member_count(count, int(counts_of(weights).sum()))
        self.weights = scaled_weights(weights)
        self.units = plan.independent_units(Classes.of_codes(labels))
        self.encoder = Encoder.of(matrix, self.weights, categories)
        self._ordered = self.encoder.ordered(matrix)
        ranks = row_ranks(self.encoder.sort_keys(self._ordered))
        classes, codes = np.unique(labels, return_inverse=True)
        mean_ranks = np.bincount(codes, ranks * weights) / np.bincount(codes, weights)
        if class_order is None:
            class_order = classes[np.argsort(mean_ranks.round(9), kind="stable")]
        self.class_order = class_order
        self.labels = labels = self.class_places(labels)
        self._order = order = np.lexsort((plan.units, weights, labels, ranks))
        self._kinds = np.empty(len(order), int)
        self._kinds[order] = np.cumsum(run_starts(ranks[order], labels[order]))

        random = np.random.default_rng(seed)
        self.seeds: list[int] = random.integers(2**31, size=count).tolist()
        if with_gaps:
            self._folds = plan[order].folds(Classes.of_codes(self.labels[order]), count, random)
        else:
            # Copies are dealt as one row, so that they give what a weight would.
            new = run_starts(self._kinds[order], plan.units[order])
            parts = plan[order[new]].parts(self.labels[order[new]], count, random)
            self._folds = Folds(parts[np.cumsum(new) - 1], np.ones(len(order), bool))

    def class_places(self, labels: Array) -> Array:
        places = np.zeros(max(self.class_order.max(), labels.max()) + 1, int)
        places[self.class_order] = np.arange(len(self.class_order))
        return np.asarray(places[labels])

    @cached_property
    def part_count(self) -> int:
        return len(self._folds)

    @cached_property
    def parts(self) -> Array:
        """For each row, the first member that leaves it out."""
        parts = np.empty(len(self._order), int)
        parts[self._order] = self._folds.tested_in
        return parts

    def split(self, member: int) -> Split:
        split = self._folds.split(member % self.part_count)
        return Split(self._order[split.training], self._order[split.test], split.fold)

    @cached_property
    def matrix(self) -> Matrix:
        """All rows as the networks read them, when no recipe gives each member its own."""
        return self.encoder.expanded(self._ordered)

    @cached_property
    def best_columns(self) -> list[Array]:
        """For each part, the best few columns of `matrix` on the rows that train without it."""
        subsets = [self.split(part).training for part in range(self.part_count)]
        return best_few_columns(LabelledRows(self.matrix, self.labels, self.weights), subsets)

    def merged(self, rows: Array) -> tuple[Array, Array, Array]:
        """Rows, labels and weights, where equal rows of one class are one row with their weight."""
        if self._kinds.max() == len(self._kinds):
            return rows, self.labels[rows], self.weights[rows]
        starts = np.flatnonzero(run_starts(self._kinds[rows]))
        weights = np.add.reduceat(self.weights[rows], starts)
        return rows[starts], self.labels[rows[starts]], weights
