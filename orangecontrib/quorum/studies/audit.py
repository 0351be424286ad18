"""Workflow Audit: every check on every score of a workflow."""

from dataclasses import dataclass

import numpy as np
from Orange.data import DiscreteVariable, Domain, StringVariable, Table

from ..checks.canvas.case import CanvasView, Case
from ..checks.canvas.graph import Node, titles
from ..checks.canvas.scores import Method, Score, scores_in
from ..checks.checklist import CHECKS, Checklist, run_checks
from ..checks.evaluation import Evaluation
from ..checks.finding import Finding, Grade
from ..core.messages import counted
from ..core.progress import Progress, silent

QUESTIONS = (
    "Were columns chosen, rows removed or values corrected by eye, or before the file was saved?",
    "Will every feature be known at the moment when a new sample needs a call?",
    "Do rows share a patient, a family, a plate or a day that no column records?",
    "Did you try other settings or learners on these rows before this workflow?",
    "Will new samples come from the same kind of place, people and instrument?",
)
FINDING_COLUMNS = ["Score", "Grade", "Rule", "Widgets", "Evidence", "What to change"]


@dataclass(frozen=True)
class AuditedScore:
    score: Score
    checklist: Checklist

    @property
    def findings(self) -> list[Finding]:
        return self.checklist.findings

    @property
    def has_data(self) -> bool:
        return self.score.tested.table is not None

    @property
    def outcome(self) -> str:
        """What to say where there is no finding."""
        if self.findings:
            return ""
        return "nothing found" if self.has_data else "not checked in full"

    @property
    def caveats(self) -> list[str]:
        caveats = []
        if unknown := self.checklist.unknown_widgets:
            caveats.append(f"Unchecked: {titles(unknown)}. What happens there is not known.")
        if not self.has_data:
            caveats.append("No data reaches it, so only its links and settings were checked.")
        return [*caveats, self.checklist.coverage]


@dataclass(frozen=True)
class Audit:
    """The scores come worst first."""

    scores: list[AuditedScore]

    def count(self, grade: Grade) -> int:
        return sum(found.grade is grade for each in self.scores for found in each.findings)

    def summary(self) -> str:
        if not self.scores:
            return "There is no score in this workflow."
        scores = [each for each in self.scores if each.score.method is not Method.PICTURE]
        found = [
            counted(n, str(grade).lower()) for grade in reversed(Grade) if (n := self.count(grade))
        ]
        text = f"{counted(len(scores), 'score')}: {', '.join(found) or 'nothing found'}."
        if without_data := sum(not each.has_data for each in scores):
            text += f" Not checked in full, for want of data: {without_data:,}."
        return text

    def rows(self) -> list[list[str]]:
        return [
            [
                each.score.node.title,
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
            lines.append(": ".join(filter(None, [each.score.node.title, each.outcome])))
            for found in each.findings:
                lines.append(f"  {heading(found)} Look at {titles(found.blamed)}.")
                lines.append(f"    {found.evidence} {found.cure}")
            lines += [f"  {caveat}" for caveat in each.caveats]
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


def audit(nodes: list[Node], progress: Progress = silent) -> Audit:
    """A plot is listed only if there is something to say about it."""
    canvas, scores, audited = CanvasView(nodes, whole=True), list(scores_in(nodes)), []
    for place, score in enumerate(scores):
        progress(place / len(scores))
        checklist = run_checks(Evaluation.on_canvas(Case(score, canvas)))
        if checklist.findings or score.method is not Method.PICTURE:
            audited.append(AuditedScore(score, checklist))
    return Audit(sorted(audited, key=lambda each: -each.findings[0].grade if each.findings else 1))
