"""What earlier releases saved still opens, with the same calls. tools/make_fixtures.py made it."""

import json
import pickle
import pickletools
import subprocess
import sys
from ast import literal_eval
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.quorum import (
    CommitteeClassifier,
    CommitteeLearner,
    InputError,
    classify,
    persistence,
    score_report,
)
from orangecontrib.quorum.data.marks import add_marks
from orangecontrib.quorum.predictions import table as predictions
from orangecontrib.quorum.predictions.decision import Refusal
from orangecontrib.quorum.predictions.predictions import PredictionKind
from orangecontrib.quorum.saved import models
from orangecontrib.quorum.widgets.base import QuorumWidget
from tests.reading import report_of, settings_of
from tests.tables import six_one_three
from tools.canvas import Canvas

SAVED = Path(__file__).parent / "saved"
WIDGETS = {"format-1": 10, "format-2": 14, "format-3": 14, "rare-outcome": 5, "lesson": 1}


def folders_with(name):
    return sorted(path.parent for path in SAVED.rglob(name))


def each_folder_with(name):
    return pytest.mark.parametrize(
        "folder", folders_with(name), ids=lambda path: path.relative_to(SAVED).as_posix()
    )


each_format = each_folder_with("other-calls.json")
each_rare_outcome = each_folder_with("threshold-committee.pkcls")


def opened(path):
    return pickle.loads(path.read_bytes())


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
    files = sorted(folder.glob("*calls.json"))
    return {name: calls for file in files for name, calls in json.loads(file.read_text()).items()}


@pytest.mark.parametrize(
    ("folder", "name"),
    [(folder, name) for folder in folders_with("calls.json") for name in calls_in(folder)],
)
def test_models_open_in_a_new_process_and_can_be_saved_again(folder, name):
    printed = subprocess.check_output([sys.executable, "-c", COLD, folder, name], text=True)
    assert printed.split() == [calls_in(folder)[name]] * 2


def test_a_saved_model_holds_one_name_of_ours():
    folder = SAVED / f"format-{models.FORMAT}"
    for path in (*folder.rglob("*.pkcls"), folder / "estimator.pickle"):
        saved = pickle.dumps(opened(path))
        texts = {text for _, text, _ in pickletools.genops(saved) if isinstance(text, str)}
        assert {text for text in texts if "orangecontrib" in text} == {persistence.__name__}


class Subclass(CommitteeClassifier):
    pass


def test_a_users_subclass_keeps_its_class(iris):
    model = Subclass(3).fit(iris.X, iris.Y)
    again = pickle.loads(pickle.dumps(model))
    assert type(again) is Subclass
    assert (again.call(iris.X) == model.call(iris.X)).all()


@each_format
def test_predictions(folder):
    votes = predictions.read_predictions(Table(str(folder / "predictions.tab"))).votes
    assert digits(votes.calls % 4) == json.loads((folder / "calls.json").read_text())["networks"]
    assert votes.vetoes.any()


@each_rare_outcome
def test_predictions_of_a_rare_outcome_keep_their_calls_risks_and_rule(folder):
    for name, calls in calls_in(folder).items():
        saved = Table(str(folder / f"{name}.tab"))
        anew = classify(opened(folder / f"{name}.pkcls"), Table(str(folder / "data.tab")))
        before, now = (predictions.read_predictions(each).votes for each in (saved, anew))
        assert digits(before.calls % 3) == calls, name
        assert before.error_target == now.error_target
        np.testing.assert_array_equal(before.refusals, now.refusals, name)
        np.testing.assert_allclose(before.mean_outputs, now.mean_outputs, atol=1e-4)
        np.testing.assert_allclose(
            *(each.get_column("Probability of C2") for each in (saved, anew)), atol=1e-4
        )
        # The slider of Classification Plot counts the saved votes again.
        np.testing.assert_array_equal(before.requiring(1).calls, now.requiring(1).calls, name)


@each_rare_outcome
@pytest.mark.parametrize("name", ["threshold-committee", "threshold-logistic"])
def test_a_saved_threshold_is_what_moves_the_calls(folder, name):
    model, data = opened(folder / f"{name}.pkcls"), Table(str(folder / "data.tab"))
    assert model.threshold.positive == 1 and 0 < model.threshold.risk < 0.5
    model.threshold = None
    assert digits(classify(model, data).get_column("Prediction")) != calls_in(folder)[name]


@each_rare_outcome
def test_saved_balanced_models_keep_their_true_risks_and_targets(folder):
    committee = opened(folder / "balanced-per-class.pkcls").committee
    assert committee.calibration.offsets.any() and committee.calibration.floors.all()
    assert sorted(committee.calibration.class_samples) == [40, 120]
    votes = predictions.read_predictions(Table(str(folder / "balanced-per-class.tab"))).votes
    assert votes.error_target == (0.05, True) and Refusal.LOW_CONFIDENCE in votes.refusals
    assert opened(folder / "balanced-logistic.pkcls").unbalanced is not None


COLD_NUMBER = """
import pickle, sys
from pathlib import Path
model = pickle.loads(Path(sys.argv[1], "model.pkcls").read_bytes())

from Orange.data import Table
data = Table(str(Path(sys.argv[1], "data.tab")))
print([each(data).tolist() for each in (model, pickle.loads(pickle.dumps(model)))])
"""


@each_folder_with("numbers.json")
def test_a_model_of_a_number_and_its_predictions(folder):
    numbers = json.loads((folder / "numbers.json").read_text())
    printed = subprocess.check_output([sys.executable, "-c", COLD_NUMBER, folder], text=True)
    np.testing.assert_allclose(literal_eval(printed), [numbers["model"]] * 2)
    table = Table(str(folder / "predictions.tab"))
    read = predictions.read_numbers(table)
    np.testing.assert_allclose(read.values, numbers["cross-validated"])
    assert read.kind is PredictionKind.held_out and len(set(table.get_column("Fold"))) == 3
    assert score_report(table)["r2"].value == pytest.approx(numbers["r2"])


@each_folder_with("workflow.ows")
def test_workflow(folder):
    stored = ElementTree.parse(folder / "workflow.ows").iter("properties")
    with Canvas(folder / "workflow.ows") as canvas:
        canvas.settle()
        assert not canvas.messages("Error")
        assert len({widget.name for _, widget in canvas.widgets}) == WIDGETS[folder.name]
        for (_, widget), properties in zip(canvas.widgets, stored, strict=True):
            before, now = literal_eval(properties.text), settings_of(widget)
            if widget.name == "Lesson Guide" and before["__version__"] < 3:
                before["tally"] = {before["step"]: before["tally"]}  # now one for each step
            for key in before.keys() - {"savedWidgetGeometry", "selection_key", "__version__"}:
                assert now[key] == before[key], key
            sent = canvas.outputs(widget).values()
            assert not sent or any(value is not None for value in sent), widget.name


def test_a_students_saved_work_reaches_the_report():
    with Canvas(SAVED / "format-3" / "lesson" / "workflow.ows") as canvas:
        ((_, guide),) = canvas.widgets
        assert guide.found.text() == "Closer" and guide.lesson.next == "overfitting"
        assert guide.lesson.steps[0].do == "Shuffle.\nShuffle again."
        report = report_of(guide)
        assert all(each in report for each in ("Student 7", "40% to 60%", "40%, 60%", "48%, 52%"))
        assert "Half." in report and "Less luck." not in report


def test_a_saved_error_target_stays_over_all_samples():
    with Canvas(SAVED / "format-2" / "workflow.ows") as canvas:
        assert canvas.out(canvas["Committee"], "Learner").safeguards.error_target == (0.2, False)


@each_rare_outcome
def test_a_saved_threshold_and_target_for_each_class_reach_the_report(folder):
    with Canvas(folder / "workflow.ows") as canvas:
        assert canvas.out(canvas["Committee"], "Learner").safeguards.error_target == (0.2, True)
        assert canvas.out(canvas["Threshold in CV"], "Model").threshold.risk == pytest.approx(0.2)
        assert len(canvas.out(canvas["Score Report"], "Scores"))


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
