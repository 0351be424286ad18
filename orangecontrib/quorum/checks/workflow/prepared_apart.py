"""Training and test data that were prepared separately."""

from collections.abc import Iterator

from ...core.messages import counted
from ..canvas.steps import LearnedFrom
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun


def run(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.in_folds:
        return
    case = evaluation.case_with_data()
    if not case.score.trained:
        raise NotRun("the training rows are not on the canvas")
    for effect in case.effects:
        step = effect.step
        saw_features = step.learned_from is LearnedFrom.FEATURES and effect.rows
        if saw_features and case.is_only_before_the_test(step.node):
            yield Finding(
                Grade.RISK if step.only_fills_gaps else Grade.LEAK,
                f"'{step.node.title}' {step.did} on the test rows, apart from training. "
                f"In {counted(effect.columns or 0, 'feature')}, a value no longer means what the "
                "model learned.",
                "Connect the raw test data. The model repeats its own preprocessing.",
                blamed=[step.node],
            )


CHECK = Check(
    run=run,
    looks_for="test data prepared apart",
    name="Training and test data prepared separately",
    grades="Leak; a risk for imputing alone",
    cause="Each test row then depends on the other test rows, and is on another scale than "
    "the model's.",
    bad="Two Preprocess widgets, one for each file",
    good="One Preprocess for the training file, and the test file raw",
)
