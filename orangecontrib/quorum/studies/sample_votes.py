"""Each sample's votes beside its truth: what the plot sorts and filters, and the matrix counts."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from Orange.data import Table, Variable

from ..core.arrays import Array
from ..core.limits import check_class_count
from ..core.messages import amount
from ..data.labels import joint_classes
from ..data.names import UNKNOWN, UNKNOWN_NAME
from ..data.training import row_weights
from ..predictions.decision import UNDECIDED, Refusal
from ..predictions.predictions import Predictions, running_text
from ..predictions.table import observed_classes
from ..predictions.votes import Votes
from ..scores.confusion import Confusion
from ..splitting.units import Evidence

ORDERS = {
    "data": "Data order",
    "agreement": "Agreement, lowest first",
    "probability": "Probability, highest first",
    "class": "Class",
    "errors": "Errors first",
}
MOST_CLASSES_LISTED = 8
CURVE_POINTS = 200


class Verdict(IntEnum):
    WRONG = 0
    REFUSED = 1
    UNCHECKED = 2
    RIGHT = 3


@dataclass(frozen=True)
class SampleVotes:
    """`classes` are the model's, then any that only the truth has."""

    predictions: Predictions
    classes: tuple[str, ...]
    truth: Array
    evidence: Evidence

    @classmethod
    def of(cls, predictions: Predictions, table: Table, truth: Variable | None) -> "SampleVotes":
        evidence = Evidence(row_weights(table), np.arange(len(table)))
        if truth is None:
            return cls(predictions, predictions.classes, np.full(len(table), UNKNOWN), evidence)
        observed = observed_classes(table, truth, predictions.former_names)
        check_class_count(truth.name, len(observed.names))
        return cls(predictions, *joint_classes(observed, predictions.classes), evidence)

    def requiring(self, required: int) -> "SampleVotes":
        return replace(self, predictions=self.predictions.requiring(required))

    def unknown_under(self, probability: float | None) -> "SampleVotes":
        """For a single model. A committee keeps its own rule."""
        if probability is None or self.votes.members > 1:
            return self
        # A call must be over a threshold, and one that is exactly at this probability stays.
        votes = self.votes.with_threshold(probability - 1e-9)
        return replace(self, predictions=replace(self.predictions, votes=votes))

    @property
    def weights(self) -> Array:
        return self.evidence.weights

    @property
    def confusion(self) -> Confusion:
        untrained = [*self.predictions.untrained, *self.classes[len(self.predictions.classes) :]]
        return Confusion.count(self.classes, self.truth, self.calls, untrained, self.evidence)

    @property
    def votes(self) -> Votes:
        return self.predictions.votes

    @property
    def calls(self) -> Array:
        return self.votes.calls

    @cached_property
    def verdicts(self) -> Array:
        cases = [self.calls == UNKNOWN, self.truth == UNKNOWN, self.calls == self.truth]
        verdicts = [Verdict.REFUSED, Verdict.UNCHECKED, Verdict.RIGHT]
        return np.select(cases, verdicts, Verdict.WRONG).astype(np.int8)

    @cached_property
    def watched(self) -> int | None:
        """Of two classes, the one whose probability the plot shows: the less likely as a rule."""
        totals = self.votes.probabilities.sum(axis=0)
        return int(totals[1] <= totals[0]) if len(totals) == 2 else None

    @cached_property
    def probabilities(self) -> Array:
        """Of the `watched` class, or else of the leading one."""
        votes = self.votes
        return votes.confidence if self.watched is None else votes.probabilities[:, self.watched]

    def name_of(self, code: int) -> str:
        return UNKNOWN_NAME if code == UNKNOWN else self.classes[code]

    def rows(self, order: str, only: list[Verdict]) -> Array:
        """The rows to show, in order. With nothing in `only`, all of them."""
        rows = np.flatnonzero(np.isin(self.verdicts, only or list(Verdict)))
        if order == "data":
            return rows
        if order == "class":
            size = len(self.classes) + 1
            key = self.truth % size * size + self.calls % size
        elif order == "probability":
            key = -self.probabilities
        else:
            key = self.votes.top if order == "agreement" else self.verdicts
        return np.asarray(rows[np.argsort(key[rows], kind="stable")])

    def summary(self) -> str:
        confusion = Confusion.count(self.classes, self.truth, self.calls, (), self.evidence)
        parts = []
        if known := confusion.correct.whole:
            parts.append(
                f"Of {amount(known)} with known truth: {amount(confusion.correct.part)} right, "
                f"{amount(confusion.wrong.part)} wrong, {amount(confusion.refused.part)} refused."
            )
        if unknown := (outsiders := confusion.outsiders_refused).whole:
            called = unknown - outsiders.part
            parts.append(
                f"Of {amount(unknown)} with unknown truth: {amount(called)} called, "
                f"{amount(outsiders.part)} refused."
            )
        return " ".join(parts)

    def curve(self) -> tuple[Array, Array, Array]:
        """Votes required, coverage and accuracy when called, wherever something is called."""
        lax, known = self.votes.requiring(1), self.truth != UNKNOWN

        def with_at_least_so_many_votes(rows: Array) -> Array:
            exactly = np.bincount(lax.top[rows], self.weights[rows], lax.members + 1)
            return exactly[::-1].cumsum()[::-1][1:]

        called = with_at_least_so_many_votes(known & (lax.calls != UNKNOWN))
        right = with_at_least_so_many_votes(known & (lax.calls == self.truth))
        some = np.flatnonzero(called)
        return some + 1, called[some] / self.weights[known].sum(), right[some] / called[some]

    def confidence_curve(self) -> tuple[Array, Array]:
        """Coverage and accuracy when called, if calls went by a threshold on the probability."""
        votes, known = self.votes, self.truth != UNKNOWN
        rows = np.flatnonzero(known & np.isin(votes.refusals, (Refusal.NONE, *UNDECIDED)))
        rows = rows[np.argsort(-votes.confidence[rows], kind="stable")]
        called = np.cumsum(self.weights[rows])
        right = np.cumsum(self.weights[rows] * (votes.forced_calls[rows] == self.truth[rows]))
        shown = np.unique(np.linspace(0, len(rows) - 1, min(len(rows), CURVE_POINTS)).astype(int))
        shown = shown[called[shown] > 0]
        return called[shown] / self.weights[known].sum(), right[shown] / called[shown]

    def running(self, row: int) -> str:
        """For a sample refused as undecided, the classes that it may be."""
        votes = self.votes[np.array([row])]
        if votes.members == 1 or not votes.undecided[0]:
            return ""
        return running_text(self.classes, votes.in_the_running(np.zeros(1, int))[0])

    def explain(self, row: int) -> list[str]:
        """The call, its reason and the votes, as lines of plain text."""
        votes, call = self.votes, f"Call: {self.name_of(self.calls[row])}"
        if refusal := Refusal(votes.refusals[row]):
            call += f", as {votes.rule.explain(refusal)}"
        lines = [call]
        if running := self.running(row):
            lines.append(f"In the running: {running}")
        lines.append(f"Truth: {self.name_of(self.truth[row])}")
        counts, means = votes.counts[row], votes[np.array([row])].probabilities[0]
        for code in np.lexsort((-means, -counts))[:MOST_CLASSES_LISTED]:
            lines.append(
                f"{self.classes[code]}: {counts[code]} of {votes.members} votes, "
                f"probability {means[code]:.2f}"
            )
        return lines
