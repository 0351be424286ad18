"""Reading a Table's target, and the rows that can be learned from."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from Orange.data import Domain, Table

from ..core.arrays import Array, empty_rows
from ..core.limits import check_class_count
from ..core.messages import InputError
from ..core.weights import scaled_weights
from .labels import read_classes
from .requirements import (
    check_features,
    check_finite,
    check_has_rows,
    check_has_target,
)
from .tables import column_values
from .target import Classes, Numbers, Target

# With more classes than this and one row in each, the target is a column of names. By judgement.
MOST_CLASSES_OF_ONE_ROW = 10

# Tables that we cut from checked rows ourselves, with their targets.
_checked: WeakKeyDictionary[Table, Target] = WeakKeyDictionary()


@dataclass(frozen=True)
class TrainingData:
    """`table` holds the trainable `rows` of the input, and `target` their values."""

    table: Table
    rows: Array
    target: Target

    @classmethod
    def of(cls, data: Table, target: Target) -> "TrainingData":
        rows = np.flatnonzero(target.trainable)
        if len(rows) == len(data):
            return cls(data, rows, target)
        return cls(data[rows], rows, replace(target[rows], weights=row_weights(data, rows)))

    @property
    def classes(self) -> Classes:
        assert isinstance(self.target, Classes)
        return self.target


def row_weights(table: Table, rows: Array | slice = slice(None)) -> Array:
    """Whole-number weights count samples; others get a mean of 1. A bad weight counts as 0."""
    if not table.has_weights():
        return np.ones(len(table))[rows]
    weights = np.ravel(table.W)[rows]
    return scaled_weights(np.where(np.isfinite(weights) & (weights > 0), weights, 0.0))


def checked_rows(table: Table, target: Target, rows: Array) -> Table:
    """Trainable rows, as a table that no fold or member has to check again."""
    subset = table[rows]
    _checked[subset] = replace(target[rows], weights=row_weights(subset))
    return subset


def kind_of_target(domain: Domain) -> type[Target]:
    return Numbers if domain.has_continuous_class else Classes


def read_target(data: Table) -> Target:
    """Raises if no row can train. A table without a single target gets a constant one."""
    if (target := _checked.get(data)) is not None:
        return target
    check_has_rows(data)
    target = _target_column(data)
    if data.has_weights():
        weights = np.ravel(data.W)[target.known]
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("Some row weights are negative or missing. Give each row 0 or more.")
    usable = target.scored
    if not usable.any():
        raise InputError(
            f"No row has both a known '{target.name}' and a weight. Connect labelled data."
        )
    check_features(data if usable.all() else data[np.flatnonzero(usable)])
    target = replace(target, trainable=usable & ~empty_rows(data.X))
    if isinstance(target, Classes):
        _check_class_count(target)
    return target


def _target_column(data: Table) -> Target:
    weights, every_row = row_weights(data), np.ones(len(data), bool)
    if len(data.domain.class_vars) != 1:
        return Numbers("", np.zeros(len(data)), weights, every_row)
    column = data.domain.class_var
    if column.is_discrete:
        labels = read_classes(data, column)
        return Classes(column.name, labels.codes, weights, every_row, labels.names)
    values = column_values(data, column)
    check_finite(values[:, None], [column])
    return Numbers(column.name, values, weights, every_row)


def _check_class_count(classes: Classes) -> None:
    check_class_count(classes.name, len(classes.order))
    if len(classes.order) == classes.sizes.sum() > MOST_CLASSES_OF_ONE_ROW:
        raise InputError(
            f"Every row has a different '{classes.name}', so there is nothing to learn. "
            "It looks like a name or an id; choose another target in Select Columns."
        )


def check_target_varies(target: Target) -> None:
    values = target.values[target.trainable]
    if values.min() < values.max():
        return
    if isinstance(target, Classes):
        only = target.name_of_stratum(0)
        raise InputError(f"The data has only one class, '{only}'. Add rows of another.")
    raise InputError(
        f"The target '{target.name}' is {values[0]:g} in every row, so there is nothing to "
        "predict. Choose another target in Select Columns."
    )


def training_rows(data: Table) -> TrainingData:
    """The trainable rows, for a job that needs a target."""
    check_has_target(data.domain)
    return TrainingData.of(data, read_target(data))
