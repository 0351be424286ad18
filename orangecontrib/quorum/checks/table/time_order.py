"""A split that ignores time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr

from ...core.arrays import Array
from ...core.messages import listed
from ..canvas.scores import Method
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun
from ..ignored_columns import ignored_columns, ignored_doubt, left_to_the_user

# A given test set is mixed in time if this share of it is older than a training row. By judgement.
SHARE_THAT_IS_TOO_EARLY = 0.2
# Two columns give the same order if their ranks correlate this well. By judgement.
SAME_ORDER = 0.99


def run(evaluation: Evaluation) -> Iterator[Finding]:
    yield from left_to_the_user(evaluation, "order")
    own, choices = evaluation.own, replace(evaluation.choices.switched_on(), order=None)
    if own and own.order and own.choices.finds_order:
        return
    for planned, places in evaluation.plans_under(choices):
        if (time := planned.related.time) is None or (places < 0).any():
            continue
        if _is_followed(evaluation, time.name, time.values[places]):
            return
        if time.is_in_doubt:
            yield from ignored_doubt(evaluation, time)
        else:
            evidence = f"{time.reason}, and rows are tested by a model that has seen later ones."
            yield ignored_columns(evaluation, planned, choices, time.columns, "Order by", evidence)
        return
    if own and (crossed := own.related.crossed_time):
        yield Finding(
            Grade.NOTE,
            f"Neighbours along '{crossed}' resemble each other, but each group of "
            f"{listed(own.groups)} spans it. The score holds for new groups, not for later times.",
            blamed=evaluation.origins.splitters(),
        )


def _is_followed(evaluation: Evaluation, name: str, times: Array) -> bool:
    if (own := evaluation.own) is not None:
        if own.plan.times is None or own.order == name:
            return own.order == name
        return bool(spearmanr(own.plan.times, times, nan_policy="omit").statistic >= SAME_ORDER)
    if evaluation.case.score.method is Method.FOLDS_BY_FEATURE:
        raise NotRun("the folds are given by a column")
    if evaluation.in_folds:
        return False
    trained = times[evaluation.sides == 1]
    tested = times[: evaluation.tested_count]
    return not len(trained) or bool((tested < np.nanmax(trained)).mean() < SHARE_THAT_IS_TOO_EARLY)


CHECK = Check(
    run=run,
    looks_for="time",
    name="Random folds along time",
    grades="Leak",
    cause="A row's neighbours in time tell its target, and a model in use has no future "
    "to learn from.",
    bad="Daily readings → Test and Score",
    good="The same rows → Cross-Validate",
)
