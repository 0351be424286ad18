"""How much the rows of any table of predictions prove: their weights and independent units."""

from dataclasses import replace

import numpy as np
from Orange.data import Table, Variable
from Orange.evaluation import Results

from ..core.arrays import dense
from ..core.messages import InputError
from ..data.marks import columns_of, mark_of
from ..data.training import row_weights
from ..predictions.predictions import PredictionKind
from ..predictions.table import kind_of
from ..splitting.choices import SplitChoices
from ..splitting.planned import plan_data
from ..splitting.units import Evidence, merge_units


def evidence_in(table: Table, prediction: Variable) -> Evidence:
    held_out = kind_of(prediction) is PredictionKind.held_out
    return replace(_of_rows(table, prediction), cross_validated=held_out)


def _of_rows(table: Table, prediction: Variable | None) -> Evidence:
    """Units come from the cross-validation that made `prediction`, or else from the data."""
    weights = row_weights(table)
    if prediction is not None and mark_of(prediction, "set"):
        for place in columns_of(table.domain, prediction, "unit"):
            units = dense(table.metas[:, place : place + 1]).ravel().astype(float)
            return Evidence(weights, merge_units(units, table.ids))
    try:
        planned = plan_data(table, SplitChoices())
    except InputError as error:  # a table that nothing could learn from may still hold predictions
        return Evidence(weights, merge_units(table.ids), unsearched_because=str(error))
    first = np.unique(planned.source_rows, return_index=True)[1]
    samples = np.bincount(planned.source_rows, planned.evidence.samples)
    if planned.groups:
        samples[:] = 1
    return Evidence(weights, merge_units(planned.evidence.units[first]), samples)


def evidence_of_results(results: Results) -> Evidence:
    """For each tested row. A row that was sampled many times is still one sample."""
    rows = np.arange(len(results.actual)) if results.row_indices is None else results.row_indices
    own = getattr(results, "quorum_predictions", None)
    if results.data is None:
        evidence = Evidence.of_plain_rows(int(np.max(rows)) + 1)
    elif own is None or own[0].units is None:
        evidence = _of_rows(results.data, None)
    else:
        evidence = Evidence(row_weights(results.data), own[0].units)
    several_folds = results.folds is not None and len(results.folds) > 1
    return replace(evidence[rows], cross_validated=several_folds)
