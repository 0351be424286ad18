"""What an overfitting curve can run along, and the values that it tries."""

from inspect import signature

import numpy as np
from Orange.base import Learner

from ..core.arrays import Array
from ..data.target import Target
from ..learners.preprocess_in_cv import PreprocessInCV, half_for, settings_of
from ..learners.training import member_count
from ..splitting.folds import Folds
from ..splitting.planned import PlannedData

POINTS = 8
_HIDDEN_UNITS = (1, 2, 4, 8, 16, 32, 64)
_WIDE = (0.001, 0.01, 0.1, 1, 10, 100, 1_000, 10_000)
# Stock learners' parameters that decide how closely they fit, with their labels and values.
_PARAMETERS: dict[str, tuple[str, tuple[float, ...]]] = {
    "alpha": ("Weight penalty", _WIDE),
    "C": ("Cost (C)", _WIDE[:-1]),
    "n_neighbors": ("Neighbours", (1, 2, 3, 5, 10, 20, 50, 100)),
    "max_depth": ("Tree depth", (1, 2, 3, 4, 6, 8, 12, 20)),
    "n_estimators": ("Trees", (1, 3, 10, 30, 100, 300)),
    "n_components": ("Components", (1, 2, 3, 5, 8, 12, 20, 30)),
    "hidden_layer_sizes": ("Hidden units", _HIDDEN_UNITS),
}
# A committee of networks has these instead, and its iterations.
_OF_A_COMMITTEE = {
    "hidden_units": _HIDDEN_UNITS,
    "alpha": (0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100),
}
AXES = {
    "iterations": "Training iteration",
    "hidden_units": "Hidden units",
    "features": "Selected features",
    "rows": "Training rows",
    **{name: label for name, (label, _) in _PARAMETERS.items()},
}


def axes_for(learner: Learner | None, kind: type[Target]) -> list[str]:
    """The usual one comes first. With no learner yet, they are a committee's."""
    wrapped = None if learner is None else PreprocessInCV(learner)
    if wrapped is None or (wrapped.committee and wrapped.committee.base_learner is None):
        return ["iterations", *_OF_A_COMMITTEE, "features", "rows"]
    own = half_for(wrapped.learner, kind)
    known = () if wrapped.committee else {*signature(type(own)).parameters} & {*settings_of(own)}
    return ["rows", "features", *(name for name in _PARAMETERS if name in known)]


def whole_steps(low: int, high: int, count: int) -> Array:
    return np.unique(np.geomspace(low, high, count).round().astype(int))


def values_along(axis: str, learner: Learner, planned: PlannedData, folds: Folds) -> Array:
    features = len(planned.table.domain.attributes)
    rows = min(len(folds.split(fold).training) for fold in range(len(folds)))
    if axis == "features":
        return whole_steps(1, features, POINTS)
    if axis == "rows":
        fewest = max(rows // 20, member_count(learner), 3 * (planned.target.strata.max() + 1))
        return whole_steps(min(fewest, rows), rows, POINTS)
    if PreprocessInCV(learner).committee:
        return np.array(_OF_A_COMMITTEE[axis])
    values = np.array(_PARAMETERS[axis][1])
    most = {"n_neighbors": rows, "n_components": min(rows - 1, features)}.get(axis, np.inf)
    return np.asarray(values[values <= max(most, values[0])])
