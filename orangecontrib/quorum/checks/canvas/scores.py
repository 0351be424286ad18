"""The places on a canvas where a score is made, and which rows train and are tested there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from ...data.marks import prediction_columns, truth_column
from .graph import LEARNER, MODEL, Link, Node, tables_behind

# Test and Score's ways of testing, as it numbers them.
BY_FEATURE, ON_TRAINING_DATA, ON_TEST_DATA = 1, 4, 5
OUR_EVALUATORS = (
    "OWCommittee",
    "OWChooseInCV",
    "OWCrossValidate",
    "OWDecisionMap",
    "OWLeakageCheck",
    "OWOverfittingCurves",
)
OUR_VIEWERS = ("OWUnknownAwareMatrix", "OWClassificationPlot")
PLOTS = ("OWScatterPlot", "OWtSNE", "OWMDS", "OWLinearProjection", "OWRadviz", "OWFreeViz", "OWSOM")


class Method(Enum):
    RANDOM_FOLDS = auto()
    FOLDS_BY_FEATURE = auto()
    PLANNED_FOLDS = auto()
    GIVEN_ROWS = auto()
    PICTURE = auto()


@dataclass(frozen=True, eq=False)
class Score:
    """`trained` is for GIVEN_ROWS; in folds, the tested rows also train."""

    node: Node
    method: Method
    tested: Link
    trained: list[Link] = field(default_factory=list)

    @property
    def tables(self) -> list[Link]:
        return list(dict.fromkeys([self.tested, *self.trained]))

    @property
    def in_folds(self) -> bool:
        return self.method not in (Method.GIVEN_ROWS, Method.PICTURE)

    @property
    def learners(self) -> list[Link]:
        return self.node.carrying(LEARNER, MODEL)


def scores_in(nodes: Iterable[Node]) -> Iterator[Score]:
    return filter(None, map(score_at, nodes))


def score_at(node: Node) -> Score | None:
    if (data := node.data) is None:
        return None
    if node.kind in OUR_EVALUATORS:
        return Score(node, Method.PLANNED_FOLDS, data)
    if node.kind in ("OWPermutationPlot", "OWParameterFitter"):
        return Score(node, Method.RANDOM_FOLDS, data)
    if node.kind == "OWTestAndScore":
        return _test_and_score(node, data)
    if node.kind in ("OWPredictions", "OWClassify") and _has_truth(node, data):
        fitted = [link for link in node.carrying(MODEL) if link.source.facts.get("fitted", True)]
        trained = [table for model in fitted for table in tables_behind(model)]
        return Score(node, Method.GIVEN_ROWS, data, trained)
    if node.kind in OUR_VIEWERS and (data.source.kind, data.output) == (
        "OWCommittee",
        "predictions",
    ):
        return Score(node, Method.GIVEN_ROWS, data, tables_behind(data))
    if node.kind in PLOTS and data.table is not None:
        targets = [target.name for target in data.table.domain.class_vars]
        if node.facts.get("attr_color") in targets:
            return Score(node, Method.PICTURE, data)
    return None


def _test_and_score(node: Node, data: Link) -> Score | None:
    resampling = node.facts.get("resampling")
    if resampling == ON_TRAINING_DATA:
        return Score(node, Method.GIVEN_ROWS, data, [data])
    if resampling == ON_TEST_DATA:
        test = node.input("test_data")
        return Score(node, Method.GIVEN_ROWS, test, [data]) if test else None
    by_feature = resampling == BY_FEATURE and node.facts.get("fold_feature")
    return Score(node, Method.FOLDS_BY_FEATURE if by_feature else Method.RANDOM_FOLDS, data)


def _has_truth(node: Node, data: Link) -> bool:
    """Predictions for unlabelled rows are no score."""
    if data.table is None or data.table.domain.class_vars:
        return True
    output = node.outputs.get("predictions")
    marked = prediction_columns(output.domain) if output is not None else []
    return bool(marked) and truth_column(output.domain, marked[-1]) is not None  # type: ignore[union-attr]
