"""A step that saw the test rows' features, but not their labels."""

from collections.abc import Iterator

from ..canvas.rewiring import recipe_into_folds
from ..canvas.steps import LearnedFrom
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade


def run(evaluation: Evaluation) -> Iterator[Finding]:
    case = evaluation.case_with_data()
    worse = {e.step.node for e in case.effects if e.step.learned_from is LearnedFrom.LABELS}
    for effect in case.effects:
        node = effect.step.node
        if effect.step.learned_from is not LearnedFrom.FEATURES or not effect.rows:
            continue
        if node not in worse and not case.is_only_before_the_test(node):
            yield Finding(
                Grade.NOTE,
                f"'{node.title}' {effect.step.did} with {effect.rows:,} of the tested rows, but "
                f"without their {case.noun}. That is usually mild.",
                "To be strict, connect the raw data, and the step as a Preprocessor.",
                blamed=[node],
                rewiring=recipe_into_folds(node, case.score),
            )


CHECK = Check(
    run=run,
    looks_for="steps that saw test features",
    name="A step saw the features of test rows",
    grades="Note",
    cause="Scaling, imputing, PCA, embeddings and clusters use no labels, so they seldom "
    "move a score.",
    bad="File → PCA → Test and Score",
    good="Preprocess, with a PCA step → (Preprocessor) Test and Score",
)
