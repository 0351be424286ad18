"""Categories and classes that Edit Domain renamed before training. A file may have either name."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Variable
from Orange.preprocess.transformation import Identity, Lookup

from ..core.messages import InputError, listed
from .names import match_names


def renamed_from(variable: Variable) -> Variable | None:
    """The categorical column of which this one just renames, merges or reorders the values."""
    step = variable.compute_value
    if variable.is_discrete and isinstance(step, Lookup | Identity) and step.variable.is_discrete:
        return step.variable
    return None


def value_places(variable: Variable, names: Sequence[str], occurring: Sequence[bool]) -> list[int]:
    """For each name in a file, the value of `variable` that it stands for, or a negative number."""
    readings, source = [np.array(match_names(names, variable.values), int)], variable
    to_current = np.arange(len(variable.values))
    while (earlier := renamed_from(source)) is not None:
        if isinstance(source.compute_value, Lookup):
            table = np.nan_to_num(source.compute_value.lookup_table, nan=-1).astype(int)
            to_current = np.append(to_current, -1)[table]
        places = np.array(match_names(names, earlier.values), int)
        readings.append(np.append(to_current, -1)[np.maximum(places, -1)])
        source = earlier
    used = np.array(occurring, bool)
    readings.sort(key=lambda places: -(places[used] >= 0).sum())
    best, *others = readings
    for other in others:
        clash = used & (best >= 0) & (other >= 0) & (best != other)
        if clash.any() and (other[used] >= 0).sum() == (best[used] >= 0).sum():
            raise InputError(
                f"In '{variable.name}', {listed(np.array(names)[clash])} could be names from "
                "before or after the renaming in Edit Domain, which gave them other meanings. "
                "Rename the values to new words, or pass this data through the same Edit Domain."
            )
        best = np.where(best >= 0, best, other)
    return list(best.tolist())
