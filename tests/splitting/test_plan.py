"""With no setting changed, rows that depend on each other do not inflate a score."""

import numpy as np
import pytest
from Orange.base import Learner
from Orange.classification import (
    KNNLearner,
    LogisticRegressionLearner,
    MajorityLearner,
    NaiveBayesLearner,
)
from Orange.data import Table
from Orange.evaluation import CrossValidation, ShuffleSplit
from Orange.preprocess import Continuize

from orangecontrib.quorum import (
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    SelectFeatures,
    classify,
    confusion_matrix,
    cross_validate,
    load_dataset,
    make_noise,
)
from orangecontrib.quorum.data import training
from orangecontrib.quorum.predictions.evidence import evidence_of_results
from orangecontrib.quorum.predictions.table import read_predictions
from orangecontrib.quorum.scores.figures import Estimate
from orangecontrib.quorum.splitting.choices import SplitChoices
from orangecontrib.quorum.splitting.planned import plan_data
from orangecontrib.quorum.studies.committee import study_committee
from orangecontrib.quorum.studies.compare import compare
from orangecontrib.quorum.studies.curves import overfitting_curves
from orangecontrib.quorum.studies.held_out import FoldData, held_out_runs
from orangecontrib.quorum.studies.leakage import measure_leakage
from orangecontrib.quorum.studies.study import Options
from tests.studying import said, validated
from tests.tables import Recorder, calls, changed, table_of, wine
from tools import simulated
from tools.simulated import batched, patients, walks, with_column, without_metas

NEAREST, LOGISTIC = KNNLearner(1), LogisticRegressionLearner()
AUTOMATIC, NONE = SplitChoices(), SplitChoices(groups=False, order=False)


def accuracy(learner, data, choices=AUTOMATIC):
    return validated(learner, data, choices).results[0].forced.value


SCORE_IN = {
    "Committee": lambda data: study_committee(CommitteeLearner(), data, Options()).held_out.value,
    "Cross-Validate": lambda data: accuracy(NEAREST, data),
    "Leakage Check": lambda data: (
        measure_leakage(NEAREST, None, data, Options(), permutations=1).safe
    ),
    "Overfitting Curves": lambda data: (
        1 - overfitting_curves(CommitteeLearner(), data, Options()).held_out[-1].mean()
    ),
}


@pytest.mark.parametrize("widget", SCORE_IN)
@pytest.mark.parametrize("noise", [patients, simulated.doubled_answers, walks])
def test_dependent_noise_scores_at_chance(widget, noise):
    scores = [SCORE_IN[widget](noise(seed)) for seed in range(20)]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("kind", "feature"),
    [("categories", False), ("text", False), ("numbers", False), ("numbers", True)],
)
def test_groups_are_found_whatever_their_name_type_and_order(kind, feature):
    data = patients()
    data = with_column(without_metas(data), "k7", data.metas[:, 0], kind, feature)
    study = validated(NEAREST, data[np.random.default_rng(0).permutation(120)])
    assert "Grouped by 'k7': each of the 30 groups" in said(study)["groups"]
    assert ("not used as a feature" in said(study)["groups"]) == feature
    assert "k7" not in [column.name for column in study.planned.table.domain.attributes]


def test_replicates_within_patients_are_grouped_by_patient():
    data = with_column(patients(), "biopsy", np.arange(120) // 2)
    assert len(set(plan_data(data, AUTOMATIC).plan.units)) == 30


def test_a_few_repeated_patients_are_enough():
    data = patients(rows=400, each=2)
    assert plan_data(data[np.r_[:40, 40:400:2]], AUTOMATIC).groups == ("patient",)


def test_groups_whose_rows_are_unrelated_are_left_alone():
    for seed in range(20):
        data = with_column(
            make_noise(120, 50, informative=9, seed=seed), "ward", np.arange(120) // 4
        )
        assert plan_data(data, AUTOMATIC).groups == ()


def test_four_subtypes_are_not_groups():
    subtype = np.arange(80) % 4
    assert plan_data(batched(subtype, subtype // 2, name="subtype"), AUTOMATIC).groups == ()


def test_a_rounded_measurement_is_no_id():
    random = np.random.default_rng(0)
    size = random.normal(size=(600, 1))
    X = (20 * (size + 0.05 * random.normal(size=(600, 12)))).round()
    planned = plan_data(table_of(X, random.integers(2, size=600)), AUTOMATIC)
    assert (planned.groups, planned.order) == ((), None)


@pytest.mark.parametrize(
    "name", ["khan-train", "gds360", "yeast", "iris", "zoo", "titanic", "heart_disease"]
)
def test_ordinary_data_gets_ordinary_folds(name):
    data = load_dataset(name) if name in ("khan-train", "gds360", "yeast") else Table(name)
    study = validated(CommitteeLearner(3, max_iter=2), data, folds=2)
    assert [note for note in study.findings if note.topic != "raw_scale"] == []
    assert study.planned.plan.times is None
    assert len(set(study.planned.plan.units)) == len(data)


@pytest.mark.parametrize("informative", [0, 10])
def test_new_patients_are_refused_at_the_accepted_loss(informative):
    refused = []
    for seed in range(10):
        data = patients(seed, rows=520, informative=informative)
        model = CommitteeLearner(novelty=0.05)(data[:120])
        refused.append((read_predictions(classify(model, data[120:])).votes.vetoes > 0).mean())
    assert np.mean(refused) == pytest.approx(0.05, abs=0.03)


@pytest.mark.parametrize("data", [patients(), walks()], ids=["groups", "time"])
def test_with_none_the_right_score_stands_beside_the_leaked_one(data):
    study = validated(NEAREST, data, NONE)
    (other,) = study.other_scores
    assert study.leaks
    assert study.results[0].forced.value > 0.9
    assert other.headline.value == accuracy(NEAREST, data)
    assert str(other.headline) in " ".join(said(study).values())


def test_a_column_named_for_the_committee_holds_for_the_folds_around_it():
    data = with_column(make_noise(40, 5), "cage", np.arange(40) // 4)
    folds = cross_validate(CommitteeLearner(3, groups="cage"), data).get_column("Fold")
    assert not np.ptp(folds.reshape(10, 4), axis=1).any()


@pytest.mark.parametrize("seed", range(20))
def test_a_rare_class_in_two_patients_reaches_two_folds(seed):
    y = np.isin(np.arange(50), [0, 5])
    data = with_column(table_of(np.arange(50)[:, None], y), "patient", np.arange(50) // 5)
    for count in (2, 3, 5):
        folds = plan_data(data, SplitChoices("patient")).folds(count, seed)
        assert folds.tested_in[0] != folds.tested_in[5]


def test_a_class_that_a_fold_never_trained_on_is_named():
    data = changed(patients(), Y=1.0 * (np.arange(120) < 4))
    for learner in (LOGISTIC, CommitteeLearner(3, preprocessors=SelectFeatures(3))):
        text = said(validated(learner, data))["untrained"]
        assert "'C2' has just one group of 'patient'" in text


class TestBatches:
    BATCH = np.arange(120) // 30
    CLASS = 1 * (np.arange(120) % 30 < np.array([3, 3, 27, 27])[BATCH])

    @pytest.mark.parametrize("feature", [False, True])
    def test_one_that_goes_with_the_class_is_named_with_the_score_across_it(self, feature):
        data = batched(self.BATCH, self.CLASS, name="b", kind="numbers", feature=feature)
        study = validated(LOGISTIC, data)
        (other,) = study.other_scores
        assert "'b' goes with the class" in " ".join(said(study).values())
        assert other.headline.value < 0.65 < 0.8 < study.results[0].forced.value

    def test_a_balanced_one_is_not(self):
        assert validated(LOGISTIC, batched(self.BATCH, np.arange(120) % 2)).findings == []

    def test_one_that_the_features_do_not_show_is_not(self):
        data = with_column(changed(make_noise(120, 200), Y=1.0 * self.CLASS), "batch", self.BATCH)
        assert validated(LOGISTIC, data).findings == []

    @pytest.mark.parametrize("classes", [2, 3])
    def test_each_class_in_its_own(self, classes):
        data = batched(np.arange(45) % classes, np.arange(45) % classes)
        assert "cannot be told apart" in said(validated(LOGISTIC, data))["batch"]
        for job in (
            lambda: cross_validate(LOGISTIC, data, groups="batch"),
            lambda: CommitteeLearner(groups="batch")(data),
        ):
            with pytest.raises(InputError, match="'batch' and the class cannot be told apart"):
                job()


class TestTime:
    @pytest.mark.parametrize(
        "column",
        [
            {"name": "when", "kind": "time"},
            {"name": "when", "kind": "time", "feature": True},
            {"name": "Day", "kind": "numbers"},
            {"name": "n", "kind": "numbers", "feature": True},
        ],
    )
    def test_it_is_found_in_any_role_and_order(self, column):
        data = walks(**column)[np.random.default_rng(0).permutation(400)]
        assert plan_data(data, AUTOMATIC).order == column["name"]

    def test_the_dates_of_independent_samples_change_nothing(self, iris):
        assert (
            plan_data(with_column(iris, "date", np.arange(150.0), "time"), AUTOMATIC).order is None
        )

    def test_every_model_learns_from_earlier_rows_only(self):
        data, recorder = walks(), Recorder()
        table = cross_validate(PreprocessInCV(NEAREST, recorder), data)
        assert 200 < len(table) <= 300
        for fold, seen in enumerate(recorder.fits):
            tested = table.get_column("when")[table.get_column("Fold") == fold]
            assert data.get_column("when")[np.isin(data.ids, list(seen))].max() < tested.min()

    def test_a_real_signal_survives(self):
        data = walks()
        signal = 4 * data.Y + np.random.default_rng(0).normal(size=400)
        data = with_column(data, "marker", signal, "numbers", feature=True)
        study = measure_leakage(
            LOGISTIC, SelectFeatures(1), data, Options(folds=4), permutations=19
        )
        assert study.planned.order == "when"
        assert study.safe > 0.85

    def test_noise_seldom_beats_chance(self):
        runs = [
            measure_leakage(NEAREST, None, walks(seed), Options(), permutations=19)
            for seed in range(8)
        ]
        assert sum(run.p_value <= 0.05 for run in runs) <= 1

    def test_one_change_of_class_gives_no_score_but_a_model(self):
        data = walks(run=200, regular=True)
        with pytest.raises(InputError, match="time and class cannot be told apart"):
            cross_validate(NEAREST, data)
        study = study_committee(CommitteeLearner(), data, Options())
        assert (study.held_out.value, study.fit.value > 0.9) == (None, True)
        assert any("no held-out score" in note.text for note in study.findings)

    def test_it_can_be_set_by_hand(self):
        data = with_column(make_noise(100, 3), "visit", np.arange(100.0) % 50, "numbers")
        assert cross_validate(LOGISTIC, data, order="visit").get_column("visit").min() >= 12


class TestCopies:
    @pytest.mark.parametrize(
        ("data", "least"),
        [
            (simulated.mostly_zeros(), 0.87),
            (simulated.cities(), 0.87),
            (Continuize()(simulated.cities()), 0.87),
            (Continuize()(Table("zoo")), 0.9),
        ],
        ids=["zeros", "nested", "nested indicators", "zoo indicators"],
    )
    def test_coincidences_score_as_new_rows_would(self, data, least):
        study = validated(CommitteeLearner(3), data, SplitChoices(groups=False))
        assert not study.leaks
        assert study.results[0].forced.value > least
        assert not study.other_scores

    @pytest.mark.parametrize("columns", [10, 30])
    def test_a_table_joined_to_itself_has_half_the_samples(self, columns):
        study = validated(NEAREST, simulated.doubled_answers(columns=columns))
        assert study.results[0].held_out.accuracy_interval.samples == 300

    def test_where_the_data_cannot_decide_both_scores_are_shown_and_the_user_may_say(self):
        data = simulated.resampled_answers()
        study = validated(NEAREST, data)
        (other,) = study.other_scores
        assert study.results[0].forced.value < 0.6 < 0.85 < other.headline.value
        assert accuracy(NEAREST, data, SplitChoices(copies=False)) == other.headline.value
        assert not validated(NEAREST, data, SplitChoices(copies=True)).other_scores


class TestWeights:
    TITANIC = Table("titanic")
    AGGREGATED = simulated.aggregated(TITANIC)

    def test_a_models_matrix_is_that_of_the_whole_table(self):
        model = NaiveBayesLearner()(self.TITANIC)
        short, whole = (
            confusion_matrix(classify(model, t)) for t in (self.AGGREGATED, self.TITANIC)
        )
        np.testing.assert_array_equal(short.counts, whole.counts)
        assert short.accuracy_interval == whole.accuracy_interval

    @pytest.mark.parametrize("widget", ["Committee", "Overfitting Curves"])
    def test_the_committees_scores_are_too(self, widget):
        assert SCORE_IN[widget](self.AGGREGATED) == pytest.approx(SCORE_IN[widget](self.TITANIC))

    def test_and_those_of_cross_validation(self):
        tables = self.AGGREGATED, self.TITANIC
        short, whole = (confusion_matrix(cross_validate(LOGISTIC, table)) for table in tables)
        assert short.correct.whole == 2201
        assert short.accuracy == pytest.approx(whole.accuracy, abs=0.005)

    def test_a_weighted_measurement_stays_one_sample(self, iris):
        matrix = confusion_matrix(cross_validate(NEAREST, changed(wine(), W=np.full(178, 3.0))))
        assert (matrix.correct.whole, matrix.accuracy_interval.samples) == (534, 178)


class TestIntervals:
    def test_rows_sampled_fifty_times_are_still_thirty(self):
        sampling = ShuffleSplit(n_resamples=50, test_size=0.3, store_data=True)
        evidence = evidence_of_results(sampling(make_noise(30, 5), [NEAREST]))
        interval = Estimate.of_share(0.37, 0, evidence)
        assert 27 <= interval.samples <= 30
        assert interval.low < 0.25 < 0.5 < interval.high

    def test_patients_are_counted_wherever_the_predictions_come_from(self):
        data = patients(rows=150, each=5)
        results = CrossValidation(store_data=True)(data, [NEAREST])
        assert evidence_of_results(results).independent_samples == pytest.approx(30)
        for table in (cross_validate(NEAREST, data), classify(NEAREST(patients(1)), data)):
            assert confusion_matrix(table).accuracy_interval.samples == 30

    @pytest.mark.parametrize("each", [1, 5])
    def test_they_cover_the_truth(self, each):
        covered = 0
        for seed in range(60):
            data = patients(seed, rows=30 * each, columns=20, each=each)
            interval = confusion_matrix(cross_validate(LOGISTIC, data, 5)).accuracy_interval
            covered += interval.low <= 0.5 <= interval.high
        assert covered >= 54


def test_guessing_scores_chance_when_one_row_is_left_out():
    study = validated(MajorityLearner(), make_noise(41, 5), folds=None)
    assert study.results[0].forced == study.results[0].held_out.majority
    assert compare(study, "auc").scores[0] == 0.5


class TestTheRunner:
    def test_learners_and_repeats_share_their_folds(self, iris):
        planned = plan_data(iris, AUTOMATIC)
        repeats = [planned.folds(3, seed) for seed in (0, 1)]
        runs = list(held_out_runs([LOGISTIC, CommitteeLearner(3)], FoldData.of(planned), repeats))
        assert [run.predicted.members for run in runs] == [1, 1, 3, 3]
        assert [run.folds.tested_in.tolist() for run in runs] == [
            r.tested_in.tolist() for r in repeats
        ] * 2

    def test_the_data_is_checked_once(self, iris, monkeypatch):
        checks = []
        monkeypatch.setattr(training, "check_features", checks.append)
        cross_validate(CommitteeLearner(preprocessors=SelectFeatures(2)), iris)
        assert len(checks) == 1

    @pytest.mark.parametrize("steps", [None, [Recorder()]])
    def test_a_learner_that_delegates_keeps_the_committees_votes(self, steps):
        committee, data = CommitteeLearner(5, novelty=0.2), make_noise(60, 5)

        class Delegating(Learner):
            def fit_storage(self, data):
                return committee(data)

        learner = PreprocessInCV(Delegating(), steps) if steps else Delegating()
        table = cross_validate(learner, data, 3)
        assert read_predictions(table).votes.members == 5
        assert calls(table) == calls(cross_validate(committee, data, 3))
        assert "Unknown" in calls(table)

    def test_a_subclass_trains_in_its_own_way(self, iris):
        sizes = []

        class Counting(CommitteeLearner):
            def __call__(self, data, progress_callback=None):
                sizes.append(len(data))
                return super().__call__(data, progress_callback)

        cross_validate(PreprocessInCV(Counting(3), SelectFeatures(2)), iris, 3)
        overfitting_curves(Counting(3, max_iter=3), iris, Options())
        assert sizes == [100, 100, 100, 150]

    def test_folds_may_give_different_kinds_of_model(self, iris):
        class Fickle(Learner):
            def fit_storage(self, data):
                return (LOGISTIC if iris.ids[0] in data.ids else CommitteeLearner(4))(data)

        assert read_predictions(cross_validate(Fickle(), iris, 3)).votes.members == 4

    def test_our_own_bugs_and_a_lack_of_memory_are_not_blamed_on_the_input(self, iris, monkeypatch):
        class Greedy(Learner):
            def fit_storage(self, data):
                raise MemoryError

        with pytest.raises(MemoryError):
            cross_validate(Greedy(), iris)
        monkeypatch.setattr("orangecontrib.quorum.committee.network.training.minimise", None)
        with pytest.raises(TypeError):
            cross_validate(CommitteeLearner(), iris)
