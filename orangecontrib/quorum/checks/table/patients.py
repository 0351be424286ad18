"""One patient's rows on both sides of a split."""

from collections.abc import Iterator

import numpy as np

from ...core.messages import listed
from ...splitting.units import merge_units
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade
from ..ignored_columns import ignored_columns, ignored_doubt, left_to_the_user


def run(evaluation: Evaluation) -> Iterator[Finding]:
    yield from left_to_the_user(evaluation, "groups")
    choices, origins = evaluation.choices.switched_on(), evaluation.origins
    for planned, places in evaluation.plans_under(choices):
        found = [each for each in planned.related.groupings if origins.is_recorded(each.columns[0])]
        groups = (each.values[places] for each in found)
        units = (np.where((places < 0) | (codes < 0), np.nan, codes) for codes in groups)
        count = evaluation.tested_with_a_relative_in_training(
            merge_units(np.arange(len(places)), *units)
        )
        if not count:
            continue
        if found[-1].is_in_doubt:
            yield from ignored_doubt(evaluation, found[-1])
            return
        names = [name for each in found for name in each.columns]
        reason = next((each.reason for each in found if each.reason), "Some rows are related")
        evidence = (
            f"{reason}, and {count:,} of the {evaluation.tested_count:,} tested rows have a row "
            "of their group that trains."
        )
        yield ignored_columns(evaluation, planned, choices, names, "Group by", evidence)
        return
    if evaluation.own and (crossed := evaluation.own.related.crossed_groups):
        yield Finding(
            Grade.NOTE,
            f"Rows with the same {listed(crossed)} resemble each other too. They cut across the "
            f"groups of {listed(evaluation.own.groups)}, so the score does not hold for new ones.",
            blamed=origins.splitters(),
        )


CHECK = Check(
    run=run,
    looks_for="patients that a column names",
    name="One patient on both sides",
    grades="Leak",
    cause="The model recognises the patient, and not the disease. Groups are "
    "[found](splits.md) in the tested table, and in the file before any column was removed.",
    bad="Four rows for each patient → Test and Score",
    good="The same rows → Cross-Validate",
)
