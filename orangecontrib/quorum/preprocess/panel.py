"""One panel of columns for all members, so that a model needs just so many measurements."""

from dataclasses import replace

import numpy as np

from ..data.lineage import source_columns
from ..data.tables import keep_features, layout_of
from ..data.training import checked_rows
from ..preprocess.recipes import Steps, fit_recipe, with_feature_count
from ..splitting.planned import PlannedData


def with_shared_panel(planned: PlannedData, steps: Steps) -> tuple[PlannedData, Steps] | None:
    """The data with just the columns that the recipe needs after a fit on all training rows, and
    the recipe for those. None if it needs them all."""
    training, domain = planned.training, planned.table.domain
    prepared = fit_recipe(steps, checked_rows(planned.marked, planned.truth, training.rows))
    needed = source_columns(prepared.domain.attributes, domain)
    if len(needed) == len(domain.attributes):
        return None
    columns = np.array([layout_of(domain).places[id(column)] for column in needed])
    reduced = replace(training, table=keep_features(training.table, columns))
    planned = replace(planned, table=keep_features(planned.table, columns), training=reduced)
    return planned, with_feature_count(steps, len(columns), in_every_selector=True)
