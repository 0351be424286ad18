"""How time and memory grow with the data, and where the time goes."""

import cProfile
import pstats
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import scipy.sparse as sp
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table

from orangecontrib import quorum
from orangecontrib.quorum.core import threads

from .peers import FIXED, synthetic
from .sets import as_table, print_header, print_row
from .timing import MB, duration, peak_megabytes, timed


def sparse_table(rows: int, columns: int) -> Table:
    X = sp.random(rows, columns, 0.005, format="csr", random_state=np.random.default_rng(0))
    score = X @ np.where(np.arange(columns) % 2, 1, -1)
    return as_table(X, (score > np.median(score)) * 1)


def tables() -> Iterator[tuple[str, Table, Table]]:
    def wide(rows: int, columns: int) -> Table:
        return quorum.make_noise(rows, columns, classes=3, informative=60)

    yield "1,000 × 5,000 → 50,000", wide(1_000, 5_000), wide(1_000, 50_000)
    yield "100 → 1,000 × 50,000", wide(100, 50_000), wide(1_000, 50_000)
    tall = as_table(*synthetic(200_000, 50))
    yield "20,000 → 200,000 × 50", tall[:20_000].copy(), tall
    yield (
        "sparse 2,000 → 20,000 × 20,000",
        sparse_table(2_000, 20_000),
        sparse_table(20_000, 20_000),
    )


def jobs(data: Table) -> dict[str, Callable[[], Any]]:
    model = quorum.CommitteeLearner(max_iter=1)(data)
    selecting = quorum.PreprocessInCV(LogisticRegressionLearner(), [quorum.SelectFeatures(10)])
    return {
        "Committee fit": partial(quorum.CommitteeLearner(), data),
        "Classify": partial(quorum.classify, model, data),
        "10-fold selection and logistic regression": partial(
            quorum.cross_validate, selecting, data, n_jobs=1
        ),
    }


def megabytes(table: Table) -> float:
    parts = (table.X.data, table.X.indices) if sp.issparse(table.X) else (table.X,)
    return float(sum(part.nbytes for part in parts) / MB)


def print_growth() -> None:
    print_header("Data", "Job", "Usual size", "Ten times", "Growth", "Peak memory / input")
    for name, small, large in tables():
        for (job, usual), big in zip(jobs(small).items(), jobs(large).values(), strict=True):
            times = timed(usual).seconds, timed(big).seconds
            peak, size = peak_megabytes(big), megabytes(large)
            memory = f"{peak:.0f} / {size:.0f} MB = {peak / size:.1f}×"
            print_row(name, job, *map(duration, times), f"{times[1] / times[0]:.0f}×", memory)


def print_tall_fit() -> None:
    X, y = synthetic(20_000, 50)
    fit = partial(quorum.CommitteeClassifier(**FIXED).fit, X, y)
    both = timed(fit)
    with patch.object(threads, "thread_count", lambda: 1):
        one = timed(fit)
    evaluations = sum(member.voter.iterations + 1 for member in one.result.committee_.members)
    units, rows = FIXED["hidden_units"], 18_000
    inputs, hidden = np.ones((51, rows), np.float32), np.ones((units + 1, rows), np.float32)
    first, second = np.ones((units, 51), np.float32), np.ones((3, units + 1), np.float32)
    error, scores = hidden[:-1].copy(), second @ hidden

    def products() -> None:
        for _ in range(evaluations):
            np.matmul(first, inputs, out=hidden[:-1])
            np.matmul(second, hidden, out=scores)
            scores @ hidden.T
            np.matmul(second[:, :-1].T, scores, out=error)
            error @ inputs.T

    with threads.single_threaded_blas():
        floor = timed(products)
    print_header("Tall fit, 20,000 × 50", "Time")
    print_row("Its matrix products alone, one core", duration(floor.seconds))
    print_row("The fit, one core", duration(one.seconds))
    print_row("The fit, all cores", duration(both.seconds))


def print_leakage_profile() -> None:
    profile = cProfile.Profile()
    inputs = LogisticRegressionLearner(), quorum.SelectFeatures(10), quorum.load_dataset("gds360")
    profile.runcall(quorum.check_leakage, *inputs, permutations=20, n_jobs=1)
    entries: dict[tuple[str, int, str], tuple[Any, ...]] = vars(pstats.Stats(profile))["stats"]

    def seconds(file: str, function: str) -> float:
        return float(
            sum(
                t[3]
                for (path, _, name), t in entries.items()
                if path.endswith(file) and name == function
            )
        )

    total = seconds("leakage.py", "check_leakage")
    shares = {
        "scikit-learn's `LogisticRegression.fit`": seconds("_logistic.py", "fit") / total,
        "Predicting": seconds("model.py", "votes_on") / total,
        "Scoring and selecting columns": seconds("recipes.py", "fit_recipe") / total,
    }
    shares["All else"] = 1 - sum(shares.values())
    print_header("Leakage Check on GDS360", "Share of the profile")
    for name, share in shares.items():
        print_row(name, f"{share:.0%}")


def run() -> None:
    print_growth()
    print_tall_fit()
    print_leakage_profile()
