"""Expression data that looks as it came from the instrument."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import dense, some_rows
from ...preprocess.recipes import steps_of
from ...preprocess.samples import NormalizeSamples
from ...splitting.choices import with_inner_learners
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade

# Fewer columns than this are not taken for expression data. By judgement.
FEWEST_GENES = 100
ROWS_READ = 8
# Logs and ratios stay far under this; raw values reach it, and lie mostly far below their top.
LEAST_RAW_TOP, LEAST_RAW_SKEW = 100, 20
# In a table of mixed units, a column or two may be that large. By judgement.
FEWEST_RAW_COLUMNS = 10


def run(evaluation: Evaluation) -> Iterator[Finding]:
    matrix, learners = evaluation.planned.training.table.X, with_inner_learners(evaluation.learners)
    if matrix.shape[1] < FEWEST_GENES or any(map(_normalises, learners)):
        return
    values = dense(matrix[some_rows(np.arange(matrix.shape[0]), ROWS_READ)])
    if (values >= LEAST_RAW_TOP).any(axis=0).sum() < FEWEST_RAW_COLUMNS:
        return
    values = values[~np.isnan(values)]
    low, middle, top = np.quantile(values, [0.01, 0.5, 0.999])
    if top < max(LEAST_RAW_TOP, LEAST_RAW_SKEW * abs(middle), -3 * low):
        return
    are_counts = values.min() == 0 and (values % 1 == 0).all()
    kind, cure = ("counts", "log counts per million") if are_counts else ("intensities", "ranks")
    yield Finding(
        Grade.NOTE,
        f"These values look like raw {kind}, whose scale differs between samples and batches.",
        f"Try {cure}, under Normalise samples in Preprocess in CV. The model will then need every "
        "column, however few it selects.",
        blamed=evaluation.origins.splitters(),
    )


def _normalises(learner: object) -> bool:
    steps = steps_of(vars(learner).get("preprocessors"))
    return any(isinstance(step, NormalizeSamples) for step in steps)


CHECK = Check(
    run=run,
    looks_for="raw intensities",
    name="Raw expression values",
    grades="Note",
    cause="Their scale differs between samples and batches, so a model may not carry over to "
    "new ones.",
    bad="Intensities as they came from the scanner",
    good="Normalise samples, in Preprocess in CV",
)
