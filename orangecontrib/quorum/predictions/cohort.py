"""The cohort check: whether new rows, as a whole, are like those that a model learned from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ..core.arrays import Array, dense, some_rows
from ..core.messages import InputError, counted, listed
from ..data.tables import with_parts
from .profile import Profile, Shift

# Calls are refused if undoing the shift changes this share of them, or this share of the columns
# moved. By judgement.
SHARE_OF_CALLS_TO_REFUSE, SHARE_OF_COLUMNS_TO_REFUSE = 0.2, 0.25
# A predicted number has changed if it moves by this share of the target's standard deviation:
# the usual mark for a small effect.
MOVE_THAT_CHANGES_A_NUMBER = 0.2
# Among thousands of skewed genes, a few stray in any sample. By judgement.
SHARE_OF_COLUMNS_TO_WARN = 0.01
MOST_ROWS_CALLED_AGAIN = 200
# Fewer constant columns than this may be facts about one patient. By judgement.
FEWEST_CONSTANTS_TO_REFUSE = 5


@dataclass(frozen=True)
class CohortShift:
    """`text` names the shift. If it is `too_large`, no call can be believed.

    `misfits` are the profile's places of columns that no longer fit the others.
    """

    text: str
    too_large: bool
    misfits: Sequence[int] = ()


def check_no_column_is_filled_in(profile: Profile, aligned: Table) -> None:
    """A column that someone filled with a constant, or left empty, is a missing column."""
    columns, values = profile.filled_in(aligned.X)
    place = profile.columns.searchsorted(columns)
    ordinary = (values != 0) & (values >= profile.low[place]) & (values <= profile.high[place])
    # One patient's rows share an age and a weight, but not the same number for both.
    if ordinary.all() and len(np.unique(values)) == len(values) < FEWEST_CONSTANTS_TO_REFUSE:
        return
    names = listed(aligned.domain.attributes[column].name for column in columns)
    state = "no values" if np.isnan(values[0]) else f"no values but {values[0]:g}"
    raise InputError(
        f"There are {state} in {names}, so the data lacks {counted(len(columns), 'column')} that "
        "the model needs. Add the measurements, or train a model without them."
    )


def on_training_scale(profile: Profile, aligned: Table) -> Table:
    """For a model that takes out each row's own scale, so that it is no shift."""
    rows = profile.values_of(aligned.X)[0]
    matrix, measured = np.array(dense(aligned.X[rows])), profile.columns[profile.is_measurement]
    sizes = np.nansum(np.abs(matrix[:, measured]), axis=1, keepdims=True)
    usual = np.nansum(np.abs(profile.median[profile.is_measurement]))
    matrix[:, measured] *= (usual or 1) / np.where(sizes > 0, sizes, 1)
    return with_parts(aligned[rows], X=matrix)


def cohort_shift(
    profile: Profile, aligned: Table, forced_calls: Callable[[Table], Array]
) -> CohortShift | None:
    rows, values = profile.values_of(aligned.X)
    shift = profile.shift_of(values)
    misfits = [] if profile.fit is None else profile.fit.misfits(values)
    if shift.factor == 1 and not len(shift.columns) and not misfits:
        return None
    too_large = shift.factor != 1 or len(shift.columns) >= max(
        2, SHARE_OF_COLUMNS_TO_REFUSE * values.shape[1]
    )
    if not too_large:
        some = some_rows(np.arange(len(rows)), MOST_ROWS_CALLED_AGAIN)
        sample = aligned[rows[some]]
        undone = np.array(dense(sample.X))
        if profile.fit is not None and misfits:
            respread = profile.fit.expected(values, misfits[0])[2]
            undone[:, profile.columns[misfits[0]]] = respread[some]
        moved = values[some][:, shift.columns] + profile.median[shift.columns] - shift.typical
        undone[:, profile.columns[shift.columns]] = moved
        moves = forced_calls(sample) - forced_calls(with_parts(sample, X=undone))
        changed = np.abs(moves) > MOVE_THAT_CHANGES_A_NUMBER * profile.target_spread
        too_large = bool(changed.mean() >= SHARE_OF_CALLS_TO_REFUSE)
    are_few = len(shift.columns) < SHARE_OF_COLUMNS_TO_WARN * values.shape[1]
    if not too_large and are_few and not misfits:
        return None
    sentences = _described(shift, profile, aligned)
    for misfit in (each for each in misfits if shift.factor == 1 and each not in shift.columns[:1]):
        name, own = aligned.domain.attributes[profile.columns[misfit]].name, values[:, misfit]
        sentences.append(
            f"'{name}' is not spread as in training, or no longer fits the other columns. It runs "
            f"from {np.nanmin(own):.4g} to {np.nanmax(own):.4g} here, and ran "
            f"{profile.range_text(misfit)}."
        )
    sentences.append("Check the units, and that both files were prepared in the same way.")
    return CohortShift(" ".join(sentences), too_large, misfits)


def _described(shift: Shift, profile: Profile, aligned: Table) -> list[str]:
    sentences = ["These rows differ from the training rows."]
    if shift.factor != 1:
        what = "as spread out" if shift.by_spread else "as large"
        sentences.append(f"Their values are typically {shift.factor:.2g} times {what}.")
    if len(shift.columns):
        names = [aligned.domain.attributes[c].name for c in profile.columns[shift.columns]]
        worst = shift.columns[0]
        sentences.append(
            f"Shifted most: {listed(names, 3)}. '{names[0]}' is typically {shift.typical[0]:.3g} "
            f"here, and was {profile.median[worst]:.3g} in training ({profile.range_text(worst)})."
        )
    return sentences
