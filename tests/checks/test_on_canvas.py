"""The checks on plain graphs, without Qt."""

import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from Orange.data import Domain, StringVariable, Table

from orangecontrib.quorum import SelectFeatures, load_dataset, make_noise
from orangecontrib.quorum.checks.canvas.case import Trace
from orangecontrib.quorum.checks.canvas.graph import LEARNER, MODEL, RESULTS, Link, Node
from orangecontrib.quorum.checks.checklist import CHECKS
from orangecontrib.quorum.checks.finding import Grade
from orangecontrib.quorum.studies.audit import audit
from orangecontrib.quorum.studies.shuffle_test import shuffled
from tests.tables import changed, diabetes, table_of, wine
from tools import simulated
from tools.make_rules import page

NOISE = make_noise(60, 20)


def chain(*stops, **facts):
    """Each stop is a kind and the table that it sends. The last goes to Test and Score."""
    nodes = [Node(kind, kind, {"data": table}) for kind, table in stops]
    nodes.append(Node("Test", "OWTestAndScore", facts=facts))
    for source, sink in pairwise(nodes):
        Link(source, "data", sink, "data")
    return nodes


def file(table):
    return chain(("OWFile", table))


def with_test_file(nodes, *stops):
    *tested, _ = chain(*stops)
    tested[-1].links_out.clear()
    Link(tested[-1], "data", nodes[-1], "test_data")
    return nodes + tested


def own_predictions():
    called = simulated.with_column(NOISE, "call", NOISE.X[:, 0], "numbers", feature=True)
    nodes, tree = chain(("OWFile", NOISE), ("OWPredictions", called)), Node("Tree", "OWTreeLearner")
    Link(nodes[0], "data", tree, "data")
    Link(tree, "model", nodes[1], "predictors", MODEL)
    return [*nodes, tree]


def picked_rows():
    nodes = chain(("OWFile", NOISE), ("OWConfusionMatrix", NOISE[:40]))
    nodes[1].inputs[0].carries = RESULTS
    return nodes


def many_learners():
    nodes = file(NOISE)
    for number in range(4):
        Link(Node(f"Learner {number}", "OWKNNLearner"), "learner", nodes[1], "learner", LEARNER)
    return nodes


FRESH = make_noise(60, 20, seed=1)
SCORES = simulated.with_column(FRESH, "PC1", FRESH.X[:, 0], "numbers", feature=True)
IN_BATCH = np.arange(120) % 40 < np.repeat([4, 20, 36], 40)
RAW = changed(make_noise(30, 500), X=np.exp(5 + 2 * make_noise(30, 500).X).round())
SPELT = table_of(NOISE.X, np.arange(60) % 3, classes=["tumour", "TUMOUR", "normal"])
WEIGHTS = np.array([*map(str, range(59)), "heavy"], object)
BAD = {
    "training_rows": chain(("OWFile", NOISE), resampling=4),
    "own_predictions": own_predictions(),
    "saw_labels": chain(
        ("OWFile", NOISE),
        ("OWRank", SelectFeatures(3)(NOISE)),
        ("OWDataSampler", SelectFeatures(3)(NOISE)[:30]),
    ),
    "picked_rows": picked_rows(),
    "prepared_apart": with_test_file(
        chain(("OWFile", NOISE), resampling=5), ("OWFile", FRESH), ("OWPCA", SCORES)
    ),
    "saw_features": chain(("OWFile", FRESH), ("OWPCA", SCORES)),
    "winner": many_learners(),
    "invented_classes": chain(
        ("OWFile", changed(NOISE, Y=np.where(np.arange(60) % 3, NOISE.Y, np.nan))),
        ("OWImpute", NOISE),
    ),
    "class_means": file(simulated.with_class_means(make_noise(300, 5))),
    "contradictions": file(simulated.under_both_classes()),
    "copies": file(NOISE[np.arange(90) % 60]),
    "near_copies": file(simulated.with_near_copies(NOISE)),
    "patients": file(simulated.patients()),
    "time_order": file(simulated.walks()),
    "batch": file(simulated.batched(np.arange(120) // 40, IN_BATCH)),
    "giveaway": file(simulated.with_column(NOISE, "drug", NOISE.Y, feature=True)),
    "missing_codes": file(
        changed(NOISE, X=np.where(np.eye(60, 20) * np.eye(60, 1), -999, NOISE.X))
    ),
    "raw_scale": file(RAW),
    "spelling": file(SPELT),
    "stray_text": file(NOISE.add_column(StringVariable("weight"), WEIGHTS)),
    "traced_labels": file(NOISE),
    "traces": file(SelectFeatures(3)(NOISE)),
}


@pytest.mark.parametrize("topic", CHECKS)
def test_each_check_alone_finds_its_bad_example(topic):
    nodes = BAD[topic]
    traces = {nodes[-1]: Trace("They changed.")} if topic == "traced_labels" else {}
    (audited,) = [each for each in audit(nodes, traces=traces).scores if each.node.title == "Test"]
    assert [finding.topic for finding in audited.findings] == [topic]
    assert CHECKS[topic].grades.startswith(str(audited.findings[0].grade))


@pytest.mark.parametrize(
    "table",
    [
        *map(Table, ["iris", "zoo", "titanic", "heart_disease"]),
        *map(load_dataset, ["khan-train", "gds360", "yeast"]),
        *(wine(), diabetes(), simulated.mostly_zeros(), NOISE.to_sparse(), NOISE[:1], NOISE[:0]),
        changed(NOISE, Y=NOISE.Y * np.nan),
    ],
)
def test_ordinary_data_gets_no_leak(table):
    assert audit(file(table)).count(Grade.LEAK) == 0


def test_groups_are_found_without_a_class():
    patients = simulated.numeric_patients()
    for table in (
        patients,
        patients.transform(Domain(patients.domain.attributes, None, patients.domain.metas)),
    ):
        (finding,) = audit(file(table)).scores[0].findings
        assert finding.topic == "patients" and "'patient'" in finding.evidence


def test_rows_are_followed_through_a_widget_that_numbers_them_anew():
    reduced = SelectFeatures(3)(NOISE)
    renumbered = Table.from_numpy(reduced.domain, reduced.X, reduced.Y)
    (audited,) = audit(chain(("OWFile", NOISE), ("OWRank", reduced), (None, renumbered))).scores
    assert audited.verdict == "leak"


def test_labels_are_shuffled_by_patient_in_any_role():
    data = simulated.patients()
    mixed = shuffled(data, {"class"}, 0)
    assert (mixed.Y != data.Y).any() and not np.ptp(mixed.Y.reshape(-1, 4), axis=1).any()
    assert sorted(shuffled(data, {"x1"}, 0).X[:, 0]) == sorted(data.X[:, 0])


def test_the_manuals_page_is_made_from_the_rules():
    assert (Path(__file__).parents[2] / "doc" / "rules.md").read_text("utf-8") == page()


def test_the_rules_need_no_qt():
    script = "import sys; sys.modules['AnyQt'] = None; import tools.make_rules"
    assert subprocess.call([sys.executable, "-c", script]) == 0
