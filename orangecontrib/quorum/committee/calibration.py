"""What held-out rows say about a committee: its true probabilities, and an error target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..core.arrays import Array, softmax, some_rows
from ..core.messages import listed
from ..predictions.decision import DecisionRule, ErrorTarget
from ..predictions.votes import Votes
from ..saved.models import Saved
from ..scores.conformal import lower_bound, samples_needed, upper_bound
from ..splitting.units import count_units

# From twice as sharp as the members' outputs to eight times as soft, in steps of 12%.
TEMPERATURES = np.geomspace(0.5, 8, 25)
# No temperature can soften an output of exactly 0.
LEAST_OUTPUT = 1e-4
# One number needs no more outputs than this to be fitted on.
MOST_OUTPUTS_FITTED_ON = 20_000
# Each round closes most of the gap between a class's mean probability and its share.
ROUNDS_FOR_OFFSETS = 20


@dataclass(frozen=True)
class HeldOutRows:
    """Each training row as seen by a member that left it out. `outputs` is (rows, classes).

    On wide data one member errs more than its committee would. With an error target, `smoothed`
    is then its mean with a few more networks that left the row out. Otherwise it is `outputs`.
    """

    rows: Array
    members: Array
    outputs: Array
    smoothed: Array
    labels: Array
    weights: Array
    units: Array
    strangeness: Array

    def __getitem__(self, kept: Array) -> "HeldOutRows":
        return HeldOutRows(*(values[kept] for values in vars(self).values()))

    @property
    def wrong(self) -> Array:
        return np.asarray(self.outputs.argmax(axis=1) != self.labels)


@dataclass(frozen=True)
class Calibration(Saved):
    """From members' outputs to probabilities, and what a call needs under an error target.

    `offsets` undo balancing. `threshold` and `floors` are those of a `DecisionRule`. `samples`
    counts independent samples, and `class_samples` each class's, if the target is for each class.
    """

    temperature: float = 1.0
    threshold: float | None = None
    samples: int = 0
    offsets: Array | None = None
    floors: Array | None = None
    class_samples: Array | None = None

    @classmethod
    def of(
        cls, held_out: HeldOutRows, target: ErrorTarget | None, true_shares: Array | None = None
    ) -> "Calibration":
        """Members that learned from balanced classes need the classes' `true_shares`."""
        temperature, offsets = _best_fit(held_out, true_shares)
        fitted = cls(temperature, None, count_units(held_out.units), offsets)
        if target is None:
            return fitted
        probabilities = fitted.probabilities(held_out.smoothed)
        if target.per_class:
            floors, sizes = _floors(held_out, probabilities, target.share)
            fitted = replace(fitted, floors=floors, class_samples=sizes)
            if np.isfinite(floors).all():
                return fitted
        # A class that is too small for a floor still has the target over all samples.
        wrong = probabilities.argmax(axis=1) != held_out.labels
        errors = probabilities.max(axis=1) * wrong
        threshold = upper_bound(errors, held_out.weights, held_out.units, target.share)
        return replace(fitted, threshold=threshold)

    def warnings(self, max_error: float, class_names: Sequence[object]) -> list[str]:
        needed, percent = samples_needed(max_error), f"{100 * max_error:g}%"
        if self.samples < needed:
            return [
                f"{self.samples} independent samples cannot show that at most {percent} of calls "
                f"will be wrong, so every sample is refused. That needs at least {needed} "
                f"samples; these allow a target of {math.ceil(100 / (self.samples + 1))}%."
            ]
        if self.class_samples is None or self.class_samples.min() >= needed:
            return []
        small = sorted(map(str, compress(class_names, self.class_samples < needed)))
        return [
            f"The error target of {percent} needs {needed} independent samples of a class, so it "
            f"is not promised for {listed(small)}. It holds over all samples together, and in any "
            "larger class."
        ]

    def probabilities(self, mean_outputs: Array) -> Array:
        offsets = 0 if self.offsets is None else self.offsets
        return softmax(_logits(mean_outputs) / self.temperature + offsets)

    def votes(self, outputs: Array, class_order: Array, required: int) -> Votes:
        """`outputs` are over the caller's classes, of which `class_order` lists those trained."""
        calibrated, floors = np.zeros(outputs.shape[1:]), None
        calibrated[:, class_order] = self.probabilities(outputs.mean(axis=0)[:, class_order])
        if self.floors is not None:
            floors = np.full(outputs.shape[2], np.inf)
            floors[class_order] = self.floors
        votes = Votes.count(outputs, calibrated=calibrated, moved=self.offsets is not None)
        return replace(votes, rule=DecisionRule(required, self.threshold, floors))


def _logits(outputs: Array) -> Array:
    return np.asarray(np.log(outputs + LEAST_OUTPUT / outputs.shape[1]))


def _best_fit(held_out: HeldOutRows, true_shares: Array | None) -> tuple[float, Array | None]:
    """The temperature and any offsets, by log loss. As in Platt's scaling, a class counts as
    slightly less than certain, or rows that are all right would ask for ever more confidence."""
    rows = some_rows(
        np.arange(len(held_out.rows)), max(500, MOST_OUTPUTS_FITTED_ON // held_out.outputs.shape[1])
    )
    if not len(rows):
        return 1.0, None if true_shares is None else np.log(true_shares)
    weights, doubt = held_out.weights[rows], 1 / (held_out.weights.sum() + 2)
    logits = _logits(held_out.smoothed[rows]).T.copy() / TEMPERATURES[:, None, None]
    offsets = None if true_shares is None else _offsets(logits, weights, true_shares)
    if offsets is not None:
        logits += offsets[:, :, None]
    wanted = (1 - doubt) * logits[:, held_out.labels[rows], np.arange(len(rows))]
    wanted += doubt * logits.mean(axis=1)
    best = ((wanted - np.log(np.exp(logits).sum(axis=1))) @ weights).argmax()
    return float(TEMPERATURES[best]), None if offsets is None else offsets[best]


def _offsets(logits: Array, weights: Array, shares: Array) -> Array:
    """For each temperature, what makes the classes' mean probabilities their `shares`."""
    odds, factors = np.exp(logits), np.ones(logits.shape[:2])
    for _ in range(ROUNDS_FOR_OFFSETS):
        totals = np.einsum("tcr,tc->tr", odds, factors)
        factors = shares * weights.sum() / np.einsum("tcr,tr->tc", odds, weights / totals)
    return np.log(factors)


def _floors(held_out: HeldOutRows, probabilities: Array, share: float) -> tuple[Array, Array]:
    """For each class, the probability that all but `share` of its samples reach; and their number.

    A class with too few samples gets infinity, and so is never a reason to refuse.
    """
    floors, sizes = [], []
    for code, own in enumerate(probabilities.T):
        rows = held_out.labels == code
        units = held_out.units[rows]
        floors.append(abs(lower_bound(own[rows], held_out.weights[rows], units, share)))
        sizes.append(count_units(units))
    return np.array(floors), np.array(sizes)
