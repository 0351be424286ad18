"""What a user names adds to what is found, wherever it is named."""

import numpy as np
import pytest
from Orange.classification import KNNLearner
from Orange.data import Domain
from Orange.ensembles.stack import StackedFitter

from orangecontrib.quorum import (
    ChooseInCV,
    CommitteeLearner,
    InputError,
    PreprocessInCV,
    check_leakage,
    cross_validate,
    make_noise,
)
from orangecontrib.quorum.data.target import Numbers
from orangecontrib.quorum.scores.metrics import METRICS
from orangecontrib.quorum.splitting.choices import SplitChoices
from orangecontrib.quorum.splitting.planned import plan_data
from tests.studying import said, validated
from tests.tables import changed, diabetes
from tools import simulated
from tools.simulated import patients, with_column

NEAREST = KNNLearner(1)
PATIENT = np.arange(160) // 4


def spread_over_plates(seed=0):
    """Each of 40 patients has a row on each of 4 plates."""
    return with_column(patients(seed, rows=160), "plate", np.arange(160) % 4)


@pytest.mark.parametrize(
    "study",
    [
        lambda data: cross_validate(NEAREST, data, groups="plate"),
        lambda data: check_leakage(NEAREST, None, data, 1, groups="plate"),
        lambda data: CommitteeLearner(groups="plate")(data),
    ],
)
def test_there_is_no_score_where_plates_and_patients_cannot_both_stay_whole(study):
    with pytest.raises(InputError, match=r"'patient' .* no split can keep both whole"):
        study(spread_over_plates())


def test_patients_stay_whole_beside_a_named_column():
    """Two of a patient's rows are on one plate, and two on the next."""
    data = with_column(patients(rows=160), "plate", 2 * (PATIENT // 4) + np.arange(160) % 2)
    study = validated(NEAREST, data, SplitChoices("plate"))
    assert study.planned.groups == ("plate", "patient")
    for column in study.planned.groups:
        pairs = set(zip(data.get_column(column), study.folds.tested_in, strict=True))
        assert len(pairs) == len(set(data.get_column(column)))
    assert study.results[0].forced.value < 0.7


def on_plates(seed, spread):
    """The plate shifts every column and goes with the class. With `spread`, each patient's last
    row is on the next plate."""
    data, random = patients(seed, rows=160, columns=200), np.random.default_rng(seed)
    plates = np.repeat(np.arange(4), 40)
    classes = np.where(PATIENT % 10, plates // 2, 1 - plates // 2)
    if spread:
        plates = (plates + (np.arange(160) % 4 == 3)) % 4
    moved = simulated.numbers(data.X + 0.7 * random.normal(size=(4, 200))[plates], classes)
    return with_column(with_column(moved, "patient", PATIENT), "plate", plates)


@pytest.mark.parametrize("seed", range(3))
def test_a_second_score_keeps_the_rest_of_the_plan(seed):
    nested, spread = (validated(NEAREST, on_plates(seed, spread)) for spread in (False, True))
    assert nested.planned.groups == spread.planned.groups == ("patient",)
    (other,) = nested.other_scores
    assert (
        other.headline.count
        == validated(NEAREST, nested.planned.source, SplitChoices("plate"))
        .results[0]
        .held_out.correct
    )
    assert spread.other_scores == []
    assert "no split can keep both whole" in said(spread)["batch"]
    assert "choose it under Group by" not in said(spread)["batch"]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda inner: ChooseInCV([NEAREST, inner], folds=2),
        lambda inner: PreprocessInCV(ChooseInCV([PreprocessInCV(inner)], folds=2)),
        lambda inner: CommitteeLearner(3, base_learner=inner),
        lambda inner: StackedFitter([inner], k=2),
    ],
    ids=["choose", "nested", "committee", "stacking"],
)
def test_any_wrapper_passes_on_its_learners_groups(wrap):
    data = with_column(make_noise(40, 5), "cage", np.arange(40) // 4)
    learner = wrap(CommitteeLearner(3, max_iter=2, groups="cage"))
    folds = cross_validate(learner, data, 3).get_column("Fold")
    assert not np.ptp(folds.reshape(10, 4), axis=1).any()


def test_two_orders_are_refused():
    with pytest.raises(InputError, match="both 'day' and 'visit'"):
        SplitChoices(order="day").around(CommitteeLearner(order="visit"))


class TestWithoutAClass:
    DATA = patients(rows=160)

    @pytest.mark.parametrize("numeric", [False, True])
    def test_groups_and_time_are_found(self, numeric):
        def retargeted(data):
            domain = data.domain
            if not numeric:
                return data.transform(Domain(domain.attributes, None, domain.metas))
            return data.transform(Domain(domain.attributes[1:], domain[0], domain.metas))

        assert plan_data(retargeted(self.DATA), SplitChoices()).groups == ("patient",)
        assert plan_data(retargeted(simulated.walks()), SplitChoices()).order == "when"

    def test_numbers_under_zero_train_and_folds_span_their_range(self):
        data = diabetes()
        planned = plan_data(changed(data, Y=data.Y - 200), SplitChoices())
        target, folds = planned.target, planned.folds(5, seed=0)
        assert isinstance(target, Numbers) and target.trainable.all()
        means = [target.values[folds.split(fold).test].mean() for fold in range(5)]
        assert np.ptp(means) < 0.15 * data.Y.std()
        assert METRICS["r2"].baseline(target) == pytest.approx(0)
        sources = planned.plan.shuffle(target, np.random.default_rng(0))
        assert sorted(sources) == list(range(len(data)))
        assert abs(np.corrcoef(data.Y, data.Y[sources])[0, 1]) < 0.15
