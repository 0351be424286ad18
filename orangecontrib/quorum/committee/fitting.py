"""Training members, and calibrating their committee on the rows that they left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.messages import InputError
from ..core.progress import Progress, part_progress, silent
from ..predictions.decision import ErrorTarget
from .calibration import Calibration, HeldOutRows
from .choice import NetworkOptions, choose_settings
from .committee import Committee, Member
from .members import MemberData, OtherVoter
from .network.network import Network
from .network.training import NetworkJob, Observer, train_networks
from .unfamiliar import ClassExamples, Strangeness

# On wide data, so many extra networks judge each left-out part for the error target. By judgement.
EXTRA_JUDGES = 5


@dataclass(frozen=True)
class Safeguards:
    """The two ways to turn more calls into Unknown. None turns one off."""

    novelty: float | None = None
    max_error: float | None = None
    per_class: bool = True

    @property
    def error_target(self) -> ErrorTarget | None:
        return None if self.max_error is None else ErrorTarget(self.max_error, self.per_class)

    def __post_init__(self) -> None:
        for name, share in (("novelty", self.novelty), ("max_error", self.max_error)):
            if share is not None and not 0 < share < 1:
                raise InputError(f"{name} is a share between 0 and 1, such as 0.05, not {share}.")


@dataclass(frozen=True)
class MemberBatch:
    """Members of one committee that are in memory together.

    The `observer` is also given each member's `data`, and sees its end as iteration None.
    """

    members: Sequence[MemberData]
    options: NetworkOptions
    safeguards: Safeguards
    observer: Observer | None = None

    def observer_of(self, data: MemberData) -> Observer | None:
        return self.observer and replace(self.observer, see=partial(self.observer.see, data=data))


class TrainedMember(NamedTuple):
    """`held_out` is None for a member whose part an earlier member has left out too."""

    member: Member
    held_out: HeldOutRows | None


def train_members(
    batches: Sequence[MemberBatch], progress: Progress = silent
) -> list[list[TrainedMember]]:
    """The networks of all the batches train together, whichever committees they belong to."""
    waiting = part_progress(progress, 0, 0)
    others = [[voter for data in each.members if (voter := data.other_voter())] for each in batches]
    jobs = [[] if own else _jobs(each, waiting) for each, own in zip(batches, others, strict=True)]
    trained = []
    for batch, own, networks in zip(batches, others, train_networks(jobs, progress), strict=True):
        progress(1)
        voters: list[Network | OtherVoter] = [*own, *networks]
        pairs = zip(batch.members, voters, strict=True)
        trained.append([_finished(batch, data, voter) for data, voter in pairs])
    return trained


def _jobs(batch: MemberBatch, progress: Progress) -> list[NetworkJob]:
    members, options, plan = batch.members, batch.options, batch.members[0].plan
    classes, jobs, inner_splits = len(plan.class_order), [], {}
    for place, data in enumerate(members):
        progress(0)
        settings = options.without_choosing(classes, data.from_wide_data)
        jobs.append(
            NetworkJob(data.training, classes, settings, data.seed, batch.observer_of(data))
        )
        may_choose = options.leave_a_choice(data.from_wide_data, len(data.split.training))
        if may_choose and (split := data.inner_split()):
            inner_splits[place] = split
    jobs[0].settings.check(len(plan.seeds), jobs[0].rows.matrix.shape[1])
    if inner_splits:
        seeds = [members[place].seed for place in inner_splits]
        chosen = choose_settings(options, list(inner_splits.values()), classes, seeds, progress)
        for place, settings in zip(inner_splits, chosen, strict=True):
            jobs[place] = replace(jobs[place], settings=settings)
    return jobs


def _finished(batch: MemberBatch, data: MemberData, voter: Network | OtherVoter) -> TrainedMember:
    plan, rows, safeguards = data.plan, data.split.test, batch.safeguards
    if observer := batch.observer_of(data):
        observer.see(iteration=None, network=voter)
    examples = None if safeguards.novelty is None else ClassExamples.of(data.training)
    member = Member(data.columns, voter, examples)
    if data.member >= plan.part_count:
        return TrainedMember(member, None)
    outputs = smoothed = data.held_out_outputs(voter)
    strangeness = np.empty((len(rows), 0))
    if examples is not None:
        strangeness = examples.strangeness(data.held_out, outputs)
    if safeguards.max_error is not None and isinstance(voter, Network):
        smoothed = np.mean([outputs, *_extra_judges(data, batch.options)], axis=0)
    held_out = HeldOutRows(
        rows=rows,
        members=np.full(len(rows), data.member),
        outputs=outputs,
        smoothed=smoothed,
        labels=plan.labels[rows],
        weights=plan.weights[rows],
        units=plan.units[rows],
        strangeness=strangeness,
    )
    return TrainedMember(member, held_out)


def _extra_judges(data: MemberData, options: NetworkOptions) -> list[Array]:
    """Held-out outputs of networks with this member's rows, but other members' columns.

    One member on a share of the columns errs more, and more surely, than the committee does. A
    threshold that was set on it alone would refuse far more than it has to.
    """
    own, classes = data.training, len(data.plan.class_order)
    if own.width == own.matrix.shape[1]:
        return []
    places = data.member / len(data.plan.seeds) + np.arange(1, EXTRA_JUDGES + 1) / (
        EXTRA_JUDGES + 1
    )
    settings = options.without_choosing(classes, data.from_wide_data)
    jobs = [
        NetworkJob(data.reading_from(own, at % 1), classes, settings, data.seed) for at in places
    ]
    return [network.outputs(data.held_out) for network in train_networks([jobs])[0]]


def held_out_rows(trained: Sequence[TrainedMember]) -> HeldOutRows:
    parts = (vars(each.held_out).values() for each in trained if each.held_out is not None)
    return HeldOutRows(*map(np.concatenate, zip(*parts, strict=True)))


def calibrated(
    trained: Sequence[TrainedMember],
    class_order: Array,
    held_out: HeldOutRows,
    safeguards: Safeguards,
    true_shares: Array | None = None,
) -> Committee:
    """`true_shares` are for members that learned from balanced classes."""
    novelty, max_error = safeguards.novelty, safeguards.max_error
    return Committee(
        [each.member for each in trained],
        class_order,
        novelty,
        max_error,
        Calibration.of(held_out, safeguards.error_target, true_shares),
        None if novelty is None else Strangeness.of(held_out, novelty),
    )
