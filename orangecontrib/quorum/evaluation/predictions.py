"""Predictions as an ordinary Table: writing the votes into meta columns, and reading them back.

Our columns are marked in `Variable.attributes`, which Orange's widgets and file formats keep.
"""

import zlib
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.preprocess.transformation import Lookup

from ..core.arrays import Array, dense, spans
from ..core.problems import InputError
from ..core.votes import Refusal, Votes
from ..learning.labels import read_labels
from ..learning.names import UNKNOWN_NAME
from ..learning.tables import add_metas, find_column, rebuilt, unused_names

FORMAT = 1
PREDICTION = "Prediction"
REASONS = {
    Refusal.TOO_FEW_VOTES: "too few votes",
    Refusal.TIE: "tied vote",
    Refusal.UNFAMILIAR: "unfamiliar sample",
    Refusal.NO_VALUES: "no values",
    Refusal.OWN_ANSWER: "predicted as unknown",
}
# Files keep six digits. A member's choice must lead by more than that to survive saving.
SAVED_PRECISION = 2e-6


class Kind(Enum):
    """How the rows relate to the model, which decides what the scores are worth."""

    applied = "Predictions of a trained model. They are fair only for rows it was not trained on."
    training = "Predictions on the model's own training rows. They flatter the model."
    mixed = "Some of these rows were in the model's training data, which flatters the model."
    held_out = "Cross-validated predictions. Each row was held out from the model that called it."


@dataclass(frozen=True)
class Predictions:
    classes: tuple[str, ...]
    trained: Array
    votes: Votes
    kind: Kind
    target: str
    folds: Array | None = None

    def requiring(self, required: int) -> "Predictions":
        return replace(self, votes=self.votes.requiring(required))


def _as_mark(text: str) -> str:
    """Orange splits a saved attribute at spaces, and evaluates it unless a letter comes first."""
    return "is:" + quote(text, safe="")


def _from_mark(mark: str) -> str:
    return unquote(mark.removeprefix("is:"))


def _mark(variable: Variable, **marks: Any) -> Variable:
    variable.attributes.update({f"quorum_{key}": value for key, value in marks.items()})
    return variable


def _marks(variable: Variable) -> dict[str, Any]:
    """Purging unused values, as Select Rows can, makes a bare copy that points to the original."""
    step = variable.compute_value
    if not variable.attributes and isinstance(step, Lookup) and step.variable.name == variable.name:
        return _marks(step.variable)
    return variable.attributes  # type: ignore[no-any-return]


def mark_of(variable: Variable, key: str) -> Any:
    return _marks(variable).get(f"quorum_{key}")


def write_predictions(data: Table, predictions: Predictions) -> Table:
    votes, classes = predictions.votes, predictions.classes
    columns: dict[str, tuple[str, tuple[str, ...] | None, Array]] = {
        "prediction": (PREDICTION, (*classes, UNKNOWN_NAME), _call_column(votes, len(classes))),
        "agreement": ("Agreement", None, votes.agreement),
        "reason": ("Refusal reason", tuple(REASONS.values()), _reason_column(votes)),
    }
    if predictions.folds is not None:
        numbers = tuple(str(fold + 1) for fold in range(predictions.folds.max() + 1))
        columns["fold"] = ("Fold", numbers, predictions.folds)
    pairs = [(member, code) for member in range(votes.members) for code in range(len(classes))]
    names = [name for name, _, _ in columns.values()]
    names += [f"Member {member + 1}: {classes[code]}" for member, code in pairs]
    names = unused_names(data.domain, names)

    # The stamp tells these columns from those of any earlier predictions in the same table.
    stamp = f"p{zlib.crc32(votes.counts.tobytes() + names[0].encode()):08x}"
    variables = [
        _mark(
            DiscreteVariable(name, values) if values else ContinuousVariable(name),
            role=role,
            set=stamp,
        )
        for name, (role, (_, values, _)) in zip(names, columns.items(), strict=False)
    ]
    _mark(
        variables[0],
        format=FORMAT,
        kind=predictions.kind.name,
        target=_as_mark(predictions.target),
        members=votes.members,
        classes=len(classes),
        required=votes.required,
        untrained=_as_mark("\n".join(np.array(classes)[~predictions.trained])),
    )
    for name, (member, code) in zip(names[len(columns) :], pairs, strict=True):
        output = _mark(ContinuousVariable(name), role="output", set=stamp, member=member + 1)
        variables.append(_mark(output, place=code + 1, of=_as_mark(classes[code])))

    values = np.empty((len(data), len(variables)))
    values[:, : len(columns)] = np.column_stack([column for _, _, column in columns.values()])
    for member, outputs in enumerate(votes.outputs):
        start = len(columns) + member * len(classes)
        values[:, start : start + len(classes)] = _with_clear_choice(outputs)
    return add_metas(data, variables, values)


def _call_column(votes: Votes, classes: int) -> Array:
    return votes.calls % (classes + 1)


def _reason_column(votes: Votes) -> Array:
    refusals = votes.refusals
    return np.where(refusals > 0, refusals - 1, np.nan)


def _with_clear_choice(outputs: Array) -> Array:
    choice = outputs.argmax(axis=1)
    near = outputs > outputs.max(axis=1, keepdims=True) - SAVED_PRECISION
    # A saved tie goes to the first class, so only a choice with a close rival before it is at risk.
    at_risk = np.flatnonzero(near.argmax(axis=1) != choice)
    if len(at_risk):
        outputs = outputs.copy()
        outputs[at_risk, choice[at_risk]] += SAVED_PRECISION
    return outputs


def prediction_columns(domain: Domain) -> list[Variable]:
    """The marked Prediction columns, oldest first."""
    return [column for column in domain if mark_of(column, "role") == "prediction"]


def kind_of(prediction: Variable) -> Kind | None:
    return Kind.__members__.get(mark_of(prediction, "kind"))


def untrained_classes(prediction: Variable) -> list[str]:
    return _from_mark(mark_of(prediction, "untrained") or "").splitlines()


def truth_column(domain: Domain, prediction: Variable) -> Variable | None:
    """The column named like the model's target, in any role; failing that, the class."""
    target = mark_of(prediction, "target")
    named = find_column(domain, _from_mark(target)) if target else None
    if named is None and domain.has_discrete_class and domain.class_var is not prediction:
        return domain.class_var
    return named


def _columns_of(domain: Domain, prediction: Variable, role: str) -> list[int]:
    """The places among the metas of this prediction's columns with a role."""
    return [
        place
        for place, meta in enumerate(domain.metas)
        if mark_of(meta, "role") == role and mark_of(meta, "set") == mark_of(prediction, "set")
    ]


def latest_prediction(domain: Domain) -> Variable:
    marked = [meta for meta in domain.metas if mark_of(meta, "role") == "prediction"]
    if not marked:
        raise InputError(
            "This table holds no votes. Connect the Predictions of Classify, Committee or "
            "Cross-Validate, and keep their columns as metas. A saved table needs its type "
            "annotations."
        )
    return marked[-1]


def read_predictions(table: Table) -> Predictions:
    """The votes of the table's latest predictions."""
    domain = table.domain
    prediction = latest_prediction(domain)
    if mark_of(prediction, "format") > FORMAT:
        raise InputError("These predictions come from a newer Orange3-Quorum. Update the add-on.")
    members, count = mark_of(prediction, "members"), mark_of(prediction, "classes")
    places = {
        (mark_of(domain.metas[place], "member"), mark_of(domain.metas[place], "place")): place
        for place in _columns_of(domain, prediction, "output")
    }
    if len(places) < members * count:
        raise InputError("Some of the members' output columns were removed. Keep them as metas.")
    order = [place for _, place in sorted(places.items())]
    classes = tuple(_from_mark(mark_of(domain.metas[place], "of")) for place in order[:count])
    outputs = np.empty((members, len(table), count))
    for span in spans(len(table), len(order)):
        block = dense(table.metas[span][:, order]).astype(float)
        outputs[:, span] = block.reshape(-1, members, count).transpose(1, 0, 2)
    if np.isnan(outputs).any():
        raise InputError("Some rows have no votes. Classify all the rows together.")

    vetoes = np.zeros(len(table), int)
    for place in _columns_of(domain, prediction, "reason"):
        reasons = read_labels(table, domain.metas[place]).codes_in(list(REASONS.values())) + 1
        vetoes = reasons * (reasons >= Refusal.UNFAMILIAR)
    votes = Votes.count(outputs, mark_of(prediction, "required"), vetoes)
    if (read_labels(table, prediction).codes_in(classes) != votes.calls).any():
        raise InputError(
            f"'{prediction.name}' no longer agrees with the members' outputs. Connect predictions "
            "whose columns were not edited, removed or joined with another model's."
        )
    trained = ~np.isin(classes, untrained_classes(prediction))
    target = _from_mark(mark_of(prediction, "target"))
    return Predictions(classes, trained, votes, kind_of(prediction) or Kind.applied, target)


def with_calls(table: Table, predictions: Predictions) -> Table:
    """The table that `predictions` were read from, with the calls at their votes required."""
    domain, votes = table.domain, predictions.votes
    prediction = latest_prediction(domain)
    if votes.required == mark_of(prediction, "required"):
        return table
    metas, values = list(domain.metas), dense(table.metas).copy()
    for role, names, column in (
        (
            "prediction",
            (*predictions.classes, UNKNOWN_NAME),
            _call_column(votes, len(predictions.classes)),
        ),
        ("reason", tuple(REASONS.values()), _reason_column(votes)),
    ):
        for place in _columns_of(domain, prediction, role):
            variable = DiscreteVariable(metas[place].name, names)
            variable.attributes.update(_marks(metas[place]))
            if role == "prediction":
                _mark(variable, required=votes.required)
            metas[place], values[:, place] = variable, column.astype(float)
    return rebuilt(table, Domain(domain.attributes, domain.class_vars, metas), metas=values)
