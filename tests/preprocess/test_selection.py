import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.classification import KNNLearner
from Orange.data import Table
from Orange.preprocess import SelectBestFeatures, SelectRandomFeatures
from Orange.preprocess.score import ANOVA, InfoGain, UnivariateLinearRegression
from sklearn.feature_selection import f_classif

from orangecontrib.quorum import (
    BalanceClasses,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    confusion_matrix,
    cross_validate,
    load_dataset,
    make_noise,
)
from orangecontrib.quorum.checks.evaluation import Evaluation
from orangecontrib.quorum.checks.table import traces
from orangecontrib.quorum.preprocess.feature_scores import Correlation, Separation
from orangecontrib.quorum.preprocess.recipes import fit_recipe
from orangecontrib.quorum.splitting.choices import SplitChoices
from orangecontrib.quorum.splitting.planned import plan_data
from tests.tables import blobs, changed, table_of
from tools import simulated


def scores(data, score):
    return SelectFeatures(1, score).select(data).ranking.scores


def leak_notes(table):
    return list(traces.run(Evaluation(plan_data(table, SplitChoices()), None)))


def names(table):
    return [feature.name for feature in table.domain.attributes]


def test_anova_equals_scikit_learns_and_oranges(iris):
    np.testing.assert_allclose(scores(iris, "anova"), f_classif(iris.X, iris.Y)[0])
    yeast = load_dataset("yeast")
    np.testing.assert_allclose(scores(yeast, "anova"), ANOVA()(yeast))


@pytest.mark.parametrize("name", ["iris", "brown-selected", "heart_disease", "zoo", "titanic"])
def test_information_gain_equals_oranges(name):
    data = Table(name)
    np.testing.assert_allclose(scores(data, "info_gain"), InfoGain()(data), atol=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_information_gain_equals_oranges_with_ties_gaps_and_weights(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(8, 40)
    X = random.poisson(np.geomspace(0.2, 30, 25), (rows, 25)).astype(float)
    X[random.random(X.shape) < 0.1] = np.nan
    weights = random.uniform(0.5, 3, rows) if seed % 2 else None
    data = table_of(X, np.arange(rows) % 3, weights=weights)
    np.testing.assert_allclose(scores(data, "info_gain"), InfoGain()(data), atol=1e-9)


def test_a_nearly_empty_column_does_not_win_on_information_gain():
    X, y = blobs(60, 4, classes=2, distance=2)
    X[4:, 0] = np.nan
    X[:4, 0] = y[:4]
    assert names(SelectFeatures(1, "info_gain")(table_of(X, y))) != ["g1"]


def test_anova_of_a_two_valued_column_is_that_of_its_indicator():
    zoo = Table("zoo")
    binary = [len(feature.values) == 2 for feature in zoo.domain.attributes]
    np.testing.assert_allclose(
        1 / scores(zoo, "anova")[binary],
        1 / np.abs(f_classif(zoo.X[:, binary], zoo.Y)[0]),
        atol=1e-9,
    )


def test_sparse_scores_equal_dense():
    X, y = blobs()
    X[X < 1], X[0, 0] = 0, np.nan
    both = [Separation(matrix, y, np.ones(60)).anova() for matrix in (X, sp.csr_matrix(X))]
    np.testing.assert_allclose(*both)


@pytest.mark.parametrize(
    "selector",
    [
        *(SelectFeatures(10, score) for score in ("anova", "info_gain", "per_class")),
        SelectBestFeatures(ANOVA(), 10),
    ],
)
def test_planted_genes_are_found_among_constant_and_empty_ones(selector):
    random = np.random.default_rng(0)
    X, y, planted = random.normal(size=(60, 500)), np.arange(60) % 2, np.arange(7, 500, 50)
    X[:, planted] += 3 * y[:, None]
    X[:, ::10], X[:, 1] = 0.1, np.nan
    assert set(names(fit_recipe([selector], table_of(X, y)))) == {f"g{c + 1}" for c in planted}


def test_per_class_gives_every_class_a_marker():
    X, y = blobs(90, 12, distance=0)
    X[:, :6] += 9 * (y == 0)[:, None]
    X[:, 6] += 4 * (y == 1)
    X[:, 7] += 4 * (y == 2)
    assert {"g7", "g8"} < set(names(SelectFeatures(3, "per_class")(table_of(X, y))))
    assert not {"g7", "g8"} & set(names(SelectFeatures(3)(table_of(X, y))))


@pytest.mark.parametrize("k", [5, 0.1])
@pytest.mark.parametrize("score", [ANOVA, InfoGain])
@pytest.mark.parametrize("name", ["brown-selected", "heart_disease"])
def test_the_stock_recipe_keeps_the_stock_columns(name, score, k):
    recipe, data = SelectBestFeatures(score(), k), Table(name)
    assert names(fit_recipe([recipe], data)) == names(recipe(data))


def test_random_selection_is_repeatable_and_differs_between_folds():
    data, step = make_noise(30, 100), [SelectRandomFeatures(5)]
    assert (
        names(fit_recipe(step, data))
        == names(fit_recipe(step, data))
        != names(fit_recipe(step, data[3:]))
    )


def test_inner_folds_choose_a_useful_number():
    data = make_noise(120, 600, classes=6, informative=12)
    assert len(names(SelectFeatures([2, 12, 600])(data))) == 12


def test_choosing_the_number_does_not_leak():
    learner = PreprocessInCV(KNNLearner(), [SelectFeatures([2, 10, 50])])
    runs = [cross_validate(learner, make_noise(40, 300, seed=seed), 5) for seed in range(10)]
    assert np.mean([confusion_matrix(run).accuracy for run in runs]) == pytest.approx(0.5, abs=0.1)


def test_the_reduced_table_remembers_its_rows(iris):
    reduced = SelectFeatures(2)(iris[::2])
    assert "75 of these 75" in leak_notes(reduced)[0].text
    assert "10 of these 10" in leak_notes(reduced.copy()[:10])[0].text
    assert not leak_notes(iris[1::2].transform(reduced.domain))
    assert not leak_notes(iris)


def test_a_saved_table_stays_under_suspicion(iris, tmp_path):
    reduced = SelectFeatures(2)(iris)
    reduced.save(str(tmp_path / "reduced.tab"))
    for loaded in (Table(str(tmp_path / "reduced.tab")), pickle.loads(pickle.dumps(reduced))):
        assert "150 rows" in leak_notes(loaded)[0].text


def test_unknown_truth_is_kept_but_does_not_choose(iris):
    data = changed(iris, Y=np.where(np.arange(150) % 5, iris.Y, np.nan))
    assert len(SelectFeatures(2)(data)) == 150
    np.testing.assert_allclose(scores(data, "anova"), scores(data[~np.isnan(data.Y)], "anova"))


@pytest.mark.parametrize(("method", "size"), [("oversample", 50), ("undersample", 7)])
def test_balancing(iris, method, size):
    balanced = BalanceClasses(method)(iris[:107])
    assert np.bincount(balanced.Y.astype(int)).tolist() == [size] * 3
    assert len(set(balanced.ids)) == min(107, 3 * size)


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 2.5}, {"k": []}, {"score": "best"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        SelectFeatures(**options)


@pytest.mark.parametrize("seed", range(3))
def test_correlations_equal_numpys(seed):
    random = np.random.default_rng(seed)
    X, y, counts = random.normal(size=(50, 6)), random.lognormal(size=50), random.integers(1, 4, 50)
    X[:, 1] += 1e9
    X[:, 2], X[:5, 3] = 4, np.nan
    filled = np.repeat(X, counts, axis=0)
    filled[np.isnan(filled)] = np.nanmean(filled[:, 3])
    with np.errstate(invalid="ignore"):
        expected = np.nan_to_num(np.abs(np.corrcoef(np.repeat(y, counts), filled.T)[0, 1:]))
    np.testing.assert_allclose(Correlation(X, y, counts * 1.0).strengths(), expected, atol=1e-6)
    X[:, 1], expected[1] = 0, 0
    sparse = Correlation(sp.csr_matrix(X), y, counts * 1.0).strengths()
    np.testing.assert_allclose(sparse, expected, atol=1e-9)


def test_categories_count_by_their_means_but_not_by_their_number():
    data = make_noise(200, 3, informative=1, numeric=True)
    bins = np.array([1, 2, 0])[np.searchsorted([-0.5, 0.5], data.Y)]
    data = simulated.with_column(data, "bins", bins, feature=True)
    data = simulated.with_column(data, "names", np.arange(200), feature=True)
    assert [each.name for each in SelectFeatures(2)(data).domain.attributes] == ["bins", "x1"]


@pytest.mark.parametrize("score", ["correlation", "info_gain"])
def test_the_count_is_chosen_for_a_number(score):
    data = make_noise(200, 200, informative=5, numeric=True)
    kept = SelectFeatures([1, 5, 150], score)(data).domain.attributes
    assert sorted(each.name for each in kept) == ["x1", "x2", "x3", "x4", "x5"]


def test_oranges_selection_for_a_number_keeps_its_columns():
    step, housing = SelectBestFeatures(UnivariateLinearRegression(), 5), Table("housing")
    assert fit_recipe([step], housing).domain.attributes == step(housing).domain.attributes
