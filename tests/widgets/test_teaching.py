"""Decision Map, Lesson Guide and the simulated data."""

from itertools import combinations

import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QInputDialog, QPlainTextEdit
from Orange.classification import TreeLearner
from Orange.data import Table
from Orange.evaluation import CrossValidation

from orangecontrib.quorum.core.messages import InputError
from orangecontrib.quorum.data.names import UNKNOWN
from orangecontrib.quorum.datasets.lesson_text import LessonStep, parse_lesson
from orangecontrib.quorum.datasets.simulated import SIMULATIONS, simulate
from orangecontrib.quorum.lessons import find_lesson
from orangecontrib.quorum.predictions.decision import Refusal
from orangecontrib.quorum.runner.application import widget_registry
from orangecontrib.quorum.runner.results import window_picture
from orangecontrib.quorum.saved.lesson_numbers import with_next_lesson_named
from orangecontrib.quorum.studies.decision_map import STOPS
from tests.reading import choose, report_of, said, settings_of
from tools import simulated

MOONS = simulate("moons", 300, 0.1, 0)


def mapped(canvas, data=MOONS, learner=None, **settings):
    return canvas.feed(canvas.add("Decision Map", **settings), {"Data": data, "Learner": learner})


class TestMap:
    @pytest.mark.parametrize("learner", [None, TreeLearner()])
    @pytest.mark.parametrize("shape", ["moons", "rings", "spirals", "blobs"])
    def test_the_colour_under_a_point_is_its_call(self, canvas, shape, learner):
        widget = mapped(canvas, simulate(shape, 300, 0, 0), learner, hidden_units=16, penalty=0.01)
        frame = widget._shown()
        side = round(len(frame.area.top) ** 0.5)
        x, y = (widget.view.plot._places * (side - 1)).round().astype(int).T
        assert np.mean(frame.area.calls.reshape(side, side)[-1 - y, x] == frame.samples.calls) > 0.9
        assert frame.confusions()[1].wrong.value < (0.1 if learner is None else 0.25)

    def test_unknown_and_unfamiliar_regions_and_the_votes_slider(self, canvas):
        widget = mapped(canvas, penalty=0.0)
        history, usual = widget.history, widget._shown().area
        assert usual.refusals[0] == Refusal.UNFAMILIAR and Refusal.TOO_FEW_VOTES in usual.refusals
        widget.sliders["required"].setValue(9)
        assert (widget._shown().area.calls == UNKNOWN).sum() > (usual.calls == UNKNOWN).sum()
        assert widget.history is history and widget.task is None

    def test_play_runs_through_training_and_ends_at_the_trained_committee(self, canvas):
        widget = mapped(canvas)
        trained = widget.scores()
        widget.step_button.click()
        assert widget.frame.iteration == 1 and widget.scores() != trained
        widget._player.setInterval(0)
        widget.play_button.click()
        canvas.wait_for(lambda: widget.play_button.text() == "Play")
        assert widget.frame.iteration == STOPS[-1] and widget.scores() == trained

    def test_the_bar_goes_back_and_the_curves_are_the_errors_there(self, canvas):
        widget = mapped(canvas, penalty=0.0)
        for place, required in ((20, 7), (5, 10), (len(STOPS) - 1, 6)):
            widget.sliders["required"].setValue(required - 1)
            widget.position.setValue(place)
            (curves,), frame = widget.curves.stack.drawings, widget._shown()
            assert (frame.iteration, curves.reached) == (STOPS[place], place)
            confusions = frame.confusions()
            assert curves.errors[place] == pytest.approx([each.errors.value for each in confusions])
            assert frame.wrong.sum() == sum(each.wrong.part for each in confusions)

    def test_rows_and_resample_change_the_split_but_never_tear_a_patient(self, canvas):
        widget = mapped(canvas, simulated.patients(), rows=20)
        first = widget.frame
        widget.resample()
        canvas.settle()
        assert first.rows == 20 and set(widget.frame.drawn_rows) != set(first.drawn_rows)
        for plane in (first.plane, widget.frame.plane):
            assert set(plane.training // 4).isdisjoint(plane.held_out // 4)

    def test_a_dragged_box_selects_and_is_saved(self, canvas):
        widget = mapped(canvas)
        window_picture(widget)
        view, area = widget.view, widget.view.plot.area_in(widget.view.rect())
        QTest.mousePress(view, Qt.LeftButton, pos=area.topLeft())
        QTest.mouseRelease(view, Qt.LeftButton, pos=QPoint(area.center().x(), area.bottom()))
        selected = canvas.out(widget, "Selected Data")
        assert 100 < len(selected) < 200 and selected.X[:, 0].max() < 0.3
        again = mapped(canvas, **settings_of(widget))
        assert (canvas.out(again, "Selected Data").ids == selected.ids).all()

    def test_categories_and_the_same_column_twice(self, canvas):
        widget = mapped(canvas, Table("titanic"))
        assert "data:image/png" in report_of(widget)
        for combo in widget.axis_choices:
            choose(combo, "status")
        canvas.settle()
        assert "two different features" in said(widget)


class TestGuide:
    TEXT = "Title: <b>T</b>\nAsk: Q?\nDo: Open it.\n  Look.\nAnswer: Secret.\n\nDo: Last.\nNext: 2"

    def test_nothing_is_shown_before_a_guess_which_then_stays(self, canvas):
        guide = canvas.add("Lesson Guide", text=self.TEXT)
        assert not guide.go_button.isEnabled() and not guide.do.text()
        QTest.keyClicks(guide.guess, "<i>42</i>\r")
        assert guide.do.text() == "Open it.\nLook." and not guide.guess.isEnabled()
        assert "Secret" not in guide.answer.text() + report_of(guide)
        QTest.keyClicks(guide.found, "41\r")
        QTest.keyClick(guide, Qt.Key_Return)
        again = canvas.add("Lesson Guide", **settings_of(guide))
        assert again.do.text() == "Last." and again.go_button.text() == "Next Lesson"
        again.back_button.click()
        assert (again.guess.text(), again.answer.text()) == ("<i>42</i>", "Secret.")
        report = report_of(again)
        assert "&lt;i&gt;42" in report and "41" in report and "<b>T</b>" not in report

    @pytest.mark.parametrize("names", [["Lesson Data"], ["Randomize", "kNN"]])
    def test_windows_open_clear_of_it_and_of_each_other(self, canvas, names):
        guide, windows = canvas.add("Lesson Guide"), list(map(canvas.add, names))
        guide.show()
        # The test's screen may be too small, so the guide stands just beyond its edge.
        guide.move(guide.screen().availableGeometry().right() + 1, 50)
        for window in windows:
            window.show()
            window.move(guide.x() - 50, 60)
            window.activateWindow()
            canvas.wait_for(lambda window=window: window.x() < guide.x() - 50)
        frames = [each.frameGeometry() for each in windows]
        assert not any(one.intersects(other) for one, other in combinations(frames, 2))
        room = guide.screen().availableGeometry().width()
        assert all(each.right() < guide.x() or each.width() > room for each in frames)

    def test_a_picture_comes_with_the_task_and_scores_stay_with_their_step(self, canvas):
        text = "Ask: Q?\nDo: Look.\nPicture: Leak\nAnswer: A.\n\nDo: On.\nPicture: of a cat"
        guide = canvas.add("Lesson Guide", text=text)
        assert not guide.plot.stack.drawings
        QTest.keyClicks(guide.guess, "x\r")
        picture = len(guide.plot.stack.drawings)
        for folds in (2, 3):
            results = CrossValidation(k=folds)(MOONS, [TreeLearner()])
            canvas.send(guide, "Evaluation Results", results)
        assert 0 < picture == len(guide.plot.stack.drawings) - 1 and window_picture(guide)
        QTest.keyClicks(guide.found, "\r\r")
        assert guide.do.text() == "On.\nPicture: of a cat" and not guide.plot.stack.drawings
        assert report_of(guide).count("Accuracies seen") == 1

    @pytest.mark.parametrize("number", range(1, 31))
    def test_a_lesson_saved_in_the_longer_course_still_leads_on(self, number):
        text = with_next_lesson_named(f"Do: Look at 5.\nNext: {number}\n")
        assert find_lesson(parse_lesson(text).next).stem.endswith(parse_lesson(text).next)

    def test_a_teachers_mistake_is_named_and_their_text_kept(self, canvas):
        guide = canvas.add("Lesson Guide")
        guide.set_text("What is it?")
        assert "Line 1 must start" in said(guide) and guide.text == "What is it?"
        assert parse_lesson("ask: a\nASK : b").steps == [LessonStep("a"), LessonStep("b")]
        with pytest.raises(InputError, match="no steps"):
            parse_lesson("Title: x")

    @pytest.mark.parametrize("typed", ["Anwser: Yes", "answer; Yes", "Answer Yes", "Answers: Yes"])
    def test_a_mistyped_answer_is_never_shown_as_the_task(self, canvas, typed):
        guide = canvas.add("Lesson Guide")
        guide.set_text(f"Do: Look.\n{typed}")
        assert "Line 2 starts with" in said(guide) and "Yes" not in guide.do.text()
        assert parse_lesson("Do: Look.\nAnswer the question.\nNote: it is hard.").steps[0].do

    def test_a_saved_lesson_keeps_its_lines_its_scores_and_its_next_lesson(self, canvas):
        guide = canvas.add(
            "Lesson Guide",
            text="Do: Open it.\nLook.\nNext: 17",
            tally={"a": 0.5, "b": 1.0},
            __version__=1,
        )
        assert guide.do.text() == "Open it. Look." and guide.lesson.next == "overfitting"
        assert "50%, 100%" in report_of(guide)

    def test_the_editor_wraps_and_changes_the_lesson(self, canvas):
        guide = canvas.add("Lesson Guide")
        guide.edit()
        dialog = guide.findChild(QInputDialog)
        editor = dialog.findChild(QPlainTextEdit)
        assert editor.lineWrapMode() == QPlainTextEdit.WidgetWidth
        editor.setPlainText("Do: Something else.")
        dialog.accept()
        assert guide.do.text() == "Something else."

    def test_it_opens_with_its_lesson_and_opens_the_next(self, monkeypatch):
        from Orange.canvas.mainwindow import MainWindow

        window, opened = MainWindow(), []
        window.set_widget_registry(widget_registry())
        window.show()
        window.open_example_scheme(str(find_lesson("1")))
        scheme = window.current_document().scheme()
        guide = scheme.widget_for_node(scheme.nodes[-1])
        for _ in range(200):
            QTest.qWait(0 if guide.isVisible() else 50)
        assert guide.isVisible() and guide.windowFlags() & Qt.WindowStaysOnTopHint
        assert window.windowTitle().startswith("Quorum 1: ")
        monkeypatch.setattr(window, "open_example_scheme", opened.append)
        while not opened:
            guide.guess.setText(guide.guess.text() or "No idea")
            guide.go_button.click()
        guide.lessons_menu.actions()[2].trigger()
        assert opened == [str(find_lesson(name)) for name in ("khan", "3")]
        window.current_document().setModified(False)
        scheme.signal_manager.stop()
        window.set_scheme(type(scheme)())
        window.hide()
        window.deleteLater()


@pytest.mark.parametrize("name", SIMULATIONS)
def test_label_noise_flips_that_share_and_nothing_else(name):
    clean, noisy = (simulate(name, 100, share, 3) for share in (0, 0.2))
    assert (clean.X == noisy.X).all() and (clean.Y != noisy.Y).sum() == 20


def test_shuffle_again_gives_another_repeatable_shuffle(canvas):
    widget = canvas.add("Lesson Data", dataset="gds360", shuffled=True)
    first = canvas.out(widget, "Data").Y
    widget.shuffle_button.click()
    second = canvas.out(widget, "Data").Y
    assert (first != second).any() and first.sum() == second.sum() == 10
    assert (second == canvas.out(canvas.add("Lesson Data", **settings_of(widget)), "Data").Y).all()
