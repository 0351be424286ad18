"""A trained committee and its votes, for the estimator and the Orange learner alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ..core.arrays import Array, Matrix
from ..core.messages import Note
from ..core.progress import Progress, silent
from ..predictions.votes import Refusal, Votes, votes_required
from ..saved import unfamiliar_format_1
from ..saved.models import Saved
from .calibration import Calibration, too_few_samples
from .network.network import Network
from .unfamiliar import ClassExamples, Strangeness


class OtherVoter(Protocol):
    """A member that is no network. It reads the caller's own kind of rows, such as a Table."""

    def outputs(self, rows: Any) -> Array: ...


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
        votes = Votes.count(outputs, votes_required(quorum, len(outputs)))
        if self.calibration is not None:
            calibrated = np.zeros((count, classes))
            mean = outputs.mean(axis=0)[:, self.class_order]
            calibrated[:, self.class_order] = self.calibration.probabilities(mean)
            votes = votes.with_calibrated(calibrated)
            if self.calibration.threshold is not None:
                unsure = votes.confidence <= self.calibration.threshold
                votes = votes.refusing(unsure, Refusal.LOW_CONFIDENCE)
        if self.novelty is not None:
            matrices = self._matrices(rows, lambda _fraction: progress(1))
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

    def notes(self, class_names: Sequence[object]) -> list[Note]:
        notes = too_few_samples(self.max_error, self.calibration.samples if self.calibration else 0)
        if self.strangeness is not None and self.novelty is not None:
            notes += self.strangeness.notes(
                self.novelty, [class_names[c] for c in self.class_order]
            )
        return notes
