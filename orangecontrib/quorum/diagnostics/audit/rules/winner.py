"""A winner that is picked on the rows that score it."""

from collections.abc import Iterator

from ....checks.canvas.case import Case
from ....checks.canvas.scores import scores_in
from ..findings import Finding, Grade, Rule

MANY = 4


def check(case: Case) -> Iterator[Finding]:
    score, node = case.score, case.score.node
    if node.kind == "OWParameterFitter":
        evidence = f"'{node.title}' tries many settings on the rows that score them."
        yield Finding(Grade.RISK, [node], evidence, "Choose the setting with Choose in CV.")
        return
    comparing = ("OWTestAndScore", "OWPredictions", "OWCrossValidate", "OWClassify")
    alike = [
        other
        for other in scores_in(case.memory.nodes)
        if other.node.kind in comparing
        and (other.tested.source, other.tested.output) == (score.tested.source, score.tested.output)
    ]
    tried = {link.source for other in alike for link in other.learners}
    corrected = node.kind == "OWCrossValidate" and len(score.learners) == len(tried)
    if node.kind in comparing and len(tried) > 1 and not corrected:
        yield Finding(
            Grade.RISK if len(tried) >= MANY else Grade.NOTE,
            [other.node for other in alike if other.learners],
            f"{len(tried)} learners are scored on the same rows. The best score is partly luck.",
            "Link them all to one Cross-Validate, which corrects the winner's score.",
            in_study=True,
        )


RULE = Rule(
    "A winner picked on the rows that score it",
    "Risk; a note for two or three learners",
    "The best of many scores is too good, even on noise.",
    "Eight learners → Test and Score, and the best one reported",
    "The same learners → Cross-Validate, or → Choose in CV → Test and Score",
    check,
)
