"""The unfamiliar-sample check: a strangeness score for each member, and cross-conformal p-values.

doc/methods.md says how the score and its constants were chosen.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...persistence import Saved
from ..arrays import Array, Matrix, dense, spans, take_columns
from ..messages import InputError, Note
from ..selection.ranking import top
from ..selection.scores import Separation
from ..standardising import TrainingRows, centre, impute
from .votes import Refusal

MAX_COLUMNS = 128
MAX_REFERENCE_ROWS = 1_000
DOUBT_WEIGHT = 0.125


def check_share(share: float | None) -> None:
    if share is not None and not 0 < share < 1:
        raise InputError(f"novelty is a share between 0 and 1, such as 0.05, not {share}.")


def too_few_rows(share: float | None, rows: int) -> list[Note]:
    """With too few training rows, no p-value can be as small as `share`."""
    if share is None or rows >= (needed := math.ceil(1 / share - 1 - 1e-9)):
        return []
    text = (
        f"{rows} training rows are too few to refuse unfamiliar samples at a loss of "
        f"{100 * share:g}%, so none is refused. Use at least {needed} rows, or accept a loss of "
        f"{math.ceil(100 / (rows + 1))}%."
    )
    return [Note("novelty", text)]


@dataclass(frozen=True)
class Reference(Saved):
    """One member's training rows, in the columns that separate its classes best."""

    columns: Array
    mean: Array
    factor: Array
    points: Array

    @classmethod
    def of(cls, row_set: TrainingRows) -> "Reference":
        rows = row_set.matrix[row_set.rows]
        explained = Separation(rows, row_set.labels, row_set.weights).explained()
        columns = top(explained, MAX_COLUMNS)
        points = dense(take_columns(rows, columns))
        mean, variance = centre(points, row_set.weights)
        # Between-class over within-class variance, bounded where a column separates perfectly.
        importance = explained[columns] / (1.05 - explained[columns])
        factor = np.sqrt(importance / np.where(variance > 0, variance, np.inf))
        by_class = np.argsort(row_set.labels, kind="stable")
        kept = by_class[:: math.ceil(len(points) / MAX_REFERENCE_ROWS)]
        return cls(columns, mean, factor, points[kept] * factor)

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

    @classmethod
    def of(cls, row_set: TrainingRows, held_out: Matrix, outputs: Array) -> "Familiarity":
        reference = Reference.of(row_set)
        return cls(reference, np.sort(reference.strangeness(held_out, outputs)))


def p_values(members: Sequence[Familiarity], matrices: Iterable[Matrix], outputs: Array) -> Array:
    """The share of held-out training rows that were at least as strange to their own member."""
    total = sum(len(member.calibration) for member in members)
    less_strange = np.zeros(outputs.shape[1])
    for member, matrix, own in zip(members, matrices, outputs, strict=True):
        less_strange += member.calibration.searchsorted(member.reference.strangeness(matrix, own))
    return (1 + total - less_strange) / (1 + total)


def unfamiliar(familiarity: Array, share: float) -> Array:
    """Vetoes for the rows whose p-value is at most `share`."""
    return np.asarray((familiarity <= share + 1e-12) * Refusal.UNFAMILIAR)
