"""Orange's Evaluation Results: making them, and finding the refusals in them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import DiscreteVariable, Table
from Orange.evaluation import Results

from ..core.arrays import Array
from ..core.limits import check_class_count
from ..core.messages import InputError, cause_of
from ..core.progress import Progress, silent, step_progress
from ..core.voting.votes import UNKNOWN, threshold_calls
from ..data.labels import Labels, class_places, over_classes, over_values, read_classes
from ..data.names import UNKNOWN_NAME
from ..data.tables import add_metas, unused_names
from .classification import run_classification
from .table import PREDICTION, PredictionKind, Predictions


def as_results(data: Table, predictions: Predictions, learner: Learner) -> Results:
    """For stock widgets: forced calls on the rows of known truth, fold by fold."""
    assert predictions.folds is not None
    target = data.domain.class_var
    known = np.flatnonzero(read_classes(data, target).codes != UNKNOWN)
    rows = known[np.argsort(predictions.folds[known], kind="stable")]
    ends = np.cumsum(np.bincount(predictions.folds[rows])).tolist()
    probabilities = over_values(predictions.votes.probabilities[rows], target.values)
    results = Results(
        data,
        row_indices=rows,
        folds=[slice(start, end) for start, end in zip([0, *ends], ends, strict=False)],
        score_by_folds=len(ends) < len(rows),
        learners=[learner],
        actual=data.Y[rows],
        predicted=probabilities.argmax(axis=1)[None].astype(float),
        probabilities=probabilities[None],
    )
    results.learner_names = [learner.name]
    results.quorum_predictions = predictions  # lets our matrix show the very same refusals
    return results


def learner_names(results: Results) -> list[str]:
    names = getattr(results, "learner_names", None)
    if names is None and results.learners is not None:
        names = [getattr(learner, "name", str(learner)) for learner in results.learners]
    count = 0 if results.predicted is None else len(results.predicted)
    return list(names) if names else [f"Learner {number + 1}" for number in range(count)]


@dataclass(frozen=True)
class Outcome:
    """One learner's results: a committee's own `calls`, or else `probabilities` to threshold.

    `quorum` is the threshold that repeats a committee's vote, where the learner is known to be one.
    """

    observed: Labels
    classes: tuple[str, ...]
    probabilities: Array
    calls: Array | None = None
    untrained: tuple[str, ...] = ()
    kind: PredictionKind | None = None
    quorum: float | None = None

    def predicted(self, threshold: float) -> Labels:
        if self.calls is not None:
            return Labels(self.classes, self.calls)
        return Labels(self.classes, threshold_calls(self.probabilities, threshold))


def read_results(results: Results, learner: int, progress: Progress = silent) -> Outcome:
    if results.domain is None or not results.domain.has_discrete_class:
        raise InputError("These results are not of a classification. Use a categorical target.")
    if results.predicted is None or not results.predicted.size:
        raise InputError("These results are empty. Connect data and a learner to their source.")
    if results.failed and results.failed[learner]:
        raise InputError(f"This learner failed: {cause_of(results.failed[learner])}")
    target = results.domain.class_var
    classes, places = class_places(target.values)
    check_class_count(target.name, len(classes))
    actual = np.nan_to_num(np.ravel(results.actual), nan=UNKNOWN).astype(int)
    observed = Labels(classes, Labels(target.values, actual).recoded(places))

    if own := getattr(results, "quorum_predictions", None):
        return _from_predictions(observed, [own], [results.row_indices])
    if models := _stored_models(results, learner):
        rows = [np.atleast_1d(results.row_indices[fold]) for fold in results.folds]
        parts = [
            run_classification(
                model, results.data[fold], step_progress(progress, place, len(models))
            )
            for place, (model, fold) in enumerate(zip(models, rows, strict=True))
        ]
        return _from_predictions(observed, [part.predictions for part in parts], [...] * len(rows))
    if results.probabilities is None:
        probabilities = (results.predicted[learner][:, None] == np.arange(len(places))) * 1.0
    else:
        probabilities = results.probabilities[learner]
    quorum = None
    if results.learners is not None:
        quorum = getattr(results.learners[learner], "quorum", None)
    kind = PredictionKind.held_out if results.folds is not None and len(results.folds) > 1 else None
    probabilities = over_classes(probabilities, target.values)
    return Outcome(observed, classes, probabilities, kind=kind, quorum=quorum)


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


def _from_predictions(observed: Labels, parts: list[Predictions], rows: list[Any]) -> Outcome:
    first = parts[0]
    chosen = list(zip(parts, rows, strict=True))
    probabilities = np.vstack([part.votes.probabilities[own] for part, own in chosen])
    calls = np.concatenate([part.votes.calls[own] for part, own in chosen])
    trained = np.any([part.trained for part in parts], axis=0)
    return Outcome(
        observed,
        first.classes,
        probabilities,
        calls if first.votes.members > 1 else None,
        tuple(np.array(first.classes)[~trained].tolist()),
        PredictionKind.held_out if len(parts) > 1 else first.kind,
        first.votes.required / first.votes.members if first.votes.members > 1 else None,
    )


def results_table(results: Results, predicted: Labels) -> Table:
    """The tested rows with their calls."""
    data = results.data[results.row_indices]
    (name,) = unused_names(data.domain, [PREDICTION])
    column = DiscreteVariable(name, (*predicted.names, UNKNOWN_NAME))
    return add_metas(data, [column], (predicted.codes % len(column.values))[:, None] * 1.0)
