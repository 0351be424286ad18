"""Steps that run on arrays give what Orange's own give, on the training rows and on new ones."""

import pickle

import numpy as np
import pytest
from Orange import preprocess as stock
from Orange.classification import LogisticRegressionLearner
from Orange.data import Domain, Table
from Orange.preprocess import discretize, score

from orangecontrib.quorum import (
    CommitteeLearner,
    InputError,
    NormalizeSamples,
    PreprocessInCV,
    SelectFeatures,
    classify,
    confusion_matrix,
    load_dataset,
    make_noise,
)
from orangecontrib.quorum.preprocess.recipes import fit_recipe
from tests.studying import said, validated
from tests.tables import calls, changed, table_of

SPAN = stock.Normalize.NormalizeBySpan
RECIPES = {
    "impute": [stock.Impute()],
    "normalize": [stock.Normalize()],
    "from 0 to 1": [stock.Normalize(norm_type=SPAN)],
    "from -1 to 1": [stock.Normalize(False, SPAN)],
    "centre": [stock.Scale(stock.Scale.Mean, stock.Scale.NoScaling)],
    "scale": [stock.Scale(stock.Scale.NoCentering, stock.Scale.Std)],
    "equal frequency": [stock.Discretize(discretize.EqualFreq(3), False)],
    "equal width": [stock.Impute(), stock.Discretize(discretize.EqualWidth(4), False)],
    "sparse": [stock.RemoveSparse(3, filter0=False), stock.Normalize()],
    "rows": [stock.Normalize(), stock.RemoveNaNRows(), stock.Normalize()],
    "pca": [stock.Normalize(), stock.ProjectPCA(3), stock.Normalize()],
    "mixed": [stock.Impute(), stock.Continuize(), stock.Normalize(), SelectFeatures(3)],
    **{
        each.__name__: [stock.Impute(), stock.Normalize(), stock.SelectBestFeatures(each(), 3)]
        for each in (score.InfoGain, score.GainRatio, score.Gini, score.Chi2)
    },
}


def with_gaps():
    data = make_noise(90, 8, informative=4)
    X = np.where(np.random.default_rng(0).random(data.X.shape) < 0.04, np.nan, data.X * 7 + 3)
    X[:, -1] = 5
    return changed(data, X=X)


@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize("data", [with_gaps(), Table("heart_disease")], ids=["gaps", "heart"])
def test_equal_to_oranges(name, data):
    train, test = data[::2], data[1::2]
    ours, theirs = fit_recipe(RECIPES[name], train), stock.PreprocessorList(RECIPES[name])(train)
    assert [c.name for c in ours.domain.attributes] == [c.name for c in theirs.domain.attributes]
    np.testing.assert_allclose(ours.X, theirs.X, atol=1e-9)
    again = test.transform(pickle.loads(pickle.dumps(ours.domain)))
    np.testing.assert_allclose(again.X, test.transform(theirs.domain).X, atol=1e-9)


def test_a_model_needs_only_the_columns_that_are_kept():
    steps = [stock.Impute(), stock.Normalize(), SelectFeatures(3)]
    data = make_noise(60, 50, informative=3)
    model = PreprocessInCV(LogisticRegressionLearner(), steps)(data)
    few = data.transform(Domain(model.domain.attributes))
    assert few.X.shape[1] == 3
    assert (pickle.loads(pickle.dumps(model))(few) == model(data)).all()


class TestNormalizeSamples:
    ROWS = table_of([[0, 1, 3, np.nan], [7, 7, 0, 6]], [0, 1])

    @pytest.mark.parametrize(
        ("method", "first_row"),
        [
            ("log", [0, 1, 2]),
            ("log_cpm", np.log2([1, 250_001, 750_001])),
            ("zscore", np.array([-4, -1, 5]) / np.sqrt(14)),
            ("rank", [0.25, 0.5, 0.75]),
        ],
    )
    def test_values_dense_and_sparse(self, method, first_row):
        for data in (self.ROWS, self.ROWS.to_sparse()):
            result = NormalizeSamples(method)(data).to_dense().X
            np.testing.assert_allclose(result[0], [*first_row, np.nan])

    def test_categories_stay(self):
        heart = Table("heart_disease")
        ranked = NormalizeSamples("rank")(heart)
        assert (ranked.get_column("chest pain") == heart.get_column("chest pain")).all()

    def test_counts_cannot_be_negative(self):
        with pytest.raises(InputError, match="negative"):
            NormalizeSamples("log_cpm")(make_noise(10, 5))

    @pytest.mark.parametrize("learner", [LogisticRegressionLearner(), CommitteeLearner()])
    def test_ranks_make_another_scale_harmless(self, learner):
        data = load_dataset("gds360")
        model = PreprocessInCV(learner, [NormalizeSamples("rank"), SelectFeatures(10)])(data[:16])
        model, test = pickle.loads(pickle.dumps(model)), load_dataset("gds360")[16:]
        halved = classify(model, changed(test, X=test.X / 2))
        assert calls(halved) == calls(classify(model, test))
        assert confusion_matrix(halved).coverage > 0.5
        assert "need all 9,485 columns" in model.remarks()[0]
        with pytest.raises(InputError, match="lacks"):
            classify(model, test.transform(Domain(test.domain.attributes[1:])))

    def test_rows_are_never_normalised_twice(self):
        data, log = load_dataset("gds360"), NormalizeSamples("log")
        model, test = CommitteeLearner()(log(data[:16])), data[16:]
        assert (classify(model, log(test)).metas == classify(model, test).metas)[:, -2:].all()

    def test_it_is_suggested_for_raw_values_only(self):
        def topics(name, *steps):
            learner = PreprocessInCV(LogisticRegressionLearner(), [*steps, SelectFeatures(2)])
            return list(said(validated(learner, name, folds=2)))

        noise = make_noise(30, 500)
        raw = changed(noise, X=np.exp(5 + 2 * noise.X).round())
        assert "raw_scale" in topics(raw)
        assert "raw_scale" not in topics(raw, NormalizeSamples("rank")) + topics(noise)


@pytest.mark.parametrize("rows", [7, 24, 63, 1000])
def test_a_constant_that_does_not_sum_exactly_is_only_centred(rows):
    """So does Orange, where its own rounding lets it see that the column is constant."""
    X = np.c_[np.full(rows, np.log2(20)), np.arange(rows)]
    train, new = table_of(X, np.arange(rows) % 2), table_of(X[:2] + 0.1, [0, 1])
    ours, theirs = (
        new.transform(prepared.domain).X
        for prepared in (fit_recipe([stock.Normalize()], train), stock.Normalize()(train))
    )
    np.testing.assert_allclose(ours[:, 1], theirs[:, 1])
    np.testing.assert_allclose(ours[:, 0], 0.1)
