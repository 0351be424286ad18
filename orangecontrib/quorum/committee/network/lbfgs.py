"""L-BFGS on many independent problems at once, each with its own step size and stopping point."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...core.arrays import Array


class Objective(Protocol):
    def __call__(self, points: Array) -> tuple[Array, Array]:
        """From (problems, parameters) to each problem's loss and gradient."""

    def keep(self, problems: Array) -> None:
        """Forget all other problems."""


# Finished problems leave the batch once they are this share of it; sooner is not worth the copying.
FINISHED_SHARE = 0.25

# The steps remembered, and Armijo's constant: both in the range that Nocedal and Wright advise.
MEMORY, SUFFICIENT_DECREASE = 6, 1e-4
# A problem is finished after so many slow steps in a row, or once its step has shrunk this far.
PATIENCE, SMALLEST_STEP = 3, 1e-6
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

    def keep(self, problems: Array) -> None:
        for name in ("_pairs", "_r_inverse", "_yy", "_sy", "_scale"):
            setattr(self, name, getattr(self, name)[problems])

    def add(self, before: Array, after: Array) -> Array:
        """Complete the last move's pair, from the gradients at its ends.

        Returns where the curvature was positive, and so of use.
        """
        slot, self._slot = self._slot, (self._slot + 1) % MEMORY
        change = np.subtract(after, before, out=self._pairs[:, MEMORY + slot])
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
        """The quasi-Newton step, times each problem's `length`. It replaces the oldest step."""
        scale = self._scale[:, None, None]
        products = self._pairs @ gradient[:, :, None]
        first = self._r_inverse @ products[:, :MEMORY]
        inner = self._sy * first + scale * (self._yy @ first - products[:, MEMORY:])
        second = self._r_inverse.transpose(0, 2, 1) @ inner
        mix = np.concatenate([-second, scale * first], axis=1) * length[:, None, None]
        move = (mix.astype(gradient.dtype).transpose(0, 2, 1) @ self._pairs)[:, 0]
        descent = (self._scale * length).astype(gradient.dtype)[:, None] * gradient
        return np.asarray(np.subtract(move, descent, out=self._pairs[:, self._slot]))


def minimise(
    objective: Objective,
    points: Array,
    max_iter: int,
    tolerance: float,
    watch: Callable[[int, Callable[[], Array]], None],
) -> Minimum:
    """Minimise each row of `points`. `watch` gets each iteration, and a way to ask for them.

    An iteration is one evaluation. A problem whose trial step fails stays put and tries a shorter
    one next time, so that no problem waits for another's line search.
    """
    iterations, converged = np.zeros(len(points), int), np.ones(len(points), bool)
    problems: Array = np.arange(len(points))
    # Every problem's point, kept apart only once some have left the batch.
    whole: Array | None = None
    loss, gradient = objective(points)
    curvature = Curvature(gradient)
    length: Array = np.ones(len(points))
    stalls: Array = np.zeros(len(points), int)
    running: Array = np.ones(len(points), bool)

    def all_points() -> Array:
        if whole is None:
            return points
        whole[problems] = points
        return whole

    for iteration in range(1, max_iter + 1):
        move = curvature.move(gradient, length)
        trial = points + move
        trial_loss, trial_gradient = objective(trial)
        slope = np.einsum("ij,ij->i", move, gradient)
        gain = loss - trial_loss
        accepted = running & (gain > np.maximum(-SUFFICIENT_DECREASE * slope, 0))
        convex = curvature.add(gradient, trial_gradient)
        if not accepted.all():
            failed = ~accepted
            trial[failed], trial_gradient[failed] = points[failed], gradient[failed]
            trial_loss[failed] = loss[failed]
        points, loss, gradient = trial, trial_loss, trial_gradient
        slow = gain < tolerance * np.maximum(loss, SMALLEST_LOSS)
        stalls = np.where(accepted, (stalls + 1) * (slow & convex), stalls)
        length = np.where(accepted, np.where(convex, 1, 2 * length), length / 3)
        iterations[problems] += running
        running &= (stalls < PATIENCE) & (length > SMALLEST_STEP)
        length *= running
        watch(iteration, all_points)
        kept = np.flatnonzero(running)
        if not len(kept):
            break
        if len(problems) - len(kept) >= FINISHED_SHARE * len(problems):
            whole = all_points()
            objective.keep(kept)
            curvature.keep(kept)
            state = problems, points, loss, gradient, length, stalls, running
            problems, points, loss, gradient, length, stalls, running = (x[kept] for x in state)
    converged[problems[running]] = False
    return Minimum(all_points(), iterations, converged)
