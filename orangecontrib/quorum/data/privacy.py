"""Keeping names out of models.

A categorical column lists all its values, and a model keeps the columns of its training table. So
a column of patients' names would travel with the model, though the model never reads it.
"""

from Orange.data import ContinuousVariable, Domain, Table, Variable

from .tables import layout_of, with_parts


def with_numbered_metas(table: Table) -> Table:
    """Each categorical meta as plain numbers, which still tell the rows' groups apart."""
    domain = table.domain
    if not any(meta.is_discrete for meta in domain.metas):
        return table
    metas = [ContinuousVariable(meta.name) if meta.is_discrete else meta for meta in domain.metas]
    return with_parts(table, Domain(domain.attributes, domain.class_vars, metas))


def without_unneeded_values(source: Domain, needed: Domain) -> Domain:
    """`source`, with just the names of the categorical columns that are not `needed`."""
    kept = layout_of(needed).places

    def bare(column: Variable) -> Variable:
        lists_names = column.is_discrete or column.compute_value is not None
        return ContinuousVariable(column.name) if lists_names and id(column) not in kept else column

    return Domain(
        list(map(bare, source.attributes)), source.class_vars, list(map(bare, source.metas))
    )


def is_oranges_own(part: object) -> bool:
    """Orange's own steps and learners read no meta by its values. Anyone else's may."""
    return type(part).__module__.startswith("Orange.")
