"""From several learners to a methods paragraph and figures."""

import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtGui import QColor, QFontInfo, QImage, QPalette
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.classification import KNNLearner, LogisticRegressionLearner, MajorityLearner
from Orange.preprocess import Impute, PreprocessorList
from pyqtgraph.functions import ndarray_from_qimage

from orangecontrib.quorum import CommitteeLearner, SelectFeatures, make_noise
from orangecontrib.quorum.scores.confusion import Confusion
from orangecontrib.quorum.widgets.views.drawing import round_values
from tests.reading import choose, report_of, said
from tests.tables import calls, voted

MATRIX = "Unknown-Aware Confusion Matrix"
SIGNAL = make_noise(60, 20, informative=4)


def comparing(canvas, data=SIGNAL, **settings):
    widget = canvas.add("Cross-Validate", folds=3, **settings)
    for slot, learner in enumerate([MajorityLearner(), CommitteeLearner(), KNNLearner(7)]):
        canvas.send(widget, "Learner", learner, slot=slot)
    recipe = PreprocessorList([Impute(), SelectFeatures(4)])
    return canvas.feed(widget, {"Data": data, "Preprocessor": recipe})


def test_a_click_sends_that_learners_predictions_without_training_again(canvas):
    widget = comparing(canvas)
    study = widget.result.study
    assert widget.result.chosen == widget.result.standings.best != 0
    QTest.mouseClick(widget.plot, Qt.LeftButton, pos=QPoint(30, 5))
    assert len(set(calls(canvas.out(widget, "Predictions")))) == 1
    choose(widget.score_choice, "Sensitivity")
    choose(widget.class_choice, "C2")
    assert canvas.out(widget, "Scores").domain[0].name == "Sensitivity for C2"
    assert widget.result.study is study


def test_the_results_hold_all_learners_with_their_refusals(canvas):
    widget = comparing(canvas, make_noise(60, 20))
    results = canvas.out(widget, "Evaluation Results")
    assert results.predicted.shape == (3, 60)
    matrix = canvas.feed(canvas.add(MATRIX, learner_index=1), {"Evaluation Results": results})
    assert matrix.grid.confusion.refused == widget.result.study.results[1].held_out.refused
    assert matrix.grid.confusion.refused.part > 0


def test_the_methods_paragraph_is_true_to_what_ran(canvas):
    widget = comparing(canvas, make_noise(60, 20, rows_per_patient=3), seed=7)
    widget.copy_methods()
    text = QApplication.clipboard().text()
    for fact in (
        "3 classifiers",
        "60 samples (30 C1, 30 C2) with 20 features",
        "stratified 3-fold cross-validation, repeated 3 times (seed 7)",
        "20 groups of 'patient'",
        "Select 4 features (ANOVA) (fitted in each member)",
        "neighbours 7",
        "corrected for that selection",
        "scikit-learn ",
    ):
        assert fact in text
    assert "neighbours 7" in report_of(widget)


def test_a_leak_leaves_no_verdict_and_no_score_to_copy(canvas):
    widget = comparing(canvas, SelectFeatures(10)(SIGNAL))
    assert "NO SCORE CAN BE REPORTED" in widget.methods.text()
    assert "%" not in widget.methods.text()
    assert dict(widget.scores())["Verdict"].startswith("There is no verdict")


def test_choose_in_cv_shows_optimistic_scores_and_cross_validate_each_pick(canvas):
    chooser = canvas.add("Choose in CV", feature_counts="2, 4", parameter_1="C", values_1="1e-9 1")
    canvas.feed(chooser, {"Learner": LogisticRegressionLearner(), "Data": SIGNAL})
    header, best, *others = chooser.listing.rows
    assert "optimistic" in header[1] and len(others) == 3
    assert canvas.out(chooser, "Model").choice == best[0]
    outer = canvas.feed(canvas.add("Cross-Validate", folds=3), {"Data": SIGNAL})
    canvas.link(chooser, "Learner", outer, "Learner")
    canvas.settle()
    assert "Fold 3 picked" in report_of(outer)
    assert "features in [2, 4] and C in [1e-09, 1]" in outer.methods.text()
    assert "ANOVA" in outer.methods.text()
    chooser.values_1 = "1,5, 2"
    chooser.settings_changed()
    assert "two ways" in said(chooser)


def test_reports_downstream_name_the_pipeline(canvas):
    committee = canvas.add("Committee", limit_errors=True, max_error=10)
    canvas.feed(committee, {"Data": SIGNAL, "Preprocessor": SelectFeatures(3)})
    inputs = {"Model": canvas.out(committee, "Model"), "Data": make_noise(30, 20, informative=4)}
    classifier = canvas.feed(canvas.add("Classify"), inputs)
    table = canvas.out(classifier, "Predictions")
    plot = canvas.feed(canvas.add("Classification Plot"), {"Predictions": table})
    for widget in (committee, classifier, plot, canvas.feed(canvas.add(MATRIX), {"Data": table})):
        for fact in ("Select 3 features", "seed 0", "error target of 10%", "Orange3 "):
            assert fact in report_of(widget), (widget.name, fact)
    for fact in ("C1 (30 rows)", "Median", "Held-out", "another laboratory"):
        assert fact in report_of(committee)


@pytest.mark.parametrize("name", ["Cross-Validate", "Overfitting Curves"])
def test_pictures_are_fit_for_print_in_a_dark_theme(canvas, name, tmp_path):
    def saved(theme):
        widget = canvas.add(name)
        widget.setPalette(QPalette(QColor(theme)))
        canvas.feed(widget, {"Data": SIGNAL, "Learner": CommitteeLearner(3)})
        widget.graph_writers[0].write(str(tmp_path / "figure.png"), widget.picture)
        return QImage(str(tmp_path / "figure.png"))

    picture = saved("#202020")
    assert picture == saved("#f0f0f0")
    assert round(picture.dotsPerMeterX() * 0.0254) == 300 and picture.width() > 1200
    lightness = ndarray_from_qimage(picture)[:, :, :3].mean(axis=2)
    assert (lightness[:, [0, -1]] == 255).all() and np.median(lightness) == 255
    # Without a screen, Qt on Windows finds no font, and then only the lines are drawn.
    has_font = bool(QFontInfo(QApplication.font()).family())
    assert lightness.min() < (100 if has_font else 150)


class TestMatrix:
    # 9 of 10 positives are found, and 5 of 100 negatives are called positive.
    TRUTH, CALLS = np.repeat([1, 1, 0, 0], [9, 1, 5, 95]), np.repeat([1, 0, 1, 0], [9, 1, 5, 95])

    def test_figures(self):
        matrix = Confusion.count(("no", "yes"), self.TRUTH, self.CALLS)
        assert matrix.balanced_accuracy == pytest.approx(0.925)
        recall = matrix.class_interval(1, of_precision=False)
        assert (recall.low, recall.high) == pytest.approx((0.596, 0.982), abs=0.001)
        assert matrix.class_interval(1, of_precision=True).samples == 14
        share = matrix.predictive_value(1, 0.01)
        assert share.low < share.value == pytest.approx(0.009 / (0.009 + 0.0495))
        assert share.value < share.high

    def test_the_widget_shows_them_at_the_users_prevalence(self, canvas):
        table = voted(np.eye(2, dtype=int)[self.CALLS] * 10, self.TRUTH)
        matrix = canvas.feed(canvas.add(MATRIX), {"Data": table})
        matrix.controls.prevalence.setValue(1)
        assert dict(matrix.scores())["Positive predictive value at 1%"].startswith("15.4%")
        assert matrix.grid.as_rows()[2][-1] == "60% to 98%"


def test_an_axis_has_a_few_round_values_between_its_ends():
    random = np.random.default_rng(0)
    for scale in 10.0 ** random.uniform(-6, 9, 200):
        low, high = np.sort(random.standard_normal(2)) * scale
        values = round_values(low, high)
        assert 2 <= len(values) <= 8 and low <= values[0] and values[-1] <= high
        assert f"{values[1] - values[0]:.2e}"[:4] in ("1.00", "2.00", "5.00")
    assert round_values(0.4, 0.7) == pytest.approx([0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7])
