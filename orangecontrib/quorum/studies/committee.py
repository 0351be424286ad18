"""A committee, trained and measured on its own training data."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ..checks.finding import Finding
from ..committee.calibration import Calibration, HeldOutRows
from ..committee.network.network import Network
from ..core.arrays import Array
from ..core.limits import check_output_size
from ..core.messages import counted, listed
from ..core.progress import part_progress
from ..data.target import Classes
from ..learners.committee import CommitteeLearner
from ..learners.committee_model import CommitteeModel
from ..predictions.decision import ErrorTarget
from ..predictions.predictions import PredictionKind, Predictions
from ..scores.confusion import Confusion
from ..scores.figures import Estimate, Ratio
from ..scores.headline import Headline
from ..scores.intervals import auc_estimate
from ..scores.metrics import METRICS
from ..scores.tally import Answers
from ..splitting.planned import PlannedData
from ..splitting.units import Evidence
from .remarks import model_remarks
from .study import NO_VERDICT, Options, Study, checked

# These five are by judgement. A test holds them to stay quiet on iris and wine, over ten seeds.
# A label is suspect if the member that left its row out gives it less than this probability.
PROBABILITY_OF_A_SUSPECT_LABEL = 0.01
# That counts only for a class of which members get this share right.
RECALL_OF_A_TRUSTED_CLASS = 0.8
# Under this training accuracy, the fit is called poor.
ACCURACY_OF_A_POOR_FIT = 0.8
# Training and held-out accuracy that differ by more than this are called overfitting.
GAP_OF_OVERFITTING = 0.15
# Classes are called unbalanced if one is this many times as large as another.
RATIO_OF_UNBALANCED_CLASSES = 5


@dataclass(frozen=True, kw_only=True)
class CommitteeStudy(Study):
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
    auc: Estimate

    @property
    def performance(self) -> str:
        if self.leaks or not self.held_out.whole:
            return NO_VERDICT if self.leaks else ""
        return (
            f"On training rows that a member left out, its AUC was "
            f"{self.auc.text(METRICS['auc'].text)} and its accuracy {self.held_out.percent}; "
            f"always guessing the commonest class gave {self.majority.percent}."
        )


def study_committee(learner: CommitteeLearner, data: Table, options: Options) -> CommitteeStudy:
    """The committee's own choices of groups and order hold here."""
    planned, progress = learner.plan(data), options.progress
    classes, training = planned.classes, planned.training
    check_output_size(len(planned.table), learner.n_members, len(classes.names))
    model = learner.train(planned, part_progress(progress, 0, 0.9))
    votes = model.votes_on(planned.table, part_progress(progress, 0.9, 1))
    fit = Ratio.of(
        votes.forced_calls[training.rows] == training.target.values, training.target.weights
    )
    seen, held_out = _held_out_rows(model), _accuracy(model)
    doubted = _suspects(seen, model.committee.calibration or Calibration())
    suspects, under_target = np.unique(planned.source_rows[training.rows[doubted]]), None
    if (target := learner.safeguards.error_target) and len(seen.rows):
        under_target = _under_target(seen, target, model, learner.balances)
    if planned.samples is not planned.source:
        votes = votes[np.unique(planned.source_rows, return_index=True)[1]]

    def measure(other: PlannedData) -> Headline:
        own = model if other is planned else learner.train(other, options.stopped_at(1).progress)
        return Headline.of_accuracy(_accuracy(own))

    remarks = [
        *_class_size_remarks(training.classes, learner.n_members, learner.balances),
        *_fit_remarks(model, learner.max_iter, fit, held_out, len(suspects)),
        *model_remarks(model),
    ]
    if not held_out.whole:
        remarks.append(Finding.risk("no score", str(planned.time_error())))
    return CommitteeStudy(
        **checked(planned, [learner], options, measure, remarks),
        model=model,
        predictions=Predictions(
            model.classes, model.trained, votes, PredictionKind.training, classes.name
        ),
        fit=fit,
        held_out=held_out,
        majority=Answers.of_baseline(training.target).right,
        under_target=under_target,
        suspects=suspects,
        auc=_auc(seen),
    )


def _held_out_rows(model: CommitteeModel) -> HeldOutRows:
    assert model.held_out is not None  # only a saved model has lost them
    return model.held_out


def _accuracy(model: CommitteeModel) -> Ratio:
    seen = _held_out_rows(model)
    return Ratio.of(~seen.wrong, seen.weights)


def _auc(seen: HeldOutRows) -> Estimate:
    if not len(seen.rows):
        return Estimate.lacking()
    calls, evidence = seen.outputs.argmax(axis=1), _evidence(seen)
    answers = Answers(calls, seen.outputs, seen.labels, seen.weights, seen.rows)
    return auc_estimate(answers, evidence)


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
        trusted = (
            np.bincount(seen.labels, seen.weights * hits, classes)
            >= RECALL_OF_A_TRUSTED_CLASS * sizes
        )
        doubted |= (
            odds[rows, seen.labels] < PROBABILITY_OF_A_SUSPECT_LABEL * odds.sum(axis=1)
        ) & trusted[seen.labels]
    return np.asarray(seen.rows[doubted])


def _under_target(
    seen: HeldOutRows, target: ErrorTarget, model: CommitteeModel, is_balanced: bool
) -> Confusion:
    """Each row is judged by thresholds that were set without its own part."""
    calls, tenths = np.empty(len(seen.rows), int), seen.members % 10
    order, shares = model.committee.class_order, None
    if is_balanced:  # no share may be 0, even of a class that no member was measured on
        shares = (np.bincount(seen.labels, seen.weights, len(order)) + 0.5) / seen.weights.sum()
    for tenth in np.unique(tenths):
        tested = tenths == tenth
        calibration = Calibration.of(seen[~tested], target, shares)
        calls[tested] = calibration.votes(
            seen.smoothed[None, tested], np.arange(len(order)), 1
        ).calls
    classes = tuple(model.classes[code] for code in order)
    return Confusion.count(classes, seen.labels, calls, (), _evidence(seen))


def _evidence(seen: HeldOutRows) -> Evidence:
    return Evidence(seen.weights, seen.units, cross_validated=True)


def _class_size_remarks(classes: Classes, members: int, is_balanced: bool) -> Iterator[Finding]:
    names, sizes, present = classes.names, classes.sizes, np.flatnonzero(classes.sizes)
    if small := [names[code] for code in present if sizes[code] < members]:
        yield Finding.note(
            "small class",
            f"With fewer than {members} rows, a class is too small for every member to be "
            f"measured on it: {listed(small)}.",
        )
    weights = np.bincount(classes.values, classes.weights)[present]
    if not is_balanced and weights.max() >= RATIO_OF_UNBALANCED_CLASSES * weights.min():
        large, least = present[weights.argmax()], present[weights.argmin()]
        yield Finding.risk(
            "unbalanced",
            f"Unbalanced classes: '{names[large]}' has {counted(sizes[large], 'row')} and "
            f"'{names[least]}' has {sizes[least]}. Most calls will go to the large class, so "
            f"accuracy says little. To catch more of '{names[least]}', link this learner to "
            "Threshold in CV. Try that before balancing the classes.",
        )


def _fit_remarks(
    model: CommitteeModel, max_iter: int, fit: Ratio, held_out: Ratio, suspects: int
) -> Iterator[Finding]:
    voters = [member.voter for member in model.members]
    if stopped := sum(isinstance(voter, Network) and not voter.converged for voter in voters):
        yield Finding.risk(
            "not converged",
            f"Not converged: {stopped} of {len(voters)} members were still improving after "
            f"{counted(max_iter, 'iteration')}. Allow more iterations.",
        )
    if fit.part < ACCURACY_OF_A_POOR_FIT * fit.whole:
        yield Finding.risk(
            "poor fit",
            f"Poor fit: only {fit.percent} of the training rows are right. Try more hidden units, "
            "a lower weight penalty, or columns that tell the classes apart.",
        )
    if held_out.value is not None and (fit.value or 0) - held_out.value > GAP_OF_OVERFITTING:
        yield Finding.risk(
            "gap",
            f"Overfitting: {fit.percent} right on training rows, but {held_out.percent} on "
            "held-out rows. Believe the held-out figure. To raise it, try more samples, fewer "
            "features or a higher weight penalty.",
        )
    if suspects:
        samples = counted(suspects, "training sample")
        yield Finding.risk(
            "mislabelled",
            f"Possibly mislabelled: the members put {samples} firmly in another class. Check them "
            "on the Suspect Samples output.",
        )
