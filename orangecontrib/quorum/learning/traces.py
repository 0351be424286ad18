"""Signs that a Table was fitted on the very rows that are about to be measured."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from Orange.data import Table

from ..core.arrays import Array
from ..core.problems import Note, counted
from .lineage import ancestry, fitted_step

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


def leak_notes(table: Table) -> list[Note]:
    return [*_selection_notes(table), *_preprocessing_notes(table)]


def _selection_notes(table: Table) -> Iterable[Note]:
    trace = table.attributes.get(_KEY)
    fix = "Connect the full data, and the selector's Preprocessor output in place of its data."
    if isinstance(trace, _SelectionTrace):
        if shared := int(np.isin(table.ids, trace.ids).sum()):
            cause = f"These columns were chosen on {shared:,} of these {len(table):,} rows"
            yield Note("leak", f"{cause}, so held-out scores will be too good. {fix}")
    elif trace is not None:
        cause = f"Before this table was saved, its columns were chosen on {trace}"
        yield Note("leak", f"{cause}. If these are the same rows, scores will be too good. {fix}")


def _preprocessing_notes(table: Table) -> Iterable[Note]:
    derived = [feature for feature in table.domain.attributes if feature.compute_value is not None]
    if kinds := sorted(filter(None, set(map(fitted_step, ancestry(derived))))):
        yield Note(
            "leak",
            f"The data has been through {' and '.join(kinds)}. If that was fitted on these rows, "
            "scores may be too good. Connect the raw data, and put the recipe in Preprocess in CV.",
        )
