"""Signs that a Table was fitted on the very rows that are about to be measured."""

from typing import Any

import numpy as np
from Orange.data import Table

from ..core.arrays import Array
from ..core.messages import counted
from .lineage import WITHIN_SAMPLES, ancestry, fitted_step

_KEY = "Features selected on"


class _SelectionTrace(str):
    """Text for people, and row ids for us.

    Row ids mean nothing in another process, so a saved table keeps the text alone.
    """

    ids: Array

    def __deepcopy__(self, _memo: Any) -> "_SelectionTrace":
        return self

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return str, ("".join(self),)


def remember_selection(reduced: Table, ids: Array) -> None:
    earlier = reduced.attributes.get(_KEY)
    if isinstance(earlier, _SelectionTrace):
        ids = np.union1d(earlier.ids, ids)
    elif earlier is not None:
        return  # rows that can no longer be told apart stay under suspicion
    trace = reduced.attributes[_KEY] = _SelectionTrace(counted(len(ids), "row"))
    trace.ids = ids


def selected_on(table: Table) -> int | str | None:
    """How many of these rows chose the table's columns; after saving, just a text on how many."""
    trace = table.attributes.get(_KEY)
    if isinstance(trace, _SelectionTrace):
        return int(np.isin(table.ids, trace.ids).sum())
    return None if trace is None else str(trace)


def fitted_steps(table: Table) -> list[str]:
    """The kinds of step that learned from some data, and made this table's columns."""
    derived = [feature for feature in table.domain.attributes if feature.compute_value is not None]
    return sorted(filter(None, set(map(fitted_step, ancestry(derived))) - {WITHIN_SAMPLES}))
