"""A trained committee, as an Orange model."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Table, Variable

from ..core.arrays import Array
from ..core.messages import Note
from ..core.progress import Progress
from ..core.voting.committee import Committee, Member
from ..core.voting.novelty import too_few_rows
from ..core.voting.votes import Votes
from ..data.labels import over_values
from .base import VotingModel
from .member_data import CommitteeData, MemberColumns


class CommitteeModel(VotingModel):
    """`parts` names, for each sample, the member that left it out, or -1 if none did."""

    def __init__(
        self, data: CommitteeData, members: Sequence[Member], quorum: float, novelty: float | None
    ) -> None:
        self.members = list(members)
        planned, training = data.planned, data.planned.training
        inputs = {id(columns): columns for columns in self.member_inputs()}
        trained_on = planned.source if planned.samples is not planned.source else training.table
        super().__init__(planned.source.domain, list(inputs.values()), trained_on)
        self.quorum = quorum
        self.novelty = novelty
        self.class_order = training.class_order[data.plan.class_order]
        self.parts = np.full(len(planned.table), -1, np.int16)
        self.parts[training.rows] = data.plan.parts
        self.used_vals = [np.unique(training.table.Y).astype(int)]

    def with_quorum(self, quorum: float) -> "CommitteeModel":
        """The same members under another rule."""
        model: CommitteeModel = object.__new__(type(self))
        model.__dict__.update(vars(self), quorum=quorum)
        return model

    def member_inputs(self) -> list[Sequence[Variable]]:
        columns = [member.columns for member in self.members]
        return [own.attributes for own in columns if isinstance(own, MemberColumns)]

    def notes(self) -> list[Note]:
        return too_few_rows(self.novelty, int((self.parts >= 0).sum()))

    @property
    def _committee(self) -> Committee:
        rules = self.quorum, self.novelty
        return Committee(self.members, self.class_order, len(self.classes), *rules)

    def _votes(self, aligned: Table, progress: Progress) -> Votes:
        return self._committee.votes(aligned, len(aligned), progress)

    def predict_storage(self, data: Table) -> tuple[Array, Array]:
        """Stock widgets cannot carry a refusal, so they get the class with the most votes."""
        shares = Votes.count(self._committee.outputs(data, len(data))).probabilities
        probabilities = over_values(shares, self.domain.class_var.values)
        return probabilities.argmax(axis=1).astype(float), probabilities
