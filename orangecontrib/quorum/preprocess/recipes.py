"""A recipe: preprocessors that are fitted, in order, on whichever rows they are given."""

import re
from collections.abc import Callable, Iterable
from copy import copy
from itertools import takewhile
from typing import Any, TypeAlias

from Orange.data import Table
from Orange.preprocess import Impute, Normalize, PreprocessorList, RemoveNaNRows, SelectBestFeatures
from Orange.util import Reprable

from ..core.messages import InputError
from .array_steps import operations_of
from .balance import BalanceClasses
from .draft import Draft
from .samples import NormalizeSamples
from .selection import SelectFeatures
from .stock_steps import STAND_INS, run_stock_step

Step: TypeAlias = Callable[[Table], Table]
Steps: TypeAlias = tuple[Step, ...]
Recipe: TypeAlias = Step | Iterable[Any] | None

_SELECTORS = (SelectFeatures, SelectBestFeatures)
_DEFAULTS = {Impute: "mean or most frequent value", Normalize: "mean 0, standard deviation 1"}
# These only drop or repeat rows and columns.
_NARROWING = {*_SELECTORS, *STAND_INS, BalanceClasses, RemoveNaNRows}


def steps_of(recipe: Recipe) -> tuple[Step, ...]:
    """One flat tuple from a preprocessor, a list of them, or None."""
    if recipe is None:
        return ()
    if isinstance(recipe, PreprocessorList):
        return steps_of(recipe.preprocessors)
    if isinstance(recipe, Iterable):
        return tuple(step for part in recipe for step in steps_of(part))
    return (recipe,)


def fit_recipe(steps: Iterable[Step], table: Table) -> Table:
    """The table after every step. Its domain can repeat the column steps on other rows."""
    target, draft = table.domain.class_var, Draft(table)
    for step in steps:
        if (operations := operations_of(step, draft.table)) is not None:
            draft.apply(operations)
        elif type(step) in _NARROWING:
            draft.narrow(_apply(step, draft.table))
        else:
            draft = Draft(_apply(step, draft.finished()))
        table = draft.table
        if not len(table) or not table.domain.attributes:
            lost = "columns" if len(table) else "rows"
            raise InputError(f"The step '{describe(step)}' left no {lost}. Loosen or remove it.")
        if _coding(table.domain.class_var) != _coding(target):
            raise InputError(f"The step '{describe(step)}' changes the target. Do that beforehand.")
    return draft.finished()


def _apply(step: Step, table: Table) -> Table:
    if stand_in := STAND_INS.get(type(step)):
        return stand_in(step, table)
    return run_stock_step(step, table)


def split_off_sample_steps(steps: Steps) -> tuple[Steps, Steps]:
    """The leading steps that learn nothing from other rows, and the rest."""
    count = len(list(takewhile(lambda step: type(step) is NormalizeSamples, steps)))
    return steps[:count], steps[count:]


def _coding(target: Any) -> object:
    return None if target is None else (target, getattr(target, "values", None))


def feature_count(steps: Iterable[Step]) -> int | None:
    """How many columns the last selector keeps, if that is a fixed number."""
    counts = [step.k for step in steps if isinstance(step, _SELECTORS)]
    return counts[-1] if counts and isinstance(counts[-1], int) else None


def split_at_selector(steps: Steps) -> tuple[Steps, Any, Steps] | None:
    """The steps before the last selector, itself, and the rest, if it keeps a fixed number."""
    if feature_count(steps) is None:
        return None
    last = max(place for place, step in enumerate(steps) if isinstance(step, _SELECTORS))
    return steps[:last], steps[last], steps[last + 1 :]


def with_feature_count(steps: Iterable[Step], count: int, in_every_selector: bool = False) -> Steps:
    """The recipe with its last selector keeping `count` columns; one is added if there is none."""
    changed: list[Any] = list(steps)
    places = [place for place, step in enumerate(changed) if isinstance(step, _SELECTORS)]
    if not places:
        return (*changed, SelectFeatures(count))
    for place in places if in_every_selector else places[-1:]:
        selector = changed[place] = copy(changed[place])
        selector.k = count
    return tuple(changed)


def describe(step: Step) -> str:
    if isinstance(step, SelectFeatures | BalanceClasses | NormalizeSamples):
        return str(step)
    name = getattr(step, "__name__", type(step).__name__)
    words = re.sub(r"(?<=[a-z])([A-Z])(?=[a-z])", lambda start: " " + start[1].lower(), name)
    if isinstance(step, SelectBestFeatures) and step.k and step.method is not None:
        amount = f"{step.k:.0%}" if isinstance(step.k, float) else step.k
        return f"Select {amount} features ({type(step.method).__name__})"
    return words.replace("Project", "Project with ")


def _with_settings(step: Step) -> str:
    if type(step) in (*_SELECTORS, BalanceClasses, NormalizeSamples) or not isinstance(
        step, Reprable
    ):
        return describe(step)
    # Orange's own account of a step lists the settings that are not its defaults.
    settings = repr(step).partition("(")[2][:-1] or _DEFAULTS.get(type(step))
    return f"{describe(step)} ({settings})" if settings else describe(step)


def describe_recipe(recipe: Recipe, in_full: bool = False) -> str:
    return ", then ".join(map(_with_settings if in_full else describe, steps_of(recipe)))
