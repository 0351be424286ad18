"""A trained committee, as an Orange model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from Orange.data import Table, Variable

from ..committee.calibration import HeldOutRows
from ..committee.committee import Committee, Member
from ..core.arrays import Array
from ..core.progress import Progress
from ..predictions.model import VotingModel
from ..predictions.votes import Votes
from ..splitting.planned import PlannedData
from .member_data import MemberColumns


class CommitteeModel(VotingModel):
    """`parts` names, for each sample, the member that left it out, or -1 if none did.

    `held_out` is about the training rows, and is not saved.
    """

    def __init__(
        self,
        planned: PlannedData,
        parts: Array,
        committee: Committee,
        held_out: HeldOutRows,
        quorum: float,
    ) -> None:
        self.committee, self.quorum = committee, quorum
        self.held_out: HeldOutRows | None = held_out
        training = planned.training
        inputs = {id(columns): columns for columns in self.member_inputs()}
        trained_on = planned.source if planned.samples is not planned.source else training.table
        super().__init__(planned.source.domain, list(inputs.values()), trained_on)
        self.parts = np.full(len(planned.table), -1, np.int16)
        self.parts[training.rows] = parts
        self.used_vals = [np.unique(training.table.Y).astype(int)]

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "held_out": None}

    @property
    def members(self) -> Sequence[Member]:
        return self.committee.members

    def with_quorum(self, quorum: float) -> "CommitteeModel":
        """The same members under another rule."""
        model: CommitteeModel = object.__new__(type(self))
        model.__dict__.update(vars(self), quorum=quorum)
        return model

    def member_inputs(self) -> list[Sequence[Variable]]:
        columns = [member.columns for member in self.members]
        return [own.attributes for own in columns if isinstance(own, MemberColumns)]

    def warnings(self) -> list[str]:
        return [*super().warnings(), *self.committee.warnings(self.classes)]

    def remarks(self) -> list[str]:
        return [*super().remarks(), *self.committee.remarks(self.classes)]

    def _votes(self, aligned: Table, progress: Progress) -> Votes:
        return self.committee.votes(aligned, len(aligned), len(self.classes), self.quorum, progress)

    def predict_storage(self, data: Table) -> tuple[Array, Array]:
        committee = replace(self.committee, novelty=None)
        return self._for_orange(committee.votes(data, len(data), len(self.classes), self.quorum))
