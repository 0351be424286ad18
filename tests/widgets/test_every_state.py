"""One set of awkward inputs, and one set of interruptions, for every widget."""

import threading
import time
from ast import literal_eval
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from AnyQt.QtWidgets import QAbstractButton, QLabel
from Orange.classification import KNNLearner
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)

from orangecontrib.quorum import CommitteeLearner, SelectFeatures, classify
from orangecontrib.quorum.core.progress import Cancelled
from orangecontrib.quorum.runner.results import window_picture
from tests.reading import report_of, said, settings_of
from tests.tables import blobs, changed, table_of

X, Y = blobs(36, 4)
CLEAN = table_of(X, Y)
MODEL = CommitteeLearner(3)(CLEAN)
PLOT, MATRIX, REPORT = "Classification Plot", "Unknown-Aware Confusion Matrix", "Score Report"
SETTINGS = {
    "Committee": {"n_members": 3, "refuse_unfamiliar": True},
    "Cross-Validate": {"folds": 3, "repeats": 2, "score": "sensitivity"},
    "Choose in CV": {"feature_counts": "1, 2", "folds": 2},
    "Leakage Check": {"permutations": 2, "folds": 3},
    "Select Features": {"k": 2},
}
OTHER_INPUTS = {
    "Committee": {"Preprocessor": SelectFeatures(3)},
    "Classify": {"Model": MODEL},
    PLOT: {},
    MATRIX: {},
    REPORT: {},
    "Threshold in CV": {"Learner": CommitteeLearner(3)},
    "Decision Map": {},
    "Select Features": {},
    "Preprocess in CV": {"Learner": KNNLearner(), "Preprocessor": SelectFeatures(2)},
    "Choose in CV": {"Learner": KNNLearner()},
    "Cross-Validate": {"Learner": CommitteeLearner(3)},
    "Leakage Check": {"Learner": KNNLearner(), "Preprocessor": SelectFeatures(2)},
    "Overfitting Curves": {"Learner": CommitteeLearner(3, max_iter=5)},
}
each_widget = pytest.mark.parametrize("name", OTHER_INPUTS)


def extended(features=(), targets=(), metas=(), values=0.0):
    domain = CLEAN.domain
    column = np.zeros((36, 1)) + np.reshape(values, (-1, 1))
    return Table.from_numpy(
        Domain([*domain.attributes, *features], [domain.class_var, *targets], metas),
        np.c_[X, column.repeat(len(features), 1)],
        np.c_[Y, column.repeat(len(targets), 1)],
        np.full((36, len(metas)), "<b>text</b>", object),
    )


USABLE = {
    "huge offsets": changed(CLEAN, X=X + 1e12),
    "constant columns": changed(CLEAN, X=X * [1, 0, 1, 0]),
    "all constant": changed(CLEAN, X=X * 0),
    "gaps": changed(CLEAN, X=np.where(X > 2, np.nan, X), Y=np.where(X[:, 0] < -1, np.nan, Y)),
    "sparse": CLEAN.to_sparse(),
    "weights": changed(CLEAN, W=np.arange(36.0) % 4),
    "time and text": extended(
        [TimeVariable("when")], metas=[StringVariable("note")], values=X[:, 0] * 1e8
    ),
    "clashing names": extended(
        [ContinuousVariable(name) for name in ("Prediction", "Fold", "Group", "Selected")],
        metas=[StringVariable("Member 1: c0")],
    ),
    "own output": classify(MODEL, CLEAN),
}
UNUSABLE = {
    "no rows": CLEAN[:0],
    "no columns": CLEAN.transform(Domain([], CLEAN.domain.class_var)),
    "nothing at all": CLEAN.transform(Domain([])),
    "no class": CLEAN.transform(Domain(CLEAN.domain.attributes)),
    "one class": CLEAN[::3],
    "one row": CLEAN[:1],
    "all values missing": changed(CLEAN, X=X * np.nan),
    "all truth missing": changed(CLEAN, Y=Y * np.nan),
    "infinities": changed(CLEAN, X=np.where(X > 3, np.inf, X)),
    "several targets": extended(targets=[DiscreteVariable("second", ["a", "b"])]),
    "numeric target": CLEAN.transform(Domain(CLEAN.domain[:3], CLEAN.domain[3])),
}
# What a widget can do with data that nothing can learn from.
APPLYING = {
    "no class",
    "one class",
    "one row",
    "all values missing",
    "all truth missing",
    "several targets",
    "numeric target",
}
ALSO_USABLE = {
    "Select Features": {"numeric target"},
    "Classify": APPLYING | {"no rows"},
    PLOT: APPLYING,
    MATRIX: APPLYING - {"no class", "numeric target"},
    REPORT: APPLYING - {"no class", "numeric target", "all truth missing"},
}


def port_of(name):
    return "Predictions" if name in (PLOT, REPORT) else "Data"


def input_for(name, data):
    """The viewers get the data's predictions, where it has any."""
    try:
        return classify(MODEL, data) if name in (PLOT, MATRIX, REPORT) else data
    except ValueError:
        return data


def ready(canvas, name):
    widget = canvas.add(name, **SETTINGS.get(name, {}))
    return canvas.feed(widget, OTHER_INPUTS[name] | {port_of(name): input_for(name, CLEAN)})


def results_of(canvas, widget):
    """The outputs that come from data."""
    outputs = canvas.outputs(widget).items()
    return {port for port, value in outputs if value is not None} - {"Learner", "Preprocessor"}


def snapshot(table):
    X = table.X.toarray() if sp.issparse(table.X) else table.X
    return (
        X.tobytes(),
        table.Y.tobytes(),
        table.W.tobytes(),
        str(table.metas),
        dict(table.attributes),
    )


@each_widget
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_kind_of_data_gives_a_result_or_a_message(canvas, name):
    widget = ready(canvas, name)
    for state, data in (USABLE | UNUSABLE).items():
        data = input_for(name, data)
        before = snapshot(data)
        canvas.send(widget, port_of(name), data)
        usable = state in USABLE or state in ALSO_USABLE.get(name, ())
        assert bool(results_of(canvas, widget)) == usable != bool(said(widget)), (
            state,
            said(widget),
        )
        assert usable or said(widget).endswith("."), (state, said(widget))
        assert "<b>text" not in report_of(widget)
        widget.grab()
        assert snapshot(data) == before, state


@each_widget
def test_links_come_and_go_in_any_order(canvas, name):
    widget = canvas.add(name, **SETTINGS.get(name, {}))
    inputs = OTHER_INPUTS[name] | {port_of(name): input_for(name, CLEAN)}
    for order in permutations(inputs):
        for port in order:
            canvas.send(widget, port, inputs[port])
        assert results_of(canvas, widget)
        for port in order:
            canvas.cut(widget, port)
            canvas.settle()
        assert not results_of(canvas, widget)
        assert not said(widget) + said(widget, "Warning")
        report_of(widget)


@pytest.mark.parametrize("name", ["Lesson Data", "Lesson Guide", "Workflow Audit", *OTHER_INPUTS])
def test_icon_page_picture_and_plain_settings(canvas, name):
    widget = ready(canvas, name) if name in OTHER_INPUTS else canvas.add(name)
    root = Path(__file__).parents[2]
    assert (root / "orangecontrib/quorum/widgets" / widget.icon).is_file()
    page = (root / "doc/widgets" / f"{name.lower().replace(' ', '-')}.md").read_text("utf-8")
    for port in (*widget.get_signals("inputs"), *widget.get_signals("outputs")):
        assert f"| {port.name} |" in page
    for label in labels_of(widget):
        assert label in page
    size = window_picture(widget).size()
    assert size.width() <= 1280 and size.height() <= 720
    settings = settings_of(widget) | {"savedWidgetGeometry": None}
    assert literal_eval(repr(settings)) == settings


def labels_of(widget):
    area = widget.controlArea
    if area is None:
        return set()
    labels = [label.text() for label in area.findChildren(QLabel) if label.text().endswith(":")]
    buttons = [button.text() for button in area.findChildren(QAbstractButton)]
    return {text.rstrip(":") for text in labels + buttons} - {""}


class Endless(SelectFeatures):
    """Makes each fold and member slow, so that a run is still going when it is interrupted."""

    def __init__(self):
        super().__init__(2)
        self.started = threading.Event()

    def __call__(self, data):
        self.started.set()
        time.sleep(0.1)
        return super().__call__(data)


def long_run(canvas, name):
    step = Endless()
    learner = CommitteeLearner(36, preprocessors=step)
    inputs = {"Preprocessor": step} if name == "Committee" else {"Learner": learner}
    widget = canvas.add(name, **({"n_members": 36} if name == "Committee" else {}))
    canvas.feed(widget, inputs | {"Data": table_of(*blobs(90))}, wait=False)
    canvas.wait_for(step.started.is_set)
    return widget


each_long_run = pytest.mark.parametrize(
    "name",
    [
        "Committee",
        "Preprocess in CV",
        "Choose in CV",
        "Cross-Validate",
        "Leakage Check",
        "Overfitting Curves",
    ],
)


@each_long_run
def test_cutting_a_link_stops_the_run(canvas, name):
    widget = long_run(canvas, name)
    future = widget.task.future
    canvas.cut(widget, "Data")
    canvas.wait_for(future.done)
    assert isinstance(future.exception(), Cancelled)
    assert not results_of(canvas, widget)
    assert not said(widget)


@each_long_run
def test_cancel_and_run_again(canvas, name):
    widget = long_run(canvas, name)
    widget.cancel_button.click()
    assert not results_of(canvas, widget)
    assert "Cancelled" in said(widget, "Information")
    assert widget.cancel_button.text() == "Run"
    widget.cancel_button.click()
    assert widget.task is not None
    assert widget.cancel_button.text() == "Cancel"


@each_long_run
def test_deleting_in_mid_run_leaves_no_thread(canvas, name):
    before = set(threading.enumerate())
    widget = long_run(canvas, name)
    canvas.remove(widget)
    canvas.wait_for(lambda: set(threading.enumerate()) <= before)
    assert set(threading.enumerate()) <= before
