"""Rows that must stay on one side of every split.

Groups travel in a marked meta column. Row selection and preprocessors keep metas, so the groups
reach a committee's parts and a selector's inner folds without any learner's help.
"""

import numpy as np
from Orange.data import ContinuousVariable, Table

from ..core.arrays import Array, dense_if_small
from ..core.copies import copy_groups, row_ranks
from ..core.folds import merge_units
from ..core.problems import InputError
from .labels import read_labels
from .names import name_key
from .tables import add_metas, column_values, find_column, keep_features, unused_names

_MARK = "quorum_groups"


def grouped_by(data: Table, name: str | None) -> Table:
    """The data with its groups marked. The group column is no longer a feature."""
    if name is None:
        return data
    column = find_column(data.domain, name)
    if column is None:
        raise InputError(f"The data has no column '{name}' to group by.")
    if column is data.domain.class_var:
        raise InputError(f"'{name}' is the class. Group by a patient or batch column.")
    labels = read_labels(data, column)
    # Merging two groups by mistake costs a little data; splitting one is a leak. So 'p1' joins
    # 'P1', and rows without a group form one.
    codes = labels.recoded(
        np.unique(list(map(name_key, labels.names)), return_inverse=True)[1].tolist()
    )
    others = np.flatnonzero([feature is not column for feature in data.domain.attributes])
    if len(others) < len(data.domain.attributes):
        data = keep_features(data, others)
    marked = ContinuousVariable(*unused_names(data.domain, ["Group"]))
    marked.attributes[_MARK] = True
    return add_metas(data, [marked], codes[:, None].astype(float))


def marked_groups(table: Table) -> Array:
    """The groups that the user asked for, or one for each row."""
    marked = [meta for meta in table.domain.metas if _MARK in meta.attributes]
    return column_values(table, marked[-1]) if marked else np.arange(len(table))


def known_groups(table: Table) -> Array:
    """Marked groups, joined with the rows that Orange knows to be one instance drawn again."""
    return merge_units(marked_groups(table), table.ids)


def copies_of(table: Table) -> Array:
    matrix = dense_if_small(table.X)
    return merge_units(table.ids, copy_groups(matrix, row_ranks(matrix)))


def units_of(table: Table) -> Array:
    return merge_units(marked_groups(table), copies_of(table))
