"""A model's predictions as a feature."""

from collections.abc import Iterator

from ....checks.canvas.case import Case
from ....checks.canvas.steps import Saw
from ....core.messages import counted
from ..findings import Finding, Grade, Rule


def check(case: Case) -> Iterator[Finding]:
    for reach in case.reaches:
        saw, node = reach.step.saw, reach.step.node
        if reach.rows and reach.columns and saw in (Saw.OWN_CALLS, Saw.HELD_OUT_CALLS):
            held_out = saw is Saw.HELD_OUT_CALLS
            model = "models that learned from other tested rows" if held_out else "a model that"
            yield Finding(
                Grade.RISK if held_out else Grade.LEAK,
                [node],
                f"The features include {counted(reach.columns, 'column')} of predictions from "
                f"'{node.title}', made by {model}"
                + ("." if held_out else f" was trained on {reach.rows:,} of the tested rows."),
                "Remove those features, and join the learners with Stacking.",
            )


RULE = Rule(
    "Predictions as a feature",
    "Leak; a risk if they were cross-validated",
    "A model's calls on its own training rows are nearly a copy of the class.",
    "Tree → Predictions → Select Columns, which makes the calls a feature → Test and Score",
    "Tree's Learner → Stacking → Test and Score",
    check,
)
