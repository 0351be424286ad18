"""Comparing learners, and choosing among them inside the folds."""

import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner, MajorityLearner
from Orange.evaluation import CA, CrossValidation
from Orange.preprocess import Normalize
from sklearn import metrics

from benchmarks.comparing import called_different, twelve_learners
from orangecontrib.quorum import (
    ChooseInCV,
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    compare_learners,
    confusion_matrix,
    cross_validate,
    make_noise,
)
from orangecontrib.quorum.data.names import UNKNOWN
from orangecontrib.quorum.data.target import Classes
from orangecontrib.quorum.learners.candidates import candidates, parse_values
from orangecontrib.quorum.learners.preprocess_in_cv import FEATURE_COUNT
from orangecontrib.quorum.learners.shared_steps import with_shared_steps
from orangecontrib.quorum.learners.training import member_count
from orangecontrib.quorum.predictions.table import read_predictions
from orangecontrib.quorum.scores.metrics import METRICS, Use, metric, metrics_for
from orangecontrib.quorum.scores.tally import Answers, Bootstrap, Tally
from tests.tables import Recorder

LOGISTIC = LogisticRegressionLearner()
COMPARING = metrics_for(Use.COMPARING, Classes)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_scikit_learns_also_in_a_draw(seed):
    random = np.random.default_rng(seed)
    truth, weights = random.integers(3, size=90), random.random(90)
    probabilities = random.dirichlet([1, 1, 1], 30)[random.integers(30, size=90)]
    calls = probabilities.argmax(axis=1)
    bootstrap = Bootstrap.of(weights, np.arange(90) // 2)
    answers = Answers(calls, probabilities, truth, weights, np.arange(90))
    drawn = weights * bootstrap.draws[0][bootstrap.blocks]
    for tally, own in ((Tally(weights), weights), (bootstrap, drawn)):
        options = {"sample_weight": own}
        expected = {
            "accuracy": metrics.accuracy_score(truth, calls, **options),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, calls, **options),
            "auc": metrics.roc_auc_score(truth, probabilities, multi_class="ovr", **options),
            "log_loss": metrics.log_loss(truth, probabilities, **options),
            "sensitivity": metrics.recall_score(truth == 0, calls == 0, **options),
            "specificity": metrics.recall_score(truth != 0, calls != 0, **options),
            "coverage": 1,
        }
        for name, each in COMPARING.items():
            score = each.tallied(answers, tally)[0]
            assert score == pytest.approx(expected[name]), name


@pytest.mark.parametrize("score", sorted(COMPARING.keys() - {"coverage", "specificity"}))
def test_a_better_learner_is_found_by_every_score(score):
    data = make_noise(120, 10, informative=4, imbalance=2)
    result = compare_learners([MajorityLearner(), LOGISTIC], data, 5, 2, score=score)
    assert (result.best, result.differs(0), result.differs(1)) == (1, True, False)
    assert all(
        low <= s <= high for s, (low, high) in zip(result.scores, result.intervals, strict=True)
    )
    assert result.corrected == pytest.approx(result.scores[1], abs=0.02)


def test_one_repeat_is_cross_validates_figure_with_its_interval():
    data, learner = make_noise(80, 20, informative=1, rows_per_patient=2), CommitteeLearner()
    matrix = confusion_matrix(cross_validate(learner, data, 4))
    result = compare_learners([learner], data, 4, 1, score="accuracy")
    assert result.scores[0] == result.corrected == pytest.approx(matrix.accuracy)
    assert result.intervals[0] == (matrix.accuracy_interval.low, matrix.accuracy_interval.high)
    assert result.samples == "40 groups"


def test_the_winner_on_noise_is_lucky_and_its_corrected_and_nested_scores_are_not():
    scores = []
    for seed in range(10):
        noise, learners = make_noise(60, 200, seed=seed), twelve_learners()
        result = compare_learners(learners, noise, 5, 1)
        nested = compare_learners([ChooseInCV(learners, folds=3)], noise, 3, 1)
        scores.append([result.scores.max(), result.corrected, nested.scores[0]])
    plain, corrected, nested = np.mean(scores, axis=0)
    assert plain > 0.56
    assert [corrected, nested] == pytest.approx([0.5, 0.5], abs=0.04)


def test_equally_good_learners_are_seldom_called_different():
    assert np.mean([called_different(KNNLearner(), 2, 1, seed) for seed in range(30)]) <= 0.07


def test_a_failing_learner_is_named(iris):
    with pytest.raises(InputError, match="'Committee' failed: 200 members"):
        compare_learners([LOGISTIC, CommitteeLearner(200)], iris)


class TestChoosing:
    def test_no_fit_sees_an_outer_test_row_or_splits_a_patient(self):
        data, recorder = make_noise(48, 30, rows_per_patient=4), Recorder()
        choose = ChooseInCV([KNNLearner(1), KNNLearner(3)], folds=3)
        table = cross_validate(PreprocessInCV(choose, recorder), data, 2)
        tested = [set(data.ids[table.get_column("Fold") == fold]) for fold in range(2)]
        assert len(recorder.fits) == 2 * (2 * 3 + 1)
        for fit in recorder.fits:
            assert sum(fit.isdisjoint(rows) for rows in tested) == 1
            assert set(np.isin(data.ids, list(fit)).reshape(-1, 4).sum(axis=1)) == {0, 4}

    def test_it_is_nested_in_test_and_score(self):
        choose = ChooseInCV(candidates([KNNLearner()], {FEATURE_COUNT: [2, 10, 50]}), folds=3)
        runs = [CrossValidation(k=3)(make_noise(60, 500, seed=s), [choose]) for s in range(6)]
        assert np.mean([CA(run) for run in runs]) == pytest.approx(0.5, abs=0.07)

    def test_a_committee_that_wins_keeps_its_votes(self, iris):
        choose = ChooseInCV([MajorityLearner(), CommitteeLearner()], folds=2)
        assert choose(iris).choice == "Committee"
        assert read_predictions(cross_validate(choose, iris, 2)).votes.members == 10

    @pytest.mark.parametrize("base", [LOGISTIC, CommitteeLearner(3)])
    def test_columns_are_scored_once_for_all_sizes_with_the_same_result(self, base):
        data, recorder = make_noise(40, 100, informative=5), Recorder()
        learner = PreprocessInCV(base, [recorder, Normalize(), SelectFeatures(), Normalize()])
        plain = candidates([learner], {FEATURE_COUNT: [3, 20, 8]})
        shared = [each(data)(data, 1) for each in with_shared_steps(plain)]
        assert len(recorder.fits) == member_count(learner)
        np.testing.assert_allclose(shared, [each(data)(data, 1) for each in plain], atol=1e-4)

    @pytest.mark.parametrize(
        ("text", "values"),
        [("0.1, 1, 10 ", [0.1, 1, 10]), ("0,1; 1", [0.1, 1]), ("l1 l2", ["l1", "l2"]), ("", [])],
    )
    def test_values_as_people_type_them(self, text, values):
        assert parse_values(text) == values

    @pytest.mark.parametrize(
        ("lists", "cause"),
        [
            ({"depth": [1]}, "No learner has a parameter 'depth'"),
            ({"C": ["one"]}, "takes numbers"),
            ({FEATURE_COUNT: [0.5]}, "whole numbers"),
            ({"C": range(1, 30), FEATURE_COUNT: range(1, 30)}, "from 1 to 500"),
        ],
    )
    def test_bad_lists_are_named(self, lists, cause):
        with pytest.raises(InputError, match=cause):
            candidates([LOGISTIC], lists)


def test_a_leak_leaves_no_winner(iris):
    (verdict,) = compare_learners([MajorityLearner(), LOGISTIC], SelectFeatures(2)(iris)).verdict()
    assert verdict.startswith("There is no verdict")


def test_a_new_score_takes_one_function(iris):
    @metric("Share refused", is_share=True, lower_is_better=True)
    def share_refused(answers, tally):
        return tally.mean(answers.calls == UNKNOWN)

    try:
        result = compare_learners(
            [CommitteeLearner(quorum=1), LOGISTIC], iris, 3, 1, score="share_refused"
        )
    finally:
        del METRICS["share_refused"]
    low, high = result.intervals[0]
    assert (result.best, result.scores[1]) == (1, 0) and 0 < low < result.scores[0] < high < 1
