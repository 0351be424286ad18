"""Would more samples help? A learning curve, carried on to twice the samples."""

import numpy as np
from scipy.stats import t

from ..core.arrays import Array
from ..scores.figures import Estimate
from ..scores.metrics import Metric

# Errors mostly fall as a power of the rows, with an exponent between these (Viering and Loog 2023).
EXPONENTS = (1.0, 0.7, 0.4)
# Points with fewer rows than this share of the last one's say little about what follows.
EARLIEST_SHARE_FITTED = 1 / 10
FEWEST_POINTS = 3
# A gain of under this share of the error is called small. By judgement.
SMALL_GAIN = 0.03


def gain_from_doubling(rows: Array, errors: Array, samples: int) -> Estimate:
    """How much lower the error should be with twice the `samples`. `errors` is (points, folds).

    The interval takes in how the folds differ, and the range of exponents.
    """
    used = rows >= min(EARLIEST_SHARE_FITTED * rows[-1], rows[-FEWEST_POINTS])
    gains = []
    for exponent in EXPONENTS:
        along = (rows[used] / samples) ** -exponent
        slopes = np.polyfit(along, errors[used], 1, w=np.sqrt(rows[used]))[0]
        gains.append(slopes * (1 - 2**-exponent))
    folds = errors.shape[1]
    means = np.mean(gains, axis=1)
    margins = t.isf(0.025, folds - 1) * np.std(gains, axis=1, ddof=1) / np.sqrt(folds)
    low, high = max(0, (means - margins).min()), max(0, (means + margins).max())
    return Estimate(float(np.clip(means[1], low, high)), float(low), float(high), samples)


def would_more_help(rows: Array, errors: Array, samples: int, metric: Metric) -> str:
    question = "Would more samples help?"
    if len(rows) < FEWEST_POINTS or errors.shape[1] < 2:
        return f"{question} These samples are too few to tell."
    gain, now = gain_from_doubling(rows, errors, samples), float(errors[-1].mean())
    if gain.high <= SMALL_GAIN * now:
        answer = "Hardly."
    elif gain.low > 0:
        answer = "Yes." if gain.value > SMALL_GAIN * now else "A little."
    else:
        answer = "These samples cannot tell."
    return (
        f"{question} {answer} With twice as many, expect the held-out {metric.name} of "
        f"{metric.fine_text(now)} to fall by about {gain.text(metric.fine_text)}, if the curve "
        "keeps its shape."
    )
