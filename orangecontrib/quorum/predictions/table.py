"""Predictions as an ordinary Table: writing the votes into meta columns, and reading them back."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import compress, product
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ..core.arrays import Array, dense, one_hot, spans
from ..core.messages import DASH, InputError
from ..data.labels import Labels, as_classes, read_labels
from ..data.marks import (
    add_marks,
    as_mark,
    columns_of,
    from_mark,
    latest_prediction,
    mark_of,
    marks_of,
    truth_column,
    untrained_classes,
)
from ..data.names import UNKNOWN, UNKNOWN_NAME
from ..data.tables import add_metas, unused_names, with_parts
from .spare_names import restored_classes, with_spare_names
from .votes import Refusal, Votes

FORMAT = 2
PREDICTION = "Prediction"
MOST_CLASSES_NAMED = 4
REASONS = {
    Refusal.TOO_FEW_VOTES: "too few votes",
    Refusal.TIE: "tied vote",
    Refusal.UNFAMILIAR: "unfamiliar sample",
    Refusal.NO_VALUES: "no values",
    Refusal.OWN_ANSWER: "predicted as unknown",
    Refusal.SHIFTED: "shifted cohort",
    Refusal.LOW_CONFIDENCE: "too unsure for the error target",
}
# Files keep six digits. A member's choice must lead by more than that to survive saving.
SAVED_PRECISION = 2e-6


class PredictionKind(Enum):
    """How the rows relate to the model, which decides what the scores are worth."""

    applied = "Predictions of a trained model. They are fair only for rows it was not trained on."
    training = "Predictions on the model's own training rows. They flatter the model."
    mixed = "Some of these rows were in the model's training data, which flatters the model."
    held_out = "Cross-validated predictions. Each row was held out from the model that called it."


@dataclass(frozen=True)
class Predictions:
    """`units` numbers the sets of rows that are not independent, such as a patient's.

    `former_names` leads from the truth column's names to the model's, for renamed classes.
    `pipeline` says in words how the predictions were made.
    """

    classes: tuple[str, ...]
    trained: Array
    votes: Votes
    kind: PredictionKind
    target: str
    folds: Array | None = None
    units: Array | None = None
    former_names: Mapping[str, str] = field(default_factory=dict)
    pipeline: str = ""

    def requiring(self, required: int) -> "Predictions":
        return replace(self, votes=self.votes.requiring(required))


def write_predictions(data: Table, predictions: Predictions) -> Table:
    votes, classes = predictions.votes, predictions.classes
    summary = _summary_columns(predictions)
    pairs = list(product(range(votes.members), range(len(classes))))
    names = [column.name for column in summary.values()]
    calibrated = () if votes.calibrated is None else classes
    names += [f"Probability of {name}" for name in calibrated]
    names += [f"Member {member + 1}: {classes[code]}" for member, code in pairs]
    names = unused_names(data.domain, names)

    # The stamp tells these columns from those of any earlier predictions in the same table.
    stamp = f"p{zlib.crc32(votes.counts.tobytes() + names[0].encode()):08x}"
    variables = [
        add_marks(column.variable(name), role=role, set=stamp)
        for name, (role, column) in zip(names, summary.items(), strict=False)
    ]
    add_marks(
        variables[0],
        format=FORMAT,
        kind=predictions.kind.name,
        target=as_mark(predictions.target),
        members=votes.members,
        classes=len(classes),
        required=votes.required,
        untrained=as_mark("\n".join(compress(classes, ~predictions.trained))),
    )
    if predictions.former_names:
        add_marks(variables[0], former=as_mark(json.dumps(dict(predictions.former_names))))
    if predictions.pipeline:
        add_marks(variables[0], pipeline=as_mark(predictions.pipeline))
    if votes.has_own_calls:
        add_marks(variables[0], own_calls=1)
    for place, name in enumerate(names[len(summary) :][: len(calibrated)], start=1):
        column = ContinuousVariable(name)
        variables.append(add_marks(column, role="probability", set=stamp, place=place))
    for name, (member, code) in zip(names[len(variables) :], pairs, strict=True):
        output = add_marks(ContinuousVariable(name), role="output", set=stamp, member=member + 1)
        variables.append(add_marks(output, place=code + 1, of=as_mark(classes[code])))

    columns = [column.values for column in summary.values()]
    if calibrated:
        columns.append(votes.probabilities)
    values = np.column_stack([*columns, *map(_with_clear_choice, votes.outputs)])
    table = add_metas(data, variables, values)
    truth = truth_column(table.domain, variables[0])
    return with_spare_names(table, [variables[0], *([truth] if truth else [])])


class _Column(NamedTuple):
    name: str
    values: Array
    categories: tuple[str, ...] = ()

    def variable(self, name: str) -> Variable:
        return (
            DiscreteVariable(name, self.categories) if self.categories else ContinuousVariable(name)
        )


def _summary_columns(predictions: Predictions) -> dict[str, _Column]:
    """The columns that come before the members' outputs, by their roles."""
    votes, answers = predictions.votes, (*predictions.classes, UNKNOWN_NAME)
    reasons = np.where(votes.refusals > 0, votes.refusals - 1, np.nan)
    columns = {
        "prediction": _Column(PREDICTION, votes.calls % len(answers), answers),
        "agreement": _Column("Agreement", votes.agreement),
        "reason": _Column("Refusal reason", reasons, tuple(REASONS.values())),
    }
    if votes.members > 1:
        columns["running"] = _running_column(predictions)
    if (folds := predictions.folds) is not None:
        columns["fold"] = _Column("Fold", folds, tuple(map(str, range(1, folds.max() + 2))))
    if (units := predictions.units) is not None:
        numbers = np.unique(units, return_inverse=True)[1] + 1
        if numbers.max(initial=0) < len(numbers):
            columns["unit"] = _Column("Group", numbers)
    return columns


def running_text(classes: Sequence[str], codes: Iterable[int]) -> str:
    """Such as "RMS or NB"."""
    *names, last = (classes[code] for code in codes if code != UNKNOWN)
    if len(names) >= MOST_CLASSES_NAMED:
        names, last = names[: MOST_CLASSES_NAMED - 1], "others"
    return f"{', '.join(names)} or {last}"


def _running_column(predictions: Predictions) -> _Column:
    votes, values = predictions.votes, np.full(len(predictions.votes.top), np.nan)
    rows = np.flatnonzero(votes.undecided)
    running = votes.in_the_running(rows)[:, : MOST_CLASSES_NAMED + 1]
    # One number for each row sorts many times as fast as the rows themselves.
    codes = running @ (len(predictions.classes) + 1) ** np.arange(running.shape[1], dtype=np.int64)
    _, first, kind_of_row = np.unique(codes, return_index=True, return_inverse=True)
    texts, places = np.unique(
        [running_text(predictions.classes, k) for k in running[first]], return_inverse=True
    )
    values[rows] = 1 + places[kind_of_row.ravel()]
    # The dash keeps the list of values from being empty, or from starting like a formula.
    return _Column("In the running", values, (DASH, *texts.tolist()))


def _with_clear_choice(outputs: Array) -> Array:
    choice = outputs.argmax(axis=1)
    near = outputs > outputs.max(axis=1, keepdims=True) - SAVED_PRECISION
    # A saved tie goes to the first class, so only a choice with a close rival before it is at risk.
    at_risk = np.flatnonzero(near.argmax(axis=1) != choice)
    if len(at_risk):
        outputs = outputs.copy()
        outputs[at_risk, choice[at_risk]] += SAVED_PRECISION
    return outputs


def former_names(prediction: Variable) -> dict[str, str]:
    return dict(json.loads(from_mark(mark_of(prediction, "former") or "{}")))


def observed_classes(table: Table, truth: Variable, former: Mapping[str, str]) -> Labels:
    """The truth, under the names that the model has for its classes."""
    labels = restored_classes(table, truth)
    return as_classes(Labels(tuple(former.get(name, name) for name in labels.names), labels.codes))


def pipeline_of(prediction: Variable) -> str:
    return from_mark(mark_of(prediction, "pipeline") or "")


def kind_of(prediction: Variable) -> PredictionKind | None:
    return PredictionKind.__members__.get(mark_of(prediction, "kind"))


def read_predictions(table: Table) -> Predictions:
    """The votes of the table's latest predictions."""
    domain = table.domain
    prediction = latest_prediction(domain)
    if mark_of(prediction, "format") > FORMAT:
        raise InputError("These predictions come from a newer Orange3-Quorum. Update the add-on.")
    members, count = mark_of(prediction, "members"), mark_of(prediction, "classes")
    places = {
        (mark_of(domain.metas[place], "member"), mark_of(domain.metas[place], "place")): place
        for place in columns_of(domain, prediction, "output")
    }
    if len(places) < members * count:
        raise InputError("Some of the members' output columns were removed. Keep them as metas.")
    order = [place for _, place in sorted(places.items())]
    classes = tuple(from_mark(mark_of(domain.metas[place], "of")) for place in order[:count])
    outputs = np.empty((members, len(table), count))
    for span in spans(len(table), len(order)):
        block = dense(table.metas[span][:, order]).astype(float)
        outputs[:, span] = block.reshape(-1, members, count).transpose(1, 0, 2)
    if np.isnan(outputs).any():
        raise InputError("Some rows have no votes. Classify all the rows together.")

    vetoes = np.zeros(len(table), int)
    for place in columns_of(domain, prediction, "reason"):
        reasons = read_labels(table, domain.metas[place]).codes_in(list(REASONS.values())) + 1
        vetoes = reasons * (reasons >= Refusal.UNFAMILIAR)
    votes = Votes.count(outputs, mark_of(prediction, "required"), vetoes)
    calls = restored_classes(table, prediction).codes_in(classes)
    if mark_of(prediction, "own_calls"):
        own = (calls != votes.calls) & (calls != UNKNOWN)
        counts = np.where(own[:, None], members * one_hot(calls, count, int).T, votes.counts)
        votes = Votes.of_counts(outputs, counts, votes.required, vetoes)
    if (calls != votes.calls).any():
        raise InputError(
            f"'{prediction.name}' no longer agrees with the members' outputs. Connect predictions "
            "whose columns were not edited, removed or joined with another model's."
        )
    ranked = {
        mark_of(domain.metas[at], "place"): at
        for at in columns_of(domain, prediction, "probability")
    }
    if len(ranked) == count:
        order = [place for _, place in sorted(ranked.items())]
        votes = votes.with_calibrated(dense(table.metas[:, order]).astype(float))
    trained = ~np.isin(classes, untrained_classes(prediction))
    target = from_mark(mark_of(prediction, "target"))
    kind, former = kind_of(prediction) or PredictionKind.applied, former_names(prediction)
    return Predictions(
        classes, trained, votes, kind, target, None, None, former, pipeline_of(prediction)
    )


def with_calls(table: Table, predictions: Predictions) -> Table:
    """The table that `predictions` were read from, with the calls at their votes required."""
    domain, votes = table.domain, predictions.votes
    prediction = latest_prediction(domain)
    if votes.required == mark_of(prediction, "required"):
        return table
    metas, values = list(domain.metas), dense(table.metas).copy()
    summary = _summary_columns(predictions)
    for role in ("prediction", "reason", "running"):
        for place in columns_of(domain, prediction, role):
            variable = summary[role].variable(metas[place].name)
            variable.attributes.update(marks_of(metas[place]))
            if role == "prediction":
                add_marks(variable, required=votes.required)
            metas[place], values[:, place] = variable, summary[role].values.astype(float)
    changed = with_parts(table, Domain(domain.attributes, domain.class_vars, metas), metas=values)
    return with_spare_names(changed, [latest_prediction(changed.domain)])
