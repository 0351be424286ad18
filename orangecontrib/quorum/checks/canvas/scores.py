"""The places on a canvas where a score is made, and which rows train and are tested there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from ...data.tables import find_column
from .graph import LEARNER, MODEL, Gap, Link, Node, tables_behind

# A plot's colour, where it is known only that nobody changed it.
BY_THE_TARGET = True
# Test and Score's ways of testing, as it numbers them.
BY_FEATURE, ON_TRAINING_DATA, ON_TEST_DATA = 1, 4, 5
OUR_EVALUATORS = (
    "OWCommittee",
    "OWChooseInCV",
    "OWCrossValidate",
    "OWDecisionMap",
    "OWLeakageCheck",
    "OWOverfittingCurves",
    "OWThresholdInCV",
)
OUR_VIEWERS = ("OWUnknownAwareMatrix", "OWClassificationPlot", "OWScoreReport")
PLOTS = ("OWScatterPlot", "OWtSNE", "OWMDS", "OWLinearProjection", "OWRadviz", "OWFreeViz", "OWSOM")
APPLYING = ("OWPredictions", "OWClassify")
# They need no data to send their learner.
WITH_INNER_FOLDS = ("OWChooseInCV", "OWThresholdInCV")
NEED_A_LEARNER = (
    *("OWTestAndScore", "OWPermutationPlot", "OWParameterFitter"),
    *("OWCrossValidate", "OWLeakageCheck", "OWOverfittingCurves", *WITH_INNER_FOLDS),
)
SCORING = frozenset({*OUR_EVALUATORS, *OUR_VIEWERS, *PLOTS, *APPLYING, *NEED_A_LEARNER})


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

    @property
    def lacks_a_learner(self) -> bool:
        return self.node.kind in NEED_A_LEARNER and not self.learners


def scores_in(nodes: Iterable[Node]) -> Iterator[Score]:
    return filter(None, map(score_at, nodes))


def score_at(node: Node) -> Score | None:
    if (data := node.data) is None or node.obstacle:
        return None
    if node.kind in OUR_EVALUATORS:
        return Score(node, Method.PLANNED_FOLDS, data)
    if node.kind in ("OWPermutationPlot", "OWParameterFitter"):
        return Score(node, Method.RANDOM_FOLDS, data)
    if node.kind == "OWTestAndScore":
        return _test_and_score(node, data)
    if node.kind in APPLYING and (models := node.carrying(MODEL)):
        fitted = [link for link in models if link.source.facts.get("fitted", True)]
        trained = [table for model in fitted for table in tables_behind(model)]
        return Score(node, Method.GIVEN_ROWS, data, trained) if _has_truth(data, trained) else None
    if node.kind in OUR_VIEWERS and (data.source.kind, data.output) == (
        "OWCommittee",
        "predictions",
    ):
        return Score(node, Method.GIVEN_ROWS, data, tables_behind(data))
    if node.kind in PLOTS and data.table is not None:
        targets = [target.name for target in data.table.domain.class_vars]
        if targets and node.facts.get("attr_color") in (*targets, BY_THE_TARGET):
            return Score(node, Method.PICTURE, data)
    return None


def unfinished(node: Node) -> Gap | None:
    """Why a widget that is there to score has no score that can be checked."""
    if node.obstacle and node.kind in {*NEED_A_LEARNER, *OUR_EVALUATORS, *APPLYING} and node.data:
        return node.obstacle
    if node.kind not in NEED_A_LEARNER or node.kind in WITH_INNER_FOLDS or not node.inputs:
        return None
    if node.kind == "OWTestAndScore" and node.input("train_data") and not score_at(node):
        return Gap("It is set to test on test data, and has none.", "Link some to Test Data.")
    return None if score_at(node) else Gap("Nothing is linked to its Data.", "Link the data.")


def _test_and_score(node: Node, data: Link) -> Score | None:
    resampling = node.facts.get("resampling")
    if data.port == "test_data":
        return None
    if resampling == ON_TRAINING_DATA:
        return Score(node, Method.GIVEN_ROWS, data, [data])
    if resampling == ON_TEST_DATA:
        test = node.input("test_data")
        return Score(node, Method.GIVEN_ROWS, test, [data]) if test else None
    by_feature = resampling == BY_FEATURE and node.facts.get("fold_feature")
    return Score(node, Method.FOLDS_BY_FEATURE if by_feature else Method.RANDOM_FOLDS, data)


def _has_truth(data: Link, trained: list[Link]) -> bool:
    """Predictions for unlabelled rows are no score. Our widgets find the truth in any role."""
    if data.table is None or data.table.domain.class_vars:
        return True
    targets = [each for link in trained if link.table for each in link.table.domain.class_vars]
    if not targets and any(link.table for link in trained):
        return True  # no model was made, so it is the target that is lacking, and on both sides
    is_ours = data.sink.kind == "OWClassify"
    return is_ours and any(find_column(data.table.domain, each.name) for each in targets)
