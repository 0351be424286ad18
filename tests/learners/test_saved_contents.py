"""What a saved model holds, and what it says where it cannot work."""

import pickle

import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner, TreeLearner
from Orange.data import DiscreteVariable
from Orange.preprocess import Impute, Normalize, impute

from orangecontrib.quorum import (
    ChooseInCV,
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    classify,
    make_noise,
)
from orangecontrib.quorum.reports import model_card
from orangecontrib.quorum.studies.committee import study_committee
from orangecontrib.quorum.studies.study import Options
from tests.tables import changed
from tools import simulated

LOGISTIC = LogisticRegressionLearner()


@pytest.mark.parametrize("feature", [False, True])
@pytest.mark.parametrize(
    "learner",
    [
        CommitteeLearner(3),
        CommitteeLearner(3, novelty=0.1, preprocessors=[Impute(), Normalize(), SelectFeatures(5)]),
        CommitteeLearner(3, base_learner=TreeLearner()),
        ChooseInCV([LOGISTIC, KNNLearner()], folds=2),
    ],
    ids=["plain", "recipe", "trees", "chosen"],
)
def test_it_holds_no_patients_name(learner, feature):
    data = simulated.without_metas(simulated.patients())
    names = DiscreteVariable("patient", [f"Surname {number}" for number in range(30)])
    data = data.add_column(names, np.arange(120.0) // 4, to_metas=not feature)
    model = learner(data)
    saved = pickle.dumps(model)
    assert b"Surname" not in saved
    np.testing.assert_array_equal(pickle.loads(saved)(data), model(data))


def test_random_imputation_is_seeded_and_keeps_no_list_of_values():
    data = make_noise(2000, 3)
    data = changed(data, X=np.where(np.eye(2000, 3), np.nan, data.X))
    learner = PreprocessInCV(LOGISTIC, [Impute(impute.Random())])
    first, second = learner(data), learner(data)
    np.testing.assert_array_equal(first(data[:3], 1), second(data[:3], 1))
    saved = pickle.dumps(first)
    assert sum(value.tobytes() in saved for value in data.X[3:, 0]) < 200


@pytest.mark.parametrize(
    ("options", "words"),
    [({}, "the networks' weights"), ({"novelty": 0.1}, "training rows, in up to 128 columns")],
)
def test_the_model_card_says_what_it_holds(options, words):
    learner = CommitteeLearner(3, **options)
    study = study_committee(learner, make_noise(40, 5), Options())
    assert words in dict(model_card.card_facts(learner, study))["A saved model holds"]


class TestFromAnotherScikitLearn:
    def test_one_that_cannot_be_opened(self, iris):
        saved = pickle.dumps(PreprocessInCV(LOGISTIC)(iris))
        moved = saved.replace(b"linear_model._logistic", b"linear_model._old_name")
        with pytest.raises(InputError, match=r"saved with scikit-learn .*_old_name.* Train it"):
            pickle.loads(moved)

    @pytest.mark.parametrize("learner", [KNNLearner(), PreprocessInCV(KNNLearner())])
    def test_one_that_opens_and_then_fails(self, iris, learner):
        model = learner(iris)
        inner = model.fitted.model if hasattr(model, "fitted") else model
        del inner.skl_model._fit_method
        with pytest.raises(InputError, match="saved with another version"):
            classify(model, iris)
