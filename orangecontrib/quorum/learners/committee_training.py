"""Training committees on Tables: one alone, or several small ones together."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ..committee.choice import NetworkOptions
from ..committee.fitting import (
    MemberBatch,
    TrainedMember,
    calibrated,
    held_out_rows,
    train_members,
)
from ..core.limits import check_output_size
from ..core.memo import Memo
from ..core.progress import Progress, step_progress
from ..predictions.decision import votes_required
from ..preprocess.panel import with_shared_panel
from ..preprocess.recipes import steps_of
from ..splitting.plan import CannotFollowTime
from ..splitting.planned import PlannedData
from .committee_model import CommitteeModel
from .member_data import CommitteeData, member_plan

if TYPE_CHECKING:
    from .committee import CommitteeLearner

Result = TypeVar("Result")

# A recipe gives each member a matrix of its own; no more cells than this are held at a time.
MOST_RECIPE_CELLS = 1 << 24


class CommitteeTraining:
    """One committee on its way from a learner to a model.

    Members that have seen rows on both sides of their part in time, or whose columns were chosen
    with that part, would flatter themselves on it. A second set is then trained to be measured.
    """

    def __init__(
        self, learner: "CommitteeLearner", planned: PlannedData, memo: Memo | None = None
    ) -> None:
        self._learner, self._planned = learner, planned
        self._safeguards = learner.safeguards
        self._memo = memo if memo and learner.random_state is not None else None
        count, seed, steps = (
            learner.n_members,
            learner.random_state,
            steps_of(learner.preprocessors),
        )
        votes_required(learner.quorum, count)
        panel = with_shared_panel(planned, steps) if learner.shared_panel else None
        own, own_steps = panel or (planned, steps)
        plan = self._once((own, count, seed), partial(member_plan, own, count, seed))
        check_output_size(1, count, len(planned.classes.names))
        self._voting = CommitteeData(own, plan, own_steps, learner.base_learner)
        self._measured: CommitteeData | None = self._voting
        if (with_gaps := planned.plan.leaves_gaps) or panel:
            try:
                plan = member_plan(
                    planned, count, seed, with_gaps=with_gaps, class_order=plan.class_order
                )
                self._measured = CommitteeData(planned, plan, steps, learner.base_learner)
            except CannotFollowTime:  # the model stands, and its study says why it has no score
                self._measured = None

    def _once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        return work() if self._memo is None else self._memo.once(key, work)

    def _spans(self) -> list[tuple[CommitteeData, range]]:
        """The members that are in memory together, the voting ones first."""
        groups, count = [], self._learner.n_members
        for data in filter(None, dict.fromkeys([self._voting, self._measured])):
            size = count
            if data.base_learner is not None:
                size = 1
            elif data.has_recipe:
                size = max(2, MOST_RECIPE_CELLS // data.planned.table.X.size)
            groups += [(data, range(count)[at : at + size]) for at in range(0, count, size)]
        return groups

    def _batch(self, data: CommitteeData, numbers: range) -> MemberBatch:
        learner = self._learner
        members = self._once((data.identity, numbers), partial(data.members, numbers))
        options = NetworkOptions(learner.hidden_units, learner.max_iter, learner.tol, learner.alpha)
        observer = learner.observer if data is self._measured else None
        return MemberBatch(members, options, self._safeguards, observer)

    def batches(self) -> list[MemberBatch]:
        return [self._batch(*span) for span in self._spans()]

    def run(self, progress: Progress) -> CommitteeModel:
        """Holds only a few members' data at a time."""
        groups, trained = self._spans(), []
        for place, span in enumerate(groups):
            (advance := step_progress(progress, place, len(groups)))(0)
            trained += train_members([self._batch(*span)], advance)[0]
        return self.model(trained)

    def model(self, trained: list[TrainedMember]) -> CommitteeModel:
        """From the members of all its batches, in their order."""
        learner, plan = self._learner, self._voting.plan
        held_out = held_out_rows(trained[-learner.n_members :])
        if self._measured is None:
            held_out = held_out[np.empty(0, int)]
        class_order = self._planned.classes.order[plan.class_order]
        shares = None
        if learner.balances:
            shares = np.bincount(plan.labels, plan.weights) / plan.weights.sum()
        committee = calibrated(
            trained[: learner.n_members], class_order, held_out, self._safeguards, shares
        )
        model = CommitteeModel(self._planned, plan.parts, committee, held_out, learner.quorum)
        model.name = learner.name
        return model
