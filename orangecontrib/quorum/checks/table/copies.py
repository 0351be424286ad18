"""Copies of a row on both sides of a split."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.messages import counted
from ...splitting.copies import SHARE_OF_COPIES_THAT_MATTERS
from ...splitting.planned import PlannedData
from ...splitting.units import count_units, merge_units
from ..canvas.overlap import repeater_before, repeater_between
from ..canvas.scores import Method
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun

# Two scores are both shown if they differ by this much. By judgement.
GAP_WORTH_SHOWING = 0.05
CURE = (
    "Remove the copies with Unique, or use Cross-Validate, which keeps them together. "
    "Oversample in Preprocess in CV."
)


def run(evaluation: Evaluation) -> Iterator[Finding]:
    own = evaluation.own
    if own and own.choices.copies is not False:
        yield from _kept_together_to_be_safe(evaluation, own)
        return
    if own is None and evaluation.case.table is None:
        yield from _by_the_links(evaluation)
    planned = evaluation.plan_under(replace(evaluation.choices, copies=None))
    if planned.equal is None:
        raise NotRun("the rows are already inside folds")
    equal, ids = np.full(len(planned.table), np.nan), evaluation.rows.ids
    equal[planned.target.trainable] = planned.equal.units
    if not (count := evaluation.tested_with_a_relative_in_training(merge_units(equal, ids))):
        return
    # Rows with one id are copies for certain. Of the others, the user may know better than we do.
    judged_surely = own is None and planned.equal.undecided.mean() < SHARE_OF_COPIES_THAT_MATTERS
    grade = Grade.LEAK if judged_surely or count_units(ids) < len(ids) else Grade.RISK
    cure = "If they are copies, set Equal rows to Automatic." if own else CURE
    yield Finding(
        grade if count >= SHARE_OF_COPIES_THAT_MATTERS * evaluation.tested_count else Grade.NOTE,
        f"{count:,} of the {evaluation.tested_count:,} tested rows have an equal row that trains.",
        cure,
        blamed=evaluation.origins.repeaters() or evaluation.origins.splitters(),
    )


def _by_the_links(evaluation: Evaluation) -> Iterator[Finding]:
    score = evaluation.case.score
    if score.method is Method.RANDOM_FOLDS:
        repeaters = [repeater_before(score.tested)]
    else:
        repeaters = [repeater_between(link, score.tested) for link in score.trained]
    if node := next(filter(None, repeaters), None):
        evidence = f"'{node.title}' repeats rows before the split, so copies fall on both sides."
        yield Finding(Grade.LEAK, evidence, CURE, blamed=[node])


def _kept_together_to_be_safe(evaluation: Evaluation, own: PlannedData) -> Iterator[Finding]:
    """Nothing leaks then, but the score may be too low. It is said if the score would move."""
    if own.equal is None or own.equal.undecided.mean() < SHARE_OF_COPIES_THAT_MATTERS:
        return
    label = "with equal rows as different samples"
    apart = evaluation.other_split(label, replace(own.choices, copies=False))
    if apart.gap >= GAP_WORTH_SHOWING:
        yield Finding(
            Grade.RISK,
            f"The data cannot tell whether {counted(int(own.equal.undecided.sum()), 'equal row')} "
            "are copies, or different samples that look the same. To be safe they count as "
            f"copies.{apart.comparison}",
            "If you know, say so under Equal rows.",
            other_score=apart.score,
        )


CHECK = Check(
    run=run,
    looks_for="copies",
    name="Copies on both sides",
    grades="Leak; a risk if they may be different samples; a note under 5% of the rows",
    cause="A model finds a test row's copy among its training rows.",
    bad="Data Sampler, with replacement → Test and Score",
    good="The same rows → Cross-Validate",
)
