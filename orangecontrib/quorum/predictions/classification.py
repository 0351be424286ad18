"""Applying a model to a Table."""

from dataclasses import dataclass, replace

import numpy as np
from Orange.base import Model
from Orange.data import Table

from ..core.arrays import Array, missing_per_row
from ..core.limits import check_output_size
from ..core.messages import InputError, Note, counted, warn_about
from ..core.progress import Progress, silent
from ..data.alignment import align
from ..data.checks import check_has_rows
from ..data.training import row_weights
from ..models.base import VotingModel
from ..models.single import as_voting_model
from .scale import scale_notes
from .table import PredictionKind, Predictions, write_predictions


@dataclass(frozen=True)
class Classification:
    predictions: Predictions
    weights: Array
    notes: list[Note]


def classify(model: Model, data: Table) -> Table:
    """Apply a model to data, and keep every member's vote.

    Parameters
    ----------
    model : Orange.base.Model
        A committee, or any other classifier.
    data : Orange.data.Table
        The raw rows. Columns are matched by name, and no class is needed.

    Returns
    -------
    Orange.data.Table
        `data` with these metas added: Prediction, Agreement, Refusal reason, and each member's
        output for each class.

    Raises
    ------
    InputError
        If the data lacks a column that the model needs.

    Examples
    --------
    >>> from orangecontrib.quorum import CommitteeLearner, classify, load_dataset
    >>> model = CommitteeLearner()(load_dataset("khan-train"))
    >>> classify(model, load_dataset("khan-test")).domain["Prediction"].values
    ('BL', 'EWS', 'NB', 'RMS', 'Unknown')
    """
    result = run_classification(model, data)
    warn_about(result.notes)
    return write_predictions(data, result.predictions)


def run_classification(model: Model, data: Table, progress: Progress = silent) -> Classification:
    if model.domain is None or not model.domain.has_discrete_class:
        raise InputError("This model does not predict one class. Connect a classifier.")
    check_has_rows(data)
    voter = as_voting_model(model)
    check_output_size(len(data), len(voter.member_inputs()), len(voter.classes))
    aligned = align(data, voter.domain)
    table = aligned.table
    notes = [
        replace(note, text=f"{note.text} For now they count as missing.") for note in aligned.notes
    ]
    notes += voter.notes() + voter.empty_column_notes(table) + scale_notes(voter, table)
    missing = missing_per_row(table.X)
    if gaps := int(((missing > 0) & (missing < table.X.shape[1])).sum()):
        text = f"Missing values in {counted(gaps, 'row')} were filled in from the training data."
        notes.append(Note("gaps", text, warning=False))
    votes = voter.votes(table, progress)
    target = voter.domain.class_var.name
    return Classification(
        Predictions(voter.classes, voter.trained, votes, _kind(voter, data), target),
        row_weights(data),
        notes,
    )


def _kind(model: VotingModel, data: Table) -> PredictionKind:
    if model.original_data is None:
        return PredictionKind.applied
    seen = np.isin(data.ids, model.original_data.ids)
    return (
        PredictionKind.training
        if seen.all()
        else PredictionKind.mixed
        if seen.any()
        else PredictionKind.applied
    )
