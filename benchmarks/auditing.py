"""The audit of a large canvas, and of a folder of workflows."""

import subprocess
import sys
import time
from functools import partial

from orangecontrib.quorum.lessons import all_lessons
from orangecontrib.quorum.studies.audit import audit
from orangecontrib.quorum.widgets.workflow_graph import graph_of
from tools.canvas import Canvas

from .sets import print_header, print_row
from .timing import duration, timed

ANOVA = ("orange.preprocess.fss", {"score": 5, "strategy": 1, "k": 10})
BRANCHES = [
    ("Preprocess", "Preprocessed Data", {"storedsettings": {"name": "", "preprocessors": [ANOVA]}}),
    ("Select Features", "Reduced Data", {}),
    ("PCA", "Transformed Data", {}),
    ("Randomize", "Data", {}),
    ("Select Rows", "Matching Data", {}),
    ("Data Sampler", "Data Sample", {}),
    ("Purge Domain", "Data", {}),
]


def run() -> None:
    with Canvas() as canvas:
        source = canvas.add("Lesson Data", dataset="noise", rows=100, columns=10_000)
        learner = canvas.add("Constant")
        for name, output, settings in BRANCHES:
            step, sampler = canvas.add(name, **settings), canvas.add("Data Sampler")
            test, held_out = (
                canvas.add("Test and Score"),
                canvas.add("Test and Score", resampling=5),
            )
            canvas.link(source, "Data", step, "Data")
            for sink in (test, sampler):
                canvas.link(step, output, sink, "Data")
            canvas.link(sampler, "Data Sample", held_out, "Data")
            canvas.link(sampler, "Remaining Data", held_out, "Test Data")
            for sink in (test, held_out):
                canvas.link(learner, "Learner", sink, "Learner")
        scheme = canvas.settle().scheme
        print_header(f"Audit of {len(scheme.nodes)} widgets, 14 scores, 100 × 10,000", "Time")
        print_row(
            "Reading the canvas, on the GUI thread",
            duration(timed(lambda: graph_of(scheme)).seconds),
        )
        print_row(
            "The rules, on another thread",
            duration(timed(audit, lambda: (graph_of(scheme),)).seconds),
        )
        widget = canvas.add("Workflow Audit")
        canvas.wait_for(lambda: widget.result is not None)
        before, start = widget.result, time.perf_counter()
        widget.test_button.click()
        canvas.wait_for(lambda: widget.result is not before)
        print_row("Tracing the labels, from the click", duration(time.perf_counter() - start))
    lessons = all_lessons()
    command = [sys.executable, "-m", "orangecontrib.quorum", "--audit", *lessons]
    folder = timed(partial(subprocess.run, command, capture_output=True, check=False))
    print_row(f"`--audit` on {len(lessons)} workflows", duration(folder.seconds))
