"""Subjects, times and places are found in files as Orange reads them, and asked about in doubt."""

import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner, MajorityLearner
from Orange.data import DiscreteVariable, StringVariable

from orangecontrib.quorum import (
    CommitteeLearner,
    check_leakage,
    compare_learners,
    confusion_matrix,
    cross_validate,
    make_noise,
)
from orangecontrib.quorum.checks.finding import Grade
from orangecontrib.quorum.splitting.choices import SplitChoices
from orangecontrib.quorum.splitting.planned import plan_data
from orangecontrib.quorum.studies.audit import audit
from orangecontrib.quorum.studies.committee import study_committee
from orangecontrib.quorum.studies.compare import compare
from orangecontrib.quorum.studies.curves import overfitting_curves
from orangecontrib.quorum.studies.remarks import group_scores
from orangecontrib.quorum.studies.study import Options
from tests.checks.test_on_canvas import file
from tests.studying import said, validated
from tools import simulated
from tools.simulated import numbers, with_column, without_metas

NEAREST, LOGISTIC, CONSTANT = KNNLearner(1), LogisticRegressionLearner(), MajorityLearner()


def plan(data, **choices):
    return plan_data(data, SplitChoices(**choices))


def mixed_up(data):
    return data[np.random.default_rng(0).permutation(len(data))]


def features(data, **columns):
    for name, values in columns.items():
        data = with_column(data, name, values * 1.0, "numbers", feature=True)
    return data


def accuracy(learner, data, **choices):
    return validated(learner, data, SplitChoices(**choices)).results[0].forced.value


def near_copies(seed):
    return simulated.with_near_copies(make_noise(100, 20, seed=seed))


@pytest.mark.parametrize(
    "noise", [simulated.visits, simulated.barcodes, simulated.shops, simulated.fields, near_copies]
)
def test_related_noise_scores_at_chance(noise):
    tables = list(map(noise, range(8)))
    assert np.mean([accuracy(NEAREST, each, groups=False, order=False) for each in tables]) > 0.7
    assert np.mean([accuracy(NEAREST, each) for each in tables]) == pytest.approx(0.5, abs=0.07)


class TestSubjects:
    @pytest.mark.parametrize("seed", range(5))
    def test_the_layout_shows_them_in_any_order_and_under_any_name(self, seed):
        assert plan(mixed_up(simulated.visits(seed, name="v"))).groups == ("v",)

    def test_the_user_is_told_why_and_the_id_is_no_feature(self):
        study = validated(NEAREST, simulated.visits())
        assert "one 'Start', one 'Litter' and one row for each 'Week'" in said(study)["groups"]
        assert "Pig" not in study.planned.table.domain
        assert not any(finding.is_warning for finding in study.findings)

    def test_an_id_that_gives_the_class_away_becomes_the_group(self):
        chick = np.arange(200) // 5
        table = features(
            numbers(np.random.default_rng(0).random((200, 1)), chick // 10), Chick=chick
        )
        study = validated(NEAREST, features(table, Time=np.arange(200) % 5))
        assert (study.planned.groups, study.planned.order) == (("Chick",), None)
        assert "giveaway" not in said(study)

    def test_they_are_told_from_trials_that_outnumber_them(self):
        person, trial = np.divmod(np.arange(240), 30)
        data = features(make_noise(240, 2), trial=trial, v=person, sex=person % 2)
        assert plan(data).groups == ("v",)

    def test_weeks_that_every_pig_goes_through_are_not_followed(self):
        pig, week = np.divmod(np.arange(720), 12)
        weight = 5 * week + np.random.default_rng(0).normal(size=720)
        data = features(numbers(weight[:, None], pig % 3), Pig=pig, Week=week)
        planned = plan(data[(pig > 2) | (week < 11)])
        assert (planned.groups, planned.order) == (("Pig",), None)

    def test_they_add_to_a_named_column(self):
        data = with_column(simulated.visits(), "pen", np.arange(240) // 60)
        assert plan(data, groups="pen").groups == ("pen", "Pig")

    def test_naming_a_column_that_is_too_fine_hides_no_patient(self):
        assert plan(simulated.barcodes(), groups="sample").unit_count == 40
        data = with_column(simulated.visits(), "pair", np.arange(240) // 2)
        assert plan(data, groups="pair").unit_count == 40
        assert plan(data, groups="Pig").groups == ("Pig",)

    def test_a_few_donors_are_counted_and_scored_one_by_one(self):
        study = validated(NEAREST, simulated.donors())
        assert study.results[0].held_out.accuracy_interval.samples == 6
        assert group_scores(study.planned, study.results[0].repeats[0]).count("of 30") == 6

    def test_speakers_who_each_say_every_class(self):
        random, speaker = np.random.default_rng(0), np.arange(330) // 22
        X = random.normal(size=(330, 10)) + random.normal(size=(15, 10))[speaker]
        data = with_column(numbers(X, np.arange(330) % 11), "V1", speaker, feature=True)
        assert plan(mixed_up(data)).groups == ("V1",)

    def test_the_shared_part_of_sample_names_is_shown(self):
        study = validated(NEAREST, simulated.barcodes())
        assert "each of the 40 groups" in said(study)["groups"]
        assert "such as 'STDY-AB-1000'" in said(study)["groups"]

    @pytest.mark.parametrize("form", ["scans/{row}/p{patient}.png", "P{patient}v{visit}"])
    def test_they_are_found_anywhere_in_a_file_name(self, form):
        names = [form.format(row=row, patient=row // 4, visit=row % 4) for row in range(120)]
        data = without_metas(simulated.patients())
        data = data.add_column(StringVariable("file"), np.array(names, object))
        assert plan(mixed_up(data)).unit_count == 30

    @pytest.mark.parametrize("seed", range(10))
    def test_a_survey_is_left_alone_however_it_is_sorted(self, seed):
        random = np.random.default_rng(seed)
        age, children = random.integers(18, 80, 700), random.poisson(2, 700)
        y = age + random.normal(0, 20, 700) > 50
        survey = features(
            numbers(random.normal(size=(700, 2)), y),
            age=age,
            decade=age // 10,
            children=children,
            id=random.permutation(700),
        )
        for order in (np.arange(700), np.argsort(age), np.argsort(y, kind="stable")):
            planned = plan(survey[order])
            assert (planned.groups, planned.order, planned.unit_count) == ((), None, 700)

    def test_a_coarse_measurement_among_its_like_is_left_alone(self):
        random = np.random.default_rng(0)
        size = random.normal(size=(800, 1))
        X = np.c_[(2 * size).round(), size + 0.2 * random.normal(size=(800, 10))]
        assert plan(numbers(X, size[:, 0] > 0.3)).groups == ()

    def test_near_copies_stay_together_and_that_is_said(self):
        study = validated(NEAREST, near_copies(0))
        assert study.planned.unit_count == 100 and not study.leaks
        assert "200 rows" in said(study)["near-copies"]
        assert validated(NEAREST, near_copies(0), SplitChoices(groups=False)).leaks


class TestTime:
    def test_a_feature_with_equal_steps_is_followed_in_a_short_series(self):
        random = np.random.default_rng(0)
        data = numbers(random.normal(size=(60, 3)).cumsum(axis=0), random.integers(2, size=60))
        planned = plan(features(data, year=1931 + np.arange(60)))
        assert planned.order == "year" and "year" not in planned.table.domain

    def test_a_survival_time_is_not(self):
        days = np.sort(np.random.default_rng(0).exponential(900, 200).round())
        assert plan(features(make_noise(200, 5), time=days)).order is None

    def test_nor_is_it_as_a_meta_that_goes_with_the_class(self):
        random = np.random.default_rng(0)
        X = random.normal(size=(600, 5))
        days = np.exp(6 + X[:, 0] + random.normal(0, 0.7, 600)).round()
        data = with_column(
            numbers(X, days < 400 * random.lognormal(0, 0.5, 600)), "time", days, "numbers"
        )
        assert plan(data).order is None

    def test_a_date_may_be_split_over_columns_with_named_months(self):
        dates = np.datetime64("2020-11-20") + np.arange(400)
        months = dates.astype("datetime64[M]")
        names = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
        data = without_metas(simulated.walks())
        data = data.add_column(DiscreteVariable("Month", names), months.astype(int) % 12)
        data = features(data, Day=(dates - months).astype(int) + 1, Year=months.astype(int) // 12)
        planned = plan(data)
        assert planned.order == "Year, Month, Day" and (np.diff(planned.plan.times) > 0).all()
        assert planned.table.X.shape[1] == 20

    @pytest.mark.parametrize("shared", [0, 1])
    def test_shops_on_the_same_dates_are_ordered(self, shared):
        assert plan(simulated.shops(shared=shared)).order == "date"

    @pytest.mark.parametrize("folds", [2, 3, 5])
    def test_a_time_that_is_followed_gives_a_score_with_fewer_folds(self, folds):
        for seed in range(10):
            data = with_column(simulated.walks(seed, run=120), "plot", np.arange(400) // 8)
            if plan(data).order:
                assert len(cross_validate(NEAREST, data, folds=folds)) > 0


class TestQuestions:
    CASES = (
        (simulated.postcodes, "groups", "other values of 'postcode'"),
        (simulated.fields, "groups", "other areas"),
        (simulated.drifting, "order", "later along 'date'"),
    )

    @pytest.mark.parametrize(("make", "argument", "asked"), CASES)
    def test_the_safe_score_leads_and_the_other_stands_beside_it(self, make, argument, asked):
        learner = LOGISTIC if argument == "order" else NEAREST
        study = validated(learner, make())
        (finding,) = [each for each in study.findings if each.question]
        assert asked in finding.question.text and not study.leaks
        assert finding.other_score.headline.value > study.results[0].forced.value + 0.05

    @pytest.mark.parametrize(("make", "argument", "asked"), CASES)
    def test_a_script_is_told_the_argument_and_neither_reply_warns(
        self, make, argument, asked, recwarn
    ):
        with pytest.warns(UserWarning, match=f"{asked}.*{argument}=True.*{argument}=False"):
            unasked = confusion_matrix(cross_validate(NEAREST, make())).accuracy
        yes, no = (
            confusion_matrix(cross_validate(NEAREST, make(), **{argument: reply})).accuracy
            for reply in (True, False)
        )
        assert unasked == yes != no
        assert not [each for each in recwarn if each.category is UserWarning]

    def test_training_alone_says_that_a_feature_is_left_out(self):
        with pytest.warns(UserWarning, match="'postcode' is not used as a feature.*groups=False"):
            CommitteeLearner(3)(simulated.postcodes())

    def test_nothing_is_asked_if_the_score_would_hardly_move(self):
        random = np.random.default_rng(0)
        data = features(
            make_noise(400, 5, informative=3), Latitude=random.random(400), lon=random.random(400)
        )
        data = with_column(data, "date", np.arange(400.0), "time")
        assert plan(with_column(data, "ward", np.arange(400) // 20)).related.asked is None

    def test_near_places_are_no_copies_once_the_user_has_said_no(self):
        key = plan(simulated.fields()).related.asked.question.key
        study = validated(NEAREST, simulated.fields(), SplitChoices().replying(key, False))
        assert study.planned.unit_count == 600
        assert not any(finding.is_warning for finding in study.findings)

    def test_for_a_stock_score_it_is_a_risk(self):
        (finding,) = audit(file(simulated.postcodes())).scores[0].findings
        assert finding.grade is Grade.RISK and "Will new samples" in finding.text

    @pytest.mark.filterwarnings("ignore:The score depends")
    def test_noise_on_a_map_is_measured_from_afar_in_every_study(self):
        tables = [simulated.fields(seed, 300) for seed in range(8)]
        studies = [study_committee(CommitteeLearner(), each, Options()) for each in tables]
        assert np.mean([each.held_out.value for each in studies]) == pytest.approx(0.5, abs=0.08)
        curves = [overfitting_curves(CommitteeLearner(), each, Options()) for each in tables]
        errors = [each.held_out[-1].mean() for each in curves]
        assert 1 - np.mean(errors) == pytest.approx(
            np.mean([s.held_out.value for s in studies]), abs=0.02
        )
        chances = [check_leakage(NEAREST, None, each, 19).p_value for each in tables]
        assert sum(p <= 0.05 for p in chances) <= 1


class TestFewGroups:
    @pytest.mark.parametrize("sizes", [[10] * 12, [30] * 7, [4, 9, 30, 60, 12, 5, 21, 8]], ids=str)
    @pytest.mark.parametrize("folds", [5, 10, None])
    def test_a_constant_model_scores_chance(self, sizes, folds):
        study = validated(CONSTANT, simulated.subjects(0, sizes), folds=folds)
        assert study.planned.groups == ("donor",)
        for score in ("auc", "balanced_accuracy"):
            assert compare(study, score).scores[0] == pytest.approx(0.5)

    def test_noise_is_no_better_than_a_constant(self):
        mice = (simulated.donors(seed, 12, 10) for seed in range(10))
        results = [compare_learners([CONSTANT, LOGISTIC], each, score="auc") for each in mice]
        assert sum(each.differs(1 - each.best) for each in results) <= 1

    @pytest.mark.parametrize("seed", range(10))
    def test_every_fold_trains_on_as_many_rows_of_a_class_and_on_none_of_its_groups(self, seed):
        random = np.random.default_rng(seed)
        data = simulated.subjects(seed, random.integers(2, 40, 9), mixed=seed % 2)
        planned = plan(data, groups="donor")
        folds, units = planned.folds(5, seed), planned.plan.units
        splits = list(map(folds.split, range(5)))
        assert len({tuple(np.bincount(data.Y[s.training].astype(int))) for s in splits}) == 1
        assert not any(np.isin(units[s.training], units[s.test]).any() for s in splits)

    @pytest.mark.parametrize("sizes", [[20] * 4, [20] * 5, [5, 40, 30, 8, 12]], ids=str)
    def test_a_class_keeps_two_groups_for_the_folds_inside(self, sizes):
        data = simulated.subjects(0, sizes)
        planned = plan(data, groups="donor")
        folds, units = planned.folds(10, 0), planned.plan.units
        for split in map(folds.split, range(len(folds))):
            for label in (0, 1):
                rows = np.flatnonzero(label == data.Y)
                left = set(units[np.setdiff1d(rows, split.test)])
                assert len(set(units[np.intersect1d(rows, split.training)])) >= min(2, len(left))

    def test_large_sites_that_differ_little_give_a_narrow_interval_with_one_count(self):
        sites = simulated.subjects(0, [300, 900, 1500] * 3, 0.2, 1.3, True, signal_spread=0.2)
        result = compare_learners([LOGISTIC], sites, repeats=1, groups="donor", score="auc")
        low, high = result.intervals[0]
        assert 0.02 < high - low < 0.12
        assert (result.samples, result.estimates[0].samples) == ("9 groups", 9)

    def test_the_interval_widens_with_the_differences_between_sites(self):
        def width(spread):
            sites = simulated.subjects(0, [300] * 9, 0, 1.5, True, signal_spread=spread)
            predictions = cross_validate(LOGISTIC, sites, groups="donor")
            interval = confusion_matrix(predictions).accuracy_interval
            return interval.high - interval.low

        assert width(0) < 0.07 < 0.12 < width(1)
