"""Numeric targets with default settings: noise scores nothing, and intervals hold."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from Orange.base import Learner
from Orange.data import Table
from Orange.regression import KNNRegressionLearner, RidgeRegressionLearner
from scipy.signal import lfilter

from orangecontrib import quorum
from orangecontrib.quorum.data.training import read_target
from orangecontrib.quorum.scores.tally import Answers
from orangecontrib.quorum.splitting.choices import SplitChoices
from orangecontrib.quorum.studies.compare import compare, every_score
from orangecontrib.quorum.studies.study import Options
from orangecontrib.quorum.studies.validate import validate
from tools import simulated

from .sets import print_header, print_row

SEEDS, SIMULATIONS, PERMUTATIONS, NEW_ROWS = 20, 200, 39, 4_000
LEARNERS = {"kNN": KNNRegressionLearner(), "ridge": RidgeRegressionLearner()}
NOISE: dict[str, Callable[[int], Table]] = {
    "30 patients × 4 rows": simulated.numeric_patients,
    "The same, with a target that varies within each": partial(
        simulated.numeric_patients, within=0.5
    ),
    "Rows drawn with replacement": simulated.numeric_copies,
    "The same, of 8 yes-or-no columns": partial(simulated.numeric_copies, codes=8),
    "Random walks along time": simulated.numeric_walks,
    "The same, with a target that forgets": partial(simulated.numeric_walks, memory=0.9),
    "10 of 1,000 columns selected": lambda seed: quorum.make_noise(seed=seed, numeric=True),
}


def noise_scores(name: str, learner: Learner, seed: int) -> list[float]:
    """R² without protection and with defaults, and whether that beats chance."""
    warnings.simplefilter("ignore")
    data = NOISE[name](seed)
    selector = quorum.SelectFeatures(10) if "selected" in name else None
    unprotected = Options(split=SplitChoices(False, False, False), n_jobs=1)
    plain = validate([learner], selector(data) if selector else data, unprotected)
    check = quorum.check_leakage(learner, selector, data, PERMUTATIONS, n_jobs=1)
    return [compare(plain, "r2").scores[0], check.safe, check.p_value <= 0.05]


def print_noise() -> None:
    print_header("Noise; kNN / ridge", "R², unprotected", "R², defaults", "Beats chance")
    for name in NOISE:
        jobs = [(name, learner, seed) for learner in LEARNERS.values() for seed in range(SEEDS)]
        scores = Parallel(-1)(delayed(noise_scores)(*job) for job in jobs)
        plain, safe, beats = np.reshape(scores, (len(LEARNERS), SEEDS, 3)).mean(axis=1).T
        cells = (" / ".join(f"{score:.2f}" for score in each) for each in (plain, safe))
        print_row(
            name, *cells, " / ".join(f"{share * SEEDS:.0f}" for share in beats) + f" of {SEEDS}"
        )


def independent(seed: int, rows: int, informative: int = 3, each: int = 1) -> Table:
    return quorum.make_noise(
        rows, 10, informative=informative, seed=seed, rows_per_patient=each, numeric=True
    )


def skewed(seed: int, rows: int) -> Table:
    data = independent(seed, rows)
    return simulated.with_number(data, np.exp(0.7 * data.Y))


def series(seed: int, rows: int) -> Table:
    """Each column keeps 80% of its last value, and so does the target's own noise."""
    values = lfilter([1], [1, -0.8], np.random.default_rng(seed).normal(size=(rows, 6)), axis=0)
    data = simulated.numbers(values[:, 1:], np.zeros(rows))
    data = simulated.with_number(data, values[:, :3].sum(axis=1))
    return simulated.with_column(data, "date", np.arange(rows) * 86_400.0, "time")


DESIGNS: dict[str, tuple[int, Callable[[int, int], Table]]] = {
    "60 samples, noise": (60, partial(independent, informative=0)),
    "60 samples, a signal": (60, independent),
    "500 samples, a signal": (500, independent),
    "200 samples, a skewed target": (200, skewed),
    "30 patients × 4 rows, noise": (120, partial(independent, informative=0, each=4)),
    "30 patients × 4 rows, a signal": (120, partial(independent, each=4)),
    "10 patients × 12 rows, a signal": (120, partial(independent, each=12)),
    "400 days, a signal": (400, series),
}


def is_covered(name: str, learner: Learner, seed: int) -> list[bool]:
    """The truth is what the model of all the rows scores on new ones."""
    rows, make = DESIGNS[name]
    data = make(seed, rows + NEW_ROWS)
    own, new = data[:rows], data[rows:]
    truth = Answers.of(learner(own)(new), np.empty((len(new), 0)), read_target(new))
    return [
        each.intervals[0][0] <= each.metric.of(truth) <= each.intervals[0][1]
        for each in every_score(validate([learner], own, Options(n_jobs=1)))
    ]


def print_coverage() -> None:
    print_header("The 95% interval covers; kNN / ridge", "R²", "RMSE", "MAE")
    for name in DESIGNS:
        jobs = [(name, each, seed) for each in LEARNERS.values() for seed in range(SIMULATIONS)]
        covered = Parallel(-1)(delayed(is_covered)(*job) for job in jobs)
        shares = np.reshape(covered, (len(LEARNERS), SIMULATIONS, 3)).mean(axis=1).T
        print_row(name, *(" / ".join(f"{share:.0%}" for share in each) for each in shares))


if __name__ == "__main__":
    print_noise()
    print_coverage()
