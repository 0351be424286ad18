import re
import warnings

import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner

from orangecontrib.quorum import (
    BalanceClasses,
    PreprocessInCV,
    SelectFeatures,
    check_leakage,
    confusion_matrix,
    cross_validate,
    load_dataset,
    make_noise,
)
from orangecontrib.quorum.studies.leakage import measure_leakage
from orangecontrib.quorum.studies.study import Options
from tests.studying import said
from tests.tables import blobs, table_of, wine

LOGISTIC = LogisticRegressionLearner()


def notes_on(data):
    return said(measure_leakage(KNNLearner(), None, data, Options(folds=2), permutations=1))


def test_selection_on_gds360_leaks():
    data, select = load_dataset("gds360"), SelectFeatures(10)
    result = check_leakage(LOGISTIC, select, data, permutations=30, n_jobs=1)
    assert result.leaky_shuffled.mean() > 0.75
    assert result.safe_shuffled.mean() == pytest.approx(0.51, abs=0.08)
    assert (
        result.safe
        == confusion_matrix(cross_validate(PreprocessInCV(LOGISTIC, [select]), data)).accuracy
    )
    assert len(result.table()) == 62


def test_nineteen_permutations_give_one_in_twenty(iris):
    result = check_leakage(LOGISTIC, None, iris, permutations=19, folds=3)
    assert result.p_value == 0.05
    assert result.leaky == result.safe
    verdict, checked = result.verdict()
    assert checked.startswith("Checked: ")
    assert "beats chance: p = 0.05, the smallest that 19 permutations can give" in verdict


def test_too_few_permutations_do_not_pass_for_chance(iris):
    assert "needs more shuffles" in check_leakage(LOGISTIC, None, iris, 5, 3).verdict()[0]


def test_oversampling_before_the_split_leaks():
    result = check_leakage(
        KNNLearner(n_neighbors=1), BalanceClasses(), make_noise(100, 20, imbalance=3), 5, 5
    )
    assert result.leaky_shuffled.mean() > 0.8
    assert result.safe_shuffled.mean() < 0.75  # the share of the larger class


def test_shuffled_patients_keep_one_label_each():
    data, mixed = make_noise(48, 5, rows_per_patient=4), []

    def inspect(table):
        patients = table.get_column("patient")
        mixed.extend(len(set(table.Y[patients == patient])) > 1 for patient in set(patients))
        return table

    check_leakage(KNNLearner(), inspect, data, 5, 3, groups="patient", n_jobs=1)
    assert mixed
    assert not any(mixed)


def test_copied_rows_and_giveaway_columns_are_named():
    X, y = blobs(distance=1)
    X[:, 4], X[59], y[59] = y + np.linspace(0, 0.5, 60), X[2], y[2]
    X[59, 4] = X[2, 4]
    notes = notes_on(table_of(X, y))
    assert "row 60 of 3" in notes["copied rows"]
    assert "away: 'g5'." in notes["giveaway"]


@pytest.mark.parametrize("data", [wine(), load_dataset("gds360"), make_noise(12, 5000)])
def test_honest_data_raises_no_suspicion(data):
    assert notes_on(data).keys() <= {"raw_scale"}  # which is advice, and true of GDS360


def verdict_on(*inputs, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return " ".join(check_leakage(*inputs, n_jobs=1, **options).verdict())


def test_a_signal_in_a_rare_class_beats_chance():
    data = make_noise(400, 5, informative=1, imbalance=19)
    text = verdict_on(LogisticRegressionLearner(C=0.01), None, data, 19, 5)
    assert "Inside the folds, AUC is 0.8" in text
    assert "beats chance" in text
    assert "honest" not in text


@pytest.mark.parametrize("score", ["auc", "balanced_accuracy"])
def test_a_leak_is_seen_in_a_rare_class(score):
    data = make_noise(200, 500, imbalance=19)
    text = verdict_on(LOGISTIC, SelectFeatures(10), data, 10, 5, score=score)
    size = float(re.search(r"The leak adds ([\d.]+)", text)[1])
    assert size > (0.3 if score == "auc" else 10)


@pytest.mark.parametrize("score", ["auc", "accuracy"])
@pytest.mark.parametrize("seed", range(5))
def test_undersampling_is_no_leak(seed, score):
    data = make_noise(100, 20, imbalance=4, seed=seed)
    text = verdict_on(LOGISTIC, BalanceClasses("undersample"), data, 19, 5, score=score)
    assert "No leak was found" in text


def test_four_mice_allow_no_small_p():
    data = make_noise(40, 20, informative=20, rows_per_patient=10)
    text = verdict_on(LOGISTIC, None, data, 30, groups="patient")
    assert "cannot be judged" in text
    assert "4 groups allow no smaller p than 0.33" in text


def test_a_known_leak_gets_no_verdict(iris):
    patients = make_noise(120, 100, rows_per_patient=4)
    for text in (
        verdict_on(KNNLearner(), None, SelectFeatures(2)(iris), 2, 2),
        verdict_on(KNNLearner(), None, patients, 2, 2, groups=False),
    ):
        assert text.startswith("There is no verdict")
        assert "p =" not in text


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("empty", "wrong"), [(0.1, 0), (0, 0.02), (0.1, 0.02)])
def test_a_spoiled_copy_of_the_class_is_still_found(seed, empty, wrong):
    random = np.random.default_rng(seed)
    X, y = blobs(200, classes=2, distance=0.5, seed=seed)
    X[:, 2] = y ^ (random.permutation(200) < 200 * wrong)
    X[random.permutation(200) < 200 * empty, 2] = np.nan
    assert "away: 'g3'." in notes_on(table_of(X, y))["giveaway"]


def test_without_a_seed_the_shuffles_differ(iris):
    first, second = (check_leakage(LOGISTIC, None, iris, 3, 2, seed=None) for _ in range(2))
    assert first.inside.scores.tolist() != second.inside.scores.tolist()
