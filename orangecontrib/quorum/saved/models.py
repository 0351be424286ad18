"""How models are saved.

A saved model is a pickle of plain data and Orange objects. The only name of ours in it is
`persistence.load`, so every other module and class is free to move.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, SupportsIndex, cast

from ..core.messages import InputError
from . import format_1

FORMAT = 3
PACKAGE = __name__.removesuffix(".saved.models")

# The kinds of object that a saved model is made of, and where their classes are today.
_CLASSES = {
    "committee model": "learners.committee_model.CommitteeModel",
    "single model": "predictions.single.SingleModel",
    "estimator": "committee.estimator.CommitteeClassifier",
    "committee": "committee.committee.Committee",
    "calibration": "committee.calibration.Calibration",
    "class examples": "committee.unfamiliar.ClassExamples",
    "strangeness": "committee.unfamiliar.Strangeness",
    "member": "committee.committee.Member",
    "member columns": "learners.member_data.MemberColumns",
    "encoder": "committee.encoding.Encoder",
    "network": "committee.network.network.Network",
    "scaling": "committee.network.scaling.Scaling",
    "familiarity": "saved.unfamiliar_format_1.Familiarity",
    "reference rows": "saved.unfamiliar_format_1.Reference",
    "threshold": "predictions.threshold.Threshold",
    "column fit": "predictions.column_fit.ColumnFit",
    "profile": "predictions.profile.Profile",
    "fitted learner": "predictions.fitted.FittedLearner",
    "computation": "data.computation.Computation",
    "computed column": "data.computation.ComputedColumn",
}
_KINDS = {f"{PACKAGE}.{path}": kind for kind, path in _CLASSES.items()}


def load(version: int, kind: str) -> "Saved":
    """An empty object for pickle to fill. Pickle calls this before it reads any of the contents."""
    _check_version(version)
    empty: Saved = object.__new__(class_of(kind))
    return empty


# Every release looks for it there, so that an older one can say that a model is too new for it.
load.__module__ = f"{PACKAGE}.persistence"


def _check_version(version: int) -> None:
    if version > FORMAT:
        raise InputError("This model was saved by a newer Orange3-Quorum. Update the add-on.")


def class_of(kind: str) -> Any:
    module, _, name = _CLASSES[kind].rpartition(".")
    return getattr(import_module(f"{PACKAGE}.{module}"), name)


def _kind_of(cls: type) -> str | None:
    return _KINDS.get(f"{cls.__module__}.{cls.__qualname__}")


def _build(kind: str, **attributes: Any) -> "Saved":
    part = load(FORMAT, kind)
    vars(part).update(attributes)
    return part


class Saved:
    """A part of a saved model. Its attributes are its format.

    A new attribute needs a default on its class; any other change needs a migration.
    """

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        state = {**cast(Any, self).__getstate__(), "format": FORMAT}
        if kind := _kind_of(type(self)):
            return load, (FORMAT, kind), state
        return object.__new__, (type(self),), state  # a user's subclass keeps its own name

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("format", 1)
        _check_version(version)
        if version == 1:
            kind = next(filter(None, map(_kind_of, type(self).__mro__)))
            format_1.upgrade(kind, state, _build)
        vars(self).update(state)


def provide_format_1_modules() -> None:
    """Stand-ins for modules that are gone. They import nothing until pickle asks for a class."""

    def find(kinds: dict[str, str], name: str) -> Any:
        if name not in kinds:
            raise AttributeError(name)
        return class_of(kinds[name])

    for path, kinds in format_1.CLASS_NAMES.items():
        module = ModuleType(f"{PACKAGE}.{path}")
        vars(module).update(__getattr__=partial(find, kinds), __path__=[])
        sys.modules[module.__name__] = module
