"""Running a copy of the user's workflow on shuffled labels, in another process."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from Orange.data import Table
from orangecanvas.registry import WidgetDescription
from orangecanvas.scheme import Scheme

from ..checks.canvas.graph import Node, links_before, sources_of
from ..checks.canvas.scores import Method, Score, scores_in
from ..core.messages import InputError, cause_of
from ..studies.shuffle_test import ShuffledScores, label_names
from .base import Job
from .workflow_graph import class_name

RUNNER = __package__.removesuffix("widgets") + "runner.shuffled"
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Copy:
    """What the other process needs. Nodes go by their places in `nodes`.

    A node is a widget's description, its title and its settings. Those in `loaded` are not run:
    their outputs are sent in their place.
    """

    nodes: list[tuple[WidgetDescription, str, dict[str, Any]]]
    links: list[tuple[int, str, int, str]]
    loaded: dict[int, dict[str, Any]]
    scores: list[int]
    labels: set[str]
    shuffles: int


def _is_loader(node: Node) -> bool:
    has_table = any(isinstance(value, Table) for value in node.outputs.values())
    return not node.handle.input_channels() or (has_table and not node.inputs)


def _needed(scores: list[Score]) -> list[Node]:
    """Widgets that save or show come after the scores, and so are left out."""
    ends = [score.node for score in scores]
    before = sources_of(links_before(link for node in ends for link in node.inputs))
    return list(dict.fromkeys([*before[::-1], *ends]))


def scripts_before(scores: list[Score]) -> list[Node]:
    scripts = (node for node in _needed(scores) if class_name(node.handle) == "OWPythonScript")
    return [node for node in scripts if not _is_loader(node)]


def testable_scores(nodes: list[Node]) -> list[Score]:
    """Those whose labels come from a loaded table, where they can be shuffled."""
    return [
        score
        for score in scores_in(nodes)
        if score.method is not Method.PICTURE
        and any(
            _is_loader(link.source) and not link.names.isdisjoint(label_names(score))
            for link in links_before(score.tables)
        )
    ]


def copy_of(scheme: Scheme, scores: list[Score], shuffles: int) -> Copy:
    nodes = _needed(scores)
    places = {node: place for place, node in enumerate(nodes)}

    def described(node: Node) -> tuple[WidgetDescription, str, dict[str, Any]]:
        widget = scheme.widget_for_node(node.handle)
        settings = {} if _is_loader(node) else widget.settingsHandler.pack_data(widget)
        return node.handle.description, node.title, settings

    links = [link for node in nodes for link in node.inputs]
    return Copy(
        list(map(described, nodes)),
        [(places[link.source], link.output, places[link.sink], link.port) for link in links],
        {
            places[node]: {link.output: link.value for link in node.links_out}
            for node in filter(_is_loader, nodes)
        },
        [places[score.node] for score in scores],
        set().union(*map(label_names, scores)),
        shuffles,
    )


def run_copy(copy: Copy, job: Job) -> list[ShuffledScores]:
    with tempfile.TemporaryDirectory(prefix="quorum-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        try:
            (folder / "copy.pickle").write_bytes(pickle.dumps(copy))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(f"The workflow cannot be copied: {cause_of(error)}") from error
        (figures := folder / "figures.jsonl").touch()
        paths = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        with (folder / "log.txt").open("wb") as log:
            command = [sys.executable, "-m", RUNNER, name]
            process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | paths)
        try:
            while not _ended(process):
                shuffled, done = _read(figures)
                job.progress(done / copy.shuffles)
                job.show(shuffled)
        finally:
            process.kill()
            process.wait()
        shuffled, done = _read(figures)
        if done < copy.shuffles:
            last = (folder / "log.txt").read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise InputError(f"The copy of the workflow stopped: {last or 'it gave no reason.'}")
        return shuffled


def _ended(process: "subprocess.Popen[bytes]") -> bool:
    try:
        process.wait(POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True


def _read(path: Path) -> tuple[list[ShuffledScores], int]:
    """A line for each finished shuffle."""
    *lines, _unfinished = path.read_text("utf-8").split("\n")
    shuffled: dict[tuple[int, int], ShuffledScores] = {}
    for line in lines:
        for node, learner, title, score, chance in json.loads(line):
            shuffled.setdefault((node, learner), ShuffledScores(title, chance, [])).scores.append(
                score
            )
    return list(shuffled.values()), len(lines)
