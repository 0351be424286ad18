import re

import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.preprocess import Discretize, Normalize
from pyqtgraph import BarGraphItem

from orangecontrib.quorum import (
    BalanceClasses,
    CommitteeLearner,
    SelectFeatures,
    confusion_matrix,
    load_dataset,
    make_noise,
)
from tests.reading import choose, report_of, said, settings_of
from tools.canvas import Canvas
from tools.simulated import patients, resampled_answers, walks, with_column


def steps(canvas, widget):
    return [type(step) for step in canvas.out(widget, "Learner").preprocessors]


def test_preprocess_in_cv_shows_and_keeps_its_order(canvas):
    def connected(**settings):
        widget = canvas.feed(canvas.add("Preprocess in CV", **settings), {"Learner": KNNLearner()})
        for slot, step in enumerate((Normalize(), SelectFeatures(2), Discretize())):
            canvas.send(widget, "Preprocessor", step, slot=slot)
        return widget

    widget = connected(balancing="oversample")
    assert steps(canvas, widget) == [Normalize, SelectFeatures, Discretize, BalanceClasses]
    widget.step_list.setCurrentRow(1)
    widget.move_step(-1)
    assert widget.step_list.item(0).text() == "1. Select 2 features"
    assert steps(canvas, connected(**settings_of(widget))) == [
        SelectFeatures,
        Normalize,
        Discretize,
        BalanceClasses,
    ]
    canvas.cut(widget, "Preprocessor", slot=0)
    assert steps(canvas, widget) == [SelectFeatures, Discretize, BalanceClasses]
    assert "Oversample" in report_of(widget)


def test_select_features(canvas):
    widget = canvas.feed(canvas.add("Select Features", k=5), {"Data": load_dataset("khan-train")})
    outputs = canvas.outputs(widget)
    kept = [feature.name for feature in outputs["Reduced Data"].domain.attributes]
    assert (
        kept
        == outputs["Scores"].metas[:5, 0].tolist()
        == [row[0] for row in widget.listing.rows[1:]]
    )
    assert len(outputs["Scores"]) == 2308
    widget.controls.choose_k.click()
    assert canvas.out(widget, "Preprocessor").counts == [2, 10, 50]
    widget.candidates = "2, ten"
    widget.settings_changed()
    assert set(canvas.outputs(widget).values()) == {None}
    assert "'2, ten'" in said(widget)


@pytest.mark.parametrize(
    "name", ["Committee", "Cross-Validate", "Leakage Check", "Overfitting Curves"]
)
def test_measuring_on_reduced_data_is_warned_about(canvas, iris, name):
    selector, widget = canvas.add("Select Features", k=2), canvas.add(name, permutations=1)
    canvas.link(selector, "Reduced Data", widget, "Data")
    canvas.send(
        widget, "Learner", KNNLearner() if name != "Overfitting Curves" else CommitteeLearner(3)
    )
    canvas.send(selector, "Data", iris)
    assert "chose columns by the class of 150 of the 150 tested rows" in said(widget, "Warning")


def test_cross_validate_by_patient(canvas, iris):
    widget = canvas.feed(
        canvas.add("Cross-Validate"),
        {"Data": make_noise(48, 30, rows_per_patient=4), "Learner": KNNLearner(1)},
    )
    choose(widget.group_choice, "patient")
    assert not np.ptp(
        canvas.out(widget, "Predictions").get_column("Fold").reshape(12, 4), axis=1
    ).any()
    assert "patient" in report_of(widget)
    canvas.send(widget, "Data", iris)
    assert "no column 'patient'" in said(widget)
    choose(widget.group_choice, "None")
    assert len(canvas.out(widget, "Predictions")) == 150


def test_both_outputs_of_cross_validate_give_the_same_matrix(canvas):
    widget, matrix = (
        canvas.add("Cross-Validate", folds=3),
        canvas.add("Unknown-Aware Confusion Matrix"),
    )
    canvas.link(widget, "Evaluation Results", matrix, "Evaluation Results")
    canvas.feed(widget, {"Data": make_noise(60, 5), "Learner": CommitteeLearner(novelty=0.2)})
    np.testing.assert_array_equal(
        matrix.grid.confusion.counts, confusion_matrix(canvas.out(widget, "Predictions")).counts
    )


def test_leakage_check_fills_in_and_reports(canvas, monkeypatch, tmp_path):
    monkeypatch.setattr("orangecontrib.quorum.widgets.base.REDRAW_SECONDS", 0)
    widget, drawn = canvas.add("Leakage Check", permutations=5, folds=3), []
    extend, chart = widget.chart.extend, widget.chart

    def bars():
        items = [each for each in chart.getPlotItem().items if isinstance(each, BarGraphItem)]
        return [(list(each.opts["x0"]), list(each.opts["height"])) for each in items]

    def watched(result):
        extend(result)
        drawn.append(bars())

    chart.extend = watched
    canvas.feed(
        widget,
        {
            "Data": make_noise(30, 500),
            "Learner": LogisticRegressionLearner(),
            "Preprocessor": SelectFeatures(5),
        },
    )
    assert [[sum(heights) for _, heights in each] for each in drawn] == [[n, n] for n in range(6)]
    assert drawn[-1] == bars()  # the finished chart is drawn anew
    assert len(canvas.out(widget, "Scores")) == 12
    assert "The leak adds" in report_of(widget)
    widget.show()
    widget.resize(900, 1)
    canvas.wait_for(lambda: 100 < chart.getViewBox().height() < 200)
    assert_saves_images(widget, tmp_path)


def test_overfitting_curves_on_every_axis(canvas, iris, tmp_path):
    widget = canvas.feed(
        canvas.add("Overfitting Curves"),
        {"Data": iris, "Learner": CommitteeLearner(3, max_iter=10)},
    )
    for index in range(widget.axis_choice.count()):
        choose(widget.axis_choice, axis := widget.axis_choice.itemText(index))
        assert canvas.out(widget, "Curves").domain[0].name == axis
        assert ("more samples" if axis == "Training rows" else "optimistic") in report_of(widget)
    assert_saves_images(widget, tmp_path)


def assert_saves_images(widget, folder):
    widget.show()
    for writer in widget.graph_writers:
        path = folder / f"chart{writer.EXTENSIONS[0]}"
        writer.write(str(path), getattr(widget, widget.graph_name))
        assert path.stat().st_size > 2000


@pytest.mark.parametrize(
    "name", ["Committee", "Cross-Validate", "Leakage Check", "Overfitting Curves"]
)
def test_group_by_starts_at_automatic_and_none_shows_both_scores(canvas, name):
    data = with_column(patients(), "batch", np.arange(120.0) % 2, "numbers", feature=True)
    learner = {} if name == "Committee" else {"Learner": CommitteeLearner(3, max_iter=20)}
    widget = canvas.feed(canvas.add(name, permutations=1, folds=3), {"Data": data, **learner})
    assert widget.group_choice.currentText() == "Automatic: patient"
    assert "Grouped by 'patient'" in said(widget, "Information")
    assert widget.group_choice.findText("batch") > 0 < widget.order_choice.findText("x7")
    choose(widget.group_choice, "None")
    canvas.settle()
    assert re.search(r"% grouped by 'patient', against \d+", said(widget, "Warning"))
    assert canvas.add(name, **settings_of(widget)).group_choice.currentText() == "None"


def test_order_by_and_equal_rows(canvas):
    widget = canvas.feed(canvas.add("Cross-Validate"), {"Data": walks(), "Learner": KNNLearner(1)})
    assert widget.order_choice.currentText() == "Automatic: when"
    assert len(canvas.out(widget, "Predictions")) <= 300
    canvas.send(widget, "Data", resampled_answers())
    assert "Held-out, with equal rows as different samples" in dict(widget.scores())
    choose(widget.equal_choice, "Different samples")
    assert confusion_matrix(canvas.out(widget, "Predictions")).accuracy > 0.85


def test_a_bug_is_called_ours(monkeypatch, iris):
    monkeypatch.setattr("orangecontrib.quorum.committee.network.training.minimise", None)
    with pytest.raises(TypeError), Canvas() as canvas:
        text = said(canvas.feed(canvas.add("Committee"), {"Data": iris}))
    assert "a fault in Quorum, not in your data" in text
