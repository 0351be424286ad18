"""What only the user can say is asked once, and what Impute made up is no truth."""

import numpy as np
import pytest
from Orange.classification import KNNLearner
from Orange.widgets.data.owimpute import Method

from orangecontrib.quorum import make_noise
from orangecontrib.quorum.checks.finding import Grade
from orangecontrib.quorum.studies.audit import audit
from orangecontrib.quorum.widgets.workflow_graph import graph_of
from tests.tables import changed
from tools import simulated
from tools.canvas import Canvas


def postcodes(name="survey"):
    table = simulated.postcodes()
    table.name = name
    return table


def evaluator(canvas, table, name="Cross-Validate"):
    return canvas.feed(canvas.add(name), {"Data": table, "Learner": KNNLearner(1)})


@pytest.mark.parametrize("reply", [True, False])
def test_a_reply_holds_for_the_other_widgets_on_that_data(canvas, reply):
    first, committee = evaluator(canvas, postcodes()), canvas.add("Committee")
    canvas.send(committee, "Data", postcodes())
    elsewhere = evaluator(canvas, postcodes("another file"))
    assert (
        first.question_view.label.text() == "Will new samples come from other values of 'postcode'?"
    )
    assert "Held-out, for known values of 'postcode'" in dict(first.scores())
    first.question_view.buttons[reply].click()
    later = evaluator(canvas, postcodes(), "Overfitting Curves")
    for widget in (first, committee, later):
        assert widget.study.planned.groups == (("postcode",) if reply else ())
        assert widget.question_view.buttons[reply].isChecked()
        assert not [each for each in widget.study.checklist.findings if each.is_warning]
    assert elsewhere.question_view.question.reply is None


def test_a_reply_is_saved_and_can_be_changed(canvas):
    widget = evaluator(canvas, postcodes())
    widget.question_view.buttons[False].click()
    saved = widget.settingsHandler.pack_data(widget)
    with Canvas() as reopened:
        again = reopened.add("Cross-Validate", **saved)
        reopened.feed(again, {"Data": postcodes(), "Learner": KNNLearner(1)})
        assert again.study.planned.groups == ()
        again.question_view.buttons[True].click()
        reopened.settle()
        assert again.study.planned.groups == ("postcode",)


def test_a_reply_settles_what_the_audit_says_of_a_stock_score(canvas):
    source, stock = canvas.add_source(postcodes()), canvas.add("Test and Score")
    canvas.link(source, "Data", stock, "Data")
    own = evaluator(canvas, postcodes())

    def grade():
        scores = audit(graph_of(canvas.settle().scheme)).scores
        findings = next(s for s in scores if s.node.kind == "OWTestAndScore").all_findings
        return max((finding.grade for finding in findings), default=None)

    assert grade() is Grade.RISK
    own.question_view.buttons[True].click()
    assert grade() is Grade.LEAK
    canvas.settle()
    own.question_view.buttons[False].click()
    assert grade() is None


def test_classes_that_impute_filled_in_count_as_unknown(canvas):
    noise = make_noise(80, 5)
    source = canvas.add_source(changed(noise, Y=np.where(np.arange(80) < 40, np.nan, noise.Y)))
    impute = canvas.add("Impute", _default_method_index=int(Method.Average))
    widget = canvas.add("Cross-Validate")
    canvas.link(source, "Data", impute, "Data")
    canvas.link(impute, "Data", widget, "Data")
    canvas.send(widget, "Learner", KNNLearner(1))
    assert not np.isnan(canvas.out(impute, "Data").Y).any()
    assert widget.result.learner.held_out.correct.whole == 40
    assert np.isnan(canvas.out(widget, "Predictions").Y).sum() == 40
    assert any("made up the class of 40" in text for text in canvas.messages("Information"))


def test_the_map_takes_no_id_as_an_axis(canvas):
    widget = canvas.feed(canvas.add("Decision Map"), {"Data": simulated.visits()})
    assert [combo.column.name for combo in widget.axis_choices] == ["x1", "Start"]
    assert widget.frame is not None
