"""A batch that goes with the class."""

from collections.abc import Iterator

from ....checks.canvas.case import Case
from ...batches import batches_in
from ..findings import Finding, Grade, Rule


def check(case: Case) -> Iterator[Finding]:
    if (planned := case.planned) is None or planned.samples is not case.pooled:
        return
    for column in case.memory.once(("batches", id(planned)), lambda: batches_in(planned)):
        if case.is_recorded(column.name) and case.torn(column.groups):
            yield Finding(
                Grade.RISK,
                case.splitters(),
                f"'{column.name}' goes with the class, and the features give it away. A model may "
                "know the batch and not the class.",
                f"Use Cross-Validate, and choose '{column.name}' under Group by.",
                in_study=True,
            )


RULE = Rule(
    "A batch that goes with the class",
    "Risk",
    "Only you know whether the [column](splits.md#batches) is a batch or a true subtype.",
    "Tumours mostly from one laboratory, controls from another → random folds",
    "Cross-Validate, grouped by laboratory",
    check,
)
