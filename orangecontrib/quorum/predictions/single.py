"""One fitted learner as a model: a committee of one, unless its own model has members."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.base import Learner, Model
from Orange.data import Domain, Table, Variable

from ..core.progress import Progress, silent
from ..core.words import named_with_settings, settings_text
from ..data.alignment import align
from .fitted import FittedLearner
from .model import VotingModel
from .votes import Votes


class SingleModel(VotingModel):
    """If `fitted` learned from balanced classes, it makes just the calls. The probabilities are
    then those of the same learner on the `unbalanced` rows."""

    unbalanced: FittedLearner | None = None

    def __init__(
        self,
        fitted: FittedLearner,
        source: Domain,
        training: Table | None,
        unbalanced: FittedLearner | None = None,
    ) -> None:
        super().__init__(source, [own.attributes for own in (fitted, unbalanced) if own], training)
        self.fitted, self.unbalanced = fitted, unbalanced
        self.used_vals = fitted.model.used_vals
        self.choice = fitted.model.choice if isinstance(fitted.model, VotingModel) else ""

    def predict_storage(self, data: Table) -> Any:
        if self.threshold or self.unbalanced:
            return self._for_orange(self._votes(data, silent))
        if self.domain.has_discrete_class:
            return self.fitted.predict(data, Model.ValueProbs)
        return np.ravel(self.fitted.predict(data, Model.Value)).astype(float)

    def _votes(self, aligned: Table, progress: Progress) -> Votes:
        if self.unbalanced:
            calls = self.fitted.votes(aligned).calls
            return Votes.of_own_calls(self.unbalanced.outputs(aligned), calls)
        if isinstance(inner := self.fitted.model, VotingModel):
            return inner.votes(align(self.fitted.inputs(aligned), inner.domain).table, progress)
        return self.fitted.votes(aligned)

    def member_inputs(self) -> list[Sequence[Variable]]:
        inner = self.fitted.model
        return inner.member_inputs() if isinstance(inner, VotingModel) else [self.fitted.attributes]

    def warnings(self) -> list[str]:
        inner = self.fitted.model
        return [*super().warnings(), *(inner.warnings() if isinstance(inner, VotingModel) else [])]

    def remarks(self) -> list[str]:
        inner = self.fitted.model
        return [*super().remarks(), *(inner.remarks() if isinstance(inner, VotingModel) else [])]


def train_model(learner: Learner, table: Table, progress: Progress = silent) -> VotingModel:
    """Any learner's model. If that is a committee, whoever made it, its votes are kept."""
    fitted = FittedLearner.of(learner, table, progress)
    if isinstance(fitted.model, VotingModel):
        return fitted.model
    return SingleModel(fitted, table.domain, None)


def as_voting_model(model: Model, data: Table | None) -> VotingModel:
    """Gives any Orange model our matching by name and our checks, for use on `data`."""
    if isinstance(model, VotingModel):
        return model
    source = model.domain if model.original_domain is None else model.original_domain
    source = Domain(source.attributes, model.domain.class_vars)
    # A model that a stock widget saved has its training table under the second name.
    tables = (getattr(model, name, None) for name in ("original_data", "instances"))
    training = next((table for table in tables if isinstance(table, Table)), None)
    sparse = sp.issparse(getattr(data if training is None else training, "X", None))
    wrapped = SingleModel(FittedLearner(model, model.domain, sparse=sparse), source, training)
    wrapped.name = getattr(model, "name", "model")
    settings = {key: str(value) for key, value in vars(model).get("params", {}).items()}
    wrapped.pipeline = named_with_settings(wrapped.name, type(model), settings_text(settings))
    return wrapped
