"""Running a copy of the user's workflow on shuffled labels, in another process."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from orangecanvas.scheme import Scheme

from ..checks.canvas.case import Trace
from ..checks.canvas.graph import Gap, Node, links_before, sources_of
from ..checks.canvas.scores import Score
from ..core.messages import InputError, cause_of
from ..studies.shuffle_test import Figure, ShuffledScores, add_figures
from ..studies.tracing import judged_by_scores
from .base import Job
from .language import language
from .workflow_copy import Copy, is_loader
from .workflow_graph import class_name

RUNNER = __package__.removesuffix("widgets") + "runner.shuffled"
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Request:
    """What the other process gets. `scores` are places among the copy's parts."""

    copy: Copy
    scores: list[int]
    shuffles: int


@dataclass(frozen=True)
class Outcome:
    """What has come of it so far, for the widget of each score."""

    traces: dict[Node, Trace] = field(default_factory=dict)
    by_widget: dict[Node, list[ShuffledScores]] = field(default_factory=dict)

    @property
    def shuffled(self) -> list[ShuffledScores]:
        return [scores for own in self.by_widget.values() for scores in own]

    @property
    def judged(self) -> dict[Node, Trace]:
        return {
            node: judged_by_scores(trace, self.by_widget.get(node, ()))
            for node, trace in self.traces.items()
        }


def needed_for(scores: list[Score]) -> list[Node]:
    """Widgets that save or show come after the scores, and so are left out."""
    ends = [score.node for score in scores]
    before = sources_of(links_before(link for node in ends for link in node.inputs))
    return list(dict.fromkeys([*before[::-1], *ends]))


def scripts_before(scores: list[Score]) -> list[Node]:
    scripts = (
        node
        for node in needed_for(scores)
        if class_name(node.handle.description.qualified_name) == "OWPythonScript"
    )
    return [node for node in scripts if not is_loader(node)]


def request_for(scheme: Scheme, scores: list[Score], shuffles: int) -> Request:
    nodes = needed_for(scores)
    return Request(Copy.of(scheme, nodes), [nodes.index(each.node) for each in scores], shuffles)


def run_request(
    request: Request, nodes: list[Node], job: Job, on_traces: Callable[[Outcome], None]
) -> Outcome:
    """`nodes` are those that the request's copy was made of. The traces come first."""
    has_traces = False
    with tempfile.TemporaryDirectory(prefix="quorum-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        try:
            (folder / "request.pickle").write_bytes(pickle.dumps(request))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(f"The workflow cannot be copied: {cause_of(error)}") from error
        (answers := folder / "answers.jsonl").touch()
        paths = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        with (folder / "log.txt").open("wb") as log:
            command = [sys.executable, "-m", RUNNER, name, language()]
            process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | paths)
        try:
            while not _ended(process):
                outcome, done = _read(answers, nodes)
                job.progress(done / (1 + request.shuffles))
                if done and not has_traces:
                    has_traces = True
                    on_traces(outcome)
                job.show(outcome)
        finally:
            process.kill()
            process.wait()
        outcome, done = _read(answers, nodes)
        if done <= request.shuffles:
            last = (folder / "log.txt").read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise InputError(f"The copy of the workflow stopped: {last or 'it gave no reason.'}")
        return outcome


def _ended(process: "subprocess.Popen[bytes]") -> bool:
    try:
        process.wait(POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True


def _read(path: Path, nodes: list[Node]) -> tuple[Outcome, int]:
    """The first line has the traces. Then comes one for each finished shuffle."""
    *lines, _unfinished = path.read_text("utf-8").split("\n")
    outcome = Outcome()
    for place, evidence, blamed, gap in json.loads(lines[0]) if lines else ():
        suspects = [nodes[at] for at in blamed]
        outcome.traces[nodes[place]] = Trace(evidence, suspects, gap and Gap(*gap))
    for line in lines[1:]:
        for place, figures in json.loads(line):
            own = outcome.by_widget.setdefault(nodes[place], [])
            add_figures(own, nodes[place].title, [Figure(*each) for each in figures])
    return outcome, len(lines)
