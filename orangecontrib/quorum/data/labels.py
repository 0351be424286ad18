"""A column read as names: categories, text, or numeric codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..core.arrays import Array
from .names import UNKNOWN, match_names, means_unknown
from .tables import column_values


@dataclass(frozen=True)
class Labels:
    """`codes` index `names`; UNKNOWN stands for none."""

    names: tuple[str, ...]
    codes: Array

    def recoded(self, new_codes: Sequence[int]) -> Array:
        """Each row's code, given a new code for each name. Negative ones become UNKNOWN."""
        return np.take([*(max(code, UNKNOWN) for code in new_codes), UNKNOWN], self.codes)

    def codes_in(self, names: Sequence[str]) -> Array:
        """Each row's place among other names, or UNKNOWN."""
        return self.recoded(match_names(self.names, names))

    def sizes(self) -> Array:
        return np.bincount(self.codes[self.codes != UNKNOWN], minlength=len(self.names))


def read_labels(table: Table, variable: Variable) -> Labels:
    values = column_values(table, variable)
    if variable.is_discrete:
        return Labels(variable.values, np.where(np.isnan(values), UNKNOWN, values).astype(int))
    codes, found = pd.factorize(values, sort=variable.is_continuous)
    plain_number = variable.is_continuous and not variable.is_time
    names = (f"{value:.15g}" if plain_number else variable.str_val(value) for value in found)
    return Labels(tuple(names), codes)


def class_places(values: Sequence[str]) -> tuple[tuple[str, ...], list[int]]:
    """The classes among a column's values, and the class of each value.

    Words for "unknown" are no class. Stray spaces make no new class, but letter case does: AA, Aa
    and aa are three genotypes.
    """
    places: dict[str, int] = {}
    codes = [
        UNKNOWN if means_unknown(value) else places.setdefault(value.strip(), len(places))
        for value in values
    ]
    return tuple(places), codes


def read_classes(table: Table, variable: Variable) -> Labels:
    """The column as classes, with UNKNOWN for unknown truth."""
    return as_classes(read_labels(table, variable))


def as_classes(labels: Labels) -> Labels:
    names, places = class_places(labels.names)
    return Labels(names, labels.recoded(places))


def over_classes(probabilities: Array, values: Sequence[str]) -> Array:
    """From a column for each of the target's values to one for each class."""
    names, places = class_places(values)
    if len(names) == len(places):
        return probabilities
    return np.asarray(probabilities @ (np.array(places)[:, None] == np.arange(len(names))))


def over_values(probabilities: Array, values: Sequence[str]) -> Array:
    """From a column for each class to one for each of the target's values, as Orange wants."""
    places = class_places(values)[1]
    by_value = np.zeros((len(probabilities), len(places)))
    by_value[:, [places.index(place) for place in range(probabilities.shape[1])]] = probabilities
    return by_value


def as_values(codes: Array, values: Sequence[str]) -> Array:
    """From classes to their places among the target's values, as Orange wants."""
    names, places = class_places(values)
    return np.asarray(np.array([places.index(code) for code in range(len(names))], float)[codes])


def joint_classes(observed: Labels, known: tuple[str, ...]) -> tuple[tuple[str, ...], Array]:
    """`known`, extended with the observed classes that match none of them; and each row's place."""
    places = match_names(observed.names, known)
    extra = [name for name, place in zip(observed.names, places, strict=True) if place < 0]
    classes = (*known, *extra)
    places = [
        classes.index(name) if place < 0 else place
        for name, place in zip(observed.names, places, strict=True)
    ]
    return classes, observed.recoded(places)
