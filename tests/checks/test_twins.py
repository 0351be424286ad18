"""Every leak is found and blamed on the right widget, and no sound workflow gets one."""

import pytest

from orangecontrib.quorum.checks.finding import Grade
from orangecontrib.quorum.studies.audit import audit
from orangecontrib.quorum.widgets.workflow_graph import graph_of
from tests.checks.twins import TEST, TWINS, build
from tools.canvas import Canvas


def findings_of(text):
    with Canvas() as canvas:
        build(canvas, text)
        result = audit(graph_of(canvas.scheme))
    assert all(audited.score.tested.table for audited in result.scores)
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
