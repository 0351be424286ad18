"""Finding the columns that say who a row is from. doc/splits.md gives the rules in words.

The constants were set on the tables of benchmarks/real_tables.py, and on simulated patients.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..core.arrays import Array, first_rows
from .candidates import FEWEST_SMALL_GROUPS, LARGEST_SHARE_OF_A_SUBJECT, Candidate, CandidateList
from .descriptors import Descriptor
from .plan import SplitPlan
from .relations import Relation
from .search import Search
from .signs import FEWEST_SUBJECTS
from .units import merge_units, units_per_class

# How often a related row must be nearer than a stranger. A feature must show more, as features are
# correlated by nature, and the one that is chosen no longer helps to predict.
NEARER_FOR_A_META_GROUP, NEARER_FOR_A_FEATURE_GROUP = 0.6, 0.8
# So near, a feature needs no other sign.
NEARER_BEYOND_DOUBT = 0.97
# A number is a measurement if even the rows with the next number are so near.
NEARER_FOR_A_MEASUREMENT = 0.7
# By resemblance alone, fewer groups than this may be subtypes.
FEWEST_LARGE_GROUPS = 8
MOST_ROWS_OF_A_SMALL_GROUP = 8
# A value with more of the rows than this is a kind of sample, and no patient.
LARGEST_SHARE_OF_A_GROUP = 0.4
# This bounds the time.
MOST_DOUBTS_MEASURED = 3


class SubjectSearch:
    """`copies` are the units that are known beforehand, and `named` the user's group columns."""

    def __init__(self, search: Search, copies: Array, named: list[Descriptor]) -> None:
        self._search, self._copies, self._named = search, copies, named
        # Patients explain what they can. A few plates, or a name for each row, explain nothing.
        self.named_patients = [
            each.groups
            for each in named
            if self.are_patients(each.groups)
            and np.bincount(each.groups + 1)[1:].max(initial=0) > 1
        ]
        self._known = merge_units(copies, *self.named_patients)
        self._doubts: list[tuple[Candidate, bool]] = []

    def are_patients(self, units: Array) -> bool:
        """Whether the groups are many and small, as patients are and subtypes are not."""
        sizes = np.unique(first_rows(units[self._search.rows]), return_counts=True)[1]
        if sizes.mean() <= MOST_ROWS_OF_A_SMALL_GROUP:
            enough = len(sizes) >= FEWEST_SMALL_GROUPS
        else:
            strata = self._search.target.strata.max() + 1
            enough = len(sizes) >= max(FEWEST_LARGE_GROUPS, 3 * strata)
        return bool(enough and sizes.max() <= LARGEST_SHARE_OF_A_GROUP * sizes.sum())

    def _could_be_subjects(self, units: Array) -> bool:
        """A lower bar: there are enough of them, and they are not just the classes."""
        rows = self._search.rows
        units = first_rows(units[rows])
        sizes, spread = np.bincount(units), units_per_class(self._search.target.strata[rows], units)
        return bool(
            np.count_nonzero(sizes) >= FEWEST_SUBJECTS
            and sizes.max() <= LARGEST_SHARE_OF_A_SUBJECT * len(rows)
            and np.median(spread) >= 2
        )

    def groups(self) -> tuple[list[Relation], tuple[str, ...]]:
        """The groups that are beyond doubt, and the names of others that cut across them.

        The finest comes first. Another is added only for a resemblance that the earlier ones miss.
        """
        found: list[Relation] = []
        crossed, explained, units = [], self._known, self._copies
        for candidate in CandidateList(self._search, self._known, self._named).ranked():
            nearer = self._search.resemblance(candidate.rows, explained).within_groups(
                candidate.codes, candidate.column.variable.is_continuous, candidate.column.feature
            )
            needed = NEARER_FOR_A_META_GROUP if candidate.is_meta else NEARER_FOR_A_FEATURE_GROUP
            resembles, is_first = nearer >= needed, not found
            is_worth_a_look = resembles or (candidate.hints and is_first)
            if not is_worth_a_look or self._is_a_measurement(candidate, resembles):
                continue
            relation = candidate.relation(resembles)
            joined = merge_units(units, relation.values)
            by_resemblance = resembles and (candidate.is_meta or nearer >= NEARER_BEYOND_DOUBT)
            by_signs = is_first and candidate.is_subject(resembles)
            if (by_resemblance and self.are_patients(joined)) or (
                by_signs and self._could_be_subjects(joined)
            ):
                found = _adding(found, relation)
                explained, units = merge_units(explained, relation.values), joined
            elif is_first and not self.named_patients:
                self._doubts.append((candidate, resembles))
            elif found and by_resemblance and self.are_patients(relation.values):
                crossed.append(relation.name)
        taken = {relation.name for relation in found}
        return found, tuple(name for name in dict.fromkeys(crossed) if name not in taken)

    def _is_a_measurement(self, candidate: Candidate, resembles: bool) -> bool:
        """Rows with nearly the same number are alike too, as those with nearly one id are not."""
        column, rows, codes = candidate.column, candidate.rows, candidate.codes
        has_other_signs = column.is_called_subject or not candidate.signs.are_of_any_design
        if has_other_signs or candidate.is_meta or not column.variable.is_continuous:
            return False
        own_value = np.zeros(len(self._copies), int)
        own_value[rows] = codes
        resemblance = self._search.resemblance(rows, own_value)
        nearer = resemblance.within_groups(codes // 2, False, column.feature)
        return nearer >= NEARER_FOR_A_MEASUREMENT if resembles else nearer > 0

    def in_doubt(self) -> Iterator[Relation]:
        """After `groups`: those with too few signs, if the score depends on them."""
        search = self._search
        doubts = sorted(self._doubts, key=lambda each: -each[0].signs.count - each[1])
        for candidate, resembles in doubts[:MOST_DOUBTS_MEASURED]:
            relation, column = candidate.relation(resembles), candidate.column
            units = merge_units(self._copies, relation.values)
            tells_the_target = search.target.name in candidate.signs.constant
            if self._could_be_subjects(units) and (
                tells_the_target or search.is_at_stake(SplitPlan(units), but=[column.feature])
            ):
                of = column.title if column.title.startswith("'") else f"the {column.title}"
                text = f"Will new samples come from other values of {of}?"
                question = search.question(text, "groups", f"for known values of '{column.name}'")
                yield replace(relation, question=question)


def _adding(found: list[Relation], relation: Relation) -> list[Relation]:
    """A shorter start of the same names takes the place of a longer one."""
    if same := [each.values for each in found if each.name == relation.name]:
        relation = replace(relation, values=merge_units(relation.values, *same))
    return [*(each for each in found if each.name != relation.name), relation]
