"""Testing on rows that trained the model."""

from collections.abc import Iterator

import numpy as np

from ..canvas.case import Case
from ..canvas.graph import Link, Node, data_before, sources_of, titles
from ..canvas.overlap import must_share_rows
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
    shared = {link: _shared_rows(case, link) for link in score.trained}
    if leaking := [link for link, count in shared.items() if count != 0]:
        count = shared[leaking[0]]
        rows = f"{count:,} of the {len(case.tested_rows):,}" if count else "By the links, some"
        models = [link.sink for link in leaking]
        yield Finding(
            Grade.LEAK,
            f"{rows} tested rows also trained {titles(dict.fromkeys(models))}.",
            "Split the rows once with Data Sampler, and test on Remaining Data. Or measure the "
            "learner with Cross-Validate.",
            blamed=list(dict.fromkeys([*_samplers(case, leaking[0]), *models, node])),
            is_about_the_tested_link=True,
        )
    evaluation.case_with_data()
    if not score.trained or any(link.table is None for link in score.trained):
        raise NotRun("the training rows are not on the canvas")


def _shared_rows(case: Case, trained: Link) -> int | None:
    """None if no data shows how many, but there must be some."""
    tested = case.score.tested
    if trained.table is not None and tested.table is not None:
        return int(np.isin(case.tested_rows, case.rows_on([trained])).sum())
    return None if must_share_rows(trained, tested) else 0


def _samplers(case: Case, trained: Link) -> list[Node]:
    """The widgets that repeated rows, or that drew just one of the two sides."""
    sides = [set(sources_of(data_before(link))) for link in (trained, case.score.tested)]
    return case.repeaters() + sources_of(
        link
        for link in data_before(trained, case.score.tested)
        if link.source in sides[0] ^ sides[1]
        and (data := link.source.data)
        and (len(link.table or ()) != len(data.table or ()) or "sampling" in link.source.facts)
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
