"""One panel of columns for all members, so that a model needs just so many measurements."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from Orange.data import Domain, Variable

from ..data.lineage import source_columns
from ..data.tables import keep_features, layout_of
from ..data.training import checked_rows
from ..splitting.planned import PlannedData
from .recipes import Step, Steps, fit_recipe
from .selection import KeepColumns


def with_shared_panel(planned: PlannedData, steps: Steps) -> tuple[PlannedData, Steps] | None:
    """The recipe with each choice of columns made once, on all the training rows; and the data
    without the columns that it then does not need. None if the recipe chooses no columns."""
    source = planned.table.domain
    table = checked_rows(planned.marked, planned.target, planned.training.rows)
    fixed: list[Step] = []
    for step in steps:
        offered, table = table.domain, fit_recipe([step], table)
        kept = table.domain.attributes
        if _is_choice_of_columns(kept, offered, source):
            step = KeepColumns(tuple(column.name for column in kept))
        fixed.append(step)
    if not any(isinstance(step, KeepColumns) for step in fixed):
        return None
    needed = source_columns(table.domain.attributes, source)
    columns = np.array([layout_of(source).places[id(column)] for column in needed])
    return replace(planned, table=keep_features(planned.table, columns)), tuple(fixed)


def _is_choice_of_columns(kept: Sequence[Variable], offered: Domain, source: Domain) -> bool:
    """A choice among principal components is none: each member has components of its own."""
    places = layout_of(offered).places
    if len(kept) == len(places) or any(id(column) not in places for column in kept):
        return False
    return all(len(source_columns([column], source, counterparts=True)) == 1 for column in kept)
