"""A subject inside a sample's or a file's name, as 1007 is in STDY-AB-1007-02A."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from ..core.arrays import Array
from .descriptors import Descriptor

MOST_PARTS = 12
# Names are cut at their dashes, dots and slashes, and then also between letters and digits.
_PARTS = (r"[^\W_]+", r"\d+|[^\W\d_]+")


@dataclass(frozen=True)
class NamePart(Descriptor):
    """The matches of `pattern` in a text column, from number `first` to `last`."""

    pattern: str
    first: int
    last: int

    def _parts_in(self, rows: Array) -> list[str]:
        parts = []
        for name in self.values[rows]:
            spans = _spans(self.pattern, name)
            has_it = len(spans) > self.last
            parts.append(name[spans[self.first][0] : spans[self.last][1]] if has_it else name)
        return parts

    def codes_of(self, rows: Array) -> Array:
        parts = [part.casefold() or None for part in self._parts_in(rows)]
        return np.asarray(pd.factorize(np.array(parts, object))[0])

    @cached_property
    def groups(self) -> Array:
        return self.codes_of(np.arange(len(self.table)))

    def label(self, row: int) -> str:
        return self._parts_in(np.array([row]))[0]

    @property
    def title(self) -> str:
        example = self.label(int(np.argmax(self.groups >= 0)))
        return f"{'part' if self.first else 'start'} of '{self.name}' (such as '{example}')"

    @property
    def is_called_subject(self) -> bool:
        return False  # the name is that of the whole


@lru_cache(maxsize=10_000)
def _spans(pattern: str, name: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(pattern, name)]


def name_parts(column: Descriptor, rows: Array) -> Iterator[tuple[NamePart, Array]]:
    """Each start or single part of the names that divides the rows anew, with its codes."""
    seen = {column.codes_of(rows).tobytes()}
    for pattern in _PARTS:
        count = min(
            MOST_PARTS,
            int(np.median([len(_spans(pattern, name)) for name in column.values[rows[:100]]])),
        )
        starts = ((0, last) for last in range(count - 1))
        for first, last in (*starts, *((place, place) for place in range(1, count))):
            part = NamePart(column.table, column.variable, None, pattern, first, last)
            codes = part.codes_of(rows)
            if codes.tobytes() not in seen:
                seen.add(codes.tobytes())
                yield part, codes
