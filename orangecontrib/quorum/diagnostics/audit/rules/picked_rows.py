"""Test rows that were picked by how a model did on them."""

from collections.abc import Iterator

from ....checks.canvas.case import Case
from ....checks.canvas.graph import data_before
from ..findings import Finding, Grade, Rule

MATRICES = ("OWConfusionMatrix", "OWUnknownAwareMatrix")


def check(case: Case) -> Iterator[Finding]:
    for link in data_before(case.score.tested):
        node, data = link.source, link.source.data
        if (
            node.kind in MATRICES
            and link.table
            and data
            and len(link.table) < len(data.table or ())
        ):
            yield Finding(
                Grade.LEAK,
                [node],
                f"'{node.title}' passed on {len(link.table):,} of {len(data.table or ()):,} rows, "
                "picked by their true and predicted classes.",
                "Test on all the rows. New samples will not come sorted into easy and hard.",
            )


RULE = Rule(
    "Rows picked by a model's errors",
    "Leak",
    "Dropping the rows that a model gets wrong makes any later score look good.",
    "Confusion Matrix, with the correct cells selected → Test and Score",
    "The same selection → Data Table, to look at",
    check,
)
