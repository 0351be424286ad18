"""Pickled settings, read without importing or calling anything that they name.

Unpickling gives inert records of the calls that the pickle asks for. Those that only hold values
are then turned into such values by the code here. Any other makes its setting unreadable.
"""

import datetime
import io
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
from Orange.data import DiscreteVariable, Variable
from orangewidget.settings import Context
from orangewidget.utils.filedialogs import RecentPath

# By their names alone, as these have moved between modules.
_RECORDS = {kind.__name__: kind for kind in (Context, RecentPath, SimpleNamespace)}
_TYPES = {f"builtins:{kind.__name__}": kind for kind in (bool, float, int, str, object)}
_ORANGE, _QT = ("Orange.", "orangewidget."), ("PyQt", "sip", "AnyQt")


class Unreadable(Exception):
    """Its text names what the setting holds."""


class _Appearance(Unreadable):
    """A colour, a font or a size, whose loss changes no data."""


class _Call:
    """What a pickle wanted to call, with the arguments, items and state that it gave."""

    path: ClassVar[str]
    arguments: tuple[Any, ...]
    items: list[Any]
    state: Any = None

    def __new__(cls, *arguments: Any, **_options: Any) -> "_Call":
        call = super().__new__(cls)
        call.arguments, call.items = arguments, []
        return call

    def __call__(self, *arguments: Any) -> "_Call":
        """An old pickle reaches a class within a class by calling `getattr`."""
        outer, name = self.arguments if self.path.endswith(":getattr") else (self, "?")
        return _named(f"{outer.path}.{name}")(*arguments)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items.append((key, value))

    def append(self, item: Any) -> None:
        self.items.append(item)


def _named(path: str) -> type[_Call]:
    return type("Call", (_Call,), {"path": path})


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[_Call]:
        return _named(f"{module}:{name}")


def read_settings(pickled: bytes) -> tuple[dict[str, Any], dict[str, str]]:
    """The settings that could be read; and for each of the others, what it holds."""
    stored, values = _InertUnpickler(io.BytesIO(pickled)).load(), _Values()
    if not isinstance(stored, dict):
        raise Unreadable("no settings")
    settings, unreadable = {}, {}
    for name, value in stored.items():
        try:
            settings[str(name)] = values.of(value)
        except _Appearance:
            continue
        except Unreadable as what:
            unreadable[str(name)] = str(what)
        except Exception:  # the arguments are anyone's, so making a value of them may fail anyhow
            unreadable[str(name)] = "damaged data"
    return settings, unreadable


class _Values:
    def __init__(self) -> None:
        # A pickle may refer to one list a billion times.
        self._made: dict[int, tuple[Any, Any]] = {}

    def of(self, item: Any) -> Any:
        if id(item) not in self._made:
            self._made[id(item)] = item, self._make(item)
        return self._made[id(item)][1]

    def _make(self, item: Any) -> Any:
        if isinstance(item, list | tuple | set | frozenset):
            return type(item)(map(self.of, item))
        if isinstance(item, dict):
            return self._mapping(list(item.items()))
        if isinstance(item, type):
            return _plain_type(item.path)  # type: ignore[attr-defined]
        return self._called(item) if isinstance(item, _Call) else item

    def _mapping(self, pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
        mapping = {}
        for key, value in pairs:
            with suppress(_Appearance):
                mapping[self.of(key)] = self.of(value)
        return mapping

    def _called(self, call: _Call) -> Any:
        path, arguments = call.path.replace("__builtin__", "builtins"), call.arguments
        name = path.partition(":")[2]
        if path in ("copyreg:_reconstructor", "copy_reg:_reconstructor"):
            kind, _base, content = arguments
            path = kind().path
            arguments = (content,) if isinstance(content, int) else tuple(content or ())
            name = path.partition(":")[2]
        if path.startswith(_QT):
            return _from_qt(name, self.of(arguments))
        if path in ("collections:OrderedDict", "collections:defaultdict"):
            listed = arguments[0] if name == "OrderedDict" and arguments else []
            return self._mapping([*listed, *call.items])
        if path == "builtins:list":  # as Orange pickles the selection of a list box
            return self.of([*(arguments[0] if arguments else ()), *call.items])
        if name in _RECORDS:
            record = _RECORDS[name].__new__(_RECORDS[name])
            vars(record).update(self.of(call.state or {}))
            return record
        if path == "builtins:getattr":
            return _member(arguments[0].path, arguments[1])
        if path == "Orange.data.variable:make_variable":  # without the code that computed it
            kind, own = self.of(arguments[0]), self.of(arguments[2:])
            return kind(*own[: 2 if issubclass(kind, DiscreteVariable) else 1])
        if path.startswith("numpy"):
            return _from_numpy(name, arguments, call.state, self.of)
        if path in _CONTAINERS:
            return _CONTAINERS[path](*self.of(arguments))
        kind = _plain_type(path)
        if not issubclass(kind, Enum | tuple):
            raise Unreadable(path)
        return kind(*self.of(arguments))


_CONTAINERS: dict[str, Callable[..., Any]] = {
    **{f"builtins:{kind.__name__}": kind for kind in (set, frozenset, complex, range, slice)},
    **{f"datetime:{kind.__name__}": kind for kind in (datetime.date, datetime.datetime)},
    "builtins:bytearray": lambda content=b"": bytearray(memoryview(content)),
    "builtins:xrange": range,
    "builtins:bytes": lambda: b"",
    "_codecs:encode": lambda text, _codec: text.encode("latin-1"),
}


def _plain_type(path: str) -> Any:
    """An enum, a named tuple or a kind of column, from a part of Orange that is loaded already."""
    module, _, name = path.partition(":")
    if path in _TYPES:
        return _TYPES[path]
    found: Any = sys.modules.get(module) if module.startswith(_ORANGE) else None
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    is_ours = isinstance(found, type) and found.__module__.startswith(_ORANGE)
    if not (is_ours and (issubclass(found, Enum | Variable) or hasattr(found, "_fields"))):
        raise Unreadable(path)
    return found


def _member(path: str, name: str) -> Any:
    """Some Pythons pickle an enum's member by its name."""
    if path.startswith(_QT):
        return {"AscendingOrder": 0, "DescendingOrder": 1}[name]
    return _plain_type(path).__members__[name]


def _from_qt(name: str, arguments: tuple[Any, ...]) -> Any:
    if name == "_unpickle_type":
        _, name, arguments = arguments
    if name == "QByteArray":
        return arguments[0] if arguments else b""
    if name == "_unpickle_enum" or ("." in name and len(arguments) == 1):
        return arguments[-1]
    raise _Appearance(name)


def _from_numpy(
    name: str, arguments: tuple[Any, ...], state: Any, read: Callable[[Any], bytes]
) -> Any:
    def array(content: Any, kind: _Call) -> Any:
        code, byte_order = kind.arguments[0], kind.state[1]
        if not re.fullmatch(r"[biufU]\d+", code):
            raise Unreadable(f"an array of type {code}")
        return np.frombuffer(read(content), byte_order + code)

    if name == "scalar":
        return array(arguments[1], arguments[0]).item()
    if name == "_reconstruct":
        _, shape, kind, by_columns, content = state
        return array(content, kind).reshape(shape, order="F" if by_columns else "C").copy()
    if name == "_frombuffer":
        content, kind, shape, order = arguments[:4]
        return array(content, kind).reshape(shape, order=order).copy()
    raise Unreadable(f"numpy:{name}")
