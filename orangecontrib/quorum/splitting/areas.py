"""Folds and shuffles on a map. `places` has two coordinates for each row, or NaN."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..core.arrays import Array, some_rows
from .folds import MOST_AGREEMENT_OF_UNRELATED_ROWS, Folds, Split

# The map is halved so often. Smaller areas would be mostly border.
HALVINGS = 3
# However far the class reaches, a fold keeps this share of its training rows. By judgement.
LEAST_SHARE_KEPT = 0.4
# These bound the time.
MOST_ROWS_PAIRED, DISTANCES_TRIED = 500, 40


def areas_of(places: Array) -> Array:
    """Each area is cut across its longer side, into halves with as many rows. -1 is no place."""
    known = ~np.isnan(places).any(axis=1)
    areas = np.where(known, 0, -1)
    for halving in range(HALVINGS):
        for area in np.unique(areas[known]):
            rows = np.flatnonzero(areas == area)
            side = places[rows, places[rows].std(axis=0).argmax()]
            areas[rows[side > np.median(side)]] += 2**halving
    return np.asarray(areas)


@dataclass(frozen=True)
class AreaFolds(Folds):
    """Rows within `border` of a fold's tested ones sit out, as their class tells those rows'."""

    places: Array
    border: float

    @classmethod
    def of(cls, folds: Folds, places: Array, strata: Array) -> "AreaFolds":
        rows = some_rows(_with_a_place(places, np.flatnonzero(folds.trainable)), MOST_ROWS_PAIRED)
        return cls(folds.tested_in, folds.trainable, places, _reach(places[rows], strata[rows]))

    def split(self, fold: int) -> Split:
        split = super().split(fold)
        tested, training = (
            _with_a_place(self.places, each) for each in (split.test, split.training)
        )
        if not (len(tested) and len(training)):
            return split
        distances = KDTree(self.places[tested]).query(self.places[training])[0]
        border = min(self.border, np.quantile(distances, 1 - LEAST_SHARE_KEPT))
        return Split(np.setdiff1d(split.training, training[distances < border]), split.test, fold)


def _with_a_place(places: Array, rows: Array) -> Array:
    return np.asarray(rows[~np.isnan(places[rows]).any(axis=1)])


def _reach(places: Array, strata: Array) -> float:
    """The distance from which two rows share their class no more often than by chance."""
    first, second = np.triu_indices(len(places), 1)
    distances = np.linalg.norm(places[first] - places[second], axis=1)
    agree = strata[first] == strata[second]
    for ring in np.array_split(np.argsort(distances), min(DISTANCES_TRIED, len(distances) or 1)):
        if len(ring) and agree[ring].mean() <= agree.mean() + MOST_AGREEMENT_OF_UNRELATED_ROWS:
            return float(distances[ring[0]])
    return np.inf


def shifted_map(places: Array, rows: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """Those of the rows that have a place, and for each the row that lies under it once the map is
    slid aside and wrapped around. Values that are moved so keep their patches."""
    rows = _with_a_place(places, rows)
    ranks = np.argsort(np.argsort(places[rows], axis=0), axis=0) / len(rows)
    return rows, rows[KDTree(ranks).query((ranks + random.random(2)) % 1)[1]]
