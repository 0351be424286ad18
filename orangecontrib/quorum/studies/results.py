"""Orange's Evaluation Results: making them, and finding the refusals in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import DiscreteVariable, Table
from Orange.evaluation import Results

from ..core.arrays import Array
from ..core.limits import check_class_count
from ..core.messages import InputError, Note, cause_of
from ..core.progress import Progress, silent, step_progress
from ..data.labels import Labels, class_places, over_classes, over_values, read_classes
from ..data.names import UNKNOWN, UNKNOWN_NAME
from ..data.tables import add_metas, unused_names
from ..predictions.single import train_model
from ..predictions.table import PREDICTION, PredictionKind, Predictions
from ..predictions.votes import Votes, pooled
from .classification import run_classification


@dataclass(frozen=True)
class ResultsSource:
    """A learner, and the preprocessor that was fitted before it in each fold."""

    learner: Learner
    preprocessor: Callable[[Table], Table] | None = None


def as_results(data: Table, each: Sequence[Predictions], learners: Sequence[Learner]) -> Results:
    """For stock widgets: forced calls on the rows of known truth, fold by fold."""
    folds, target = each[0].folds, data.domain.class_var
    assert folds is not None
    known = np.flatnonzero(read_classes(data, target).codes != UNKNOWN)
    rows = known[np.argsort(folds[known], kind="stable")]
    ends = np.cumsum(np.bincount(folds[rows])).tolist()
    names, places = class_places(target.values)
    value_of_class = np.array([places.index(code) for code in range(len(names))], float)
    results = Results(
        data,
        row_indices=rows,
        folds=[slice(start, end) for start, end in zip([0, *ends], ends, strict=False)],
        score_by_folds=len(ends) < len(rows),
        learners=list(learners),
        actual=data.Y[rows],
        predicted=value_of_class[np.array([own.votes.forced_calls[rows] for own in each])],
        probabilities=np.array(
            [over_values(own.votes.probabilities[rows], target.values) for own in each]
        ),
    )
    results.learner_names = [learner.name for learner in learners]
    results.quorum_predictions = each  # lets our matrix show the very same refusals
    return results


def learner_names(results: Results) -> list[str]:
    names = getattr(results, "learner_names", None)
    if names is None and results.learners is not None:
        names = [getattr(learner, "name", str(learner)) for learner in results.learners]
    count = 0 if results.predicted is None else len(results.predicted)
    return list(names) if names else [f"Learner {number + 1}" for number in range(count)]


@dataclass(frozen=True)
class Outcome:
    """One learner's results. `calls` are its own, and `by_vote` if a committee's vote made them."""

    observed: Labels
    classes: tuple[str, ...]
    probabilities: Array
    calls: Array
    by_vote: bool = False
    untrained: tuple[str, ...] = ()
    kind: PredictionKind | None = None
    notes: tuple[Note, ...] = ()
    pipeline: str = ""

    def predicted(self, threshold: float | None) -> Labels:
        """With a threshold, a call whose probability is under it becomes Unknown."""
        if threshold is None or self.by_vote:
            return Labels(self.classes, self.calls)
        own = self.probabilities[np.arange(len(self.calls)), self.calls]
        return Labels(self.classes, np.where(own >= threshold - 1e-9, self.calls, UNKNOWN))


def read_results(
    results: Results, learner: int, progress: Progress = silent, source: ResultsSource | None = None
) -> Outcome:
    """`source` is how the results were made, for those that have lost their learners."""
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
        return _from_predictions(observed, [own[learner]], [results.row_indices])
    if models := _stored_models(results, learner):
        rows = [np.atleast_1d(results.row_indices[fold]) for fold in results.folds]
        parts = [
            run_classification(
                model, results.data[fold], step_progress(progress, place, len(models))
            )
            for place, (model, fold) in enumerate(zip(models, rows, strict=True))
        ]
        notes = tuple(note for note in parts[0].notes if note.warning and len(parts) == 1)
        predictions = [part.predictions for part in parts]
        return _from_predictions(observed, predictions, [...] * len(rows), notes)
    if results.probabilities is None:
        probabilities = (results.predicted[learner][:, None] == np.arange(len(places))) * 1.0
    else:
        probabilities = results.probabilities[learner]
    probabilities = over_classes(probabilities, target.values)
    values = np.nan_to_num(results.predicted[learner], nan=UNKNOWN).astype(int)
    calls = Labels(target.values, values).recoded(places)
    several_folds = results.folds is not None and len(results.folds) > 1
    kind = PredictionKind.held_out if several_folds else None
    outcome = Outcome(observed, classes, probabilities, calls, kind=kind)
    if source is None and results.learners is not None:
        source = ResultsSource(results.learners[learner])
    if source is None or getattr(source.learner, "n_members", 1) == 1:
        return outcome
    if (votes := votes_again(results, source, probabilities, progress)) is not None:
        return replace(outcome, calls=votes.calls, by_vote=True)
    text = (
        "These results do not hold the committee's votes, so this shows its most probable classes "
        "and no refusals. Use Cross-Validate to see those."
    )
    return replace(outcome, notes=(Note("no votes", text, warning=False),))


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


def _from_predictions(
    observed: Labels, parts: list[Predictions], rows: list[Any], notes: tuple[Note, ...] = ()
) -> Outcome:
    first = parts[0]
    chosen = list(zip(parts, rows, strict=True))
    probabilities = np.vstack([part.votes.probabilities[own] for part, own in chosen])
    calls = np.concatenate([part.votes.calls[own] for part, own in chosen])
    trained = np.any([part.trained for part in parts], axis=0)
    return Outcome(
        observed,
        first.classes,
        probabilities,
        calls,
        first.votes.members > 1,
        tuple(np.array(first.classes)[~trained].tolist()),
        PredictionKind.held_out if len(parts) > 1 else first.kind,
        notes,
        first.pipeline,
    )


def results_table(results: Results, predicted: Labels) -> Table:
    """The tested rows with their calls."""
    data = results.data[results.row_indices]
    (name,) = unused_names(data.domain, [PREDICTION])
    column = DiscreteVariable(name, (*predicted.names, UNKNOWN_NAME))
    return add_metas(data, [column], (predicted.codes % len(column.values))[:, None] * 1.0)


def votes_again(
    results: Results, source: ResultsSource, probabilities: Array, progress: Progress
) -> Votes | None:
    """Train on the same folds again. None unless the probabilities prove that it is the same."""
    if results.data is None or results.folds is None or results.row_indices is None:
        return None
    parts, places = [], []
    for number, fold in enumerate(results.folds):
        place = np.atleast_1d(np.arange(len(results.row_indices))[fold])
        test = results.row_indices[place]
        training = results.data[np.setdiff1d(np.arange(len(results.data)), test)]
        try:
            training = source.preprocessor(training) if source.preprocessor else training
            advance = step_progress(progress, number, len(results.folds))
            model = train_model(source.learner, training, advance)
            votes = model.votes(model.aligned(results.data[test]).table)
        except InputError:
            return None
        if not np.allclose(votes.probabilities, probabilities[place], rtol=0, atol=1e-9):
            return None
        parts.append(votes)
        places.append(place)
    return pooled(parts, places)
