"""Expression data that looks as it came from the instrument."""

from collections.abc import Iterator, Sequence

import numpy as np
from Orange.base import Learner

from ..core.arrays import dense, some_rows
from ..core.messages import Note
from ..data.training import TrainingData
from ..preprocess.recipes import steps_of
from ..preprocess.samples import NormalizeSamples

FEWEST_COLUMNS = 100
ROWS_READ = 8
# Logs and ratios stay far under this; raw values reach it, and lie mostly far below their top.
LEAST_TOP, LEAST_SKEW = 100, 20


def _normalises(learner: Learner) -> bool:
    steps = steps_of(vars(learner).get("preprocessors"))
    inside = (getattr(learner, "learner", None), *getattr(learner, "learners", ()))
    return any(isinstance(step, NormalizeSamples) for step in steps) or any(
        _normalises(each) for each in inside if isinstance(each, Learner)
    )


def raw_scale_notes(training: TrainingData, learners: Sequence[Learner]) -> Iterator[Note]:
    matrix = training.table.X
    if matrix.shape[1] < FEWEST_COLUMNS or any(map(_normalises, learners)):
        return
    values = dense(matrix[some_rows(np.arange(matrix.shape[0]), ROWS_READ)]).ravel()
    if not len(values := values[~np.isnan(values)]):
        return
    low, middle, top = np.quantile(values, [0.01, 0.5, 0.999])
    if top < max(LEAST_TOP, LEAST_SKEW * abs(middle), -3 * low):
        return
    are_counts = values.min() == 0 and (values % 1 == 0).all()
    kind, cure = ("counts", "log counts per million") if are_counts else ("intensities", "ranks")
    text = (
        f"These values look like raw {kind}, whose scale differs between samples and batches. "
        f"Try {cure}, under Normalise samples in Preprocess in CV."
    )
    yield Note("raw scale", text, warning=False)
