"""Units: sets of rows that are not independent, such as a patient's rows or a row's copies."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from ..core.arrays import Array, first_rows

# The folds of a cross-validation share their training rows, so its score varies more than that of
# as many new samples. benchmarks/splits.py measures the coverage that this gives.
CROSS_VALIDATION_VARIANCE = 1.5


def merge_units(*groupings: Array) -> Array:
    """Units in which two rows are together if any of the groupings has them together."""
    rows = np.arange(len(groupings[0]))
    leaders = [first_rows(grouping) for grouping in groupings]
    leaders = [leader for leader in leaders if (leader != rows).any()]
    if len(leaders) < 2:
        return leaders[0] if leaders else rows
    ends = (np.tile(rows, len(leaders)), np.concatenate(leaders))
    links = sp.coo_matrix((np.ones(len(ends[0])), ends), shape=(len(rows), len(rows)))
    return first_rows(connected_components(links, directed=False)[1])


def count_units(units: Array) -> int:
    return len(np.unique(units))


def units_per_class(labels: Array, units: Array) -> Array:
    """For each class, the number of units that hold some of its rows."""
    classes = labels.max() + 1
    return np.bincount(np.unique(first_rows(units) * classes + labels) % classes)


@dataclass(frozen=True)
class Evidence:
    """What each row adds to a score.

    Rows with the same number in `units` count as one sample in an interval. A row of an aggregated
    table stands for several independent `samples`. Where related rows could not be looked for,
    `unsearched_because` says why.
    """

    weights: Array
    units: Array
    samples: Array | None = None
    cross_validated: bool = False
    unsearched_because: str = ""

    @classmethod
    def of_plain_rows(cls, count: int) -> "Evidence":
        return cls(np.ones(count), np.arange(count))

    def __getitem__(self, rows: Array) -> "Evidence":
        samples = None if self.samples is None else self.samples[rows]
        return replace(self, weights=self.weights[rows], units=self.units[rows], samples=samples)

    @property
    def independent_samples(self) -> float:
        """Kish's effective size: the number of units, or fewer where some outweigh the others."""
        if not self.weights.any():
            return 0.0
        squares = np.square(np.bincount(self.units, self.weights))
        if self.samples is not None:
            samples = np.ones(len(squares))
            np.maximum.at(samples, self.units, self.samples)
            squares /= samples
        return float(self.weights.sum() ** 2 / squares.sum())

    @property
    def effective_samples(self) -> float:
        """The size that an interval should assume. Counting whole patients is cautious already."""
        if not self.cross_validated:
            return self.independent_samples
        rows = replace(self, units=np.arange(len(self.units))).independent_samples
        return min(self.independent_samples, rows / CROSS_VALIDATION_VARIANCE)
