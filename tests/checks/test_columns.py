"""Columns that were made from the class, and those that only predict it well."""

import numpy as np
import pytest
from Orange.classification import KNNLearner, RandomForestLearner

from orangecontrib.quorum import make_noise
from orangecontrib.quorum.checks.finding import Grade
from tests.studying import said, validated
from tools.simulated import numbers, under_both_classes, with_column


def grades(data):
    return {f.topic: f.grade for f in validated(KNNLearner(1), data, folds=2).checklist.findings}


@pytest.mark.parametrize("smoothing", [0, 1])
@pytest.mark.parametrize("seed", range(3))
def test_the_mean_class_of_a_postcode_is_a_leak(seed, smoothing):
    data, area = make_noise(400, 5, seed=seed), np.random.default_rng(seed).integers(80, size=400)
    sizes = np.bincount(area) + smoothing
    means = (np.bincount(area, data.Y) + smoothing / 2) / np.maximum(sizes, 1)
    data = with_column(data, "risk", 100 * means[area].round(3), "numbers", feature=True)
    assert grades(data)["class_means"] is Grade.LEAK


@pytest.mark.parametrize("seed", range(10))
def test_a_true_risk_from_elsewhere_is_not(seed):
    random = np.random.default_rng(seed)
    risk = random.random(60).round(2)[random.integers(60, size=600)]
    data = numbers(np.c_[risk, random.normal(size=600)], random.random(600) < risk)
    assert "class_means" not in grades(data)


@pytest.mark.parametrize(("slips", "grade"), [(0, Grade.LEAK), (4, Grade.LEAK), (17, Grade.RISK)])
def test_a_vote_with_many_exceptions_is_at_most_a_risk(slips, grade):
    data = make_noise(400, 5)
    vote = np.abs(data.Y - (np.arange(400) < slips))
    assert grades(with_column(data, "vote", vote, feature=True))["giveaway"] is grade


def test_too_few_rows_are_not_called_checked():
    checklist = validated(KNNLearner(1), make_noise(8, 3), folds=2).checklist
    assert {"class_means", "contradictions"} <= checklist.not_run.keys()


def test_the_same_rows_under_both_classes_are_explained():
    study = validated(RandomForestLearner(random_state=0), under_both_classes())
    assert study.results[0].forced.value < 0.25
    assert "as row 33 does row 1" in said(study)["contradictions"]
