"""What the searches for groups, time and places share: the rows, and the tests to put them to."""

from collections.abc import Container
from functools import cached_property

import numpy as np
from Orange.data import Table

from ..core.arrays import Array
from ..data.tables import layout_of
from ..data.target import Target
from .choices import SplitChoices
from .descriptors import Descriptor, descriptors_of
from .plan import SplitPlan
from .relations import Question
from .resemblance import Resemblance
from .stakes import is_at_stake

# With more empty cells than this a column is no time or place, and its empty cells are no group.
MOST_EMPTY_SHARE = 0.25


class Search:
    """A table's trainable `rows`, and its descriptors apart from those that the user has named."""

    def __init__(self, table: Table, target: Target, choices: SplitChoices) -> None:
        self.table, self.target, self._choices = table, target, choices
        self.rows = np.flatnonzero(target.trainable)
        self.named = {*choices.group_names, choices.order}
        self._categories = layout_of(table.domain).categories

    @cached_property
    def columns(self) -> list[Descriptor]:
        return [each for each in descriptors_of(self.table) if each.name not in self.named]

    def is_filled(self, values: Array) -> bool:
        return bool(np.isnan(values[self.rows]).mean() <= MOST_EMPTY_SHARE)

    def resemblance(self, rows: Array, units: Array) -> Resemblance:
        strata = self.target.strata[rows]
        return Resemblance(self.table.X, self._categories, rows, strata, units[rows])

    def is_at_stake(self, plan: SplitPlan, but: Container[int | None] = ()) -> bool:
        rows, strata = self.rows, self.target.strata
        return is_at_stake(self.table.X, self._categories, rows, strata[rows], plan[rows], but)

    def question(self, text: str, argument: str, if_no: str) -> Question:
        """With the reply that the user has given, if any."""
        key = f"{self.table.name}: {text}"
        reply = True if getattr(self._choices, argument) is True else None
        return Question(text, argument, if_no, key, dict(self._choices.replies).get(key, reply))
