"""How time and memory grow with the data."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table

from orangecontrib import quorum

from .peers import synthetic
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


def run() -> None:
    print_header("Data", "Job", "Usual size", "Ten times", "Growth", "Peak memory / input")
    for name, small, large in tables():
        for (job, usual), big in zip(jobs(small).items(), jobs(large).values(), strict=True):
            times = timed(usual).seconds, timed(big).seconds
            peak, size = peak_megabytes(big), megabytes(large)
            memory = f"{peak:.0f} / {size:.0f} MB = {peak / size:.1f}×"
            print_row(name, job, *map(duration, times), f"{times[1] / times[0]:.0f}×", memory)
