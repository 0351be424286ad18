import numpy as np
import pytest
from Orange import classification, modelling, regression
from Orange.data import Table
from Orange.ensembles.stack import StackedFitter
from Orange.evaluation import CA, CrossValidation
from Orange.preprocess import Normalize, SelectBestFeatures
from Orange.preprocess.score import UnivariateLinearRegression

from orangecontrib.quorum import (
    BalanceClasses,
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    make_noise,
)
from orangecontrib.quorum.runner.application import application
from tests.tables import Recorder, changed, wine

Logistic = classification.LogisticRegressionLearner
FITTERS = [
    modelling.TreeLearner(),
    modelling.KNNLearner(),
    modelling.SVMLearner(),
    modelling.ConstantLearner(),
    modelling.RandomForestLearner(random_state=0),
    modelling.SGDLearner(random_state=0),
    modelling.NNLearner(max_iter=5, random_state=0),
    modelling.SklAdaBoostLearner(n_estimators=3, random_state=0),
    modelling.GBLearner(n_estimators=3, random_state=0),
]
CLASSIFIERS = [
    Logistic(),
    classification.NaiveBayesLearner(),
    classification.CN2Learner(),
    StackedFitter([modelling.TreeLearner(), modelling.KNNLearner()]),
]


def assert_composes(learner, step, train, test, ret):
    expected = learner(step(train))(test, ret)
    np.testing.assert_allclose(
        PreprocessInCV(learner, [step])(train)(test, ret), expected, atol=1e-9
    )


@pytest.mark.parametrize("learner", FITTERS + CLASSIFIERS, ids=lambda learner: learner.name)
def test_equals_the_learner_on_the_prepared_rows(learner):
    heart = Table("heart_disease")  # categories and gaps: the learner needs its own defaults
    assert_composes(learner, SelectFeatures(8), heart[::2], heart[1::2], ret=1)
    complete = wine()
    gappy = changed(
        complete, X=np.where(np.arange(178)[:, None] % 13 == np.arange(13), np.nan, complete.X)
    )
    assert_composes(learner, SelectFeatures(4), complete[::2], gappy[1::2], ret=1)


@pytest.mark.parametrize(
    "learner",
    [*FITTERS, regression.LinearRegressionLearner(), regression.PLSRegressionLearner()],
    ids=lambda learner: learner.name,
)
def test_regression(learner):
    housing, step = Table("housing"), SelectBestFeatures(UnivariateLinearRegression(), 4)
    assert_composes(learner, step, housing[::2], housing[1::2], ret=0)


def test_calibrated_learner():
    heart = Table("heart_disease")
    learner = classification.ThresholdLearner(classification.CalibratedLearner(Logistic()))
    assert_composes(learner, SelectFeatures(5), heart[::2], heart[1::2], ret=0)


@pytest.mark.parametrize("learner", [Logistic(), CommitteeLearner(3)], ids=["plain", "committee"])
def test_every_step_of_the_stock_preprocess_widget(learner):
    application()
    from Orange.widgets.data.owpreprocess import PREPROCESS_ACTIONS

    data = wine()
    for action in PREPROCESS_ACTIONS:
        step = action.viewclass.createinstance({})
        results = CrossValidation(k=3)(
            data, [PreprocessInCV(learner, [step])], suppresses_exceptions=False
        )
        assert (CA(results)[0] > 0.6) == (action.name != "Randomize"), action.name


@pytest.mark.parametrize("learner", [Logistic(), CommitteeLearner(3)], ids=["plain", "committee"])
def test_test_and_score_never_shows_it_a_test_row(iris, learner):
    recorder = Recorder()
    results = CrossValidation(k=5)(iris, [PreprocessInCV(learner, [BalanceClasses(), recorder])])
    fits_per_fold = len(recorder.fits) // 5
    assert fits_per_fold >= 1
    for place, seen in enumerate(recorder.fits):
        assert seen.isdisjoint(iris.ids[results.row_indices[results.folds[place // fits_per_fold]]])


def test_noise_scores_at_chance_only_when_selection_is_inside():
    leaky, safe = [], []
    for seed in range(10):
        data, select = make_noise(40, 1000, seed=seed), SelectFeatures(10)
        leaky.append(CA(CrossValidation(k=10)(select(data), [Logistic()])))
        safe.append(CA(CrossValidation(k=10)(data, [PreprocessInCV(Logistic(), [select])])))
    assert np.mean(leaky) == pytest.approx(0.87, abs=0.06)
    assert np.mean(safe) == pytest.approx(0.5, abs=0.08)


def test_steps_that_change_rows_leave_test_rows_alone(iris):
    model = PreprocessInCV(Logistic(), [BalanceClasses("undersample")])(iris[:110])
    assert len(model(iris)) == 150


def test_wrappers_nest_and_stack(iris):
    inner = PreprocessInCV(Logistic(), [Normalize()])
    assert [type(step) for step in PreprocessInCV(inner, SelectFeatures(2)).preprocessors] == [
        SelectFeatures,
        Normalize,
    ]
    stack = StackedFitter([PreprocessInCV(Logistic(), [SelectFeatures(2)]), CommitteeLearner(3)])
    assert CA(CrossValidation(k=3)(iris, [stack], suppresses_exceptions=False))[0] > 0.9


def test_parameters_can_be_set_as_parameter_fitter_sets_them(iris):
    learner = PreprocessInCV(modelling.RandomForestLearner(), [SelectFeatures(3)])
    assert [p.name for p in learner.fitted_parameters] == ["n_estimators", "selected_features"]
    model = type(learner)(**learner.params | {"n_estimators": 4, "selected_features": 1})(iris)
    assert (len(model.fitted.model.trees), len(model.domain.attributes)) == (4, 1)
    assert learner.preprocessors[0].k == 3


def test_a_step_that_leaves_nothing_is_named(iris):
    def drop_all(data):
        return data[:0]

    with pytest.raises(InputError, match="'drop_all' left no rows"):
        PreprocessInCV(Logistic(), [drop_all])(iris)
