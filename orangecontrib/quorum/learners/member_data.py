"""What each member of a committee learns from, when the rows are a Table's."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from Orange.base import Learner
from Orange.data import Domain, Table, Variable

from ..committee.encoding import Encoder
from ..committee.members import MemberData, OtherVoter
from ..committee.network.network import Network
from ..committee.parts import MemberPlan, best_few_columns
from ..core.arrays import Array, Matrix, dense_if_small
from ..core.messages import InputError, naming_failure
from ..data.computation import computed_columns
from ..data.labels import read_classes
from ..data.names import name_key
from ..data.requirements import check_categories, check_finite
from ..data.tables import keep_features, layout_of
from ..data.training import checked_rows, row_weights
from ..predictions.fitted import FittedLearner
from ..predictions.model import VotingModel
from ..predictions.single import SingleModel
from ..preprocess.recipes import (
    Steps,
    first_fixed_selector,
    fit_recipe,
    selection_first,
    split_off_sample_steps,
)
from ..saved.models import Saved
from ..splitting.labelled_rows import LabelledRows
from ..splitting.planned import PlannedData


@dataclass(frozen=True)
class MemberColumns(Saved):
    """The columns that a member's recipe made, and their encoding as numbers."""

    attributes: tuple[Variable, ...]
    encoder: Encoder

    def __call__(self, table: Table) -> Matrix:
        return self.encoder(computed_columns(table, self.attributes))


def member_plan(
    planned: PlannedData,
    count: int,
    seed: int | None,
    *,
    with_gaps: bool = False,
    class_order: Array | None = None,
) -> MemberPlan:
    training = planned.training
    return MemberPlan(
        dense_if_small(training.table.X),
        _codes_by_name(planned.table.domain),
        training.target.strata,
        training.target.weights,
        planned.plan[training.rows],
        count,
        seed,
        with_gaps=with_gaps,
        class_order=class_order,
    )


class CommitteeData:
    """A table's training rows and a recipe, from which each member's data is made.

    Where it can, a member is just a mask over one matrix. Only steps and learners that need a
    Table get one for each member.
    """

    def __init__(
        self, planned: PlannedData, plan: MemberPlan, steps: Steps, base_learner: Learner | None
    ) -> None:
        self.planned, self.plan, self.base_learner = planned, plan, base_learner
        # Each sample is normalised by itself, so that is done once for all members.
        sample_steps, steps = split_off_sample_steps(steps)
        self.table = fit_recipe(sample_steps, planned.marked) if sample_steps else planned.marked
        self.steps = selection_first(steps, self.table)
        self.has_recipe = bool(sample_steps or steps)
        # A selector at the start chooses every member's columns in one go.
        self._selector = first_fixed_selector(self.steps)
        if self._selector is not None:
            self.steps = self.steps[1:]
        self._other_steps = (*sample_steps, *self.steps)

    @property
    def identity(self) -> Hashable:
        """Equal for two whose members have the same data. Its plan and steps must be kept alive."""
        selector = self._selector and (self._selector.score, *self._selector.counts)
        return self.plan, selector, id(self.base_learner), *map(id, self._other_steps)

    @property
    def needs_tables(self) -> bool:
        if self.base_learner is not None or self.steps:
            return True
        plain_numbers = not (
            sp.issparse(self.table.X) or layout_of(self.table.domain).categories.any()
        )
        return self.has_recipe and not (self._selector and plain_numbers)

    def members(self, numbers: range) -> list[MemberData]:
        if not self.has_recipe and not self.needs_tables:
            check_categories(self.table.domain)
            columns = MemberColumns(self.table.domain.attributes, self.plan.encoder)
            return [MemberData(self.plan, number, columns) for number in numbers]
        if self._selector is None:
            return [_MemberWithTable(self, number, None) for number in numbers]
        training = self.planned.training
        table = self.table if len(training.rows) == len(self.table) else self.table[training.rows]
        rows = LabelledRows.of(table.X, training.target)
        subsets = [self.plan.split(number).training for number in numbers]
        ranker, (count,) = self._selector.ranker(table.domain), self._selector.counts
        chosen = ranker.best_for_each(rows, subsets, count)
        if self.needs_tables:
            return [_MemberWithTable(self, *each) for each in zip(numbers, chosen, strict=True)]
        return self._reading_only(chosen, numbers, subsets, rows.matrix)

    def _reading_only(
        self, chosen: list[Array], numbers: range, subsets: list[Array], matrix: Array
    ) -> list[MemberData]:
        stack = np.array([matrix.take(columns, axis=1) for columns in chosen])
        masks = np.zeros(stack.shape[:2])
        for mask, subset in zip(masks, subsets, strict=True):
            mask[subset] = self.plan.weights[subset]
        attributes, members = self.table.domain.attributes, list[MemberData]()
        encoders = Encoder.of_each(stack, masks)
        for number, own, values, encoder in zip(numbers, chosen, stack, encoders, strict=True):
            columns = MemberColumns(tuple([attributes[at] for at in own.tolist()]), encoder)
            members.append(_MemberWithColumns(self.plan, number, columns, encoder(values)))
        return members

    def rows(self, training_rows: Array) -> Table:
        """With the plan in them, for any folds that a step or a member makes."""
        rows = self.planned.training.rows[training_rows]
        return checked_rows(self.table, self.planned.target, rows)


class _MemberWithOwnMatrix(MemberData):
    """Its columns are not those of the plan's matrix."""

    def best_columns(self) -> Array:
        matrix, rows, labels, weights = self.rows_among(self.split.training)
        own = LabelledRows(matrix[rows], labels, weights)
        return best_few_columns(own, [np.arange(len(rows))])[0]


class _MemberWithColumns(_MemberWithOwnMatrix):
    """`matrix` has all the plan's rows, in the columns that were selected on its own."""

    def __init__(
        self, plan: MemberPlan, member: int, columns: MemberColumns, matrix: Array
    ) -> None:
        super().__init__(plan, member, columns)
        self._matrix = matrix

    def rows_among(self, rows: Array) -> tuple[Matrix, Array, Array, Array]:
        return self._matrix, rows, self.plan.labels[rows], self.plan.weights[rows]

    @cached_property
    def held_out(self) -> Matrix:
        return self._matrix[self.split.test]


class _MemberWithTable(_MemberWithOwnMatrix):
    """It fits the recipe on a Table of its own rows, cut to its `chosen` columns if any."""

    def __init__(self, whole: CommitteeData, member: int, chosen: Array | None) -> None:
        table = whole.rows(whole.plan.split(member).training)
        with naming_failure(f"Member {member + 1}"):
            table = fit_recipe(
                whole.steps, table if chosen is None else keep_features(table, chosen)
            )
            check_finite(table.X, table.domain.attributes)
        matrix, categories = dense_if_small(table.X), _codes_by_name(table.domain)
        encoder = Encoder.of(matrix, row_weights(table), categories)
        super().__init__(whole.plan, member, MemberColumns(table.domain.attributes, encoder))
        self._whole, self._prepared = whole, table

    @cached_property
    def _prepared_rows(self) -> LabelledRows:
        table = self._prepared
        check_categories(table.domain)
        strata = self._whole.planned.classes.strata_of(
            read_classes(table, table.domain.class_var).codes
        )
        return LabelledRows(self.columns(table), self.plan.class_places(strata), row_weights(table))

    def rows_among(self, rows: Array) -> tuple[Matrix, Array, Array, Array]:
        matrix, labels, weights, _ = self._prepared_rows
        own = np.arange(len(labels))
        if rows is not self.split.training:  # the recipe may have repeated or dropped some
            own = own[np.isin(self._prepared.ids, self._whole.planned.training.table.ids[rows])]
        return matrix, own, labels[own], weights[own]

    @cached_property
    def _held_out_table(self) -> Table:
        return self._whole.rows(self.split.test)

    @cached_property
    def held_out(self) -> Matrix:
        return self.columns(self._held_out_table)

    def other_voter(self) -> FittedLearner | None:
        if self._whole.base_learner is None:
            return None
        with naming_failure(f"Member {self.member + 1}"):
            fitted = FittedLearner.of(self._whole.base_learner, self._prepared)
        if isinstance(fitted.model, VotingModel) and fitted.model.threshold:
            raise InputError(
                "A committee's members cannot have thresholds of their own. Link Committee to "
                "Threshold in CV, and not the other way round."
            )
        if isinstance(fitted.model, SingleModel):
            fitted.model.unbalanced = None  # it votes as balanced, and the committee undoes that
        return fitted

    def held_out_outputs(self, voter: Network | OtherVoter) -> Array:
        if isinstance(voter, Network):
            return voter.outputs(self.held_out)
        classes = self._whole.planned.classes.order[self.plan.class_order]
        return voter.outputs(self._held_out_table)[:, classes]


def _codes_by_name(domain: Domain) -> dict[int, Array]:
    """For each categorical column, its codes in the order of their names."""
    return {
        column: np.argsort(list(map(name_key, domain.attributes[column].values)), kind="stable")
        for column in np.flatnonzero(layout_of(domain).categories).tolist()
    }
