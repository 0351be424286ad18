"""Descriptors: columns that may say who, where or when a row is from, and not what was measured."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..core.arrays import Array, dense
from ..core.messages import InputError
from ..data.labels import read_labels
from ..data.marks import users_metas
from ..data.names import means_unknown, name_key
from ..data.tables import column_values, find_column, layout_of

# With more whole-number features than this they are measurements, and an id is among the first or
# the last few. By judgement.
MOST_CANDIDATES, CANDIDATES_AT_EACH_END = 40, 5
# These bound the time on wide tables.
ROWS_READ, MOST_NAMES_READ = 16, 200
# A lone t is a time, but T1 is a tumour stage, a kind of scan or a component.
_TIME_WORDS = re.compile(
    r"(?<![a-z])(t(?!\d)|time|timestamp|date|datetime|day|week|month|year|hour|minute|second"
    r"|frame)s?(?![a-z])"
)
_SUBJECT_WORDS = re.compile(
    r"(?<![a-z])(id|subject|patient|participant|person|individual|donor|animal|mouse|rat"
    r"|family|litter)(?![a-z])"
)


@dataclass(frozen=True)
class Descriptor:
    """`feature` is the column's place among the features, or None for a meta."""

    table: Table
    variable: Variable
    feature: int | None

    @classmethod
    def named(cls, table: Table, name: str, purpose: str) -> "Descriptor":
        variable = find_column(table.domain, name)
        if variable is None:
            raise InputError(f"The data has no column '{name}' to {purpose} by.")
        if any(variable is target for target in table.domain.class_vars):
            raise InputError(f"'{name}' is the class. Choose another column to {purpose} by.")
        return cls(table, variable, layout_of(table.domain).places.get(id(variable)))

    @property
    def name(self) -> str:
        return str(self.variable.name)

    @cached_property
    def values(self) -> Array:
        return column_values(self.table, self.variable)

    def codes_of(self, rows: Array) -> Array:
        """A quick code for each value, rising with numbers, and -1 for none."""
        values = self.values[rows]
        if self.variable.is_string:
            values = np.where(values == "", np.nan, values)
        return np.asarray(pd.factorize(values, sort=self.variable.is_continuous)[0])

    @cached_property
    def groups(self) -> Array:
        """Each row's group, or -1. Splitting a group by mistake is a leak, so 'p1' joins 'P1'."""
        if self.variable.is_continuous:
            return self.codes_of(np.arange(len(self.table)))
        labels, codes = read_labels(self.table, self.variable), dict[str, int]()
        return labels.recoded(
            [
                -1 if means_unknown(name) else codes.setdefault(name_key(name), len(codes))
                for name in labels.names
            ]
        )

    def label(self, row: int) -> str:
        return str(self.variable.str_val(self.values[row]))

    @property
    def title(self) -> str:
        """As it stands after "each" or "the same"."""
        return f"'{self.name}'"

    @property
    def is_called_time(self) -> bool:
        return bool(self.variable.is_time) or _is_time_word(self.name)

    @property
    def is_called_subject(self) -> bool:
        return _SUBJECT_WORDS.search(_as_words(self.name)) is not None


def _as_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _is_time_word(name: str) -> bool:
    return _TIME_WORDS.search(_as_words(name)) is not None


def column_called(table: Table, pattern: str) -> Descriptor | None:
    """The first column whose name, in lower case, fits. In a wide table, only those at its ends."""
    attributes = table.domain.attributes
    places = np.arange(len(attributes))
    features = places.tolist() if len(places) <= MOST_NAMES_READ else _edges(places)
    columns = [(each, None) for each in users_metas(table.domain)[:MOST_NAMES_READ]]
    fits = re.compile(pattern).fullmatch
    for variable, place in (*columns, *((attributes[place], place) for place in features)):
        if fits(variable.name.lower()):
            return Descriptor(table, variable, place)
    return None


def descriptors_of(table: Table) -> list[Descriptor]:
    """The metas, then the features that could be ids, batches or times."""
    metas = users_metas(table.domain)
    attributes = table.domain.attributes
    return [
        *(Descriptor(table, metas[place], None) for place in _edges(np.arange(len(metas)))),
        *(Descriptor(table, attributes[place], place) for place in _likely_features(table)),
    ]


def _likely_features(table: Table) -> list[int]:
    layout, head = layout_of(table.domain), dense(table.X[:ROWS_READ])
    categorical = layout.categories > 0
    whole = np.flatnonzero(~categorical & ~(head > np.floor(head)).any(axis=0))
    steps = np.diff(head[:3], axis=0)
    counting = np.flatnonzero((np.abs(steps - steps[:1]) < 1e-6 * steps).all(axis=0))
    kinds = [np.flatnonzero(categorical), whole, counting, np.array(layout.times, int)]
    if head.shape[1] <= MOST_NAMES_READ:
        kinds.append(np.flatnonzero([_is_time_word(v.name) for v in table.domain.attributes]))
    return sorted({place for places in kinds for place in _edges(places)})


def _edges(places: Array) -> list[int]:
    chosen = (
        places
        if len(places) <= MOST_CANDIDATES
        else np.r_[places[:CANDIDATES_AT_EACH_END], places[-CANDIDATES_AT_EACH_END:]]
    )
    return list(chosen.tolist())
