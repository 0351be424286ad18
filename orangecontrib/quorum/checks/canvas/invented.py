"""Classes that Orange's Impute widget filled in. They are its guesses, and no truth."""

import numpy as np
from Orange.data import Table

from ...core.arrays import Array
from ...data.tables import column_values, find_column, with_parts
from .graph import Node, data_before, sources_of


def imputers_before(node: Node) -> list[Node]:
    return [each for each in sources_of(data_before(*node.data_inputs)) if each.kind == "OWImpute"]


def invented_by(imputer: Node, table: Table) -> Array:
    """Marks the rows of a later table that have a target, but had none before the imputer."""
    before, target = imputer.data.table if imputer.data else None, table.domain.class_var
    column = find_column(before.domain, target.name) if before and target else None
    if before is None or column is None or not column.is_primitive():
        return np.zeros(len(table), bool)
    lacking = before.ids[np.isnan(column_values(before, column))]
    return np.asarray(np.isin(table.ids, lacking) & ~np.isnan(column_values(table, target)))


def without_invented_classes(table: Table, node: Node | None) -> Table:
    """The table that reaches the widget, with those rows' truth unknown again."""
    marks = [invented_by(each, table) for each in (imputers_before(node) if node else ())]
    if not np.any(marks):
        return table
    return with_parts(table, Y=np.where(np.any(marks, axis=0), np.nan, table.Y))
