"""Stock steps fitted on a whole matrix at once, with the results that Orange gives.

Each returns None for a setting or a kind of table that it leaves to Orange.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from Orange.data import Table
from Orange.data.filter import HasClass
from Orange.preprocess import (
    AdaptiveNormalize,
    Continuize,
    Discretize,
    Impute,
    Normalize,
    ProjectPCA,
    RemoveNaNColumns,
    Scale,
    SklImpute,
    discretize,
    impute,
)
from Orange.preprocess._discretize import split_eq_freq
from sklearn.decomposition import PCA

from ..core.arrays import Array, column_range, dense, has_missing
from ..core.limits import check_dense_size
from ..core.standardising import known_deviations, known_means
from ..data.operations import BINS, DRAW, FILL, KEEP, PROJECT, SCALE, Operation
from ..data.tables import layout_of
from .samples import NormalizeSamples

Fitted = list[Operation] | None

# Random imputation draws among so many values: a twentieth of the column each.
RANDOM_FILL_CHOICES = 20


def operations_of(step: Any, table: Table) -> Fitted:
    if type(step) is NormalizeSamples:
        return step.operations(table)
    if type(step) is Impute and type(step.method) is impute.Random:
        return _impute_at_random(table)
    fit = _FITS.get(type(step))
    return fit(step, table) if fit and isinstance(table.X, np.ndarray) and len(table) else None


def _keeping(kept: Array) -> list[Operation]:
    return [] if kept.all() else [(KEEP, np.flatnonzero(kept))]


def _scaling(offset: Array, factor: Array, left_alone: Array) -> Fitted:
    return [(SCALE, np.where(left_alone, 0, offset), np.where(left_alone, 1, factor))]


def _impute(step: Impute, table: Table) -> Fitted:
    if type(step.method) is not impute.Average or table.has_weights():
        return None
    values = known_means(table.X)
    for column in np.flatnonzero(layout_of(table.domain).categories):
        codes = table.X[:, column]
        values[column] = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1).argmax()
    return [(FILL, values)]


def _impute_at_random(table: Table) -> Fitted:
    """Orange's own is unseeded, and keeps every training value. This keeps a few quantiles."""
    check_dense_size(int(np.prod(table.X.shape)))
    ordered = np.sort(dense(table.X), axis=0)
    last = np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0)
    places = (np.arange(RANDOM_FILL_CHOICES)[:, None] + 0.5) / RANDOM_FILL_CHOICES * last
    below, above = (
        np.take_along_axis(ordered, rounded(places).astype(int), axis=0)
        for rounded in (np.floor, np.ceil)
    )
    # Between two categories there is nothing, so those take the nearer one.
    shares = np.where(layout_of(table.domain).categories > 0, (places % 1).round(), places % 1)
    quantiles = below + shares * (above - below)
    return [(DRAW, quantiles.T.copy(), np.arange(len(last), dtype=np.uint64))]


def _skl_impute(step: SklImpute, table: Table) -> Fitted:
    if step.strategy != "mean":
        return None
    means = known_means(table.X)
    return [(FILL, means), *_keeping(~np.isnan(means))]


def _normalize(step: Normalize, table: Table) -> Fitted:
    if step.transform_class or step.normalize_datetime or table.has_weights():
        return None
    numeric = (column for column in table.domain.attributes if column.is_continuous)
    if all(column.attributes.get("skip-normalization", False) for column in numeric):
        return []
    layout = layout_of(table.domain)
    left_alone = layout.categories > 0
    left_alone[layout.times] = True
    if step.norm_type == Normalize.NormalizeBySD:
        means = known_means(table.X)
        deviations = known_deviations(table.X, means)
        factor = 1 / np.where(deviations > 0, deviations, 1)
        return _scaling(np.nan_to_num(means) * bool(step.center), factor, left_alone)
    low, high = column_range(table.X)
    span = np.where(high - low < 1e-15, 1, high - low)
    if step.zero_based:
        return _scaling(low, 1 / span, left_alone)
    return _scaling((low + high) / 2, 2 / span, left_alone)


def _scale(step: Scale, table: Table) -> Fitted:
    plain = step.center in (Scale.NoCentering, Scale.Mean) and step.scale != Scale.Span
    means = known_means(table.X)
    if not plain or table.has_weights() or np.isnan(means).any():
        return None
    sizes = known_deviations(table.X, means) if step.scale == Scale.Std else np.ones(len(means))
    offset = means if step.center == Scale.Mean else np.zeros(len(means))
    categorical = layout_of(table.domain).categories > 0
    return _scaling(offset, 1 / np.where(sizes < 1e-15, 1, sizes), categorical)


def _continuize(_step: Continuize, table: Table) -> Fitted:
    return None if layout_of(table.domain).categories.any() else []


def _remove_empty(step: RemoveNaNColumns, table: Table) -> Fitted:
    if step.threshold is not None:
        return None
    return _keeping(~np.isnan(table.X).all(axis=0)) if has_missing(table.X) else []


def _discretize(step: Discretize, table: Table) -> Fitted:
    method = step.method
    others = step.remove_const or step.discretize_classes or step.discretize_metas
    if others or table.has_weights() or layout_of(table.domain).categories.any():
        return None
    if type(method) is discretize.EqualWidth:
        low, high = column_range(table.X)
        cuts = low[:, None] + np.arange(1, method.n) * ((high - low) / method.n)[:, None]
        return [(BINS, np.where((low < high)[:, None], cuts, np.inf))]
    if type(method) is not discretize.EqualFreq:
        return None
    cuts = np.full((table.X.shape[1], method.n - 1), np.inf)
    for column, values in enumerate(table.X.T):
        counts = np.array(np.unique(values[~np.isnan(values)], return_counts=True))
        points = np.unique(split_eq_freq(counts, method.n))
        cuts[column, : len(points)] = points
    return [(BINS, cuts)]


def _project(step: ProjectPCA, table: Table) -> Fitted:
    """Seeded, as the solver for large tables is random."""
    means = known_means(table.X)
    if layout_of(table.domain).categories.any() or np.isnan(means).any():
        return None
    count = step.n_components and min(step.n_components, *table.X.shape)
    fitted = PCA(count, random_state=0).fit(np.where(np.isnan(table.X), means, table.X))
    return [(FILL, means), (PROJECT, fitted.mean_, fitted.components_)]


_FITS: dict[type, Callable[[Any, Table], Fitted]] = {
    Impute: _impute,
    SklImpute: _skl_impute,
    Normalize: _normalize,
    AdaptiveNormalize: lambda step, table: _normalize(step.normalize_pps, table),
    Scale: _scale,
    Continuize: _continuize,
    RemoveNaNColumns: _remove_empty,
    Discretize: _discretize,
    ProjectPCA: _project,
    HasClass: lambda step, table: None if step.negate or has_missing(table.Y) else [],
}
