"""What held-out rows say about a committee's confidence: a temperature, and an error target."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from ..core.arrays import Array, first_rows, some_rows
from ..core.messages import InputError, Note
from ..saved.models import Saved

TEMPERATURES = np.geomspace(0.5, 8, 25)
LEAST_OUTPUT = 1e-4
MOST_CELLS = 20_000


@dataclass(frozen=True)
class HeldOutRows:
    """Each training row as seen by a member that left it out. `outputs` is (rows, classes).

    `together` is the same, or nearer to what the committee would give if it had not seen the row.
    """

    rows: Array
    members: Array
    outputs: Array
    together: Array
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
        confidence = plain.probabilities(held_out.together).max(axis=1)
        return cls(plain.temperature, _threshold(held_out, confidence, max_error), plain.samples)

    def probabilities(self, mean_outputs: Array) -> Array:
        return np.asarray(softmax(_logits(mean_outputs) / self.temperature, axis=1))


def _logits(outputs: Array) -> Array:
    return np.asarray(np.log(outputs + LEAST_OUTPUT / outputs.shape[1]))


def _best_temperature(held_out: HeldOutRows) -> float:
    """By log loss. As in Platt's scaling, a class counts as slightly less than certain, or rows
    that are all right would ask for ever more confidence."""
    rows = some_rows(
        np.arange(len(held_out.rows)), max(500, MOST_CELLS // held_out.outputs.shape[1])
    )
    if not len(rows):
        return 1.0
    logs = log_softmax(_logits(held_out.together[rows]) / TEMPERATURES[:, None, None], axis=2)
    doubt = 1 / (held_out.weights.sum() + 2)
    own = (1 - doubt) * logs[:, np.arange(len(rows)), held_out.labels[rows]]
    return float(
        TEMPERATURES[((own + doubt * logs.mean(axis=2)) @ held_out.weights[rows]).argmax()]
    )


def _threshold(held_out: HeldOutRows, confidence: Array, max_error: float) -> float:
    """Conformal risk control: the errors over the threshold, and one more for the new sample, are
    at most `max_error` of the samples. A patient is one sample, however many rows they have."""
    units = first_rows(held_out.units)
    shares = held_out.weights / np.bincount(units, held_out.weights)[units]
    allowed = max_error * (len(np.unique(units)) + 1) - 1
    if allowed < -1e-9:
        return math.inf
    wrong = np.flatnonzero(held_out.together.argmax(axis=1) != held_out.labels)
    order = wrong[np.argsort(-confidence[wrong], kind="stable")]
    errors_above = np.r_[0, np.cumsum(shares[order])]
    return float(np.interp(allowed, errors_above, np.r_[confidence[order], 0]))


def check_max_error(max_error: float | None) -> None:
    if max_error is not None and not 0 < max_error < 1:
        raise InputError(f"max_error is a share between 0 and 1, such as 0.05, not {max_error}.")


def too_few_samples(max_error: float | None, samples: int) -> list[Note]:
    if max_error is None or samples >= (needed := math.ceil(1 / max_error - 1 - 1e-9)):
        return []
    text = (
        f"{samples} independent samples cannot show that at most {100 * max_error:g}% of calls "
        f"will be wrong, so every sample is refused. That needs at least {needed} samples; these "
        f"allow a target of {math.ceil(100 / (samples + 1))}%."
    )
    return [Note("error target", text)]
