"""Training and held-out error, side by side, as one thing about a learner changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from Orange.base import Learner
from Orange.data import ContinuousVariable, Domain, Table

from ..committee.members import MemberData
from ..committee.network.network import Network
from ..committee.network.training import Observer
from ..core.arrays import Array, some_rows
from ..core.messages import InputError, naming_failure
from ..core.progress import Progress
from ..data.target import Classes, Target
from ..data.training import kind_of_target
from ..learners.committee import CommitteeLearner
from ..learners.fold_learner import FoldLearner
from ..learners.preprocess_in_cv import FEATURE_COUNT, PreprocessInCV
from ..learners.training import how_many_together
from ..predictions.votes import Votes
from ..scores.metrics import Metric, Use, metric_named
from ..splitting.fold_runner import run_folds
from ..splitting.folds import Split, balanced_order
from .axes import AXES, axes_for, values_along, whole_steps
from .held_out import MOST_TRAINING_ROWS_SCORED, FoldData, fit_and_predict, headline_of
from .more_samples import would_more_help
from .study import NO_VERDICT, Options, Study, checked

# Each point is a whole cross-validation, so it takes fewer folds than Cross-Validate.
FOLDS_PER_POINT = 5
# The points along training come free, from one run.
ITERATION_POINTS = 40


@dataclass(frozen=True, kw_only=True)
class Curves(Study):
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

    def judgement(self) -> list[str]:
        if self.leaks:
            return [NO_VERDICT]
        training, held_out = self.training.mean(axis=1), self.held_out.mean(axis=1)
        runs = "members" if self.axis == "iterations" else "folds"
        text, bands = self.metric.fine_text, f"Bands show one standard deviation over {runs}."
        if self.axis == "rows":
            samples = len(self.planned.training.rows)
            return [
                would_more_help(self.values, self.held_out, samples, self.metric),
                f"At the last point the held-out {self.metric.name} is {text(held_out[-1])}, "
                f"against {text(training[-1])} on training rows. {bands}",
            ]
        return [
            f"Best point: {AXES[self.axis].lower()} {self.values[self.best]:,g}, with a held-out "
            f"{self.metric.name} of {text(held_out[self.best])}. At the last point it "
            f"is {text(held_out[-1])}, against {text(training[-1])} on training rows.",
            "The best point is itself optimistic, because it was picked on these held-out rows. "
            f"Measure your choice on new data. {bands}",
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


def overfitting_curves(
    learner: Learner,
    data: Table,
    options: Options,
    *,
    axis: str = "iterations",
    score: str | None = None,
    show: Callable[[Curves], None] = lambda _so_far: None,
) -> Curves:
    options, kind = replace(options, folds=FOLDS_PER_POINT), kind_of_target(data.domain)
    metric = metric_named(score, Use.CURVES, kind)
    if axis not in axes_for(learner, kind):
        raise InputError(
            f"'{learner.name}' has no setting '{AXES[axis]}'. Plot against selected features or "
            "training rows."
        )
    planned = options.plan(data, learner)
    study = checked(planned, [learner], options, headline_of(learner, options.stopped_at(0)))
    study |= {"axis": axis, "metric": metric, "baseline": metric.baseline(planned.training.target)}

    def blank(values: Array, runs: int) -> Curves:
        fit, held_out = np.full((2, len(values), runs), np.nan)
        return Curves(**study, values=values, training=fit, held_out=held_out)

    if axis == "iterations" and (committee := PreprocessInCV(learner).committee):
        curves = blank(whole_steps(1, committee.max_iter, ITERATION_POINTS), committee.n_members)
        return _follow_training(committee, curves, options.progress, show)
    folds = planned.folds(options.folds, options.seed)
    curves = blank(values_along(axis, learner, planned, folds), len(folds))
    points = run_folds(
        _Point(learner, axis, metric, planned.plan.units, options.seed or 0),
        curves.values.tolist(),
        FoldData.of(planned),
        [folds],
        at_once=how_many_together([learner], planned.table),
        n_jobs=options.n_jobs,
        progress=options.progress,
    )
    for point, scores in enumerate(points):
        curves.training[point], curves.held_out[point] = np.transpose(scores)
        show(curves.finished())
    return curves


@dataclass(frozen=True)
class _Point:
    """The training and the held-out score of some folds, at one value along the axis."""

    learner: Learner
    axis: str
    metric: Metric
    units: Array
    seed: int

    def __call__(
        self, value: float, data: FoldData, splits: list[Split], progress: Progress
    ) -> list[tuple[float, float]]:
        learner = self.learner
        if self.axis == "rows":
            splits = [self._with_fewer_rows(split, int(value), data.target) for split in splits]
        else:
            changes = {FEATURE_COUNT if self.axis == "features" else self.axis: value}
            learner = PreprocessInCV(learner, None, **changes)
        with naming_failure(f"{AXES[self.axis]} {value:g}"):
            results = fit_and_predict(FoldLearner(learner), data, splits, progress, in_detail=True)
        scores = []
        for split, result in zip(splits, results, strict=True):
            assert result.training is not None
            fit = data.answers(*result.training, forced=True)
            held_out = data.answers(result.predicted, split.test, forced=True)
            scores.append((self.metric.of(fit), self.metric.of(held_out)))
        return scores

    def _with_fewer_rows(self, split: Split, count: int, target: Target) -> Split:
        rows, seed = split.training, [self.seed, int(split.test[0])]
        order = balanced_order(target.strata[rows], self.units[rows], seed)
        return replace(split, training=rows[order[:count]])


def _follow_training(
    committee: CommitteeLearner,
    curves: Curves,
    progress: Progress,
    show: Callable[[Curves], None],
) -> Curves:
    """Train the committee as it is, and measure each member on the part that it left out."""
    points = {iteration: point for point, iteration in enumerate(curves.values.tolist())}

    def score(outputs: Array, labels: Array, weights: Array) -> float:
        target = replace(Classes.of_codes(labels), weights=weights)
        return curves.metric.of(Votes.count(outputs[None]).answers(target))

    def measure(data: MemberData, network: Network) -> tuple[float, float]:
        own, plan, test = data.training, data.plan, data.split.test
        some = some_rows(np.arange(len(own.rows)), MOST_TRAINING_ROWS_SCORED)
        return (
            score(network.outputs(own.matrix[own.rows[some]]), own.labels[some], own.weights[some]),
            score(network.outputs(data.held_out), plan.labels[test], plan.weights[test]),
        )

    def see(data: MemberData, iteration: int | None, network: Network) -> None:
        # A member that can improve no further stays as it is for the remaining iterations.
        rest = np.isnan(curves.held_out[:, data.member])
        cells = rest if iteration is None else points[iteration], data.member
        curves.training[cells], curves.held_out[cells] = measure(data, network)
        show(curves.finished())

    committee.changed(observer=Observer(points, see))(curves.planned.marked, progress)
    if np.isnan(curves.held_out).all():
        raise curves.planned.time_error()
    return curves
