"""Classify: a model's calls on a Table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from Orange.base import Model
from Orange.data import Table

from ..checks.finding import Finding, warnings_in
from ..core.arrays import Array, empty_rows, missing_per_row
from ..core.limits import check_output_size
from ..core.messages import InputError, counted, warn_about
from ..core.progress import Progress, silent
from ..data.alignment import Aligned
from ..data.labels import read_labels
from ..data.renaming import renamed_from, value_places
from ..data.requirements import needs_classes
from ..data.tables import find_column, in_memory
from ..data.training import row_weights
from ..predictions.cohort import CohortShift
from ..predictions.decision import Refusal, votes_required
from ..predictions.model import VotingModel
from ..predictions.predictions import PredictionKind, Predictions, predictor_names
from ..predictions.single import as_voting_model
from ..predictions.table import write_predictions
from ..predictions.votes import Votes
from .remarks import model_remarks


@dataclass(frozen=True)
class Classification:
    """`training_shares` are the classes' shares of the training rows, where those are known."""

    predictions: Predictions
    weights: Array
    training_shares: Array | None
    shift: CohortShift | None
    findings: list[Finding]

    @property
    def too_shifted(self) -> bool:
        """Whether there are calls, and the rows differ too much for them to be believed."""
        called = (self.predictions.votes.vetoes == 0).any()
        return bool(self.shift and self.shift.too_large and called)


def classify(model: Model, data: Table, accept_shift: bool = False) -> Table:
    """Apply a model to data, and keep every member's vote.

    Parameters
    ----------
    model : Orange.base.Model
        A committee, or any other classifier.
    data : Orange.data.Table
        The raw rows. Columns are matched by name, and no class is needed.
    accept_shift : bool, default=False
        Rows that as a whole differ too much from the training rows, as in other units, are all
        called Unknown, with a warning. True makes the calls all the same.

    Returns
    -------
    Orange.data.Table
        `data` with these metas added: Prediction, Agreement, Refusal reason, the probability of
        each class and, for a committee, each member's output for each class.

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
    data = in_memory(data)
    result = run_classification(model, data)
    predictions, warnings = result.predictions, warnings_in(result.findings)
    if result.too_shifted and not accept_shift:
        votes = predictions.votes.refusing(
            predictions.votes.vetoes == Refusal.NONE, Refusal.SHIFTED
        )
        predictions = replace(predictions, votes=votes)
        warnings.append("Every call is Unknown. Pass accept_shift=True to get them.")
    warn_about(warnings)
    return write_predictions(data, predictions)


def as_classifier(model: Model, data: Table | None) -> VotingModel:
    if model.domain is not None and model.domain.has_continuous_class:
        raise InputError(_for_a_number(model, data))
    if model.domain is None or not model.domain.has_discrete_class:
        raise InputError("This model does not predict one class. Connect a classifier.")
    return as_voting_model(model, data)


def run_classification(model: Model, data: Table, progress: Progress = silent) -> Classification:
    voter = as_classifier(model, data)
    members, classes = len(voter.member_inputs()), voter.classes
    check_output_size(len(data), members, len(classes))
    aligned, kind = voter.aligned(data), _kind(voter, data)
    shift, impossible = None, None
    if kind is not PredictionKind.training:
        shift, impossible = voter.check_new_rows(data, aligned.table)
    if len(data):
        votes = voter.votes(aligned.table, progress)
    else:  # most models refuse to be asked about no rows
        required = votes_required(getattr(voter, "quorum", 1), members)
        votes = Votes.count(np.empty((members, 0, len(classes))), required)
    findings = [*model_remarks(voter), *_findings(aligned, shift, kind)]
    if impossible:
        votes = votes.refusing(impossible.rows, Refusal.IMPOSSIBLE_VALUE)
        findings.append(Finding.risk("impossible", impossible.text))
    predictions = Predictions(
        classes,
        voter.trained,
        votes,
        kind,
        voter.domain.class_var.name,
        former_names=_former_class_names(voter, data),
        pipeline=voter.pipeline,
        predictors=predictor_names(voter.domain),
    )
    shares = None if voter.profile is None else voter.profile.class_shares
    return Classification(predictions, row_weights(data), shares, shift, findings)


def _for_a_number(model: Model, data: Table | None) -> str:
    target, training = model.domain.class_var, getattr(model, "original_data", None)
    rows = data if training is None else training
    values = rows.get_column(target) if rows is not None and target in rows.domain else None
    instead = "To apply a model of a number, use Orange's Predictions widget."
    return needs_classes("Classify", target.name, instead, values)


def _findings(
    aligned: Aligned, shift: CohortShift | None, kind: PredictionKind
) -> Iterator[Finding]:
    for text in aligned.warnings:
        yield Finding.risk("new values", f"{text} For now they count as missing.")
    if shift:
        yield Finding.risk("shift", shift.text)
    if kind is not PredictionKind.applied:
        some = "These rows" if kind is PredictionKind.training else "Some of these rows"
        yield Finding.risk(
            "training rows",
            f"{some} trained the model, so any score of these calls is too good. Connect new "
            "samples, or measure the learner with Cross-Validate.",
        )
    missing = missing_per_row(aligned.table.X)
    if len(empty := np.flatnonzero(empty_rows(aligned.table.X))):
        text = f"Without any value, and so Unknown: {counted(len(empty), 'row')}."
        if empty[0] == 0 and len(empty) < len(missing):
            text += " If the first is a row of units under the header, delete it."
        yield Finding.risk("empty rows", text)
    if gaps := int(((missing > 0) & (missing < aligned.table.X.shape[1])).sum()):
        text = f"Missing values in {counted(gaps, 'row')} were filled in from the training data."
        yield Finding.note("gaps", text)


def _kind(model: VotingModel, data: Table) -> PredictionKind:
    if model.original_data is None or not len(data):
        return PredictionKind.applied
    seen = np.isin(data.ids, model.original_data.ids)
    if seen.all():
        return PredictionKind.training
    return PredictionKind.mixed if seen.any() else PredictionKind.applied


def _former_class_names(model: VotingModel, data: Table) -> dict[str, str]:
    """The data's names for classes that were renamed before training, with the model's names."""
    target = model.domain.class_var
    truth = find_column(data.domain, target.name) or data.domain.class_var
    if renamed_from(target) is None or truth is None or truth == target:
        return {}
    labels = read_labels(data, truth)
    places = value_places(target, labels.names, (labels.sizes() > 0).tolist())
    pairs = zip(labels.names, places, strict=True)
    return {name: target.values[at] for name, at in pairs if at >= 0 and name != target.values[at]}
