"""Single values that training makes impossible, such as an age of 650, where they decide a call."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from Orange.data import Table

from ..core.arrays import Array, spans
from ..core.messages import counted
from ..data.tables import layout_of, with_parts
from .profile import Profile
from .votes import Votes

# Both are measured past either end of the training range, in widths of that range, and were set
# with benchmarks/new_files.py. A strange value is refused if it changes the call. An absurd one
# is refused if any value that it may stand for would move a probability by so much.
STRANGE, ABSURD, MOVE_THAT_MATTERS = 1.0, 4.0, 0.05
# A column that was never negative in so many rows of each class cannot be. By judgement.
ROWS_TO_RULE_OUT_NEGATIVES = 50
MOST_ROWS_NAMED = 3


@dataclass(frozen=True)
class ImpossibleValues:
    """`rows` marks those whose call cannot stand, and `text` names the first few values."""

    rows: Array
    text: str


def impossible_values(
    profile: Profile, aligned: Table, votes_on: Callable[[Table], Votes], misfits: Sequence[int]
) -> ImpossibleValues | None:
    """In a column that `misfits` the others, a value is also as far out as its residual."""
    knows_every_column = len(profile.columns) == aligned.X.shape[1]
    if profile.missing_share is None or sp.issparse(aligned.X) or not knows_every_column:
        return None
    refused, named = np.zeros(len(aligned), bool), list[str]()
    for span, excess, usual in _suspicions(profile, aligned, misfits):
        values = aligned.X[span]
        if not len(own := np.flatnonzero((excess >= STRANGE).any(axis=1) & ~refused[span])):
            continue
        rows = aligned[span.start + own]
        own = own[_depends(rows, excess[own], usual[own], profile, votes_on)]
        refused[span.start + own] = True
        for row in own[: MOST_ROWS_NAMED - len(named)]:
            column = int(excess[row].argmax())
            is_in_range = profile.low[column] <= values[row, column] <= profile.high[column]
            named.append(
                f"In row {span.start + row + 1}, '{aligned.domain.attributes[column].name}' is "
                f"{values[row, column]:g}; in training it ran {profile.range_text(column)}"
                + (", but not with such other values." if is_in_range else ".")
            )
    if not named:
        return None
    opening = f"Unknown, because of an impossible value: {counted(int(refused.sum()), 'row')}."
    return ImpossibleValues(refused, " ".join([opening, *named, "Correct or empty those cells."]))


def _suspicions(
    profile: Profile, aligned: Table, misfits: Sequence[int]
) -> Iterator[tuple[slice, Array, Array]]:
    """Some rows, how far out each of their values lies, and what it would usually be."""
    for span in spans(len(aligned), aligned.X.shape[1]):
        values = aligned.X[span]
        excess = _excess(profile, values, layout_of(aligned.domain).categories)
        usual = np.broadcast_to(profile.median, values.shape)
        if profile.fit is None or not misfits:
            yield span, excess, usual
            continue
        for misfit in misfits:
            further, expected = excess.copy(), usual.copy()
            expected[:, misfit], distances, _ = profile.fit.expected(values, misfit)
            further[:, misfit] = np.fmax(excess[:, misfit], distances)
            yield span, further, expected


def _excess(profile: Profile, values: Array, categories: Array) -> Array:
    """How far each value lies outside its training range, in widths of that range."""
    width = np.where(
        (profile.high > profile.low) & (categories == 0), profile.high - profile.low, np.nan
    )
    excess = np.nan_to_num(np.maximum(profile.low - values, values - profile.high) / width)
    if profile.rows_per_class >= ROWS_TO_RULE_OUT_NEGATIVES:
        excess[(values <= -1) & (profile.low >= 0) & (excess < ABSURD) & (width > 0)] = ABSURD
    return np.asarray(excess)


def _depends(
    rows: Table, excess: Array, usual: Array, profile: Profile, votes_on: Callable[[Table], Votes]
) -> Array:
    """Marks the rows whose answer would be another with a possible value in those cells."""
    typed = votes_on(rows)
    mended = votes_on(with_parts(rows, X=np.where(excess >= STRANGE, usual, rows.X)))
    depends = mended.forced_calls != typed.forced_calls
    if (absurd := excess >= ABSURD).any():
        for value in (profile.low, profile.median, profile.high):
            other = votes_on(with_parts(rows, X=np.where(absurd, value, rows.X)))
            depends |= np.abs(other.probabilities - typed.probabilities).max(1) > MOVE_THAT_MATTERS
            depends |= other.forced_calls != typed.forced_calls
    return np.asarray(depends)
