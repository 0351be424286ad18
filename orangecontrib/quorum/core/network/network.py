"""One trained network."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ...persistence import Saved
from ..arrays import Array, Matrix
from ..standardising import Scaling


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
        return np.asarray(softmax(scores, axis=1))
