from dataclasses import replace

import numpy as np
import pytest
from Orange.classification import KNNLearner, RandomForestLearner
from Orange.classification import LogisticRegressionLearner as Logistic
from Orange.data import ContinuousVariable, DiscreteVariable
from Orange.evaluation import CrossValidation
from Orange.preprocess import Discretize, Impute, Normalize
from Orange.preprocess.discretize import EqualFreq
from Orange.regression import RidgeRegressionLearner
from scipy.special import logit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from orangecontrib.quorum import (
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    classify,
    compare_learners,
    confusion_matrix,
    cross_validate,
    score_report,
)
from orangecontrib.quorum.reports.cohort_methods import cohort_methods
from orangecontrib.quorum.reports.pipeline import describe_learner
from orangecontrib.quorum.scores.cutoffs import Cutoffs
from orangecontrib.quorum.scores.metrics import METRICS
from orangecontrib.quorum.studies.more_samples import gain_from_doubling, would_more_help
from orangecontrib.quorum.studies.report_curves import ReportCurves
from orangecontrib.quorum.studies.score_report import report_on
from orangecontrib.quorum.studies.scored_rows import ScoredRows
from tests.tables import changed, diabetes, rare_outcome, six_one_three

MODEL = Logistic()(rare_outcome(seed=1))
NEW = rare_outcome(2000)


@pytest.mark.parametrize("weighted", [False, True])
def test_scores_are_scikit_learns(weighted):
    weights = np.random.default_rng(0).uniform(0.5, 2, len(NEW)) if weighted else None
    table = classify(MODEL, changed(NEW, W=weights) if weighted else NEW)
    y, risks, calls = NEW.Y, table.get_column("Probability of yes"), table.get_column("Prediction")
    own = {"sample_weight": weights}
    line = LogisticRegression(C=1e9, tol=1e-10).fit(logit(risks)[:, None], y, **own)
    expected = {
        "auc": metrics.roc_auc_score(y, risks, **own),
        "average_precision": metrics.average_precision_score(y, risks, **own),
        "sensitivity": metrics.recall_score(y, calls, **own),
        "specificity": metrics.recall_score(y, calls, pos_label=0, **own),
        "ppv": metrics.precision_score(y, calls, **own),
        "npv": metrics.precision_score(y, calls, pos_label=0, **own),
        "accuracy": metrics.accuracy_score(y, calls, **own),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, calls, **own),
        "coverage": 1,
        "brier": metrics.brier_score_loss(y, risks, **own),
        "log_loss": metrics.log_loss(y, risks, **own),
        "calibration_slope": line.coef_.item(),
        "calibration_intercept": line.intercept_.item(),
    }
    report = score_report(table)
    assert {name: each.value for name, each in report.items()} == pytest.approx(expected, abs=1e-4)
    assert all(each.low <= each.value <= each.high for each in report.values())


def test_the_interval_of_the_auc_is_delongs():
    table = classify(MODEL, NEW)
    risks = table.get_column("Probability of yes")
    wins = risks[NEW.Y == 1, None] > risks[NEW.Y == 0]
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    auc = score_report(table)["auc"]
    assert auc.high - auc.value == pytest.approx(1.959964 * np.sqrt(variance))


def test_three_rows_of_a_patient_prove_no_more_than_one():
    once, thrice = (score_report(classify(MODEL, rare_outcome(800, patients=p))) for p in (0, 1))
    for name in ("auc", "brier", "calibration_slope", "accuracy", "average_precision"):
        widths = [own[name].high - own[name].low for own in (once, thrice)]
        assert widths[1] == pytest.approx(widths[0], rel=0.2), name
    assert "from 800 independent samples" in thrice.size


def test_it_agrees_with_cross_validate_and_the_matrix():
    table = cross_validate(Logistic(), NEW)
    report, standings = score_report(table), compare_learners([Logistic()], NEW, repeats=1)
    assert (report["auc"].low, report["auc"].high) == pytest.approx(standings.intervals[0])
    assert report["accuracy"] == confusion_matrix(table).accuracy_interval


def test_refusals_are_errors_and_unknown_truth_is_left_out():
    report = score_report(six_one_three(), positive="a")
    found = {name: report[name].value for name in ("accuracy", "coverage", "sensitivity", "ppv")}
    assert found == pytest.approx(
        {"accuracy": 0.6, "coverage": 0.7, "sensitivity": 4 / 7, "ppv": 0.8}
    )


def test_subgroups_differ_when_they_do_and_seldom_otherwise():
    rows = ScoredRows.of_table(classify(MODEL, NEW))
    random, false_alarms = np.random.default_rng(0), 0
    for _ in range(40):
        site = DiscreteVariable("site", list("abcd"))
        dealt = replace(rows, table=NEW.add_column(site, random.integers(4, size=len(NEW)), True))
        false_alarms += report_on(dealt, None, "site").p_of_difference("auc") < 0.05
    assert false_alarms <= 5
    is_male = NEW.get_column("sex") == 1
    spoiled = changed(NEW, Y=np.where(is_male, random.permutation(NEW.Y), NEW.Y))
    report = score_report(classify(MODEL, spoiled), by="sex")
    assert report.subgroups["F"]["auc"].low > 0.7 > report.subgroups["M"]["auc"].high
    assert "by more than luck" in report.subgroup_verdict("auc")


def test_a_number_is_cut_into_quarters_and_a_group_of_one_class_has_no_auc():
    table = classify(MODEL, NEW)
    ages = np.where(np.arange(len(NEW)) < 8, np.nan, np.arange(len(NEW)) % 40 + 50)
    report = score_report(table.add_column(ContinuousVariable("age"), ages, True), by="age")
    assert list(report.subgroups) == ["50 to 59", "60 to 69", "70 to 79", "80 to 89", "(missing)"]
    by_outcome = score_report(table, by="died")
    assert np.isnan(
        [by_outcome.subgroups["no"]["auc"].value, by_outcome.p_of_difference("auc")]
    ).all()


def test_numbers_from_a_table_and_from_oranges_results():
    data, ridge = diabetes(), RidgeRegressionLearner(0.01)
    results = CrossValidation(k=5, store_data=True)(data, [ridge])
    assert score_report(results)["r2"].value == pytest.approx(
        metrics.r2_score(results.actual, results.predicted[0])
    )
    report = score_report(cross_validate(ridge, data))
    assert list(report) == ["r2", "rmse", "mae"]
    assert "beats guessing the mean" in report.verdict()[0]


def test_a_leak_leaves_no_verdict_and_no_score_in_the_methods():
    copied = changed(NEW[:300], X=np.c_[NEW.X[:300, :3], NEW.Y[:300]])
    with pytest.warns(UserWarning, match="leak"):
        leaked = cross_validate(Logistic(), Discretize()(copied), 3)
    with pytest.warns(UserWarning, match="trained the model"):
        own_rows = classify(Logistic()(NEW), NEW)
    for table in (leaked, own_rows):
        with pytest.warns(UserWarning, match="leaks"):
            report = score_report(table)
        assert "no verdict" in report.verdict()[0]
        assert "AUC" not in cohort_methods(report, "auc")


def test_patients_that_oranges_folds_have_parted_are_told():
    results = CrossValidation(k=5, store_data=True)(
        rare_outcome(200, patients=True), [KNNLearner()]
    )
    with pytest.warns(UserWarning, match="lie in different folds"):
        score_report(results)


def test_what_cannot_be_scored_is_named():
    table = classify(MODEL, NEW)
    for arguments, words in [
        ((NEW,), "holds no predictions"),
        ((classify(MODEL, changed(NEW, Y=NEW.Y * np.nan)),), "No row has a known 'died'"),
        ((table, "maybe"), "no rows of a class 'maybe'"),
        ((table, None, "site"), "no column 'site'"),
    ]:
        with pytest.raises(InputError, match=words):
            score_report(*arguments)


def test_net_benefit_by_hand():
    cutoffs = Cutoffs.of(np.array([0.9, 0.5, 0.5, 0.1]), np.array([1, 1, 0, 0]), np.ones(4))
    own, of_all = cutoffs.net_benefit(np.array([0.2, 0.5, 0.6]))
    assert own == pytest.approx([(2 - 0.25) / 4, (2 - 1) / 4, 1 / 4])
    assert of_all == pytest.approx([0.5 - 0.5 * 0.25, 0, 0.5 - 0.5 * 1.5])


def test_the_calibration_band_holds_the_true_curve():
    curve = ReportCurves(score_report(classify(MODEL, NEW))).calibration
    assert ((curve.low < curve.risks) & (curve.risks < curve.high)).mean() > 0.7
    assert np.median(curve.high - curve.low) < 0.05


def test_methods_name_the_outcome_the_predictors_and_the_gaps():
    gaps = changed(
        NEW, X=np.where((np.arange(len(NEW)) < 7)[:, None] * [0, 1, 0, 0], np.nan, NEW.X)
    )
    text = cohort_methods(
        score_report(classify(CommitteeLearner(3)(rare_outcome(seed=1)), gaps)), "auc"
    )
    for words in ("outcome was 'died'", "'g1', 'g2', 'g3', 'g4'", "7 of 'g2'", "2,000 samples"):
        assert words in text


def test_methods_print_no_python_names():
    steps = [Impute(), Normalize(norm_type=Normalize.NormalizeBySpan), Discretize(EqualFreq(3))]
    text = describe_learner(PreprocessInCV(RandomForestLearner(50, random_state=1), steps))
    assert "random forest (trees 50, seed 1)" in text
    assert not [word for word in ("_", "=", "Learner", "EqualFreq", "BySpan") if word in text]


def test_a_learning_curve_is_carried_on_to_twice_the_samples():
    rows = np.geomspace(20, 800, 8)
    luck = np.random.default_rng(0).normal(0, 0.002, (8, 5))
    falling = 0.2 + 8 * rows[:, None] ** -0.6 + luck
    gain = gain_from_doubling(rows, falling, 1000)
    assert 0 < gain.low < 8 * (1000**-0.6 - 2000**-0.6) < gain.high
    assert "help? Yes." in would_more_help(rows, falling, 1000, METRICS["log_loss"])
    assert "help? Hardly." in would_more_help(rows, 0.3 + luck, 1000, METRICS["log_loss"])
