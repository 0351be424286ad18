import numpy as np
import pytest

from orangecontrib.quorum.committee.calibration import Calibration, HeldOutRows
from orangecontrib.quorum.predictions.decision import ErrorTarget


@pytest.mark.parametrize("samples", [19, 20, 38, 39, 60, 200])
@pytest.mark.parametrize("seed", range(3))
def test_the_errors_that_pass_and_one_more_are_within_the_target(samples, seed):
    random, rows = np.random.default_rng(seed), np.arange(samples)
    outputs, labels = random.dirichlet([1, 1], samples), random.integers(2, size=samples)
    held_out = HeldOutRows(rows, rows % 10, outputs, outputs, labels, np.ones(samples), rows, rows)
    calibration = Calibration.of(held_out, ErrorTarget(0.05, per_class=False))
    called = calibration.probabilities(outputs).max(axis=1) > calibration.threshold
    assert (called & held_out.wrong).sum() == (samples + 1) // 20 - 1


@pytest.mark.parametrize("samples", [19, 39, 200])
def test_in_each_class_the_rows_under_its_floor_and_one_more_are_within_the_target(samples):
    rows, labels = np.arange(500 + samples), np.repeat([0, 1], [500, samples])
    outputs, weights = np.random.default_rng(0).dirichlet([1, 1], len(rows)), np.ones(len(rows))
    held_out = HeldOutRows(rows, rows % 10, outputs, outputs, labels, weights, rows, rows)
    calibration = Calibration.of(held_out, ErrorTarget(0.05, per_class=True))
    under = calibration.probabilities(outputs) < calibration.floors
    assert np.bincount(labels, under[rows, labels]).tolist() == [24, (samples + 1) // 20 - 1]
