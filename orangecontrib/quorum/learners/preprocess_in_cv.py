"""A learner with a recipe in front of it, fitted on whatever rows the learner is given."""

from typing import Any

from Orange.base import Learner
from Orange.data import Domain, Table
from Orange.modelling import Fitter

from ..core.progress import Progress, silent, step_progress
from ..data.requirements import check_can_learn, target_problem
from ..data.tables import in_memory
from ..data.target import Classes, Target
from ..data.training import check_target_varies, training_rows
from ..predictions.fitted import FittedLearner
from ..predictions.model import VotingModel
from ..predictions.single import SingleModel
from ..preprocess.recipes import (
    Recipe,
    balances,
    feature_count,
    fit_recipe,
    steps_of,
    with_feature_count,
    without_balancing,
)
from ..splitting.choices import SplitsRows
from .committee import CommitteeLearner

FEATURE_COUNT = "selected_features"


class PreprocessInCV(Learner):
    """A learner that fits a recipe on its own training rows: ``learner(recipe(rows))``.

    No cross-validation can then show the recipe a test row. The learner keeps its own default
    preprocessing. Around a committee, the recipe is fitted inside each member.

    Parameters
    ----------
    learner : Orange.base.Learner
        Any learner, for classification or regression.
    preprocessors : Preprocess or sequence of Preprocess, optional
        The steps, in order.
    **changes
        New values for the learner's parameters, or for ``selected_features``, the number of
        columns that the last selector keeps. Parameter Fitter sets them this way.

    Examples
    --------
    >>> from Orange.classification import LogisticRegressionLearner
    >>> from orangecontrib.quorum import PreprocessInCV, SelectFeatures, load_dataset
    >>> learner = PreprocessInCV(LogisticRegressionLearner(), [SelectFeatures(10)])
    >>> len(learner(load_dataset("khan-train")).domain.attributes)
    10
    """

    __returns__ = VotingModel
    learner: Learner

    def __init__(self, learner: Learner, preprocessors: Recipe = None, **changes: Any) -> None:
        steps = steps_of(preprocessors)
        self.name = learner.name
        if type(learner) is PreprocessInCV:  # a subclass may train in a way of its own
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

    @property
    def splits_rows(self) -> bool:
        """Whether the learner has parts or folds of its own, inside which the recipe is fitted."""
        return isinstance(self.learner, SplitsRows)

    def incompatibility_reason(self, domain: Domain) -> str | None:
        reason: str | None = target_problem(domain) or self.learner.incompatibility_reason(domain)
        return reason

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> VotingModel:
        """Fit the recipe and then the learner.

        Parameters
        ----------
        data : Orange.data.Table
            The raw training rows.
        progress_callback : callable, optional
            Called with the share of the work that is done.

        Returns
        -------
        Orange.base.Model
            A model that takes raw rows, and repeats the recipe on them.
        """
        check_can_learn(self, data := in_memory(data))
        model: VotingModel
        if committee := self.committee:
            model = committee(data, progress_callback)
        elif self.splits_rows:
            model = self.learner.with_recipe(self.preprocessors)(data, progress_callback)
        else:
            training = training_rows(data)
            check_target_varies(training.target)
            recipes = [self.preprocessors]
            if balances(self):  # how far that inflates a risk depends on the learner
                recipes.append(without_balancing(self.preprocessors))
            fitted, *unbalanced = (
                FittedLearner.of(
                    self.learner,
                    fit_recipe(steps, training.table),
                    step_progress(progress_callback or silent, place, len(recipes)),
                )
                for place, steps in enumerate(recipes)
            )
            model = SingleModel(fitted, data.domain, training.table, *unbalanced)
        model.name = self.name
        return model


def half_for(learner: Learner, kind: type[Target]) -> Learner:
    """What a learner for both kinds of target uses for this one. Any other is itself."""
    if not isinstance(learner, Fitter):
        return learner
    return learner.get_learner(Fitter.CLASSIFICATION if kind is Classes else Fitter.REGRESSION)


def settings_of(learner: Learner) -> dict[str, Any]:
    """What the learner would be built from again."""
    return dict(learner.kwargs if isinstance(learner, Fitter) else getattr(learner, "params", {}))


def _changed(learner: Learner, changes: dict[str, Any]) -> Learner:
    if isinstance(learner, CommitteeLearner):
        return learner.changed(**changes)
    changed = type(learner)(**{**settings_of(learner), **changes})
    changed.preprocessors = learner.preprocessors
    changed.use_default_preprocessors = learner.use_default_preprocessors
    return changed
