"""A trained committee and its votes, for the estimator and the Orange learner alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.arrays import Array, Matrix
from ..core.progress import Progress, part_progress, silent
from ..predictions.decision import ErrorTarget, Refusal, votes_required
from ..predictions.votes import Votes
from ..saved import unfamiliar_format_1
from ..saved.models import Saved
from .calibration import Calibration
from .members import OtherVoter
from .network.network import Network
from .unfamiliar import ClassExamples, Strangeness


@dataclass(frozen=True)
class Member(Saved):
    """`columns` turns the caller's rows into this member's matrix; None if they already are."""

    columns: Callable[[Any], Matrix] | None
    voter: Network | OtherVoter
    familiarity: ClassExamples | unfamiliar_format_1.Familiarity | None


@dataclass(frozen=True)
class Committee(Saved):
    """The members number their classes by the places in `class_order`, which holds the caller's."""

    members: Sequence[Member]
    class_order: Array
    novelty: float | None = None
    max_error: float | None = None
    calibration: Calibration | None = None
    strangeness: Strangeness | None = None

    def votes(
        self, rows: Any, count: int, classes: int, quorum: float, progress: Progress = silent
    ) -> Votes:
        """On `count` rows, over all the caller's `classes`."""
        outputs = np.zeros((len(self.members), count, classes))
        for place, matrix in enumerate(self._matrices(rows, progress)):
            voter = self.members[place].voter
            if isinstance(voter, Network):
                outputs[place][:, self.class_order] = voter.outputs(matrix)
            else:
                outputs[place] = voter.outputs(rows)
        required = votes_required(quorum, len(outputs))
        if self.calibration is None:
            votes = Votes.count(outputs, required)
        else:
            votes = self.calibration.votes(outputs, self.class_order, required)
        if self.calibration is not None and self.max_error is not None:
            target = ErrorTarget(self.max_error, self.calibration.floors is not None)
            votes = replace(votes, error_target=target)
        if self.novelty is not None:
            matrices = self._matrices(rows, part_progress(progress, 1, 1))
            votes = votes.refusing(self._unfamiliar(matrices, outputs), Refusal.UNFAMILIAR)
        return votes

    def _unfamiliar(self, matrices: Iterator[Matrix], outputs: Array) -> Array:
        checks: list[Any] = [member.familiarity for member in self.members]
        if self.strangeness is None:
            return unfamiliar_format_1.unfamiliar(checks, matrices, outputs, self.novelty or 0)
        scores = [
            examples.strangeness(matrix, own[:, self.class_order])
            for examples, matrix, own in zip(checks, matrices, outputs, strict=True)
        ]
        return self.strangeness.unfamiliar(np.array(scores))

    def _matrices(self, rows: Any, progress: Progress) -> Iterator[Matrix]:
        """Each member's matrix. Members without a recipe share theirs."""
        columns, matrix = None, rows
        for place, member in enumerate(self.members):
            progress(place / len(self.members))
            needed = isinstance(member.voter, Network) or member.familiarity
            if needed and member.columns is not None and member.columns is not columns:
                columns, matrix = member.columns, member.columns(rows)
            yield matrix

    def warnings(self, class_names: Sequence[object]) -> list[str]:
        """The safeguards that were asked for, and that the training rows were too few for."""
        texts = []
        if self.calibration is not None and self.max_error is not None:
            texts += self.calibration.warnings(
                self.max_error, [class_names[c] for c in self.class_order]
            )
        if self.strangeness is not None and self.novelty is not None:
            texts += self.strangeness.warnings(self.novelty)
        return texts

    def remarks(self, class_names: Sequence[object]) -> list[str]:
        if self.strangeness is None or self.novelty is None:
            return []
        return self.strangeness.remarks(self.novelty, [class_names[c] for c in self.class_order])
