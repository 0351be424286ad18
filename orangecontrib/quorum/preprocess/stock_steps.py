"""Stand-ins for three steps of the stock Preprocess widget that do badly inside folds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from Orange.data import Table
from Orange.preprocess import ProjectCUR, SelectBestFeatures, SelectRandomFeatures
from Orange.preprocess.score import ANOVA, InfoGain

from ..core.arrays import dense_if_small
from ..core.messages import calling_other_package
from ..core.selection.ranking import top
from ..core.selection.scores import Separation, information_gain
from ..data.tables import fingerprint, keep_features, layout_of
from ..data.training import training_data


def run_stock_step(step: Callable[[Table], Table], table: Table) -> Table:
    with calling_other_package():
        return step(table)


def _select_best(step: SelectBestFeatures, table: Table) -> Table:
    """The same columns, scored all at once. Constant columns do not upset the order."""
    score = type(step.method)
    plain = step.k and step.decreasing and not step.threshold
    if not (score in (ANOVA, InfoGain) and plain and table.domain.has_discrete_class):
        return run_stock_step(step, table)
    training = training_data(table, least_classes=1)
    matrix, categories = dense_if_small(training.table.X), layout_of(table.domain).categories
    if score is InfoGain:
        scores, _ = information_gain(matrix, training.labels, training.weights, categories)
    else:
        # Orange's ANOVA ignores row weights, and puts categorical columns last.
        scores = Separation(matrix, training.labels, np.ones(len(training.rows))).anova()
        scores[categories > 0] = -np.inf
    count = (round(step.k * len(scores)) or 1) if isinstance(step.k, float) else step.k
    return keep_features(table, top(scores, count))


def _select_random(step: SelectRandomFeatures, table: Table) -> Table:
    """Seeded by the rows: the same on every run, and different for every fold and member."""
    columns = len(table.domain.attributes)
    count = int(columns * step.k) if isinstance(step.k, float) else step.k
    random = np.random.default_rng(fingerprint(table))
    return keep_features(table, random.permutation(columns)[:count])


def _project_cur(step: ProjectCUR, table: Table) -> Table:
    """CUR picks columns, but wraps them in a transformation that fails on new rows."""
    chosen = {variable.name for variable in run_stock_step(step, table).domain.attributes}
    return keep_features(
        table, np.flatnonzero([variable.name in chosen for variable in table.domain.attributes])
    )


STAND_INS: dict[type, Callable[[Any, Table], Table]] = {
    SelectBestFeatures: _select_best,
    SelectRandomFeatures: _select_random,
    ProjectCUR: _project_cur,
}
