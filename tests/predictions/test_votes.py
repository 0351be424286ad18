import numpy as np
import pytest

from orangecontrib.quorum.data.names import UNKNOWN
from orangecontrib.quorum.predictions.decision import Refusal, votes_required
from orangecontrib.quorum.predictions.predictions import PredictionKind, Predictions
from orangecontrib.quorum.predictions.votes import Votes
from orangecontrib.quorum.splitting.units import Evidence
from orangecontrib.quorum.studies.sample_votes import SampleVotes
from tests.tables import outputs_for


def random_votes(seed):
    random = np.random.default_rng(seed)
    members, classes = random.integers(3, 30), random.integers(2, 6)
    return Votes.count(random.dirichlet(np.arange(classes) + 1, (members, 200)))


@pytest.mark.parametrize(
    ("quorum", "members", "required"), [(2 / 3, 10, 7), (2 / 3, 9, 6), (7 / 25, 25, 7), (1, 10, 10)]
)
def test_votes_required(quorum, members, required):
    assert votes_required(quorum, members) == required


def test_seven_is_called_six_and_a_tie_are_not():
    votes = Votes.count(outputs_for([[7, 3], [6, 4], [5, 5]]), required=7)
    assert votes.calls.tolist() == [0, UNKNOWN, UNKNOWN]
    assert votes.requiring(5).refusals.tolist() == [Refusal.NONE, Refusal.NONE, Refusal.TIE]


def test_equal_mean_outputs_can_give_different_calls():
    first = np.c_[np.full(10, 0.6), [1] * 6 + [0] * 4]
    outputs = np.stack([first, 1 - first], axis=2)
    np.testing.assert_allclose(*outputs.mean(axis=0))
    assert Votes.count(outputs, 7).calls.tolist() == [0, UNKNOWN]


@pytest.mark.parametrize("seed", range(20))
def test_raising_the_quorum_never_makes_or_changes_a_call(seed):
    votes = random_votes(seed)
    for required in range(1, votes.members):
        lax, strict = votes.requiring(required).calls, votes.requiring(required + 1).calls
        assert ((strict == lax) | (strict == UNKNOWN)).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_coverage_curve_agrees_with_the_calls(seed):
    votes, truth = random_votes(seed), np.random.default_rng(seed).integers(-1, 2, 200)
    classes = tuple("abcdef"[: votes.counts.shape[1]])
    predictions = Predictions(
        classes, np.ones(len(classes), bool), votes, PredictionKind.applied, ""
    )
    curve = SampleVotes(predictions, classes, truth, Evidence.of_plain_rows(200)).curve()
    assert len(curve[0])
    for required, coverage, accuracy in zip(*curve, strict=True):
        calls = votes.requiring(required).calls[truth >= 0]
        assert coverage == pytest.approx((calls >= 0).mean())
        assert accuracy == pytest.approx((calls == truth[truth >= 0])[calls >= 0].mean())
