"""A check finds something, is clear, or was not run, and is the same wherever it is asked."""

import pytest
from Orange.classification import KNNLearner

from orangecontrib.quorum import check_leakage, cross_validate, make_noise
from orangecontrib.quorum.checks.checklist import CHECKS, TABLE_CHECKS
from orangecontrib.quorum.studies.audit import audit
from orangecontrib.quorum.widgets.workflow_graph import graph_of
from tests.checks.test_on_canvas import BAD, file
from tests.studying import validated
from tests.tables import blobs, table_of
from tools import simulated

NEAREST, NOISE = KNNLearner(1), make_noise(60, 20)
SYNTHETIC = simulated.with_synthetic_rows(make_noise(160, 12, imbalance=3))


def test_synthetic_rows_are_one_finding_in_a_script_a_widget_and_the_audit(canvas):
    with pytest.warns(UserWarning, match="SMOTE") as warned:
        cross_validate(NEAREST, SYNTHETIC)
    text = str(warned[0].message)
    widget = canvas.feed(canvas.add("Cross-Validate"), {"Data": SYNTHETIC, "Learner": NEAREST})
    (audited,) = audit(graph_of(canvas.scheme)).scores
    assert [each.text for each in audited.findings] == [text]
    assert [each.text for each in widget.study.checklist.findings] == [text]
    assert audited.verdict == "leak"
    assert text in canvas.messages("Warning")[0]


@pytest.mark.filterwarnings("ignore:This score leaks")
def test_synthetic_rows_leave_no_verdict():
    assert check_leakage(NEAREST, None, SYNTHETIC, 1).verdict()[0].startswith("There is no")


@pytest.mark.parametrize(
    "topic", sorted(TABLE_CHECKS.keys() - {"patients", "time_order", "copies", "near_copies"})
)
def test_a_script_finds_what_the_audit_finds_in_a_table(topic):
    """The other four are no leak in a script, whose plan keeps such rows together."""
    (table,) = BAD[topic][0].outputs.values()
    (audited,) = audit(BAD[topic]).scores
    found = validated(NEAREST, table, folds=2).checklist.findings
    assert [(f.topic, f.grade) for f in found] == [(f.topic, f.grade) for f in audited.findings]


def test_what_is_called_checked_is_what_ran():
    checklist = validated(NEAREST, make_noise(12, 3), folds=2).checklist
    checked, not_checked = checklist.coverage.split(" Not checked: ")
    assert {*checklist.ran, *checklist.not_run} == CHECKS.keys()
    assert {"near_copies", "saw_labels"} <= checklist.not_run.keys()
    assert "patients" in checklist.ran
    for topic, check in CHECKS.items():
        assert (check.looks_for in checked.removeprefix("Checked: ")[:-1].split(", ")) == (
            topic in checklist.ran
        )
    assert all(reason in not_checked for reason in checklist.not_run.values())


def test_without_data_no_check_of_a_table_is_clear():
    (audited,) = audit(file(None)).scores
    checked = audited.coverage.partition("Not checked")[0]
    assert not any(check.looks_for in checked for check in TABLE_CHECKS.values())
    assert audited.outcome == "not checked"


def test_an_error_in_a_check_is_not_swallowed(monkeypatch):
    monkeypatch.setattr("orangecontrib.quorum.checks.table.near_copies.merge_units", None)
    with pytest.raises(TypeError):
        cross_validate(NEAREST, NOISE)


def test_small_classes_that_lie_far_apart_are_no_near_copies():
    checklist = validated(NEAREST, table_of(*blobs(48, 12, classes=6, distance=30))).checklist
    assert "near_copies" in checklist.ran and checklist.grade is None
