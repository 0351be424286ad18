"""Cross-validation that keeps every member's votes."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..core.arrays import Array
from ..core.confusion import Confusion, Ratio
from ..core.folds import count_units
from ..core.limits import check_output_size
from ..core.novelty import too_few_rows
from ..core.problems import Note, blaming, counted, warn_about
from ..core.progress import Progress, share, silent
from ..core.votes import UNKNOWN, Votes
from ..learning.groups import copies_of, grouped_by, marked_groups, units_of
from ..learning.labels import read_classes
from ..learning.lineage import source_columns
from ..learning.selection import feature_table
from ..learning.tables import layout_of
from ..learning.training import TrainingData, training_data
from ..learning.wrapper import PreprocessInCV
from .advice import data_notes
from .predictions import Kind, Predictions, write_predictions
from .splitting import sampled, split, votes_for
from .workers import spread


@dataclass(frozen=True)
class Validation:
    """`held_out` and `training` compare the calls with the truth; `training` pools all folds."""

    predictions: Predictions
    held_out: Confusion
    training: Confusion | None
    forced: Ratio
    selected: Table | None
    notes: list[Note]


@dataclass(frozen=True)
class _Fold:
    votes: Votes
    training_rows: Array
    training_calls: Array
    selections: list[list[int]]


def cross_validate(
    learner: Learner,
    data: Table,
    folds: int | None = 10,
    groups: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Table:
    """Predictions for every row, each from a model that did not see it.

    `folds=None` leaves out one row, or one group, at a time. `groups` names a column.
    """
    result = run_validation(learner, data, folds, groups, seed, n_jobs, measure_training=False)
    warn_about(result.notes)
    return write_predictions(data, result.predictions)


def run_validation(
    learner: Learner,
    data: Table,
    folds: int | None = 10,
    groups: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
    measure_training: bool = True,
) -> Validation:
    wrapped = PreprocessInCV(learner)
    table = grouped_by(data, groups)
    training = training_data(table)
    classes = training.classes.names
    committee = wrapped.committee
    members = committee.n_members if committee else 1
    check_output_size(len(table), members, len(classes))
    fold_of = _folds(table, training, folds, seed)
    count = int(fold_of.max()) + 1

    work = partial(_run_fold, wrapped, fold_of, training.rows, measure_training)
    outputs = np.empty((members, len(table), len(classes)))
    vetoes = np.empty(len(table), int)
    truth = read_classes(table, table.domain.class_var).codes
    fitted: list[tuple[Array, Array]] = []
    times_selected, fits = np.zeros(len(table.domain.attributes), int), 0
    for fold, result in enumerate(spread(work, table, range(count), n_jobs, progress)):
        outputs[:, fold_of == fold] = result.votes.outputs
        vetoes[fold_of == fold] = result.votes.vetoes
        fitted.append((truth[result.training_rows], result.training_calls))
        for columns in result.selections:
            times_selected[columns] += 1
            fits += 1
    votes = Votes.count(outputs, result.votes.required, vetoes)

    notes = data_notes(table, training) + _fold_notes(training, folds, count)
    if committee and committee.novelty is not None:
        fewest = len(training.rows) - np.bincount(fold_of[training.rows]).max()
        notes += too_few_rows(committee.novelty, int(fewest))
    trained, known = training.classes.sizes() > 0, truth != UNKNOWN
    target = data.domain.class_var.name
    return Validation(
        Predictions(classes, trained, votes, Kind.held_out, target, fold_of),
        Confusion.count(classes, truth, votes.calls),
        Confusion.count(classes, *np.hstack(fitted)) if measure_training else None,
        Ratio.of(votes.forced_calls[known] == truth[known]),
        _selection_table(table, times_selected, fits),
        notes,
    )


def _folds(table: Table, training: TrainingData, folds: int | None, seed: int) -> Array:
    """Rows that cannot train go with their group, or are dealt out; they move no other row."""
    units = units_of(training.table)
    known = split(training.labels, units, folds, seed)
    if len(known) == len(table):
        return known
    all_units = units_of(table)
    fold_of_unit = np.arange(len(table)) % (known.max() + 1)
    fold_of_unit[all_units[training.rows]] = known
    fold_of = fold_of_unit[all_units]
    fold_of[training.rows] = known
    return np.asarray(fold_of)


def _run_fold(
    learner: PreprocessInCV,
    fold_of: Array,
    usable: Array,
    measure_training: bool,
    data: Table,
    fold: int,
    progress: Progress,
) -> _Fold:
    train = usable[fold_of[usable] != fold]
    with blaming(f"Fold {fold + 1}"):
        model = learner(data[train], progress)
        finishing = share(progress, 99, 100)
        votes = votes_for(model, data, np.flatnonzero(fold_of == fold), finishing)
        measured = sampled(train) if measure_training else train[:0]
        calls = votes_for(model, data, measured, finishing).calls if len(measured) else measured
    selections = []
    if learner.preprocessors:
        places = layout_of(data.domain).places
        used = (source_columns(view, data.domain) for view in model.views())
        selections = [[places[id(column)] for column in columns] for columns in used]
    return _Fold(votes, measured, calls, selections)


def _selection_table(table: Table, times: Array, fits: int) -> Table | None:
    if (times == fits).all():
        return None
    columns = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
    figures = {"Times selected": times[columns], "Share of fits": times[columns] / fits}
    return feature_table(table.domain, columns, figures, "Selected features")


def _fold_notes(training: TrainingData, asked: int | None, count: int) -> list[Note]:
    table, notes = training.table, []
    if copied := len(table) - count_units(copies_of(table)):
        text = f"Copies of other rows: {counted(copied, 'row')}. Each stays in its original's fold."
        notes.append(Note("copies", text, warning=False))
    if ungrouped := int((marked_groups(table) == UNKNOWN).sum()):
        text = f"Without a group: {counted(ungrouped, 'row')}. They stay together in one fold."
        notes.append(Note("ungrouped", text))
    if asked is not None and count < asked:
        text = f"There are only {count} groups or distinct rows, so there are {count} folds."
        notes.append(Note("folds", text, warning=False))
    return notes
