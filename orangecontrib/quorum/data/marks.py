"""The marks that tell our columns in a Table, and finding columns by them.

They live in `Variable.attributes`, which Orange's widgets and file formats keep. Data Table shows
a header row for each attribute, so all of a column's marks share one: "output/member:3/of:EWS".
"""

from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import quote, unquote

from Orange.data import Domain, Variable
from Orange.preprocess.transformation import Lookup

from ..core.messages import InputError
from ..saved import predictions_format_2
from .tables import find_column

_ATTRIBUTE = "quorum"


def add_marks(variable: Variable, **marks: object) -> Variable:
    """The first mark of a column is its `role`. Orange's files allow no spaces in an attribute."""
    every = {**marks_of(variable), **marks}
    role = quote(str(every.pop("role")))
    rest = (f"{key}:{quote(str(value), safe='')}" for key, value in every.items())
    variable.attributes[_ATTRIBUTE] = "/".join([role, *rest])
    return variable


def marks_of(variable: Variable) -> Mapping[str, str]:
    attributes, step = variable.attributes, variable.compute_value
    if _ATTRIBUTE in attributes:
        return _parsed(str(attributes[_ATTRIBUTE]))
    # Purging unused values, as Select Rows can, makes a bare copy that points to the original.
    if not attributes and isinstance(step, Lookup) and step.variable.name == variable.name:
        return marks_of(step.variable)
    return predictions_format_2.marks_in(attributes)


@lru_cache(maxsize=256)
def _parsed(text: str) -> Mapping[str, str]:
    role, *rest = text.split("/")
    pairs = (part.partition(":") for part in rest)
    return {"role": unquote(role), **{key: unquote(value) for key, _, value in pairs}}


def mark_of(variable: Variable, key: str) -> str:
    """Empty if the column has no such mark."""
    return marks_of(variable).get(key, "")


def users_metas(domain: Domain) -> list[Variable]:
    """The metas that are none of ours."""
    return [meta for meta in domain.metas if not mark_of(meta, "role")]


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
    return mark_of(prediction, "untrained").splitlines()


def truth_column(domain: Domain, prediction: Variable) -> Variable | None:
    """The column named like the model's target, in any role; failing that, the class."""
    target = mark_of(prediction, "target")
    named = find_column(domain, target) if target else None
    if named is None and domain.has_discrete_class and domain.class_var is not prediction:
        return domain.class_var
    return named
