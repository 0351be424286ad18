"""Auditing one saved workflow, in a process that `runner.batch` has made for it."""

import logging
import sys
import warnings
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

from ..checks.canvas.case import Trace
from ..checks.canvas.graph import LEARNER, Gap, Node
from ..checks.canvas.scores import NEED_A_LEARNER, SCORING
from ..core.messages import InputError, cause_of
from ..studies.audit import Audit, Verdict, audit
from .application import application, known_widgets
from .confinement import confine, forbid_pickles, limit_memory
from .experiment import Experiment
from .handed_in.parts import read_workflow
from .marks import FileMarks, marks_of, student_in

NOT_TRACED = Gap("The labels could not be traced, as the workflow did not finish in time.", "")

known_widgets()  # now, so that processes which are forked from this one have them


def audit_file(path: Path, scratch: Path, answers: Connection) -> None:
    """Sends the marks as JSON, each time that more is known."""
    warnings.simplefilter("ignore")
    logging.disable()  # what fails in a widget is reported with its score
    sys.excepthook = lambda *_: None
    application()
    limit_memory()
    confine(scratch)
    forbid_pickles()
    try:
        for marks in marks_so_far(path):
            answers.send_bytes(marks.as_json())
    except InputError as error:
        answers.send_bytes(FileMarks.unreadable(str(error)).as_json())
    except Exception as error:
        answers.send_bytes(FileMarks.failed(f"It could not be run: {cause_of(error)}").as_json())


def marks_so_far(path: Path) -> Iterator[FileMarks]:
    """The rules' findings come first, so that they stand if the tracing never ends."""
    copy = read_workflow(path)
    student = student_in(copy)
    # In a finished workflow, a widget that has no learner to score is no score.
    ends = [
        node.handle
        for node in copy.graph()
        if node.kind in SCORING and not (node.kind in NEED_A_LEARNER and not node.carrying(LEARNER))
    ]
    experiment = Experiment(copy, ends)
    graph = experiment.graph

    def judged(traces: dict[Node, Trace]) -> Audit:
        return audit(graph, traces=traces, among=[graph[place] for place in ends])

    yield marks_of(judged({s.node: Trace(gap=NOT_TRACED) for s in experiment.scores}), student)
    traces = experiment.traces()
    result = judged(traces)
    yield marks_of(result, student)
    leaked = {each.node for each in result.scores if each.verdict is Verdict.LEAK}
    decided = experiment.decided(traces, [s for s in experiment.scores if s.node not in leaked])
    if decided != traces:
        yield marks_of(judged(decided), student)
