"""Training and test data that were prepared separately."""

from collections.abc import Iterator

from ....checks.canvas.case import Case
from ....checks.canvas.steps import Saw
from ....core.messages import counted
from ..findings import Finding, Grade, Rule


def check(case: Case) -> Iterator[Finding]:
    for reach in case.reaches:
        node = reach.step.node
        if reach.step.saw is Saw.FEATURES and reach.rows and case.only_before_test(node):
            only_fills = node.kind == "OWImpute" or reach.step.did == "fitted Impute"
            yield Finding(
                Grade.RISK if only_fills else Grade.LEAK,
                [node],
                f"'{node.title}' {reach.step.did} on the test rows, apart from training. "
                f"In {counted(reach.columns or 0, 'feature')}, a value no longer means what the "
                "model learned.",
                "Connect the raw test data. The model repeats its own preprocessing.",
            )


RULE = Rule(
    "Training and test data prepared separately",
    "Leak; a risk for imputing alone",
    "Each test row then depends on the other test rows, and is on another scale than the model's.",
    "Two Preprocess widgets, one for each file",
    "One Preprocess for the training file, and the test file raw",
    check,
)
