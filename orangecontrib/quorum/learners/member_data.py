"""What each member of a committee learns from: its own rows, after its own fit of the recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table, Variable

from ..committee.committee import OtherVoter
from ..committee.encoding import Encoder
from ..committee.fitting import MemberData
from ..committee.network.network import Network
from ..committee.parts import MemberPlan
from ..core.arrays import Array, Matrix, dense_if_small
from ..core.messages import naming_failure
from ..data.computation import computed_columns
from ..data.labels import read_classes
from ..data.names import name_key
from ..data.requirements import check_categories, check_finite
from ..data.tables import layout_of
from ..data.training import checked_rows, row_weights
from ..predictions.fitted import FittedLearner
from ..preprocess.recipes import Step, fit_recipe, split_off_sample_steps
from ..saved.models import Saved
from ..splitting.planned import PlannedData


@dataclass(frozen=True)
class MemberColumns(Saved):
    """The columns that a member's recipe made, and their encoding as numbers."""

    attributes: tuple[Variable, ...]
    encoder: Encoder

    def __call__(self, table: Table) -> Matrix:
        return self.encoder(computed_columns(table, self.attributes))


class CommitteeData:
    """A table's training rows, split into the members' parts."""

    def __init__(
        self,
        planned: PlannedData,
        steps: Sequence[Step],
        base_learner: Learner | None,
        count: int,
        seed: int | None,
        forwards: bool,
        class_order: Array | None,
    ) -> None:
        self.planned, self.steps, self.base_learner = planned, steps, base_learner
        self._sample_steps, self.own_steps = split_off_sample_steps(tuple(steps))
        training, domain = planned.training, planned.table.domain
        self.plan = MemberPlan(
            dense_if_small(training.table.X),
            _codes_by_name(domain),
            training.labels,
            training.weights,
            planned.plan[training.rows],
            count,
            seed,
            forwards,
            class_order,
        )
        self.columns = MemberColumns(domain.attributes, self.plan.encoder)

    @cached_property
    def _table(self) -> Table:
        """Each sample is normalised by itself, so that is done once for all members."""
        return fit_recipe(self._sample_steps, self.planned.marked)

    def rows(self, training_rows: Array) -> Table:
        """With the plan in them, for any folds that a step or a member makes."""
        planned = self.planned
        return checked_rows(self._table, planned.truth, planned.training.rows[training_rows])

    def of_member(self, member: int) -> "TableMemberData":
        return TableMemberData(self, member)


class TableMemberData(MemberData):
    """Each form of a member's data is made only if it is asked for."""

    def __init__(self, whole: CommitteeData, member: int) -> None:
        super().__init__(whole.plan, member)
        self._whole = whole

    @cached_property
    def _prepared(self) -> Table:
        with naming_failure(f"Member {self.member + 1}"):
            return fit_recipe(self._whole.own_steps, self._whole.rows(self.split.training))

    @cached_property
    def _held_out_table(self) -> Table:
        return self._whole.rows(self.split.test)

    @cached_property
    def columns(self) -> MemberColumns:
        if not self._whole.steps:
            return self._whole.columns
        table = self._prepared
        check_finite(table.X, table.domain.attributes)
        matrix, categories = dense_if_small(table.X), _codes_by_name(table.domain)
        encoder = Encoder.of(matrix, row_weights(table), categories)
        return MemberColumns(table.domain.attributes, encoder)

    @cached_property
    def _prepared_rows(self) -> tuple[Matrix, Array, Array]:
        table, whole = self._prepared, self._whole.planned.training
        check_categories(table.domain)
        codes = read_classes(table, table.domain.class_var).codes
        return (
            self.columns(table),
            self.plan.class_places(whole.labels_of(codes)),
            row_weights(table),
        )

    def rows_among(self, rows: Array) -> tuple[Matrix, Array, Array, Array]:
        if not self._whole.steps:
            check_categories(self._whole.planned.table.domain)
            return super().rows_among(rows)
        matrix, labels, weights = self._prepared_rows
        own = np.arange(len(labels))
        if rows is not self.split.training:  # the recipe may have repeated or dropped some
            own = own[np.isin(self._prepared.ids, self._whole.planned.training.table.ids[rows])]
        return matrix, own, labels[own], weights[own]

    @cached_property
    def held_out(self) -> Matrix:
        if not self._whole.steps:
            return self.plan.matrix[self.split.test]
        return self.columns(self._held_out_table)

    def other_voter(self) -> FittedLearner | None:
        if self._whole.base_learner is None:
            return None
        table = self._prepared
        with naming_failure(f"Member {self.member + 1}"):
            return FittedLearner.of(self._whole.base_learner, table)

    def held_out_outputs(self, voter: Network | OtherVoter) -> Array:
        if isinstance(voter, Network):
            return voter.outputs(self.held_out)
        classes = self._whole.planned.training.class_order[self.plan.class_order]
        return voter.outputs(self._held_out_table)[:, classes]


def _codes_by_name(domain: Domain) -> dict[int, Array]:
    """For each categorical column, its codes in the order of their names."""
    return {
        column: np.argsort(list(map(name_key, domain.attributes[column].values)), kind="stable")
        for column in np.flatnonzero(layout_of(domain).categories).tolist()
    }
