"""What one member learns from: its own rows, and on wide data its own columns.

Members that read the same genes err together. The shares were chosen with benchmarks/defaults.py.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from ..core.arrays import Array, Matrix, mostly_zeros
from .network.network import Network
from .network.rows import TrainingRows
from .parts import MemberPlan

SHARE_OF_COLUMNS_READ = 1 / 7
FEWEST_COLUMNS_READ = 150
# More rows than this would make choosing a member's penalty slower, and no better.
MOST_INNER_ROWS = 3_000

InnerSplit = tuple[TrainingRows, TrainingRows]


class OtherVoter(Protocol):
    """A member that is no network. It reads the caller's own kind of rows, such as a Table."""

    def outputs(self, rows: Any) -> Array: ...


class MemberData:
    """One member's rows of the plan's matrix.

    `columns` turns the caller's rows into that matrix. Subclasses put a recipe in front, or
    another learner in the network's place.
    """

    def __init__(self, plan: MemberPlan, member: int, columns: Callable[[Any], Matrix]) -> None:
        self.plan, self.member, self.split = plan, member, plan.split(member)
        self.columns = columns

    @property
    def seed(self) -> int:
        return self.plan.seeds[self.member]

    def rows_among(self, rows: Array) -> tuple[Matrix, Array, Array, Array]:
        """The plan's `rows` as the member has them: its matrix, rows, labels and weights."""
        return self.plan.matrix, *self.plan.merged(rows)

    @cached_property
    def training(self) -> TrainingRows:
        matrix, rows, labels, weights = self.rows_among(self.split.training)
        own = TrainingRows(matrix, rows, labels, weights, np.arange(matrix.shape[1]))
        # Sparse rows hold few values as it is, so there every member reads every column.
        if own.width <= max(len(rows), 2 * FEWEST_COLUMNS_READ) or mostly_zeros(matrix, rows):
            return own
        return self.reading_from(own, self.member / len(self.plan.seeds))

    def reading_from(self, own: TrainingRows, place: float) -> TrainingRows:
        """With the best few columns, and a stretch of the shuffled ones from the share `place`."""
        width = own.matrix.shape[1]
        count = max(FEWEST_COLUMNS_READ, round(SHARE_OF_COLUMNS_READ * width))
        shuffled = np.random.default_rng(self.plan.seeds[0]).permutation(width)
        stretch = np.roll(shuffled, -int(place * width))[:count]
        return replace(own, columns=np.union1d(stretch, self.best_columns()))

    def best_columns(self) -> Array:
        return self.plan.best_columns[self.split.fold]

    @property
    def from_wide_data(self) -> bool:
        return self.training.is_wide or len(self.plan.encoder.order) > len(self.training.rows)

    @cached_property
    def held_out(self) -> Matrix:
        """The rows that it left out, as its matrix has them."""
        return self.plan.matrix[self.split.test]

    def inner_split(self) -> InnerSplit | None:
        """Whole parts of other members are held out, so the split plan holds here too."""
        rows = self.split.training
        parts = np.unique(self.plan.parts[rows])
        if len(parts) < 2:
            return None
        tested = np.isin(
            self.plan.parts[rows], np.roll(parts, -self.member)[: round(len(parts) / 3)]
        )
        sides = [
            self.rows_among(side[:: -(-len(side) // MOST_INNER_ROWS)])
            for side in (rows[~tested], rows[tested])
        ]
        if min(len(side[1]) for side in sides) < 2:
            return None
        train, test = (TrainingRows(*side, self.training.columns) for side in sides)
        return train, test

    def other_voter(self) -> OtherVoter | None:
        """The trained member, unless it is to be a network."""
        return None

    def held_out_outputs(self, voter: Network | OtherVoter) -> Array:
        """Over the classes in the plan's order."""
        return voter.outputs(self.held_out)
