"""A step that saw the test rows' features, but not their labels."""

from collections.abc import Iterator

from ....checks.canvas.case import Case
from ....checks.canvas.rewiring import recipe_into_folds
from ....checks.canvas.steps import Saw
from ..findings import Finding, Grade, Rule


def check(case: Case) -> Iterator[Finding]:
    worse = {reach.step.node for reach in case.reaches if reach.step.saw is Saw.LABELS}
    for reach in case.reaches:
        node = reach.step.node
        if reach.step.saw is not Saw.FEATURES or not reach.rows:
            continue
        if node not in worse and not case.only_before_test(node):
            yield Finding(
                Grade.NOTE,
                [node],
                f"'{node.title}' {reach.step.did} with {reach.rows:,} of the tested rows, but "
                "without their class. That is usually mild.",
                "To be strict, connect the raw data, and the step as a Preprocessor.",
                recipe_into_folds(node, case.score),
            )


RULE = Rule(
    "A step saw the features of test rows",
    "Note",
    "Scaling, imputing, PCA, embeddings and clusters use no labels, so they seldom move a score.",
    "File → PCA → Test and Score",
    "Preprocess, with a PCA step → (Preprocessor) Test and Score",
    check,
)
