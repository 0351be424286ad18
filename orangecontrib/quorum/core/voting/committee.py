"""Training a committee and taking its votes, for the estimator and the Orange learner alike."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from ...persistence import Saved
from ..arrays import Array, Matrix
from ..network.network import Network
from ..network.training import NetworkSettings, Watcher, train_networks
from ..progress import Progress, silent, step_progress
from ..standardising import TrainingRows
from .members import MemberPlan
from .novelty import Familiarity, p_values, unfamiliar
from .votes import Votes, votes_required


class OtherVoter(Protocol):
    """A member that is no network. It reads the caller's own kind of rows, such as a Table."""

    def outputs(self, rows: Any) -> Array: ...


@dataclass(frozen=True)
class Member(Saved):
    """`columns` turns the caller's rows into this member's matrix; None if they already are."""

    columns: Callable[[Any], Matrix] | None
    voter: Network | OtherVoter
    familiarity: Familiarity | None


class MemberData:
    """One member's rows. Subclasses put a recipe in front, or another learner in its place."""

    def __init__(self, plan: MemberPlan, member: int) -> None:
        self.plan, self.member = plan, member
        self.split = plan.split(member)

    @property
    def columns(self) -> Callable[[Any], Matrix]:
        return self.plan.encoder

    @cached_property
    def training(self) -> TrainingRows:
        return self.plan.training_rows(self.member)

    @cached_property
    def held_out(self) -> Matrix:
        return self.plan.matrix[self.split.test]

    def other_voter(self) -> OtherVoter | None:
        """The trained member, unless it is to be a network."""
        return None

    def held_out_outputs(self, voter: Network | OtherVoter) -> Array:
        return voter.outputs(self.held_out)


@dataclass(frozen=True)
class Observer:
    """`see(data, iteration, network)` is called at these iterations, and with None at the end."""

    iterations: Container[int]
    see: Callable[[MemberData, int | None, Network], None]


def train_members(
    data_of: Callable[[int], MemberData],
    count: int,
    settings: NetworkSettings,
    with_familiarity: bool,
    at_a_time: int,
    progress: Progress = silent,
    observer: Observer | None = None,
) -> list[Member]:
    """Only `at_a_time` members' data is held in memory."""
    members, starts = [], range(0, count, at_a_time)
    for step, start in enumerate(starts):
        advance = step_progress(progress, step, len(starts))
        batch = [data_of(member) for member in range(count)[start : start + at_a_time]]
        voters = _train(batch, count, settings, advance, observer)
        for data, voter in zip(batch, voters, strict=True):
            advance(1)
            if observer and isinstance(voter, Network):
                observer.see(data, None, voter)
            familiarity = None
            if with_familiarity:
                outputs = data.held_out_outputs(voter)
                familiarity = Familiarity.of(data.training, data.held_out, outputs)
            members.append(Member(data.columns, voter, familiarity))
    return members


def _train(
    batch: list[MemberData],
    count: int,
    settings: NetworkSettings,
    progress: Progress,
    observer: Observer | None,
) -> Sequence[Network | OtherVoter]:
    others, row_sets = [], []
    for data in batch:
        progress(0)
        if other := data.other_voter():
            others.append(other)
        else:
            row_sets.append(data.training)
    if others:
        return others
    plan, watcher = batch[0].plan, None
    settings.check(count, row_sets[0].width)
    if observer:
        see = observer.see
        watcher = Watcher(observer.iterations, lambda place, *seen: see(batch[place], *seen))
    seeds = [plan.seeds[data.member] for data in batch]
    return train_networks(row_sets, len(plan.class_order), settings, seeds, progress, watcher)


@dataclass(frozen=True)
class Committee:
    """A network's outputs belong to the classes in `class_order`, out of `class_count`."""

    members: Sequence[Member]
    class_order: Array
    class_count: int
    quorum: float
    novelty: float | None

    def outputs(self, rows: Any, count: int, progress: Progress = silent) -> Array:
        """(members, rows, classes) for `count` rows."""
        outputs = np.zeros((len(self.members), count, self.class_count))
        for place, matrix in enumerate(self._matrices(rows, progress)):
            voter = self.members[place].voter
            if isinstance(voter, Network):
                outputs[place][:, self.class_order] = voter.outputs(matrix)
            else:
                outputs[place] = voter.outputs(rows)
        return outputs

    def votes(self, rows: Any, count: int, progress: Progress = silent) -> Votes:
        outputs, vetoes = self.outputs(rows, count, progress), None
        checks = [member.familiarity for member in self.members if member.familiarity]
        if checks and self.novelty is not None:
            matrices = self._matrices(rows, lambda _fraction: progress(1))
            vetoes = unfamiliar(p_values(checks, matrices, outputs), self.novelty)
        return Votes.count(outputs, votes_required(self.quorum, len(outputs)), vetoes)

    def _matrices(self, rows: Any, progress: Progress) -> Iterator[Matrix]:
        """Each member's matrix. Members without a recipe share theirs."""
        columns, matrix = None, rows
        for place, member in enumerate(self.members):
            progress(place / len(self.members))
            needed = isinstance(member.voter, Network) or member.familiarity
            if needed and member.columns is not None and member.columns is not columns:
                columns, matrix = member.columns, member.columns(rows)
            yield matrix
