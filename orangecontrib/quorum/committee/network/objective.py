"""The penalised cross-entropy of a batch of one-hidden-layer networks, and its gradient."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array
from .inputs import Inputs
from .rows import TrainingRows
from .scaling import FLOAT


class CrossEntropy:
    """`(weighted log loss + alpha / 2 * squared weights) / total weight`, for each member.

    Rows are the last axis of every tensor, so sums over classes run on contiguous memory.
    """

    def __init__(
        self,
        inputs: Inputs,
        row_sets: Sequence[TrainingRows],
        classes: int,
        units: int,
        alphas: Sequence[float],
    ) -> None:
        members, height = len(row_sets), max(len(row_set.rows) for row_set in row_sets)
        self._inputs, self._classes, self._units = inputs, classes, units
        self._shares = np.zeros((members, 1, height), FLOAT)
        self._size = units * inputs.size + classes * (units + 1)
        self._penalty = np.empty((members, 1), FLOAT)
        labels = np.zeros((members, 1, height), int)
        for member, row_set in enumerate(row_sets):
            total, rows = row_set.weights.sum(), len(row_set.rows)
            self._shares[member, 0, :rows] = row_set.weights / total
            labels[member, 0, :rows] = row_set.labels
            # Wide data can always be separated, and there a light penalty cross-validates best.
            self._penalty[member] = alphas[member] * min(1, rows / row_set.width) / total
        self._targets = self._shares * (labels == np.arange(classes)[:, None])
        places = self.layers(np.arange(self._size)[None])
        self._biases = np.concatenate([layer[0, :, -1] for layer in places])
        self._hidden = np.ones((members, units + 1, height), FLOAT)

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self._penalty), self._size

    def keep(self, members: Array) -> None:
        """From now on it is about these members alone."""
        self._inputs.keep(members)
        self._shares, self._targets = self._shares[members], self._targets[members]
        self._penalty = self._penalty[members]
        self._hidden = self._hidden[: len(members)]

    def layers(self, points: Array) -> tuple[Array, Array]:
        """Views of the two layers' weights; the last column of each is its bias."""
        split = self._units * self._inputs.size
        return (
            points[:, :split].reshape(len(points), self._units, -1),
            points[:, split:].reshape(len(points), self._classes, -1),
        )

    def __call__(self, points: Array) -> tuple[Array, Array]:
        first, second = self.layers(points)
        hidden = self._hidden[:, :-1]
        self._inputs.forward(first, out=hidden)
        np.tanh(hidden, out=hidden)
        scores = second @ self._hidden
        scores -= scores.max(axis=1, keepdims=True)
        loss = -_dots(scores, self._targets)
        # Subnormal numbers would slow every later product down many times over.
        np.exp(np.maximum(scores, -30, out=scores), out=scores)
        totals = scores.sum(axis=1, keepdims=True)
        loss += _dots(np.log(totals), self._shares)

        scores *= self._shares / totals
        scores -= self._targets
        gradient = np.empty_like(points)
        first_gradient, second_gradient = self.layers(gradient)
        np.matmul(scores, self._hidden.transpose(0, 2, 1), out=second_gradient)
        np.square(hidden, out=hidden)
        error = np.subtract(1, hidden, out=hidden)
        error *= second[:, :, :-1].transpose(0, 2, 1) @ scores
        self._inputs.backward(error, out=first_gradient)

        pull = self._penalty * points
        pull[:, self._biases] = 0
        gradient += pull
        return loss + _dots(pull, points) / 2, gradient


def _dots(left: Array, right: Array) -> Array:
    members = len(left)
    return np.asarray(left.reshape(members, 1, -1) @ right.reshape(members, -1, 1))[:, 0, 0]
