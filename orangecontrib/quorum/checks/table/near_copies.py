"""Near-copies and synthetic rows on both sides of a split."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import dense_if_small
from ...core.messages import listed
from ...data.target import Classes
from ...splitting.near_copies import (
    FEWEST_MEASUREMENTS,
    FEWEST_ROWS_COMPARED,
    SHARE_THAT_MATTERS,
    likeness,
)
from ...splitting.units import merge_units
from ..canvas.graph import Link
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun

# From this share of a class's tested rows, near-copies are no mere risk. By judgement.
SHARE_FOR_A_LEAK = 0.5


def run(evaluation: Evaluation) -> Iterator[Finding]:
    planned, sides, tested = evaluation.planned, evaluation.sides, evaluation.tested_count
    # Rows that a column relates are alike by nature, and are the business of the other checks.
    related, can_be_kept_together = [evaluation.rows.ids], False
    for each, places in evaluation.plans_under(evaluation.choices.switched_on()):
        if each.order:
            raise NotRun("neighbours in time are alike by nature")
        if each.related.asked and each.related.asked.is_denied:
            raise NotRun(
                f"rows with a similar {listed(each.related.asked.columns)} are alike by nature"
            )
        if each.related.near_copies:
            can_be_kept_together = True
        else:
            related.append(np.where(places < 0, np.nan, each.plan.units[places]))
    rows, target = planned.training.rows, planned.target
    asked, known = rows[rows < tested], rows if evaluation.in_folds else rows[rows >= tested]
    found, units = planned.related.likeness, merge_units(*related)
    is_the_same_search = evaluation.own and planned.table is planned.samples
    if not (found and is_the_same_search and np.array_equal(units, sides)):
        matrix = dense_if_small(planned.table.X)
        found = likeness(matrix, target.strata, asked, known, sides, units)
    if found is None or np.isnan(found.near).all():
        raise NotRun(
            f"it takes {FEWEST_ROWS_COMPARED} rows and {FEWEST_MEASUREMENTS} measured columns"
        )
    blamed = evaluation.origins.where_first(_adds_rows) or evaluation.origins.splitters()
    in_line, near = np.nanmax(found.aligned), np.nanmax(found.near)
    # In data with a single dimension, the rows of every class are in line.
    stands_out = in_line >= max(SHARE_THAT_MATTERS, 2 * np.nanmin(found.aligned))
    if stands_out and isinstance(target, Classes):
        name = target.name_of_stratum(int(np.nanargmax(found.aligned)))
        yield Finding(
            Grade.LEAK,
            f"{in_line:.0%} of the tested rows of '{name}' lie exactly on a line with two rows "
            "that train, as rows made up by SMOTE do.",
            "Use the original rows, and balance the classes in Preprocess in CV.",
            blamed=blamed,
        )
    elif near >= SHARE_THAT_MATTERS:
        among = "a class's" if isinstance(target, Classes) else "the"
        then = "choose it under Group by" if evaluation.own else "use Cross-Validate"
        cure = f"Add a column that says which rows come from one sample, and {then}."
        if can_be_kept_together and evaluation.own is None:
            cure = "Use Cross-Validate, which keeps them together."
        elif can_be_kept_together and evaluation.choices.groups is False:
            cure = "Set Group by to Automatic, which keeps them together."
        yield Finding(
            Grade.LEAK if near >= SHARE_FOR_A_LEAK else Grade.RISK,
            f"Up to {near:.0%} of {among} tested rows have a near-copy that trains.",
            cure,
            blamed=blamed,
        )


def _adds_rows(link: Link) -> bool:
    given = [len(each.table or ()) for each in link.source.data_inputs]
    return bool(given) and len(link.table or ()) > max(given)


CHECK = Check(
    run=run,
    looks_for="near-copies",
    name="Near-copies and synthetic rows",
    grades="Leak; a risk under half of a class",
    cause="Replicates and rows made by SMOTE give their originals away. A near-copy is five "
    "times nearer than the twelfth neighbour, and than the furthest row of its class. This needs "
    "five columns of measurements.",
    bad="A file that was oversampled with SMOTE → any cross-validation",
    good="The original file, with Balance classes in Preprocess in CV",
)
