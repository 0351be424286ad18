"""One patient's rows on both sides of a split."""

from collections.abc import Iterator

import numpy as np

from ....checks.canvas.case import Case
from ....core.messages import listed
from ..findings import Finding, Grade, Rule


def check(case: Case) -> Iterator[Finding]:
    for planned, places in case.plans():
        units = np.where(places < 0, np.nan, planned.plan.units[places])
        if not any(map(case.is_recorded, planned.groups)) or not (torn := case.torn(units)):
            continue
        name, column = listed(planned.groups), planned.groups[0]
        blamed, cure = (
            case.splitters(),
            f"Use Cross-Validate, with Group by on Automatic or {name}.",
        )
        if dropped := case.droppers(column):
            blamed, cure = dropped, f"Keep {name} as a meta, and use Cross-Validate."
        yield Finding(
            Grade.LEAK,
            blamed,
            f"Rows with the same {name} resemble each other, and {torn:,} of the "
            f"{len(case.tested_rows):,} tested rows have such a row that trains.",
            cure,
            in_study=not dropped,
        )
        return


RULE = Rule(
    "One patient on both sides",
    "Leak",
    "The model recognises the patient, and not the disease. Groups are [found](splits.md) in the "
    "tested table, and in the file before any column was removed.",
    "Four rows for each patient → Test and Score",
    "The same rows → Cross-Validate",
    check,
)
