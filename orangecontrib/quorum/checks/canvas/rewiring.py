"""Mending a leak by links alone."""

from dataclasses import dataclass

from .graph import Link, Node
from .scores import Score

ROW_PICKERS = ("OWDataSampler", "OWSelectRows")
TAKE_A_RECIPE = (
    "OWTestAndScore",
    "OWCommittee",
    "OWCrossValidate",
    "OWLeakageCheck",
    "OWOverfittingCurves",
)


@dataclass(frozen=True)
class Rewiring:
    """Links to cut, and links to make: each a source, its output, a sink and its port."""

    cut: list[Link]
    made: list[tuple[Node, str, Node, str]]


def recipe_into_folds(step: Node, score: Score) -> Rewiring | None:
    """The raw data goes round the step, and its recipe to the evaluator's Preprocessor input.

    Widgets between the two must only pick rows, and serve this score alone.
    """
    raw, recipe, link = step.data, score.node.input("preprocessor"), score.tested
    if raw is None or "preprocessor" not in step.outputs or not score.in_folds:
        return None
    if score.node.kind not in TAKE_A_RECIPE or (recipe and recipe.source is not step):
        return None
    while link.source is not step:
        between, earlier = link.source, link.source.data
        if earlier is None or len(between.links_out) > 1 or between.kind not in ROW_PICKERS:
            return None
        link = earlier
    made = [(raw.source, raw.output, link.sink, link.port)]
    if recipe is None:
        made.append((step, "preprocessor", score.node, "preprocessor"))
    return Rewiring([link], made)
