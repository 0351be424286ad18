import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, TreeLearner
from Orange.data import ContinuousVariable, Domain, Table
from Orange.preprocess import Discretize, Normalize, ProjectPCA

from orangecontrib.quorum import (
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    classify,
    confusion_matrix,
)
from tests.tables import blobs, calls, changed, table_of

X, Y = blobs(distance=1.5)
NAMES = [f"g{number}" for number in range(1, 9)]
LEARNERS = [
    CommitteeLearner(),
    LogisticRegressionLearner(),
    TreeLearner(),
    PreprocessInCV(TreeLearner(), [Normalize()]),
]
each_learner = pytest.mark.parametrize(
    "learner", LEARNERS, ids=["committee", "logistic", "tree", "wrapped"]
)


@each_learner
def test_columns_match_by_name(learner):
    model = learner(table_of(X, Y))
    expected = calls(classify(model, table_of(X, Y)))
    for test in (
        table_of(X[:, ::-1], Y, NAMES[::-1]),
        table_of(np.c_[X[:, 0] + 9, X], Y, ["extra", *NAMES]),
        table_of(X, Y, ["G1 ", *NAMES[1:]]),
        table_of(X, Y, target="truth"),
        table_of(X, Y).transform(Domain([], None, list(map(ContinuousVariable, NAMES)))),
    ):
        assert calls(classify(model, test)) == expected


@each_learner
def test_a_missing_column_is_named(learner):
    with pytest.raises(InputError, match=r"lacks 1 column .* 'g8'"):
        classify(learner(table_of(X, Y)), table_of(X[:, :7], Y))


def test_only_selected_columns_are_needed():
    train = table_of(np.c_[X[:, :3] + 9 * np.eye(3)[Y], X[:, 3:]], Y)
    model = CommitteeLearner(preprocessors=[Normalize(), SelectFeatures(3)])(train)
    assert confusion_matrix(classify(model, table_of(train.X[:, :3], Y))).accuracy == 1


def test_ambiguous_names_are_not_guessed():
    with pytest.raises(InputError, match="Several columns could be 'g1'"):
        classify(
            CommitteeLearner()(table_of(X, Y)),
            table_of(np.c_[X[:, 1], X], Y, ["G1", " g1", *NAMES[1:]]),
        )
    model = CommitteeLearner()(table_of(X[:, :2], Y, ["a", "A"]))
    with pytest.raises(InputError, match=r"lacks 1 column .* 'a'"):
        classify(model, table_of(X[:, :1], Y, ["A"]))


@each_learner
@pytest.mark.parametrize("step", [Normalize(), Discretize(), ProjectPCA(3)], ids=repr)
def test_preprocessed_training_data_wants_raw_test_data(learner, step):
    train, test = step(table_of(X[::2], Y[::2])), table_of(X[1::2], Y[1::2])
    model = learner(train)
    recased = table_of(X[1::2], Y[1::2], [name.upper() for name in NAMES])
    assert calls(classify(model, recased)) == calls(classify(model, test.transform(train.domain)))
    with pytest.raises(InputError, match="Connect the raw test data"):
        classify(model, step(test))


def test_normalising_only_the_test_data_is_refused():
    with pytest.raises(InputError, match="Connect the raw test data"):
        classify(CommitteeLearner()(table_of(X, Y)), Normalize()(table_of(X, Y)))


def test_a_column_computed_in_an_unknown_way(iris):
    def area(data):
        data = data.transform(iris.domain)
        return data.X[:, 2] * data.X[:, 3]

    model = CommitteeLearner()(
        iris.transform(
            Domain([ContinuousVariable("area", compute_value=area)], iris.domain.class_var)
        )
    )
    assert confusion_matrix(classify(model, iris)).accuracy > 0.9
    with pytest.raises(InputError, match="'area' cannot be computed"):
        classify(model, table_of(X, Y))


@each_learner
def test_classes_match_by_name_and_none_is_swapped_for_another(learner):
    model, test = learner(table_of(X, Y)), table_of(X, np.minimum(Y, 1), classes=[" C0", "new"])
    predictions = classify(model, test)
    assert calls(predictions) == calls(classify(model, table_of(X, Y)))
    matrix = confusion_matrix(predictions)
    assert matrix.classes == ("c0", "c1", "c2", "new")
    assert matrix.outsiders_refused.whole == 40


def test_the_standard_interface_neither_imputes_nor_relabels():
    model = CommitteeLearner()(table_of(X, Y))
    expected = model(table_of(X, Y))
    np.testing.assert_array_equal(
        model(table_of(X, 2 - Y, ["G1", *NAMES[1:]], ["C2", "C1", "C0"])), 2 - expected
    )
    np.testing.assert_array_equal(
        model(table_of(X, Y % 2)), np.where(expected == 2, np.nan, expected)
    )
    with pytest.raises(ValueError, match="'g8'"):
        model(table_of(X[:, :7], Y))
    with pytest.raises(ValueError, match="no values in 'g8'"):
        model(table_of(X * [*[1] * 7, np.nan], Y))


def test_an_empty_row_is_refused_not_imputed(iris):
    test = changed(iris[:3], X=iris.X[:3] * [[1], [np.nan], [1]])
    predictions = classify(CommitteeLearner()(iris), test)
    assert calls(predictions) == ["Iris-setosa", "Unknown", "Iris-setosa"]
    assert str(predictions[1]["Refusal reason"]) == "no values"


def test_a_regression_model_is_refused():
    from Orange.regression import MeanLearner

    with pytest.raises(InputError, match="use Orange's Predictions widget"):
        classify(MeanLearner()(Table("housing")), Table("housing"))
