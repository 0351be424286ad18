"""Training and held-out error, side by side, as one thing about a learner changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from Orange.base import Learner
from Orange.data import ContinuousVariable, Domain, Table

from ..core.arrays import Array
from ..core.networks import Network, Watcher, train_networks
from ..core.problems import InputError, Note, blaming
from ..core.progress import Progress, share, silent
from ..core.votes import Votes
from ..learning.committee import CommitteeLearner
from ..learning.groups import units_of
from ..learning.preparation import MemberData
from ..learning.training import TrainingData, training_data
from ..learning.wrapper import FEATURE_COUNT, PreprocessInCV
from .advice import data_notes
from .splitting import sampled, split, votes_for
from .workers import spread

AXES = {
    "iterations": "Training iteration",
    "hidden_units": "Hidden units",
    "alpha": "Weight penalty",
    "features": "Selected features",
    "rows": "Training rows",
}
MEASURES = {"error": "Error rate", "loss": "Log loss", "mse": "Mean squared error"}
HIDDEN_UNITS = (1, 2, 4, 8, 16, 32, 64)
PENALTIES = (0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100)
FOLDS = 5
POINTS = 8
ITERATION_POINTS = 40
LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Curves:
    """`training` and `held_out` are (points, members or folds), NaN where not yet measured."""

    axis: str
    measure: str
    values: Array
    training: Array
    held_out: Array
    baseline: float
    notes: list[Note] = field(default_factory=list)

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
            f"{MEASURES[self.measure].lower()} of {held_out[self.best]:.3f}. At the last point it "
            f"is {held_out[-1]:.3f}, against {training[-1]:.3f} on training rows.",
            "The best point is itself optimistic, because it was picked on these held-out rows. "
            f"Measure your choice on new data. Bands show one standard deviation over {runs}.",
        ]

    def table(self) -> Table:
        """A row for each point and member or fold."""
        points, runs = self.training.shape
        name = MEASURES[self.measure].lower()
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


def overfitting_curves(
    learner: Learner,
    data: Table,
    axis: str = "iterations",
    measure: str = "error",
    seed: int = 0,
    progress: Progress = silent,
    show: Callable[[Curves], None] = lambda _partial: None,
) -> Curves:
    wrapped = PreprocessInCV(learner)
    training = training_data(data)
    committee = wrapped.committee
    if axis not in ("features", "rows") and (not committee or committee.base_learner is not None):
        raise InputError(
            f"'{AXES[axis]}' belongs to a committee of networks. Connect a Committee, or plot "
            "against selected features or training rows."
        )
    truth = training.classes.codes
    prior = np.tile(training.classes.sizes() / len(truth), (1, len(truth), 1))
    baseline = _score(measure, Votes.count(prior), truth)

    def blank(values: Array, runs: int) -> Curves:
        fit, held_out = np.full((2, len(values), runs), np.nan)
        return Curves(axis, measure, values, fit, held_out, baseline, data_notes(data, training))

    if committee and axis == "iterations":
        curves = blank(_steps(1, committee.max_iter, ITERATION_POINTS), committee.n_members)
        return _follow_training(committee, training, curves, progress, show)
    fold_of = split(training.labels, units_of(training.table), FOLDS, seed)
    curves = blank(_values(axis, wrapped, training, fold_of), int(fold_of.max()) + 1)
    cells = list(np.ndindex(curves.training.shape))
    jobs = [(curves.values[point].item(), fold) for point, fold in cells]
    work = partial(_run_point, wrapped, axis, measure, truth, fold_of, seed)
    for cell, scores in zip(cells, spread(work, training.table, jobs, None, progress), strict=True):
        curves.training[cell], curves.held_out[cell] = scores
        show(curves.finished())
    return curves


def _steps(low: int, high: int, count: int) -> Array:
    return np.unique(np.geomspace(low, high, count).round().astype(int))


def _values(axis: str, learner: PreprocessInCV, training: TrainingData, fold_of: Array) -> Array:
    if axis == "features":
        return _steps(1, len(training.table.domain.attributes), POINTS)
    if axis == "rows":
        most = len(fold_of) - int(np.bincount(fold_of).max())
        members = learner.committee.n_members if learner.committee else 0
        least = max(most // 20, members, 3 * len(training.class_order))
        return _steps(min(least, most), most, POINTS)
    return np.array(HIDDEN_UNITS if axis == "hidden_units" else PENALTIES)


def _score(measure: str, votes: Votes, truth: Array) -> float:
    if measure == "error":
        return float((votes.forced_calls != truth).mean())
    outputs = votes.outputs.mean(axis=0)
    if measure == "loss":
        own = outputs[np.arange(len(truth)), truth]
        return float(-np.log(np.maximum(own, LEAST_PROBABILITY)).mean())
    outputs[np.arange(len(truth)), truth] -= 1
    return float(np.square(outputs).sum(axis=1).mean())


def _run_point(
    learner: PreprocessInCV,
    axis: str,
    measure: str,
    truth: Array,
    fold_of: Array,
    seed: int,
    data: Table,
    job: tuple[float, int],
    progress: Progress,
) -> tuple[float, float]:
    value, fold = job
    train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
    if axis == "rows":
        train = train[_stratified_order(truth[train], [seed, fold])[: int(value)]]
    else:
        learner = PreprocessInCV(
            learner, None, **{FEATURE_COUNT if axis == "features" else axis: value}
        )
    with blaming(f"{AXES[axis]} {value:g}, fold {fold + 1},"):
        model = learner(data[train], progress)
        fit, held_out = (
            _score(measure, votes_for(model, data, rows, share(progress, 99, 100)), truth[rows])
            for rows in (sampled(train), test)
        )
    return fit, held_out


def _stratified_order(labels: Array, seed: list[int]) -> Array:
    """An order in which every leading stretch has the classes in about their usual shares."""
    random, position = np.random.default_rng(seed), np.empty(len(labels))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        position[rows] = random.permutation(len(rows)) / len(rows)
    return np.argsort(position, kind="stable")


def _follow_training(
    committee: CommitteeLearner,
    training: TrainingData,
    curves: Curves,
    progress: Progress,
    show: Callable[[Curves], None],
) -> Curves:
    """Train once, past the stopping rule, and measure each member on the part that it left out."""
    preparation = committee.prepare(training.table)
    shares, tests = [], []
    for member in range(committee.n_members):
        progress(0)
        own = MemberData(preparation, member)
        shares.append(own.sample)
        labels = preparation.labels[preparation.members.held_out_rows(member)]
        tests.append((own.view.matrix(own.held_out), labels))
    points = {iteration: point for point, iteration in enumerate(curves.values.tolist())}

    def scores(member: int, network: Network) -> Iterator[float]:
        sample = shares[member]
        rows = sampled(np.arange(len(sample.rows)))
        for matrix, labels in (
            (sample.matrix[sample.rows[rows]], sample.labels[rows]),
            tests[member],
        ):
            yield _score(curves.measure, Votes.count(network.outputs(matrix)[None]), labels)

    def see(member: int, iteration: int, network: Network) -> None:
        cell = points[iteration], member
        curves.training[cell], curves.held_out[cell] = scores(member, network)
        show(curves.finished())

    networks = train_networks(
        shares,
        len(training.class_order),
        replace(committee.training, tol=0),
        preparation.members.seeds,
        progress,
        Watcher(points, see),
    )
    # A member that can improve no further stays as it is for the remaining iterations.
    for member, network in enumerate(networks):
        rest = np.isnan(curves.held_out[:, member])
        curves.training[rest, member], curves.held_out[rest, member] = scores(member, network)
    return curves
