"""Auditing one saved workflow, in a process that `runner.batch` has made for it."""

import logging
import sys
import warnings
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

from ..checks.canvas.case import Trace
from ..checks.canvas.graph import LEARNER, Gap, Node
from ..checks.canvas.scores import NEED_A_LEARNER, SCORING, Score
from ..core.messages import InputError, cause_of
from ..studies.audit import Audit, Verdict, audit
from ..studies.shuffle_test import FEWEST_SHUFFLES, ShuffledScores, add_figures
from ..studies.tracing import UNDECIDED, judged_by_scores
from .application import application, known_widgets
from .confinement import confine, forbid_pickles, limit_memory
from .experiment import Experiment
from .handed_in.parts import read_workflow
from .marks import FileMarks, marks_of, student_in

# Scores that are over chance, but not clearly, get up to so many shuffles.
MOST_SHUFFLES = 12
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
    open_scores = [
        score
        for score in experiment.scores
        if score.node in traces
        and traces[score.node].gap == UNDECIDED
        and any(
            each.node is score.node and each.verdict is not Verdict.LEAK for each in result.scores
        )
    ]
    if open_scores:
        yield marks_of(result, student)
        for node, shuffled in _shuffled_scores(experiment, open_scores).items():
            traces[node] = judged_by_scores(traces[node], shuffled)
        result = judged(traces)
    yield marks_of(result, student)


def _shuffled_scores(
    experiment: Experiment, scores: list[Score]
) -> dict[Node, list[ShuffledScores]]:
    """Each score is shuffled only until it is decided, as this is where learners are trained."""
    shuffled: dict[Node, list[ShuffledScores]] = {score.node: [] for score in scores}
    for seed in range(MOST_SHUFFLES):
        for node, figures in experiment.figures(scores, seed).items():
            add_figures(shuffled[node], node.title, figures)
        if seed + 1 >= FEWEST_SHUFFLES:
            scores = [score for score in scores if not _is_decided(shuffled[score.node])]
        if not scores:
            break
    return shuffled


def _is_decided(shuffled: list[ShuffledScores]) -> bool:
    return any(each.leaks for each in shuffled) or all(each.is_near_chance for each in shuffled)
