"""How models are saved, and how those of earlier releases open.

A saved model is a pickle of plain data and Orange objects. The only name of ours in it is `load`,
so every other module and class is free to move.
"""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, SupportsIndex, cast

FORMAT = 2

State = dict[str, Any]

# The kinds of object that a saved model is made of, and where their classes are today.
_CLASSES = {
    "committee model": "models.committee_model.CommitteeModel",
    "single model": "models.single.SingleModel",
    "estimator": "core.voting.estimator.CommitteeClassifier",
    "committee": "core.voting.committee.Committee",
    "calibration": "core.voting.calibration.Calibration",
    "class examples": "core.voting.novelty.ClassExamples",
    "strangeness": "core.voting.novelty.Strangeness",
    "member": "core.voting.committee.Member",
    "member columns": "models.member_data.MemberColumns",
    "encoder": "core.encoding.Encoder",
    "network": "core.network.network.Network",
    "scaling": "core.network.scaling.Scaling",
    "familiarity": "core.voting.novelty_format_1.Familiarity",
    "reference rows": "core.voting.novelty_format_1.Reference",
    "profile": "core.profile.Profile",
    "fitted learner": "models.fitted.FittedLearner",
    "computation": "data.computation.Computation",
    "computed column": "data.computation.ComputedColumn",
}
_KINDS = {f"{__package__}.{path}": kind for kind, path in _CLASSES.items()}


def load(version: int, kind: str) -> "Saved":
    """An empty object for pickle to fill. Pickle calls this before it reads any of the contents."""
    _check(version)
    empty: Saved = object.__new__(_class_of(kind))
    return empty


def _check(version: int) -> None:
    if version > FORMAT:
        # Imported here, as every other module may import this one.
        from .core.messages import InputError

        raise InputError("This model was saved by a newer Orange3-Quorum. Update the add-on.")


def _class_of(kind: str) -> Any:
    module, _, name = _CLASSES[kind].rpartition(".")
    return getattr(import_module(f"{__package__}.{module}"), name)


def _kind_of(cls: type) -> str | None:
    return _KINDS.get(f"{cls.__module__}.{cls.__qualname__}")


class Saved:
    """A part of a saved model. Its attributes are its format: change them with a migration."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        state = {**cast(Any, self).__getstate__(), "format": FORMAT}
        if kind := _kind_of(type(self)):
            return load, (FORMAT, kind), state
        return object.__new__, (type(self),), state  # a user's subclass keeps its own name

    def __setstate__(self, state: State) -> None:
        state = dict(state)
        version = state.pop("format", 1)
        _check(version)
        kind = next(filter(None, map(_kind_of, type(self).__mro__)))
        for step in range(version, FORMAT):
            _MIGRATIONS[step](kind, state)
        vars(self).update(state)


def _build(kind: str, **attributes: Any) -> Saved:
    part = load(FORMAT, kind)
    vars(part).update(attributes)
    return part


def _profile_from_ranges(ranges: Any) -> Saved | None:
    """Format 1 kept just the columns' ranges, so only a shift beyond them can be seen."""
    if ranges is None:
        return None
    import numpy as np

    low, high = ranges
    return _build(
        "profile",
        columns=np.arange(len(low)),
        low=low,
        high=high,
        median=(low + high) / 2,
        centres=np.array(ranges),
        spread=(high - low) / 4,
        is_measurement=low < high,
        mode_share=np.ones(len(low)),
        rows_per_class=10.0,
    )


def _from_format_1(kind: str, state: State) -> None:
    if kind == "member":
        state["columns"] = state.pop("view")
    elif kind.endswith(" model"):
        state["profile"] = _profile_from_ranges(state.pop("ranges"))
        if kind == "committee model":
            names = "members", "class_order", "novelty"
            state["committee"] = _build("committee", **{name: state.pop(name) for name in names})
    elif kind == "fitted learner":
        fill = state.pop("fill", None)
        state["operations"] = None if fill is None else (("fill", fill),)
    elif kind == "encoder":
        state["order"], state["categories"] = state.pop("_order"), state.pop("_values")
    elif kind == "estimator":
        state["max_error"] = None
        if networks := state.pop("networks_", None):
            checks = state.pop("familiarity_")
            members = [
                _build("member", columns=None, voter=network, familiarity=check)
                for network, check in zip(networks, checks or [None] * len(networks), strict=True)
            ]
            classes, novelty = list(range(len(state["classes_"]))), state["novelty"]
            novelty = novelty if checks else None
            state["committee_"] = _build(
                "committee", members=members, class_order=classes, novelty=novelty
            )


_MIGRATIONS: dict[int, Callable[[str, State], None]] = {1: _from_format_1}

# Format 1 stored each class by its module and name.
_FORMAT_1_NAMES = {
    "learning": {},
    "learning.committee_model": {
        "CommitteeModel": "committee model",
        "Member": "member",
        "View": "member columns",
    },
    "learning.single": {"SingleModel": "single model"},
    "learning.fitted": {"Fitted": "fitted learner"},
    "learning.encoding": {"Encoder": "encoder"},
    "core.networks": {"Network": "network"},
    "core.scaling": {"Scaling": "scaling"},
    "core.novelty": {"Familiarity": "familiarity", "Reference": "reference rows"},
    "core.estimator": {"CommitteeClassifier": "estimator"},
}


def provide_format_1_modules() -> None:
    """Stand-ins for modules that are gone. They import nothing until pickle asks for a class."""

    def find(kinds: dict[str, str], name: str) -> Any:
        if name not in kinds:
            raise AttributeError(name)
        return _class_of(kinds[name])

    for path, kinds in _FORMAT_1_NAMES.items():
        module = ModuleType(f"{__package__}.{path}")
        vars(module).update(__getattr__=partial(find, kinds), __path__=[])
        sys.modules[module.__name__] = module
