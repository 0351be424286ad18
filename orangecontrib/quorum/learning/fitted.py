"""Any Orange learner, fitted on a table that a recipe has prepared."""

import warnings
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.base import Learner, Model, SklLearner
from Orange.data import Domain, Table, Variable
from Orange.modelling import Fitter

from ..core.arrays import Array, dense, has_missing
from ..core.scaling import impute
from .labels import over_classes
from .tables import computed_columns, features_only, layout_of

# Orange's Logistic Regression sets off these two on every fit: thousands in one leakage check.
warnings.filterwarnings(
    "ignore", "'(penalty|n_jobs)' ", FutureWarning, r"sklearn\.linear_model\._logistic"
)


@dataclass(frozen=True)
class Fitted:
    """`model` takes tables in `domain`. Given `fill`, it takes arrays imputed with those values."""

    model: Model
    domain: Domain
    fill: Array | None = None

    @classmethod
    def of(cls, learner: Learner, table: Table) -> "Fitted":
        domain = Domain(table.domain.attributes, table.domain.class_vars)
        bare = _without_idle_defaults(learner, table)
        model = (learner if bare is None else bare)(table)
        if isinstance(getattr(model, "instances", None), Table):
            model.instances = None  # a tree keeps its training table, but only for viewers
        model.original_data = None
        return cls(model, domain, None if bare is None else table.X.mean(axis=0))

    @property
    def attributes(self) -> tuple[Variable, ...]:
        return tuple(self.domain.attributes)

    def predict(self, table: Table, ret: int) -> Any:
        matrix = computed_columns(table, self.domain.attributes)
        if self.fill is not None:
            return self.model(impute(dense(matrix), self.fill), ret)
        return self.model(features_only(table, self.domain, matrix), ret)

    def outputs(self, table: Table) -> Array:
        """(rows, classes): the probabilities, without any class that is spelled Unknown."""
        return over_classes(self.predict(table, Model.Probs), self.domain.class_var.values)


def _without_idle_defaults(learner: Learner, table: Table) -> Learner | None:
    """A scikit-learn learner without its default steps, if they would change nothing.

    On complete numeric data they only build a variable for each column, three times over.
    """
    if isinstance(learner, Fitter) and type(learner).__call__ is Learner.__call__:
        learner = learner.get_learner(table)
    if not (
        isinstance(learner, SklLearner)
        and list(learner.active_preprocessors) == SklLearner.preprocessors
        and type(learner).__call__ is SklLearner.__call__
        and type(learner).preprocess is SklLearner.preprocess
        and isinstance(table.X, np.ndarray)
        and not layout_of(table.domain).categories.any()
        and not has_missing(table.X)
        and not has_missing(table.Y)
    ):
        return None
    bare = copy(learner)
    bare.preprocessors, bare.use_default_preprocessors = (), False
    return bare
