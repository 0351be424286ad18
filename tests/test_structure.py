"""The rules of the source tree."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "orangecontrib" / "quorum"
LAYERS = [
    "core",
    "saved",
    "data",
    "splitting",
    "scores",
    "preprocess",
    "predictions",
    "committee",
    "learners",
    "checks",
    "studies",
    "reports",
    "datasets",
    "widgets",
    "runner",
]
QT = ("AnyQt", "pyqtgraph", "orangewidget", "orangecanvas", "Orange.widgets", "Orange.canvas")


def imports_of(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        package = ".".join(path.relative_to(ROOT).parts[:-1])
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield resolve_name("." * node.level + (node.module or ""), package)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    banned = [
        "PyQt",
        *(f"orangecontrib.quorum.{above}" for above in LAYERS[LAYERS.index(layer) + 1 :]),
    ]
    if layer not in ("widgets", "runner"):
        banned += QT
    if layer == "core":
        banned.append("Orange")
    names = list(imports_of(layer))
    assert names
    assert [name for name in names if name.startswith(tuple(banned))] == []


def test_scripts_need_no_qt():
    script = """
import sys
sys.modules.update(dict.fromkeys(["AnyQt", "PyQt5", "PyQt6"]))
from orangecontrib.quorum import CommitteeClassifier
assert "Orange" not in sys.modules
from orangecontrib.quorum import *
print(confusion_matrix(cross_validate(CommitteeLearner(3), load_dataset("yeast"), 2)).accuracy)
"""
    assert float(subprocess.check_output([sys.executable, "-c", script])) > 0.9
