"""The rows of a Table that can be learned from."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ..core.arrays import Array
from ..core.limits import check_class_count
from ..core.problems import InputError
from ..core.votes import UNKNOWN
from .checks import check_features, check_has_rows, class_problem
from .labels import Labels, read_classes
from .names import name_key

# With more classes than this and one row in each, the target is a column of names.
MOST_LONE_CLASSES = 10


@dataclass(frozen=True)
class TrainingData:
    """`table` holds the `rows` of the input that have a known class and some weight."""

    table: Table
    rows: Array
    classes: Labels

    @property
    def weights(self) -> Array:
        return relative_weights(self.table)

    @property
    def class_order(self) -> Array:
        """The classes that occur, by name, so that a file's order of classes changes nothing."""
        names = self.classes.names
        present = np.flatnonzero(self.classes.sizes()).tolist()
        return np.array(sorted(present, key=lambda code: (name_key(names[code]), names[code])))

    @property
    def labels(self) -> Array:
        """Each row's place in `class_order`."""
        return places_in(self.class_order, self.classes.codes)


def places_in(order: Array, codes: Array) -> Array:
    places = np.zeros(max(order.max(), codes.max()) + 1, int)
    places[order] = np.arange(len(order))
    return places[codes]


def relative_weights(table: Table) -> Array:
    """Row weights with a mean of 1, so that their unit does not change the penalty."""
    if not table.has_weights():
        return np.ones(len(table))
    weights = np.ravel(table.W)
    return np.asarray(weights / weights.mean())


def training_data(data: Table, least_classes: int = 2) -> TrainingData:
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
    rows = np.flatnonzero(usable)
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
    table = data if usable.all() else data[rows]
    check_features(table)
    return TrainingData(table, rows, classes)
