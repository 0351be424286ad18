import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, TreeLearner
from Orange.data import Domain, FileFormat, Table
from Orange.preprocess import Remove

from orangecontrib.quorum import (
    CommitteeLearner,
    InputError,
    classify,
    confusion_matrix,
    cross_validate,
)
from orangecontrib.quorum.predictions.predictions import PredictionKind, Predictions
from orangecontrib.quorum.predictions.table import read_predictions, with_calls, write_predictions
from orangecontrib.quorum.predictions.votes import Votes
from orangecontrib.quorum.studies.confusion import counts_table
from tests.tables import blobs, calls, six_one_three, table_of


def test_the_input_comes_back_whole_with_metas_added(iris):
    table = classify(CommitteeLearner(3)(iris), iris)
    assert table.domain.variables == iris.domain.variables
    np.testing.assert_array_equal(table.ids, iris.ids)
    np.testing.assert_array_equal(table.X, iris.X)
    assert table.domain["Prediction"].values == (*iris.domain.class_var.values, "Unknown")
    assert len(table.domain.metas) == 4 + 3 + 3 * 3


def test_another_model_is_one_member_with_its_probabilities(iris):
    model = LogisticRegressionLearner()(iris)
    np.testing.assert_allclose(
        read_predictions(classify(model, iris)).votes.outputs, [model(iris, model.Probs)]
    )


@pytest.mark.parametrize("suffix", [".tab", ".csv", ".xlsx", ".pkl"])
def test_saved_predictions_keep_their_votes(tmp_path, suffix):
    first = "a=b" if suffix == ".xlsx" else "=1+1"  # Orange's Excel writer would make a formula
    data = table_of(*blobs(classes=4, distance=0.7), classes=[first, "1", "naïve type", "<b>x</b>"])
    table = classify(CommitteeLearner(novelty=0.1)(data[:30]), data[30:])
    writer = FileFormat.writers[suffix]
    writer.write(str(tmp_path / f"p{suffix}"), table, *[True] * writer.OPTIONAL_TYPE_ANNOTATIONS)
    before, after = read_predictions(table), read_predictions(Table(str(tmp_path / f"p{suffix}")))
    assert after.classes == before.classes
    np.testing.assert_array_equal(after.votes.refusals, before.votes.refusals)
    np.testing.assert_allclose(after.votes.outputs, before.votes.outputs, atol=1e-5)


def test_a_near_tie_survives_saving(tmp_path):
    votes = Votes.count(np.array([[[0.5 - 1e-9, 0.5 + 1e-9]]]))
    predictions = Predictions(("a", "b"), np.ones(2, bool), votes, PredictionKind.applied, "class")
    write_predictions(table_of([[0]], [1]), predictions).save(str(tmp_path / "p.tab"))
    assert read_predictions(Table(str(tmp_path / "p.tab"))).votes.calls.tolist() == [1]


def test_votes_survive_row_selection_purging_and_reordered_columns():
    table = six_one_three()[[4, 7]]
    table = table.transform(Domain([], table.domain.class_var, table.domain.metas[::-1]))
    purged = Remove(meta_flags=Remove.RemoveUnusedValues)(table)
    assert purged.domain["Prediction"].values == ("b", "Unknown")
    assert read_predictions(purged).votes.counts.tolist() == [[3, 7], [6, 4]]


def test_another_threshold_rewrites_calls_and_reasons():
    table = six_one_three()
    lax = with_calls(table, read_predictions(table).requiring(5))
    assert (calls(table).count("Unknown"), calls(lax).count("Unknown")) == (4, 1)
    assert str(lax[11]["Refusal reason"]) == "tied vote"
    assert read_predictions(lax).votes.rule.required == 5


def test_predictions_of_predictions_keep_both(iris):
    twice = classify(CommitteeLearner(5)(iris), classify(CommitteeLearner(3)(iris), iris))
    assert read_predictions(twice).votes.members == 5
    assert confusion_matrix(twice, "Prediction", "Prediction (1)").accuracy > 0.9


def test_tables_without_whole_votes_are_explained(iris):
    table = six_one_three()
    with pytest.raises(InputError, match="holds no votes"):
        read_predictions(iris)
    with pytest.raises(InputError, match="were removed"):
        read_predictions(table.transform(Domain([], None, table.domain.metas[:-1])))


@pytest.mark.parametrize(
    ("rows", "kind"),
    [
        (slice(0, 20), PredictionKind.training),
        (slice(20, 40), PredictionKind.mixed),
        (slice(30, 60), PredictionKind.applied),
    ],
)
def test_the_kind_says_whether_the_model_has_seen_the_rows(rows, kind):
    data = table_of(*blobs())
    for learner in (CommitteeLearner(), LogisticRegressionLearner()):
        assert read_predictions(classify(learner(data[:30]), data[rows])).kind is kind


def test_a_class_that_training_lacked_is_counted_apart(iris):
    matrix = confusion_matrix(classify(CommitteeLearner(novelty=0.05)(iris[50:]), iris))
    assert (matrix.outsiders_refused.part, matrix.outsiders_refused.whole) == (50, 50)


def test_the_matrix_as_data_sums_to_the_rows():
    table = counts_table(confusion_matrix(six_one_three()))
    assert [column.name for column in table.domain] == ["Observed", "Predicted", "Count"]
    assert table.get_column("Count").sum() == 12


def test_a_stock_model_that_learned_unknown_as_a_class_may_answer_it():
    data = table_of(*blobs(distance=9), classes=["a", "unknown", "b"])
    table = classify(LogisticRegressionLearner()(data), data[:3])
    assert calls(table) == ["a", "Unknown", "b"]
    assert read_predictions(table).votes.calls.tolist() == [0, -1, 1]


@pytest.mark.parametrize("learner", [CommitteeLearner(novelty=0.1), TreeLearner()])
def test_the_table_has_one_extra_header_row_and_members_only_for_a_committee(iris, learner):
    metas = cross_validate(learner, iris, 3).domain.metas
    assert {key for column in metas for key in column.attributes} == {"quorum"}
    names = [column.name for column in metas]
    assert "Probability of Iris-setosa" in names
    assert any("Member" in name for name in names) == isinstance(learner, CommitteeLearner)
