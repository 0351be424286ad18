import pytest

from orangecontrib.quorum import CommitteeLearner, SelectFeatures, load_dataset, make_noise
from orangecontrib.quorum.studies.classification import run_classification
from orangecontrib.quorum.studies.committee import study_committee
from orangecontrib.quorum.studies.study import Options
from tests.studying import said
from tests.tables import blobs, changed, table_of, wine


def warned(result):
    return {each.topic: each.text for each in result.findings if each.is_warning}


def advice(data, **options):
    return warned(study_committee(CommitteeLearner(**options), data, Options()))


@pytest.mark.parametrize("seed", range(10))
def test_clean_data_raises_no_warning(iris, seed):
    for data in (iris, wine()):
        assert advice(data, random_state=seed) == {}
        model = CommitteeLearner(random_state=seed)(data[::2])
        for test in (data[1::2], data[1:40:2], data[-1:]):
            assert warned(run_classification(model, test)) == {}


def test_unbalanced(iris):
    assert "'Iris-versicolor' has 8" in advice(iris[:58])["unbalanced"]


def test_a_class_of_two_trains_with_a_note(iris):
    notes = said(study_committee(CommitteeLearner(), iris[:102], Options()))
    assert (
        "too small for every member to be measured on it: 'Iris-virginica'" in notes["small class"]
    )


def test_not_converged(iris):
    assert (
        "10 of 10 members were still improving after 2 iterations"
        in advice(iris, max_iter=2)["not converged"]
    )


def test_poor_fit():
    assert (
        "more hidden units" in advice(table_of(*blobs(120, classes=6)), hidden_units=1)["poor fit"]
    )


def test_large_gap():
    assert set(advice(make_noise(60, 200))) == {"gap"}


@pytest.mark.parametrize("data", [wine(), load_dataset("khan-train")], ids=["narrow", "wide"])
def test_mislabelled_samples_are_found(data):
    labels, planted = data.Y.copy(), [3, len(data) - 3]
    labels[planted] = labels[planted[::-1]]
    result = study_committee(CommitteeLearner(), changed(data, Y=labels), Options())
    assert set(planted) <= set(result.suspects)
    assert len(result.suspects) <= 3
    assert "mislabelled" in warned(result)


def test_selection_on_the_same_rows(iris):
    assert "150 of these 150" in advice(SelectFeatures(2)(iris))["traces"]


def test_too_few_rows_for_the_accepted_loss(iris):
    assert "at least 99 samples" in advice(iris[::2], novelty=0.01)["safeguards"]
