"""Test rows that were picked by how a model did on them."""

from collections.abc import Iterator

from ..canvas.graph import data_before
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade

MATRICES = ("OWConfusionMatrix", "OWUnknownAwareMatrix")


def run(evaluation: Evaluation) -> Iterator[Finding]:
    for link in data_before(evaluation.case_with_data().score.tested):
        node, given = link.source, link.source.data and link.source.data.table
        if node.kind in MATRICES and link.table and given and len(link.table) < len(given):
            yield Finding(
                Grade.LEAK,
                f"'{node.title}' passed on {len(link.table):,} of {len(given):,} rows, picked by "
                "their true and predicted classes.",
                "Test on all the rows. New samples will not come sorted into easy and hard.",
                blamed=[node],
            )


CHECK = Check(
    run=run,
    looks_for="rows picked by errors",
    name="Rows picked by a model's errors",
    grades="Leak",
    cause="Dropping the rows that a model gets wrong makes any later score look good.",
    bad="Confusion Matrix, with the correct cells selected → Test and Score",
    good="The same selection → Data Table, to look at",
)
