"""Remarks that explain a result: how its rows were split, and what its model could not do."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..checks.finding import Finding, Grade
from ..core.arrays import first_rows
from ..core.messages import amount, counted, listed
from ..data.requirements import class_codes, how_to_make_a_class
from ..data.target import Classes, Target
from ..predictions.model import VotingModel
from ..scores.metrics import METRICS
from ..scores.tally import Answers
from ..splitting.folds import Folds
from ..splitting.planned import PlannedData
from ..splitting.units import merge_units, units_per_class

MOST_PAIRS_LISTED, MOST_GROUPS_SCORED = 5, 12
# From so many whole values, a number is likely to be a rating or a count. By judgement.
FEWEST_STEPS_OF_A_SCALE = 5


def model_remarks(model: VotingModel) -> list[Finding]:
    return [
        *(Finding.risk("safeguards", text) for text in model.warnings()),
        *(Finding.note("model", text) for text in model.remarks()),
    ]


def plan_remarks(planned: PlannedData) -> Iterator[Finding]:
    related = planned.related
    if planned.groups:
        text = (
            f"Grouped by {listed(planned.groups)}: each of the {planned.unit_count:,} groups stays "
            "together."
        )
        text += "".join(f" {each.reason}." for each in related.groupings if each.reason)
        yield Finding.note("groups", text + _not_a_feature(planned, planned.groups))
    if ungrouped := related.ungrouped_rows:
        text = f"Without a group: {counted(ungrouped, 'row')}. They stay together as one group."
        yield Finding.risk("ungrouped", text)
    if related.near_copies:
        yield Finding.note(
            "near-copies",
            f"Near-copies: {related.near_copies:,} rows are all but equal to others, as replicates "
            "are. Here they stay together; in Test and Score they would inflate the score.",
        )
    if time := related.time:
        text = (
            f"Ordered by '{planned.order}': models are tested on later rows than they learn from."
        )
        if time.reason:
            text += f" {time.reason}."
        yield Finding.note("order", text + _not_a_feature(planned, time.columns))
    if planned.samples is not planned.source:
        yield Finding.note(
            "aggregated",
            f"The row weights count samples, so the {len(planned.source):,} rows are split as the "
            f"{planned.target.weights.sum():,.0f} samples that they stand for.",
        )
    if left_out := len(planned.table) - len(planned.training.rows):
        rows = counted(left_out, "row")
        text = (
            f"Left out of training: {rows} without a {planned.target.noun}, a weight or any value."
        )
        yield Finding.note("unknown truth", text)
    yield from _copied_rows(planned)
    if isinstance(planned.target, Classes):
        yield from _confined_classes(planned)
    else:
        yield from _coded_classes(planned.target)


def _not_a_feature(planned: PlannedData, names: tuple[str, ...]) -> str:
    if planned.table is planned.samples:
        return ""
    dropped = [
        feature.name for feature in planned.source.domain.attributes if feature.name in names
    ]
    if len(dropped) > 1:
        return f" {listed(dropped)} are not used as features."
    return f" {listed(dropped)} is not used as a feature." if dropped else ""


def _copied_rows(planned: PlannedData) -> Iterator[Finding]:
    training = planned.training
    if planned.equal is None or planned.choices.copies is False:
        return
    originals = merge_units(planned.equal.units, training.table.ids)
    copies = np.flatnonzero(originals != np.arange(len(originals)))
    if len(copies):
        numbers = planned.source_rows[training.rows] + 1
        pairs = [
            f"{numbers[row]} of {numbers[originals[row]]}" for row in copies[:MOST_PAIRS_LISTED]
        ]
        more = " …" if len(copies) > MOST_PAIRS_LISTED else ""
        yield Finding.note(
            "copied rows",
            f"Copied rows: {len(copies):,} (row {', '.join(pairs)}{more}). "
            "Here each stays with its original; in Test and Score they would inflate the score.",
        )


def _coded_classes(target: Target) -> Iterator[Finding]:
    if codes := class_codes(target.values):
        text = (
            f"The target counts as a number here. {how_to_make_a_class(target.name, target.values)}"
        )
        grade = Grade.RISK if len(codes) < FEWEST_STEPS_OF_A_SCALE else Grade.NOTE
        yield Finding(grade, text, topic="class codes")


def _confined_classes(planned: PlannedData) -> Iterator[Finding]:
    classes, rows = planned.classes, planned.training.rows
    spread = units_per_class(classes.strata[rows], planned.plan.units[rows])
    if names := list(map(classes.name_of_stratum, np.flatnonzero(spread < 2).tolist())):
        where = f"one group of {listed(planned.groups)}" if planned.groups else "one sample"
        yield Finding.risk(
            "untrained",
            f"The class {listed(names)} has just {where}. The model that is tested on it never "
            "trained on that class, so those rows cannot be right.",
        )


def fold_remarks(planned: PlannedData, folds: Folds, asked: int | None) -> Iterator[Finding]:
    count = len(folds)
    if planned.order:
        untested = counted(len(planned.table) - len(folds.tested_rows), "row")
        yield Finding.note(
            "untested",
            f"Not tested: {untested} that are too early to have a model before them, or have no "
            f"time. The rest make {counted(count, 'fold')}.",
        )
        if isinstance(planned.target, Classes):
            yield from _late_classes(planned.target, folds)
    elif asked is not None and count < asked:
        text = f"There are only {count} groups or distinct rows, so there are {count} folds."
        yield Finding.note("folds", text)


def group_scores(planned: PlannedData, answers: Answers) -> str:
    """A sentence that shows how much the groups differ; nothing unless they are few."""
    if not planned.groups or planned.unit_count > MOST_GROUPS_SCORED:
        return ""
    units, scores = planned.plan.units[answers.rows], []
    has_classes = isinstance(planned.target, Classes)
    # Within one group R² would be measured from that group's own mean, and say something else.
    metric = METRICS["accuracy" if has_classes else "rmse"]
    for first in np.unique(first_rows(units)).tolist():
        own = replace(answers, weights=answers.weights * (units == units[first]))
        name = planned.related.groupings[-1].label(int(answers.rows[first]))
        score = f"{own.right.percent} of {amount(own.right.whole)}"
        scores.append(f"{score if has_classes else metric.text(metric.of(own))} for '{name}'")
    return f"Each group's own {metric.name}: {'; '.join(scores)}."


def _late_classes(classes: Classes, folds: Folds) -> Iterator[Finding]:
    unseen: set[int] = set()
    for split in map(folds.split, range(len(folds))):
        tested = split.test[classes.trainable[split.test]]
        unseen.update(np.setdiff1d(classes.strata[tested], classes.strata[split.training]))
    if names := list(map(classes.name_of_stratum, sorted(unseen))):
        yield Finding.risk(
            "untrained",
            f"The class {listed(names)} first appears late, so a fold that tests it never trained "
            "on that class, and those rows cannot be right.",
        )
