"""Another learner's answers are its own."""

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, SVMLearner
from Orange.evaluation import TestOnTestData as OnTestData

from orangecontrib.quorum import check_leakage, classify, confusion_matrix, cross_validate
from orangecontrib.quorum.predictions.table import read_predictions
from tools.simulated import numbers

LOGISTIC = LogisticRegressionLearner()
WIDGETS = {
    "AdaBoost": ({"n_estimators": 5}, {}),
    "Calibrated Learner": ({"threshold": 2}, {"Base Learner": LOGISTIC}),
    "CN2 Rule Induction": ({"max_rule_length": 1}, {}),
    "Constant": ({}, {}),
    "Gradient Boosting": ({}, {}),
    "Gradient Boosting, XGBoost": ({"method_index": 1}, {}),
    "Gradient Boosting, XGBoost forest": ({"method_index": 2}, {}),
    "kNN": ({}, {}),
    "Logistic Regression": ({}, {}),
    "Naive Bayes": ({}, {}),
    "Neural Network": ({"max_iterations": 20}, {}),
    "Random Forest": ({"use_random_state": True}, {}),
    "Scoring Sheet": ({}, {}),
    "Stacking": ({}, {"Learners": LOGISTIC}),
    "Stochastic Gradient Descent": ({"use_random_state": True}, {}),
    "SVM": ({}, {}),
    "Tree": ({}, {}),
}


def counts(sparse):
    """Mostly zeros, with one rare class."""
    random = np.random.default_rng(0)
    y = 1 * (np.arange(120) % 4 == 0)
    data = numbers(random.poisson(0.5 + 0.6 * y[:, None], (120, 6)) * random.random((120, 6)), y)
    return data.to_sparse() if sparse else data


@pytest.mark.parametrize("sparse", [False, True], ids=["dense", "sparse"])
@pytest.mark.parametrize("name", WIDGETS)
def test_our_calls_equal_stocks_on_the_same_folds(canvas, name, sparse):
    settings, inputs = WIDGETS[name]
    widget = canvas.feed(canvas.add(name.partition(",")[0], **settings), inputs)
    learner, data = canvas.out(widget, "Learner"), counts(sparse)
    if OnTestData()(data, data, [learner]).failed[0]:
        assert sparse
        with pytest.raises(ValueError, match="Fold 1 failed"):
            cross_validate(learner, data, 2)
        return
    table = cross_validate(learner, data, 2)
    ours, folds = table.get_column("Prediction"), table.get_column("Fold")
    for fold in range(2):
        model, test = learner(data[folds != fold]), data[folds == fold]
        np.testing.assert_array_equal(ours[folds == fold], model(test))
        np.testing.assert_array_equal(classify(model, test).get_column("Prediction"), model(test))
    np.testing.assert_array_equal(read_predictions(table).votes.calls, ours)
    assert confusion_matrix(table).accuracy == (ours == data.Y).mean()


def test_an_svm_is_repeatable():
    learner, data = SVMLearner(probability=True), counts(False)[:40]
    first, second = (cross_validate(learner, data, None).metas for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert len({check_leakage(learner, None, data, 1, 3).inside.scores[1] for _ in range(3)}) == 1
