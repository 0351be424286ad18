"""A table on its way through a recipe, with the work done on arrays."""

from collections.abc import Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ..core.arrays import Array
from ..data.computation import Computation, ComputedColumn
from ..data.operations import BINS, KEEP, PROJECT, Operation, applied, pruned
from ..data.tables import keep_features, layout_of, unused_names, with_parts


class Draft:
    """`table` has the new values under the old variables.

    New variables are the slow part of a wide table, so they are made last, for the columns that
    are still there.
    """

    def __init__(self, table: Table) -> None:
        self.table, self._inputs = table, table.domain.attributes
        self.operations: list[Operation] = []
        # For each column, the input that it stands for. A projection stands for none.
        self._counterparts: Array | None = np.arange(len(self._inputs))

    def apply(self, operations: Sequence[Operation]) -> None:
        for operation in operations:
            table, name = self.table, operation[0]
            if name == KEEP:
                self.narrow(keep_features(table, operation[1]))
                continue
            matrix, domain = applied([operation], table.X), table.domain
            if name in (PROJECT, BINS):
                domain = Domain(_columns_made(operation, domain), domain.class_vars, domain.metas)
            if name == PROJECT:
                self._counterparts = None
            self.table = with_parts(table, domain, matrix)
            self.operations.append(operation)

    def narrow(self, table: Table) -> None:
        """Go on with a table that has some of this one's rows and columns."""
        if table.domain.attributes is not self.table.domain.attributes:
            places = layout_of(self.table.domain).places
            kept = np.array([places[id(column)] for column in table.domain.attributes], int)
            self.operations.append((KEEP, kept))
            if self._counterparts is not None:
                self._counterparts = self._counterparts[kept]
        self.table = table

    def finished(self) -> Table:
        """With variables that repeat the operations on other rows."""
        columns, operations = pruned(self.operations)
        if not operations:
            return self.table
        inputs = self._inputs if columns is None else [self._inputs[at] for at in columns.tolist()]
        computation, old = Computation.of(inputs, operations), self.table.domain

        def computed(place: int, column: Variable) -> Variable:
            own = None if self._counterparts is None else self._inputs[self._counterparts[place]]
            step = ComputedColumn(computation, place, own)
            if type(column) is not ContinuousVariable:
                return column.copy(compute_value=step)
            new = ContinuousVariable(column.name, compute_value=step)
            new.attributes = dict(column.attributes)
            return new

        attributes = [computed(place, column) for place, column in enumerate(old.attributes)]
        return with_parts(self.table, Domain(attributes, old.class_vars, old.metas))


def _columns_made(operation: Operation, domain: Domain) -> list[Variable]:
    if operation[0] == PROJECT:
        names = unused_names(domain, [f"PC{axis + 1}" for axis in range(len(operation[2]))])
        return list(map(ContinuousVariable, names))
    bins = [f"bin {number + 1}" for number in range(operation[1].shape[1] + 1)]
    sizes = zip(domain.attributes, np.isfinite(operation[1]).sum(axis=1).tolist(), strict=True)
    return [DiscreteVariable(column.name, bins[: cuts + 1]) for column, cuts in sizes]
