import numpy as np
import pytest

from orangecontrib.quorum.committee.calibration import Calibration, HeldOutRows


@pytest.mark.parametrize("samples", [19, 20, 38, 39, 60, 200])
@pytest.mark.parametrize("seed", range(3))
def test_the_errors_that_pass_and_one_more_are_within_the_target(samples, seed):
    random, rows = np.random.default_rng(seed), np.arange(samples)
    outputs, labels = random.dirichlet([1, 1], samples), random.integers(2, size=samples)
    held_out = HeldOutRows(rows, rows % 10, outputs, outputs, labels, np.ones(samples), rows, rows)
    calibration = Calibration.of(held_out, 0.05)
    called = calibration.probabilities(outputs).max(axis=1) > calibration.threshold
    assert (called & held_out.wrong).sum() == (samples + 1) // 20 - 1
