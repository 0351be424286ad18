import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.classification import LogisticRegressionLearner, RandomForestLearner
from Orange.evaluation import CA, CrossValidation
from Orange.regression import MeanLearner

from orangecontrib.quorum import CommitteeLearner, classify, confusion_matrix, make_noise
from orangecontrib.quorum.widgets.views.grid import HEADER
from tests.reading import choose, report_of, said, settings_of
from tests.tables import six_one_three, table_of, voted
from tests.widgets.test_plot import click

MATRIX = "Unknown-Aware Confusion Matrix"


@pytest.fixture
def matrix(canvas):
    widget = canvas.feed(canvas.add(MATRIX), {"Data": six_one_three()})
    widget.show()
    widget.resize(1000, 640)
    QTest.qWait(20)
    return widget


def tick(header, section):
    middle = header.sectionViewportPosition(section) + 12
    place = QPoint(middle, 12) if header.orientation() == Qt.Horizontal else QPoint(12, middle)
    QTest.mouseClick(header.viewport(), Qt.LeftButton, Qt.NoModifier, place)


def test_figures_show_their_numerators_and_denominators(matrix):
    assert dict(matrix.scores()) == {
        "Accuracy": "60% (6 of 10)",
        "Error": "40% (4 of 10): 1 wrong, 3 refused",
        "Accuracy, 95% interval": "31% to 83%",
        "Coverage": "70% (7 of 10)",
        "Majority baseline": "70% (7 of 10)",
        "Accuracy when called": "85.7% (6 of 7)",
        "Balanced accuracy": "61.9%",
        "Unknown or untrained, refused": "50% (1 of 2)",
    }


def test_ticks_and_selection_work_and_are_saved(canvas, matrix):
    tick(matrix.view.horizontalHeader(), 2)
    assert matrix.scores()[0][1] == "85.7% (6 of 7)"
    tick(matrix.view.verticalHeader(), 2)
    click(matrix.view, 1, 0)
    reopened = canvas.feed(canvas.add(MATRIX, **settings_of(matrix)), {"Data": six_one_three()})
    for widget in (matrix, reopened):
        assert widget.scores()[0][1] == "75% (6 of 8)"
        assert canvas.out(widget, "Selected Data").X[:, 0].tolist() == [6]


@pytest.mark.parametrize(
    ("kind", "rows"), [("correct", 6), ("wrong", 1), ("refused", 3), ("none", 0)]
)
def test_select_buttons(canvas, matrix, kind, rows):
    matrix.select(kind)
    outputs = canvas.outputs(matrix)
    assert (
        len(outputs["Selected Data"] or ()) == outputs["Data"].get_column("Selected").sum() == rows
    )
    assert outputs["Counts"].get_column("Count").sum() == 12


def test_shares_of_observed(canvas):
    counts = [[3, 0, 0]] * 3 + [[0, 3, 0]] * 9 + [[3, 0, 0], [0, 3, 0]]
    matrix = canvas.feed(canvas.add(MATRIX), {"Data": voted(counts, [0] * 12 + [1] * 2, "abc")})
    choose(matrix.shown_choice, "Shares of observed")
    assert [row[1:3] for row in matrix.grid.as_rows()[1:4]] == [
        ["25%", "75%"],
        ["50%", "50%"],
        ["–", "–"],
    ]
    choose(matrix.shown_choice, "Shares of predicted")
    assert matrix.grid.text(0, 1) == "90%"


def test_nothing_to_count_gives_dashes(canvas, matrix):
    for row in range(2):
        matrix.switch(row, HEADER)
    assert "No ticked cell" in said(matrix, "Information")
    unknown_truth = canvas.feed(canvas.add(MATRIX), {"Data": voted([[3, 0]], [np.nan])})
    assert "Every truth is unknown" in said(unknown_truth, "Information")
    assert matrix.scores()[0][1] == unknown_truth.scores()[0][1] == "–"
    canvas.send(unknown_truth, "Data", voted([[2, 2]], [0]))
    assert dict(unknown_truth.scores())["Accuracy when called"] == "–"


def test_fifty_long_names_scroll_under_fixed_headers(canvas, matrix):
    names = [f"A very long name of a rather rare disease, type {number}" for number in range(50)]
    canvas.send(matrix, "Data", voted(3 * np.eye(50, dtype=int), range(50), names))
    view = matrix.view
    view.scrollTo(view.model().index(49, 49))
    assert view.horizontalScrollBar().value() > 0 < view.verticalScrollBar().value()
    assert view.viewport().width() > 2 * view.grid.cell.width()
    assert view.verticalHeader().width() == view.grid.corner.width()
    assert names[49] in view.model().headerData(49, Qt.Vertical, Qt.ToolTipRole)


def test_copy_and_report_keep_text_as_text(canvas, matrix):
    canvas.send(matrix, "Data", voted([[0, 3]], [1], ("b", "=1+1")))
    matrix.copy_text()
    assert QApplication.clipboard().text().splitlines()[2].split("\t")[:3] == ["'=1+1", "0", "1"]
    assert "100% (1 of 1)" in report_of(matrix)


def test_any_two_columns_can_be_compared(canvas, matrix, iris):
    twice = classify(LogisticRegressionLearner()(iris), classify(CommitteeLearner()(iris), iris))
    canvas.send(matrix, "Data", twice)
    choose(matrix.observed_choice, "Prediction")
    canvas.settle()
    assert "Observed: Prediction. Predicted: Prediction (1)." in report_of(matrix)


NOISY = make_noise(90, 6, classes=3, informative=2)


def vote_counts(learner):
    """The vote rule, applied by hand to the folds of Test and Score."""
    folds = CrossValidation(k=5, random_state=42).get_indices(NOISY)
    return sum(
        confusion_matrix(classify(learner(NOISY[train]), NOISY[test])).counts
        for train, test in folds
    )


@pytest.mark.parametrize("members", [9, 10])
@pytest.mark.parametrize("rival", [False, True])
def test_test_and_score_shows_the_same_refusals(canvas, members, rival):
    learner, scorer, matrix = (
        CommitteeLearner(members, quorum=0.8, novelty=0.1),
        canvas.add("Test and Score"),
        canvas.add(MATRIX),
    )
    canvas.link(scorer, "Evaluation Results", matrix, "Evaluation Results")
    canvas.feed(scorer, {"Data": NOISY, "Learner": learner})
    if rival:
        canvas.send(scorer, "Learner", LogisticRegressionLearner(), slot=1)
    expected = vote_counts(learner)
    assert expected[:, -1].sum() > 0
    np.testing.assert_array_equal(matrix.grid.confusion.counts, expected)


def test_each_learner_keeps_its_own_calls_until_a_threshold_is_set(canvas):
    learners = [CommitteeLearner(quorum=0.9), LogisticRegressionLearner()]
    results = CrossValidation(k=5, random_state=42, store_data=True)(NOISY, learners)
    matrix = canvas.feed(canvas.add(MATRIX), {"Evaluation Results": results})
    assert not matrix.threshold_spin.isEnabled()
    np.testing.assert_array_equal(matrix.grid.confusion.counts, vote_counts(learners[0]))
    choose(matrix.learner_choice, "logistic regression")
    canvas.settle()
    assert matrix.grid.confusion.accuracy == CA(results)[1]
    matrix.threshold_spin.setValue(50)
    matrix.select("refused")
    assert (
        len(canvas.out(matrix, "Selected Data"))
        == (results.probabilities[1].max(axis=1) < 0.5).sum()
        > 0
    )


def test_stored_models_are_asked_again(canvas, iris):
    """Predictions also stores a model that it cannot score, and the test file lacks a class."""
    model = CommitteeLearner(novelty=0.2)(iris[::2])
    test = table_of(
        iris.X[1::2],
        np.minimum(iris.Y[1::2], 1),
        [v.name for v in iris.domain.attributes],
        list(iris.domain.class_var.values[:2]),
        "iris",
    )
    regressor = MeanLearner()(iris.transform(type(iris.domain)(iris.domain[:3], iris.domain[3])))
    predictions, matrix = canvas.add("Predictions"), canvas.add(MATRIX)
    canvas.link(predictions, "Evaluation Results", matrix, "Evaluation Results")
    canvas.feed(predictions, {"Data": test, "Predictors": regressor})
    canvas.send(predictions, "Predictors", model, slot=1)
    np.testing.assert_array_equal(
        matrix.grid.confusion.counts, confusion_matrix(classify(model, test)).counts
    )


def test_failed_and_regression_results_are_explained(canvas, iris):
    matrix = canvas.add(MATRIX)
    canvas.send(
        matrix, "Evaluation Results", CrossValidation(k=2)(iris[::10], [CommitteeLearner()])
    )
    assert "failed: 10 members need" in said(matrix)
    numeric = iris.transform(type(iris.domain)(iris.domain[:3], iris.domain[3]))
    canvas.send(matrix, "Evaluation Results", CrossValidation(k=2)(numeric, [MeanLearner()]))
    assert "Cross-Validate draws predicted against observed" in said(matrix)


def test_a_forests_results_show_its_own_accuracy(canvas):
    scorer, matrix = canvas.add("Test and Score"), canvas.add(MATRIX)
    canvas.link(scorer, "Evaluation Results", matrix, "Evaluation Results")
    canvas.feed(scorer, {"Data": NOISY, "Learner": RandomForestLearner(random_state=0)})
    assert matrix.grid.confusion.accuracy == CA(canvas.out(scorer, "Evaluation Results"))[0]


def test_votes_that_cannot_be_repeated_are_not_made_up(canvas):
    results = CrossValidation(k=3, store_data=True)(NOISY, [CommitteeLearner(random_state=None)])
    matrix = canvas.feed(canvas.add(MATRIX), {"Evaluation Results": results})
    assert matrix.grid.confusion.accuracy == CA(results)[0]
    assert "Use Cross-Validate" in said(matrix, "Information")
