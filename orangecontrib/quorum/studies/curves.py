"""Training and held-out error, side by side, as one thing about a learner changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from Orange.base import Learner
from Orange.data import ContinuousVariable, Domain, Table

from ..committee.fitting import MemberData, Observer
from ..committee.network.network import Network
from ..core.arrays import Array, first_rows, some_rows
from ..core.messages import InputError, naming_failure
from ..core.progress import Progress, silent
from ..learners.committee import CommitteeLearner
from ..learners.preprocess_in_cv import FEATURE_COUNT, PreprocessInCV
from ..predictions.votes import Votes
from ..scores.metrics import ERRORS, Metric
from ..splitting.fold_runner import run_folds
from ..splitting.folds import Folds, Split
from ..splitting.planned import PlannedData
from .held_out import MOST_TRAINING_ROWS_SCORED, FoldData, fit_and_vote

AXES = {
    "iterations": "Training iteration",
    "hidden_units": "Hidden units",
    "alpha": "Weight penalty",
    "features": "Selected features",
    "rows": "Training rows",
}
HIDDEN_UNITS = (1, 2, 4, 8, 16, 32, 64)
PENALTIES = (0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100)
FOLDS = 5
POINTS = 8
ITERATION_POINTS = 40


@dataclass(frozen=True)
class Curves:
    """`training` and `held_out` are (points, members or folds), NaN where not yet measured."""

    axis: str
    metric: Metric
    values: Array
    training: Array
    held_out: Array
    baseline: float

    def finished(self) -> "Curves":
        """The points that every member or fold has reached."""
        done = ~np.isnan(self.held_out).any(axis=1)
        return replace(
            self,
            values=self.values[done],
            training=self.training[done],
            held_out=self.held_out[done],
        )

    @property
    def best(self) -> int:
        return int(self.held_out.mean(axis=1).argmin())

    def verdict(self) -> list[str]:
        training, held_out = self.training.mean(axis=1), self.held_out.mean(axis=1)
        runs = "members" if self.axis == "iterations" else "folds"
        return [
            f"Best point: {AXES[self.axis].lower()} {self.values[self.best]:,g}, with a held-out "
            f"{self.metric.name} of {held_out[self.best]:.3f}. At the last point it "
            f"is {held_out[-1]:.3f}, against {training[-1]:.3f} on training rows.",
            "The best point is itself optimistic, because it was picked on these held-out rows. "
            f"Measure your choice on new data. Bands show one standard deviation over {runs}.",
        ]

    def table(self) -> Table:
        """A row for each point and member or fold."""
        points, runs = self.training.shape
        name = self.metric.name
        columns = {
            AXES[self.axis]: np.repeat(self.values, runs),
            "Member" if self.axis == "iterations" else "Fold": np.tile(np.arange(runs) + 1, points),
            f"Training {name}": self.training.ravel(),
            f"Held-out {name}": self.held_out.ravel(),
        }
        domain = Domain(list(map(ContinuousVariable, columns)))
        table = Table.from_numpy(domain, np.column_stack(list(columns.values())))
        table.name = "Overfitting curves"
        return table


def axes_for(learner: Learner) -> list[str]:
    committee = PreprocessInCV(learner).committee
    return list(AXES) if committee and committee.base_learner is None else ["rows", "features"]


def run_curves(
    learner: Learner,
    planned: PlannedData,
    axis: str = "iterations",
    measure: str = "error",
    seed: int = 0,
    progress: Progress = silent,
    show: Callable[[Curves], None] = lambda _partial: None,
) -> Curves:
    committee, metric, training = (
        PreprocessInCV(learner).committee,
        ERRORS[measure],
        planned.training,
    )
    if axis not in axes_for(learner):
        raise InputError(
            f"'{AXES[axis]}' belongs to a committee of networks. Connect a Committee, or plot "
            "against selected features or training rows."
        )
    truth, weights = training.labels, training.weights
    prior = np.tile(np.bincount(truth, weights) / weights.sum(), (1, len(truth), 1))
    baseline = metric.of(Votes.count(prior), truth, weights)

    def blank(values: Array, runs: int) -> Curves:
        fit, held_out = np.full((2, len(values), runs), np.nan)
        return Curves(axis, metric, values, fit, held_out, baseline)

    if committee and axis == "iterations":
        curves = blank(_steps(1, committee.max_iter, ITERATION_POINTS), committee.n_members)
        return _follow_training(committee, planned, curves, progress, show)
    folds = planned.folds(FOLDS, seed)
    curves = blank(_values(axis, learner, planned, folds), len(folds))
    work = partial(_run_point, learner, axis, metric, planned.plan.units, seed)
    values, data = curves.values.tolist(), FoldData.of(planned)
    for point, scores in enumerate(run_folds(work, values, data, [folds], None, progress)):
        curves.training[point], curves.held_out[point] = np.transpose(scores)
        show(curves.finished())
    return curves


def _steps(low: int, high: int, count: int) -> Array:
    return np.unique(np.geomspace(low, high, count).round().astype(int))


def _values(axis: str, learner: Learner, planned: PlannedData, folds: Folds) -> Array:
    if axis == "features":
        return _steps(1, len(planned.table.domain.attributes), POINTS)
    if axis == "rows":
        most = min(len(folds.split(fold).training) for fold in range(len(folds)))
        members, classes = getattr(learner, "n_members", 1), len(planned.training.class_order)
        return _steps(min(max(most // 20, members, 3 * classes), most), most, POINTS)
    return np.array(HIDDEN_UNITS if axis == "hidden_units" else PENALTIES)


def _run_point(
    learner: Learner,
    axis: str,
    metric: Metric,
    units: Array,
    seed: int,
    value: float,
    data: FoldData,
    split: Split,
    progress: Progress,
) -> tuple[float, float]:
    if axis == "rows":
        rows = split.training
        order = balanced_order(data.truth.codes[rows], units[rows], [seed, int(split.test[0])])
        split = Split(rows[order[: int(value)]], split.test)
    else:
        changes = {FEATURE_COUNT if axis == "features" else axis: value}
        learner = PreprocessInCV(learner, None, **changes)
    with naming_failure(f"{AXES[axis]} {value:g}"):
        result = fit_and_vote(learner, data, split, progress, in_full=True)
    assert result.training_votes is not None
    return (
        data.score(metric, result.training_votes, result.training_rows),
        data.score(metric, result.votes, result.test_rows),
    )


def balanced_order(labels: Array, units: Array, seed: list[int]) -> Array:
    """An order in which every leading stretch has the classes in about their usual shares.

    One row of every unit comes first, so that even a short stretch has several units.
    """
    random, position = np.random.default_rng(seed), np.empty(len(labels))
    further = first_rows(units) != np.arange(len(units))
    for label in np.unique(labels):
        rows = random.permutation(np.flatnonzero(labels == label))
        position[rows[np.argsort(further[rows], kind="stable")]] = np.arange(len(rows)) / len(rows)
    return np.argsort(position, kind="stable")


def _follow_training(
    committee: CommitteeLearner,
    planned: PlannedData,
    curves: Curves,
    progress: Progress,
    show: Callable[[Curves], None],
) -> Curves:
    """Train the committee as it is, and measure each member on the part that it left out."""
    points = {iteration: point for point, iteration in enumerate(curves.values.tolist())}

    def measure(data: MemberData, network: Network) -> tuple[float, float]:
        own, test = data.training, data.split.test
        scored = some_rows(np.arange(len(own.rows)), MOST_TRAINING_ROWS_SCORED)
        fit, held_out = (
            curves.metric.of(Votes.count(network.outputs(matrix)[None]), labels, weights)
            for matrix, labels, weights in (
                (own.matrix[own.rows[scored]], own.labels[scored], own.weights[scored]),
                (data.held_out, data.plan.labels[test], data.plan.weights[test]),
            )
        )
        return fit, held_out

    def see(data: MemberData, iteration: int | None, network: Network) -> None:
        # A member that can improve no further stays as it is for the remaining iterations.
        rest = np.isnan(curves.held_out[:, data.member])
        cells = rest if iteration is None else points[iteration], data.member
        curves.training[cells], curves.held_out[cells] = measure(data, network)
        show(curves.finished())

    committee.changed(observer=Observer(points, see))(planned.marked, progress)
    if np.isnan(curves.held_out).all():
        raise planned.time_error()
    return curves
