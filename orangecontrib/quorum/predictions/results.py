"""Orange's Evaluation Results, for stock widgets to read."""

from collections.abc import Sequence

import numpy as np
from Orange.base import Learner, Model
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import Results

from ..core.limits import MAX_CLASSES
from ..data.labels import as_values, joint_classes, over_values, read_classes
from ..data.names import UNKNOWN, UNKNOWN_NAME
from ..data.tables import add_metas, find_column, unused_names, with_parts
from .predictions import AnyPredictions, NumberPredictions, Predictions
from .table import PREDICTION, observed_classes


def as_results(
    data: Table, each: Sequence[AnyPredictions], makers: Sequence[Learner | Model]
) -> Results:
    """For stock widgets: numbers or forced calls on the rows of known truth, fold by fold."""
    target = data.domain.class_var
    folds = np.zeros(len(data), int) if each[0].folds is None else each[0].folds
    if voted := [own.votes for own in each if isinstance(own, Predictions)]:
        known = read_classes(data, target).codes != UNKNOWN
        predicted = as_values(np.array([votes.forced_calls for votes in voted]), target.values)
    else:
        predicted = np.array([own.values for own in each if isinstance(own, NumberPredictions)])
        known = ~np.isnan(data.Y + predicted[0])
    rows = np.flatnonzero(known)[np.argsort(folds[known], kind="stable")]
    ends = np.cumsum(np.bincount(folds[rows])).tolist()
    probabilities = [over_values(votes.probabilities[rows], target.values) for votes in voted]
    results = Results(
        data,
        row_indices=rows,
        folds=[slice(start, end) for start, end in zip([0, *ends], ends, strict=False)],
        score_by_folds=len(ends) < len(rows),
        learners=list(makers),
        actual=data.Y[rows],
        predicted=predicted[:, rows],
        probabilities=np.array(probabilities) if voted else None,
    )
    results.learner_names = [maker.name for maker in makers]
    results.quorum_predictions = each  # lets our matrix show the very same refusals
    return results


def applied_results(data: Table, predictions: Predictions, model: Model) -> Results | None:
    """Of a trained model. None unless some row's truth, in any role, is one of its classes.

    The target is made anew with the model's classes, as the file may order or spell them otherwise.
    """
    truth = find_column(data.domain, predictions.target) or data.domain.class_var
    if truth is None:
        return None
    observed = observed_classes(data, truth, predictions.former_names)
    if (observed.codes_in(predictions.classes) == UNKNOWN).all() or len(
        observed.names
    ) > MAX_CLASSES:
        return None
    names, codes = joint_classes(observed, predictions.classes)
    domain = data.domain
    features, metas = (
        [c for c in own if c is not truth] for own in (domain.attributes, domain.metas)
    )
    rest = data if truth is domain.class_var else data.transform(Domain(features, None, metas))
    domain = Domain(features, DiscreteVariable(truth.name, names), metas)
    labelled = with_parts(rest, domain, Y=np.where(codes == UNKNOWN, np.nan, codes))
    return as_results(labelled, [predictions], [model])


def learner_names(results: Results) -> list[str]:
    names = getattr(results, "learner_names", None)
    if names is None and results.learners is not None:
        names = [getattr(learner, "name", str(learner)) for learner in results.learners]
    count = 0 if results.predicted is None else len(results.predicted)
    return list(names) if names else [f"Learner {number + 1}" for number in range(count)]


def results_table(results: Results, predictions: Predictions) -> Table:
    """The tested rows with their calls."""
    data = results.data[results.row_indices]
    (name,) = unused_names(data.domain, [PREDICTION])
    column = DiscreteVariable(name, (*predictions.classes, UNKNOWN_NAME))
    return add_metas(data, [column], (predictions.votes.calls % len(column.values))[:, None] * 1.0)
