"""Every rule on every score of a workflow."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.data import DiscreteVariable, Domain, StringVariable, Table

from ..checks.canvas.case import Case, Memory
from ..checks.canvas.graph import Node, links_before, sources_of
from ..checks.canvas.scores import Method, Score, score_at, scores_in
from ..core.messages import Note, counted
from ..core.progress import Progress, silent
from ..diagnostics.audit.findings import Finding, Grade, Rule, titles
from ..diagnostics.audit.rules import RULES
from ..diagnostics.studies import CheckedLeakage, Study

CHECKED = "Checked: " + "; ".join(rule.name[0].lower() + rule.name[1:] for rule in RULES) + "."
QUESTIONS = (
    "Were columns chosen, rows removed or values corrected by eye, or before the file was saved?",
    "Will every feature be known at the moment when a new sample needs a call?",
    "Do rows share a patient, a family, a plate or a day that no column records?",
    "Did you try other settings or learners on these rows before this workflow?",
    "Will new samples come from the same kind of place, people and instrument?",
)


@dataclass(frozen=True)
class Verdict:
    """The findings on one score, worst first. `unchecked` are unknown widgets before it."""

    score: Score
    findings: list[tuple[Rule, Finding]]
    unchecked: list[Node]

    @property
    def grade(self) -> Grade | None:
        return self.findings[0][1].grade if self.findings else None

    @property
    def caveats(self) -> list[str]:
        caveats = []
        if self.unchecked:
            caveats.append(f"Unchecked: {titles(self.unchecked)}. What happens there is not known.")
        if self.score.tested.table is None:
            caveats.append("No data reaches it, so only its links and settings were checked.")
        return caveats


@dataclass(frozen=True)
class Audit:
    verdicts: list[Verdict]

    def count(self, grade: Grade) -> int:
        return sum(found.grade is grade for each in self.verdicts for _, found in each.findings)

    def summary(self) -> str:
        scores = sum(each.score.method is not Method.PICTURE for each in self.verdicts)
        if not self.verdicts:
            return "There is no score in this workflow."
        found = [
            counted(n, str(grade).lower()) for grade in reversed(Grade) if (n := self.count(grade))
        ]
        return f"{counted(scores, 'score')} checked: {', '.join(found) or 'nothing found'}."

    def rows(self) -> list[list[str]]:
        return [
            [
                each.score.node.title,
                str(found.grade),
                rule.name,
                _names(found),
                found.evidence,
                found.cure,
            ]
            for each in self.verdicts
            for rule, found in each.findings
        ]

    def lines(self) -> list[str]:
        lines = [self.summary()]
        for each in self.verdicts:
            lines.append(each.score.node.title + ": nothing found" * (not each.findings))
            for rule, found in each.findings:
                lines.append(f"  {found.grade}: {rule.name}. Look at {titles(found.blamed)}.")
                lines.append(f"    {found.evidence} {found.cure}")
            lines += [f"  {caveat}" for caveat in each.caveats]
        return lines

    def table(self) -> Table:
        grades, cells = (
            list(map(str, reversed(Grade))),
            np.array(self.rows(), object).reshape(-1, 6),
        )
        texts = [StringVariable(name) for name in COLUMNS if name != "Grade"]
        codes = np.array([grades.index(grade) for grade in cells[:, 1]], float).reshape(-1, 1)
        domain = Domain([DiscreteVariable("Grade", grades)], None, texts)
        table = Table.from_numpy(domain, codes, metas=np.delete(cells, 1, axis=1))
        table.name = "Findings"
        return table


COLUMNS = ["Score", "Grade", "Rule", "Widgets", "Evidence", "What to change"]


def _names(found: Finding) -> str:
    return ", ".join(node.title for node in found.blamed)


def _verdict(case: Case) -> Verdict:
    is_picture = case.score.method is Method.PICTURE
    rules = (rule for rule in RULES if rule.for_pictures or not is_picture)
    findings = [(rule, found) for rule in rules for found in rule.check(case)]
    before = sources_of(links_before(case.score.node.inputs))
    unchecked = [node for node in before if node.kind is None]
    return Verdict(case.score, sorted(findings, key=lambda pair: -pair[1].grade), unchecked)


def audit(nodes: list[Node], progress: Progress = silent) -> Audit:
    """A plot is listed only if there is something to say about it."""
    memory, scores, verdicts = Memory(nodes), list(scores_in(nodes)), []
    for place, score in enumerate(scores):
        progress(place / len(scores))
        verdict = _verdict(Case(score, memory))
        if verdict.findings or score.method is not Method.PICTURE:
            verdicts.append(verdict)
    return Audit(
        sorted(verdicts, key=lambda each: -1 - each.grade if each.grade is not None else 0)
    )


def with_upstream(study: Study[Any], node: Node | None) -> Study[Any]:
    """A study of one of our widgets, with what the rules find before that widget on the canvas."""
    if node is None or (score := score_at(node)) is None:
        return study
    case = Case(score, Memory([node, *sources_of(links_before(node.inputs))]))
    verdict = _verdict(case)
    notes = [
        Note(
            "canvas",
            f"{'This score leaks. ' * is_leak}{_named(found)}",
            found.grade > Grade.NOTE,
            is_leak,
        )
        for _, found in verdict.findings
        if not found.in_study
        for is_leak in [found.grade is Grade.LEAK]
    ]
    if unknown := [each for each in verdict.unchecked if each.inputs]:
        text = f"What happens in {titles(unknown)} is not known, and was not checked for leaks."
        notes.append(Note("unchecked", text, warning=False))
    # A table's traces only hint at the steps that the canvas shows.
    notes += [note for note in study.notes if note.topic != "traces" or not case.reaches]
    result = study.result
    if isinstance(result, CheckedLeakage):
        result = replace(result, notes=notes)
    return replace(study, result=result, notes=notes)


def _named(found: Finding) -> str:
    unnamed = [node for node in found.blamed if f"'{node.title}'" not in found.evidence]
    return f"{found.evidence}{f' Look at {titles(unnamed)}.' * bool(unnamed)} {found.cure}"
