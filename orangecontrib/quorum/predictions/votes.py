"""The vote: from members' outputs to calls, refusals and probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..core.arrays import Array, Matrix, empty_rows, one_hot, spans
from ..core.messages import InputError
from ..data.names import UNKNOWN

DEFAULT_QUORUM = 2 / 3
# How far the leading class's probability is kept above the others. Files keep six digits.
LEAD = 1e-5
# The classes that are still in the running hold this much of the probability.
IN_THE_RUNNING = 0.95


class Refusal(IntEnum):
    NONE = 0
    TOO_FEW_VOTES = 1
    TIE = 2
    UNFAMILIAR = 3
    NO_VALUES = 4
    OWN_ANSWER = 5
    SHIFTED = 6
    LOW_CONFIDENCE = 7


def votes_required(quorum: float, members: int) -> int:
    if not 0 < quorum <= 1:
        raise InputError(f"The quorum is a share above 0 and up to 1, not {quorum}.")
    # In floating point 7 / 25 * 25 is a little over 7.
    return max(1, math.ceil(quorum * members - 1e-9))


@dataclass(frozen=True)
class Votes:
    """`outputs` is (members, rows, classes). `vetoes` holds refusals that no vote can lift.

    `calibrated` is the members' mean output after calibration, where there has been one.
    """

    outputs: Array
    required: int
    vetoes: Array
    counts: Array = field(repr=False)
    top: Array = field(repr=False)
    tied: Array = field(repr=False)
    leaders: Array = field(repr=False)
    calibrated: Array | None = field(default=None, repr=False)

    @classmethod
    def count(cls, outputs: Array, required: int = 1, vetoes: Array | None = None) -> "Votes":
        members, rows, classes = outputs.shape
        counts = np.empty((rows, classes), int)
        for span in spans(rows, members * classes):
            cells = outputs[:, span].argmax(axis=2) + np.arange(span.stop - span.start) * classes
            size = counts[span].size
            counts[span] = np.bincount(cells.ravel(), minlength=size).reshape(-1, classes)
        return cls.of_counts(outputs, counts, required, vetoes)

    @classmethod
    def of_counts(
        cls, outputs: Array, counts: Array, required: int = 1, vetoes: Array | None = None
    ) -> "Votes":
        """For votes that the outputs do not tell, such as a model's with a tuned threshold."""
        top = counts.max(axis=1)
        tied = (counts == top[:, None]).sum(axis=1) > 1
        vetoes = np.zeros(len(counts), int) if vetoes is None else vetoes
        return cls(outputs, required, vetoes, counts, top, tied, counts.argmax(axis=1))

    def requiring(self, required: int) -> "Votes":
        return replace(self, required=required)

    def of_rows(self, rows: Array) -> "Votes":
        parts = self.outputs[:, rows], self.counts[rows], self.required, self.vetoes[rows]
        calibrated = None if self.calibrated is None else self.calibrated[rows]
        return Votes.of_counts(*parts).with_calibrated(calibrated)

    def with_calibrated(self, calibrated: Array | None) -> "Votes":
        return replace(self, calibrated=calibrated)

    def refusing(self, rows: Array, reason: Refusal) -> "Votes":
        return replace(self, vetoes=np.where(rows, reason, self.vetoes))

    def refusing_empty_rows(self, matrix: Matrix) -> "Votes":
        """The call on a row without any value would be made up."""
        return self.refusing(empty_rows(matrix), Refusal.NO_VALUES)

    @property
    def members(self) -> int:
        return len(self.outputs)

    @property
    def has_own_calls(self) -> bool:
        """Whether some vote went to another class than the member's highest output."""
        first = self.outputs[0].argmax(axis=1)
        return bool((self.counts[np.arange(len(first)), first] == 0).any())

    @property
    def agreement(self) -> Array:
        return self.top / self.members

    @property
    def refusals(self) -> Array:
        by_vote = np.where(self.top < self.required, Refusal.TOO_FEW_VOTES, self.tied * Refusal.TIE)
        return np.where(self.vetoes > 0, self.vetoes, by_vote)

    @property
    def calls(self) -> Array:
        return np.where(self.refusals > 0, UNKNOWN, self.leaders)

    @property
    def mean_outputs(self) -> Array:
        return self.outputs.mean(axis=0) if self.calibrated is None else self.calibrated

    @cached_property
    def forced_calls(self) -> Array:
        """The class with the most votes; among several, the one with the highest mean output."""
        if not self.tied.any():
            return self.leaders
        return np.asarray(
            np.where(self.counts == self.top[:, None], self.mean_outputs, -1).argmax(1)
        )

    @cached_property
    def probabilities(self) -> Array:
        """The calibrated mean output. Where that puts classes above the vote's leader, they share
        their probability with it, so that the most probable class agrees with any call."""
        probabilities = self.mean_outputs
        if self.members == 1:
            return probabilities
        rows = np.flatnonzero(probabilities.argmax(axis=1) != self.forced_calls)
        if len(rows):
            probabilities, leaders = probabilities.copy(), self.forced_calls[rows]
            own = probabilities[rows]
            sharing = own >= probabilities[rows, leaders, None]
            sizes = sharing.sum(axis=1, keepdims=True)
            own = np.where(
                sharing, ((own * sharing).sum(axis=1, keepdims=True) - LEAD) / sizes, own
            )
            own[np.arange(len(rows)), leaders] += LEAD
            probabilities[rows] = own
        return probabilities

    @property
    def confidence(self) -> Array:
        """The probability of the forced call."""
        return np.asarray(self.probabilities[np.arange(len(self.top)), self.forced_calls])

    def in_the_running(self, rows: Array) -> Array:
        """For each of `rows`, the likeliest classes in order, at least two, then UNKNOWN."""
        probabilities = self.probabilities[rows]
        order = np.argsort(-probabilities, axis=1, kind="stable")
        ordered = np.take_along_axis(probabilities, order, axis=1)
        needed = np.cumsum(ordered, axis=1) - ordered < IN_THE_RUNNING
        needed[:, :2] = True
        return np.where(needed, order, UNKNOWN)

    @property
    def undecided(self) -> Array:
        """Marks the rows that are refused for want of agreement or confidence."""
        reasons = Refusal.TOO_FEW_VOTES, Refusal.TIE, Refusal.LOW_CONFIDENCE
        return np.isin(self.refusals, reasons)


def own_calls(probabilities: Array, calls: Array) -> Votes:
    """One model's votes, where `calls` are its own predictions and UNKNOWN its own refusals."""
    choices = np.where(calls == UNKNOWN, probabilities.argmax(axis=1), calls)
    counts = one_hot(choices, probabilities.shape[1], int).T
    vetoes = (calls == UNKNOWN) * Refusal.OWN_ANSWER
    return Votes.of_counts(probabilities[None], counts, vetoes=vetoes)


def pooled(parts: Sequence[Votes], places: Sequence[Array]) -> Votes:
    """The votes of several models as one, with each part's rows at its `places`.

    A model of one member counts as a unanimous committee. Committees that differ in size or rule
    cannot share columns, so each then becomes one member that gives the committee's answers.
    """
    rules = {(part.members, part.required) for part in parts if part.members > 1}
    if len(rules) > 1:
        parts, rules = [_as_one_member(part) for part in parts], set()
    members, required = rules.pop() if rules else (1, 1)
    rows = sum(map(len, places))
    outputs, vetoes = np.empty((members, rows, parts[0].outputs.shape[2])), np.empty(rows, int)
    counts, calibrated = np.empty(outputs.shape[1:], int), np.empty(outputs.shape[1:])
    for part, own in zip(parts, places, strict=True):
        calibrated[own] = part.mean_outputs
        counts[own] = part.counts * (members // part.members)
        outputs[:, own], vetoes[own] = part.outputs, part.vetoes
    votes = Votes.of_counts(outputs, counts, required, vetoes)
    return votes.with_calibrated(calibrated if members > 1 else None)


def _as_one_member(votes: Votes) -> Votes:
    by_vote = (votes.refusals > 0) & (votes.vetoes == 0)
    vetoes = np.where(by_vote, Refusal.OWN_ANSWER, votes.vetoes)
    return Votes.count(votes.probabilities[None], vetoes=vetoes)


def coverage_curve(
    votes: Votes, correct: Array, known: Array, weights: Array
) -> tuple[Array, Array]:
    """Rows of known truth called, and called right, for 1, 2, ... votes required.

    `correct` says of each row whether its leading class is the true one.
    """
    eligible = known & ~votes.tied & (votes.vetoes == 0)

    def with_at_least(rows: Array) -> Array:
        exactly = np.bincount(votes.top[rows], weights[rows], votes.members + 1)
        return exactly[::-1].cumsum()[::-1][1:]

    return with_at_least(eligible), with_at_least(eligible & correct)
