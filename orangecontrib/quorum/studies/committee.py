"""A committee measured on its own training data."""

from dataclasses import dataclass

import numpy as np

from ..committee.calibration import Calibration, HeldOutRows
from ..core.arrays import Array
from ..core.limits import check_output_size
from ..core.progress import Progress, silent, step_progress
from ..data.names import UNKNOWN
from ..learners.committee import CommitteeLearner
from ..learners.committee_model import CommitteeModel
from ..predictions.table import PredictionKind, Predictions
from ..scores.confusion import Confusion, Ratio
from ..splitting.planned import PlannedData
from ..splitting.units import Evidence

# A member this sure that a label is wrong is evidence against the label.
DISBELIEF = 0.01
TRUSTED_RECALL = 0.8


@dataclass(frozen=True)
class CommitteeScores:
    """`fit` counts the committee's forced calls on its training rows.

    `held_out` counts, for each row, the vote of the one member that left it out. It is 0 of 0 where
    time allows no such test. `under_target` holds those votes after the error target's refusals.
    `predictions` and `suspects` are about the input's own rows.
    """

    model: CommitteeModel
    predictions: Predictions
    fit: Ratio
    held_out: Ratio
    majority: Ratio
    under_target: Confusion | None
    suspects: Array


def score_committee(
    learner: CommitteeLearner, planned: PlannedData, progress: Progress = silent
) -> CommitteeScores:
    training = planned.training
    check_output_size(len(planned.table), learner.n_members, len(training.classes.names))
    model = learner.train(planned, lambda fraction: progress(0.9 * fraction))
    votes = model.votes(model.aligned(planned.table).table, step_progress(progress, 9, 10))
    seen = model.held_out
    assert seen is not None
    rows, truth, weights = training.rows, training.classes.codes, training.weights
    fit = Ratio.of(votes.forced_calls[rows] == truth, weights)
    majority = Ratio.of(truth == np.bincount(truth, weights).argmax(), weights)
    suspects = np.unique(
        planned.source_rows[rows[_suspects(seen, model.committee.calibration or Calibration())]]
    )
    under_target = None
    if learner.max_error is not None and len(seen.rows):
        under_target = _under_target(seen, learner.max_error)
    if planned.samples is not planned.source:
        votes = votes.of_rows(np.unique(planned.source_rows, return_index=True)[1])
    target = planned.table.domain.class_var.name
    predictions = Predictions(model.classes, model.trained, votes, PredictionKind.training, target)
    held_out = Ratio.of(~seen.wrong, seen.weights)
    return CommitteeScores(model, predictions, fit, held_out, majority, under_target, suspects)


def _suspects(seen: HeldOutRows, calibration: Calibration) -> Array:
    """Members learn a wrong label by heart, so only the one that left it out can object.

    Its word counts only for classes in which members are mostly right, or it would doubt every
    row of a rare class that overlaps a common one. So that a rare class is checked all the same,
    it is asked a second time as if all classes were equally common.
    """
    classes, rows = seen.outputs.shape[1], np.arange(len(seen.rows))
    sizes = np.bincount(seen.labels, seen.weights, classes)
    calibrated = calibration.probabilities(seen.outputs)
    even = calibrated / np.where(sizes > 0, sizes, np.inf)
    doubted = np.zeros(len(rows), bool)
    for odds in (calibrated, even):
        hits = odds.argmax(axis=1) == seen.labels
        trusted = np.bincount(seen.labels, seen.weights * hits, classes) >= TRUSTED_RECALL * sizes
        doubted |= (odds[rows, seen.labels] < DISBELIEF * odds.sum(axis=1)) & trusted[seen.labels]
    return np.asarray(seen.rows[doubted])


def _under_target(seen: HeldOutRows, max_error: float) -> Confusion:
    """Each row is judged by a threshold that was set without its own part."""
    calls, tenths = seen.together.argmax(axis=1), seen.members % 10
    for tenth in np.unique(tenths):
        own = tenths == tenth
        rule = Calibration.of(seen[~own], max_error)
        sure = rule.probabilities(seen.together[own]).max(axis=1) > (rule.threshold or 0)
        calls[own] = np.where(sure, calls[own], UNKNOWN)
    classes = tuple(map(str, range(seen.outputs.shape[1])))
    evidence = Evidence(seen.weights, seen.units, cross_validated=True)
    return Confusion.count(classes, seen.labels, calls, (), evidence)
