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
from orangecontrib.quorum.evaluation.leakage import run_leakage
from tests.tables import blobs, table_of, wine

LOGISTIC = LogisticRegressionLearner()


def notes_on(data):
    return {note.topic: note.text for note in run_leakage(KNNLearner(), None, data, 1, 2).notes}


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
    (verdict,) = result.verdict()
    assert "beats chance: p = 0.05, the smallest that 19 permutations can give" in verdict


def test_too_few_permutations_do_not_pass_for_chance(iris):
    assert "needs more shuffles" in check_leakage(LOGISTIC, None, iris, 5, 3).verdict()[0]


def test_oversampling_before_the_split_leaks():
    result = check_leakage(
        KNNLearner(n_neighbors=1), BalanceClasses(), make_noise(100, 20, imbalance=3), 5, 5
    )
    assert result.leaky_shuffled.mean() > 0.8 > result.majority > result.safe_shuffled.mean()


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
    assert "row 60 of 3" in notes["copies"]
    assert "away: 'g5'." in notes["giveaway"]


@pytest.mark.parametrize("data", [wine(), load_dataset("gds360"), make_noise(12, 5000)])
def test_honest_data_raises_no_suspicion(data):
    assert notes_on(data) == {}
