"""Rows that are all but copies of others, or were made up by mixing two, with no id to show it."""

from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from ..core.arrays import Array, Matrix, dense_part, some_columns, some_rows
from ..core.standardising import standardise
from .units import linked_units

# These bound the time.
MOST_ROWS_ASKED, MOST_ROWS_SEARCHED, MOST_COLUMNS_READ = 200, 10_000, 200
# In fewer rows or columns, or in columns with few values, near and aligned rows are natural.
# By judgement.
FEWEST_ROWS_COMPARED, FEWEST_MEASUREMENTS, FEWEST_VALUES_OF_A_MEASUREMENT = 30, 5, 20
# A near-copy lies within this share of the distance to the twelfth neighbour. By judgement.
SHARE_OF_DISTANCE_FOR_A_NEAR_COPY, NEIGHBOURS = 0.2, 12
# Three rows are in line at this squared cosine, which leaves room for a file's rounding alone.
SQUARED_COSINE_IN_LINE = 1 - 2e-6
NEIGHBOURS_TRIED_AS_PARENTS = 2
# With this share of a class's rows, near-copies or rows in line matter. By judgement: ordinary
# tables have a few such rows, and a table of replicates has nearly all.
SHARE_THAT_MATTERS = 0.25
# Once a table is known to hold replicates, rows this near are joined, so that few are missed.
SHARE_OF_DISTANCE_FOR_JOINING = 0.5


@dataclass(frozen=True)
class Likeness:
    """For each class, the share of its asked rows that have a near-copy; and that lie on a line
    with two other rows, as those made by SMOTE do."""

    near: Array
    aligned: Array


def likeness(
    matrix: Matrix, labels: Array, asked: Array, known: Array, *groupings: Array
) -> Likeness | None:
    """Between `asked` and `known` rows, leaving out pairs that any of the groupings joins."""
    asked, known = some_rows(asked, MOST_ROWS_ASKED), some_rows(known, MOST_ROWS_SEARCHED)
    if len(known) < FEWEST_ROWS_COMPARED:
        return None
    if (values := _measurements(matrix, np.r_[asked, known])) is None:
        return None
    own, others = values[: len(asked)], values[len(asked) :]
    squares = np.square(others).sum(axis=1) - 2 * own @ others.T
    squares += np.square(own).sum(axis=1, keepdims=True)
    squares[squares < 1e-9] = np.inf
    for grouping in groupings:
        squares[grouping[asked, None] == grouping[known]] = np.inf
    nearest = np.argpartition(squares, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    distances = np.sqrt(np.take_along_axis(squares, nearest, axis=1))
    usable = np.isfinite(distances) & (labels[known][nearest] == labels[asked, None])
    furthest = np.nan_to_num(distances.max(axis=1, keepdims=True), posinf=0)
    # A small class that lies apart from the rest is near itself by nature, so its own size counts.
    of_its_class = np.isfinite(squares) & (labels[known] == labels[asked, None])
    furthest = np.minimum(
        furthest, np.sqrt(squares.max(1, keepdims=True, where=of_its_class, initial=0))
    )
    near = (usable & (distances < SHARE_OF_DISTANCE_FOR_A_NEAR_COPY * furthest)).any(axis=1)
    # A made-up row has one of its two parents, or a sibling, among its very nearest.
    aligned, rows = np.zeros(len(asked), bool), np.arange(len(asked))
    for place in np.argsort(distances, axis=1)[:, :NEIGHBOURS_TRIED_AS_PARENTS].T:
        anchors, length = others[nearest[rows, place]], distances[rows, place][:, None]
        towards = (anchors - own) / length
        along = towards @ others.T - (towards * own).sum(axis=1, keepdims=True)
        in_line = (np.square(along) > SQUARED_COSINE_IN_LINE * squares) & (
            np.abs(along - length) > 1e-6
        )
        aligned |= in_line.any(axis=1) & usable[rows, place]
    sizes = np.bincount(labels[asked])
    sizes = np.where(sizes >= 5, sizes, np.nan)
    return Likeness(*(np.bincount(labels[asked], each) / sizes for each in (near, aligned)))


def _measurements(matrix: Matrix, rows: Array) -> Array | None:
    """The standardised columns that have many values, if there are enough of them."""
    values = dense_part(matrix, rows, some_columns(matrix, MOST_COLUMNS_READ))
    ordered = np.sort(values[-1_000:], axis=0)
    values = values[:, (ordered[1:] > ordered[:-1]).sum(axis=0) >= FEWEST_VALUES_OF_A_MEASUREMENT]
    if values.shape[1] < FEWEST_MEASUREMENTS:
        return None
    return standardise(values)


def near_copy_units(matrix: Matrix, found: Likeness, rows: Array) -> Array | None:
    """For each row of the matrix a unit, if many of the `rows` were `found` to have a near-copy.

    Made-up rows are left to the check, as keeping them with their parents would chain a class.
    """
    if not (found.near >= SHARE_THAT_MATTERS).any() or (found.aligned >= SHARE_THAT_MATTERS).any():
        return None
    if (values := _measurements(matrix, rows)) is None:
        return None
    distances, neighbours = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(values).kneighbors()
    own, places = np.nonzero(distances < SHARE_OF_DISTANCE_FOR_JOINING * distances[:, -1:])
    return linked_units(rows[own], rows[neighbours[own, places]], matrix.shape[0])
