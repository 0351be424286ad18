"""Workflow Audit on a live canvas, the same rules in our evaluators, and the command line."""

import socket
import subprocess
import sys

import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from orangecanvas.document.schemeedit import SchemeEditWidget

from orangecontrib.quorum.runner.application import widget_registry
from tests.checks.twins import BEST, CV, TEST, build
from tests.reading import report_of, said


def audited(canvas, widget):
    canvas.settle()
    widget.look()
    canvas.wait_for(lambda: widget.result is not None)
    return [(row[1], row[3]) for row in widget.result.rows()]


def links(canvas):
    return {
        (k.source_node.title, k.source_channel.id, k.sink_node.title) for k in canvas.scheme.links
    }


@pytest.mark.parametrize("between", ["", "Sampler.data_sample >"])
def test_it_follows_edits_selects_and_mends_in_one_step_of_undo(canvas, between):
    widgets = build(canvas, f"Audit; Noise > {BEST} > {between} Test; {TEST}")
    editor, widget, before = SchemeEditWidget(), widgets["Audit"], links(canvas)
    editor.setRegistry(widget_registry())
    editor.setScheme(canvas.scheme)
    canvas.node(widgets["Best"]).title = "<b>x</b>"
    canvas.wait_for(lambda: widget.result and widget.result.rows()[0][3] == "<b>x</b>")
    assert "<b>x" not in report_of(widget) and "1 leak" in said(widget, "Warning")
    assert canvas.out(widget, "Findings").get_column("Widgets").tolist() == ["<b>x</b>"]
    canvas.node(widgets["Best"]).title = "Best"
    audited(canvas, widget)
    QTest.mouseClick(widget.view.cards[0], Qt.LeftButton)
    assert [node.title for node in editor.selectedNodes()] == ["Best"]
    widget.view.cards[0].mend_button.click()
    assert audited(canvas, widget) == []
    assert widgets["Test"].data.X.shape[1] == 40 and widgets["Test"].preprocessor is not None
    editor.undoStack().undo()
    assert links(canvas) == before
    assert audited(canvas, widget) == [("Leak", "Best")]


@pytest.mark.parametrize("name", ["Committee", "Validate", "Leakage", "Curves"])
def test_our_evaluators_name_a_leak_before_them_and_give_no_verdict(canvas, name):
    widget = build(canvas, f"Noise > Rank > {name}; kNN.learner > {name}")[name]
    assert "This score leaks. 'Rank' chose columns" in said(widget, "Warning")
    scores = str(widget.scores())
    assert "leaked" in scores or "no verdict" in scores
    assert "interval" not in report_of(widget) and "Best point" not in report_of(widget)


def test_a_mild_step_is_no_warning_there(canvas):
    widget = build(canvas, f"Noise > Quartiles > Validate; {CV}")["Validate"]
    assert not said(widget, "Warning") and "usually mild" in said(widget, "Information")


def shuffle_test(canvas, widget, run_scripts=True):
    audited(canvas, widget)
    widget.may_run = lambda _scripts: run_scripts
    widget.test_button.click()
    canvas.wait_for(lambda: widget.task is None)
    assert not said(widget)
    return {each.title: each.leaks for each in widget.shuffled}


def test_shuffling_catches_what_no_rule_knows_and_leaves_the_canvas_be(canvas, tmp_path):
    text = (
        f"Audit; Wide > Script.data > Test; {TEST}; Noise > Validate; {CV}; Noise > Save; "
        "Patients > Test 2; kNN.learner > Test 2; Patients > Committee; "
        "Noise > Tree.model > Predictions; Noise > Predictions"
    )
    widgets = build(canvas, text)
    widget, results = widgets["Audit"], canvas.out(widgets["Test"], "Evaluation Results")
    widgets["Save"].filename, widgets["Save"].auto_save = str(tmp_path / "saved.tab"), True
    expected = {"Validate": False, "Test 2": True, "Committee": False, "Predictions": True}
    assert shuffle_test(canvas, widget) == {"Test": True, **expected}
    assert ["Test", "Leak", "The labels reach the score", "Script"] in [
        row[:4] for row in widget.result.rows()
    ]
    assert canvas.out(widgets["Test"], "Evaluation Results") is results
    assert not list(tmp_path.iterdir())
    assert shuffle_test(canvas, widget, run_scripts=False) == expected
    assert "What happens in 'Script' is not known" in "".join(widget.result.lines())
    widget.grab()


def test_the_copy_can_neither_write_nor_connect(canvas, tmp_path):
    widgets = build(canvas, f"Audit; Noise > Script.data > Test; {TEST}")
    with socket.create_server(("127.0.0.1", 0)) as own:
        widgets["Script"].text.setPlainText(
            "import socket\nout_data = in_data\n"
            f"for attempt in (lambda: open({str(tmp_path / 'x')!r}, 'w'), "
            f"lambda: socket.socket().connect({own.getsockname()!r})):\n"
            "    try: attempt(); out_data = None\n"
            "    except PermissionError: pass\n"
        )
        assert shuffle_test(canvas, widgets["Audit"]) == {"Test": False}
        own.setblocking(False)
        with pytest.raises(BlockingIOError):
            own.accept()
    assert not list(tmp_path.iterdir())


def test_cancel_ends_the_other_process(canvas):
    widget = build(canvas, f"Audit; Noise > Test; {TEST}")["Audit"]
    audited(canvas, widget)
    widget.test_button.click()
    future = widget.task.future
    canvas.wait_for(future.running)
    widget.test_button.click()
    canvas.wait_for(future.done)
    assert not widget.shuffled and widget.test_button.text() == "Test with Shuffled Labels"


def test_a_disabled_link_still_leaks(canvas):
    widgets = build(canvas, f"Audit; Noise > Rank > Validate; {CV}")
    (link,) = canvas.scheme.find_links(sink_node=canvas.node(widgets["Rank"]))
    link.enabled = False
    widgets["Validate"].commit.now()
    assert audited(canvas, widgets["Audit"]) == [("Leak", "Rank")]
    assert "This score leaks" in said(widgets["Validate"], "Warning")


def test_the_shuffle_test_works_in_slovenian(tmp_path):
    script = f"""
from pathlib import Path
from orangecontrib.quorum.runner.confinement import set_environment
set_environment(Path({str(tmp_path)!r}), "Slovenian")
from orangecontrib.quorum.lessons import find_lesson
from tools.canvas import Canvas
with Canvas(find_lesson("leak-d")) as canvas:
    assert "Data" not in [port.name for port in canvas["Test and Score"].get_signals("inputs")]
    audit = canvas.add("Workflow Audit", shuffles=5)
    canvas.settle().wait_for(lambda: audit.result and audit.nodes)
    audit.test_button.click()
    canvas.wait_for(lambda: audit.task is None)
    print(*(each.title for each in audit.shuffled if each.leaks))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Test and Score\n"
