"""A committee measured on its own training data, with advice on what the figures show."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ..core.arrays import Array
from ..core.confusion import Ratio
from ..core.limits import check_output_size
from ..core.networks import Network
from ..core.problems import Note, counted
from ..core.progress import Progress, share, silent
from ..learning.alignment import align
from ..learning.committee import CommitteeLearner
from ..learning.committee_model import CommitteeModel
from ..learning.training import training_data
from .advice import class_size_notes, data_notes
from .classification import votes_on
from .predictions import Kind, Predictions

POOR_FIT = 0.8
LARGE_GAP = 0.15
# A member this sure that a label is wrong is evidence against the label.
DISBELIEF = 0.05


@dataclass(frozen=True)
class Appraisal:
    """`fit` counts the committee's forced calls on its training rows.

    `held_out` counts, for each row, the vote of the one member that left it out.
    """

    model: CommitteeModel
    predictions: Predictions
    fit: Ratio
    held_out: Ratio
    majority: Ratio
    suspects: Array
    notes: list[Note]


def appraise(learner: CommitteeLearner, data: Table, progress: Progress = silent) -> Appraisal:
    training = training_data(data)
    check_output_size(len(data), learner.n_members, len(training.classes.names))
    model = learner(data, lambda fraction: progress(0.9 * fraction))
    votes = votes_on(model, align(data, model.domain).table, share(progress, 9, 10))
    rows, truth = training.rows, training.classes.codes
    unseen = votes.outputs[model.parts[rows], rows]
    fit = Ratio.of(votes.forced_calls[rows] == truth)
    held_out = Ratio.of(unseen.argmax(axis=1) == truth)
    majority = Ratio(int(training.classes.sizes().max()), len(rows))

    # With many columns, members learn a wrong label by heart; only the one that left it out
    # objects. Its word counts where members are mostly right about rows they did not see.
    outvoted = 2 * votes.counts[rows, truth] < votes.members
    doubted = votes.outputs[:, rows, truth].mean(axis=0) < 2 * DISBELIEF
    rejected = unseen[np.arange(len(rows)), truth] < DISBELIEF
    trusted = held_out.part >= POOR_FIT * held_out.whole
    suspects = rows[(outvoted & doubted) | (rejected & trusted)]

    notes = [
        *data_notes(data, training),
        *class_size_notes(training, learner.n_members),
        *_convergence_notes(model, learner),
        *_fit_notes(fit, held_out),
        *model.notes(),
    ]
    if len(suspects):
        text = (
            f"Possibly mislabelled: the members put {counted(len(suspects), 'training sample')} "
            "firmly in another class. Check them on the Suspect Samples output."
        )
        notes.append(Note("mislabelled", text))
    target = data.domain.class_var.name
    predictions = Predictions(model.classes, model.trained, votes, Kind.training, target)
    return Appraisal(model, predictions, fit, held_out, majority, suspects, notes)


def _convergence_notes(model: CommitteeModel, learner: CommitteeLearner) -> Iterator[Note]:
    voters = [member.voter for member in model.members]
    if stopped := sum(isinstance(voter, Network) and not voter.converged for voter in voters):
        yield Note(
            "not converged",
            f"Not converged: {stopped} of {len(voters)} members were still improving after "
            f"{counted(learner.max_iter, 'iteration')}. Allow more iterations.",
        )


def _fit_notes(fit: Ratio, held_out: Ratio) -> Iterator[Note]:
    if fit.part < POOR_FIT * fit.whole:
        yield Note(
            "poor fit",
            f"Poor fit: only {fit.percent} of the training rows are right. Try more hidden units, "
            "a lower weight penalty, or columns that tell the classes apart.",
        )
    if fit.part - held_out.part > LARGE_GAP * fit.whole:
        yield Note(
            "gap",
            f"Overfitting: {fit.percent} right on training rows, but {held_out.percent} on "
            "held-out rows. Try fewer features, a higher weight penalty, fewer hidden units, or "
            "more samples.",
        )
