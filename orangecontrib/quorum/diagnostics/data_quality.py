"""Findings about the data as it was typed or loaded."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..core.messages import Note, counted, listed
from ..data.labels import read_labels
from ..data.names import name_key, parse_number
from ..data.tables import layout_of
from ..data.training import TrainingData
from ..splitting.planned import PlannedData

UNBALANCED_RATIO = 5
SAMPLED_ROWS = 1_000
MOSTLY = 0.7
MOST_COLUMNS_NAMED = 5
# A number as people write it: "1,234.5", "51.2%", "12 mg", "<0.5" or "$ 3".
_WRITTEN_NUMBER = re.compile(
    r"[<>≤≥~$€£]? ?[-+]?\.?\d[\d,.' \xa0]*(?:[eE][-+]?\d+)?(?P<unit>[%$€£]|°?[a-zA-Zµμ/]{0,8})"
)


def data_quality_notes(planned: PlannedData) -> Iterator[Note]:
    yield from _lookalike_classes(planned.training)
    yield from islice(_spoiled_numbers(planned), MOST_COLUMNS_NAMED)
    if left_out := len(planned.table) - len(planned.training.rows):
        text = (
            f"Left out of training: {counted(left_out, 'row')} without a class, a weight or any "
            "value."
        )
        yield Note("unknown truth", text, warning=False)


def _lookalike_classes(training: TrainingData) -> Iterator[Note]:
    spellings = defaultdict(list)
    for code in training.class_order:
        name = training.classes.names[code]
        spellings[name_key(name)].append(name)
    for names in spellings.values():
        if len(names) > 1:
            yield Note(
                "spelling",
                f"In '{training.table.domain.class_var.name}', {listed(names)} count as different "
                "classes. If they are one, merge them in Edit Domain.",
            )


def _spoiled_numbers(planned: PlannedData) -> Iterator[Note]:
    """One stray cell makes Orange read a column of numbers as categories or as text."""
    data, domain = planned.table, planned.table.domain
    categorical = [domain.attributes[c] for c in np.flatnonzero(layout_of(domain).categories)]
    for column in (*categorical, *(meta for meta in domain.metas if meta.is_string)):
        if column.name in planned.groups:
            continue
        names = read_labels(data, column).names
        sampled = names[:SAMPLED_ROWS]
        written = (_WRITTEN_NUMBER.fullmatch(name.strip()) for name in sampled)
        units = Counter(found["unit"] for found in written if found)
        # Ids such as 1A and 1B end in many letters, and a measurement has one unit.
        numbers = units.pop("", 0) + max(units.values(), default=0)
        if numbers < max(3, MOSTLY * len(sampled)):
            continue
        if strays := [
            "an empty cell" if name in ("", "?") else f"'{name}'"
            for name in names
            if not _is_number(name)
        ]:
            fate = "is left out as text" if column.is_string else "counts as categories"
            yield Note(
                "stray text",
                f"'{column.name}' looks numeric but {fate}, because of {', '.join(strays[:3])}. "
                "If it is a measurement, make it a numeric feature where the file is loaded.",
            )


def _is_number(text: str) -> bool:
    number = parse_number(text)
    return number is not None and not np.isnan(number)


def class_size_notes(training: TrainingData, members: int) -> Iterator[Note]:
    names, sizes = training.classes.names, training.classes.sizes()
    present = np.flatnonzero(sizes)
    if small := [names[code] for code in present if sizes[code] < members]:
        text = (
            f"With fewer than {members} rows, a class is too small for every member to be "
            f"measured on it: {listed(small)}."
        )
        yield Note("small class", text, warning=False)
    weights = np.bincount(training.classes.codes, training.weights)[present]
    if weights.max() >= UNBALANCED_RATIO * weights.min():
        large, least = present[weights.argmax()], present[weights.argmin()]
        yield Note(
            "unbalanced",
            f"Unbalanced classes: '{names[large]}' has {counted(sizes[large], 'row')} and "
            f"'{names[least]}' has {sizes[least]}. Read each class's recall, not accuracy alone, "
            "and try balancing in Preprocess in CV.",
        )
