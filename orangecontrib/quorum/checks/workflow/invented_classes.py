"""Scoring against classes that Impute made up."""

from collections.abc import Iterator

from ..canvas.invented import imputers_before, invented_by
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade


def run(evaluation: Evaluation) -> Iterator[Finding]:
    for imputer in imputers_before(evaluation.case.score.node):
        tested = evaluation.case_with_data().table
        assert tested is not None
        if not (count := invented_by(imputer, tested).sum()):
            continue
        noun = evaluation.case.noun
        evidence = f"'{imputer.title}' made up the {noun} of {count:,} of the {len(tested):,} rows."
        if evaluation.own:
            yield Finding(Grade.NOTE, evidence, "Here their truth counts as unknown.")
        else:
            cure = f"Use Cross-Validate, or first remove the rows without a {noun} in Select Rows."
            yield Finding(
                Grade.LEAK,
                f"{evidence} They are scored as if it were true.",
                cure,
                blamed=[imputer],
            )


CHECK = Check(
    run=run,
    looks_for="imputed targets",
    name="Targets that Impute made up",
    grades="Leak; a note in our evaluators, which count them as unknown",
    cause="The Impute widget fills in the target too, so a model is scored against its guesses.",
    bad="Rows without a class → Impute → Test and Score",
    good="The same rows → Impute → Cross-Validate",
)
