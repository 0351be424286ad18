"""How the rows were split, and what in the folds explains a strange score."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import first_rows
from ..core.messages import Note, counted, listed
from ..scores.confusion import Interval
from ..splitting.folds import UNTESTED, Folds
from ..splitting.planned import PlannedData
from ..splitting.units import count_units, merge_units, units_per_class
from ..studies.validate import Validation

MOST_PAIRS_LISTED = 5


def plan_notes(planned: PlannedData) -> Iterator[Note]:
    if planned.groups:
        count = count_units(planned.plan.units[planned.training.rows])
        text = f"Grouped by {listed(planned.groups)}: each of the {count:,} groups stays together."
        if planned.choices.groups is None:
            text += " Rows of one group resemble each other, so splitting them would leak."
        yield Note("groups", text + _not_a_feature(planned, planned.groups), warning=False)
    if planned.ungrouped_rows:
        rows = counted(planned.ungrouped_rows, "row")
        yield Note("ungrouped", f"Without a group: {rows}. They stay together as one group.")
    if planned.order:
        text = (
            f"Ordered by '{planned.order}': models are tested on later rows than they learn from."
        )
        if planned.choices.order is None:
            text += " Neighbours in time are near-copies, so random folds would leak."
        yield Note("order", text + _not_a_feature(planned, (planned.order,)), warning=False)
    if planned.samples is not planned.source:
        text = (
            f"The row weights count samples, so the {len(planned.source):,} rows are split as the "
            f"{planned.evidence.weights.sum():,.0f} samples that they stand for."
        )
        yield Note("aggregated", text, warning=False)
    yield from _copy_notes(planned)
    yield from _confined_class_notes(planned)


def _not_a_feature(planned: PlannedData, names: tuple[str, ...]) -> str:
    if planned.table is planned.samples:
        return ""
    dropped = [
        feature.name for feature in planned.source.domain.attributes if feature.name in names
    ]
    return f" {listed(dropped)} is not used as a feature." if dropped else ""


def _copy_notes(planned: PlannedData) -> Iterator[Note]:
    training = planned.training
    if planned.equal is None or planned.choices.copies is False:
        return
    originals = first_rows(merge_units(planned.equal.units, training.table.ids))
    copies = np.flatnonzero(originals != np.arange(len(originals)))
    if len(copies):
        numbers = planned.source_rows[training.rows] + 1
        more = " …" * (len(copies) > MOST_PAIRS_LISTED)
        pairs = ", ".join(
            f"{numbers[row]} of {numbers[originals[row]]}" for row in copies[:MOST_PAIRS_LISTED]
        )
        text = (
            f"Copied rows: {len(copies):,} (row {pairs}{more}). "
            "Here each stays with its original; in Test and Score they would inflate the score."
        )
        yield Note("copies", text, warning=False)


def _confined_class_notes(planned: PlannedData) -> Iterator[Note]:
    training = planned.training
    spread = units_per_class(training.labels, planned.plan.units[training.rows])
    if names := [training.classes.names[code] for code in training.class_order[spread < 2]]:
        where = f"one group of {listed(planned.groups)}" if planned.groups else "one sample"
        yield Note(
            "untrained",
            f"The class {listed(names)} has just {where}. The model that is tested on it never "
            "trained on that class, so those rows cannot be right.",
        )


def fold_notes(planned: PlannedData, folds: Folds, asked: int | None) -> Iterator[Note]:
    if planned.order:
        untested = int((folds.tested_in == UNTESTED).sum())
        text = (
            f"Not tested: {counted(untested, 'row')} that are too early to have a model before "
            f"them, or have no time. The rest make {counted(len(folds), 'fold')}."
        )
        yield Note("untested", text, warning=False)
        yield from _late_class_notes(planned, folds)
    elif asked is not None and len(folds) < asked:
        count = len(folds)
        text = f"There are only {count} groups or distinct rows, so there are {count} folds."
        yield Note("folds", text, warning=False)


def _late_class_notes(planned: PlannedData, folds: Folds) -> Iterator[Note]:
    labels, unseen = planned.labels, set()
    for fold in range(len(folds)):
        split = folds.split(fold)
        unseen |= set(np.setdiff1d(labels[split.test], [*np.unique(labels[split.training]), -1]))
    training = planned.training
    if names := [training.classes.names[training.class_order[label]] for label in sorted(unseen)]:
        yield Note(
            "untrained",
            f"The class {listed(names)} first appears late, so a fold that tests it never trained "
            "on that class, and those rows cannot be right.",
        )


def below_chance_notes(planned: PlannedData, result: Validation) -> Iterator[Note]:
    """Holding rows out tilts the training classes against them. A model that leans on the classes'
    sizes then scores far under chance."""
    accuracy = result.forced.value
    if accuracy is None or planned.order:
        return
    classes = len(planned.training.class_order)
    if Interval.of(accuracy, planned.evidence[planned.training.rows]).high >= 1 / classes:
        return
    tested = planned.labels >= 0
    cells = result.folds.tested_in[tested] * classes + planned.labels[tested]
    if len(np.unique(cells)) < 0.75 * classes * len(result.folds):
        yield Note(
            "below chance",
            f"{result.forced.percent} is worse than guessing, and the folds are the cause. Each "
            "holds out so little that the held-out class becomes the rarer one in training, and a "
            "model that has learned little votes against it. Use 5 or 10 folds, and read this "
            "score as no signal.",
        )
