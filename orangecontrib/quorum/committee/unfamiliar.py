"""The unfamiliar-sample check. A sample is refused if it is strange for every class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, Matrix, dense, spans, take_columns
from ..core.messages import listed
from ..core.standardising import centre, impute
from ..preprocess.feature_scores import Separation
from ..preprocess.ranking import top
from ..saved.models import Saved
from ..scores.conformal import samples_needed
from .calibration import HeldOutRows
from .network.rows import TrainingRows

# These bound the size of a saved model.
MOST_REFERENCE_COLUMNS, MOST_REFERENCE_ROWS = 128, 1_000
# What strangeness is made of. Chosen with benchmarks/novelty.py, on the sets that it reports.
NEIGHBOURS, DOUBT_WEIGHT, ANGLE_WEIGHT = 2, 0.02, 1.0


@dataclass(frozen=True)
class ClassExamples(Saved):
    """One member's training rows, in the columns that separate its classes best, class by class.

    Angles help on wide data, where distances are all much alike, and do harm on narrow data.
    """

    columns: Array
    mean: Array
    factor: Array
    points: Array
    labels: Array
    with_angles: bool

    @classmethod
    def of(cls, own: TrainingRows) -> "ClassExamples":
        rows = own.matrix[own.rows]
        explained = Separation(rows, own.labels, own.weights).explained()
        columns = top(explained, MOST_REFERENCE_COLUMNS)
        points = dense(take_columns(rows, columns))
        mean, variance = centre(points, own.weights)
        # Between-class over within-class variance, bounded where a column separates perfectly.
        importance = explained[columns] / (1.05 - explained[columns])
        importance /= max(importance.sum(), 1e-300)
        factor = np.sqrt(importance / np.where(variance > 0, variance, np.inf))
        by_class = [np.flatnonzero(own.labels == label) for label in np.unique(own.labels)]
        most = max(NEIGHBOURS, MOST_REFERENCE_ROWS // len(by_class))
        kept = np.concatenate([each[:: math.ceil(len(each) / most)] for each in by_class])
        return cls(columns, mean, factor, points[kept] * factor, own.labels[kept], own.is_wide)

    def strangeness(self, matrix: Matrix, outputs: Array) -> Array:
        """(rows, classes), with NaN for a class that the member never saw."""
        scores = np.full(outputs.shape, np.nan)
        lengths = np.square(self.points).sum(axis=1)
        classes, starts = np.unique(self.labels, return_index=True)
        for span in spans(len(outputs), len(self.points)):
            rows = dense(take_columns(matrix[span], self.columns))
            rows = (impute(rows, self.mean) - self.mean) * self.factor
            own, products = np.square(rows).sum(axis=1, keepdims=True), rows @ self.points.T
            gaps = [(1.0, own - 2 * products + lengths)]
            if self.with_angles:
                gaps.append((ANGLE_WEIGHT, 1 - products / np.sqrt(own * lengths + 1e-300)))
            for label, part in zip(
                classes, np.split(np.arange(len(lengths)), starts[1:]), strict=True
            ):
                scores[span, label] = sum(w * _log_nearest(gap[:, part]) for w, gap in gaps)
        doubt = np.log(np.maximum(1 - outputs, 1e-4) / np.maximum(outputs, 1e-4))
        # Rounded, so that equal rows tie whichever batch they were computed in.
        return np.asarray(scores + DOUBT_WEIGHT * doubt).round(6)


def _log_nearest(squares: Array) -> Array:
    if squares.shape[1] > NEIGHBOURS:
        squares = np.partition(squares, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
    return np.asarray(np.log(np.sqrt(np.maximum(squares, 0)).mean(axis=1) + 1e-3))


@dataclass(frozen=True)
class Strangeness(Saved):
    """A sample is unfamiliar if it is over the limit of every class. `samples` are their sizes."""

    limits: Array
    samples: Array

    @classmethod
    def of(cls, held_out: HeldOutRows, share: float) -> "Strangeness":
        """All classes start at the limit that loses `share` of all rows. A class that would lose
        more than that gets a wider one, if it has samples enough to say how wide."""
        scores, labels = np.nan_to_num(held_out.strangeness, nan=np.inf), held_out.labels
        classes = scores.shape[1]
        usable = np.isfinite(scores[np.arange(len(labels)), labels])
        members = [usable & (labels == label) for label in range(classes)]
        samples = np.array([len(np.unique(held_out.units[rows])) for rows in members])
        if samples.sum() < samples_needed(share):
            return cls(np.full(classes, np.inf), samples)
        common = _limit(scores[usable].min(axis=1), held_out[usable], share)
        limits = np.full(classes, common)
        for label in np.flatnonzero(samples >= samples_needed(share)):
            own = scores[members[label]]
            needed = np.where(own.min(axis=1) <= common, common, own[:, label])
            limits[label] = _limit(needed, held_out[members[label]], share)
        return cls(limits, samples)

    def unfamiliar(self, by_member: Array) -> Array:
        """`by_member` is (members, rows, classes)."""
        known = (~np.isnan(by_member)).sum(axis=0)
        scores = np.nansum(by_member, axis=0) / np.maximum(known, 1)
        return np.asarray(((scores > self.limits + 1e-6) | (known == 0)).all(axis=1))

    def warnings(self, share: float) -> list[str]:
        if not np.isinf(self.limits).all():
            return []
        total = int(self.samples.sum())
        return [
            f"{total} training samples are too few to refuse unfamiliar samples at a loss of "
            f"{100 * share:g}%, so none is refused. Use at least {samples_needed(share)} "
            f"samples, or accept a loss of {math.ceil(100 / (total + 1))}%."
        ]

    def remarks(self, share: float, names: Sequence[object]) -> list[str]:
        needed = samples_needed(share)
        small = [name for name, size in zip(names, self.samples, strict=True) if size < needed]
        if not small or self.warnings(share):
            return []
        return [
            f"With under {needed} samples, a class is too small to make sure that it loses only "
            f"{100 * share:g}% as unfamiliar: {listed(small)}."
        ]


def _limit(scores: Array, rows: HeldOutRows, share: float) -> float:
    """The conformal quantile, which a new sample passes with the chance `share`."""
    count, order = len(np.unique(rows.units)), np.argsort(scores)
    reached = np.cumsum(rows.weights[order]) / rows.weights.sum()
    level = (1 - share) * (count + 1) / count
    return float(np.interp(level, reached, np.minimum(scores[order], 1e9)))
