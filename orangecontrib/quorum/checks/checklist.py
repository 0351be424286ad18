"""The one list of checks, and what came of running it on a score."""

from collections import defaultdict
from dataclasses import dataclass, replace
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from . import table, workflow
from .canvas.graph import Node
from .evaluation import Evaluation
from .finding import Check, Finding, Grade, NotRun

ALWAYS_UNSEEN = "choices made by eye or outside Orange"


def _checks_in(package: ModuleType) -> dict[str, Check]:
    names = sorted(module.name for module in iter_modules(package.__path__))
    return {name: import_module(f"{package.__name__}.{name}").CHECK for name in names}


# Each file in the two folders holds one check, and its name is the topic of its findings.
TABLE_CHECKS, WORKFLOW_CHECKS = _checks_in(table), _checks_in(workflow)
CHECKS = TABLE_CHECKS | WORKFLOW_CHECKS


@dataclass(frozen=True)
class Checklist:
    """`not_run` gives the reason for each check, by topic, that did not run in full.

    `unknown_widgets` lie before the score, and no check knows what they do.
    """

    findings: list[Finding]
    ran: list[str]
    not_run: dict[str, str]
    unknown_widgets: list[Node]

    @property
    def grade(self) -> Grade | None:
        return max((finding.grade for finding in self.findings), default=None)

    @property
    def coverage(self) -> str:
        """What was checked on this data, and what was not, with the reasons."""
        by_reason = defaultdict(list)
        for topic, reason in self.not_run.items():
            by_reason[reason].append(CHECKS[topic].looks_for)
        skipped = [f"{', '.join(names)} ({reason})" for reason, names in by_reason.items()]
        checked = ", ".join(CHECKS[topic].looks_for for topic in self.ran) or "nothing"
        return f"Checked: {checked}. Not checked: {'; '.join([*skipped, ALWAYS_UNSEEN])}."


def run_checks(evaluation: Evaluation) -> Checklist:
    findings, ran, not_run = [], [], {}
    for topic, check in CHECKS.items():
        if evaluation.is_picture and not check.for_pictures:
            continue
        try:
            for finding in check.run(evaluation):
                findings.append(replace(finding, topic=topic))
        except NotRun as reason:
            not_run[topic] = str(reason)
        else:
            ran.append(topic)
    findings = _one_for_each_mistake(findings)
    return Checklist(findings, ran, not_run, evaluation.origins.unknown_widgets())


def _one_for_each_mistake(findings: list[Finding]) -> list[Finding]:
    """Worst first. A widget that leaks also leaves signs in the table, which then add nothing."""
    kept: list[Finding] = []
    explained: set[Node] = set()
    if any(finding.grade is Grade.LEAK and not finding.is_a_symptom for finding in findings):
        findings = [finding for finding in findings if not finding.is_a_symptom]
    for finding in sorted(findings, key=_precedence):
        is_explained = bool(finding.blamed) and finding.blamed[0] in explained
        if not is_explained:
            kept.append(finding)
        if finding.grade is Grade.LEAK and finding.topic in WORKFLOW_CHECKS:
            explained.update(node for node in finding.blamed if node.links_out and node.inputs)
    return kept


def _precedence(finding: Finding) -> tuple[int, bool, bool]:
    """A rule can say more about its mistake than an experiment can."""
    return -finding.grade, finding.topic not in WORKFLOW_CHECKS, finding.topic == "traced_labels"
