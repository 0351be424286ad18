"""What each kind of widget learns from its rows, and which columns carry that on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from Orange import preprocess as stock
from Orange.data import Table
from Orange.preprocess.discretize import EntropyMDL

from ...data.lineage import WITHIN_SAMPLES, ancestry, fitted_step, parents
from ...data.tables import layout_of
from ...preprocess.recipes import Step, Steps, describe, steps_of
from .graph import COLUMNS, MODEL, Link, Node, tables_behind
from .kinds import MODEL_VIEWERS
from .scores import ON_TEST_DATA, ON_TRAINING_DATA

# As Discretize numbers its methods, and Linear Projection its placements.
DEFAULT_METHOD, ENTROPY, BY_LDA = 0, 2, 1
_FITTED_STOCK_STEPS = (
    *(stock.Impute, stock.Normalize, stock.Scale, stock.Discretize),
    *(stock.ProjectPCA, stock.ProjectCUR, stock.RemoveSparse),
)
_BY_FEATURES = {
    "OWPCA": "a PCA",
    "OWManifoldLearning": "an embedding",
    "OWtSNE": "an embedding",
    "OWMDS": "an embedding",
    "OWKMeans": "clusters",
    "OWLouvainClustering": "clusters",
    "OWDBSCAN": "clusters",
    "OWHierarchicalClustering": "clusters",
}


class LearnedFrom(Enum):
    FEATURES = auto()
    LABELS = auto()
    # Its columns are the calls of a model that was trained on the rows; or held-out calls.
    OWN_CALLS = auto()
    HELD_OUT_CALLS = auto()


@dataclass(frozen=True, eq=False)
class CanvasStep:
    """Something that a widget learned from the rows on the `seen` links.

    `did` completes "'Title' ...". `marks` gives the columns on a link that carry what was learned.
    If it `shapes_all`, every feature does, which is certain even where no data flows.
    """

    node: Node
    learned_from: LearnedFrom
    did: str
    seen: list[Link]
    marks: Callable[[Link], frozenset[str]]
    selects: bool = False
    shapes_all: bool = False
    only_fills_gaps: bool = False
    by_formula: bool = False


def _new_columns(link: Link) -> frozenset[str]:
    return link.new_names


def _all_features(link: Link) -> frozenset[str]:
    return link.features


def _listed_features(link: Link) -> frozenset[str]:
    return link.features if link.carries == COLUMNS else frozenset()


def _refitted_columns(link: Link) -> frozenset[str]:
    """Those that this widget made from figures of the data, under their old names or new ones."""
    data = link.source.data
    if link.table is None or data is None or data.table is None:
        return frozenset()
    earlier = set(map(id, data.table.domain.attributes))
    made = (column for column in link.table.domain.attributes if id(column) not in earlier)
    return frozenset(c.name for c in made if fitted_step(c) not in (None, WITHIN_SAMPLES))


def steps_at(node: Node) -> Iterator[CanvasStep]:
    behind_models = [table for model in node.carrying(MODEL) for table in tables_behind(model)]
    if node.kind in ("OWNomogram", "OWScoringSheetViewer"):
        yield CanvasStep(
            node, LearnedFrom.LABELS, "chose columns", behind_models, _all_features, selects=True
        )
    if node.kind in MODEL_VIEWERS:
        known = frozenset[str]().union(*(link.names for link in behind_models))
        did = "marked rows through a model, and so"
        yield CanvasStep(node, LearnedFrom.LABELS, did, behind_models, lambda k: k.names - known)
    if (data := node.data) is None:
        return
    kind, facts, seen = node.kind, node.facts, [data]
    targets = {target.name for target in data.table.domain.class_vars} if data.table else set()
    if kind == "OWSilhouettePlot" and facts.get("cluster_var") in targets:
        yield CanvasStep(node, LearnedFrom.LABELS, "scored each row", seen, _new_columns)
    elif kind == "OWCorrelations":
        sent = node.outputs.get("features") or ()
        used = {facts.get("feature"), *(column.name for column in sent)}
        source = LearnedFrom.FEATURES if targets.isdisjoint(used) else LearnedFrom.LABELS
        if any(link.output == "features" for link in node.links_out):
            yield CanvasStep(node, source, "chose columns", seen, _listed_features, selects=True)
    elif kind in ("OWRank", "OWSelectFeatures") and not facts.get("keeps_all"):
        yield CanvasStep(
            node, LearnedFrom.LABELS, "chose columns", seen, _all_features, selects=True
        )
    elif kind == "OWPreprocess":
        yield from _recipe_steps(node, seen)
    elif kind == "OWDiscretize":
        yield from _discretizing(node, data)
    elif kind in ("OWPLS", "OWFreeViz") or facts.get("placement") == BY_LDA:
        yield CanvasStep(node, LearnedFrom.LABELS, "fitted a projection", seen, _new_columns)
    elif kind in ("OWGroupBy", "OWPivot", "OWFeatureConstructor"):
        yield CanvasStep(
            node, LearnedFrom.LABELS, "made columns", seen, _made_from_the_class, by_formula=True
        )
    elif kind == "OWImpute":
        did = "filled in missing values"
        yield CanvasStep(
            node, LearnedFrom.FEATURES, did, seen, _refitted_columns, only_fills_gaps=True
        )
    elif kind == "OWContinuize":
        yield CanvasStep(node, LearnedFrom.FEATURES, "scaled columns", seen, _refitted_columns)
    elif kind in _BY_FEATURES:
        yield CanvasStep(
            node, LearnedFrom.FEATURES, f"fitted {_BY_FEATURES[kind]}", seen, _new_columns
        )
    elif kind in ("OWPredictions", "OWClassify"):
        yield CanvasStep(
            node, LearnedFrom.OWN_CALLS, "made predictions", behind_models, _new_columns
        )
    elif kind in ("OWTestAndScore", "OWCrossValidate", "OWCommittee"):
        own = kind == "OWCommittee" or facts.get("resampling") in (ON_TRAINING_DATA, ON_TEST_DATA)
        source = LearnedFrom.OWN_CALLS if own else LearnedFrom.HELD_OUT_CALLS
        yield CanvasStep(node, source, "made predictions", seen, _new_columns)


def _recipe_steps(node: Node, seen: list[Link]) -> Iterator[CanvasStep]:
    steps, table = steps_of(node.facts.get("recipe")), seen[0].table
    by_labels = partial(CanvasStep, node, LearnedFrom.LABELS, seen=seen, marks=_all_features)
    if any(isinstance(getattr(step, "method", None), EntropyMDL) for step in steps):
        yield by_labels(did="cut columns into bins", shapes_all=True)
    elif any(_leaves_some_out(step, steps[:at], table) for at, step in enumerate(steps)):
        yield by_labels(did="chose columns", selects=True, shapes_all=True)
    if fitted := [step for step in steps if isinstance(step, _FITTED_STOCK_STEPS)]:
        did = f"fitted {' and '.join(map(describe, fitted))}"
        only_fills = all(isinstance(step, stock.Impute) for step in fitted)
        yield CanvasStep(
            node, LearnedFrom.FEATURES, did, seen, _all_features, only_fills_gaps=only_fills
        )


def _leaves_some_out(step: Step, earlier: Steps, table: Table | None) -> bool:
    """By its settings, as the steps after it may rename or mix the columns that it kept."""
    if not isinstance(step, stock.SelectBestFeatures):
        return False
    if table is None or not step.k or isinstance(step.k, float):
        return bool(step.k != 1.0 or type(step.k) is int)
    widths = layout_of(table.domain).categories.clip(1)
    makes_indicators = any(isinstance(each, stock.Continuize) for each in earlier)
    return bool(step.k < (widths.sum() if makes_indicators else len(widths)))


def _discretizing(node: Node, data: Link) -> Iterator[CanvasStep]:
    methods = node.facts.get("methods", {})

    def by_entropy(link: Link) -> frozenset[str]:
        return frozenset(
            name
            for name in _refitted_columns(link)
            if (methods.get(name, DEFAULT_METHOD) or methods.get(None)) == ENTROPY
        )

    if ENTROPY in methods.values():
        is_certain = data.table is None  # with data, the columns themselves tell
        did = "cut columns into bins"
        yield CanvasStep(node, LearnedFrom.LABELS, did, [data], by_entropy, shapes_all=is_certain)
    yield CanvasStep(node, LearnedFrom.FEATURES, "cut columns into bins", [data], _refitted_columns)


def _made_from_the_class(link: Link) -> frozenset[str]:
    data = link.source.data
    if link.table is None or data is None or data.table is None:
        return frozenset()
    targets = {target.name for target in data.table.domain.class_vars}

    def uses_class(name: str) -> bool:
        column = link.table.domain[name]  # type: ignore[union-attr]
        if not parents(column):  # an aggregate is named after its column
            return name.rpartition(" - ")[0] in targets
        return any(each.name in targets for each in ancestry([column]))

    return frozenset(filter(uses_class, _new_columns(link)))
