"""Studies of a numeric target."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from Orange import modelling, regression
from Orange.classification import LogisticRegressionLearner
from Orange.data import ContinuousVariable, Domain, Table
from Orange.ensembles import SklAdaBoostRegressionLearner
from Orange.ensembles.stack import StackedFitter
from Orange.evaluation import MAE, R2, RMSE, CrossValidation
from Orange.preprocess import Impute, Normalize
from sklearn import metrics

from orangecontrib.quorum import (
    BalanceClasses,
    ChooseInCV,
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    check_leakage,
    classify,
    compare_learners,
    confusion_matrix,
    cross_validate,
    make_noise,
)
from orangecontrib.quorum.data.training import read_target
from orangecontrib.quorum.datasets.simulated import simulate
from orangecontrib.quorum.predictions.results import as_results
from orangecontrib.quorum.reports.methods import methods_text
from orangecontrib.quorum.studies.compare import compare, every_score
from orangecontrib.quorum.studies.curves import overfitting_curves
from orangecontrib.quorum.studies.leakage import Runs
from orangecontrib.quorum.studies.study import Options
from tools import simulated

from ..studying import said, validated
from ..tables import Recorder, changed, diabetes

DIABETES = diabetes()
RIDGE, NEAREST = regression.RidgeRegressionLearner(), regression.KNNRegressionLearner(1)
SEEDED = {"random_state": 0}
LEARNERS = [
    regression.LinearRegressionLearner(),
    RIDGE,
    regression.LassoRegressionLearner(),
    regression.ElasticNetLearner(),
    regression.MeanLearner(),
    regression.PLSRegressionLearner(),
    regression.PolynomialLearner(degree=2),
    regression.SimpleRandomForestLearner(seed=0),
    regression.NuSVRLearner(),
    regression.CurveFitLearner("a * g3 + b", available_feature_names=["g3"], functions=[]),
    SklAdaBoostRegressionLearner(n_estimators=5, **SEEDED),
    modelling.ConstantLearner(),
    modelling.KNNLearner(),
    modelling.SVMLearner(),
    modelling.TreeLearner(),
    modelling.RandomForestLearner(**SEEDED),
    modelling.GBLearner(n_estimators=5, **SEEDED),
    modelling.XGBLearner(n_estimators=5, **SEEDED),
    modelling.SGDLearner(**SEEDED),
    modelling.NNLearner(hidden_layer_sizes=(4,), max_iter=20, **SEEDED),
    StackedFitter([RIDGE, modelling.KNNLearner()], k=2),
]


def stock_predictions(learner, table):
    folds, expected = table.get_column("Fold"), np.empty(len(table))
    rows = table.transform(Domain(table.domain.attributes, table.domain.class_var))
    for fold in np.unique(folds):
        expected[folds == fold] = np.ravel(learner(rows[folds != fold])(rows[folds == fold]))
    return expected


def r2_of(table):
    return metrics.r2_score(table.Y, table.get_column("Prediction"))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: type(learner).__name__)
def test_predictions_equal_oranges_on_the_same_folds(learner):
    gaps = np.random.default_rng(0).random((120, 10)) < 0.02
    data = changed(DIABETES[:120], X=np.where(gaps, np.nan, DIABETES.X[:120]))
    for own in (learner, PreprocessInCV(learner)):
        table = cross_validate(own, data, folds=3)
        np.testing.assert_allclose(
            table.get_column("Prediction"), stock_predictions(learner, table)
        )


@pytest.mark.parametrize("folds", [4, None])
def test_groups_and_leaving_one_out_train_on_all_the_other_rows(folds):
    table = cross_validate(RIDGE, simulated.numeric_patients(within=0.5), folds)
    np.testing.assert_allclose(table.get_column("Prediction"), stock_predictions(RIDGE, table))


@pytest.mark.parametrize("weighted", [False, True])
def test_scores_equal_scikit_learns(weighted):
    weights = np.random.default_rng(0).uniform(0.2, 2, len(DIABETES)) if weighted else None
    study = validated(RIDGE, changed(DIABETES, W=weights) if weighted else DIABETES)
    predicted = study.results[0].predictions.values
    peers = metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error
    for standings, peer in zip(every_score(study), peers, strict=True):
        (estimate,) = standings.estimates
        assert estimate.value == pytest.approx(peer(DIABETES.Y, predicted, sample_weight=weights))
        assert estimate.low < estimate.value < estimate.high


def test_orange_scores_our_results_alike():
    study = validated(RIDGE, DIABETES)
    results = as_results(study.tested, [study.results[0].predictions], [RIDGE])
    ours = [each.scores[0] for each in every_score(study)]
    assert [score(results)[0] for score in (R2, RMSE, MAE)] == pytest.approx(ours)


def test_the_baseline_is_each_folds_training_mean():
    study = validated(regression.MeanLearner(), simulated.numeric_walks())
    np.testing.assert_allclose(study.baseline.calls, study.results[0].repeats[0].calls)


@pytest.mark.parametrize("seed", range(3))
def test_every_fold_has_a_row_of_each_range(seed):
    data = simulated.with_number(
        make_noise(100, 3), np.random.default_rng(seed).lognormal(size=100)
    )
    folds = cross_validate(RIDGE, data, seed=seed).get_column("Fold")
    assert (np.sort(folds[np.argsort(data.Y)].reshape(10, 10)) == np.arange(10)).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "make",
    [
        simulated.numeric_patients,
        simulated.numeric_copies,
        lambda seed: simulated.numeric_copies(seed, codes=8),
        simulated.numeric_walks,
    ],
    ids=["patients", "copies", "copies of codes", "time"],
)
def test_related_noise_scores_nothing(make):
    tables = list(map(make, range(5)))
    unprotected = [
        cross_validate(NEAREST, t, groups=False, order=False, copies=False) for t in tables
    ]
    assert np.mean(list(map(r2_of, unprotected))) > 0.15
    assert max(r2_of(cross_validate(NEAREST, table)) for table in tables) < 0.02


def test_a_trend_is_followed_though_its_halves_never_meet():
    data = simulated.numeric_walks()
    study = validated(RIDGE, simulated.with_number(data, np.arange(400) + data.Y))
    assert study.planned.order == "when" and len(study.folds) > 1


@pytest.mark.parametrize("seed", range(3))
def test_a_shuffle_moves_whole_patients_and_mixes_their_visits(seed):
    random = np.random.default_rng(seed)
    units = random.permutation(np.repeat(np.arange(30), random.integers(1, 8, 30)))
    table = simulated.with_number(make_noise(len(units), 1), random.normal(size=len(units)))
    sources = read_target(table).shuffle(units, random)
    assert len({*zip(units, units[sources], strict=True)}) == len(set(units[sources])) == 30
    assert (units != units[sources]).mean() > 0.7


def test_growth_that_all_patients_share_beats_chance():
    data = simulated.visits()
    growth = data.get_column("Week") + np.random.default_rng(0).normal(size=len(data))
    result = check_leakage(RIDGE, None, simulated.with_number(data, growth), 19)
    assert result.planned.groups == ("Pig",) and result.p_value == 0.05


def test_selection_before_the_split_leaks():
    result = check_leakage(RIDGE, SelectFeatures(10), make_noise(60, numeric=True), 19)
    assert result.leaky > 0.25 and result.safe < 0.02
    assert result.leaky_shuffled.mean() > 0.25 and result.safe_shuffled.mean() < 0
    assert "The leak adds" in result.verdict()[0] and "guessing the mean" in result.verdict()[1]
    assert result.table().domain[0].name == "R²"


def test_a_model_that_is_worse_than_the_mean_never_beats_chance():
    result = check_leakage(RIDGE, None, DIABETES[:60], 19)
    scores = np.r_[-0.1, np.full(19, -5)]
    (verdict,) = replace(result, inside=Runs(scores, scores)).judgement()
    assert "still no use" in verdict and "beats chance" not in verdict


@pytest.mark.parametrize("numeric", [False, True])
def test_scoring_all_folds_at_once_gives_each_folds_own_model(numeric):
    data = make_noise(60, 600, informative=3, numeric=numeric)
    inner = RIDGE if numeric else LogisticRegressionLearner()
    learner = PreprocessInCV(inner, [Impute(), Normalize(), SelectFeatures(5)])
    table = cross_validate(learner, data, 5)
    np.testing.assert_allclose(table.get_column("Prediction"), stock_predictions(learner, table))


def test_comparing_names_the_winner_and_corrects_it():
    learners = [regression.MeanLearner(), regression.LinearRegressionLearner(), NEAREST]
    for score, sign in ((None, 1), ("rmse", -1), ("mae", -1)):
        result = compare_learners(learners, DIABETES, score=score)
        assert result.best == 1 and result.differs(0) and result.differs(2)
        assert sign * result.corrected <= sign * result.scores[1]
    with pytest.raises(InputError, match="Choose from 'r2', 'rmse', 'mae'"):
        compare_learners(learners, DIABETES, score="auc")


def test_methods_name_the_half_and_the_score_that_ran():
    learner = ChooseInCV([PreprocessInCV(modelling.KNNLearner(), SelectFeatures(3)), RIDGE])
    study = validated(learner, DIABETES, folds=3)
    text = methods_text(study, compare(study, None))
    for words in ("KNN regression", "(correlation)", "by R²", "RMSE was", "training mean"):
        assert words in text
    assert "lassif" not in text and "ANOVA" not in text


def test_a_choice_is_nested_in_test_and_score():
    recorder, data = Recorder(), DIABETES[:300]
    choose = ChooseInCV([NEAREST, PreprocessInCV(regression.LinearRegressionLearner(), recorder)])
    assert R2(CrossValidation(k=3)(data, [choose]))[0] > 0.1
    assert max(map(len, recorder.fits)) == 200
    assert choose(DIABETES).choice == "linear regression"


@pytest.mark.parametrize(
    "learner",
    [PreprocessInCV(RIDGE, [Normalize(), SelectFeatures(4)]), ChooseInCV([RIDGE, NEAREST])],
    ids=["recipe", "choice"],
)
def test_models_match_by_name_and_refuse_a_shifted_cohort(learner):
    model, new = pickle.loads(pickle.dumps(learner(DIABETES[:300]))), DIABETES[300:]

    def loaded(X, order=slice(None), target="Progression"):
        columns = [ContinuousVariable(each.name.upper()) for each in new.domain.attributes]
        domain = Domain(columns[order], ContinuousVariable(target))
        return Table.from_numpy(domain, X[:, order].copy(), new.Y)

    np.testing.assert_allclose(model(loaded(new.X, slice(None, None, -1))), model(new))
    assert model.used_vals is None and len(model(loaded(new.X)[new.Y > 200])) > 20
    with pytest.raises(InputError, match="'g3'"):
        model(loaded(new.X, slice(3, None)))
    with pytest.raises(InputError, match="cannot predict 'age'"):
        model(loaded(new.X, target="age"))
    shifted = loaded(new.X + 0.5 * (np.arange(10) == 2))
    with pytest.raises(InputError, match=r"Shifted most: 'g3'.*Predict for shifted data too"):
        model(shifted)
    model.accepts_shift = True
    assert len(model(shifted)) == len(new)


def test_rows_without_a_target_or_any_value_are_not_scored():
    X, y = DIABETES.X.copy(), DIABETES.Y.copy()
    X[0], y[1:30] = np.nan, np.nan
    study = validated(RIDGE, changed(DIABETES, X=X, Y=y), in_detail=True)
    (result,) = study.results
    assert np.flatnonzero(np.isnan(result.predictions.values)).tolist() == [0]
    assert result.repeats[0].rows.tolist() == list(range(30, 442))
    assert "30 rows without a target" in said(study)["unknown truth"]
    assert np.isfinite(R2(as_results(study.tested, [result.predictions], [RIDGE]))).all()


@pytest.mark.parametrize(
    ("y", "words"),
    [
        (np.full(442, 7.0), "is 7 in every row"),
        (np.r_[np.inf, np.arange(441)], "infinite or enormous values in 'progression'"),
        (np.full(442, np.nan), "No row has both a known 'progression'"),
    ],
)
def test_an_unusable_target_is_named(y, words):
    for job in (
        lambda data: cross_validate(RIDGE, data),
        PreprocessInCV(RIDGE),
        ChooseInCV([RIDGE]),
    ):
        with pytest.raises(InputError, match=words):
            job(changed(DIABETES, Y=y))


def test_what_needs_classes_says_what_to_do():
    coded, predictions = changed(DIABETES, Y=DIABETES.Y // 200), cross_validate(RIDGE, DIABETES)
    for job, words in (
        (lambda: CommitteeLearner()(DIABETES), r"is numeric\. To predict a number, link a reg"),
        (lambda: CommitteeLearner()(coded), "only the values 0 and 1.*Edit Domain"),
        (lambda: cross_validate(LogisticRegressionLearner(), coded), "0 and 1.*Edit Domain"),
        (lambda: classify(RIDGE(coded), coded), "0 and 1.*Predictions widget"),
        (lambda: confusion_matrix(predictions), "predicted against observed"),
        (lambda: PreprocessInCV(RIDGE, BalanceClasses())(DIABETES), "no classes to even out"),
        (lambda: SelectFeatures(2, "per_class")(DIABETES), "Choose correlation"),
        (lambda: cross_validate(RIDGE, Table("iris")), "cannot learn the classes of 'iris'"),
    ):
        with pytest.raises(InputError, match=words):
            job()
    with pytest.warns(UserWarning, match="only the values 0 and 1"):
        cross_validate(RIDGE, coded)


@pytest.mark.parametrize(
    ("learner", "axis", "closest"),
    [(modelling.TreeLearner(), "max_depth", -1), (modelling.KNNLearner(), "n_neighbors", 0)],
)
def test_a_curve_over_a_learners_own_parameter_shows_overfitting(learner, axis, closest):
    curves = overfitting_curves(learner, simulate("curve", 200, 0, 0), Options(), axis=axis)
    training, held_out = curves.training.mean(axis=1), curves.held_out.mean(axis=1)
    assert curves.metric.label == "RMSE" and 0 < curves.best < len(curves.values) - 1
    assert training[closest] < 0.1 and held_out[closest] > 1.1 * held_out[curves.best] > 0.3


@pytest.mark.parametrize("axis", ["rows", "features", "alpha"])
def test_other_axes_take_a_number(axis):
    data = make_noise(80, 40, informative=3, numeric=True)
    curves = overfitting_curves(RIDGE, data, Options(), axis=axis)
    assert curves.held_out[curves.best].mean() < curves.baseline


def test_workers_give_the_same_numbers():
    learner = PreprocessInCV(RIDGE, SelectFeatures(5))
    data = make_noise(40, 600, informative=3, numeric=True)
    one, two = (cross_validate(learner, data, n_jobs=n).get_column("Prediction") for n in (1, 2))
    np.testing.assert_array_equal(one, two)
