"""Test rows that were picked by their labels, or by how a model did on them."""

from collections.abc import Iterator

import numpy as np

from ...core.messages import listed
from ..canvas.case import Case
from ..canvas.graph import MODEL, Link, data_before, tables_behind
from ..canvas.kinds import MODEL_VIEWERS
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade

MATRICES = ("OWConfusionMatrix", "OWUnknownAwareMatrix")
CURE = "Test on all the rows. New samples will not come sorted into easy and hard."


def run(evaluation: Evaluation) -> Iterator[Finding]:
    case = evaluation.case_with_data()
    for link in data_before(case.score.tested):
        node = link.source
        behind = [table for model in node.carrying(MODEL) for table in tables_behind(model)]
        data = node.data or next(iter(behind), None)
        if not (link.table and data and data.table and len(link.table) < len(data.table)):
            continue
        passed = f"'{node.title}' passed on {len(link.table):,} of {len(data.table):,} rows"
        if node.kind == "OWOutliers" and link.output == "inliers":
            cure = "New samples will include outliers. Test on all the rows, or say so."
            yield Finding(Grade.RISK, f"{passed}, the most ordinary.", cure, blamed=[node])
        elif node.kind == "OWSelectRows":
            yield from _by_conditions(case, link, passed)
        elif how := _how_picked(case, link, behind):
            yield Finding(Grade.LEAK, f"{passed}, picked by {how}.", CURE, blamed=[node])


def _how_picked(case: Case, link: Link, behind: list[Link]) -> str:
    node = link.source
    if node.kind in MATRICES:
        return "their true and predicted classes"
    if node.kind in MODEL_VIEWERS and np.isin(case.tested_rows, case.rows_on(behind)).any():
        return "a model that had learned from them"
    if node.kind == "OWSilhouettePlot" and case.columns_from_labels(link):
        return "how well they fit their class"
    return ""


def _by_conditions(case: Case, link: Link, passed: str) -> Iterator[Finding]:
    node = link.source
    assert node.data is not None
    telling = case.columns_from_labels(node.data)
    if used := [name for name in node.facts.get("conditions", ()) if name in telling]:
        maker = telling[used[0]].node
        evidence = f"{passed}, picked by {listed(used)}. '{maker.title}' made that from the labels."
        yield Finding(Grade.LEAK, evidence, CURE, blamed=[maker, node])


CHECK = Check(
    run=run,
    looks_for="rows picked by their labels",
    name="Rows picked by their labels",
    grades="Leak; a risk for removing outliers",
    cause="Dropping the rows that a model gets wrong, or that fit their class badly, makes any "
    "later score look good. This covers a confusion matrix's cells, a tree's leaves, silhouettes, "
    "and Select Rows on a model's errors.",
    bad="Confusion Matrix, with the correct cells selected → Test and Score",
    good="The same selection → Data Table, to look at",
)
