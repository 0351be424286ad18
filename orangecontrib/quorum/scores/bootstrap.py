"""Drawing independent units with replacement, to see how much a score owes to luck."""

from dataclasses import dataclass, field

import numpy as np

from ..core.arrays import Array
from .metrics import Tally

DRAWS = 1_000
# More units than this are drawn in random blocks, which vary just as much.
MOST_BLOCKS = 300
MOST_LEVELS = 128


@dataclass(frozen=True)
class Bootstrap(Tally):
    """`draws` says how often each block is drawn. Its second half marks the blocks left out."""

    blocks: Array = field(kw_only=True)
    draws: Array = field(kw_only=True)

    @classmethod
    def of(cls, weights: Array, units: Array) -> "Bootstrap":
        random = np.random.default_rng(0)
        numbers, units = np.unique(units, return_inverse=True)
        count = min(len(numbers), MOST_BLOCKS)
        blocks = (random.permutation(len(numbers)) % count)[units]
        drawn = random.multinomial(count, np.full(count, 1 / count), DRAWS)
        return cls(weights, MOST_LEVELS, blocks=blocks, draws=np.vstack([drawn, drawn == 0]) * 1.0)

    def of_rows(self, rows: Array) -> "Bootstrap":
        blocks = self.blocks[rows]
        return Bootstrap(self.weights[rows], self.most_levels, blocks=blocks, draws=self.draws)

    def __call__(self, cells: Array, count: int, values: Array | float = 1.0) -> Array:
        size = self.draws.shape[1] * count
        sums = np.bincount(self.blocks * count + cells, self.weights * values, size)
        return np.asarray(self.draws @ sums.reshape(-1, count))
