"""Whether a column of new rows is spread as the other columns would have it.

A column in other units may keep a plausible median, as iris petal width in inches does. It then no
longer fits the rest of its row. In a skewed column, values count by their rank in training.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import binom, rankdata

from ..core.arrays import Array
from ..core.standardising import known_deviations, known_means
from ..saved.models import Saved

# Among more columns, no single one decides many calls. This also bounds the model's size.
MOST_COLUMNS_FITTED = 100
FEWEST_TRAINING_ROWS, FEWEST_NEW_ROWS = 20, 10
SCORES = np.linspace(-2.5, 2.5, 21)
_SHARES = np.r_[0, ndtr(SCORES[1:-1]), 1]
# The usual marks for a column that is about symmetric.
LARGEST_PLAIN_SKEW, FEWEST_ROWS_TO_SHOW_SKEW = 0.5, 60
# No one row counts for more than this many standard deviations.
LARGEST_RESIDUAL = 4.0
# These were set on real tables with benchmarks/new_files.py. A column misfits if its
# residuals' mean square is twice what a class had, or their mean is off by half their deviation,
# either by so many standard errors more; or if it has shrunk to this share of a class's spread.
SQUARES_TO_MISFIT, MEAN_TO_MISFIT, STANDARD_ERRORS, SPREAD_TO_MISFIT = 2.0, 0.5, 3.5, 0.3
# Where just some rows are in other units, this share of all lies this far out, and not by chance.
FAR_SHARE_TO_MISFIT, FAR_RESIDUAL, CHANCE_OF_A_FALSE_MISFIT = 0.08, 3.0, 0.005
# In another cohort most columns fit worse. Among so many, one must stand out from the rest too.
FEWEST_COLUMNS_TO_SHOW_DRIFT = 12


@dataclass(frozen=True)
class ColumnFit(Saved):
    """Each of `columns` as a regression on the others, in normal scores from `quantiles`.

    `noise` is the residuals' standard deviation. New rows may all be of one class, so the rest
    are the extremes over classes: the residuals' `means`, their mean `squares`, the share of them
    that lie far out, and the `spread` of the scores themselves.
    """

    columns: Array
    quantiles: Array
    slopes: Array
    noise: Array
    means: Array
    squares: Array
    far_share: Array
    spread: Array
    rows_per_class: float

    @classmethod
    def of(cls, values: Array, codes: Array, columns: Array) -> "ColumnFit | None":
        """From training `values` with their classes' `codes`, for those of their `columns`."""
        if not 0 < len(columns) <= MOST_COLUMNS_FITTED or len(values) < FEWEST_TRAINING_ROWS:
            return None
        quantiles = _scale_of(values[:, columns])
        scores = _normal_scores(values[:, columns], quantiles)
        residuals, fifths = np.empty(scores.shape), np.arange(len(scores)) % 5
        for fifth in range(5):  # a row's own fit would flatter it
            own = fifths == fifth
            residuals[own] = scores[own] - np.nan_to_num(scores[own]) @ _slopes(scores[~own])
        noise = np.maximum(known_deviations(residuals, np.zeros(len(columns))), 0.05)
        residuals = np.clip(residuals / noise, -LARGEST_RESIDUAL, LARGEST_RESIDUAL)
        classes = [codes == code for code in np.unique(codes)]
        means = np.array([known_means(residuals[own]) for own in classes])
        squares = np.max([known_means(np.square(residuals[own])) for own in classes], axis=0)
        spread = np.min([known_deviations(scores[c], known_means(scores[c])) for c in classes], 0)
        ends, rows = np.array([means.min(axis=0), means.max(axis=0)]), len(codes) / len(classes)
        far = np.abs(residuals) > FAR_RESIDUAL
        far_share = np.max([far[own].mean(axis=0) for own in classes], axis=0) + 1 / len(codes)
        slopes = _slopes(scores)
        return cls(columns, quantiles, slopes, noise, ends, squares, far_share, spread, rows)

    def misfits(self, values: Array) -> list[int]:
        """The column of the new `values` that fits worst, if by more than chance.

        A wrong column spoils its neighbour's fit as much, so there may be two that it could be.
        The one that has itself moved most then comes first.
        """
        scores = _normal_scores(values[:, self.columns], self.quantiles)
        known = (~np.isnan(scores)).sum(axis=0)
        residuals = (scores - np.nan_to_num(scores) @ self.slopes) / self.noise
        capped = np.clip(residuals, -LARGEST_RESIDUAL, LARGEST_RESIDUAL)
        means, squares = known_means(capped), known_means(np.square(capped))
        error = STANDARD_ERRORS * np.sqrt(1 / np.maximum(known, 1) + 1 / self.rows_per_class)
        usual = np.maximum(self.squares, 1)
        offsets, drift = np.abs(means - np.clip(means, *self.means)), 1.0
        if len(self.columns) >= FEWEST_COLUMNS_TO_SHOW_DRIFT:
            drift = max(1, float(np.quantile(squares / usual, 0.75)))
            usual, offsets = usual * drift, offsets / np.sqrt(drift)
        differs = squares > usual * np.maximum(SQUARES_TO_MISFIT, 1 + np.sqrt(2) * error)
        differs |= offsets > MEAN_TO_MISFIT + error
        far = (np.abs(residuals) > FAR_RESIDUAL * np.sqrt(drift)).sum(axis=0)
        by_chance = binom.sf(far - 1, known, np.minimum(1, 2 * self.far_share)) * len(self.columns)
        differs |= (far >= FAR_SHARE_TO_MISFIT * known) & (by_chance < CHANCE_OF_A_FALSE_MISFIT)
        # One patient's rows share an age, so a column of few values may well have no spread.
        varied = np.array([len(np.unique(own)) for own in values[:, self.columns].T])
        spread = known_deviations(scores, known_means(scores))
        differs |= (spread < SPREAD_TO_MISFIT * self.spread) & (varied >= FEWEST_NEW_ROWS)
        if not (differs := differs & (known >= FEWEST_NEW_ROWS)).any():
            return []
        badness = 1 + known_means(np.square(residuals))
        worst = np.argmax(differs * badness)
        neighbour = np.abs(self.slopes[:, worst]).argmax()
        suspects = (
            {worst, neighbour}
            if badness[neighbour] > max(SQUARES_TO_MISFIT + 1, badness[worst] / 2)
            else {worst}
        )
        moved = np.abs(known_means(scores)) + np.abs(1 - spread)
        return [int(self.columns[at]) for at in sorted(suspects, key=lambda at: -moved[at])]

    def expected(self, values: Array, column: int) -> tuple[Array, Array, Array]:
        """For one column: what the others predict; how many standard deviations each row lies
        from that; and the values with their residuals spread as in training, in the same order."""
        place = int(self.columns.searchsorted(column))
        scores = _normal_scores(values[:, self.columns], self.quantiles)
        predicted = np.nan_to_num(scores) @ self.slopes[:, place]
        residuals = (scores[:, place] - predicted) / self.noise[place]
        ranks = rankdata(residuals, nan_policy="omit") / (1 + (~np.isnan(residuals)).sum())
        both = predicted, predicted + self.noise[place] * ndtri(ranks)
        plain, respread = np.interp(np.array(both), SCORES, self.quantiles[:, place])
        return plain, np.abs(residuals), respread


def _scale_of(values: Array) -> Array:
    """Each column's values at SCORES. Ranks would bend a straight relation between two columns
    whose classes lie apart, so a column that is about symmetric keeps its own scale."""
    means = known_means(values)
    deviations = known_deviations(values, means)
    skews = np.abs(known_means(((values - means) / deviations) ** 3))
    is_plain = (skews <= LARGEST_PLAIN_SKEW) & (len(values) >= FEWEST_ROWS_TO_SHOW_SKEW)
    plain = means + SCORES[:, None] * deviations
    return np.where(is_plain, plain, np.nanquantile(values, _SHARES, axis=0))


def _normal_scores(values: Array, quantiles: Array) -> Array:
    """A value that several quantiles share gets the middle of their scores."""
    upwards, downwards = (
        [
            sign * np.interp(sign * own, sign * steps[::sign], SCORES)
            for own, steps in zip(values.T, quantiles.T, strict=True)
        ]
        for sign in (1, -1)
    )
    return np.asarray(np.add(upwards, downwards).T / 2)


def _slopes(scores: Array) -> Array:
    """Column j holds the ridge regression of score j on the others."""
    filled, width = np.nan_to_num(scores), scores.shape[1]
    precision = np.linalg.inv(filled.T @ filled + width * np.eye(width))
    return np.asarray(np.eye(width) - precision / precision.diagonal())
