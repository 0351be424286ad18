"""A learner with a recipe in front of it, fitted on whatever rows the learner is given."""

from typing import Any

from Orange.base import Learner
from Orange.data import Domain, Table
from Orange.modelling import Fitter

from ..core.problems import InputError
from ..core.progress import Progress
from .checks import check_features, check_has_rows
from .committee import CommitteeLearner
from .fitted import Fitted
from .models import VotingModel
from .recipes import Recipe, feature_count, fit_recipe, steps_of, with_feature_count
from .single import SingleModel
from .training import training_data

FEATURE_COUNT = "selected_features"


class PreprocessInCV(Learner):
    """`learner(recipe(training rows))`. The learner keeps its own default preprocessing.

    Around a committee, the recipe is fitted inside each member. `changes` are new values for the
    learner's parameters, which is how Parameter Fitter sets them.
    """

    __returns__ = VotingModel
    learner: Learner

    def __init__(self, learner: Learner, preprocessors: Recipe = None, **changes: Any) -> None:
        steps = steps_of(preprocessors)
        self.name = learner.name
        if isinstance(learner, PreprocessInCV):
            learner, steps = learner.learner, (*steps, *learner.preprocessors)
        if isinstance(learner, CommitteeLearner):
            learner, steps = learner.changed(preprocessors=None), (*steps, *learner.preprocessors)
        if FEATURE_COUNT in changes:
            steps = with_feature_count(steps, changes.pop(FEATURE_COUNT))
        super().__init__(steps)
        self.learner = _changed(learner, changes) if changes else learner

    @property
    def params(self) -> dict[str, Any]:
        params = {"learner": self.learner, "preprocessors": self.preprocessors}
        if inner := self.learner.fitted_parameters:
            values = (
                self.learner.get_params("classification")
                if isinstance(self.learner, Fitter)
                else self.learner.params
            )
            params |= {parameter.name: values[parameter.name] for parameter in inner}
        if count := feature_count(self.preprocessors):
            params[FEATURE_COUNT] = count
        return params

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        own = [self.FittedParameter(FEATURE_COUNT, "Selected features", int, 1, None)]
        return [
            *self.learner.fitted_parameters,
            *(own if feature_count(self.preprocessors) else []),
        ]

    @property
    def supports_weights(self) -> bool:
        return bool(self.learner.supports_weights)

    @property
    def committee(self) -> CommitteeLearner | None:
        """The committee with the recipe inside it, if the learner is one."""
        if not isinstance(self.learner, CommitteeLearner):
            return None
        return self.learner.changed(preprocessors=self.preprocessors)

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if len(domain.class_vars) != 1:
            return "The data needs exactly one target. Choose it in Select Columns."
        reason: str | None = self.learner.incompatibility_reason(domain)
        return reason

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> VotingModel:
        if reason := self.incompatibility_reason(data.domain):
            raise InputError(reason)
        model: VotingModel
        if committee := self.committee:
            model = committee(data, progress_callback)
        else:
            if data.domain.has_discrete_class:
                table = training_data(data, least_classes=1).table
            else:
                check_has_rows(data)
                check_features(table := data)
            prepared = fit_recipe(self.preprocessors, table)
            model = SingleModel(Fitted.of(self.learner, prepared), data.domain, table)
        model.name = self.name
        return model


def _changed(learner: Learner, changes: dict[str, Any]) -> Learner:
    if isinstance(learner, CommitteeLearner):
        return learner.changed(**changes)
    params = learner.kwargs if isinstance(learner, Fitter) else learner.params
    changed = type(learner)(**{**params, **changes})
    changed.preprocessors = learner.preprocessors
    changed.use_default_preprocessors = learner.use_default_preprocessors
    return changed
