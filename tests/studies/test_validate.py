import numpy as np
import pytest
from Orange.base import Learner
from Orange.classification import KNNLearner, LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import Table
from Orange.evaluation import CA, CrossValidation
from Orange.preprocess import Discretize, Impute, Normalize, ProjectPCA

from orangecontrib.quorum import (
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    confusion_matrix,
    cross_validate,
    make_noise,
)
from orangecontrib.quorum.predictions.predictions import PredictionKind
from orangecontrib.quorum.predictions.results import as_results
from orangecontrib.quorum.predictions.table import read_predictions
from orangecontrib.quorum.splitting import plan
from tests.studying import validated
from tests.tables import Recorder, blobs, calls, changed, table_of

LOGISTIC = LogisticRegressionLearner()


def run_validation(learner, data, folds=10):
    return validated(learner, data, folds=folds, in_detail=True).results[0]


def test_every_row_gets_votes_and_a_stratified_fold(iris):
    table = cross_validate(CommitteeLearner(), iris)
    predictions = read_predictions(table)
    assert (predictions.kind, predictions.votes.outputs.shape) == (
        PredictionKind.held_out,
        (10, 150, 3),
    )
    assert (np.bincount((3 * table.get_column("Fold") + iris.Y).astype(int)) == 5).all()
    assert confusion_matrix(table).accuracy > 0.9


def test_leave_one_out_by_row_and_by_group():
    data = make_noise(24, 5, rows_per_patient=4)
    assert len(set(cross_validate(LOGISTIC, data, None, False).get_column("Fold"))) == 24
    assert len(set(cross_validate(LOGISTIC, data, None, "patient").get_column("Fold"))) == 6


@pytest.mark.parametrize("learner", [LOGISTIC, CommitteeLearner()], ids=["plain", "committee"])
def test_noise_scores_at_chance(learner):
    wrapped = PreprocessInCV(learner, [SelectFeatures(10)])
    runs = [run_validation(wrapped, make_noise(40, 1000, seed=seed), 5) for seed in range(10)]
    assert np.mean([run.forced.value for run in runs]) == pytest.approx(0.5, abs=0.08)
    assert np.mean([run.training.accuracy for run in runs]) > 0.9


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "learner", [LOGISTIC, CommitteeLearner(3, novelty=0.2)], ids=["plain", "committee"]
)
def test_no_test_row_influences_a_fit(learner, seed):
    data, wrapped = (
        table_of(*blobs(seed=seed, distance=1)),
        PreprocessInCV(learner, [Normalize(), SelectFeatures([2, 4])]),
    )
    before = cross_validate(wrapped, data, 4, seed=seed)
    probe, *others = np.flatnonzero(before.get_column("Fold") == 0)
    X = data.X.copy()
    X[others] *= 1000
    after = cross_validate(wrapped, changed(data, X=X), 4, seed=seed)
    np.testing.assert_array_equal(before.metas[probe], after.metas[probe])


@pytest.mark.parametrize("folds", [4, 10])
def test_no_patient_is_on_both_sides_of_a_fold_or_a_part(folds):
    data, recorder = make_noise(48, 6, rows_per_patient=4), Recorder()
    fold_of = cross_validate(
        CommitteeLearner(preprocessors=recorder), data, folds, "patient"
    ).get_column("Fold")
    assert len(recorder.fits) == 10 * folds
    for place, seen in enumerate(recorder.fits):
        used = np.isin(data.ids, list(seen))
        assert set(used.reshape(12, 4).sum(axis=1)) == {0, 4}
        assert not used[fold_of == place // 10].any()
        assert not used[fold_of != place // 10].all()


def test_groups_reach_the_inner_folds(monkeypatch):
    sizes, assign = [], plan.stratified
    monkeypatch.setattr(
        plan,
        "stratified",
        lambda labels, units, *rest: (
            sizes.append(set(np.unique(units, return_counts=True)[1]))
            or assign(labels, units, *rest)
        ),
    )
    cross_validate(
        PreprocessInCV(LOGISTIC, [SelectFeatures([1, 2])]),
        make_noise(48, 6, rows_per_patient=4),
        3,
        "patient",
    )
    assert sizes == [{4}] * (1 + 3)


def test_copies_stay_in_one_fold():
    recalls = []
    for seed in range(10):
        X = np.random.default_rng(seed).normal(size=(50, 20))
        data = table_of(np.vstack([X, np.tile(X[45:], (9, 1))]), np.arange(95) >= 45)
        table = cross_validate(KNNLearner(n_neighbors=1), data)
        assert (np.ptp(table.get_column("Fold")[45:].reshape(10, 5), axis=0) == 0).all()
        recalls.append(confusion_matrix(table).recalls[1].value)
    assert np.mean(recalls) < 0.3


@pytest.mark.parametrize(
    "learner", [NaiveBayesLearner(), CommitteeLearner(5)], ids=["bayes", "committee"]
)
def test_titanic_gets_ordinary_folds(learner):
    titanic = Table("titanic")
    result = run_validation(learner, titanic, 5)
    assert np.ptp(np.bincount(result.predictions.folds)) <= 1
    assert result.forced.value == pytest.approx(
        CA(CrossValidation(k=5)(titanic, [learner]))[0], abs=0.015
    )


def test_unknown_truth_is_predicted_and_changes_nothing(iris):
    data = changed(iris, Y=np.where(np.arange(150) % 10, iris.Y, np.nan))
    known = ~np.isnan(data.Y)
    table = cross_validate(LOGISTIC, data)
    assert calls(table[known]) == calls(cross_validate(LOGISTIC, data[known]))
    assert calls(table)[0] == "Iris-setosa"


def test_results_suit_stock_scores(iris):
    learner = CommitteeLearner(quorum=1)
    result = run_validation(learner, iris)
    assert (
        CA(as_results(iris, [result.predictions], [learner]))[0]
        == result.forced.value
        > result.held_out.accuracy
    )


@pytest.mark.parametrize(("learner", "fits"), [(LOGISTIC, 5), (CommitteeLearner(3), 15)])
def test_selection_frequencies(learner, fits):
    data = make_noise(200, 50, informative=2)
    selected = run_validation(
        PreprocessInCV(learner, [SelectFeatures(4), Normalize()]), data, 5
    ).selected
    assert selected.metas[:2, 0].tolist() == ["x1", "x2"]
    assert selected.X[0, :2].tolist() == [fits, 1]
    assert selected.X[:, 0].sum() == 4 * fits


@pytest.mark.parametrize(
    "step", [SelectFeatures(2), Normalize(), Discretize(), Impute(), ProjectPCA(2)], ids=repr
)
def test_fitted_preprocessing_is_warned_about(iris, step):
    with pytest.warns(UserWarning, match="too good"):
        cross_validate(LOGISTIC, step(iris), 3)


def test_novelty_holds_its_share_in_cross_validation():
    learner = CommitteeLearner(novelty=0.1, preprocessors=SelectFeatures(10))
    runs = [
        run_validation(learner, make_noise(80, 500, informative=10, seed=seed), 4)
        for seed in range(5)
    ]
    assert np.mean([run.predictions.votes.vetoes > 0 for run in runs]) == pytest.approx(
        0.08, abs=0.05
    )


def test_a_failing_fold_is_reported_with_its_cause(iris):
    class Fussy(Learner):
        def fit_storage(self, data):
            if iris.ids[0] not in data.ids:
                raise ZeroDivisionError("no first row")
            return LOGISTIC(data)

    with pytest.raises(InputError, match=r"Fold \d+ failed: no first row"):
        cross_validate(Fussy(), iris)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"groups": "ward"}, "no column 'ward'"),
        ({"groups": "iris"}, "is the class"),
        ({"folds": 1}, "folds"),
    ],
)
def test_bad_options_are_explained(iris, options, words):
    with pytest.raises(InputError, match=words):
        cross_validate(LOGISTIC, iris, **options)
