"""The rows of a Table that can be learned from."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from Orange.data import Table

from ..core.arrays import Array, empty_rows
from ..core.limits import check_class_count
from ..core.messages import InputError
from ..core.weights import scaled_weights
from .labels import Labels, read_classes
from .names import UNKNOWN, name_key
from .requirements import check_features, check_has_rows, class_problem

# With more classes than this and one row in each, the target is a column of names.
MOST_LONE_CLASSES = 10

# Tables that we cut from checked rows ourselves, with their classes.
_checked: WeakKeyDictionary[Table, Labels] = WeakKeyDictionary()


@dataclass(frozen=True)
class TrainingData:
    """`table` holds the `rows` of the input that have a class, a weight and some value."""

    table: Table
    rows: Array
    classes: Labels

    @cached_property
    def weights(self) -> Array:
        return row_weights(self.table)

    @cached_property
    def class_order(self) -> Array:
        """The classes that occur, by name, so that a file's order of classes changes nothing."""
        names = self.classes.names
        present = np.flatnonzero(self.classes.sizes()).tolist()
        return np.array(sorted(present, key=lambda code: (name_key(names[code]), names[code])))

    @cached_property
    def labels(self) -> Array:
        """Each row's place in `class_order`."""
        return self.labels_of(self.classes.codes)

    def labels_of(self, codes: Array) -> Array:
        places = np.zeros(len(self.classes.names), int)
        places[self.class_order] = np.arange(len(self.class_order))
        return places[codes]


def row_weights(table: Table) -> Array:
    """Whole-number weights count samples; others get a mean of 1. A bad weight counts as 0."""
    if not table.has_weights():
        return np.ones(len(table))
    weights = np.ravel(table.W)
    return scaled_weights(np.where(np.isfinite(weights) & (weights > 0), weights, 0.0))


def checked_rows(table: Table, classes: Labels, rows: Array) -> Table:
    """Rows that have passed `training_data`, as a table that no fold or member checks again."""
    subset = table[rows]
    _checked[subset] = Labels(classes.names, classes.codes[rows])
    return subset


def training_data(data: Table, least_classes: int = 2) -> TrainingData:
    if (known := _checked.get(data)) is not None:
        return TrainingData(data, np.arange(len(data)), known)
    if problem := class_problem(data.domain):
        raise InputError(problem)
    check_has_rows(data)
    target = data.domain.class_var
    classes = read_classes(data, target)
    usable = classes.codes != UNKNOWN
    if data.has_weights():
        weights = np.ravel(data.W)
        if not (np.isfinite(weights[usable]) & (weights[usable] >= 0)).all():
            raise InputError("Some row weights are negative or missing. Give each row 0 or more.")
        usable &= weights > 0
    if not usable.any():
        raise InputError(
            f"No row has both a known '{target.name}' and a weight. Connect labelled data."
        )
    table = data if usable.all() else data[np.flatnonzero(usable)]
    check_features(table)
    rows, empty = np.flatnonzero(usable), empty_rows(table.X)
    if empty.any():
        rows, table = rows[~empty], table[np.flatnonzero(~empty)]
    classes = Labels(classes.names, classes.codes[rows])
    present = np.flatnonzero(classes.sizes())
    if len(present) < least_classes:
        raise InputError(
            f"The data has only one class, '{classes.names[present[0]]}'. Add rows of another."
        )
    check_class_count(target.name, len(present))
    if len(present) == len(rows) > MOST_LONE_CLASSES:
        raise InputError(
            f"Every row has a different '{target.name}', so there is nothing to learn. "
            "It looks like a name or an id; choose another target in Select Columns."
        )
    return TrainingData(table, rows, classes)
