"""A winner that is picked on the rows that score it."""

from collections.abc import Iterator

from ..canvas.scores import scores_in
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun

# With fewer learners, the winner's luck is too small to mention. By judgement.
LEARNERS_FOR_A_RISK = 4
COMPARING = ("OWTestAndScore", "OWPredictions", "OWCrossValidate", "OWClassify")


def run(evaluation: Evaluation) -> Iterator[Finding]:
    case = evaluation.case
    if not case.canvas.whole:
        raise NotRun("only Workflow Audit sees the whole canvas")
    score, node = case.score, case.score.node
    if node.kind == "OWParameterFitter":
        evidence = f"'{node.title}' tries many settings on the rows that score them."
        yield Finding(Grade.RISK, evidence, "Choose the setting with Choose in CV.", blamed=[node])
        return
    alike = [
        other
        for other in scores_in(case.canvas.nodes)
        if other.node.kind in COMPARING
        and (other.tested.source, other.tested.output) == (score.tested.source, score.tested.output)
    ]
    tried = {link.source for other in alike for link in other.learners}
    corrected = node.kind == "OWCrossValidate" and len(score.learners) == len(tried)
    if node.kind in COMPARING and len(tried) >= LEARNERS_FOR_A_RISK and not corrected:
        yield Finding(
            Grade.RISK,
            f"{len(tried)} learners are scored on the same rows. The best score is partly luck.",
            "Link them all to one Cross-Validate, which corrects the winner's score.",
            blamed=[other.node for other in alike if other.learners],
            is_about_the_tested_link=True,
        )


CHECK = Check(
    run=run,
    looks_for="a lucky winner",
    name="A winner picked on the rows that score it",
    grades="Risk, from four learners up",
    cause="The best of many scores is too good, even on noise.",
    bad="Eight learners → Test and Score, and the best one reported",
    good="The same learners → Cross-Validate, or → Choose in CV → Test and Score",
)
