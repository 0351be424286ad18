"""Labels that an experiment showed to reach a score, through whatever widget."""

from collections.abc import Iterator

from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun


def run(evaluation: Evaluation) -> Iterator[Finding]:
    case = evaluation.case
    if (trace := case.canvas.traces.get(case.score.node)) is None or trace.gap:
        raise NotRun("that takes a run on shuffled labels, which Workflow Audit can make")
    if trace.evidence:
        cure = "Give that step the training rows alone, or do it inside the folds."
        blamed = trace.blamed or case.splitters()
        yield Finding(Grade.LEAK, trace.evidence, cure, blamed=blamed, is_a_symptom=trace.by_scores)


CHECK = Check(
    run=run,
    looks_for="labels that pass through any widget",
    name="The labels reach the score",
    grades="Leak",
    cause="What a model is given must not depend on the answers that it is tested on. Workflow "
    "Audit [tries that out](widgets/workflow-audit.md#test-with-shuffled-labels), so it needs no "
    "rule for the widget.",
    bad="A Python Script that keeps the best genes → Test and Score",
    good="Select Features → (Preprocessor) Test and Score",
)
