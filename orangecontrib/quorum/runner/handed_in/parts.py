"""From a saved workflow to a `Copy`, in which only what is safe and was read in full can run."""

import base64
import json
from ast import literal_eval
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from orangecanvas.registry import WidgetDescription
from orangecanvas.scheme.readwrite import parse_ows_stream
from orangecanvas.utils import name_lookup

from ...checks.canvas.gaps import loaded_elsewhere
from ...checks.canvas.graph import Gap
from ...checks.canvas.scores import BY_FEATURE, BY_THE_TARGET, PLOTS, SCORING
from ...core.messages import InputError, cause_of
from ...widgets.widget_facts import LOADING
from ...widgets.workflow_copy import Copy, Part
from ...widgets.workflow_graph import class_name, known_kind
from ..application import known_widgets
from ..replica import SAVE_AGAIN, SAVED_CONTEXT
from .data_files import with_its_data
from .formulas import expressions_in, is_arithmetic
from .inert import read_settings
from .wires import wires_of

CONTEXTS, VERSION = "context_settings", "__version__"
# These say how a window looks.
APPEARANCE = {"savedWidgetGeometry", "controlAreaVisible", "visual_settings", "score_table"}
# Of a score that feeds nothing, only how it splits the rows matters.
SPLITTING = {"resampling", "group_name", "order_name", "equal_rows", "replies"}
# What these do is stored for particular data, and is lost if the data is other.
BY_CONTEXT = ("OWFile", "OWSelectAttributes", "OWSelectRows", "OWCreateClass", "OWMergeData")
ON_THE_CANVAS = "If you trust it, open it in Orange, and use Workflow Audit's shuffled labels."


def read_workflow(path: Path) -> Copy:
    try:
        with path.open("rb") as stream:
            saved = parse_ows_stream(stream)
    except Exception as error:  # any kind of file may have been handed in
        raise InputError(f"This is no readable workflow: {cause_of(error)}") from error
    today = {
        name: description
        for description in known_widgets().widgets()
        for name in (*description.replaces, description.qualified_name)
    }
    descriptions = {node.id: today.get(node.qualified_name) for node in saved.nodes}
    wires, problems = wires_of(saved.links, descriptions)
    scores = {
        at
        for at, d in enumerate(descriptions.values())
        if d and class_name(d.qualified_name) in SCORING
    }
    needed = _before(scores, wires)
    feeding = {wire.source for wire in wires if wire.sink in needed}
    parts = []
    for place, node in enumerate(saved.nodes):
        part = _part(node, descriptions[node.id], place in feeding, path.parent)
        if place in problems and not part.obstacle:
            reason = f"'{part.title}' has a link from a port that this Orange does not know."
            part = replace(part, settings=None, obstacle=Gap(reason, SAVE_AGAIN))
        parts.append(part)
    return Copy(parts, wires)


def _before(ends: set[int], wires: list[Any]) -> set[int]:
    """The `ends`, and every node that leads to one."""
    reached = list(ends)
    for each in reached:
        reached += {wire.source for wire in wires if wire.sink == each}.difference(reached)
    return set(reached)


def _part(node: Any, description: WidgetDescription | None, feeds: bool, folder: Path) -> Part:
    title = node.title or node.name or ""
    if description is None:
        reason = (
            f"'{title}' is {node.qualified_name}, a widget of an add-on or of another Orange. "
            "It is not installed, or is not run here."
        )
        return Part("", title, obstacle=Gap(reason, ON_THE_CANVAS))
    part, kind = Part(description.qualified_name, title), class_name(description.qualified_name)
    if kind in LOADING:
        return replace(part, facts={"loads": True}, obstacle=loaded_elsewhere(title))
    if known_kind(part.name) is None:
        reason = f"'{title}' is a script, or a widget that no list knows, and is not run."
        return replace(part, obstacle=Gap(reason, ON_THE_CANVAS))
    try:
        settings = _usable_settings(node.data, name_lookup(part.name), kind, feeds)
        part = replace(part, settings=settings, facts=_facts(kind, settings))
        return with_its_data(part, kind, folder)
    except InputError as error:
        obstacle = Gap(f"In '{title}', {error}.", SAVE_AGAIN)
    except Exception as error:  # the settings are anyone's, and so of any shape
        obstacle = Gap(
            f"The settings of '{title}' could not be read: {cause_of(error)}.", SAVE_AGAIN
        )
    return replace(part, settings=None, obstacle=obstacle)


def _usable_settings(stored: Any, widget: Any, kind: str, feeds: bool) -> dict[str, Any]:
    settings, unreadable = _decoded(stored)
    provider, version = widget.settingsHandler.provider, settings.get(VERSION, 0)
    matters = set(unreadable) - APPEARANCE
    if kind in SCORING and not feeds:
        matters &= SPLITTING | ({CONTEXTS} if settings.get("resampling") == BY_FEATURE else set())
    elif version == widget.settings_version:
        matters &= {*provider.settings, *provider.providers, CONTEXTS}
    for name in sorted(matters):
        raise InputError(f"the setting '{name}' could not be read, as it holds {unreadable[name]}")
    if kind in ("OWFeatureConstructor", "OWCurveFit"):
        for expression in expressions_in(settings):
            if not is_arithmetic(expression):
                raise InputError(f"'{expression}' is more than arithmetic, and so was not run")
    if settings:  # where this fails, Orange goes on with the defaults
        widget.migrate_settings(deepcopy(settings), version)
    return settings


def _decoded(stored: Any) -> tuple[dict[str, Any], dict[str, str]]:
    if stored is None:
        return {}, {}
    if stored.format == "pickle":
        return read_settings(base64.b64decode(stored.data))
    return dict(**(json.loads if stored.format == "json" else literal_eval)(stored.data)), {}


def _facts(kind: str, settings: dict[str, Any]) -> dict[str, Any]:
    """What no running widget tells. The saved choices are marked, to see if they get used."""
    contexts = [each for each in settings.get(CONTEXTS, ()) if set(each.values) - {VERSION}]
    if kind in PLOTS:
        colour = contexts[0].values.get("attr_color") if contexts else (BY_THE_TARGET,)
        return {"attr_color": colour[0] if isinstance(colour, tuple) else None}
    if kind not in BY_CONTEXT or not contexts:
        return {}
    for context in contexts:
        vars(context)[SAVED_CONTEXT] = context.values[SAVED_CONTEXT] = True
    return {SAVED_CONTEXT: True}
