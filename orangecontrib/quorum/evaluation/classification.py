"""Applying a model to a Table."""

from dataclasses import dataclass, replace

import numpy as np
from Orange.base import Model
from Orange.data import Table

from ..core.arrays import missing_per_row
from ..core.limits import check_output_size
from ..core.problems import InputError, Note, counted, warn_about
from ..core.progress import Progress, silent
from ..core.votes import Refusal, Votes
from ..learning.alignment import align
from ..learning.checks import check_has_rows
from ..learning.models import VotingModel
from ..learning.single import as_voting_model
from .advice import scale_notes
from .predictions import Kind, Predictions, write_predictions


@dataclass(frozen=True)
class Classification:
    predictions: Predictions
    notes: list[Note]


def classify(model: Model, data: Table) -> Table:
    """The data with the model's calls and every member's outputs as meta columns."""
    result = run_classification(model, data)
    warn_about(result.notes)
    return write_predictions(data, result.predictions)


def run_classification(model: Model, data: Table, progress: Progress = silent) -> Classification:
    if model.domain is None or not model.domain.has_discrete_class:
        raise InputError("This model does not predict one class. Connect a classifier.")
    check_has_rows(data)
    voter = as_voting_model(model)
    check_output_size(len(data), len(voter.views()), len(voter.classes))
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
    votes = votes_on(voter, table, progress)
    target = voter.domain.class_var.name
    return Classification(
        Predictions(voter.classes, voter.trained, votes, _kind(voter, data), target), notes
    )


def votes_on(model: VotingModel, aligned: Table, progress: Progress = silent) -> Votes:
    """The model's votes. A row without any value is refused: its call would be made up."""
    votes = model.vote(aligned, progress)
    if np.isnan(votes.outputs).any():
        raise InputError(f"The model '{model.name}' gave no probabilities for some rows.")
    columns = aligned.X.shape[1]
    empty = (missing_per_row(aligned.X) == columns) & (columns > 0)
    return replace(votes, vetoes=np.where(empty, Refusal.NO_VALUES, votes.vetoes))


def _kind(model: VotingModel, data: Table) -> Kind:
    if model.original_data is None:
        return Kind.applied
    seen = np.isin(data.ids, model.original_data.ids)
    return Kind.training if seen.all() else Kind.mixed if seen.any() else Kind.applied
