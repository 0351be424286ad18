"""Computing a model's derived columns for new rows, without letting a step make them up."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Domain, Table, Variable

from ..core.arrays import Array, dense
from ..core.messages import InputError, calling_other_package
from .column_names import lacking_columns
from .lineage import ancestry, likely_inputs, parents

ROWS_TRIED_AGAIN = 20


def computed(table: Table, variables: Sequence[Variable]) -> Array:
    with calling_other_package():
        return dense(table.transform(Domain(variables)).X)


def from_unnamed_inputs(data: Table, wanted: Sequence[Variable]) -> Array:
    """A step that does not name its inputs looks for them itself, and may make up what it lacks.

    So it is tried again without the columns that it has no name for. If that changes nothing, it
    did not find its inputs among them either.
    """
    result = computed(data, wanted)
    unclear = [step for step in ancestry(wanted) if parents(step) is None]
    inputs = {id(each): each for each in map(likely_inputs, unclear)}.values()
    names = list(dict.fromkeys(column.name for each in inputs for column in each))
    lacking = [name for name in names if name not in data.domain]
    if not len(data) or (names and not lacking):
        return result
    few, named = (
        data[:ROWS_TRIED_AGAIN],
        [data.domain[name] for name in names if name in data.domain],
    )
    bare = few.transform(
        Domain([], None, [*named, *(m for m in few.domain.metas if m not in named)])
    )
    try:
        blind = np.allclose(computed(bare, wanted), result[:ROWS_TRIED_AGAIN], equal_nan=True)
    except InputError:
        blind = False
    if lacking and blind:
        raise lacking_columns(lacking, data)
    made_up = np.isnan(result).all(axis=0) | (
        blind and len(data) > 1 and not np.ptp(result, axis=0).any()
    )
    if made_up.any():
        raise InputError(
            f"'{wanted[int(made_up.argmax())].name}' cannot be computed from this data. Connect "
            "data with the columns that the training data had before preprocessing."
        )
    return result
