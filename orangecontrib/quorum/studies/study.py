"""What all studies share: their options, and the checks that go with every result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from Orange.base import Learner
from Orange.data import Table

from ..checks.canvas.case import Case
from ..checks.canvas.graph import Node, titles
from ..checks.checklist import Checklist, run_checks
from ..checks.evaluation import Evaluation, Measure
from ..checks.finding import Finding, Grade, OtherScore
from ..core.progress import Progress, part_progress, silent
from ..data.requirements import check_can_learn
from ..splitting.choices import SplitChoices
from ..splitting.planned import PlannedData, plan_for_learning
from .remarks import plan_remarks

NO_VERDICT = (
    "There is no verdict, because the data leaks already. Mend what the warning names; until "
    "then, no score here says how a model will do on new samples."
)


@dataclass(frozen=True, kw_only=True)
class Options:
    """`folds=None` leaves out one unit at a time. `node` is the widget, if it is on a canvas."""

    split: SplitChoices = field(default_factory=SplitChoices)
    folds: int | None = 10
    seed: int | None = 0
    n_jobs: int | None = None
    progress: Progress = silent
    node: Node | None = None

    def plan(self, data: Table, *learners: Learner) -> PlannedData:
        for learner in learners:
            check_can_learn(learner, data)
        return plan_for_learning(data, self.split.around(*learners))

    def stopped_at(self, share: float) -> "Options":
        """For extra work that can be cancelled, but leaves the progress bar where it is."""
        return replace(self, progress=part_progress(self.progress, share, share))


@dataclass(frozen=True, kw_only=True)
class Study:
    """A result with the plan that it followed, the checks on it, and `remarks` that explain it."""

    planned: PlannedData
    checklist: Checklist
    remarks: list[Finding]

    @property
    def findings(self) -> list[Finding]:
        return [*self.checklist.findings, *self.remarks]

    @property
    def leaks(self) -> bool:
        """If so, no score of this study says how a model will do on new samples."""
        return self.checklist.grade is Grade.LEAK

    @property
    def other_scores(self) -> list[OtherScore]:
        return list(dict.fromkeys(each.other_score for each in self.findings if each.other_score))


def checked(
    planned: PlannedData,
    learners: Sequence[Learner],
    options: Options,
    measure: Measure | None,
    remarks: Iterable[Finding] = (),
) -> dict[str, Any]:
    """The fields that every `Study` has."""
    checklist = run_checks(Evaluation(planned, Case.before(options.node), learners, measure))
    remarks = [*plan_remarks(planned), *remarks]
    if unknown := [node for node in checklist.unknown_widgets if node.inputs]:
        text = f"What happens in {titles(unknown)} is not known, and was not checked for leaks."
        remarks.append(Finding.note("unchecked", text))
    return {"planned": planned, "checklist": checklist, "remarks": remarks}
