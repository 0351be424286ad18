"""A committee measured on its own training data."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.confusion import Ratio
from ..core.limits import check_output_size
from ..core.plan import CannotFollowTime
from ..core.progress import Progress, silent, step_progress
from ..core.voting.votes import Votes
from ..data.alignment import align
from ..data.plan import PlannedData
from ..models.committee import CommitteeLearner
from ..models.committee_model import CommitteeModel
from ..predictions.table import PredictionKind, Predictions

# A member this sure that a label is wrong is evidence against the label.
DISBELIEF = 0.05
TRUSTED_ACCURACY = 0.8


@dataclass(frozen=True)
class CommitteeScores:
    """`fit` counts the committee's forced calls on its training rows.

    `held_out` counts, for each row, the vote of the one member that left it out. It is 0 of 0 where
    time allows no such test. `predictions` and `suspects` are about the input's own rows.
    """

    model: CommitteeModel
    predictions: Predictions
    fit: Ratio
    held_out: Ratio
    majority: Ratio
    suspects: Array


def score_committee(
    learner: CommitteeLearner, planned: PlannedData, progress: Progress = silent
) -> CommitteeScores:
    training, along_time = planned.training, planned.plan.times is not None
    check_output_size(len(planned.table), learner.n_members, len(training.classes.names))
    model, votes = _train(learner, planned, step_progress(progress, 0, 1 + along_time))
    rows, truth, weights = training.rows, training.classes.codes, training.weights
    if along_time:
        # These members have seen the rows on both sides of their parts, so others are measured.
        try:
            second_half = step_progress(progress, 1, 2)
            forwards = _train(learner.changed(forwards=True, novelty=None), planned, second_half)
            held_out = _held_out(*forwards, planned)
        except CannotFollowTime:
            held_out = Ratio(0, 0)
    else:
        held_out = _held_out(model, votes, planned)

    # With many columns, members learn a wrong label by heart; only the one that left it out
    # objects. Its word counts where members are mostly right about rows they did not see.
    outvoted = 2 * votes.counts[rows, truth] < votes.members
    doubted = votes.outputs[:, rows, truth].mean(axis=0) < 2 * DISBELIEF
    rejected = votes.outputs[model.parts[rows], rows, truth] < DISBELIEF
    trusted = (held_out.value or 0) >= TRUSTED_ACCURACY
    suspects = np.unique(planned.source_rows[rows[(outvoted & doubted) | (rejected & trusted)]])

    fit = Ratio.of(votes.forced_calls[rows] == truth, weights)
    majority = Ratio.of(truth == np.bincount(truth, weights).argmax(), weights)
    if planned.samples is not planned.source:
        votes = votes.of_rows(np.unique(planned.source_rows, return_index=True)[1])
    target = planned.table.domain.class_var.name
    predictions = Predictions(model.classes, model.trained, votes, PredictionKind.training, target)
    return CommitteeScores(model, predictions, fit, held_out, majority, suspects)


def _train(
    learner: CommitteeLearner, planned: PlannedData, progress: Progress
) -> tuple[CommitteeModel, Votes]:
    model = learner.train(planned, lambda fraction: progress(0.9 * fraction))
    aligned = align(planned.table, model.domain).table
    return model, model.votes(aligned, step_progress(progress, 9, 10))


def _held_out(model: CommitteeModel, votes: Votes, planned: PlannedData) -> Ratio:
    rows = np.flatnonzero(model.parts >= 0)
    choices = votes.outputs[model.parts[rows], rows].argmax(axis=1)
    return Ratio.of(choices == planned.truth.codes[rows], planned.evidence.weights[rows])
