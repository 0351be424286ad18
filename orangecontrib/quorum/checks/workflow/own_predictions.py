"""A model's predictions as a feature."""

from collections.abc import Iterator

from ...core.messages import counted
from ..canvas.steps import LearnedFrom
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade


def run(evaluation: Evaluation) -> Iterator[Finding]:
    for effect in evaluation.case_with_data().effects:
        if not (effect.rows and effect.columns):
            continue
        if effect.step.learned_from is LearnedFrom.OWN_CALLS:
            grade, maker = (
                Grade.LEAK,
                f"a model that was trained on {effect.rows:,} of the tested rows",
            )
        elif effect.step.learned_from is LearnedFrom.HELD_OUT_CALLS:
            grade, maker = Grade.RISK, "models that learned from other tested rows"
        else:
            continue
        yield Finding(
            grade,
            f"The features include {counted(effect.columns, 'column')} of predictions from "
            f"'{effect.step.node.title}', made by {maker}.",
            "Remove those features, and join the learners with Stacking.",
            blamed=[effect.step.node],
        )


CHECK = Check(
    run=run,
    looks_for="predictions as features",
    name="Predictions as a feature",
    grades="Leak; a risk if they were cross-validated",
    cause="A model's calls on its own training rows are nearly a copy of the class.",
    bad="Tree → Predictions → Select Columns, which makes the calls a feature → Test and Score",
    good="Tree's Learner → Stacking → Test and Score",
)
