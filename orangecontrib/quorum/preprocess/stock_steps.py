"""Stand-ins for three steps of the stock Preprocess widget that do badly inside folds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from Orange.data import Table
from Orange.preprocess import ProjectCUR, SelectBestFeatures, SelectRandomFeatures
from Orange.preprocess.score import ANOVA, GainRatio, Gini, InfoGain, UnivariateLinearRegression
from Orange.projection import CUR

from ..core.messages import calling_other_package
from ..data.tables import fingerprint, keep_features, layout_of
from ..data.training import training_rows
from ..splitting.labelled_rows import LabelledRows
from .feature_scores import (
    Correlation,
    Separation,
    binned_scores,
    gain_ratio,
    gini_decrease,
    information_gain,
)
from .ranking import top
from .selection import KeepColumns

BY_F_RATIO = (ANOVA, UnivariateLinearRegression)
_BY_BINS = {InfoGain: information_gain, GainRatio: gain_ratio, Gini: gini_decrease}


def run_stock_step(step: Callable[[Table], Table], table: Table) -> Table:
    with calling_other_package():
        return step(table)


def is_plain_selection(step: Any) -> bool:
    """Whether it is Orange's selector, keeping a number of columns by a score that we have too."""
    return (
        type(step) is SelectBestFeatures
        and type(step.method) in (*BY_F_RATIO, *_BY_BINS)
        and bool(step.k and step.decreasing and not step.threshold)
    )


def _select_best(step: SelectBestFeatures, table: Table) -> Table:
    """The same columns, scored all at once. Constant columns do not upset the order."""
    if not (
        is_plain_selection(step) and isinstance(table.domain.class_var, step.method.class_type)
    ):
        return _own_columns_of(step, table)
    training, categories = training_rows(table), layout_of(table.domain).categories
    matrix, labels, weights, numbers = LabelledRows.of(training.table.X, training.target)
    if by_bins := _BY_BINS.get(type(step.method)):
        scores, _ = binned_scores(by_bins, matrix, labels, weights, categories)
    else:
        # Orange's F ratios ignore row weights, and put categorical columns last.
        if numbers is None:
            scores = Separation(matrix, labels, np.ones(len(labels))).anova()
        else:
            scores = Correlation(matrix, numbers, np.ones(len(labels))).strengths()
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
    """Seeded. CUR picks columns, but wraps them in a transformation that fails on new rows."""
    cur = CUR(min(step.rank, min(table.X.shape) - 1), step.max_error, random_state=0)
    return _own_columns_of(run_stock_step(cur, table), table)


def _own_columns_of(step: Callable[[Table], Table], table: Table) -> Table:
    chosen = run_stock_step(step, table).domain.attributes
    return KeepColumns(tuple(column.name for column in chosen))(table)


STAND_INS: dict[type, Callable[[Any, Table], Table]] = {
    SelectBestFeatures: _select_best,
    SelectRandomFeatures: _select_random,
    ProjectCUR: _project_cur,
}
