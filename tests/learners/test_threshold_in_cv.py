"""Thresholds, balancing and the error target move the calls, and leave the risks true."""

import pickle

import numpy as np
import pytest
from Orange.classification import KNNLearner, RandomForestLearner
from Orange.classification import LogisticRegressionLearner as Logistic
from Orange.data import Table
from Orange.evaluation import CrossValidation

from orangecontrib.quorum import (
    BalanceClasses,
    ChooseInCV,
    CommitteeClassifier,
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    ThresholdInCV,
    classify,
    compare_learners,
    confusion_matrix,
    cross_validate,
    load_dataset,
    make_noise,
)
from orangecontrib.quorum.predictions.table import read_predictions, with_calls
from orangecontrib.quorum.scores.cutoffs import cheapest_threshold
from orangecontrib.quorum.studies.study import Options
from orangecontrib.quorum.studies.threshold import study_threshold
from tests.tables import Recorder, blobs, calls, rare_outcome, table_of

TRAIN, NEW = rare_outcome(), rare_outcome(6000, seed=99)
IS_CASE = NEW.Y == 1
LEARNERS = {
    "committee": CommitteeLearner(5),
    "logistic": Logistic(),
    "forest": RandomForestLearner(30, random_state=0),
}
each_learner = pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)


def called(model, data=NEW):
    return classify(model, data).get_column("Prediction")


@pytest.mark.parametrize("name", ["committee", "logistic"])
def test_the_share_that_was_asked_for_is_caught_on_new_rows(name):
    learner = ThresholdInCV(LEARNERS[name], sensitivity=0.9)
    caught = [(called(learner(rare_outcome(seed=s)))[IS_CASE] == 1).mean() for s in range(6)]
    assert 0.88 <= np.mean(caught) <= 0.94


@each_learner
def test_a_threshold_moves_the_calls_and_no_probability(learner):
    plain, moved = learner(TRAIN), ThresholdInCV(learner, cost=10)(TRAIN)
    assert np.allclose(plain(NEW, 1), moved(NEW, 1))
    assert moved(NEW)[IS_CASE].mean() > plain(NEW)[IS_CASE].mean() + 0.25
    ours = called(moved)
    assert (ours == moved(NEW))[ours < 2].all()
    assert (called(pickle.loads(pickle.dumps(moved))) == ours).all()


def test_a_typed_risk_is_obeyed_without_inner_folds():
    recorder = Recorder()
    model = ThresholdInCV(PreprocessInCV(Logistic(), recorder), risk=0.2)(TRAIN)
    assert len(recorder.fits) == 1
    assert (model(NEW) == (model(NEW, 1)[:, 1] >= 0.2)).all()


@pytest.mark.parametrize("power", [1, 0.3, 4])
def test_a_cost_finds_the_same_samples_however_wrong_the_scale_of_the_risks(power):
    random = np.random.default_rng(0)
    risks = random.beta(1, 6, 20_000)
    is_case = random.random(len(risks)) < risks
    threshold = cheapest_threshold(risks**power, is_case, np.ones(len(risks)), 4)
    assert threshold ** (1 / power) == pytest.approx(1 / 5, abs=0.02)


def test_unknown_marks_the_samples_near_the_threshold(tmp_path):
    model = ThresholdInCV(CommitteeLearner(), risk=0.1)(TRAIN)
    table = classify(model, NEW)
    refused = table.get_column("Probability of yes")[table.get_column("Prediction") == 2]
    assert len(refused) > 10
    assert np.abs(refused - 0.1).max() < 0.03
    table.save(path := str(tmp_path / "saved.tab"))
    read = read_predictions(saved := Table(path))
    assert (read.votes.counts[:, 1] == table.get_column("Votes for yes")).all()
    assert calls(with_calls(saved, read.requiring(10))).count("Unknown") > len(refused)


def test_inner_folds_keep_patients_whole_and_never_see_a_test_row():
    data, recorder = rare_outcome(200, patients=True), Recorder()
    learner = PreprocessInCV(ThresholdInCV(KNNLearner(), sensitivity=0.8, folds=2), recorder)
    folds = cross_validate(learner, data, folds=2, n_jobs=1).get_column("Fold")
    assert len(recorder.fits) >= 6
    for fit in recorder.fits[:6]:
        used = np.isin(data.ids, list(fit))
        assert len(set(folds[used])) == 1
        assert not np.ptp(used.reshape(-1, 3).astype(int), axis=1).any()


def test_noise_stays_at_chance_in_our_folds_and_in_oranges():
    noise, learner = make_noise(400, 20, imbalance=5), ThresholdInCV(KNNLearner(15))
    assert confusion_matrix(cross_validate(learner, noise, 5)).balanced_accuracy < 0.58
    results = CrossValidation(k=3)(noise, [learner])
    assert 0.1 < results.predicted.mean() < 0.95


def test_every_fold_catches_the_same_class_where_the_sizes_are_level():
    data = table_of(*blobs(61, 4, classes=2, distance=0.3))
    matrix = confusion_matrix(cross_validate(ThresholdInCV(Logistic(), risk=0.001), data, None))
    assert matrix.counts.sum(axis=0).tolist() == [0, 61, 0]


def test_of_three_classes_the_rest_go_by_their_own_probabilities(iris):
    plain, moved = Logistic()(iris), ThresholdInCV(Logistic(), "iris-virginica", risk=0.05)(iris)
    reached = plain(iris, 1)[:, 2] >= 0.05
    assert (moved(iris) == np.where(reached, 2, plain(iris))).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cost": 2, "sensitivity": 0.9}, "just one"),
        ({"sensitivity": 90}, "between 0 and 1"),
        ({"cost": 0}, "over 0"),
        ({"positive": "maybe"}, "no rows of a class 'maybe'"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(InputError, match=words):
        ThresholdInCV(Logistic(), **options)(TRAIN)


def test_a_number_and_the_wrong_order_of_widgets_are_refused():
    with pytest.raises(InputError, match="no risk"):
        ThresholdInCV(Logistic())(Table("housing"))
    with pytest.raises(InputError, match="not the other way round"):
        CommitteeLearner(3, base_learner=ThresholdInCV(Logistic()))(TRAIN)


def test_it_says_when_the_cases_are_too_few_or_the_risks_too_coarse():
    few = ThresholdInCV(Logistic(), sensitivity=0.95)(TRAIN[:120])
    assert "at least 19 independent samples of 'yes'" in " ".join(few.warnings())
    coarse = ThresholdInCV(KNNLearner(1), sensitivity=0.9)(TRAIN)
    assert "every sample is called 'yes'" in " ".join(coarse.warnings())


@pytest.mark.parametrize("method", ["oversample", "undersample"])
@each_learner
def test_balancing_leaves_the_mean_risk_true(learner, method):
    model = PreprocessInCV(learner, BalanceClasses(method))(TRAIN)
    risks = classify(model, NEW).get_column("Probability of yes")
    assert risks.mean() == pytest.approx(TRAIN.Y.mean(), rel=0.2)
    assert np.allclose(risks, model(NEW, 1)[:, 1], atol=1e-5)
    assert model(NEW).mean() > learner(TRAIN)(NEW).mean()


def test_members_that_balance_for_themselves_move_the_committee():
    members = PreprocessInCV(Logistic(), BalanceClasses())
    table = cross_validate(CommitteeLearner(3, base_learner=members), TRAIN, folds=3)
    assert confusion_matrix(table).recalls[1].value > 0.6
    assert table.get_column("Probability of yes").mean() == pytest.approx(TRAIN.Y.mean(), rel=0.2)
    assert read_predictions(table).votes.moved


@pytest.mark.parametrize("wrap", [lambda learner: learner, ThresholdInCV], ids=["alone", "moved"])
def test_the_error_target_holds_in_each_class(wrap):
    wrong = []
    for seed in range(5):
        ours = called(wrap(CommitteeLearner(5, max_error=0.1))(rare_outcome(seed=seed)))
        wrong.append([(ours[code == NEW.Y] == 1 - code).mean() for code in (0, 1)])
        assert (ours < 2).mean() > 0.3
    assert np.mean(wrong, axis=0).max() < 0.115


def test_the_target_over_all_samples_spends_itself_on_the_rare_class():
    ours = called(CommitteeLearner(5, max_error=0.1, per_class=False)(TRAIN))
    assert (ours == 1 - NEW.Y).mean() < 0.1 < 0.5 < (ours[IS_CASE] == 0).mean()


def test_the_target_only_refuses_and_names_the_classes_that_are_too_small():
    khan = load_dataset("khan-train")
    assert "not promised for 'BL', 'NB'." in CommitteeLearner(max_error=0.05)(khan).warnings()[0]
    plain, limited = (
        CommitteeClassifier(5, max_error=share).fit(TRAIN.X, TRAIN.Y).call(NEW.X)
        for share in (None, 0.05)
    )
    assert all(ours in (None, theirs) for ours, theirs in zip(limited, plain, strict=True))


def test_learners_are_compared_and_chosen_by_their_probabilities():
    data = load_dataset("flchain-development")[:2500]
    learners = [RandomForestLearner(random_state=0), Logistic()]
    assert compare_learners(learners, data, folds=5, repeats=1).best == 1
    assert ChooseInCV(learners)(data).choice == learners[1].name


def test_of_equal_aucs_the_better_brier_score_wins():
    data, timid, sure = table_of(*blobs(distance=9)), Logistic(C=0.001), Logistic(C=10)
    sure.name = "sure"
    result = compare_learners([timid, sure], data, folds=3, repeats=1)
    assert (result.scores.tolist(), result.best) == ([1, 1], 1)
    assert ChooseInCV([timid, sure])(data).choice == "sure"


def test_level_classes_keep_their_class_to_catch_in_any_folds():
    def caught(model):
        return model.classes[model.threshold.positive]

    learner = ThresholdInCV(Logistic(), risk=0.2)
    level = make_noise(62, 5, informative=2)
    stock = CrossValidation(k=10, store_models=True)(level, [learner])
    assert {caught(model) for model in stock.models.ravel()} == {"C2"}
    near = make_noise(200, 5, informative=2)
    near = near[np.delete(np.arange(200), np.flatnonzero(near.Y == 0)[:2])]
    alone, chosen = (
        calls(cross_validate(each, near, 10)) for each in (learner, ChooseInCV([learner]))
    )
    assert list(alone) == list(chosen)


@pytest.mark.parametrize("per_class", [True, False])
def test_the_trade_that_is_shown_is_the_models_under_an_error_target(per_class):
    learner = ThresholdInCV(CommitteeLearner(5, max_error=0.1, per_class=per_class), risk=0.05)
    study = study_threshold(learner, TRAIN, Options())
    shown = study.trade.counts[:, [1, 2]].sum(axis=0) / study.trade.counts.sum()
    real = study.model.votes_on(NEW).calls
    assert shown == pytest.approx([np.mean(real == 1), np.mean(real < 0)], abs=0.1)
