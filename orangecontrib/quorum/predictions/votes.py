"""A model's answers on some rows: every member's outputs, and the votes and calls that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.arrays import Array, Matrix, empty_rows, one_hot, spans
from ..data.names import UNKNOWN
from ..data.target import Target
from ..scores.tally import Answers
from .decision import BY_THE_VOTE, UNDECIDED, DecisionRule, ErrorTarget, Refusal

# How far the leading class's probability is kept above the others. Files keep six digits.
LEAD = 1e-5
# The classes that are still in the running hold this much of the probability, as intervals do.
IN_THE_RUNNING = 0.95
_BY_ROW = ("vetoes", "counts", "top", "tied", "leaders")
_RULE_FREE = {"forced_calls", "probabilities"}


@dataclass(frozen=True)
class Votes:
    """`outputs` is (members, rows, classes). A model that is no committee is one member.

    `vetoes` holds the refusals that no rule can lift, such as that of an unfamiliar sample.
    `calibrated` is the members' mean output after calibration, where there has been one.
    `counts` holds each class's votes; `leaders` have the `top` count, perhaps `tied` with others.
    Votes that a threshold or balancing has `moved` need not follow the probabilities.
    """

    outputs: Array
    rule: DecisionRule
    vetoes: Array
    calibrated: Array | None = field(repr=False)
    counts: Array = field(repr=False)
    top: Array = field(repr=False)
    tied: Array = field(repr=False)
    leaders: Array = field(repr=False)
    moved: bool = False
    error_target: ErrorTarget | None = None

    @classmethod
    def count(
        cls,
        outputs: Array,
        required: int = 1,
        *,
        vetoes: Array | None = None,
        calibrated: Array | None = None,
        counts: Array | None = None,
        moved: bool = False,
    ) -> "Votes":
        """A member votes for its highest output, unless `counts` says otherwise."""
        counts = _highest_outputs(outputs) if counts is None else counts
        vetoes = np.zeros(len(counts), int) if vetoes is None else vetoes
        top = counts.max(axis=1)
        tied = (counts == top[:, None]).sum(axis=1) > 1
        rule, leaders = DecisionRule(required), counts.argmax(axis=1)
        return cls(outputs, rule, vetoes, calibrated, counts, top, tied, leaders, moved)

    @classmethod
    def of_own_calls(cls, probabilities: Array, calls: Array) -> "Votes":
        """Of one model, whose `calls` may differ from its highest outputs, or be UNKNOWN."""
        refused = calls == UNKNOWN
        choices = np.where(refused, probabilities.argmax(axis=1), calls)
        return cls.count(
            probabilities[None],
            vetoes=np.where(refused, Refusal.OWN_ANSWER, Refusal.NONE),
            counts=one_hot(choices, probabilities.shape[1], int).T,
        )

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: Array) -> "Votes":
        calibrated = None if self.calibrated is None else self.calibrated[rows]
        by_row = {name: getattr(self, name)[rows] for name in _BY_ROW}
        return replace(self, outputs=self.outputs[:, rows], calibrated=calibrated, **by_row)

    def recast(self, choices: Array) -> "Votes":
        """With each member's vote going to its class in `choices`, which is (members, rows)."""
        counts = _counted(choices, self.outputs.shape[2])
        calibrated = self.probabilities if self.members > 1 else None
        cast = Votes.count(
            self.outputs, vetoes=self.vetoes, calibrated=calibrated, counts=counts, moved=True
        )
        return replace(cast, rule=self.rule, error_target=self.error_target)

    def requiring(self, required: int) -> "Votes":
        changed = replace(self, rule=replace(self.rule, required=required))
        # No rule changes these, and a slider must not wait for them at every step.
        vars(changed).update({name: vars(self)[name] for name in _RULE_FREE & vars(self).keys()})
        return changed

    def with_threshold(self, threshold: float | None) -> "Votes":
        return replace(self, rule=replace(self.rule, threshold=threshold))

    def refusing(self, rows: Array, reason: Refusal) -> "Votes":
        return replace(self, vetoes=np.where(rows, reason, self.vetoes))

    def refusing_empty_rows(self, matrix: Matrix) -> "Votes":
        """The call on a row without any value would be made up."""
        return self.refusing(empty_rows(matrix), Refusal.NO_VALUES)

    @property
    def members(self) -> int:
        return len(self.outputs)

    @cached_property
    def refusals(self) -> Array:
        return self.rule.refusals(self)

    @cached_property
    def calls(self) -> Array:
        return self.rule.calls(self)

    @property
    def undecided(self) -> Array:
        """Marks the rows that are refused for want of agreement or confidence."""
        return np.isin(self.refusals, UNDECIDED)

    @property
    def has_own_calls(self) -> bool:
        """Whether some vote went to another class than the member's highest output."""
        first = self.outputs[0].argmax(axis=1)
        return bool((self.counts[np.arange(len(first)), first] == 0).any())

    @property
    def agreement(self) -> Array:
        return self.top / self.members

    @property
    def mean_outputs(self) -> Array:
        return self.outputs.mean(axis=0) if self.calibrated is None else self.calibrated

    @property
    def members_probabilities(self) -> Array:
        """The members' outputs, each scaled as calibration has scaled their mean."""
        if self.members == 1:
            return self.outputs
        scaled = self.outputs * (self.probabilities / np.maximum(self.outputs.mean(axis=0), 1e-12))
        return np.asarray(scaled / np.maximum(scaled.sum(axis=2, keepdims=True), 1e-12))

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
        if self.members == 1 or self.moved:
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

    def answers(self, target: Target, forced: bool = False) -> Answers:
        """Beside the truth of the same rows, to be scored. `forced` calls are never Unknown."""
        return Answers.of(self.forced_calls if forced else self.calls, self.probabilities, target)


def _highest_outputs(outputs: Array) -> Array:
    """(rows, classes): for how many members each class has the highest output."""
    members, rows, classes = outputs.shape
    counts = np.empty((rows, classes), int)
    for span in spans(rows, members * classes):
        counts[span] = _counted(outputs[:, span].argmax(axis=2), classes)
    return counts


def _counted(choices: Array, classes: int) -> Array:
    rows = choices.shape[1]
    cells = choices + np.arange(rows) * classes
    return np.bincount(cells.ravel(), minlength=rows * classes).reshape(rows, classes)


def lasting_refusals(refusals: Array) -> Array:
    """As vetoes: the refusals that hold whatever the number of votes required."""
    return np.where(np.isin(refusals, BY_THE_VOTE), Refusal.NONE, refusals)


def pooled_votes(parts: Sequence[Votes], places: Sequence[Array]) -> Votes:
    """The votes of several models as one, with each part's rows at its `places`.

    A model of one member counts as a unanimous committee. Committees that differ in size or rule
    cannot share columns, so each then becomes one member that gives the committee's answers.
    """
    rules = {(part.members, part.rule.required) for part in parts if part.members > 1}
    targets = {part.error_target for part in parts}
    if len(rules) > 1:
        parts, rules = [_as_one_member(part) for part in parts], set()
    members, required = rules.pop() if rules else (1, 1)
    rows = sum(map(len, places))
    outputs, refusals = np.empty((members, rows, parts[0].outputs.shape[2])), np.empty(rows, int)
    counts, means = np.empty(outputs.shape[1:], int), np.empty(outputs.shape[1:])
    moved = members > 1 and any(part.moved or part.has_own_calls for part in parts)
    for part, own in zip(parts, places, strict=True):
        outputs[:, own], refusals[own] = part.outputs, part.refusals
        means[own] = part.probabilities if moved else part.mean_outputs
        counts[own] = part.counts * (members // part.members)
    # Each model had a threshold of its own, so what those refused is kept as vetoes.
    vetoes, calibrated = lasting_refusals(refusals), means if members > 1 else None
    pooled = Votes.count(
        outputs, required, vetoes=vetoes, calibrated=calibrated, counts=counts, moved=moved
    )
    return replace(pooled, error_target=targets.pop()) if len(targets) == 1 else pooled


def _as_one_member(votes: Votes) -> Votes:
    vetoes = np.where(np.isin(votes.refusals, BY_THE_VOTE), Refusal.OWN_ANSWER, votes.refusals)
    return replace(Votes.of_own_calls(votes.probabilities, votes.forced_calls), vetoes=vetoes)
