"""What held-out rows say about a committee's confidence: a temperature, and an error target."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, first_rows, softmax, some_rows
from ..saved.models import Saved

# From twice as sharp as the members' outputs to eight times as soft, in steps of 12%.
TEMPERATURES = np.geomspace(0.5, 8, 25)
# No temperature can soften an output of exactly 0.
LEAST_OUTPUT = 1e-4
# One number needs no more outputs than this to be fitted on.
MOST_OUTPUTS_FITTED_ON = 20_000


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
    """A call needs a probability over `threshold`. `samples` counts independent samples."""

    temperature: float = 1.0
    threshold: float | None = None
    samples: int = 0

    @classmethod
    def of(cls, held_out: HeldOutRows, max_error: float | None) -> "Calibration":
        plain = cls(_best_temperature(held_out), None, len(np.unique(held_out.units)))
        if max_error is None:
            return plain
        confidence = plain.probabilities(held_out.smoothed).max(axis=1)
        return cls(plain.temperature, _threshold(held_out, confidence, max_error), plain.samples)

    def warnings(self, max_error: float) -> list[str]:
        if self.samples >= (needed := samples_needed(max_error)):
            return []
        return [
            f"{self.samples} independent samples cannot show that at most {100 * max_error:g}% of "
            f"calls will be wrong, so every sample is refused. That needs at least {needed} "
            f"samples; these allow a target of {math.ceil(100 / (self.samples + 1))}%."
        ]

    def probabilities(self, mean_outputs: Array) -> Array:
        return softmax(_logits(mean_outputs) / self.temperature)


def samples_needed(share: float) -> int:
    """With fewer held-out samples, even the worst of them is not as rare as `share`."""
    return math.ceil(1 / share - 1 - 1e-9)


def _logits(outputs: Array) -> Array:
    return np.asarray(np.log(outputs + LEAST_OUTPUT / outputs.shape[1]))


def _best_temperature(held_out: HeldOutRows) -> float:
    """By log loss. As in Platt's scaling, a class counts as slightly less than certain, or rows
    that are all right would ask for ever more confidence."""
    rows = some_rows(
        np.arange(len(held_out.rows)), max(500, MOST_OUTPUTS_FITTED_ON // held_out.outputs.shape[1])
    )
    if not len(rows):
        return 1.0
    logits, doubt = _logits(held_out.smoothed[rows]).T.copy(), 1 / (held_out.weights.sum() + 2)
    wanted = (1 - doubt) * logits[held_out.labels[rows], np.arange(len(rows))]
    wanted += doubt * logits.mean(axis=0)
    totals = np.exp(logits / TEMPERATURES[:, None, None]).sum(axis=1)
    log_likelihoods = (wanted / TEMPERATURES[:, None] - np.log(totals)) @ held_out.weights[rows]
    return float(TEMPERATURES[log_likelihoods.argmax()])


def _threshold(held_out: HeldOutRows, confidence: Array, max_error: float) -> float:
    """Conformal risk control: the errors over the threshold, and one more for the new sample, are
    at most `max_error` of the samples. A patient is one sample, however many rows they have."""
    units = first_rows(held_out.units)
    shares = held_out.weights / np.bincount(units, held_out.weights)[units]
    allowed = max_error * (len(np.unique(units)) + 1) - 1
    if allowed < -1e-9:
        return math.inf
    wrong = np.flatnonzero(held_out.smoothed.argmax(axis=1) != held_out.labels)
    order = wrong[np.argsort(-confidence[wrong], kind="stable")]
    # The surest error that is one too many sets it, as a call must be over the threshold.
    passing = np.cumsum(shares[order]).searchsorted(allowed + 1e-9, side="right")
    return float(np.r_[confidence[order], 0][passing])
