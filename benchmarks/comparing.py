"""Whether comparing and choosing keep their word on noise: `python -m benchmarks.comparing`."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from Orange.base import Learner
from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.data import Table

from orangecontrib import quorum
from orangecontrib.quorum.core.arrays import Array
from orangecontrib.quorum.data.tables import keep_features

from .sets import print_header, print_row


def twelve_learners() -> list[Learner]:
    return [
        quorum.PreprocessInCV(learner, quorum.SelectFeatures(count))
        for learner in (LogisticRegressionLearner(), KNNLearner(1), KNNLearner(5))
        for count in (1, 5, 20, 100)
    ]


def winner_on_noise(seed: int) -> list[float]:
    noise, learners = quorum.make_noise(60, 500, seed=seed), twelve_learners()
    result = quorum.compare_learners(learners, noise, n_jobs=1)
    nested = quorum.compare_learners([quorum.ChooseInCV(learners)], noise, repeats=1, n_jobs=1)
    return [result.scores[result.best], result.corrected, nested.scores[0]]


def called_different(
    learner: Learner, informative: int, patient_rows: int, seed: int
) -> list[bool]:
    """Each of the two learners reads one half of the columns, and the halves are equally good."""
    data = quorum.make_noise(60 * patient_rows, 20, 2, informative, seed, patient_rows)
    halves: list[Callable[[Table], Table]] = [
        partial(keep_features, columns=np.arange(side, 20, 2)) for side in range(2)
    ]
    learners = [quorum.PreprocessInCV(learner, half) for half in halves]
    result = quorum.compare_learners(learners, data, n_jobs=1)
    return [result.differs(1 - result.best)]


def mean_of(simulate: Callable[[int], object], seeds: int) -> Array:
    def quietly(seed: int) -> object:
        warnings.simplefilter("ignore")
        return simulate(seed)

    return np.asarray(np.mean(Parallel(-1)(map(delayed(quietly), range(seeds))), axis=0))


if __name__ == "__main__":
    print_header("The best of 12 learners on noise", "Its own score", "Corrected", "Nested")
    print_row("Mean of 20 seeds", *(f"{score:.3f}" for score in mean_of(winner_on_noise, 20)))
    print_header("Equally good, but called different", "Logistic regression", "5-NN")
    for name, *case in (("Noise", 0, 1), ("A signal", 2, 1), ("A signal, 3 rows a patient", 2, 3)):
        runs = (
            partial(called_different, each, *case)
            for each in (LogisticRegressionLearner(), KNNLearner())
        )
        print_row(name, *(f"{mean_of(run, 200)[0]:.1%}" for run in runs))
