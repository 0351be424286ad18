"""Conformal risk control: a bound that a new sample passes with at most a given chance.

It holds on average over training sets, if the new sample is drawn like the held-out ones
(Angelopoulos et al. 2024).
"""

import math

import numpy as np

from ..core.arrays import Array, first_rows


def samples_needed(share: float) -> int:
    """With fewer held-out samples, even the worst of them is not as rare as `share`."""
    return math.ceil(1 / share - 1 - 1e-9)


def upper_bound(values: Array, weights: Array, units: Array, share: float) -> float:
    """The rows over it, and one more for the new sample, are at most `share` of the samples.

    A patient is one sample, however many rows they have. Too few samples give infinity.
    """
    units = first_rows(units)
    allowed = share * (len(np.unique(units)) + 1) - 1 + 1e-9
    if allowed < 0:
        return math.inf
    order = np.argsort(-values, kind="stable")
    shares = weights / np.bincount(units, weights)[units]
    passing = int(np.cumsum(shares[order]).searchsorted(allowed, side="right"))
    return float(values[order[min(passing, len(order) - 1)]])


def lower_bound(values: Array, weights: Array, units: Array, share: float) -> float:
    """The same from below."""
    return -upper_bound(-values, weights, units, share)
