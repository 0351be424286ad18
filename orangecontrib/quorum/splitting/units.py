"""Units: sets of rows that are not independent, such as a patient's rows or a row's copies."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri, stdtrit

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
    return linked_units(np.tile(rows, len(leaders)), np.concatenate(leaders), len(rows))


def linked_units(rows: Array, others: Array, count: int) -> Array:
    """Units of `count` rows, in which each of the `rows` is with its one of the `others`."""
    links = sp.coo_matrix((np.ones(len(rows)), (rows, others)), shape=(count, count))
    return first_rows(connected_components(links, directed=False)[1])


def count_units(units: Array) -> int:
    return len(np.unique(units))


def some_units(units: Array, about: int) -> Array:
    """About so many rows, in whole units. Where units are large, a dozen units all the same."""
    codes = (np.cumsum(np.bincount(units) > 0) - 1)[units]
    step = max(1, min(len(codes) // about, (int(codes.max()) + 1) // 12))
    return np.flatnonzero(codes % step == 0)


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
    def unsearched_note(self) -> str:
        reason = self.unsearched_because
        return reason and (
            f"The intervals count every row, as related rows could not be looked for. {reason}"
        )

    @property
    def inflation(self) -> float:
        """How many times as much a score varies as its own rows show."""
        return CROSS_VALIDATION_VARIANCE if self.cross_validated else 1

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
    def sample_count(self) -> int:
        """The one count that users are told: of units, or of the samples that these stand for."""
        counts = np.zeros(self.units.max(initial=0) + 1)
        np.maximum.at(
            counts, self.units, (1 if self.samples is None else self.samples) * (self.weights > 0)
        )
        return round(float(counts.sum()))

    def variance_of_mean(self, values: Array) -> float:
        """From how the units differ. Each is set against the mean of the others."""
        shares = self.weights / self.weights.sum()
        deviations = np.bincount(self.units, shares * (values - shares @ values))
        others = 1 - np.bincount(self.units, shares)
        return float((np.square(deviations) / np.maximum(others, 1e-12)).sum())

    def effective_samples(self, share: float, variance: float) -> float:
        """The size that the interval of a share should assume, given the variance that it showed.

        It lies between the units, if their rows are right or wrong together, and the rows, if the
        units do not differ (Korn and Graubard 1998). A few units show their variance poorly.
        """
        inflation, units = self.inflation, self.independent_samples
        rows = replace(self, units=np.arange(len(self.units))).independent_samples / inflation
        if units >= rows * inflation or units < 1.5 or variance < 1e-12:
            return min(units, rows)
        doubt = (stdtrit(units - 1, 0.975) / ndtri(0.975)) ** 2
        measured = share * (1 - share) / (variance * doubt)
        return float(np.clip(measured / inflation, units / inflation, rows))
