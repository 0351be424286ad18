"""Near-copies and synthetic rows on both sides of a split."""

from collections.abc import Iterator

import numpy as np

from ....checks.canvas.case import Case
from ....checks.canvas.graph import Link
from ....core.arrays import dense_if_small
from ....splitting.near_copies import likeness
from ..findings import Finding, Grade, Rule

MANY, SOME = 0.5, 0.25


def check(case: Case) -> Iterator[Finding]:
    planned = case.planned
    if planned is None or planned.samples is not case.pooled:
        return
    if any(each.order for each, _ in case.plans()):  # there, neighbours are alike by nature
        return
    labelled, tested = planned.training.rows, len(case.tested_rows)
    asked = labelled[labelled < tested]
    known = labelled if case.score.in_folds else labelled[labelled >= tested]
    matrix = dense_if_small(planned.table.X)
    found = likeness(matrix, planned.labels, asked, known, case.together, case.known_units)
    if found is None or np.isnan(found.near).all():
        return
    blamed = case.where_first(_adds_rows) or case.splitters()
    # In data with a single dimension, the rows of every class are in line.
    if np.nanmax(found.aligned) >= max(SOME, 2 * np.nanmin(found.aligned)):
        name = planned.training.classes.names[
            planned.training.class_order[np.nanargmax(found.aligned)]
        ]
        yield Finding(
            Grade.LEAK,
            blamed,
            f"{np.nanmax(found.aligned):.0%} of the tested rows of '{name}' lie exactly on a line "
            "with two rows that train, as rows made up by SMOTE do.",
            "Use the original rows, and balance the classes in Preprocess in CV.",
        )
    elif (near := np.nanmax(found.near)) >= SOME:
        yield Finding(
            Grade.LEAK if near >= MANY else Grade.RISK,
            blamed,
            f"Up to {near:.0%} of a class's tested rows have a near-copy that trains.",
            "Add a column that says which rows come from one sample, and use Cross-Validate.",
        )


def _adds_rows(link: Link) -> bool:
    given = [len(each.table or ()) for each in link.source.data_inputs]
    return bool(given) and len(link.table or ()) > max(given)


RULE = Rule(
    "Near-copies and synthetic rows",
    "Leak; a risk under half of a class",
    "Replicates and rows made by SMOTE give their originals away. A near-copy is five times nearer "
    "than the twelfth neighbour. This needs five columns of measurements.",
    "A file that was oversampled with SMOTE → any cross-validation",
    "The original file, with Balance classes in Preprocess in CV",
    check,
)
