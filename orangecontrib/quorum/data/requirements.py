"""What data must be before anything learns from it. Each message names the cause and the fix."""

from collections.abc import Sequence

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table, Variable

from ..core.arrays import Array, Matrix, column_range, stored
from ..core.limits import MAX_CATEGORIES, MAX_MAGNITUDE
from ..core.messages import InputError, listed
from .tables import layout_of

# A number with no more whole values than this may be a code for classes, as ten digits are.
MOST_CLASS_CODES = 10
USE_A_REGRESSION_LEARNER = (
    "To predict a number, link a regression learner, such as Linear Regression or Neural Network, "
    "to Cross-Validate."
)


def target_problem(domain: Domain) -> str | None:
    if not domain.class_vars:
        return (
            "The data has no class or other target. Make a column the target in Select Columns. If "
            "the samples are in the columns, use Transpose first."
        )
    if len(domain.class_vars) > 1:
        names = listed(variable.name for variable in domain.class_vars)
        return f"The data has several targets ({names}). Keep one in Select Columns."
    return None


def check_has_target(domain: Domain) -> None:
    if problem := target_problem(domain):
        raise InputError(problem)


def class_codes(values: Array) -> list[int]:
    """A number's distinct values, if they are so few and so whole that they may be classes."""
    distinct, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    are_codes = 1 < len(distinct) <= min(MOST_CLASS_CODES, sizes.sum() / 2)
    return list(map(int, distinct)) if are_codes and (distinct % 1 == 0).all() else []


def how_to_make_a_class(name: str, values: Array | None) -> str:
    """Nothing if the values show that they are no codes."""
    cure = "make it categorical in File or Edit Domain."
    if values is None:
        return f"If the numbers of '{name}' are codes for classes, {cure}"
    if not (codes := list(map(str, class_codes(values)))):
        return ""
    return (
        f"'{name}' has only the values {', '.join(codes[:-1])} and {codes[-1]}. If those are "
        f"classes, {cure}"
    )


def needs_classes(who: str, name: str, instead: str, values: Array | None = None) -> str:
    """What a part that serves classes alone says to a number."""
    opening = f"{who} needs classes, and the target '{name}' is numeric."
    return " ".join(filter(None, [opening, how_to_make_a_class(name, values), instead]))


def check_has_class(data: Table, who: str, instead: str = USE_A_REGRESSION_LEARNER) -> None:
    check_has_target(data.domain)
    if not (target := data.domain.class_var).is_discrete:
        raise InputError(needs_classes(who, target.name, instead, np.ravel(data.Y)))


def check_can_learn(learner: Learner, data: Table) -> None:
    """Before any fold is trained, so that the message can be about the target."""
    check_has_target(data.domain)
    if reason := learner.incompatibility_reason(data.domain):
        check_has_class(data, f"'{learner.name}'")
        raise InputError(
            f"'{learner.name}' cannot learn the classes of '{data.domain.class_var.name}': {reason}"
        )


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
