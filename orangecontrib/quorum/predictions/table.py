"""Predictions as an ordinary Table: writing them into meta columns, and reading votes back."""

import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ..core.arrays import Array, copy_in_blocks, dense, one_hot, spans
from ..core.messages import DASH, InputError
from ..data.labels import Labels, as_classes, read_labels
from ..data.marks import (
    add_marks,
    columns_of,
    latest_prediction,
    mark_of,
    marks_of,
    prediction_columns,
    truth_column,
    untrained_classes,
)
from ..data.names import UNKNOWN, UNKNOWN_NAME
from ..data.requirements import needs_classes
from ..data.tables import add_metas, column_values, unused_names, with_parts
from .decision import REASONS, ErrorTarget, Refusal
from .predictions import (
    MOST_CLASSES_NAMED,
    AnyPredictions,
    NumberPredictions,
    PredictionKind,
    Predictions,
    running_text,
)
from .spare_names import restored_classes, with_spare_names
from .votes import Votes, lasting_refusals

PREDICTIONS_FORMAT = 3
PREDICTION = "Prediction"
SEE_THE_SCATTER = (
    "For a number, Cross-Validate draws predicted against observed, and so can Scatter Plot."
)
# Files keep six digits. A member's choice must lead by more than that to survive saving.
SAVED_PRECISION = 2e-6


class _Column(NamedTuple):
    name: str
    values: Array
    marks: Mapping[str, object]
    categories: tuple[str, ...] = ()

    def variable(self, name: str) -> Variable:
        if self.categories:
            return add_marks(DiscreteVariable(name, self.categories), **self.marks)
        return add_marks(ContinuousVariable(name), **self.marks)


def write_predictions(data: Table, predictions: AnyPredictions) -> Table:
    if isinstance(predictions, Predictions):
        calls, outputs = [*_call_columns(predictions)], [*_output_columns(predictions)]
        content = predictions.votes.counts
    else:
        calls, outputs = [_Column(PREDICTION, predictions.values, {"role": "prediction"})], []
        content = predictions.values
    columns = [*calls, *_split_columns(predictions), *outputs]
    names = unused_names(data.domain, [column.name for column in columns])
    # The stamp tells these columns from those of any earlier predictions in the same table.
    stamp = f"p{zlib.crc32(content.tobytes() + names[0].encode()):08x}"
    variables = [
        column._replace(marks={**column.marks, "set": stamp}).variable(name)
        for name, column in zip(names, columns, strict=True)
    ]
    add_marks(variables[0], **_description(predictions))
    table = add_metas(data, variables, np.array([column.values for column in columns], float).T)
    truth = truth_column(table.domain, variables[0])
    return with_spare_names(table, [variables[0], truth] if truth else variables[:1])


def _description(predictions: AnyPredictions) -> dict[str, object]:
    """The marks of the Prediction column, which say how to read the others."""
    marks: dict[str, object] = {
        "format": PREDICTIONS_FORMAT,
        "kind": predictions.kind.name,
        "target": predictions.target,
    }
    if isinstance(predictions, Predictions):
        votes, former = predictions.votes, dict(predictions.former_names)
        marks |= {
            "members": votes.members,
            "classes": len(predictions.classes),
            "required": votes.rule.required,
            "untrained": "\n".join(predictions.untrained),
            "own_calls": int(votes.members == 1 and votes.has_own_calls),
            "former": json.dumps(former) if former else "",
        }
        if target := votes.error_target:
            marks |= {"max_error": target.share, "per_class": int(target.per_class)}
    marks |= {"pipeline": predictions.pipeline, "leak": predictions.leak}
    marks["predictors"] = "\n".join(predictions.predictors)
    return {key: value for key, value in marks.items() if value}


def _call_columns(predictions: Predictions) -> Iterator[_Column]:
    votes, answers = predictions.votes, (*predictions.classes, UNKNOWN_NAME)
    reasons = np.where(votes.refusals == Refusal.NONE, np.nan, votes.refusals - 1)
    yield _Column(PREDICTION, votes.calls % len(answers), {"role": "prediction"}, answers)
    yield _Column("Agreement", votes.agreement, {"role": "agreement"})
    yield _Column("Refusal reason", reasons, {"role": "reason"}, tuple(REASONS.values()))
    if votes.members > 1:
        yield _running_column(predictions)


def _running_column(predictions: Predictions) -> _Column:
    votes, values = predictions.votes, np.full(len(predictions.votes), np.nan)
    rows = np.flatnonzero(votes.undecided)
    running = votes.in_the_running(rows)[:, : MOST_CLASSES_NAMED + 1]
    # One number for each row sorts many times as fast as the rows themselves.
    codes = running @ (len(predictions.classes) + 1) ** np.arange(running.shape[1], dtype=np.int64)
    _, first, kind_of_row = np.unique(codes, return_index=True, return_inverse=True)
    texts, places = np.unique(
        [running_text(predictions.classes, k) for k in running[first]], return_inverse=True
    )
    values[rows] = 1 + places[kind_of_row]
    # The dash keeps the list of values from being empty, or from starting like a formula.
    return _Column("In the running", values, {"role": "running"}, (DASH, *texts.tolist()))


def _split_columns(predictions: AnyPredictions) -> Iterator[_Column]:
    if (folds := predictions.folds) is not None:
        yield _Column("Fold", folds, {"role": "fold"}, tuple(map(str, range(1, folds.max() + 2))))
    if (units := predictions.units) is not None:
        numbers = np.unique(units, return_inverse=True)[1] + 1
        if numbers.max(initial=0) < len(numbers):
            yield _Column("Group", numbers, {"role": "unit"})


def _output_columns(predictions: Predictions) -> Iterator[_Column]:
    """The probabilities; and a committee's members' outputs. A single model's are the same."""
    votes = predictions.votes
    classes = [(name, {"place": at + 1, "of": name}) for at, name in enumerate(predictions.classes)]
    for (name, marks), values in zip(
        classes, _with_clear_choice(votes.probabilities).T, strict=True
    ):
        yield _Column(f"Probability of {name}", values, {"role": "probability", **marks})
    if votes.moved and votes.members > 1:  # then the outputs do not say how the members voted
        for (name, marks), counts in zip(classes, votes.counts.T, strict=True):
            yield _Column(f"Votes for {name}", counts, {"role": "votes", **marks})
    for member, outputs in enumerate(votes.outputs if votes.members > 1 else (), start=1):
        for (name, marks), values in zip(classes, _with_clear_choice(outputs).T, strict=True):
            own = {"role": "output", "member": member, **marks}
            yield _Column(f"Member {member}: {name}", values, own)


def _with_clear_choice(outputs: Array) -> Array:
    choice = outputs.argmax(axis=1)
    near = outputs > outputs.max(axis=1, keepdims=True) - SAVED_PRECISION
    # A saved tie goes to the first class, so only a choice with a near equal before it is at risk.
    at_risk = np.flatnonzero(near.argmax(axis=1) != choice)
    if len(at_risk):
        outputs = outputs.copy()
        outputs[at_risk, choice[at_risk]] += SAVED_PRECISION
    return outputs


def former_names(prediction: Variable) -> dict[str, str]:
    return dict(json.loads(mark_of(prediction, "former") or "{}"))


def observed_classes(table: Table, truth: Variable, former: Mapping[str, str]) -> Labels:
    """The truth, under the names that the model has for its classes."""
    labels = restored_classes(table, truth)
    return as_classes(Labels(tuple(former.get(name, name) for name in labels.names), labels.codes))


def error_target_of(prediction: Variable) -> ErrorTarget | None:
    share = mark_of(prediction, "max_error")
    return ErrorTarget(float(share), bool(mark_of(prediction, "per_class"))) if share else None


def kind_of(prediction: Variable) -> PredictionKind:
    return PredictionKind.__members__.get(mark_of(prediction, "kind"), PredictionKind.unstated)


def check_is_about_classes(table: Table, who: str) -> None:
    """Refuses predicted numbers, and a numeric target that has no calls beside it."""
    marked, target = prediction_columns(table.domain), table.domain.class_var
    if marked and marked[-1].is_continuous:
        target = truth_column(table.domain, marked[-1]) or marked[-1]
    elif marked or target is None:
        return
    if target.is_continuous:
        values = column_values(table, target)
        raise InputError(needs_classes(who, target.name, SEE_THE_SCATTER, values))


def read_predictions(table: Table) -> Predictions:
    """The votes of the table's latest predictions, in any format."""
    check_is_about_classes(table, "This plot")
    prediction = latest_prediction(table.domain)
    if int(mark_of(prediction, "format")) > PREDICTIONS_FORMAT:
        raise InputError("These predictions come from a newer Orange3-Quorum. Update the add-on.")
    classes, outputs, calibrated = _read_outputs(table, prediction)
    vetoes = np.zeros(len(table), int)
    for place in columns_of(table.domain, prediction, "reason"):
        reasons = read_labels(table, table.domain.metas[place]).codes_in(list(REASONS.values()))
        vetoes = lasting_refusals(reasons + 1)
    required = int(mark_of(prediction, "required"))
    count = partial(Votes.count, outputs, required, vetoes=vetoes, calibrated=calibrated)
    votes, calls = count(), restored_classes(table, prediction).codes_in(classes)
    if len(places := _places_of(table.domain, prediction, "votes")) == len(classes):
        votes = count(counts=dense(table.metas[:, places]).astype(int), moved=True)
    elif mark_of(prediction, "own_calls"):
        own = (calls != votes.calls) & (calls != UNKNOWN)
        unanimous = votes.members * one_hot(calls, len(classes), int).T
        votes = count(counts=np.where(own[:, None], unanimous, votes.counts))
    if (calls != votes.calls).any():
        raise InputError(
            f"'{prediction.name}' no longer agrees with the members' outputs. Connect predictions "
            "whose columns were not edited, removed or joined with another model's."
        )
    return Predictions(
        classes,
        ~np.isin(classes, untrained_classes(prediction)),
        replace(votes, error_target=error_target_of(prediction)),
        kind_of(prediction),
        mark_of(prediction, "target"),
        former_names=former_names(prediction),
        **_origin(prediction),
    )


def read_numbers(table: Table) -> NumberPredictions:
    """The table's latest predictions, which must be numbers."""
    prediction = latest_prediction(table.domain)
    values, target = column_values(table, prediction), mark_of(prediction, "target")
    return NumberPredictions(values, kind_of(prediction), target, **_origin(prediction))


def _origin(prediction: Variable) -> dict[str, Any]:
    texts = {key: mark_of(prediction, key) for key in ("pipeline", "leak")}
    return {**texts, "predictors": tuple(mark_of(prediction, "predictors").splitlines())}


def _places_of(domain: Domain, prediction: Variable, role: str) -> list[int]:
    """Among the metas, member by member and class by class."""
    metas = domain.metas
    places = {
        (int(mark_of(metas[at], "member") or 0), int(mark_of(metas[at], "place"))): at
        for at in columns_of(domain, prediction, role)
    }
    return [at for _, at in sorted(places.items())]


def _read_outputs(
    table: Table, prediction: Variable
) -> tuple[tuple[str, ...], Array, Array | None]:
    """The classes, the members' outputs, and a committee's probabilities if the table has them."""
    metas = table.domain.metas
    members, count = (int(mark_of(prediction, key)) for key in ("members", "classes"))
    probabilities, places = (
        _places_of(table.domain, prediction, role) for role in ("probability", "output")
    )
    if members == 1 and not places:
        probabilities, places = [], probabilities
    if len(places) < members * count:
        lost = "members' output" if members > 1 else "probability"
        raise InputError(f"Some of the {lost} columns were removed. Keep them as metas.")
    outputs = np.empty((members, len(table), count))
    for span in spans(len(table), len(places)):
        block = dense(table.metas[span][:, places]).astype(float)
        outputs[:, span] = block.reshape(-1, members, count).transpose(1, 0, 2)
    if np.isnan(outputs).any():
        raise InputError("Some rows have no votes. Classify all the rows together.")
    classes = tuple(mark_of(metas[place], "of") for place in places[:count])
    if len(probabilities) < count:
        return classes, outputs, None
    return classes, outputs, dense(table.metas[:, probabilities]).astype(float)


def with_calls(table: Table, predictions: Predictions) -> Table:
    """The table that `predictions` were read from, with the calls at their votes required."""
    domain, required = table.domain, predictions.votes.rule.required
    prediction = latest_prediction(domain)
    if required == int(mark_of(prediction, "required")):
        return table
    metas, before = list(domain.metas), dense(table.metas)
    values = np.empty_like(before)
    copy_in_blocks(before, values)
    for column in _call_columns(predictions):
        for place in columns_of(domain, prediction, str(column.marks["role"])):
            marks: dict[str, object] = {**marks_of(metas[place])}
            if metas[place] is prediction:
                marks["required"] = required
            metas[place] = column._replace(marks=marks).variable(metas[place].name)
            values[:, place] = column.values.astype(float)
    changed = with_parts(table, Domain(domain.attributes, domain.class_vars, metas), metas=values)
    return with_spare_names(changed, [latest_prediction(changed.domain)])
