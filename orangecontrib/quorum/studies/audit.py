"""Workflow Audit: every check on every score of a workflow."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from Orange.data import DiscreteVariable, Domain, StringVariable, Table

from ..checks.canvas.case import CanvasView, Case, Trace
from ..checks.canvas.gaps import gaps_in
from ..checks.canvas.graph import Gap, Node, titles
from ..checks.canvas.scores import Method, Score, scores_in, unfinished
from ..checks.checklist import CHECKS, TABLE_CHECKS, run_checks
from ..checks.evaluation import Evaluation
from ..checks.finding import Finding, Grade, NotRun
from ..core.messages import InputError, counted
from ..core.progress import Progress, silent
from ..data.requirements import target_problem
from ..data.training import check_target_varies

QUESTIONS = (
    "Were columns chosen, rows removed or values corrected by eye, or before the file was saved?",
    "Will every feature be known at the moment when a new sample needs a call?",
    "Do rows share a patient, a family, a plate or a day that no column records?",
    "Did you try other settings or learners on these rows before this workflow?",
    "Will new samples come from the same kind of place, people and instrument?",
)
FINDING_COLUMNS = ["Score", "Grade", "Rule", "Widgets", "Evidence", "What to change"]


class Verdict(StrEnum):
    """The worst comes first."""

    LEAK = "leak"
    NOT_CHECKED = "not checked"
    CLEAR = "clear"


@dataclass(frozen=True)
class AuditedScore:
    """`gaps` say why it was not checked in full. A plot is no score, and has no verdict to count.

    `findings` are its own. Those that it shares with an earlier score are `repeated`.
    """

    node: Node
    findings: list[Finding]
    gaps: list[Gap]
    coverage: str = ""
    repeated: Sequence[Finding] = ()
    is_picture: bool = False

    @property
    def all_findings(self) -> list[Finding]:
        return sorted([*self.findings, *self.repeated], key=lambda finding: -finding.grade)

    @property
    def verdict(self) -> Verdict:
        if any(finding.grade is Grade.LEAK for finding in self.all_findings):
            return Verdict.LEAK
        return Verdict.NOT_CHECKED if self.gaps else Verdict.CLEAR

    @property
    def outcome(self) -> str:
        """What stands after its title."""
        if self.is_picture:
            return "a plot"
        risks = sum(finding.grade is Grade.RISK for finding in self.all_findings)
        has_risks = risks and self.verdict is Verdict.CLEAR
        return f"clear, apart from {counted(risks, 'risk')}" if has_risks else self.verdict

    @property
    def caveats(self) -> list[str]:
        """What to say besides its own findings."""
        same = (
            f"{heading(each)} It is the one above, at {titles(each.blamed)}."
            for each in self.repeated
        )
        return [*same, *(" ".join(filter(None, gap)) for gap in self.gaps)]


@dataclass(frozen=True)
class Audit:
    """The scores come worst first."""

    scores: list[AuditedScore]

    @property
    def verdicts(self) -> list[Verdict]:
        return [each.verdict for each in self.scores if not each.is_picture]

    def count(self, grade: Grade) -> int:
        """Of the mistakes, however many scores each spoils."""
        return sum(found.grade is grade for each in self.scores for found in each.findings)

    def summary(self) -> str:
        if not (verdicts := self.verdicts):
            return "There is no score in this workflow."
        words = {Verdict.LEAK: "leaked"}
        told = [f"{n:,} {words.get(each, each)}" for each in Verdict if (n := verdicts.count(each))]
        found = [
            counted(n, str(grade).lower()) for grade in reversed(Grade) if (n := self.count(grade))
        ]
        ending = f" Found: {', '.join(found)}." if found else ""
        return f"{counted(len(verdicts), 'score')}: {', '.join(told)}.{ending}"

    def rows(self) -> list[list[str]]:
        """A row for each mistake."""
        return [
            [
                ", ".join(
                    other.node.title
                    for other in self.scores
                    if any(found is one for one in other.all_findings)
                ),
                str(found.grade),
                CHECKS[found.topic].name,
                ", ".join(node.title for node in found.blamed),
                found.evidence,
                found.cure,
            ]
            for each in self.scores
            for found in each.findings
        ]

    def lines(self) -> list[str]:
        lines = [self.summary()]
        for each in self.scores:
            lines.append(f"{each.node.title}: {each.outcome}")
            for found in each.findings:
                lines.append(f"  {heading(found)} Look at {titles(found.blamed)}.")
                lines.append(f"    {found.evidence} {found.cure}")
            lines += [f"  {text}" for text in (*each.caveats, each.coverage) if text]
        return lines

    def table(self) -> Table:
        grades, cells = (
            list(map(str, reversed(Grade))),
            np.array(self.rows(), object).reshape(-1, 6),
        )
        score, grade, *others = FINDING_COLUMNS
        codes = np.array([grades.index(each) for each in cells[:, 1]], float).reshape(-1, 1)
        texts = list(map(StringVariable, [score, *others]))
        domain = Domain([DiscreteVariable(grade, grades)], None, texts)
        table = Table.from_numpy(domain, codes, metas=np.delete(cells, 1, axis=1))
        table.name = "Findings"
        return table


def heading(finding: Finding) -> str:
    return f"{finding.grade}: {CHECKS[finding.topic].name}."


def audit(
    nodes: list[Node],
    progress: Progress = silent,
    traces: Mapping[Node, Trace] | None = None,
    among: list[Node] | None = None,
) -> Audit:
    """Of all the scores, or those `among` some widgets. A plot is listed only with a finding."""
    canvas, among = CanvasView(nodes, whole=True, traces=traces), nodes if among is None else among
    scores = list(scores_in(among))
    audited = [AuditedScore(node, [], [gap]) for node in among if (gap := unfinished(node))]
    first: dict[Hashable, Finding] = {}
    # A mistake is told where it is worst, which is at a score and not at a plot.
    for place, score in enumerate(sorted(scores, key=lambda each: each.method is Method.PICTURE)):
        progress(place / len(scores))
        evaluation = Evaluation.on_canvas(case := Case(score, canvas))
        checklist, is_picture = run_checks(evaluation), score.method is Method.PICTURE
        pairs = [(one, first.setdefault(_mistake(one, score), one)) for one in checklist.findings]
        own = [one for one, told in pairs if one is told]
        if is_picture:
            audited += [AuditedScore(score.node, own, [], is_picture=True)] if own else []
            continue
        gaps = gaps_in(case) or list(_unusable(evaluation))
        if checklist.grade is Grade.LEAK:  # what else is in doubt can wait until that is mended
            gaps = [gap for gap in gaps if any(gap is node.obstacle for node in nodes)]
        repeated = [told for one, told in pairs if one is not told]
        audited.append(AuditedScore(score.node, own, gaps, checklist.coverage, repeated))
    return Audit(
        sorted(audited, key=lambda each: (each.is_picture, [*Verdict].index(each.verdict)))
    )


def _mistake(finding: Finding, score: Score) -> Hashable:
    """Equal for findings that one change would mend."""
    blamed = tuple(node for node in finding.blamed if node is not score.node)
    if finding.is_about_the_tested_link or not blamed:
        return finding.topic, finding.grade, score.tested.source, score.tested.output
    is_about_a_column = finding.topic in TABLE_CHECKS and not finding.blamed[0].inputs
    return finding.topic, blamed, finding.evidence if is_about_a_column else None


def _unusable(evaluation: Evaluation) -> Iterator[Gap]:
    """Data that reaches a score, but that the checks can do nothing with."""
    try:
        if problem := target_problem(evaluation.rows.domain):
            yield Gap("There is no score, for want of one target.", problem)
        else:
            check_target_varies(evaluation.planned.target)
    except (NotRun, InputError) as error:
        yield Gap(f"Its data could not be checked. {str(error).rstrip('.')}.", "")
