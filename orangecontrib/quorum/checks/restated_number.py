"""Finding the columns that say a numeric target again: in other units, as a logarithm, in bins."""

from math import lgamma

import numpy as np
from scipy.stats import rankdata

from ..core.arrays import Array, Matrix, dense, dense_part, some_rows
from .finding import NotRun

# The share of rows on which such a column may be wrong, as by a slip in typing. By judgement.
SLIPS_IN_A_MEASUREMENT = 0.02
# A column that is emptier than this could tell the target of few rows. By judgement.
LEAST_SHARE_FILLED = 0.5
# The chance that any of a table's columns is reported by luck: a fifth of the usual 5%.
CHANCE_OF_A_FALSE_GIVEAWAY = 0.01
# Ranks that agree so well, of what their ties allow, make a risk. A line that leaves so little of
# the variance, which is room for a file's rounding, makes a leak. Set on real tables: two
# economic series come within 0.1%.
AGREEMENT_OF_A_MARKER, UNEXPLAINED_BY_A_COPY = 0.995, 3e-4
# Ties must allow this much, or a flag on the one highest row would count. By judgement.
LEAST_AGREEMENT_ALLOWED = 0.7
# Up to so many values, a column may hold the target's bins. At a cut, neighbouring targets lie
# within so many times their usual distance. By judgement.
MOST_BINS, WIDEST_GAP_AT_A_CUT = 20, 5
# These bound the time. A first look at so few pairs of rows rules out nearly every column.
MOST_ROWS_SORTED, MOST_COLUMNS_SORTED, SCREENING_PAIRS = 5_000, 300, 32
TOO_FEW_ROWS = "among so few rows, some column would do so by luck"


def restating_columns(matrix: Matrix, categories: Array, numbers: Array) -> tuple[Array, Array]:
    """The columns that are the numbers again, and those that only come in nearly their order."""
    luck_allowed = np.log(CHANCE_OF_A_FALSE_GIVEAWAY / (2 * matrix.shape[1]))
    if -lgamma(len(numbers) + 1) > luck_allowed:
        raise NotRun(TOO_FEW_ROWS)
    rows = some_rows(np.arange(len(numbers)), MOST_ROWS_SORTED)
    columns = _suspects(matrix, categories, numbers)
    block, found = dense_part(matrix, rows, columns), {}
    for column, values in zip(columns.tolist(), block.T, strict=True):
        known = ~np.isnan(values)
        own, target = values[known], numbers[rows[known]]
        if known.mean() < LEAST_SHARE_FILLED or not (np.ptp(own) and np.ptp(target)):
            continue
        codes = np.unique(own, return_inverse=True)[1]
        luck = _log_chance_of_one_order(codes, target)
        if categories[column]:  # its values come in no order, so the target gives them one
            own = (np.bincount(codes, rankdata(target)) / np.bincount(codes))[codes]
            luck += lgamma(codes.max() + 2)
        kept = _without_slips(own, target)
        if luck < luck_allowed and _agreement(own[kept], target[kept]) >= AGREEMENT_OF_A_MARKER:
            found[column] = _holds_bins(own, target) or _lies_on_a_line(own[kept], target[kept])
    columns, is_copy = np.array(list(found), int), np.array(list(found.values()), bool)
    return columns[is_copy], columns[~is_copy]


def _suspects(matrix: Matrix, categories: Array, numbers: Array) -> Array:
    """The columns that hardly ever go both ways between a low row and a high one, surest first."""
    pairs = min(SCREENING_PAIRS, len(numbers) // 2)
    rows = np.argsort(numbers)[np.linspace(0, len(numbers) - 1, 2 * pairs).astype(int)]
    low, high = np.split(dense(matrix[rows]), 2)
    rises, falls = (marks.sum(axis=0, dtype=np.int16) for marks in (high > low, high < low))
    most, fewest = np.maximum(rises, falls), np.minimum(rises, falls)
    passed = np.where(categories > 0, categories <= MOST_BINS, (most > 0) & (7 * fewest <= most))
    columns = np.flatnonzero(passed)
    surest = np.argsort((fewest - most)[columns], kind="stable")
    return np.asarray(columns[surest[:MOST_COLUMNS_SORTED]])


def _log_chance_of_one_order(codes: Array, target: Array) -> float:
    """That unrelated values fall in the target's order. Ties in either make that easier."""
    ties = (np.unique(each, return_counts=True)[1] for each in (codes, target))
    freedom = max(sum(lgamma(size + 1) for size in sizes[sizes > 1].tolist()) for sizes in ties)
    return freedom - lgamma(len(target) + 1)


def _without_slips(values: Array, target: Array) -> Array:
    """All rows but those whose two ranks lie furthest apart."""
    own, ranks = _ranks(values, target)
    return np.argsort(np.abs(own - ranks))[: len(own) - int(SLIPS_IN_A_MEASUREMENT * len(own))]


def _ranks(values: Array, target: Array) -> tuple[Array, Array]:
    """Of both, with the values turned round if they fall as the target rises."""
    own, ranks = rankdata(values), rankdata(target)
    return own if _correlation(own, ranks) > 0 else len(own) + 1 - own, ranks


def _correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def _agreement(values: Array, target: Array) -> float:
    """The correlation of their ranks, as a share of the most that their ties allow."""
    own, ranks = _ranks(values, target)
    allowed = _correlation(np.sort(own), np.sort(ranks))
    return _correlation(own, ranks) / allowed if allowed >= LEAST_AGREEMENT_ALLOWED else 0.0


def _holds_bins(values: Array, target: Array) -> bool:
    """Whether its few values cut the target into ranges that touch, but do not overlap.

    Trees of different ages do not overlap in height either, but there are gaps between them.
    """
    levels, codes = np.unique(values, return_inverse=True)
    order = np.lexsort((codes, target))
    gaps = np.diff(target[order])[np.diff(codes[order]) != 0]
    if not len(gaps) < len(levels) <= min(MOST_BINS, len(values) / 5):
        return False
    return bool(np.median(gaps) <= WIDEST_GAP_AT_A_CUT * np.diff(np.unique(target)).mean())


def _lies_on_a_line(values: Array, target: Array) -> bool:
    """With either or both as logarithms, which also covers squares, roots and inverses."""
    best = max(abs(_correlation(x, y)) for x in _scales(values) for y in _scales(target))
    return 1 - best**2 <= UNEXPLAINED_BY_A_COPY


def _scales(values: Array) -> list[Array]:
    return [values, *(np.log(values + shift) for shift in (0, 1) if values.min() + shift > 0)]
