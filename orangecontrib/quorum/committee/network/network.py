"""One trained network."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array, Matrix, dense, softmax
from ...saved.models import Saved
from .scaling import Scaling


@dataclass(frozen=True)
class Network(Saved):
    scaling: Scaling
    hidden_weights: Array
    hidden_bias: Array
    output_weights: Array
    output_bias: Array
    iterations: int = 0
    converged: bool = False

    def outputs(self, matrix: Matrix) -> Array:
        """(rows, classes), each row summing to 1."""
        hidden = self.scaling.project(matrix, self.hidden_weights)
        hidden += self.hidden_bias
        scores = np.tanh(hidden, out=hidden) @ self.output_weights + self.output_bias
        return softmax(scores)

    def contributions(self, matrix: Matrix, towards: Array) -> tuple[Array, Array]:
        """The columns that it reads, and how far each moves a row's scores along `towards`.

        They add up to the whole difference from a row of typical values.
        """
        inputs = self.scaling.inputs(dense(self.scaling.own_columns(matrix)))
        pushes, bias = inputs @ self.hidden_weights, self.hidden_bias
        pushes[np.abs(pushes) < 1e-3] = 1e-3
        slopes = (np.tanh(bias + pushes) - np.tanh(bias)) / pushes
        parts = inputs * ((slopes * (towards @ self.output_weights.T)) @ self.hidden_weights.T)
        read, columns = np.flatnonzero(self.scaling.factor), self.scaling.columns
        return read if columns is None else columns[read], parts[:, read]
