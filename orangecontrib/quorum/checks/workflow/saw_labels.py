"""A step that saw the labels of the rows that are then tested."""

from collections.abc import Iterator

from ...core.messages import counted
from ..canvas.case import Case, StepEffect
from ..canvas.rewiring import recipe_into_folds
from ..canvas.scores import Method, Score
from ..canvas.steps import CanvasStep, LearnedFrom
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade


def run(evaluation: Evaluation) -> Iterator[Finding]:
    case = evaluation.case
    for effect in case.effects:
        if effect.step.learned_from is LearnedFrom.LABELS and effect.rows != 0:
            yield Finding(
                Grade.RISK if evaluation.is_picture else Grade.LEAK,
                _evidence(case, effect),
                _cure(case.score, effect.step),
                blamed=[effect.step.node],
                rewiring=recipe_into_folds(effect.step.node, case.score),
            )
    evaluation.case_with_data()  # the links alone show only some of them


def _evidence(case: Case, effect: StepEffect) -> str:
    title = effect.step.node.title
    if effect.columns is None:
        return f"'{title}' {effect.step.did} by the {case.noun} of rows that are tested."
    used = "drawn" if case.score.method is Method.PICTURE else "tested"
    return (
        f"'{title}' {effect.step.did} by the {case.noun} of {effect.rows:,} of the "
        f"{len(case.tested_rows):,} {used} rows. "
        f"That shaped {counted(effect.columns, 'feature')} here."
    )


def _cure(score: Score, step: CanvasStep) -> str:
    if score.method is Method.PICTURE:
        return "Even noise would part by colour. Draw other rows, through Apply Domain."
    if not score.in_folds:
        return f"Split the rows first, and give '{step.node.title}' the training rows alone."
    if "preprocessor" in step.node.outputs:
        return f"Connect the raw data, and the Preprocessor output of '{step.node.title}'."
    if step.selects:
        return "Connect the raw data, and choose columns inside the folds with Select Features."
    return "Connect the raw data, and leave that step to the learner or its Preprocessor."


CHECK = Check(
    run=run,
    looks_for="steps that saw test labels",
    name="A step saw the labels of test rows",
    grades="Leak; a risk before a plot that is coloured by class",
    cause="Among many columns some fit any labels by luck, and a step that has seen the test "
    "rows finds them. This covers Rank, Select Features, selection in Preprocess, entropy "
    "discretization, PLS, FreeViz, LDA, a nomogram's or Correlations' features, "
    "silhouettes, and columns computed from the "
    "class. A Preprocessor link beside the data link does not help.",
    bad="File → Preprocess → (Preprocessed Data) Test and Score",
    good="File → Test and Score, with Preprocess → (Preprocessor) Test and Score",
    for_pictures=True,
)
