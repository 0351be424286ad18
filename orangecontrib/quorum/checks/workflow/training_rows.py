"""Testing on rows that trained the model."""

from collections.abc import Iterator

import numpy as np

from ..canvas.case import Case
from ..canvas.graph import Link, Node, data_before, sources_of
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun


def run(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.in_folds:
        return
    case = evaluation.case
    score, node = case.score, case.score.node
    if score.trained == [score.tested]:
        evidence = f"'{node.title}' is set to test on the training data."
        yield Finding(Grade.LEAK, evidence, "Choose Cross validation there.", blamed=[node])
        return
    for link in score.trained:
        shared = int(np.isin(case.tested_rows, case.rows_on([link])).sum())
        same_output = (link.source, link.output) == (score.tested.source, score.tested.output)
        if shared or same_output:
            rows = f"{shared:,} of the {len(case.tested_rows):,}" if shared else "All the"
            yield Finding(
                Grade.LEAK,
                f"{rows} tested rows also trained '{link.sink.title}'.",
                "Split the rows once with Data Sampler, and test on Remaining Data. Or measure the "
                "learner with Cross-Validate.",
                blamed=list(dict.fromkeys([*_samplers(case, link), link.sink, node])),
            )
    evaluation.case_with_data()
    if not score.trained or any(link.table is None for link in score.trained):
        raise NotRun("the training rows are not on the canvas")


def _samplers(case: Case, trained: Link) -> list[Node]:
    """The widgets that repeated rows, or that drew just one of the two sides."""
    sides = [set(sources_of(data_before(link))) for link in (trained, case.score.tested)]
    return case.repeaters() + sources_of(
        link
        for link in data_before(trained, case.score.tested)
        if link.source in sides[0] ^ sides[1]
        and (data := link.source.data)
        and len(link.table or ()) != len(data.table or ())
    )


CHECK = Check(
    run=run,
    looks_for="testing on training rows",
    name="Testing on training rows",
    grades="Leak",
    cause="A model remembers its training rows, so a score on them measures memory. Rows are "
    "followed by their ids, also when a file is loaded twice.",
    bad="File → Tree → Predictions, with the same File → Predictions",
    good="Data Sampler's Data Sample → Tree, and its Remaining Data → Predictions",
)
