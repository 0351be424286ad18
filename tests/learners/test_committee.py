import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.classification import SVMLearner, TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Normalize

from orangecontrib.quorum import (
    CommitteeClassifier,
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    classify,
    confusion_matrix,
    load_dataset,
    make_noise,
)
from orangecontrib.quorum.predictions.table import read_predictions
from orangecontrib.quorum.studies.committee import study_committee
from orangecontrib.quorum.studies.study import Options
from tests.tables import Recorder, blobs, calls, changed, table_of


def outputs(model, data):
    return read_predictions(classify(model, data)).votes.outputs


def khan_counts(**options):
    """Right, wrong and outsiders refused, for each of ten seeds. Tune nothing on these rows."""
    train, test = load_dataset("khan-train"), load_dataset("khan-test")
    models = (CommitteeLearner(random_state=seed, **options)(train) for seed in range(10))
    matrices = [confusion_matrix(classify(model, test)) for model in models]
    return np.array([(m.correct.part, m.wrong.part, m.outsiders_refused.part) for m in matrices]).T


def test_with_any_seed_khans_tumours_are_called_and_some_outsiders_too():
    right, wrong, outsiders_refused = khan_counts()
    assert right.min() >= 18 and wrong.max() <= 1
    assert 1 <= outsiders_refused.min() <= outsiders_refused.max() < 5


def test_with_any_seed_the_check_trades_some_right_calls_for_outsiders():
    alone, checked, strict = (
        khan_counts(novelty=loss, preprocessors=SelectFeatures(32)) for loss in (None, 0.05, 0.3)
    )
    assert (checked[0] <= alone[0]).all() and (checked[2] >= alone[2]).all()
    assert alone[2].mean() + 1 < checked[2].mean() < 5
    assert (strict[2] == 5).all() and (strict[0] <= 15).all()


@pytest.mark.parametrize("base", [None, TreeLearner()])
@pytest.mark.parametrize("wrapped", [False, True])
def test_a_recipe_never_sees_its_members_held_out_part(iris, base, wrapped):
    recorder = Recorder()
    learner = CommitteeLearner(
        base_learner=base, preprocessors=None if wrapped else recorder, novelty=0.05
    )
    model = (PreprocessInCV(learner, [recorder]) if wrapped else learner)(iris)
    assert recorder.fits == [set(iris.ids[model.parts != member]) for member in range(10)]


def test_held_out_figures_are_at_chance_on_noise():
    learner = CommitteeLearner(preprocessors=SelectFeatures(10))
    runs = [
        study_committee(learner, make_noise(40, 1000, seed=seed), Options()) for seed in range(10)
    ]
    assert np.mean([run.held_out.value for run in runs]) == pytest.approx(0.5, abs=0.08)
    assert np.mean([run.fit.value for run in runs]) > 0.95


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("recipe", [None, SelectFeatures(4)])
def test_row_column_and_class_order_change_nothing(seed, recipe):
    random = np.random.default_rng(seed)
    X, y = blobs(40, 60 if seed % 2 else 9, seed=seed, distance=0.7)
    rows, columns = random.permutation(40), random.permutation(X.shape[1])
    names = [f"G{column + 1} " for column in columns]
    other = table_of(X[rows][:, columns], 2 - y[rows], names, ["c2", "c1", "c0"])
    learner, test = CommitteeLearner(preprocessors=recipe), table_of(random.normal(size=X.shape), y)
    first, second = (outputs(learner(train), test) for train in (table_of(X, y), other))
    np.testing.assert_allclose(first, second[:, :, ::-1], atol=1e-9)


@pytest.mark.parametrize(
    "options", [{}, {"novelty": 0.2, "preprocessors": [Normalize(), SelectFeatures(5)]}]
)
def test_a_call_does_not_depend_on_the_other_test_rows(options):
    heart = Table("heart_disease")
    model, test = CommitteeLearner(**options)(heart[:200]), heart[280:]
    alone = [calls(classify(model, test[[row]]))[0] for row in range(len(test))]
    assert alone == calls(classify(model, test)) == calls(classify(model, test[::-1]))[::-1]


def test_weights_are_respected_and_relative():
    X, y = np.repeat([[0.0], [1.0]], 20, axis=0), np.arange(40) % 2
    for heavy in (0, 1):
        data = table_of(X, y, weights=np.where(y == heavy, 9e-6, 1e-6))
        np.testing.assert_allclose(
            outputs(CommitteeLearner()(data), data)[:, :, heavy], 0.9, atol=0.03
        )


@pytest.mark.parametrize("unusable", ["missing", "spelled", "weightless"])
def test_unusable_rows_are_left_out(unusable):
    X, y = blobs()
    extra = {"missing": np.nan, "spelled": 3, "weightless": 0}[unusable]
    weights = np.r_[np.ones(60), np.full(5, unusable != "weightless")]
    data = table_of(
        np.vstack([X, 50 * X[:5]]),
        [*y, *[extra] * 5],
        classes=["c0", "c1", "c2", "UNKNOWN"],
        weights=weights,
    )
    clean = table_of(X, y)
    np.testing.assert_array_equal(
        *(outputs(CommitteeLearner()(train), clean) for train in (data, clean))
    )


@pytest.mark.parametrize("base", [TreeLearner(), SVMLearner(probability=True)])
def test_any_learner_can_be_a_member(iris, base):
    predictions = classify(
        CommitteeLearner(7, base_learner=base, novelty=0.05)(iris[::2]), iris[1::2]
    )
    assert read_predictions(predictions).votes.members == 7
    assert confusion_matrix(predictions).accuracy > 0.8


@pytest.mark.parametrize("base", [None, TreeLearner()])
def test_a_saved_model_holds_no_training_table(base):
    X, y = blobs(300)
    data = table_of(X, y, samples=[f"patient {row}" for row in range(300)])
    model = CommitteeLearner(base_learner=base)(data)
    saved = pickle.dumps(model)
    assert b"patient" not in saved
    assert b"Orange.data.table" not in saved
    np.testing.assert_array_equal(outputs(pickle.loads(saved), data), outputs(model, data))


def test_without_a_seed_training_differs(iris):
    learner = CommitteeLearner(random_state=None)
    assert (learner(iris).parts != learner(iris).parts).any()


def test_the_standard_interface_takes_tables_arrays_and_instances(iris):
    model = CommitteeLearner()(iris)
    values, probabilities = model(iris, model.ValueProbs)
    np.testing.assert_array_equal(values, probabilities.argmax(axis=1))
    np.testing.assert_array_equal(model(iris.X), values)
    assert model(iris[149]) == values[149]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda t: t.transform(Domain(t.domain.attributes)), "no class"),
        (lambda t: t.transform(Domain(t.domain[:2], t.domain[2])), "'petal length' is numeric"),
        (lambda t: t.transform(Domain([], t.domain.class_var)), "no feature columns"),
        (lambda t: t[:50], "only one class, 'Iris-setosa'"),
        (lambda t: t[:0], "no rows"),
        (lambda t: t[::30], "10 members need at least 10 samples"),
        (lambda t: changed(t, X=t.X * [1, np.inf, 1, 1]), "infinite .* 'sepal width'"),
        (lambda t: changed(t, X=t.X * np.nan), "All feature values are missing"),
        (lambda t: changed(t, W=-np.ones(150)), "negative"),
        (lambda t: table_of(t.X, np.arange(150)), "name or an id"),
    ],
)
def test_bad_data_is_explained(iris, spoil, words):
    with pytest.raises(InputError, match=words):
        CommitteeLearner()(spoil(iris))


def test_categories_are_not_read_as_numbers():
    codes = np.arange(90) % 3
    domain = Domain(
        [DiscreteVariable("colour", list("rgb")), ContinuousVariable("x")],
        DiscreteVariable("y", ["n", "y"]),
    )
    data = Table.from_numpy(domain, np.c_[codes, np.zeros(90)], 1.0 * (codes == 1))
    assert (CommitteeLearner(hidden_units=1)(data)(data) == data.Y).all()


def test_categories_mean_the_same_in_large_sparse_and_small_dense_tables():
    codes = np.arange(1200) % 3
    X = sp.hstack([sp.csr_matrix((1200, 2000)), sp.csr_matrix(codes[:, None])], format="csr")
    features = [
        *(ContinuousVariable(f"w{n}") for n in range(2000)),
        DiscreteVariable("kind", list("cab")),
    ]
    data = Table.from_numpy(Domain(features, DiscreteVariable("y", list("xyz"))), X, codes)
    for train, test in ((data, data[:9]), (data[:30], data)):
        model = CommitteeLearner(3)(train)
        np.testing.assert_array_equal(model(test), test.Y)
        np.testing.assert_array_equal(model(test.X), test.Y)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "case", ["narrow", "wide", "empty rows", "counts", "relative weights", "aggregated", "copies"]
)
def test_the_estimator_and_the_learner_are_one_committee(case, seed):
    random = np.random.default_rng(seed)
    X, y = blobs(90, 300 if case == "wide" else 12, seed=seed, distance=0.5)
    weights = {"counts": random.integers(0, 4, 90), "relative weights": random.random(90) / 1e3}
    if case == "empty rows":
        X[::7] = np.nan
    elif case == "copies":
        X[45:], y[45:] = X[:45], y[:45]
    elif case == "aggregated":
        X, weights[case] = 1.0 * (X[:, :3] > 0), random.integers(1, 30, 90)
    test = np.vstack([random.normal(size=(300, X.shape[1])), np.full(X.shape[1], np.nan)])
    names, classes = [f"gene {n}" for n in random.permutation(X.shape[1])], ["z", "a", "m"]
    options = {"novelty": 0.1, "random_state": seed}

    estimator = CommitteeClassifier(**options).fit(X, y, weights.get(case))
    model = CommitteeLearner(**options)(table_of(X, y, names, classes, weights=weights.get(case)))
    votes = read_predictions(classify(model, table_of(test, np.zeros(301), names, classes))).votes
    np.testing.assert_allclose(estimator.member_outputs(test), votes.outputs, atol=1e-5)
    assert estimator.call(test).tolist() == [None if call < 0 else call for call in votes.calls]
