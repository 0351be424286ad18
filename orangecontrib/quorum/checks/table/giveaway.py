"""A feature that alone tells the target, as an id or a copy of the diagnosis does."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import bdtr

from ...core.arrays import Array, Matrix, column_blocks, dense, dense_if_small, take_columns
from ...core.messages import listed
from ...data.tables import layout_of
from ...data.target import Classes
from ...splitting.signs import FEWEST_SUBJECTS
from ..evaluation import Evaluation
from ..finding import Check, Finding, Grade, NotRun
from ..restated_number import (
    CHANCE_OF_A_FALSE_GIVEAWAY,
    LEAST_SHARE_FILLED,
    MOST_ROWS_SORTED,
    SLIPS_IN_A_MEASUREMENT,
    TOO_FEW_ROWS,
    restating_columns,
)

# A code may be wrong on more rows than a measurement, which may be a true marker. By judgement.
SLIPS_IN_A_CODE = 0.05
# Along a copy of the class, the class changes at no more than this share of the rows. By judgement.
CHANGES_ALONG_A_COPY = 0.04
# A first look at so few rows rules out nearly every column.
SCREENING_ROWS = 32
_IF_AN_ID = " If it names a patient, choose it under Group by in Cross-Validate."


def columns_giving_away(evaluation: Evaluation) -> tuple[Array, Array]:
    """The places of the features that are the target again, and of those that come close."""
    planned, target = evaluation.planned, evaluation.target
    matrix = dense_if_small(planned.training.table.X)
    if isinstance(target, Classes):
        search = partial(_giveaways, matrix, target.strata)
    else:
        categories = layout_of(planned.table.domain).categories
        search = partial(restating_columns, matrix, categories, target.values)
    return evaluation.memo.once(("giveaways", planned), search)


def run(evaluation: Evaluation) -> Iterator[Finding]:
    table, target, origins = (
        evaluation.planned.training.table,
        evaluation.target,
        evaluation.origins,
    )
    domain, matrix, copy = table.domain, table.X, "the target in other units or on another scale"
    if isinstance(target, Classes):
        copy = "a copy of the class"
    copies, markers = columns_giving_away(evaluation)
    for columns, grade in ((copies, Grade.LEAK), (markers, Grade.RISK)):
        if names := [domain.attributes[at].name for at in columns]:
            # Grouping by a copy of the class would only put each class in a fold of its own.
            values = np.unique(dense(matrix[:, columns[:1]]))
            could_be_an_id = FEWEST_SUBJECTS <= len(values) <= len(target) / 2
            could_be_an_id &= isinstance(target, Classes) and len(values) > 2 * len(target.order)
            yield Finding(
                grade,
                f"One column alone gives the {target.noun} away: {listed(names)}.",
                f"If it is {copy}, was recorded after the outcome, or only numbers the rows, "
                f"remove it in Select Columns.{_IF_AN_ID if could_be_an_id else ''}",
                blamed=[*dict.fromkeys(origins.makers(names[0]) + origins.featuring(names[0]))],
                may_be_the_signal=True,
            )


def _giveaways(matrix: Matrix, labels: Array) -> tuple[Array, Array]:
    """The columns that are codes for the class, and the measurements that part it perfectly.

    Sorted by such a column, the class changes about as seldom as it can. Among thousands of columns
    and few rows some do that by luck; those are not reported.
    """
    # Shuffled, so that a file sorted by class does not make every constant column look perfect.
    rows = np.random.default_rng(0).permutation(len(labels))[:MOST_ROWS_SORTED]
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    classes, change_rate = len(shares), 1 - shares @ shares
    columns = np.arange(matrix.shape[1])
    if bdtr(classes - 1, len(rows) - 1, change_rate) * len(columns) >= CHANCE_OF_A_FALSE_GIVEAWAY:
        raise NotRun(TOO_FEW_ROWS)
    if len(rows) > SCREENING_ROWS:
        few = rows[:SCREENING_ROWS]
        changes = _changes(matrix[few], labels[few])[0]
        columns = columns[changes <= classes + 8]
    changes, known, values = _changes(take_columns(matrix[rows], columns), labels[rows])
    is_code = values <= 2 * classes
    slips = np.floor(np.where(is_code, SLIPS_IN_A_CODE, SLIPS_IN_A_MEASUREMENT) * known)
    # One stray row makes two changes. With a rare class, a column must find most of its rows.
    allowed = np.where(is_code, np.maximum(values, classes), classes) - 1
    allowed = allowed + np.minimum(2 * slips, change_rate * known / 4)
    luck = bdtr(changes, np.maximum(known - 1, 1), change_rate) * matrix.shape[1]
    found = (
        (changes <= allowed)
        & (luck < CHANCE_OF_A_FALSE_GIVEAWAY)
        & (known >= LEAST_SHARE_FILLED * len(rows))
    )
    # A yes or no that is often wrong may be a real answer, as a party's members mostly vote alike.
    is_code &= changes <= np.maximum(values, classes) - 1 + CHANGES_ALONG_A_COPY * known
    return columns[found & is_code], columns[found & ~is_code]


def _changes(matrix: Matrix, labels: Array) -> Array:
    """For each column: the changes of class along it, its known cells, and its distinct values."""
    counts = np.empty((3, matrix.shape[1]), int)
    for span, block in column_blocks(matrix):
        order = np.argsort(block, axis=0, kind="stable")
        ordered, values = labels[order], np.take_along_axis(block, order, axis=0)
        known = ~np.isnan(values)
        counts[0, span] = ((ordered[1:] != ordered[:-1]) & known[1:]).sum(axis=0)
        counts[1, span] = known.sum(axis=0)
        counts[2, span] = 1 + (values[1:] > values[:-1]).sum(axis=0)
    return counts


CHECK = Check(
    run=run,
    looks_for="columns that give the target away",
    name="A column gives the target away",
    grades="Leak for a code of the class, and for a number in other units, as a logarithm or in "
    "bins; a risk for a column that only comes close, which may be a true marker",
    cause="It will not be there, or not be filled in, when a new sample needs a call.",
    bad="The treatment as a feature for the diagnosis",
    good="Select Columns, which removes it",
)
