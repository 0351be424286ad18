"""The checks of a table, where its target is a number."""

import numpy as np
import pytest
from Orange.data import Table
from Orange.regression import RidgeRegressionLearner

from orangecontrib.quorum.checks.finding import Grade
from tools import simulated

from ..studying import validated
from ..tables import diabetes

DIABETES = diabetes()
Y, RANDOM = DIABETES.Y, np.random.default_rng(0)


def found(table):
    study = validated(RidgeRegressionLearner(), table, folds=3)
    return {finding.topic: finding for finding in study.checklist.findings}


@pytest.mark.parametrize(
    ("values", "grade"),
    [
        (Y, Grade.LEAK),
        ((32 - Y / 2.54).round(1), Grade.LEAK),
        (np.log10(Y).round(3), Grade.LEAK),
        (np.log1p(Y), Grade.LEAK),
        (1 / Y, Grade.LEAK),
        (np.where(np.arange(442) % 100 == 0, 9999, Y / 7), Grade.LEAK),
        (np.where(np.arange(442) % 3 == 0, np.nan, Y), Grade.LEAK),
        (Y > 140, Grade.LEAK),
        (Y + RANDOM.normal(0, 4, 442), Grade.RISK),
        (Y + RANDOM.normal(0, 25, 442), None),
        (Y.max() == Y, None),
    ],
)
def test_a_column_that_restates_the_target(values, grade):
    table = simulated.with_column(DIABETES, "later", values * 1.0, "numbers", feature=True)
    finding = found(table).get("giveaway")
    assert (finding and finding.grade) == grade
    assert finding is None or "'later'" in finding.evidence


def test_bins_in_any_order_give_the_target_away():
    bins = np.array([2, 0, 3, 1])[np.searchsorted([80, 150, 250], Y)]
    finding = found(simulated.with_column(DIABETES, "stage", bins, feature=True))["giveaway"]
    assert finding.grade is Grade.LEAK


def test_ages_that_lie_apart_are_only_a_risk():
    age = np.arange(442) % 5 * 1.0
    table = simulated.with_column(DIABETES, "age", age, "numbers", feature=True)
    table = simulated.with_number(table, 10 * age + RANDOM.normal(size=442))
    assert found(table)["giveaway"].grade is Grade.RISK


def test_a_mean_of_the_target_is_a_leak():
    assert found(simulated.with_class_means(DIABETES))["class_means"].grade is Grade.LEAK


def test_a_batch_gets_the_score_across_it():
    batch = np.arange(120) % 4
    table = simulated.with_number(simulated.batched(batch, batch), batch + RANDOM.normal(size=120))
    finding = found(table)["batch"]
    assert finding.other_score.headline.value < 0 and "Held-out R² is" in finding.evidence


@pytest.mark.parametrize("table", [DIABETES, Table("housing")], ids=["diabetes", "housing"])
def test_ordinary_tables_are_clear(table):
    assert not [finding for finding in found(table).values() if finding.is_warning]
