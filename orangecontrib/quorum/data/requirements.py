"""What data must be before anything learns from it. Each message names the cause and the fix."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Domain, Table, Variable

from ..core.arrays import Matrix, column_range, stored
from ..core.limits import MAX_CATEGORIES, MAX_MAGNITUDE
from ..core.messages import InputError, listed
from .tables import layout_of


def class_problem(domain: Domain) -> str | None:
    if not domain.class_vars:
        return (
            "The data has no class. Make a categorical column the target in Select Columns. If "
            "the samples are in the columns, use Transpose first."
        )
    if len(domain.class_vars) > 1:
        names = listed(variable.name for variable in domain.class_vars)
        return f"The data has several targets ({names}). Keep one in Select Columns."
    if not domain.class_var.is_discrete:
        return (
            f"The target '{domain.class_var.name}' is numeric. If its numbers are class codes, "
            "make it categorical in File or Edit Domain."
        )
    return None


def check_has_class(domain: Domain) -> None:
    if problem := class_problem(domain):
        raise InputError(problem)


def check_has_rows(data: Table) -> None:
    if not len(data):
        raise InputError("The data has no rows. Check the filter or the file that it comes from.")


def check_features(data: Table) -> None:
    attributes = data.domain.attributes
    if not attributes:
        raise InputError("The data has no feature columns. Choose some in Select Columns.")
    if not check_finite(data.X, attributes):
        raise InputError("All feature values are missing. Check how the file was read.")


def check_categories(domain: Domain) -> None:
    categories = layout_of(domain).categories
    if categories.max(initial=0) > MAX_CATEGORIES:
        variable = domain.attributes[int(categories.argmax())]
        raise InputError(
            f"'{variable.name}' has {len(variable.values):,} categories; the limit is "
            f"{MAX_CATEGORIES:,}. If it holds names or ids, make it a meta in Select Columns."
        )


def check_finite(matrix: Matrix, variables: Sequence[Variable]) -> bool:
    """Refuse infinite values. Returns whether any value is known."""
    values = stored(matrix)
    flat = values.ravel(order="K")
    with np.errstate(over="ignore", invalid="ignore"):
        if flat @ flat < MAX_MAGNITUDE:  # one quick pass settles the usual case
            return True
    largest = np.fmax(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    if largest > MAX_MAGNITUDE:
        low, high = column_range(matrix)
        columns = np.flatnonzero(np.fmax(high, -low) > MAX_MAGNITUDE).tolist()
        raise InputError(
            f"There are infinite or enormous values in {listed(variables[c].name for c in columns)}"
            ". Correct or empty those cells; a division by 0 or the log of 0 makes them."
        )
    return bool(not np.isnan(largest) or values.size < np.prod(matrix.shape))
