"""Pickled settings are read as values, and nothing that they name is run."""

import collections
import pickle
import sys

import numpy as np
import pytest
from AnyQt.QtCore import QByteArray, Qt
from AnyQt.QtGui import QColor
from Orange.data import DiscreteVariable
from Orange.preprocess import Continuize
from Orange.widgets.data.owdiscretize import Methods, VarHint
from orangewidget.settings import Context

from orangecontrib.quorum.runner.handed_in.inert import read_settings


class Geometry:
    """Pickles as PyQt6 does a QByteArray, which PyQt5 cannot do on Python 3.11."""

    def __reduce__(self):
        return QByteArray, (b"ab",)


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_what_orange_pickles_comes_back(protocol):
    plain = {
        "enum": [Continuize.Indicators, VarHint(Methods.MDL, ())],
        "numbers": (np.int64(4), np.float32(0.5), np.bool_(True)),
        "others": [{1, 2}, frozenset("a"), b"\xff", b"", collections.OrderedDict(a=1), range(3)],
        "column": DiscreteVariable("a", ("x", "y")),
    }
    context = Context(attributes={"a": 2}, values={"b": (1, -2), "colour": QColor("red")})
    qt = [Geometry(), Qt.DescendingOrder]
    stored = plain | {"array": np.arange(6).reshape(2, 3).T, "context": context, "qt": qt}
    settings, unreadable = read_settings(pickle.dumps(stored, protocol))
    assert not unreadable and {name: settings[name] for name in plain} == plain
    assert (settings["array"] == stored["array"]).all() and settings["qt"] == [b"ab", 1]
    assert settings["context"].values == {"b": (1, -2)}


def test_a_context_may_come_from_an_older_module():
    old = pickle.dumps({"a": Context(values={})}, 0).replace(b"orangewidget.", b"Orange.widgets.")
    assert read_settings(old)[0]["a"].values == {}


def test_nothing_is_imported_or_called(tmp_path):
    trap = str(tmp_path / "sprung").encode()
    stored = b"(dVa\ncos\nmkdir\n(V" + trap + b"\ntRsVb\ncthis\ns\nsVc\nI4\nsVd\n"
    stored += b"cOrange.widgets.data.owfile\nos.mkdir\n(V" + trap + b"\ntRs."
    settings, unreadable = read_settings(stored)
    assert settings == {"c": 4} and unreadable.keys() == {"a", "b", "d"}
    assert "this" not in sys.modules and not list(tmp_path.iterdir())


def test_a_list_that_is_named_a_billion_times_is_read_once():
    nested = [1]
    for _ in range(40):
        nested = [nested, nested]
    first, second = read_settings(pickle.dumps({"a": nested}))[0]["a"]
    assert first is second
