"""Advice from evidence: each note names a cause of bad results, its figure, and what to try."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np
from Orange.data import Table

from ..core.arrays import column_blocks
from ..core.problems import Note, counted, listed
from ..learning.labels import read_labels
from ..learning.models import VotingModel
from ..learning.names import name_key, parse_number
from ..learning.tables import layout_of
from ..learning.traces import leak_notes
from ..learning.training import TrainingData

UNBALANCED_RATIO = 5
FAR_OUT_RANGES = 2
FAR_OUT_FACTOR = 5
SAMPLED_ROWS = 1_000
MOSTLY = 0.7
MOST_COLUMNS_NAMED = 5


def data_notes(data: Table, training: TrainingData) -> list[Note]:
    """What anyone about to learn from this data should know."""
    notes = [
        *_lookalike_classes(training),
        *islice(_spoiled_numbers(data), MOST_COLUMNS_NAMED),
        *leak_notes(training.table),
    ]
    if left_out := len(data) - len(training.rows):
        text = f"Left out of training: {counted(left_out, 'row')} of unknown class or no weight."
        notes.append(Note("unknown truth", text, warning=False))
    return notes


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


def _spoiled_numbers(data: Table) -> Iterator[Note]:
    """One stray cell makes Orange read a column of numbers as categories or as text."""
    domain = data.domain
    categorical = [domain.attributes[c] for c in np.flatnonzero(layout_of(domain).categories)]
    for column in (*categorical, *(meta for meta in domain.metas if meta.is_string)):
        names = read_labels(data, column).names
        sampled = names[:SAMPLED_ROWS]
        numbers = sum(_is_number(name.replace(",", ".")) for name in sampled)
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


def scale_notes(model: VotingModel, aligned: Table) -> list[Note]:
    """Columns whose typical value lies far from all training values, or many that lie outside."""
    if model.ranges is None:
        return []
    low, high = model.ranges
    rows = np.arange(0, len(aligned), 1 + len(aligned) // SAMPLED_ROWS)
    middle = np.empty(len(low))
    for span, block in column_blocks(aligned.X, rows):
        block.sort(axis=0)
        known = (~np.isnan(block)).sum(axis=0)
        middle[span] = block[(known - 1) // 2, np.arange(block.shape[1])]
    comparable = (layout_of(aligned.domain).categories == 0) & (high > low)
    outside = np.fmax(low - middle, middle - high) / np.where(comparable, high - low, np.nan)
    # Positive values in a larger unit shrink towards 0, which may be close to the range's end.
    shrunk = comparable & (middle > 0) & (middle < low / FAR_OUT_FACTOR)
    suspects = (outside > FAR_OUT_RANGES) | shrunk
    # A slip in units moves all of a column's rows. One sample can have an extreme gene or two.
    if len(aligned) < 3 and suspects.sum() < 0.1 * comparable.sum():
        suspects[:] = False
    if (outside > 0).sum() > comparable.sum() / 2:
        suspects = outside > 0
    if not suspects.any():
        return []
    columns = np.flatnonzero(suspects)[np.argsort(-outside[suspects], kind="stable")]
    worst, features = columns[0], aligned.domain.attributes
    text = (
        f"Another scale than in training: {listed((features[c].name for c in columns), 3)}. "
        f"'{features[worst].name}' is typically {middle[worst]:.3g} here, but ran from "
        f"{low[worst]:.3g} to {high[worst]:.3g} in training. Check the units and connect the raw "
        "test data; or these samples come from another population."
    )
    return [Note("scale", text)]
