"""Remarks that explain a result: how its rows were split, and what its model could not do."""

from collections.abc import Iterator

import numpy as np

from ..checks.finding import Finding
from ..core.messages import counted, listed
from ..data.target import Classes
from ..predictions.model import VotingModel
from ..splitting.folds import Folds
from ..splitting.planned import PlannedData
from ..splitting.units import merge_units, units_per_class

MOST_PAIRS_LISTED = 5


def model_remarks(model: VotingModel) -> list[Finding]:
    return [
        *(Finding.risk("safeguards", text) for text in model.warnings()),
        *(Finding.note("model", text) for text in model.remarks()),
    ]


def plan_remarks(planned: PlannedData) -> Iterator[Finding]:
    if planned.groups:
        text = (
            f"Grouped by {listed(planned.groups)}: each of the {planned.unit_count:,} groups stays "
            "together."
        )
        if found := [name for name in planned.groups if name not in planned.choices.group_names]:
            text += (
                f" Rows with the same {listed(found)} resemble each other, so splitting them "
                "would leak."
            )
        yield Finding.note("groups", text + _not_a_feature(planned, planned.groups))
    if ungrouped := planned.related.ungrouped_rows:
        text = f"Without a group: {counted(ungrouped, 'row')}. They stay together as one group."
        yield Finding.risk("ungrouped", text)
    if planned.order:
        text = (
            f"Ordered by '{planned.order}': models are tested on later rows than they learn from."
        )
        if planned.choices.order is None:
            text += " Neighbours in time are near-copies, so random folds would leak."
        yield Finding.note("order", text + _not_a_feature(planned, (planned.order,)))
    if planned.samples is not planned.source:
        yield Finding.note(
            "aggregated",
            f"The row weights count samples, so the {len(planned.source):,} rows are split as the "
            f"{planned.target.weights.sum():,.0f} samples that they stand for.",
        )
    if left_out := len(planned.table) - len(planned.training.rows):
        rows = counted(left_out, "row")
        text = f"Left out of training: {rows} without a class, a weight or any value."
        yield Finding.note("unknown truth", text)
    yield from _copied_rows(planned)
    yield from _confined_classes(planned)


def _not_a_feature(planned: PlannedData, names: tuple[str, ...]) -> str:
    if planned.table is planned.samples:
        return ""
    dropped = [
        feature.name for feature in planned.source.domain.attributes if feature.name in names
    ]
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
        yield from _late_classes(planned.classes, folds)
    elif asked is not None and count < asked:
        text = f"There are only {count} groups or distinct rows, so there are {count} folds."
        yield Finding.note("folds", text)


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
