"""Every leak is found and blamed on the right widget, and no sound workflow gets one."""

import pytest

from orangecontrib.quorum.checks.finding import Grade
from orangecontrib.quorum.studies.audit import audit
from orangecontrib.quorum.widgets.workflow_graph import graph_of
from tests.auditing import traced
from tests.checks.twins import TEST, TWINS, build
from tools.canvas import Canvas


def findings_of(text):
    with Canvas() as canvas:
        build(canvas, text)
        result = audit(graph_of(canvas.scheme))
    assert "No data reaches it" not in "".join(result.lines())
    return result, [found for audited in result.scores for found in audited.findings]


@pytest.mark.parametrize("name", TWINS)
def test_twins(name):
    leaking, culprit, sound = TWINS[name]
    leaks = [found for found in findings_of(leaking)[1] if found.grade is Grade.LEAK]
    assert culprit in [node.title for found in leaks for node in found.blamed], leaks
    result, found = findings_of(sound)
    assert result.scores
    assert [each.evidence for each in found if each.grade is Grade.LEAK] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Noise > Rank > Scatter", [("Risk", "Rank")]),
        ("Noise > Scatter", []),
        (f"Noise > Outliers.inliers > Test; {TEST}", [("Risk", "Outliers")]),
        (f"Treated > Test; {TEST}", [("Leak", "Treated")]),
        (f"Noise > Test; {TEST}; Tree.learner > Test; Logistic.learner > Test", []),
        (f"Noise > PCA.transformed_data > Test; {TEST}", [("Note", "PCA")]),
        (f"Gaps > Impute > Test; {TEST}", [("Note", "Impute")]),
        (f"Batches > Test; {TEST}", [("Risk", "Test")]),
        ("Noise > Fitter; Committee.learner > Fitter", [("Risk", "Fitter")]),
        (
            "Noise > Test" + "".join(f"; kNN {n}.learner > Test" for n in range(4)),
            [("Risk", "Test")],
        ),
        ("Noise > Validate" + "".join(f"; kNN {n}.learner > Validate" for n in range(4)), []),
    ],
)
def test_risks_and_notes(text, expected):
    assert [(str(f.grade), f.blamed[0].title) for f in findings_of(text)[1]] == expected


@pytest.mark.parametrize("name", TWINS)
def test_tracing_finds_nothing_in_a_sound_twin(canvas, name):
    build(canvas, TWINS[name][2])
    result = traced(canvas)
    assert not result.count(Grade.LEAK), result.lines()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            f"Noise > Scatter.features > Columns; Noise > Columns.data > Test; {TEST}",
            "columns were",
        ),
        (f"Noise > Harmless.data > Test; {TEST}", "'Harmless' is not known"),
        ("Noise > Test", "No learner"),
    ],
)
def test_the_canvas_says_what_it_did_not_see(text, reason):
    (audited,) = findings_of(text)[0].scores
    assert audited.verdict != "clear" and reason in " ".join(audited.caveats)
