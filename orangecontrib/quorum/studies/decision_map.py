"""A model's calls on a whole plane of two columns, with its training and held-out errors."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table, Variable

from ..committee.committee import Committee, Member
from ..committee.members import MemberData
from ..committee.network.network import Network
from ..committee.network.training import Observer
from ..core.arrays import Array, dense, some_rows
from ..core.messages import InputError
from ..core.progress import Progress
from ..core.threads import single_threaded_blas
from ..data.names import UNKNOWN
from ..data.requirements import check_has_class
from ..data.tables import keep_features
from ..data.training import checked_rows, training_rows
from ..learners.committee import CommitteeLearner
from ..predictions.single import train_model
from ..predictions.votes import Votes
from ..scores.confusion import Confusion
from ..splitting.folds import balanced_order
from .study import Options, Study, checked

MEMBERS, ITERATIONS = 10, 400
# The iterations that Play and Step go through. The map is first drawn on the way.
STOPS = tuple(np.unique(np.geomspace(1, ITERATIONS, 36).round().astype(int)).tolist())
FIRST_LOOK = min(stop for stop in STOPS if stop >= 30)
MOST_ROWS_DRAWN = 2_000
# The map reaches this share of the range past the rows, to show the unfamiliar regions.
MARGIN = 0.2
# Networks are smooth, so they are asked on a coarse grid and the rest is filled in.
COARSE, FINE, PLAIN = 40, 240, 120
MOST_CLASSES_FILLED_IN = 6
_INSTEAD_FOR_A_NUMBER = (
    "For a number, use Overfitting Curves, or colour a Scatter Plot by the Predictions of "
    "Cross-Validate."
)


@dataclass(frozen=True, kw_only=True)
class Plane(Study):
    """`table` has just the two columns. A third of its rows is held out; `training` is in the
    order in which rows are added."""

    table: Table
    training: Array
    held_out: Array

    @cached_property
    def ends(self) -> Array:
        """(2, 2): the lowest corner and the highest."""
        values = dense(self.table.X)[np.r_[self.training, self.held_out]]
        low, high = values.min(axis=0), values.max(axis=0)
        margin = MARGIN * np.where(high > low, high - low, 1)
        return np.array([low - margin, high + margin])

    @property
    def is_numeric(self) -> bool:
        return not self.table.domain.has_discrete_attributes()

    def points(self, side: int, rows: int) -> Array:
        """A grid from the top left corner, then the first training rows, then the held-out ones."""
        axes = []
        for column, values in zip(
            self.table.domain.attributes,
            np.linspace(self.ends[0], self.ends[1], side).T,
            strict=True,
        ):
            axes.append(
                values.round().clip(0, len(column.values) - 1) if column.is_discrete else values
            )
        grid = np.column_stack([np.tile(axes[0], side), np.repeat(axes[1][::-1], side)])
        return np.vstack([grid, self.table.X[np.r_[self.training[:rows], self.held_out]]])


def usual_axes(features: Sequence[Variable], chosen: Sequence[str | None]) -> list[Variable | None]:
    """The chosen features, or else the first numeric ones."""
    named = {column.name: column for column in features if column.name in chosen}
    usual = [column for column in features[:50] if column.is_continuous] + [*features[:2]]
    spare = iter(column for column in dict.fromkeys(usual) if column.name not in named)
    return [named.get(name or "") or next(spare, None) for name in chosen]


def map_plane(data: Table, options: Options, chosen: Sequence[str | None]) -> Plane:
    """The rows of a decision map. Its models come and go, so no other split is measured.

    An axis that is not `chosen` gets one of the first features, but never an id or a time.
    """
    check_has_class(data, "Decision Map", _INSTEAD_FOR_A_NUMBER)
    planned = options.plan(data)
    features = planned.table.domain.attributes
    usual = usual_axes(features, chosen)
    names = [column.name for column in usual if column is not None]
    places = {column.name: at for at, column in enumerate(features)}
    if taken := [name for name in chosen if name is not None and name not in places]:
        raise InputError(f"'{taken[0]}' says which rows belong together. Choose another column.")
    if len(set(names)) < 2:
        raise InputError("A map needs two different features. Choose them under Across and Up.")
    table = keep_features(planned.marked, np.array([places[name] for name in names])).to_dense()
    folds, strata = planned.folds(3, options.seed), planned.target.strata
    split = folds.split(len(folds) - 1)
    drawable = ~np.isnan(table.X).any(axis=1) & planned.target.trainable
    training, held_out = (rows[drawable[rows]] for rows in (split.training, split.test))
    if len(np.unique(strata[training])) < 2 or not len(held_out):
        raise InputError(f"Too few rows have both '{names[0]}' and '{names[1]}'.")
    order = balanced_order(strata[training], planned.plan.units[training], [options.seed or 0])
    return Plane(
        **checked(planned, [], options, measure=None),
        table=table,
        training=training[order][:MOST_ROWS_DRAWN],
        held_out=some_rows(held_out, MOST_ROWS_DRAWN),
    )


@dataclass(frozen=True)
class Frame:
    """`area` holds the votes on a square grid, and `samples` those on the rows, training first."""

    plane: Plane
    rows: int
    area: Votes
    samples: Votes
    iteration: int | None = None

    @classmethod
    def of(cls, plane: Plane, rows: int, votes: Votes, iteration: int | None = None) -> "Frame":
        cells = len(votes) - rows - len(plane.held_out)
        area, samples = (votes[at] for at in np.split(np.arange(len(votes)), [cells]))
        return cls(
            plane, rows, _filled_in(area) if cells == COARSE**2 else area, samples, iteration
        )

    def requiring(self, required: int) -> "Frame":
        return replace(
            self, area=self.area.requiring(required), samples=self.samples.requiring(required)
        )

    @property
    def drawn_rows(self) -> Array:
        return np.concatenate([self.plane.training[: self.rows], self.plane.held_out])

    @property
    def wrong(self) -> Array:
        """Marks the drawn rows that are called as another class than theirs."""
        calls, truth = self.samples.calls, self.plane.planned.classes.values[self.drawn_rows]
        return np.asarray((calls != truth) & (calls != UNKNOWN))

    def confusions(self) -> list[Confusion]:
        """On the training rows, and on the held-out ones."""
        truth, evidence = self.plane.planned.classes, self.plane.planned.evidence
        sides = zip(
            *(np.split(each, [self.rows]) for each in (self.drawn_rows, self.samples.calls)),
            strict=True,
        )
        return [
            Confusion.count(truth.names, truth.values[at], calls, (), evidence[at])
            for at, calls in sides
        ]


@single_threaded_blas()
def _filled_in(votes: Votes) -> Votes:
    distances = np.abs(np.linspace(0, COARSE - 1, FINE)[:, None] - np.arange(COARSE))
    weights = np.maximum(1 - distances, 0).astype(np.float32)

    def finer(values: Array) -> Array:
        squares = values.reshape(-1, COARSE, COARSE).astype(np.float32)
        return np.asarray(weights @ squares @ weights.T).reshape(*values.shape[:-1], -1)

    outputs = finer(votes.outputs.transpose(0, 2, 1))
    best = outputs == outputs.max(axis=1, keepdims=True)
    counts = best.sum(axis=0, dtype=np.int16).T.copy()
    vetoes = (finer(votes.vetoes > 0) > 0.5) * votes.vetoes.max()
    return Votes.count(
        outputs.transpose(0, 2, 1), votes.rule.required, vetoes=vetoes, counts=counts
    )


class TrainingHistory:
    """A committee's training, with the members as they were at each of STOPS."""

    def __init__(self, plane: Plane, rows: int, learner: Learner) -> None:
        self.plane, self.rows = plane, min(rows, len(plane.training))
        self._learner, self._members = learner, defaultdict[int, dict[int, Member]](dict)
        smooth = isinstance(learner, _OwnCommittee) and plane.is_numeric
        few = len(plane.planned.classes.names) <= MOST_CLASSES_FILLED_IN
        points = plane.points(COARSE if smooth and few else PLAIN, self.rows)
        self._points = Table.from_numpy(Domain(plane.table.domain.attributes), points)
        self._class_order: Array = np.empty(0, int)
        self._vetoes: Array | None = None
        # (stops, votes required, training or held-out), if the training can be played back.
        self.errors: Array | None = None

    def train(self, progress: Progress, show: Callable[[Frame], None]) -> Frame:
        planned, learner = self.plane.planned, self._learner
        training = checked_rows(self.plane.table, planned.target, self.plane.training[: self.rows])
        classes = training_rows(training).classes.order

        def see(data: MemberData, iteration: int | None, network: Network) -> None:
            self._class_order = classes[data.plan.class_order]
            for stop in [iteration] if iteration else STOPS:  # one that has stopped stays as it is
                self._members[stop].setdefault(data.member, Member(data.columns, network, None))
            if iteration == FIRST_LOOK and len(self._members[FIRST_LOOK]) == MEMBERS:
                show(self.frame(FIRST_LOOK))

        if isinstance(learner, _OwnCommittee):
            learner = learner.changed(observer=Observer(STOPS, see))
        model = train_model(learner, training, progress)
        votes = model.votes_on(self._points)
        self._vetoes = votes.vetoes
        if self._members:
            self.errors = self._errors_at_stops()
        return Frame.of(self.plane, self.rows, votes, ITERATIONS if self._members else None)

    def _errors_at_stops(self) -> Array:
        """Refusals count as errors, as in the bars."""
        drawn = np.r_[self.plane.training[: self.rows], self.plane.held_out]
        places, truth = (
            np.arange(len(self._points))[-len(drawn) :],
            self.plane.planned.classes[drawn],
        )
        points, sides = self._points[places], np.arange(len(drawn)) >= self.rows
        shares, errors = truth.weights / np.bincount(sides, truth.weights)[1 * sides], []
        for stop in STOPS:
            votes = self._votes_at(stop, points, places).requiring(1)
            right = shares * (votes.calls == truth.values)
            by_votes = np.bincount(2 * votes.top + sides, right, 2 * MEMBERS + 2).reshape(-1, 2)
            errors.append(1 - by_votes[::-1].cumsum(axis=0)[::-1])
        return np.array(errors)

    @single_threaded_blas()
    def _votes_at(self, stop: int, points: Table, places: Array | slice) -> Votes:
        """Unfamiliar regions hardly depend on the networks, and are those of the trained ones."""
        committee = Committee(list(self._members[stop].values()), self._class_order)
        votes = committee.votes(points, len(points), len(self.plane.planned.classes.names), 1)
        return votes if self._vetoes is None else replace(votes, vetoes=self._vetoes[places])

    def frame(self, stop: int) -> Frame:
        return Frame.of(
            self.plane, self.rows, self._votes_at(stop, self._points, slice(None)), stop
        )


class _OwnCommittee(CommitteeLearner):
    """The map's own networks, whose training can be played back."""


def map_committee(hidden_units: int, penalty: float, unfamiliar: bool, seed: int) -> Learner:
    """It goes on where a committee would stop, so that overtraining can be seen."""
    novelty = 0.05 if unfamiliar else None
    return _OwnCommittee(
        MEMBERS,
        hidden_units,
        quorum=1,
        max_iter=ITERATIONS,
        alpha=penalty,
        novelty=novelty,
        random_state=seed,
        tol=1e-5,
    )
