"""The unfamiliar-sample check of models saved in format 1, which must keep making their calls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, Matrix, dense, spans, take_columns
from ..core.standardising import impute
from .models import Saved

DOUBT_WEIGHT = 0.125


@dataclass(frozen=True)
class Reference(Saved):
    """One member's training rows, in the columns that separate its classes best."""

    columns: Array
    mean: Array
    factor: Array
    points: Array

    def strangeness(self, matrix: Matrix, outputs: Array) -> Array:
        """Log distance to the two nearest references, plus some of the member's log doubt."""
        distance = np.zeros(len(outputs))
        lengths = np.square(self.points).sum(axis=1)
        for span in spans(len(outputs), len(self.points)):
            rows = dense(take_columns(matrix[span], self.columns))
            rows = (impute(rows, self.mean) - self.mean) * self.factor
            squares = rows @ (-2 * self.points.T)
            squares += lengths
            for _ in range(min(2, len(self.points))):
                nearest = squares.argmin(axis=1)
                distance[span] += np.linalg.norm(rows - self.points[nearest], axis=1)
                squares[np.arange(len(rows)), nearest] = np.inf
        confidence = outputs.max(axis=1)
        doubt = np.maximum(1 - confidence, 1e-9) / confidence
        # Rounded, so that equal rows tie whichever batch they were computed in.
        return np.asarray(np.log(distance + 1e-6) + DOUBT_WEIGHT * np.log(doubt)).round(9)


@dataclass(frozen=True)
class Familiarity(Saved):
    """A member's reference rows, and the sorted strangeness of the rows that it left out."""

    reference: Reference
    calibration: Array


def unfamiliar(
    members: Sequence[Familiarity], matrices: Iterable[Matrix], outputs: Array, share: float
) -> Array:
    """Whether at most `share` of the held-out training rows were as strange to their own member."""
    total = sum(len(member.calibration) for member in members)
    less_strange = np.zeros(outputs.shape[1])
    for member, matrix, own in zip(members, matrices, outputs, strict=True):
        less_strange += member.calibration.searchsorted(member.reference.strangeness(matrix, own))
    return np.asarray((1 + total - less_strange) / (1 + total) <= share + 1e-12)
