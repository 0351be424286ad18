"""Finding a learner's votes and refusals in Evaluation Results, whichever widget made them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.evaluation import Results

from ..checks.finding import Finding
from ..core.arrays import Array, one_hot
from ..core.limits import check_class_count
from ..core.messages import InputError, cause_of
from ..core.progress import Progress, silent, step_progress
from ..data.labels import Labels, as_classes, joint_classes, over_classes
from ..data.names import UNKNOWN
from ..data.requirements import needs_classes
from ..learners.training import member_count
from ..predictions.evidence import evidence_of_results
from ..predictions.predictions import NumberPredictions, PredictionKind, Predictions
from ..predictions.single import train_model
from ..predictions.table import SEE_THE_SCATTER
from ..predictions.votes import Votes, pooled_votes
from .classification import run_classification
from .sample_votes import SampleVotes


@dataclass(frozen=True)
class ResultsSource:
    """A learner, and the preprocessor that was fitted before it in each fold."""

    learner: Learner
    preprocessor: Callable[[Table], Table] | None = None


def read_results(
    results: Results, learner: int, progress: Progress = silent, source: ResultsSource | None = None
) -> tuple[SampleVotes, list[Finding]]:
    """`source` is how the results were made, for those that have lost their learners."""
    if results.domain is not None and results.domain.has_continuous_class:
        name = results.domain.class_var.name
        raise InputError(needs_classes("A confusion matrix", name, SEE_THE_SCATTER, results.actual))
    if results.domain is None or not results.domain.has_discrete_class:
        raise InputError("These results are not of a classification. Use a categorical target.")
    _check_has_predictions(results, learner)
    observed = _as_classes(results, results.actual)
    check_class_count(results.domain.class_var.name, len(observed.names))
    findings: list[Finding] = []
    if own := getattr(results, "quorum_predictions", None):
        predictions = replace(own[learner], votes=own[learner].votes[results.row_indices])
    elif models := _stored_models(results, learner):
        predictions, findings = _from_models(results, models, progress)
    else:
        predictions, findings = _from_probabilities(results, learner, source, progress)
    classes, truth = joint_classes(observed, predictions.classes)
    return SampleVotes(predictions, classes, truth, evidence_of_results(results)), findings


def numbers_in_results(results: Results, learner: int) -> NumberPredictions:
    _check_has_predictions(results, learner)
    values = np.asarray(results.predicted[learner], float)
    if own := getattr(results, "quorum_predictions", None):
        numbers: NumberPredictions = own[learner]
        return replace(numbers, values=values)
    return NumberPredictions(values, _kind(results), results.domain.class_var.name)


def _check_has_predictions(results: Results, learner: int) -> None:
    if results.predicted is None or not results.predicted.size:
        raise InputError("These results are empty. Connect data and a learner to their source.")
    if results.failed and results.failed[learner]:
        raise InputError(f"This learner failed: {cause_of(results.failed[learner])}")


def _kind(results: Results) -> PredictionKind:
    several_folds = results.folds is not None and len(results.folds) > 1
    return PredictionKind.held_out if several_folds else PredictionKind.unstated


def _as_classes(results: Results, values: Array) -> Labels:
    codes = np.nan_to_num(np.ravel(values), nan=UNKNOWN).astype(int)
    return as_classes(Labels(results.domain.class_var.values, codes))


def fold_places(results: Results) -> list[Array]:
    """A fold is a slice, one number or an ellipsis."""
    return [np.atleast_1d(np.arange(len(results.row_indices))[fold]) for fold in results.folds]


def _stored_models(results: Results, learner: int) -> list[Model]:
    """The learner's model for each fold, where the results have them beyond doubt."""
    if results.models is None or results.data is None or results.folds is None:
        return []
    stored = np.asarray(results.models, object)
    if stored.shape[1] != len(results.predicted):
        # The Predictions widget also stores the models that it could not score.
        stored = stored[
            :, [model.domain.class_var == results.domain.class_var for model in stored[0]]
        ]
    if stored.shape != (len(results.folds), len(results.predicted)):
        return []
    models = list(stored[:, learner])
    return models if all(isinstance(model, Model) for model in models) else []


def _from_models(
    results: Results, models: list[Model], progress: Progress
) -> tuple[Predictions, list[Finding]]:
    places, parts = fold_places(results), []
    for number, (model, own) in enumerate(zip(models, places, strict=True)):
        rows = results.data[results.row_indices[own]]
        parts.append(run_classification(model, rows, step_progress(progress, number, len(models))))
    if len(parts) == 1:
        return parts[0].predictions, [each for each in parts[0].findings if each.is_warning]
    predictions = replace(
        parts[0].predictions,
        votes=pooled_votes([part.predictions.votes for part in parts], places),
        trained=np.any([part.predictions.trained for part in parts], axis=0),
        kind=PredictionKind.held_out,
    )
    return predictions, []


def _from_probabilities(
    results: Results, learner: int, source: ResultsSource | None, progress: Progress
) -> tuple[Predictions, list[Finding]]:
    target, calls = results.domain.class_var, _as_classes(results, results.predicted[learner])
    if results.probabilities is None:
        probabilities = one_hot(calls.codes, len(calls.names)).T
    else:
        probabilities = over_classes(results.probabilities[learner], target.values)
    votes, findings = Votes.of_own_calls(probabilities, calls.codes), []
    if source is None and results.learners is not None:
        source = ResultsSource(results.learners[learner])
    if source is not None and member_count(source.learner) > 1:
        try:
            votes = _votes_again(results, source, probabilities, progress)
        except InputError as error:
            text = (
                "These results do not hold the committee's votes, so this shows its most probable "
                f"classes and no refusals. {error} Use Cross-Validate to see the refusals."
            )
            findings.append(Finding.note("no votes", text))
    trained = np.ones(len(calls.names), bool)
    return Predictions(calls.names, trained, votes, _kind(results), target.name), findings


def _votes_again(
    results: Results, source: ResultsSource, probabilities: Array, progress: Progress
) -> Votes:
    """Train on the same folds again. The probabilities must prove that the models are the same."""
    if results.data is None or results.folds is None or results.row_indices is None:
        raise InputError("They do not hold the rows to train on again.")
    parts, places = [], fold_places(results)
    for number, place in enumerate(places):
        test = results.row_indices[place]
        training = results.data[np.setdiff1d(np.arange(len(results.data)), test)]
        training = source.preprocessor(training) if source.preprocessor else training
        model = train_model(source.learner, training, step_progress(progress, number, len(places)))
        parts.append(model.votes_on(results.data[test]))
        if not np.allclose(parts[-1].probabilities, probabilities[place], rtol=0, atol=1e-9):
            raise InputError("Training again gave other models.")
    return pooled_votes(parts, places)
