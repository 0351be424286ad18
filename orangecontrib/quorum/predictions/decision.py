"""The decision rule: from a model's votes to a call, or to Unknown with a reason."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.messages import InputError
from ..data.names import UNKNOWN

if TYPE_CHECKING:
    from .votes import Votes

# Of ten members, seven must agree.
DEFAULT_QUORUM = 2 / 3


class Refusal(IntEnum):
    """Why a call is Unknown."""

    NONE = 0
    TOO_FEW_VOTES = 1
    TIE = 2
    UNFAMILIAR = 3
    NO_VALUES = 4
    OWN_ANSWER = 5
    SHIFTED = 6
    LOW_CONFIDENCE = 7
    IMPOSSIBLE_VALUE = 8


# The refusals that another number of votes required may lift.
BY_THE_VOTE = (Refusal.TOO_FEW_VOTES, Refusal.TIE)
# Those that leave a choice between some classes.
UNDECIDED = (*BY_THE_VOTE, Refusal.LOW_CONFIDENCE)

# As a Predictions table names them. Saved tables hold these words, so they stay as they are.
REASONS = {
    Refusal.TOO_FEW_VOTES: "too few votes",
    Refusal.TIE: "tied vote",
    Refusal.UNFAMILIAR: "unfamiliar sample",
    Refusal.NO_VALUES: "no values",
    Refusal.OWN_ANSWER: "predicted as unknown",
    Refusal.SHIFTED: "shifted cohort",
    Refusal.LOW_CONFIDENCE: "too unsure for the error target",
    Refusal.IMPOSSIBLE_VALUE: "impossible value",
}


def votes_required(quorum: float, members: int) -> int:
    if not 0 < quorum <= 1:
        raise InputError(f"The quorum is a share above 0 and up to 1, not {quorum}.")
    # In floating point 7 / 25 * 25 is a little over 7.
    return max(1, math.ceil(quorum * members - 1e-9))


class ErrorTarget(NamedTuple):
    """At most this share of samples is to be called wrongly: in each class, or over all."""

    share: float
    per_class: bool

    def __str__(self) -> str:
        return f"{100 * self.share:g}%{' in each class' if self.per_class else ''}"


@dataclass(frozen=True)
class DecisionRule:
    """A call needs `required` votes, no tie, and a probability over any `threshold`.

    With `floors`, every other class must also be ruled out, by a probability under its floor.
    """

    required: int = 1
    threshold: float | None = None
    floors: Array | None = None

    def refusals(self, votes: "Votes") -> Array:
        """Each row's Refusal. A later reason here takes the place of an earlier one."""
        reasons = np.where(votes.tied, Refusal.TIE, Refusal.NONE)
        reasons[votes.top < self.required] = Refusal.TOO_FEW_VOTES
        if self.threshold is not None:
            reasons[votes.confidence <= self.threshold] = Refusal.LOW_CONFIDENCE
        if self.floors is not None:
            possible = votes.mean_outputs >= self.floors
            possible[np.arange(len(votes)), votes.forced_calls] = False
            reasons[possible.any(axis=1)] = Refusal.LOW_CONFIDENCE
        return np.where(votes.vetoes == Refusal.NONE, reasons, votes.vetoes)

    def calls(self, votes: "Votes") -> Array:
        return np.where(votes.refusals == Refusal.NONE, votes.leaders, UNKNOWN)

    def explain(self, refusal: Refusal) -> str:
        """Words that complete "Unknown, as ..."."""
        return {
            Refusal.TOO_FEW_VOTES: f"no class has the {self.required} votes required",
            Refusal.TIE: "the leading classes are tied",
            Refusal.UNFAMILIAR: "the sample is unlike the training data",
            Refusal.NO_VALUES: "the row has no values",
            Refusal.OWN_ANSWER: "the model learned Unknown as a class, and predicts it",
            Refusal.SHIFTED: "these rows as a whole are unlike the training rows",
            Refusal.LOW_CONFIDENCE: "it is too unsure for the error target",
            Refusal.IMPOSSIBLE_VALUE: "the answer depends on a value that training rules out",
        }[refusal]
