"""The columns, and parts of names, that might say who a row is from, with their signs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from ..core.arrays import Array, first_rows, some_rows
from .descriptors import Descriptor
from .name_parts import name_parts
from .relations import Relation
from .search import MOST_EMPTY_SHARE, Search
from .signs import SignReader, Signs
from .units import units_per_class

# Any one sign is common in a column of measurements: a file may be sorted by age, and a postcode
# has one city.
SIGNS_OF_A_SUBJECT = 2
# Groups of a few rows each need be no more than this.
FEWEST_SMALL_GROUPS = 5
# Where other signs speak for donors, one of them may have given this share of the cells.
LARGEST_SHARE_OF_A_SUBJECT = 0.6
# A part of a name is tried if it gives the usual class so many groups.
SUBJECTS_OF_A_CLASS_IN_NAMES = 3
# This bounds the time.
MOST_NAMES_READ = 5000


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column whose values repeat, with the `rows` to test it on and their `codes`."""

    column: Descriptor
    rows: Array
    codes: Array
    signs: Signs

    @property
    def is_meta(self) -> bool:
        return self.column.feature is None

    @property
    def fineness(self) -> float:
        return float(self.codes.max() + 1) / len(self.codes)

    @property
    def hints(self) -> int:
        return self.signs.count + self.column.is_called_subject

    def is_subject(self, resembles: bool) -> bool:
        signs = self.signs
        if self.hints >= SIGNS_OF_A_SUBJECT:
            return resembles or self.column.is_called_subject or not signs.are_of_any_design
        # Constant columns and alike rows are one sign twice: a postcode has both.
        return resembles and self.hints > 0 and not signs.constant

    def relation(self, resembles: bool) -> Relation:
        title = self.column.title
        if (not resembles and self.signs.count) or not self.signs.are_of_any_design:
            reason = self.signs.clause(title)
        elif resembles:
            reason = f"Rows with the same {title} resemble each other"
        else:
            reason = f"Several rows have the same {title}"
        relation = Relation.groups_of(self.column, reason)
        lacking = relation.values < 0
        if lacking.mean() > MOST_EMPTY_SHARE:  # as with a family id for relatives only
            return replace(relation, values=np.where(lacking, np.nan, relation.values))
        return relation


class CandidateList:
    """`known` are the units so far. A column that is `named` may still hold a subject's name."""

    def __init__(self, search: Search, known: Array, named: list[Descriptor]) -> None:
        self._search, self._known, self._named = search, known, named

    def ranked(self) -> list[Candidate]:
        """The likeliest first: metas and columns with signs, and among those the finest."""
        search = self._search
        # So many rows hold enough pairs from the same group, however small the groups are.
        sample = some_rows(search.rows, 1000 + int(12 * np.sqrt(len(search.rows))))
        candidates = [*self._whole_columns(sample), *self._name_parts(sample)]

        def rank(each: Candidate) -> tuple[bool, bool, float]:
            is_likely = each.is_meta or each.is_subject(resembles=False)
            return each.column.is_called_time, not is_likely, -each.fineness

        return sorted(_without_mirror_images(candidates, search.target.name), key=rank)

    def _whole_columns(self, sample: Array) -> Iterator[Candidate]:
        for column in self._search.columns:
            if column.variable.is_discrete and len(column.variable.values) < FEWEST_SMALL_GROUPS:
                continue
            rows = self._search.rows if column.feature is None else sample
            if not _repeats(codes := column.codes_of(rows)):
                continue
            signs = Signs()
            if not column.is_called_time:  # each week has one row for each subject, but is none
                signs = self._reader.signs_of(
                    column, self._originals, column.groups[self._originals]
                )
            yield Candidate(column, rows, codes, signs)

    def _name_parts(self, sample: Array) -> Iterator[Candidate]:
        """A name often starts with the class and the kind of tissue, which make few groups."""
        columns = (*self._named, *self._search.columns)
        texts = [each for each in columns if each.variable.is_string and len(sample)]
        for part, codes in chain.from_iterable(name_parts(each, sample) for each in texts):
            strata = self._search.target.strata[sample]
            if (
                _repeats(codes)
                and np.median(units_per_class(strata, codes)) >= SUBJECTS_OF_A_CLASS_IN_NAMES
            ):
                head = self._originals[:MOST_NAMES_READ]
                yield Candidate(
                    part, sample, codes, self._reader.signs_of(part, head, part.codes_of(head))
                )

    @cached_property
    def _originals(self) -> Array:
        """One row of each known unit, within which any column may be constant."""
        rows = self._search.rows
        return np.asarray(rows[first_rows(self._known[rows]) == np.arange(len(rows))])

    @cached_property
    def _reader(self) -> SignReader:
        return SignReader(self._search.table, self._search.columns, self._originals)


def _repeats(codes: Array) -> bool:
    sizes = np.bincount(codes[codes >= 0])
    most = LARGEST_SHARE_OF_A_SUBJECT * len(codes)
    return bool(len(sizes) >= FEWEST_SMALL_GROUPS and 1 < sizes.max() <= most)


def _without_mirror_images(candidates: list[Candidate], target: str) -> list[Candidate]:
    """Where every subject has every trial, each trial has one row for each subject too. Of the two,
    the signs count for the one with a subject's name, or else with columns of its own."""

    def claim(each: Candidate) -> tuple[bool, bool]:
        return each.column.is_called_subject, bool(set(each.signs.constant) - {target})

    def is_outdone(each: Candidate) -> bool:
        return any(
            other.column.name in each.signs.visits and claim(other) > claim(each)
            for other in candidates
            if each.column.name in other.signs.visits
        )

    return [replace(each, signs=Signs()) if is_outdone(each) else each for each in candidates]
