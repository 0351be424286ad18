"""What a check looks at: the rows behind one score, how they are split, and what came before."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..core.arrays import Array, first_rows
from ..core.memo import Memo
from ..core.messages import InputError
from ..data.tables import without_weights
from ..data.target import Target
from ..learners.preprocess_in_cv import PreprocessInCV
from ..scores.headline import Headline
from ..splitting.choices import SplitChoices
from ..splitting.descriptors import Descriptor
from ..splitting.plan import TRIAL_FOLDS
from ..splitting.planned import PlannedData, plan_data
from .canvas.case import Case, Origins
from .canvas.scores import Method
from .finding import NotRun, OtherScore

# The held-out score under a plan.
Measure = Callable[[PlannedData], Headline]

NO_DATA = "no data reaches the score"


@dataclass(frozen=True)
class OtherSplit:
    """What another split of the same rows gives. `obstacle` says why there is none, if so."""

    score: OtherScore | None = None
    own: Headline | None = None
    obstacle: str = ""

    @property
    def comparison(self) -> str:
        """A sentence with a space before it, or nothing where no score was measured."""
        if self.score is None or self.own is None:
            return ""
        return (
            f" Held-out {self.own.metric.name} is {self.score.headline} {self.score.label}, "
            f"against {self.own} as set here."
        )

    @property
    def gap(self) -> float:
        """How far the two scores lie apart; 0 where either is lacking."""
        if self.score is None or self.own is None:
            return 0.0
        return abs((self.score.headline.value or 0) - (self.own.value or 0))


class Evaluation:
    """One score, whether it is made in a script, in one of our widgets or in one of Orange's.

    `own` is the plan, where one of our studies makes the split; `measure` then tries other plans.
    `case` is the score on its canvas, if it has one. Whatever a check asks for and cannot have
    raises `NotRun`, so no check is taken for clear without having looked.
    """

    def __init__(
        self,
        own: PlannedData | None,
        case: Case | None,
        learners: Sequence[Learner] = (),
        measure: Measure | None = None,
        failure: str = "",
    ) -> None:
        self.own, self.learners, self._case = own, learners, case
        self._measure, self._failure = measure, failure
        self.origins = case or Origins()
        self.memo = case.canvas.memo if case else Memo()

    @classmethod
    def on_canvas(cls, case: Case) -> "Evaluation":
        """From the links and settings alone, as the audit sees a score."""
        learners = [link.value for link in case.score.learners if isinstance(link.value, Learner)]
        if isinstance(sent := case.score.node.outputs.get("learner"), Learner):
            learners = [sent]
        elif recipe := case.score.node.input("preprocessor"):
            learners = [PreprocessInCV(learner, recipe.value) for learner in learners]
        if case.score.method is not Method.PLANNED_FOLDS or case.table is None:
            return cls(None, case, learners)
        try:
            choices = case.score.node.facts.get("split_choices", SplitChoices()).around(*learners)
            return cls(_plan(case.canvas.memo, case.table, choices), case, learners)
        except (InputError, NotRun) as error:
            return cls(None, case, learners, failure=_as_reason(error))

    @property
    def case(self) -> Case:
        if self._case is None:
            raise NotRun("there is no canvas to look at")
        return self._case

    def case_with_data(self) -> Case:
        if self.case.table is None:
            raise NotRun(NO_DATA)
        return self.case

    @property
    def is_picture(self) -> bool:
        return self._case is not None and self._case.score.method is Method.PICTURE

    @property
    def in_folds(self) -> bool:
        """Whether the tested rows also train, each for the others."""
        return self.own is not None or self.case.score.in_folds

    @cached_property
    def rows(self) -> Table:
        """The tested rows, and then any other rows that train."""
        if self.own is not None:
            return self.own.samples
        if self._failure:
            raise NotRun(self._failure)
        pooled = self.case_with_data().pooled
        return self._unweighted(pooled)  # Orange splits rows, whatever their weights count

    @property
    def tested_count(self) -> int:
        return len(self.rows) if self.in_folds else len(self.case.tested_rows)

    @property
    def ids(self) -> Array:
        """Orange's ids of the rows, which lead back to the files."""
        return np.asarray(self.own.source.ids[self.own.source_rows] if self.own else self.rows.ids)

    @property
    def choices(self) -> SplitChoices:
        return self.own.choices if self.own else self._automatic

    @cached_property
    def _automatic(self) -> SplitChoices:
        """What the user has replied in any widget holds for every score."""
        nodes = self._case.canvas.nodes if self._case else []
        known = [self.own.choices] if self.own else [n.facts.get("split_choices") for n in nodes]
        return SplitChoices(replies=tuple(r for each in known if each for r in each.replies))

    @property
    def planned(self) -> PlannedData:
        """The rows with their target: under their own plan, or else under Automatic's."""
        return self.own or _plan(self.memo, self.rows, self._automatic)

    @property
    def target(self) -> Target:
        """That of the plan's training rows."""
        target = self.planned.training.target
        if target.values.min() == target.values.max():
            raise NotRun("there is no target, or it never varies")
        return target

    @cached_property
    def sides(self) -> Array:
        """For each of the rows a number. Rows that share one are never on different sides."""
        if self.own is not None:
            return self.own.plan.units
        rows, score = np.arange(len(self.rows)), self.case.score
        if score.method is Method.GIVEN_ROWS:
            if not self.case.has_training_rows:
                raise NotRun("the training rows are not on the canvas, or have other columns")
            return np.asarray(rows >= self.tested_count, int)
        if score.method is Method.FOLDS_BY_FEATURE:
            return Descriptor.named(self.rows, score.node.facts["fold_feature"], "fold").groups
        return rows

    def tested_with_a_relative_in_training(self, units: Array) -> int:
        """How many tested rows have a row of their unit on the training side. NaN is no unit."""
        units, sides = first_rows(units), first_rows(self.sides)
        split_up = np.isin(units, units[sides != sides[units]])
        return int(split_up[: self.tested_count].sum())

    def plan_under(self, choices: SplitChoices) -> PlannedData:
        """The same rows, one for one, under other choices."""
        if choices == self.choices:
            return self.planned
        return _plan(self.memo, self._unweighted(self.rows), choices)

    def plans_under(self, choices: SplitChoices) -> Iterator[tuple[PlannedData, Array]]:
        """That plan, and then Automatic's for the files, which may have had more columns.

        Each comes with every row's place in it, or -1.
        """
        yield self.plan_under(choices), np.arange(len(self.rows))
        ids = self.ids
        for file in self.origins.files():
            order = np.argsort(file.ids, kind="stable")
            places = order[file.ids[order].searchsorted(ids) % len(order)]
            places = np.where(file.ids[places] == ids, places, -1)
            if (places >= 0).any():
                yield _plan(self.memo, self._unweighted(file), self._automatic), places

    def other_split(self, label: str, choices: SplitChoices) -> OtherSplit:
        """`label` completes "Held-out, ...". Only our own studies can measure a score."""
        source = self.own.source if self.own else self.rows
        try:
            other = self.memo.once((id(source), choices), partial(plan_data, source, choices))
            other.folds(TRIAL_FOLDS, seed=0)
            if self._measure is None or self.own is None:
                return OtherSplit()
            score, own = self._measured(other), self._measured(self.own)
        except InputError as error:
            return OtherSplit(obstacle=str(error))
        return OtherSplit(
            None if score.value is None else OtherScore(label, score),
            None if own.value is None else own,
        )

    def _measured(self, planned: PlannedData) -> Headline:
        assert self._measure is not None
        return self.memo.once(("headline", planned), partial(self._measure, planned))

    def _unweighted(self, table: Table) -> Table:
        if not table.has_weights():
            return table
        # The table is kept with its copy, so that no other can get its id.
        pair = self.memo.once(("unweighted", id(table)), lambda: (table, without_weights(table)))
        return pair[1]


def _plan(memo: Memo, table: Table, choices: SplitChoices) -> PlannedData:
    try:
        return memo.once((id(table), choices), partial(plan_data, table, choices))
    except InputError as error:
        raise NotRun(_as_reason(error)) from error


def _as_reason(error: Exception) -> str:
    return str(error).removesuffix(".")
