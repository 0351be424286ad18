"""Training any learner on the rows of a fold, and asking it about others."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..committee.fitting import train_members
from ..core.memo import Memo
from ..core.messages import naming_failure
from ..core.progress import Progress, silent, step_progress
from ..predictions.model import VotingModel
from ..predictions.single import train_model
from ..splitting.choices import with_inner_learners
from ..splitting.planned import plan_for_learning
from .committee import CommitteeLearner
from .committee_training import CommitteeTraining
from .preprocess_in_cv import PreprocessInCV

# Committees on so few rows train faster together. On more, each fills the processor's cache alone.
MOST_ROWS_TRAINED_TOGETHER = 500
# They are all in memory then, so this bounds their number times the members times the cells.
MOST_CELLS_TRAINED_TOGETHER = 1 << 25


class Fit(NamedTuple):
    """A learner and its training rows. `place` says where a failure happened: "Fold 3"."""

    learner: Learner
    table: Table
    place: str


def member_count(learner: Learner) -> int:
    """How many members its models may have, as far as that can be told before training."""
    return max(getattr(each, "n_members", 1) for each in with_inner_learners([learner]))


def how_many_together(learners: Sequence[Learner], table: Table) -> int:
    """How many fits of these learners on such rows `train_models` should be given at once."""
    if len(table) > MOST_ROWS_TRAINED_TOGETHER or not all(map(plain_committee, learners)):
        return 1
    cells = max(map(member_count, learners)) * np.prod(table.X.shape)
    return int(np.clip(MOST_CELLS_TRAINED_TOGETHER // cells, 1, 20))


def plain_committee(learner: Learner) -> CommitteeLearner | None:
    """Its committee of networks with any recipe inside, unless a subclass may train otherwise."""
    committee = learner.committee if type(learner) is PreprocessInCV else learner
    is_plain = type(committee) is CommitteeLearner and committee.base_learner is None
    return committee if is_plain else None


def train_models(fits: Sequence[Fit], progress: Progress = silent) -> list[VotingModel]:
    """Each model is the one that its learner gives alone. Small committees are just quicker so."""
    committees = [plain_committee(fit.learner) for fit in fits]
    # A fold that is left with one class gets a constant model, which `train_model` sees to.
    if len(fits) > 1 and all(committees) and all(np.ptp(fit.table.Y) > 0 for fit in fits):
        return _train_together(fits, list(filter(None, committees)), progress)
    models = []
    for place, fit in enumerate(fits):
        (advance := step_progress(progress, place, len(fits)))(0)
        with naming_failure(fit.place):
            models.append(train_model(fit.learner, fit.table, advance))
    return models


def _train_together(
    fits: Sequence[Fit], committees: list[CommitteeLearner], progress: Progress
) -> list[VotingModel]:
    memo, trainings, batches = Memo(), [], []
    for fit, committee in zip(fits, committees, strict=True):
        progress(0)
        choices = committee.split_choices
        with naming_failure(fit.place):
            planned = memo.once(
                (id(fit.table), choices), partial(plan_for_learning, fit.table, choices)
            )
            trainings.append(CommitteeTraining(committee, planned, memo))
            batches.append(trainings[-1].batches())
    trained = iter(train_members([batch for own in batches for batch in own], progress))
    return [
        training.model([member for _ in own for member in next(trained)])
        for training, own in zip(trainings, batches, strict=True)
    ]
