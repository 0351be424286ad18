"""Finding a model's columns by name, and saying why where that fails."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import numpy as np
from Orange.data import Domain, Table

from ..core.messages import InputError, counted, listed
from .labels import read_labels
from .names import ABSENT, match_names, name_key

# Orange numbers twins as "A2M (1)" and "A2M (2)"; R and pandas as "A2M" and "A2M.1".
_NUMBERED = re.compile(r"(.+) \(\d+\)|(.*[^\d.].*)\.\d+")
MOST_NAMES_COMPARED = 3
MOST_TITLE_ROWS = 10


def match_columns(wanted: Sequence[str], available: Sequence[str]) -> list[int]:
    """As `match_names`. Failing that, a name matches its own form after a passage through R."""
    places = match_names(wanted, available)
    if ABSENT in places:
        taken = set(places)
        free = {place: _as_in_r(name) for place, name in enumerate(available) if place not in taken}
        lacking = {at: _as_in_r(wanted[at]) for at, place in enumerate(places) if place == ABSENT}
        offers, seekers = Counter(free.values()), Counter(lacking.values())
        place_of = {key: place for place, key in free.items()}
        for at, key in lacking.items():
            if offers[key] == seekers[key] == 1:
                places[at] = place_of[key]
    return places


def _as_in_r(name: str) -> str:
    """R writes 'HLA-A' as 'HLA.A', and '1007_s_at' as 'X1007_s_at'."""
    dotted = re.sub(r"[^\w.]", ".", name_key(name))
    return dotted if dotted[:1].isalpha() else f"x{dotted}"


def check_twins(needed: Iterable[str], training: Domain, new: Domain) -> None:
    """Twins are numbered by their places, so they match only in files with the same order."""
    trained, given = ([column.name for column in domain] for domain in (training, new))
    families = _twin_families(trained), _twin_families(given)
    at_risk = {family for name in needed for each in families if (family := each.get(name))}
    if not at_risk:
        return
    features = [column.name for column in training.attributes]
    places = [place for place in match_columns(features, given) if place >= 0]
    in_training, in_new = (Counter(each.values()) for each in families)
    same_sizes = all(in_training[family] in (0, in_new[family]) for family in at_risk)
    if places != sorted(places) or not same_sizes:
        raise InputError(
            f"Several columns are named {listed(sorted(at_risk))}. Orange tells them apart by "
            "their places, and this file's columns are not in the training file's order. Give them "
            "different names in both files, or use the same order."
        )


def _twin_families(names: Sequence[str]) -> dict[str, str]:
    """From each name that is one of several twins to the name that they shared."""
    known, family_of = set(names), {}
    for name in names:
        if name[-1:] in ")0123456789" and (found := _NUMBERED.fullmatch(name)):
            if found[1]:
                family_of[name] = found[1]
            elif found[2] in known:
                family_of[name] = family_of[found[2]] = found[2]
    sizes = Counter(family_of.values())
    return {name: family for name, family in family_of.items() if sizes[family] > 1}


def lacking_columns(names: Sequence[str], data: Table, used: Iterable[str] = ()) -> InputError:
    cause = f"The data lacks {counted(len(names), 'column')} that the model needs: {listed(names)}."
    labelled = [*data.domain.metas[:5], *(c for c in data.domain.variables[:5] if c.is_discrete)]
    for column in labelled:
        places = match_columns(names, read_labels(data, column).names)
        if sum(place >= 0 for place in places) > max(1, len(names) / 2):
            return InputError(
                f"{cause} They are the rows of '{column.name}' here. Transpose the data, so that "
                "each sample is a row: the Transpose widget does that."
            )
    top = data[:MOST_TITLE_ROWS]
    for column in labelled:
        labels = read_labels(top, column)
        cells = np.array(labels.names)[labels.sizes() > 0].tolist()
        if {part for cell in cells for part in re.split(r"[,;\t]", cell)} & set(names):
            return InputError(
                f"{cause} A row of the data holds such a name, so the file has lines above its "
                "header. Remove those, and keep one row of column names."
            )
    taken = set(used)
    spare = [column.name for column in data.domain if column.name not in taken]
    for name in names[:MOST_NAMES_COMPARED]:
        if near := get_close_matches(name, spare[:5_000], 1, 0.75):
            return InputError(f"{cause} If '{near[0]}' is '{name}', rename it in Edit Domain.")
    return InputError(f"{cause} Add or rename what is missing, or train without it.")
