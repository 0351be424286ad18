"""What earlier releases saved still opens, with the same calls. tools/make_fixtures.py made it."""

import json
import pickle
import pickletools
import subprocess
import sys
from ast import literal_eval
from pathlib import Path
from xml.etree import ElementTree

import pytest
from Orange.data import Table

from orangecontrib.quorum import (
    CommitteeClassifier,
    CommitteeLearner,
    InputError,
    persistence,
)
from orangecontrib.quorum.data.marks import add_marks
from orangecontrib.quorum.predictions import table as predictions
from orangecontrib.quorum.saved import models
from orangecontrib.quorum.widgets.base import QuorumWidget
from tests.reading import settings_of
from tests.tables import six_one_three
from tools.canvas import Canvas

SAVED = Path(__file__).parent / "saved"
WIDGETS = {"format-1": 10, "format-2": 14, "format-3": 14}
each_format = pytest.mark.parametrize("folder", sorted(SAVED.iterdir()), ids=lambda path: path.name)


def digits(codes):
    return "".join(f"{code:.0f}" for code in codes)


def test_todays_formats_have_samples():
    for version in (models.FORMAT, predictions.PREDICTIONS_FORMAT, QuorumWidget.settings_version):
        assert (SAVED / f"format-{version}").is_dir()


COLD = """
import pickle, sys
from pathlib import Path
folder, name = Path(sys.argv[1]), sys.argv[2]
suffix = "pickle" if name == "estimator" else "pkcls"
model = pickle.loads((folder / f"{name}.{suffix}").read_bytes())

from Orange.data import Table
from orangecontrib.quorum import classify
data = Table("heart_disease")[1::2] if name == "categories" else Table(str(folder / "data.tab"))
for each in (model, pickle.loads(pickle.dumps(model))):
    if name == "estimator":
        calls = [3 if call is None else call for call in each.call(data.X)]
    else:
        calls = classify(each, data).get_column("Prediction")
    print("".join(f"{code:.0f}" for code in calls))
"""


def calls_in(folder):
    files = (folder / "calls.json", folder / "other-calls.json")
    return {name: calls for file in files for name, calls in json.loads(file.read_text()).items()}


@pytest.mark.parametrize(
    ("folder", "name"),
    [(folder, name) for folder in sorted(SAVED.iterdir()) for name in calls_in(folder)],
)
def test_models_open_in_a_new_process_and_can_be_saved_again(folder, name):
    printed = subprocess.check_output([sys.executable, "-c", COLD, folder, name], text=True)
    assert printed.split() == [calls_in(folder)[name]] * 2


def test_a_saved_model_holds_one_name_of_ours():
    folder = SAVED / f"format-{models.FORMAT}"
    for path in (*folder.glob("*.pkcls"), folder / "estimator.pickle"):
        saved = pickle.dumps(pickle.loads(path.read_bytes()))
        texts = {text for _, text, _ in pickletools.genops(saved) if isinstance(text, str)}
        assert {text for text in texts if "orangecontrib" in text} == {persistence.__name__}


class Subclass(CommitteeClassifier):
    pass


def test_a_users_subclass_keeps_its_class(iris):
    model = Subclass(3).fit(iris.X, iris.Y)
    opened = pickle.loads(pickle.dumps(model))
    assert type(opened) is Subclass
    assert (opened.call(iris.X) == model.call(iris.X)).all()


@each_format
def test_predictions(folder):
    votes = predictions.read_predictions(Table(str(folder / "predictions.tab"))).votes
    assert digits(votes.calls % 4) == json.loads((folder / "calls.json").read_text())["networks"]
    assert votes.vetoes.any()


@each_format
def test_workflow(folder):
    stored = ElementTree.parse(folder / "workflow.ows").iter("properties")
    with Canvas(folder / "workflow.ows") as canvas:
        canvas.settle()
        assert not canvas.messages("Error")
        assert len({widget.name for _, widget in canvas.widgets}) == WIDGETS[folder.name]
        for (_, widget), properties in zip(canvas.widgets, stored, strict=True):
            before, now = literal_eval(properties.text), settings_of(widget)
            for key in before.keys() - {"savedWidgetGeometry", "selection_key", "__version__"}:
                assert now[key] == before[key], key
            sent = canvas.outputs(widget).values()
            assert not sent or any(value is not None for value in sent), widget.name


def test_a_saved_error_target_stays_over_all_samples():
    with Canvas(SAVED / "format-2" / "workflow.ows") as canvas:
        assert canvas.out(canvas["Committee"], "Learner").safeguards.error_target == (0.2, False)


def test_saved_groups_are_kept_and_new_settings_are_automatic():
    with Canvas(SAVED / "format-1" / "workflow.ows") as canvas:
        canvas.settle()
        assert canvas["Cross-Validate"].group_choice.currentText() == "patient"
        for title in ("Committee", "Overfitting Curves"):
            assert canvas[title].group_choice.currentText() == "Automatic: patient"
        assert canvas.add("Cross-Validate", group_name="").group_choice.currentText() == "None"


def test_a_newer_model_is_refused_before_its_contents_are_read(iris, monkeypatch):
    model = CommitteeLearner(3)(iris)
    with monkeypatch.context() as patch:
        patch.setattr(models, "FORMAT", models.FORMAT + 1)
        saved = pickle.dumps(model).replace(b"Orange.data.domain", b"Orange.data.future")
    with pytest.raises(InputError, match="newer"):
        pickle.loads(saved)


def test_newer_predictions_are_refused():
    table = six_one_three()
    add_marks(table.domain["Prediction"], format=predictions.PREDICTIONS_FORMAT + 1)
    with pytest.raises(InputError, match="newer"):
        predictions.read_predictions(table)
