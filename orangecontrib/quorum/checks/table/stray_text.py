"""A column of numbers that one stray cell made Orange read as categories or as text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
from Orange.data import Variable

from ...data.labels import read_labels
from ...data.names import parse_number
from ...data.tables import layout_of
from ...splitting.planned import PlannedData
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade

# A column looks numeric if this share of its distinct values do, and at least three. By judgement.
SHARE_OF_NUMBERS = 0.7
MOST_VALUES_READ = 1_000
MOST_COLUMNS_NAMED = 5
# A number as people write it: "1,234.5", "51.2%", "12 mg", "<0.5" or "$ 3".
_WRITTEN_NUMBER = re.compile(
    r"[<>≤≥~$€£]? ?[-+]?\.?\d[\d,.' \xa0]*(?:[eE][-+]?\d+)?(?P<unit>[%$€£]|°?[a-zA-Zµμ/]{0,8})"
)


def run(evaluation: Evaluation) -> Iterator[Finding]:
    planned = evaluation.planned
    found = evaluation.memo.once(("stray text", planned), partial(_spoiled_columns, planned))
    for column, strays in found:
        fate = "is left out as text" if column.is_string else "counts as categories"
        yield Finding(
            Grade.RISK,
            f"'{column.name}' looks numeric but {fate}, because of {', '.join(strays[:3])}.",
            "If it is a measurement, make it a numeric feature where the file is loaded.",
            blamed=evaluation.origins.makers(column.name),
        )


def _spoiled_columns(planned: PlannedData) -> list[tuple[Variable, list[str]]]:
    domain = planned.table.domain
    categorical = [domain.attributes[c] for c in np.flatnonzero(layout_of(domain).categories)]
    columns = (*categorical, *(meta for meta in domain.metas if meta.is_string))
    spoiled = (
        (column, strays)
        for column in columns
        if column.name not in planned.groups
        and (strays := _strays(read_labels(planned.table, column).names))
    )
    return list(islice(spoiled, MOST_COLUMNS_NAMED))


def _strays(values: Sequence[str]) -> list[str]:
    """The values that are no numbers, if most are."""
    sampled = values[:MOST_VALUES_READ]
    written = (_WRITTEN_NUMBER.fullmatch(value.strip()) for value in sampled)
    units = Counter(found["unit"] for found in written if found)
    # Ids such as 1A and 1B end in many letters, and a measurement has one unit.
    numbers = units.pop("", 0) + max(units.values(), default=0)
    if numbers < max(3, SHARE_OF_NUMBERS * len(sampled)):
        return []
    others = (value for value in values if not _is_number(value))
    return ["an empty cell" if value in ("", "?") else f"'{value}'" for value in others]


def _is_number(text: str) -> bool:
    number = parse_number(text)
    return number is not None and not np.isnan(number)


CHECK = Check(
    run=run,
    looks_for="numbers read as text",
    name="Numbers that were read as text",
    grades="Risk",
    cause="One word or unit in a column makes Orange read all of it as text or categories.",
    bad="A weight column with one cell of 71 kg",
    good="The column set to numeric in File",
)
