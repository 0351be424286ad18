"""Auditing saved workflows, which may be anyone's. Call `confinement.prepare` before importing."""

import logging
from dataclasses import dataclass
from pathlib import Path

from orangecanvas.scheme import Scheme, SchemeNode
from orangecanvas.scheme.readwrite import scheme_load

from ..checks.canvas.scores import OUR_EVALUATORS, OUR_VIEWERS, PLOTS
from ..checks.finding import Grade
from ..core.messages import cause_of, listed
from ..studies.audit import Audit, audit
from ..widgets.workflow_graph import class_name, graph_of, known_kind
from .application import widget_registry
from .confinement import confine, forbid_pickles
from .shuffled import IDLE
from .stand_ins import build, stand_in
from .workflow import LOADING, Workflow

FOUND_A_LEAK, UNREADABLE = 3, 1
MOST_SECONDS = 120
FETCHING = ("OWDataSets", "OWSql")
SCORING = (
    *(*OUR_EVALUATORS, *IDLE, *PLOTS, "OWTestAndScore", "OWPredictions", "OWClassify"),
    *OUR_VIEWERS,
)
# Orange's own restricted loader refuses every File widget, and older versions have none. So
# `forbid_pickles` does the restricting, to these holders of plain values.
_BY_OUR_LIST = {"pickle_fallback": True} if LOADING else {}
PLAIN_SETTINGS = [
    *(f"builtins:{name}" for name in ("set", "frozenset", "bytearray", "complex", "range")),
    *("collections:OrderedDict", "types:SimpleNamespace"),
    *("orangewidget.settings:Context", "orangewidget.utils.filedialogs:RecentPath"),
    *(
        f"Orange.data.variable:{name}Variable"
        for name in ("Continuous", "Discrete", "String", "Time")
    ),
    "Orange.data.variable:make_variable",
    "Orange.widgets.data.owdiscretize:Methods",
    "Orange.widgets.data.owdiscretize:VarHint",
    *(
        f"Orange.widgets.data.owfeatureconstructor:{name}Descriptor"
        for name in ("Continuous", "Discrete", "String", "DateTime")
    ),
    "Orange.widgets.visualize.owfreeviz:InitType",
    "Orange.widgets.visualize.owlinearprojection:Placement",
]


@dataclass(frozen=True)
class Parsed:
    """A scheme without widgets. `problems` are the parts of the file that were not loaded."""

    path: Path
    scheme: Scheme | None
    problems: list[str]


def _parse(path: Path) -> Parsed:
    """Only after `forbid_pickles`."""
    scheme, errors = Scheme(), list[Exception]()
    scheme.set_runtime_env("basedir", str(path.parent.resolve()))
    try:
        with path.open("rb") as stream:
            scheme_load(scheme, stream, widget_registry(), errors.append, **_BY_OUR_LIST)
    except Exception as error:  # any kind of file may have been handed in
        return Parsed(path, None, [f"This is no readable workflow: {cause_of(error)}"])
    lost = [cause_of(error) for error in errors if not hasattr(error, "node")]
    lost += [node.title for node in scheme.nodes if not node.properties]
    text = f"Not installed, or with settings that are unsafe to load: {listed(lost)}."
    return Parsed(path, scheme, [text] if lost else [])


def audit_scheme(saved: Scheme) -> Audit:
    """Runs just the widgets that lead to a score, and of those only Orange's own and ours.

    A File that lost its settings would load Orange's flowers, so it is not run either.
    """
    ends = [node for node in saved.nodes if class_name(node) in SCORING]
    needed = set(ends).union(*map(saved.upstream_nodes, ends))
    kept = [node for node in saved.nodes if node in needed]
    nodes = [
        stand_in(node.description, node.title)
        if known_kind(node) is None
        or known_kind(node) in FETCHING
        or not (node.properties or node.input_channels())
        else SchemeNode(node.description, node.title, properties=node.properties)
        for node in kept
    ]
    links = [
        (
            kept.index(link.source_node),
            link.source_channel.id,
            kept.index(link.sink_node),
            link.sink_channel.id,
        )
        for link in saved.links
        if link.enabled and link.sink_node in needed
    ]
    with Workflow(None) as workflow:
        workflow.scheme.set_runtime_env("basedir", saved.get_runtime_env("basedir"))
        build(workflow, nodes, links, (*IDLE, "OWTestAndScore", "OWCrossValidate", "OWChooseInCV"))
        return audit(graph_of(workflow.settle(MOST_SECONDS).scheme, with_disabled_links=True))


def audit_files(paths: list[Path], scratch: Path) -> int:
    """Prints the findings, and returns the exit code."""
    widget_registry()
    confine(scratch)
    logging.disable(logging.ERROR)  # what cannot be loaded is reported with its file
    forbid_pickles(but=PLAIN_SETTINGS)
    files, code = list(map(_parse, paths)), 0
    forbid_pickles()
    for parsed in files:
        lines, result = list(parsed.problems), None
        try:
            result = None if parsed.scheme is None else audit_scheme(parsed.scheme)
        except Exception as error:  # one broken workflow must not end a folder's audit
            lines.append(f"It could not be run: {cause_of(error)}")
        print(parsed.path, *lines, *(result.lines() if result else ()), sep="\n  ", flush=True)
        if result is None:
            code = max(code, UNREADABLE)
        elif result.count(Grade.LEAK):
            code = FOUND_A_LEAK
    return code
