"""Any Orange learner, fitted on a table that a recipe has prepared."""

import pickle
import warnings
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cache
from inspect import signature
from typing import Any

import numpy as np
import scipy.sparse as sp
import sklearn
from Orange.base import Learner, Model, SklLearner, SklModel
from Orange.classification import MajorityLearner, NuSVMLearner, SVMLearner
from Orange.data import Domain, Table, Variable
from Orange.modelling import Fitter
from Orange.regression import MeanLearner

from ..core.arrays import Array, dense
from ..core.limits import check_indicator_size
from ..core.messages import InputError, calling_other_package, cause_of
from ..core.progress import Progress, silent
from ..core.threads import single_threaded_blas
from ..data.computation import columns_at_once, computed_columns
from ..data.labels import class_places, over_classes
from ..data.operations import Operation, applied
from ..data.privacy import is_oranges_own, with_numbered_metas
from ..data.tables import features_only, layout_of, with_parts
from ..preprocess.array_steps import operations_of
from ..preprocess.draft import Draft
from ..preprocess.recipes import steps_of
from ..saved.models import Saved
from .model import VotingModel
from .votes import Votes

# Orange's Logistic Regression sets off these two on every fit: thousands in one leakage check.
warnings.filterwarnings(
    "ignore", "'(penalty|n_jobs)' ", FutureWarning, r"sklearn\.linear_model\._logistic"
)


@dataclass(frozen=True)
class FittedLearner(Saved):
    """`model` takes tables in `domain`. Given `operations`, it takes arrays that went through them.

    It is asked on `sparse` rows if it was trained on them: XGBoost reads a sparse zero as missing.
    """

    model: Model
    domain: Domain
    operations: tuple[Operation, ...] | None = None
    sparse: bool = False

    @classmethod
    def of(cls, learner: Learner, table: Table, progress: Progress = silent) -> "FittedLearner":
        has_classes = table.domain.has_discrete_class
        if table.Y.min() == table.Y.max():  # a fold may be left with one value, which many refuse
            learner = MajorityLearner() if has_classes else MeanLearner()
        learner = _repeatable(_resolved(learner, table))
        if isinstance(learner, SklLearner):  # its own first step makes a dense table of indicators
            check_indicator_size(len(table) * int(layout_of(table.domain).categories.sum()))
        if is_oranges_own(learner):
            table = with_numbered_metas(table)
        domain, sparse, draft = table.domain, sp.issparse(table.X), _own_steps(learner, table)
        if draft is not None:
            learner, table = copy(learner), draft.table
            learner.preprocessors, learner.use_default_preprocessors = (), False
        options = {}
        if _takes_progress(type(learner).__call__):
            options["progress_callback"] = lambda fraction, *_text: progress(fraction)
        with calling_other_package(), single_threaded_blas():
            model = learner(table, **options)
        if isinstance(getattr(model, "instances", None), Table):
            model.instances = None  # a tree keeps its training table, but only for viewers
        model.original_data = None
        if not has_classes:
            model.used_vals = None  # Orange lists every training row's target there
        if domain.metas and not isinstance(model, VotingModel):  # a meta may list patients' names
            domain = Domain(domain.attributes, domain.class_vars)
        return cls(model, domain, None if draft is None else tuple(draft.operations), sparse)

    def __getstate__(self) -> dict[str, Any]:
        """scikit-learn's part is packed on its own, so that a failure to open it can be named."""
        if not isinstance(self.model, SklModel):
            return dict(vars(self))
        shell = copy(self.model)
        packed, shell.skl_model = pickle.dumps(shell.skl_model), None
        return {**vars(self), "model": shell, "scikit-learn": (sklearn.__version__, packed)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "scikit-learn" in state:
            version, packed = vars(self).pop("scikit-learn")
            try:
                self.model.skl_model = pickle.loads(packed)
            except Exception as error:
                raise InputError(
                    f"This model was saved with scikit-learn {version}, and cannot be opened with "
                    f"{sklearn.__version__} ({cause_of(error)}). Train it again here."
                ) from error

    @property
    def attributes(self) -> tuple[Variable, ...]:
        return tuple(self.domain.attributes)

    def inputs(self, table: Table) -> Table:
        stored = sp.csr_matrix if self.sparse else dense
        if (matrix := columns_at_once(table, self.domain.attributes)) is not None:
            matrix = stored(matrix)
        else:  # Orange's steps decide the storage from that of their input, as they did in training
            matrix = with_parts(table, X=stored(table.X)).transform(self.domain).X
        return features_only(table, self.domain, matrix)

    def predict(self, table: Table, ret: int) -> Any:
        if self.operations is None:
            rows = self.inputs(table)
        else:
            rows = applied(self.operations, dense(computed_columns(table, self.domain.attributes)))
        try:
            with calling_other_package():
                return self.model(rows, ret)
        except InputError as error:
            # Another version gives its models other attributes than this one looks for.
            if isinstance(self.model, SklModel) and isinstance(error.__cause__, AttributeError):
                raise InputError(
                    f"The model does not work with scikit-learn {sklearn.__version__} ({error}). "
                    "It was probably saved with another version. Train it again here."
                ) from error.__cause__
            raise

    def votes(self, table: Table) -> Votes:
        """Its own predictions, which a tuned threshold or an SVM may set apart from its outputs."""
        values, probabilities = self.predict(table, Model.ValueProbs)
        names = self.domain.class_var.values
        # A stock model takes a class spelled Unknown for a real one.
        calls = np.take([*class_places(names)[1], -1], np.nan_to_num(values, nan=-1).astype(int))
        return Votes.of_own_calls(over_classes(probabilities, names), calls)

    def outputs(self, table: Table) -> Array:
        """(rows, classes): the probabilities, without any class that is spelled Unknown."""
        return over_classes(self.predict(table, Model.Probs), self.domain.class_var.values)


def _resolved(learner: Learner, table: Table) -> Learner:
    """A widget's learner for both kinds of target, as the scikit-learn learner that it will use."""
    if isinstance(learner, Fitter) and type(learner).__call__ is Learner.__call__:
        own = learner.get_learner(table)
        return own if isinstance(own, SklLearner) else learner
    return learner


def _repeatable(learner: Learner) -> Learner:
    """Orange's SVM offers no seed, though its probabilities come from random folds."""
    if not isinstance(learner, SVMLearner | NuSVMLearner) or "random_state" in learner.params:
        return learner
    seeded = copy(learner)
    seeded._params = {**learner.params, "random_state": 0}
    return seeded


@cache
def _takes_progress(call: Callable[..., Model]) -> bool:
    return "progress_callback" in signature(call).parameters


def _own_steps(learner: Learner, table: Table) -> Draft | None:
    """A scikit-learn learner's own preprocessing, if all of it can be done on arrays.

    Orange would build a variable for each column, three times over.
    """
    if not (
        isinstance(learner, SklLearner)
        and type(learner).__call__ is SklLearner.__call__
        and type(learner).preprocess is SklLearner.preprocess
        and isinstance(table.X, np.ndarray)
        and not layout_of(table.domain).categories.any()
    ):
        return None
    draft = Draft(table)
    for step in steps_of(learner.active_preprocessors):
        if (operations := operations_of(step, draft.table)) is None:
            return None
        draft.apply(operations)
    return None if layout_of(draft.table.domain).categories.any() else draft
