"""A split that ignores time."""

from collections.abc import Iterator

import numpy as np

from ....checks.canvas.case import Case
from ....checks.canvas.scores import Method
from ..findings import Finding, Grade, Rule

MIXED_SHARE = 0.2


def check(case: Case) -> Iterator[Finding]:
    if case.score.method is Method.FOLDS_BY_FEATURE or (case.own_plan and case.own_plan.order):
        return
    for planned, places in case.plans():
        if planned.plan.times is None or planned.order is None or (places < 0).any():
            continue
        tested, trained = np.split(planned.plan.times[places], [len(case.tested_rows)])
        if not case.score.in_folds and not (
            len(trained) and (tested < np.nanmax(trained)).mean() >= MIXED_SHARE
        ):
            return
        dropped = case.droppers(planned.order)
        yield Finding(
            Grade.LEAK,
            dropped or case.splitters(),
            f"Neighbours along '{planned.order}' are near-copies, and rows are tested by a model "
            "that has seen later ones.",
            f"Use Cross-Validate with '{planned.order}' in the data, and Order by on Automatic.",
            in_study=not dropped,
        )
        return


RULE = Rule(
    "Random folds along time",
    "Leak",
    "A row's neighbours in time tell its class, and a model in use has no future to learn from.",
    "Daily readings → Test and Score",
    "The same rows → Cross-Validate",
    check,
)
