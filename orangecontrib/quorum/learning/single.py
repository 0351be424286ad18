"""One fitted learner as a model: a committee of one, whose outputs are its probabilities."""

from collections.abc import Sequence
from typing import Any

from Orange.base import Model
from Orange.data import Domain, Table, Variable

from ..core.progress import Progress, silent
from ..core.votes import Refusal, Votes
from .fitted import Fitted
from .models import VotingModel


class SingleModel(VotingModel):
    def __init__(self, fitted: Fitted, source: Domain, training: Table | None) -> None:
        super().__init__(source, [fitted.attributes], training)
        self.fitted = fitted
        self.used_vals = fitted.model.used_vals

    def predict_storage(self, data: Table) -> Any:
        both = self.domain.has_discrete_class
        return self.fitted.predict(data, Model.ValueProbs if both else Model.Value)

    def vote(self, table: Table, progress: Progress = silent) -> Votes:
        outputs = self.fitted.outputs(table)
        # A stock model takes a class spelled Unknown for a real one. Its share is what is left.
        own_answer = 1 - outputs.sum(axis=1) > outputs.max(axis=1)
        return Votes.count(outputs[None], vetoes=own_answer * Refusal.OWN_ANSWER)

    def views(self) -> list[Sequence[Variable]]:
        return [self.fitted.attributes]


def as_voting_model(model: Model) -> VotingModel:
    """Gives any Orange model our matching by name."""
    if isinstance(model, VotingModel):
        return model
    source = model.domain if model.original_domain is None else model.original_domain
    source = Domain(source.attributes, model.domain.class_vars)
    wrapped = SingleModel(
        Fitted(model, model.domain), source, getattr(model, "original_data", None)
    )
    wrapped.name = getattr(model, "name", "model")
    return wrapped
