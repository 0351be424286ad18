"""Orange's Evaluation Results, for stock widgets to read."""

from collections.abc import Sequence

import numpy as np
from Orange.base import Learner
from Orange.data import DiscreteVariable, Table
from Orange.evaluation import Results

from ..data.labels import class_places, over_values, read_classes
from ..data.names import UNKNOWN, UNKNOWN_NAME
from ..data.tables import add_metas, unused_names
from .predictions import AnyPredictions, NumberPredictions, Predictions
from .table import PREDICTION


def as_results(data: Table, each: Sequence[AnyPredictions], learners: Sequence[Learner]) -> Results:
    """For stock widgets: numbers or forced calls on the rows of known truth, fold by fold."""
    folds, target = each[0].folds, data.domain.class_var
    assert folds is not None
    if voted := [own.votes for own in each if isinstance(own, Predictions)]:
        known = read_classes(data, target).codes != UNKNOWN
        names, places = class_places(target.values)
        value_of_class = np.array([places.index(code) for code in range(len(names))], float)
        predicted = value_of_class[np.array([votes.forced_calls for votes in voted])]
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
        learners=list(learners),
        actual=data.Y[rows],
        predicted=predicted[:, rows],
        probabilities=np.array(probabilities) if voted else None,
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


def results_table(results: Results, predictions: Predictions) -> Table:
    """The tested rows with their calls."""
    data = results.data[results.row_indices]
    (name,) = unused_names(data.domain, [PREDICTION])
    column = DiscreteVariable(name, (*predictions.classes, UNKNOWN_NAME))
    return add_metas(data, [column], (predictions.votes.calls % len(column.values))[:, None] * 1.0)
