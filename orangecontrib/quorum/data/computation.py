"""Columns that are computed together, from one matrix. Orange's own steps go column by column."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from uuid import uuid4
from weakref import WeakKeyDictionary

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.data.util import SharedComputeValue

from ..core.arrays import Array, Matrix, dense, dense_if_small, take_columns
from ..saved.models import Saved
from .operations import COLUMN_BY_COLUMN, KEEP, LOG, SAMPLES, Operation, applied
from .tables import own_columns

# The members of a committee all ask for the same normalised rows.
_latest: WeakKeyDictionary[Table, tuple["Computation", Matrix]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Computation(Saved):
    """Two with the same `token` give the same values."""

    inputs: tuple[Variable, ...]
    operations: tuple[Operation, ...]
    token: str

    @classmethod
    def of(cls, inputs: Sequence[Variable], operations: Sequence[Operation]) -> "Computation":
        """One that learned nothing is the same for any file with these columns."""
        token = uuid4().hex
        if _learn_nothing(operations) and all(column.compute_value is None for column in inputs):
            recipe = [[np.asarray(part).tolist() for part in each] for each in operations]
            token = sha256(repr((recipe, [column.name for column in inputs])).encode()).hexdigest()
        return cls(tuple(inputs), tuple(operations), token)

    @property
    def mixes_columns(self) -> bool:
        return any(name not in COLUMN_BY_COLUMN for name, *_ in self.operations)

    @property
    def within_samples(self) -> bool:
        return any(name == SAMPLES for name, *_ in self.operations)

    @property
    def learned(self) -> bool:
        return not _learn_nothing(self.operations)

    def __call__(self, table: Table) -> Matrix:
        return applied(self.operations, computed_columns(table, self.inputs))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Computation) and other.token == self.token

    def __hash__(self) -> int:
        return hash(self.token)


def _learn_nothing(operations: Sequence[Operation]) -> bool:
    return all(name in (LOG, SAMPLES, KEEP) for name, *_ in operations)


class ComputedColumn(Saved, SharedComputeValue):
    """`variable` is the column that this one stands for; None for a projection."""

    def __init__(self, computation: Computation, place: int, variable: Variable | None) -> None:
        self.compute_shared, self.place, self.variable = computation, place, variable

    def compute(self, _data: Table, shared: Matrix) -> Array:
        return dense(shared[:, [self.place]]).ravel()

    def __eq__(self, other: object) -> bool:
        same_kind = isinstance(other, ComputedColumn)
        return same_kind and self._key == other._key  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> tuple[str, int]:
        return self.compute_shared.token, self.place


def columns_at_once(table: Table, attributes: Sequence[Variable]) -> Matrix | None:
    """The features' values, if the table holds them or one computation gives them all."""
    if (own := own_columns(table, attributes)) is not None:
        return own
    steps = [column.compute_value for column in attributes]
    shared = getattr(steps[0], "compute_shared", None)
    if not isinstance(shared, Computation) or any(
        getattr(step, "compute_shared", None) is not shared for step in steps
    ):
        return None
    latest, matrix = _latest.get(table, (None, None))
    if latest is not shared:
        matrix = shared(table)
        if shared.within_samples:
            _latest[table] = shared, matrix
    return take_columns(matrix, np.array([step.place for step in steps]))


def computed_columns(table: Table, attributes: Sequence[Variable]) -> Matrix:
    """The features' values, taken from the table or computed from it as Orange would."""
    matrix = columns_at_once(table, attributes)
    return dense_if_small(table.transform(Domain(attributes)).X) if matrix is None else matrix
