"""A trained committee, as an Orange model."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from Orange.data import Table, Variable

from ..core.arrays import Array, Matrix
from ..core.networks import Network
from ..core.novelty import Familiarity, p_values, too_few_rows, unfamiliar
from ..core.problems import Note
from ..core.progress import Progress, silent
from ..core.votes import Votes, votes_required
from .encoding import Encoder
from .fitted import Fitted
from .labels import over_values
from .models import VotingModel
from .tables import computed_columns
from .training import TrainingData


@dataclass(frozen=True)
class View:
    """The columns that a member's recipe made, and their encoding as numbers."""

    attributes: tuple[Variable, ...]
    encoder: Encoder

    def matrix(self, table: Table) -> Matrix:
        return self.encoder(computed_columns(table, self.attributes))


@dataclass(frozen=True)
class Member:
    view: View
    voter: Network | Fitted
    familiarity: Familiarity | None = None


class CommitteeModel(VotingModel):
    """`parts` names, for each input row, the member that left it out, or -1 if none used it."""

    def __init__(
        self,
        data: Table,
        training: TrainingData,
        members: Sequence[Member],
        parts: Array,
        quorum: float,
        novelty: float | None,
    ) -> None:
        views = {id(member.view): member.view.attributes for member in members}
        super().__init__(data.domain, list(views.values()), training.table)
        self.members = list(members)
        self.quorum = quorum
        self.novelty = novelty
        self.class_order = training.class_order
        self.parts = np.full(len(data), -1, np.int16)
        self.parts[training.rows] = parts
        self.used_vals = [np.unique(training.table.Y).astype(int)]

    def with_quorum(self, quorum: float) -> "CommitteeModel":
        """The same members under another rule."""
        model = copy(self)
        model.quorum, model.original_data = quorum, self.original_data
        return model

    def views(self) -> list[Sequence[Variable]]:
        return [member.view.attributes for member in self.members]

    def notes(self) -> list[Note]:
        rows = int((self.parts >= 0).sum())
        return [] if self.novelty is None else too_few_rows(self.novelty, rows)

    def _matrices(self, table: Table) -> Iterator[Matrix]:
        view, matrix = None, None
        for member in self.members:
            needed = isinstance(member.voter, Network) or member.familiarity
            if needed and member.view is not view:
                view, matrix = member.view, member.view.matrix(table)
            yield matrix

    def _outputs(self, table: Table, progress: Progress = silent) -> Array:
        outputs = np.zeros((len(self.members), len(table), len(self.classes)))
        for place, matrix in enumerate(self._matrices(table)):
            progress(place / len(self.members))
            voter = self.members[place].voter
            if isinstance(voter, Network):
                outputs[place][:, self.class_order] = voter.outputs(matrix)
            else:
                outputs[place] = voter.outputs(table)
        return outputs

    def vote(self, table: Table, progress: Progress = silent) -> Votes:
        outputs, vetoes = self._outputs(table, progress), None
        if self.novelty is not None:
            checks = [member.familiarity for member in self.members if member.familiarity]
            matrices = _reporting(self._matrices(table), progress)
            vetoes = unfamiliar(p_values(checks, matrices, outputs), self.novelty)
        return Votes.count(outputs, votes_required(self.quorum, len(outputs)), vetoes)

    def predict_storage(self, data: Table) -> tuple[Array, Array]:
        """Stock widgets cannot carry a refusal, so they get the class with the most votes."""
        shares = Votes.count(self._outputs(data)).probabilities
        probabilities = over_values(shares, self.domain.class_var.values)
        return probabilities.argmax(axis=1).astype(float), probabilities


def _reporting(matrices: Iterator[Matrix], progress: Progress) -> Iterator[Matrix]:
    for matrix in matrices:
        progress(1)
        yield matrix
