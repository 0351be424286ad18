"""Row weights: whole numbers count samples, and any others are relative."""

import numpy as np

from .arrays import Array


def are_counts(weights: Array) -> bool:
    return bool((weights % 1 == 0).all())


def scaled_weights(weights: Array) -> Array:
    """Counts as they are; other weights with a mean of 1, so that their unit changes nothing."""
    return weights if are_counts(weights) else np.asarray(weights / weights[weights > 0].mean())


def counts_of(weights: Array) -> Array:
    """How many rows each row stands for."""
    return np.minimum(weights, 2**40).astype(int) if are_counts(weights) else (weights > 0) * 1
