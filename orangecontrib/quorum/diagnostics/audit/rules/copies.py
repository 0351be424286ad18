"""Copies of a row on both sides of a split."""

from collections.abc import Iterator

import numpy as np

from ....checks.canvas.case import Case
from ....splitting.units import merge_units
from ..findings import Finding, Grade, Rule

# Fewer copied rows than this share hardly move a score.
SHARE_THAT_MATTERS = 0.05


def check(case: Case) -> Iterator[Finding]:
    if case.pooled is None:
        return
    planned, equal, sure = case.planned, np.full(len(case.pooled), np.nan), True
    if planned and planned.equal is not None and planned.samples is case.pooled:
        equal[planned.training.rows] = planned.equal.units
        sure = planned.equal.undecided.mean() < SHARE_THAT_MATTERS
    if case.own_plan and case.own_plan.choices.copies is not False:
        return
    if torn := case.torn(merge_units(equal, case.pooled.ids)):
        repeaters, rows = case.repeaters(), len(case.tested_rows)
        certain = repeaters or (sure and not case.own_plan)
        grade = Grade.LEAK if certain else Grade.RISK
        yield Finding(
            grade if torn >= SHARE_THAT_MATTERS * rows else Grade.NOTE,
            repeaters or case.splitters(),
            f"{torn:,} of the {rows:,} tested rows have an equal row that trains.",
            "Remove the copies with Unique, or use Cross-Validate, which keeps them together. "
            "Oversample in Preprocess in CV.",
        )


RULE = Rule(
    "Copies on both sides",
    "Leak; a risk if they may be different samples; a note under 5% of the rows",
    "A model finds a test row's copy among its training rows.",
    "Data Sampler, with replacement → Test and Score",
    "The same rows → Cross-Validate",
    check,
)
