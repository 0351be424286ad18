from html import unescape

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QImage, QPalette
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication

from orangecontrib.quorum import CommitteeLearner, classify, cross_validate
from orangecontrib.quorum.widgets.views.theme import GREEN, RED
from tests.reading import choose, report_of, settings_of
from tests.tables import blobs, calls, six_one_three, table_of, voted

PLOT = "Classification Plot"


@pytest.fixture
def plot(canvas):
    widget = canvas.feed(canvas.add(PLOT), {"Predictions": six_one_three()})
    widget.show()
    widget.resize(1000, 640)
    QTest.qWait(20)
    return widget


def cell_rect(view, row, column):
    return view.visualRect(view.model().index(row, column))


def click(view, row, column=0, modifier=Qt.NoModifier):
    QTest.mouseClick(
        view.viewport(), Qt.LeftButton, modifier, cell_rect(view, row, column).center()
    )


def colours(view, row):
    view.scrollTo(view.model().index(row, 0))

    def look(box):
        image = view.viewport().grab(box).toImage()
        edge = round(6 * image.devicePixelRatio())
        line = [image.pixelColor(x, edge) for x in range(edge, image.width() - edge)]
        green, red = (line.count(colour) > len(line) / 5 for colour in (GREEN, RED))
        if green or red:
            return "striped" if green and red else "green" if green else "red"
        usual = max(line, key=line.count)
        return "pale" if usual.green() > usual.red() + 5 else "grey"

    return [look(cell_rect(view, row, column)) for column in (0, 1)]


@pytest.mark.parametrize("dark", [False, True])
def test_boxes_are_painted_by_the_rules(plot, dark):
    if dark:
        plot.view.setPalette(QPalette(QColor("#303030"), QColor("#202020")))
    assert colours(plot.view, 0) == ["green", "grey"]  # right
    assert colours(plot.view, 6) == ["striped", "red"]  # wrong
    assert colours(plot.view, 7) == ["red", "grey"]  # refused
    assert colours(plot.view, 10) == ["pale", "grey"]  # called, truth unknown
    assert colours(plot.view, 11) == ["grey", "grey"]  # refused, truth unknown
    choose(plot.truth_choice, "(nothing)")
    assert colours(plot.view, 6) == ["pale", "grey"]


@pytest.fixture
def large_font(canvas):
    usual, large = QApplication.font(), QApplication.font()
    large.setPointSize(20)
    QApplication.setFont(large)
    yield
    QApplication.setFont(usual)


def test_in_a_large_font_two_classes_stay_in_view_and_text_returns_with_room(large_font, plot):
    view = plot.view
    assert cell_rect(view, 0, 1).right() < view.viewport().width()
    assert view.grid.width() < view.grid.wanted_width
    plot.resize(3000, 640)
    QTest.qWait(20)
    assert view.grid.width() == view.grid.wanted_width
    assert view.verticalHeader().width() == view.grid.corner.width()


def test_the_slider_changes_the_calls_and_sends_them_on(canvas, plot):
    plot.slider.setValue(6)
    assert "9 right, 1 wrong, 0 refused" in plot.sample_votes.summary()
    assert calls(canvas.out(plot, "Predictions")).count("Unknown") == 1
    assert calls(plot.data).count("Unknown") == 4


def test_a_drag_of_the_slider_sends_the_calls_where_it_ends(canvas, plot):
    for votes in (10, 9, 8, 7, 6):
        plot.slider.setValue(votes)
    assert calls(canvas.out(plot, "Predictions")).count("Unknown") == 1


def test_a_click_on_the_curve_sets_the_votes(plot):
    QTest.qWait(50)
    point = plot.curve.points.points()[-1].pos()
    place = plot.curve.mapFromScene(plot.curve.getViewBox().mapViewToScene(point))
    QTest.mouseClick(plot.curve.viewport(), Qt.LeftButton, Qt.NoModifier, place)
    assert plot.slider.value() == 10


def test_sorting_and_filters(plot):
    choose(plot.order_choice, "Errors first")
    assert plot.view.grid.order[:2].tolist() == [6, 7]
    choose(plot.order_choice, "Agreement, lowest first")
    assert plot.view.grid.order[0] == 11
    choose(plot.order_choice, "Class")
    assert plot.view.grid.order[-5:].tolist() == [6, 4, 5, 10, 11]
    plot.controls.only_wrong.click()
    assert plot.view.grid.order.tolist() == [6]
    plot.controls.only_refused.click()
    assert plot.view.grid.rows == 5


def test_selection_follows_the_samples_and_is_saved(canvas, plot):
    choose(plot.order_choice, "Errors first")
    click(plot.view, 0)
    click(plot.view, 2, 1, Qt.ShiftModifier)
    click(plot.view, 1, 0, Qt.ControlModifier)
    plot.slider.setValue(9)
    assert canvas.out(plot, "Selected Data").X[:, 0].tolist() == [6, 8]
    assert canvas.out(plot, "Data").get_column("Selected").sum() == 2
    reopened = canvas.feed(canvas.add(PLOT, **settings_of(plot)), {"Predictions": six_one_three()})
    assert canvas.out(reopened, "Selected Data").X[:, 0].tolist() == [6, 8]
    assert reopened.slider.value() == 9
    canvas.send(reopened, "Predictions", six_one_three()[::-1])
    assert canvas.out(reopened, "Selected Data") is None


def test_keyboard_selection(canvas, plot):
    click(plot.view, 3)
    QTest.keyClick(plot.view, Qt.Key_Down, Qt.ShiftModifier)
    assert canvas.out(plot, "Selected Data").X[:, 0].tolist() == [3, 4]
    QTest.keyClick(plot.view, Qt.Key_A, Qt.ControlModifier)
    assert len(canvas.out(plot, "Selected Data")) == 12


def test_tooltips_give_votes_and_reason_and_keep_text_as_typed(canvas):
    table = voted([[6, 4]], [0], classes=("=1+1", "<i>"), samples=["<b>x</b>"])
    plot = canvas.feed(canvas.add(PLOT), {"Predictions": table})
    tip = plot.view.model().index(0, 0).data(Qt.ToolTipRole)
    for text in ("&lt;b&gt;x&lt;/b&gt;", "=1+1: 6 of 10 votes", "&lt;i&gt;: 4", "7 votes required"):
        assert text in tip


def test_unfamiliar_samples_stay_refused_at_any_threshold(canvas, iris):
    table = classify(CommitteeLearner(novelty=0.05)(iris[50:]), iris[:3])
    plot = canvas.feed(canvas.add(PLOT), {"Predictions": table})
    plot.slider.setValue(1)
    assert calls(canvas.out(plot, "Predictions")) == ["Unknown"] * 3
    assert "unlike the training data" in plot.view.grid.describe(0, 0)


def test_a_truth_column_of_another_name_can_be_chosen(canvas):
    X, y = blobs()
    test = table_of(X, y, target="verified")
    test = test.transform(type(test.domain)(test.domain.attributes, None, [test.domain.class_var]))
    plot = canvas.feed(
        canvas.add(PLOT), {"Predictions": classify(CommitteeLearner()(table_of(X, y)), test)}
    )
    assert "60 with unknown truth" in plot.sample_votes.summary()
    choose(plot.truth_choice, "verified")
    assert "60 with known truth" in plot.sample_votes.summary()


@pytest.mark.parametrize("name", [PLOT, "Unknown-Aware Confusion Matrix"])
def test_each_view_says_which_kind_of_prediction_it_shows(canvas, iris, name):
    widget, learner = canvas.add(name), CommitteeLearner(3)
    port = widget.get_signals("inputs")[0].name
    for table, words in (
        (classify(learner(iris), iris), "own training rows"),
        (cross_validate(learner, iris, 3), "Cross-validated"),
    ):
        canvas.send(widget, port, table)
        assert words in unescape(report_of(widget))


def test_pictures_cover_all_rows_up_to_the_limit(canvas, plot, tmp_path):
    heights = []
    for rows in (300, 1000, 1500):
        canvas.send(plot, "Predictions", voted([[10, 0]] * rows, [0] * rows))
        plot.graph_writers[0].write(str(tmp_path / "p.png"), plot.picture)
        picture, grid = QImage(str(tmp_path / "p.png")), plot.view.grid
        assert not picture.isNull()
        scale = picture.width() / (plot.picture.itemsBoundingRect().width() + 16)
        heights.append(picture.height() / scale / grid.cell.height())
    np.testing.assert_allclose(heights, [300, 1000, 1000], atol=12)
    assert "first 1,000 of 1,500" in plot.drawings()[1].text


def test_svg_pdf_and_report(canvas, plot, tmp_path):
    canvas.send(plot, "Predictions", voted([[6, 4]], [0], samples=["<b>x</b>"]))
    for writer in plot.graph_writers[1:]:
        writer.write(str(tmp_path / f"p{writer.EXTENSIONS[0]}"), plot.picture)
    assert "&lt;b&gt;x&lt;/b&gt;" in (tmp_path / "p.svg").read_text("utf-8")
    assert (tmp_path / "p.pdf").read_bytes().startswith(b"%PDF")
    assert "data:image/png" in report_of(plot)


def test_predictions_still_drive_the_plot_after_stock_widgets(canvas):
    sampler, rows, plot = canvas.add("Data Sampler"), canvas.add("Select Rows"), canvas.add(PLOT)
    canvas.link(sampler, "Data Sample", rows, "Data")
    canvas.link(rows, "Matching Data", plot, "Predictions")
    canvas.send(sampler, "Data", six_one_three())
    assert plot.view.grid.rows == 9


def test_with_the_model_a_clicked_sample_shows_its_columns(canvas, iris):
    model = CommitteeLearner()(iris[::2])
    inputs = {"Predictions": classify(model, iris[1::2]), "Model": model}
    plot = canvas.feed(canvas.add(PLOT), inputs)
    plot.show()
    click(plot.view, 0)
    (title, columns), _ = plot.pushes.stack.drawings[0].sides
    assert title == "1: towards Iris-setosa"
    assert columns[0][0].startswith("petal")
    canvas.send(plot, "Model", CommitteeLearner(3)(iris))
    assert "did not make these predictions" in plot.pushes.stack.drawings[0].text
