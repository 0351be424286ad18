"""The marks that tell our columns in a Table, and finding columns by them.

They live in `Variable.attributes`, which Orange's widgets and file formats keep.
"""

from typing import Any
from urllib.parse import quote, unquote

from Orange.data import Domain, Variable
from Orange.preprocess.transformation import Lookup

from ..core.messages import InputError
from .tables import find_column


def as_mark(text: str) -> str:
    """Orange splits a saved attribute at spaces, and evaluates it unless a letter comes first."""
    return "is:" + quote(text, safe="")


def from_mark(mark: str) -> str:
    return unquote(mark.removeprefix("is:"))


def add_marks(variable: Variable, **marks: Any) -> Variable:
    variable.attributes.update({f"quorum_{key}": value for key, value in marks.items()})
    return variable


def marks_of(variable: Variable) -> dict[str, Any]:
    """Purging unused values, as Select Rows can, makes a bare copy that points to the original."""
    step = variable.compute_value
    if not variable.attributes and isinstance(step, Lookup) and step.variable.name == variable.name:
        return marks_of(step.variable)
    return variable.attributes  # type: ignore[no-any-return]


def mark_of(variable: Variable, key: str) -> Any:
    return marks_of(variable).get(f"quorum_{key}")


def prediction_columns(domain: Domain) -> list[Variable]:
    """The marked Prediction columns, oldest first."""
    return [column for column in domain if mark_of(column, "role") == "prediction"]


def latest_prediction(domain: Domain) -> Variable:
    marked = [meta for meta in domain.metas if mark_of(meta, "role") == "prediction"]
    if not marked:
        raise InputError(
            "This table holds no votes. Connect the Predictions of Classify, Committee or "
            "Cross-Validate, and keep their columns as metas. A saved table needs its type "
            "annotations."
        )
    return marked[-1]


def columns_of(domain: Domain, prediction: Variable, role: str) -> list[int]:
    """The places among the metas of this prediction's columns with a role."""
    return [
        place
        for place, meta in enumerate(domain.metas)
        if mark_of(meta, "role") == role and mark_of(meta, "set") == mark_of(prediction, "set")
    ]


def untrained_classes(prediction: Variable) -> list[str]:
    return from_mark(mark_of(prediction, "untrained") or "").splitlines()


def truth_column(domain: Domain, prediction: Variable) -> Variable | None:
    """The column named like the model's target, in any role; failing that, the class."""
    target = mark_of(prediction, "target")
    named = find_column(domain, from_mark(target)) if target else None
    if named is None and domain.has_discrete_class and domain.class_var is not prediction:
        return domain.class_var
    return named
