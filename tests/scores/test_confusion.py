import numpy as np
import pytest
from scipy.stats import binomtest

from orangecontrib.quorum import confusion_matrix
from orangecontrib.quorum.scores.confusion import Confusion
from orangecontrib.quorum.scores.figures import Ratio
from tests.tables import six_one_three


def test_six_right_one_wrong_three_refused():
    matrix = confusion_matrix(six_one_three())
    assert (matrix.accuracy, matrix.coverage) == (0.6, 0.7)
    assert (matrix.correct_when_called, matrix.wrong, matrix.refused) == (
        Ratio(6, 7),
        Ratio(1, 10),
        Ratio(3, 10),
    )
    assert matrix.counts[-1].sum() == 2
    assert matrix.outsiders_refused == Ratio(1, 2)
    assert matrix.recalls == [Ratio(4, 7), Ratio(2, 3)]
    assert matrix.precisions == [Ratio(4, 5), Ratio(2, 2)]


def test_ticks_choose_the_cells_that_count():
    matrix, everything = confusion_matrix(six_one_three()), np.ones(3, bool)
    assert matrix.ticking(everything, everything).correct == Ratio(7, 12)
    only_calls = matrix.ticking(matrix.ticked_rows, matrix.ticked_rows)
    assert (only_calls.correct, only_calls.called) == (Ratio(6, 7), Ratio(7, 10))
    nothing = matrix.ticking(~everything, ~everything)
    assert (nothing.accuracy, nothing.coverage, str(nothing.majority)) == (None, None, "–")


def test_always_guessing_the_majority():
    matrix = Confusion.count(("a", "b"), np.repeat([0, 1], [95, 5]), np.zeros(100, int))
    assert str(matrix.correct) == str(matrix.majority) == "95% (95 of 100)"


def test_one_error_in_many_does_not_read_as_none():
    assert (Ratio(1, 10**5).percent, Ratio(10**5 - 1, 10**5).percent) == ("<0.1%", ">99.9%")


@pytest.mark.parametrize("part", [0, 7, 20])
def test_the_interval_is_wilsons(part):
    expected = binomtest(part, 20).proportion_ci(method="wilson")
    interval = Confusion.count(
        ("a", "b"), np.zeros(20, int), 1 * (np.arange(20) >= part)
    ).accuracy_interval
    assert (interval.low, interval.high) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_counts_sum_to_the_rows(seed):
    random = np.random.default_rng(seed)
    observed, predicted = random.integers(-1, 4, (2, random.integers(1, 100)))
    matrix = Confusion.count(tuple("abcd"), observed, predicted).ticking(
        *random.random((2, 5)) < 0.7
    )
    assert matrix.counts.sum() == len(observed)
    assert matrix.correct.part + matrix.wrong.part + matrix.refused.part == matrix.correct.whole
    assert len(matrix.rows_in(matrix.wrong_cells)) == matrix.wrong.part
