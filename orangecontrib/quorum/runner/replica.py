"""Running just so much of a workflow's copy as some of its scores need."""

import random
from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from Orange.widgets.widget import OWWidget
from orangecanvas.registry import OutputSignal, WidgetDescription
from orangecanvas.registry.description import Dynamic
from orangecanvas.scheme import SchemeLink, SchemeNode
from orangecanvas.scheme.signalmanager import SignalManager
from orangecanvas.utils import name_lookup

from ..checks.canvas.graph import (
    COLUMNS,
    LEARNER,
    MODEL,
    OTHER,
    ROWS,
    Gap,
    Link,
    Node,
    links_before,
    sources_of,
    tables_behind,
)
from ..checks.canvas.kinds import HARMLESS
from ..checks.canvas.scores import (
    APPLYING,
    BY_FEATURE,
    OUR_VIEWERS,
    PLOTS,
    SCORING,
    WITH_INNER_FOLDS,
)
from ..widgets.widget_facts import facts_of
from ..widgets.workflow_copy import Copy, Part
from ..widgets.workflow_graph import outputs_of
from .workflow import Workflow

# With these switched off, a widget waits for a click.
AUTOMATIC = ("auto_apply", "auto_commit", "autocommit", "auto_run", "auto_send")
# These send a learner that holds their other inputs.
WRAPPING = ("OWCommittee", *WITH_INNER_FOLDS)
# Their scores on shuffled labels are their own. The rest have their learner cross-validated.
SENDING_SCORES = ("OWTestAndScore", "OWCrossValidate", *APPLYING)
# A plot can only be a risk, which is worth no slow widget.
QUICK = HARMLESS | {
    "OWRank",
    "OWSelectFeatures",
    "OWPreprocess",
    "OWDiscretize",
    "OWPCA",
    "OWTable",
}
# The checks go by their settings, even where they get no data.
WITH_FACTS = {
    *(SCORING - {*PLOTS, *OUR_VIEWERS, *APPLYING}),
    *("OWDataSampler", "OWDiscretize", "OWFeatureAsPredictor", "OWPreprocess", "OWRank"),
}
SAVE_AGAIN = "Open the workflow in this Orange, check that widget, and save it again."
# Marks the saved settings for particular data, to see whether they were used.
SAVED_CONTEXT = "saved_with_the_workflow"

# For each sampler's place and number of rows, what it drew.
Draws = dict[tuple[int, int], Any]


class StandIn(OWWidget):
    name = "Stand-in"


def run_copy(
    copy: Copy, ends: Iterable[int], *, training: bool = False, draws: Draws | None = None
) -> list[Node]:
    """The graph, with the values that reach the scores at the `ends`.

    Unless `training`, only a learner whose model shapes those values is trained. Samplers repeat
    any earlier `draws`, whatever the labels now are.
    """
    nodes = copy.graph()
    scores = [nodes[place] for place in ends]
    made, delivered = _needed(copy, scores, training)
    described = {*sources_of(links_before(k for node in scores for k in node.inputs)), *scores}
    working = {*(link.source for link in made), *(link.sink for link in delivered)}
    random.seed(0)
    np.random.seed(0)
    with Workflow(None) as workflow:
        running = {
            node: own
            for node in nodes
            if (node in working or (node in described and node.kind in WITH_FACTS))
            and (own := _add(workflow, copy.parts[node.handle], node, draws))
        }
        for link in (link for node in nodes for link in node.inputs if link in delivered):
            if link.source in running and link.sink in running:
                start, end = running[link.source], running[link.sink]
                output = next(each for each in start.output_channels() if each.id == link.output)
                port = next(each for each in end.input_channels() if each.id == link.port)
                workflow.scheme.add_link(SchemeLink(start, output, end, port))
        workflow.settle(float("inf"))
        for node, own in running.items():
            wanted = [link.output for link in node.links_out if link in made]
            node.outputs = outputs_of(workflow.scheme, own, wanted)
            widget = workflow.scheme.widget_for_node(own)
            node.facts = facts_of(widget) | node.facts
            node.obstacle = node.obstacle or _lost_context(node, widget)
    return nodes


def _needed(copy: Copy, scores: list[Node], training: bool) -> tuple[set[Link], set[Link]]:
    """The links whose values must be made, and those among them that must also be delivered."""
    wanted, delivered = list[Link](), set[Link]()
    for node in scores:
        if node.kind in PLOTS:
            before = links_before(node.inputs)
            is_quick = all(k.carries in (ROWS, COLUMNS) and k.source.kind in QUICK for k in before)
            wanted += node.data_inputs if is_quick else ()
        elif training or node.kind not in OUR_VIEWERS:
            for link in node.inputs:
                is_delivered = _is_delivered(link, copy.parts[node.handle], training)
                wanted += tables_behind(link) if link.carries == MODEL else [link]
                if is_delivered:
                    wanted.append(link)
                    delivered.add(link)
    made = set[Link]()
    for link in wanted:
        if link not in made:
            made.add(link)
            if copy.parts[link.source.handle].settings is not None:
                is_untrained = link.carries in (LEARNER, OTHER) and link.source.kind is not None
                inputs = [k for k in link.source.inputs if not (is_untrained and k.carries == ROWS)]
                wanted += inputs
                delivered.update(inputs)
    return made, delivered


def _is_delivered(link: Link, score: Part, training: bool) -> bool:
    kind = link.sink.kind
    if link.carries != ROWS and kind in WRAPPING:
        return True
    if training:
        return kind in SENDING_SCORES
    # Which column gives the folds is known only once the widget has data.
    return link.port == "train_data" and (score.settings or {}).get("resampling") == BY_FEATURE


def _add(workflow: Workflow, part: Part, node: Node, draws: Draws | None) -> SchemeNode | None:
    scheme = workflow.scheme
    if part.sent is not None:
        outputs = [OutputSignal(port, object, id=port, flags=Dynamic) for port in part.sent]
        name = f"{__name__}.{StandIn.__name__}"
        own = SchemeNode(WidgetDescription("", "", qualified_name=name, outputs=outputs))
        scheme.add_node(own)
        scheme.widget_for_node(own)
        for output in own.output_channels():
            SignalManager.send(scheme.signal_manager, own, output, part.sent[output.id])
        return own
    if part.settings is None:
        return None
    kind = name_lookup(part.name)
    _restore_defaults(kind)
    switches = {name: True for name in AUTOMATIC if hasattr(kind, name)}
    description = WidgetDescription(**kind.get_widget_description())
    scheme.add_node(own := SchemeNode(description, part.title, properties=part.settings | switches))
    if (widget := scheme.widget_for_node(own)) is None:
        node.obstacle = Gap(f"'{part.title}' does not start with its saved settings.", SAVE_AGAIN)
        return None
    widget.saveSettings = lambda: None
    if node.kind == "OWDataSampler" and draws is not None:
        widget.sample = _repeating(widget.sample, draws, node.handle)
    elif node.kind == "OWFile" and widget.Warning.file_too_big.is_shown():
        widget.load_data()
    return own


def _repeating(sample: Callable[..., Any], draws: Draws, place: int) -> Callable[..., Any]:
    def repeat(rows: int, *arguments: Any, **options: Any) -> Any:
        if (place, rows) not in draws:
            draws[place, rows] = sample(rows, *arguments, **options)
        return draws[place, rows]

    return repeat


def _restore_defaults(kind: Any) -> None:
    """Orange makes each change of a setting the default for the next widget of its kind."""
    for setting, default in _first_defaults(kind):
        setting.default = deepcopy(default)
    getattr(kind.settingsHandler, "global_contexts", []).clear()


@cache
def _first_defaults(kind: type[OWWidget]) -> list[tuple[Any, Any]]:
    settings = kind.settingsHandler.provider.traverse_settings()
    return [(setting, deepcopy(setting.default)) for setting, *_ in settings]


def _lost_context(node: Node, widget: OWWidget) -> Gap | None:
    """Where saved choices do not fit the data, Orange uses its defaults without a word."""

    def is_saved(context: Any) -> bool:
        return hasattr(context, SAVED_CONTEXT) or SAVED_CONTEXT in context.values

    current = getattr(widget, "current_context", None)
    if current is None or is_saved(current) or not node.facts.get(SAVED_CONTEXT):
        return None
    return Gap(
        f"The choices that were saved in '{node.title}' do not fit the data that it has here.",
        "Hand in the very file that the workflow was saved with.",
    )
