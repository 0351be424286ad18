"""L-BFGS on many independent problems at once, each with its own step size and stopping point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array

# Maps points (problems, parameters) to their losses and gradients.
Objective = Callable[[Array], tuple[Array, Array]]

MEMORY = 6
PATIENCE = 3
SUFFICIENT_DECREASE = 1e-4
SMALLEST_STEP = 1e-6
# Without a penalty the loss heads for zero, where a relative tolerance would never be met.
SMALLEST_LOSS = 1e-2


@dataclass(frozen=True)
class Minimum:
    points: Array
    iterations: Array
    converged: Array


class Curvature:
    """The last few steps and gradient changes, in the compact form of Byrd, Nocedal and Schnabel.

    It needs a handful of batched products where the two-loop recursion needs dozens of calls.
    """

    def __init__(self, gradient: Array) -> None:
        problems, size = gradient.shape
        self._pairs = np.zeros((problems, 2 * MEMORY, size), gradient.dtype)
        self._r_inverse = np.zeros((problems, MEMORY, MEMORY))
        self._yy = np.zeros((problems, MEMORY, MEMORY))
        self._sy = np.zeros((problems, MEMORY, 1))
        self._scale = 1 / np.maximum(np.linalg.norm(gradient, axis=1), 1e-3).astype(float)
        self._slot = 0

    def add(self, step: Array, change: Array) -> Array:
        """Replace the oldest pair. Returns where the curvature was positive, and so of use."""
        slot, self._slot = self._slot, (self._slot + 1) % MEMORY
        self._pairs[:, slot] = step
        self._pairs[:, MEMORY + slot] = change
        products = (self._pairs @ change[:, :, None]).astype(float)
        sy, yy = products[:, slot, 0], products[:, MEMORY + slot, 0]
        usable = (sy > 1e-8 * yy) & (yy > 1e-30)
        inverse = usable / np.where(usable, sy, 1)
        self._r_inverse[:, slot] = self._r_inverse[:, :, slot] = 0
        column = self._r_inverse @ products[:, :MEMORY]
        self._r_inverse[:, :, slot] = column[:, :, 0] * -inverse[:, None]
        self._r_inverse[:, slot, slot] = inverse
        self._yy[:, slot] = self._yy[:, :, slot] = products[:, MEMORY:, 0]
        self._sy[:, slot, 0] = sy
        np.divide(sy, yy, out=self._scale, where=usable)
        return np.asarray(usable)

    def move(self, gradient: Array, length: Array) -> Array:
        """The quasi-Newton step, times each problem's `length`."""
        scale = self._scale[:, None, None]
        products = self._pairs @ gradient[:, :, None]
        first = self._r_inverse @ products[:, :MEMORY]
        inner = self._sy * first + scale * (self._yy @ first - products[:, MEMORY:])
        second = self._r_inverse.transpose(0, 2, 1) @ inner
        mix = np.concatenate([-second, scale * first], axis=1) * length[:, None, None]
        move = (mix.astype(gradient.dtype).transpose(0, 2, 1) @ self._pairs)[:, 0]
        move -= (self._scale * length).astype(gradient.dtype)[:, None] * gradient
        return np.asarray(move)


def minimise(
    objective: Objective,
    start: Array,
    max_iter: int,
    tolerance: float,
    watch: Callable[[int, Array], None],
) -> Minimum:
    """Minimise each row of `start`.

    An iteration is one evaluation. A problem whose trial step fails stays put and tries a shorter
    one next time, so that no problem waits for another's line search.
    """
    points = start.copy()
    loss, gradient = objective(points)
    curvature = Curvature(gradient)
    length = np.ones(len(points))
    stalls = np.zeros(len(points), int)
    iterations = np.zeros(len(points), int)
    running = np.ones(len(points), bool)
    for iteration in range(1, max_iter + 1):
        move = curvature.move(gradient, length)
        trial = points + move
        trial_loss, trial_gradient = objective(trial)
        slope = np.einsum("ij,ij->i", move, gradient)
        gain = loss - trial_loss
        accepted = gain > np.maximum(-SUFFICIENT_DECREASE * slope, 0)
        convex = curvature.add(move, trial_gradient - gradient)
        if not accepted.all():
            failed = ~accepted
            trial[failed], trial_gradient[failed] = points[failed], gradient[failed]
            trial_loss[failed] = loss[failed]
        points, loss, gradient = trial, trial_loss, trial_gradient

        slow = gain < tolerance * np.maximum(loss, SMALLEST_LOSS)
        stalls = np.where(accepted, (stalls + 1) * (slow & convex), stalls)
        length = np.where(accepted, np.where(convex, 1, 2 * length), length / 3)
        iterations += running
        running &= (stalls < PATIENCE) & (length > SMALLEST_STEP)
        length *= running
        watch(iteration, points)
        if not running.any():
            break
    return Minimum(points, iterations, ~running)
