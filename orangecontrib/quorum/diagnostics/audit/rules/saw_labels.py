"""A step that saw the labels of the rows that are then tested."""

from collections.abc import Iterator

from ....checks.canvas.case import Case
from ....checks.canvas.rewiring import recipe_into_folds
from ....checks.canvas.scores import Method
from ....checks.canvas.steps import Saw
from ....core.messages import counted
from ....data.provenance import selected_on
from ..findings import Finding, Grade, Rule


def check(case: Case) -> Iterator[Finding]:
    score, is_picture = case.score, case.score.method is Method.PICTURE
    for reach in case.reaches:
        node = reach.step.node
        if reach.step.saw is not Saw.LABELS or reach.rows == 0:
            continue
        if reach.columns is None:
            evidence = f"'{node.title}' chooses columns by the class of the rows that are tested."
        else:
            evidence = (
                f"'{node.title}' {reach.step.did} by the class of {reach.rows:,} of the "
                f"{len(case.tested_rows):,} {'drawn' if is_picture else 'tested'} rows. That "
                f"shaped {counted(reach.columns, 'feature')} here."
            )
        if is_picture:
            cure = "Even noise would part by colour. Draw other rows, through Apply Domain."
        elif not score.in_folds:
            cure = f"Split the rows first, and give '{node.title}' the training rows alone."
        elif "preprocessor" in node.outputs:
            cure = f"Connect the raw data, and the Preprocessor output of '{node.title}'."
        elif reach.step.selects:
            cure = "Connect the raw data, and choose columns inside the folds with Select Features."
        else:
            cure = "Connect the raw data, and leave that step to the learner or its Preprocessor."
        grade = Grade.RISK if is_picture else Grade.LEAK
        yield Finding(grade, [node], evidence, cure, recipe_into_folds(node, score))
    if case.table is not None and isinstance(rows := selected_on(case.table), str):
        yield Finding(
            Grade.RISK if is_picture else Grade.LEAK,
            case.where_first(lambda link: isinstance(selected_on(link.table), str)),
            f"Before this table was saved, its columns were chosen on {rows}.",
            "Load the table with all its columns, and select inside the folds.",
            in_study=True,
        )


RULE = Rule(
    "A step saw the labels of test rows",
    "Leak; a risk before a plot that is coloured by class",
    "Among many columns some fit any labels by luck, and a step that has seen the test rows finds "
    "them. This covers Rank, Select Features, selection in Preprocess, entropy discretization, "
    "PLS, FreeViz, LDA, a nomogram's features, and columns computed from the class. A "
    "Preprocessor link beside the data link does not help.",
    "File → Preprocess → (Preprocessed Data) Test and Score",
    "File → Test and Score, with Preprocess → (Preprocessor) Test and Score",
    check,
    for_pictures=True,
)
