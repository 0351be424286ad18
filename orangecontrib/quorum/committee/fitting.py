"""Training a committee's members, and calibrating it on the rows that they left out."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array, Matrix, mostly_zeros
from ..core.progress import Progress, silent, step_progress
from ..preprocess.feature_scores import Separation
from ..preprocess.ranking import top
from .calibration import Calibration, HeldOutRows, check_max_error
from .choice import InnerSplit, Wishes, choose_settings
from .committee import Committee, Member, OtherVoter
from .network.network import Network
from .network.scaling import TrainingRows
from .network.training import Watcher, train_networks
from .parts import MemberPlan
from .unfamiliar import ClassExamples, Strangeness, check_share

MOST_INNER_ROWS = 3_000
UNDERSTUDIES = 5


class MemberData:
    """One member's rows. Subclasses put a recipe in front, or another learner in its place."""

    def __init__(self, plan: MemberPlan, member: int) -> None:
        self.plan, self.member = plan, member
        self.split = plan.split(member)

    @property
    def columns(self) -> Callable[[Any], Matrix]:
        return self.plan.encoder

    def rows_among(self, rows: Array) -> tuple[Matrix, Array, Array, Array]:
        """The plan's `rows` as the member has them: its matrix, rows, labels and weights."""
        return self.plan.matrix, *self.plan.merged(rows)

    @cached_property
    def training(self) -> TrainingRows:
        own, seeds = self.rows_among(self.split.training), self.plan.seeds
        return TrainingRows(*own, member_columns(*own, self.member / len(seeds), seeds[0]))

    @property
    def from_wide_data(self) -> bool:
        return self.training.is_wide or len(self.plan.encoder.order) > len(self.training.rows)

    @cached_property
    def held_out(self) -> Matrix:
        return self.plan.matrix[self.split.test]

    def inner_split(self) -> InnerSplit | None:
        """Whole parts of other members are held out, so the split plan holds here too."""
        rows = self.split.training
        parts = np.unique(self.plan.parts[rows])
        if len(parts) < 2:
            return None
        tested = np.isin(
            self.plan.parts[rows], np.roll(parts, -self.member)[: round(len(parts) / 3)]
        )
        sides = [
            self.rows_among(side[:: -(-len(side) // MOST_INNER_ROWS)])
            for side in (rows[~tested], rows[tested])
        ]
        if min(len(side[1]) for side in sides) < 2:
            return None
        train, test = (TrainingRows(*side, self.training.columns) for side in sides)
        return train, test

    def other_voter(self) -> OtherVoter | None:
        """The trained member, unless it is to be a network."""
        return None

    def held_out_outputs(self, voter: Network | OtherVoter) -> Array:
        """Over the classes in the plan's order."""
        return voter.outputs(self.held_out)


@dataclass(frozen=True)
class Rules:
    """The two ways to turn more calls into Unknown. None turns one off."""

    novelty: float | None
    max_error: float | None

    def __post_init__(self) -> None:
        check_share(self.novelty)
        check_max_error(self.max_error)


@dataclass(frozen=True)
class Observer:
    """`see(data, iteration, network)` is called at these iterations, and with None at the end."""

    iterations: Container[int]
    see: Callable[[MemberData, int | None, Network], None]


def train_members(
    data_of: Callable[[int], MemberData],
    count: int,
    wishes: Wishes,
    rules: Rules,
    at_a_time: int,
    progress: Progress = silent,
    observer: Observer | None = None,
) -> tuple[list[Member], HeldOutRows]:
    """Only `at_a_time` members' data is held in memory."""
    members, seen, starts = [], [], range(0, count, at_a_time)
    for step, start in enumerate(starts):
        advance = step_progress(progress, step, len(starts))
        batch = [data_of(member) for member in range(count)[start : start + at_a_time]]
        for data, voter in zip(batch, _train(batch, count, wishes, advance, observer), strict=True):
            advance(1)
            if observer and isinstance(voter, Network):
                observer.see(data, None, voter)
            examples = ClassExamples.of(data.training) if rules.novelty is not None else None
            members.append(Member(data.columns, voter, examples))
            if data.member < data.plan.part_count:
                seen.append(vars(_held_out(data, voter, examples, wishes, rules)).values())
    return members, HeldOutRows(*map(np.concatenate, zip(*seen, strict=True)))


def _train(
    batch: list[MemberData],
    count: int,
    wishes: Wishes,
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
    classes, seeds = len(plan.class_order), [plan.seeds[data.member] for data in batch]
    settings = [wishes.unchosen(classes, data.from_wide_data) for data in batch]
    settings[0].check(count, row_sets[0].matrix.shape[1])
    open_to_choice = (
        at
        for at, data in enumerate(batch)
        if wishes.leave_a_choice(data.from_wide_data, len(data.split.training))
    )
    if splits := {at: split for at in open_to_choice if (split := batch[at].inner_split())}:
        inner_seeds, waiting = [seeds[at] for at in splits], step_progress(progress, 0, 10**6)
        chosen = choose_settings(wishes, list(splits.values()), classes, inner_seeds, waiting)
        for at, own in zip(splits, chosen, strict=True):
            settings[at] = own
    if observer:
        see = observer.see
        watcher = Watcher(observer.iterations, lambda place, *seen: see(batch[place], *seen))
    return train_networks(row_sets, classes, settings, seeds, progress, watcher)


def _held_out(
    data: MemberData,
    voter: Network | OtherVoter,
    examples: ClassExamples | None,
    wishes: Wishes,
    rules: Rules,
) -> HeldOutRows:
    plan, rows = data.plan, data.split.test
    outputs, labels = data.held_out_outputs(voter), plan.labels[rows]
    strangeness = np.empty((len(rows), 0))
    if examples is not None:
        strangeness = examples.strangeness(data.held_out, outputs)
    together = outputs
    if rules.max_error is not None and isinstance(voter, Network):
        together = np.mean([outputs, *_understudies(data, wishes)], axis=0)
    members = np.full(len(rows), data.member)
    return HeldOutRows(
        rows, members, outputs, together, labels, plan.weights[rows], plan.units[rows], strangeness
    )


def _understudies(data: MemberData, wishes: Wishes) -> list[Array]:
    """Held-out outputs of networks with this member's rows, but other members' columns.

    One member on a share of the columns errs more, and more surely, than the committee does. A
    threshold that was set on it alone would refuse far more than it has to.
    """
    own, seeds = data.training, data.plan.seeds
    if own.width == own.matrix.shape[1]:
        return []
    places = data.member / len(seeds) + np.arange(1, UNDERSTUDIES + 1) / (UNDERSTUDIES + 1)
    rows = own.matrix, own.rows, own.labels, own.weights
    row_sets = [replace(own, columns=member_columns(*rows, at % 1, seeds[0])) for at in places]
    classes = len(data.plan.class_order)
    settings = [wishes.unchosen(classes, data.from_wide_data)] * UNDERSTUDIES
    networks = train_networks(row_sets, classes, settings, [seeds[data.member]] * UNDERSTUDIES)
    return [network.outputs(data.held_out) for network in networks]


def calibrated(
    members: Sequence[Member],
    class_order: Array,
    held_out: HeldOutRows,
    rules: Rules,
) -> Committee:
    novelty, max_error = rules.novelty, rules.max_error
    committee = Committee(
        members, class_order, novelty, max_error, Calibration.of(held_out, max_error)
    )
    if novelty is None:
        return committee
    return replace(committee, strangeness=Strangeness.of(held_out, novelty))


COLUMN_SHARE = 1 / 7
FEWEST_COLUMNS = 150
# A signal in a handful of columns must reach every member.
BEST_COLUMNS = 5


def member_columns(
    matrix: Matrix, rows: Array, labels: Array, weights: Array, place: float, seed: int
) -> Array:
    """A stretch of the shuffled columns that starts at the share `place`, and the best few.

    Sparse rows hold few values as it is, so there every member reads every column.
    """
    width = matrix.shape[1]
    count = max(FEWEST_COLUMNS, round(COLUMN_SHARE * width))
    if width <= max(len(rows), 2 * FEWEST_COLUMNS) or mostly_zeros(matrix, rows):
        return np.arange(width)
    own = np.roll(np.random.default_rng(seed).permutation(width), -int(place * width))[:count]
    best = top(Separation(matrix, labels, weights, rows=rows).explained(), BEST_COLUMNS)
    return np.union1d(own, best)
