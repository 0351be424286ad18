"""What each member of a committee learns from: its own rows, after its own fit of the recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from Orange.data import Table

from ..core.arrays import Matrix, dense_if_small
from ..core.members import check_member_count, plan_members
from ..core.problems import blaming
from ..core.scaling import Sample
from .checks import check_categories, check_finite
from .committee_model import View
from .encoding import Encoder
from .groups import known_groups
from .labels import read_classes
from .recipes import Step, fit_recipe
from .training import places_in, relative_weights, training_data


class Preparation:
    """The training data, split into the members' parts."""

    def __init__(self, data: Table, steps: Sequence[Step], count: int, seed: int | None) -> None:
        self.training = training = training_data(data)
        check_member_count(count, len(training.rows))
        self.steps = steps
        self.labels = training.labels
        self.view = View(data.domain.attributes, Encoder(data.domain))
        self._ordered = self.view.encoder.ordered(training.table.X)
        keys = self.view.encoder.sort_keys(self._ordered)
        self.members = plan_members(
            keys, self.labels, training.weights, count, seed, known_groups(training.table)
        )

    @cached_property
    def matrix(self) -> Matrix:
        """All rows as numbers, which members share when there is no recipe."""
        check_categories(self.training.table.domain)
        return self.view.encoder.expanded(self._ordered)


@dataclass
class MemberData:
    """One member's share of a preparation. Each form of it is made only if asked for."""

    preparation: Preparation
    member: int

    @cached_property
    def table(self) -> Table:
        rows = self.preparation.members.training_rows(self.member)
        with blaming(f"Member {self.member + 1}"):
            return fit_recipe(self.preparation.steps, self.preparation.training.table[rows])

    @cached_property
    def view(self) -> View:
        if not self.preparation.steps:
            return self.preparation.view
        return View(self.table.domain.attributes, Encoder(self.table.domain))

    @cached_property
    def sample(self) -> Sample:
        whole = self.preparation
        if not whole.steps:
            return whole.members.sample(self.member, whole.matrix, whole.labels)
        table = self.table
        check_categories(table.domain)
        check_finite(table.X, table.domain.attributes)
        codes = read_classes(table, table.domain.class_var).codes
        labels = places_in(whole.training.class_order, codes)
        matrix = self.view.encoder(dense_if_small(table.X))
        return Sample(matrix, np.arange(len(table)), labels, relative_weights(table))

    @cached_property
    def held_out(self) -> Table:
        whole = self.preparation
        return whole.training.table[whole.members.held_out_rows(self.member)]
