"""A recipe: preprocessors that are fitted, in order, on whichever rows they are given."""

import re
from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, TypeAlias

from Orange.data import Table
from Orange.preprocess import PreprocessorList, SelectBestFeatures

from ..core.messages import InputError
from .balance import BalanceClasses
from .selection import SelectFeatures
from .stock_steps import STAND_INS, run_stock_step

Step: TypeAlias = Callable[[Table], Table]
Steps: TypeAlias = tuple[Step, ...]
Recipe: TypeAlias = Step | Iterable[Any] | None

_SELECTORS = (SelectFeatures, SelectBestFeatures)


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
    target = table.domain.class_var
    for step in steps:
        table = _apply(step, table)
        if not len(table) or not table.domain.attributes:
            lost = "columns" if len(table) else "rows"
            raise InputError(f"The step '{describe(step)}' left no {lost}. Loosen or remove it.")
        if _coding(table.domain.class_var) != _coding(target):
            raise InputError(f"The step '{describe(step)}' changes the target. Do that beforehand.")
    return table


def _apply(step: Step, table: Table) -> Table:
    if stand_in := STAND_INS.get(type(step)):
        return stand_in(step, table)
    return run_stock_step(step, table)


def _coding(target: Any) -> object:
    return None if target is None else (target, getattr(target, "values", None))


def feature_count(steps: Iterable[Step]) -> int | None:
    """How many columns the last selector keeps, if that is a fixed number."""
    counts = [step.k for step in steps if isinstance(step, _SELECTORS)]
    return counts[-1] if counts and isinstance(counts[-1], int) else None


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
    if isinstance(step, SelectFeatures | BalanceClasses):
        return str(step)
    name = getattr(step, "__name__", type(step).__name__)
    words = re.sub(r"(?<=[a-z])([A-Z])(?=[a-z])", lambda start: " " + start[1].lower(), name)
    if isinstance(step, SelectBestFeatures) and step.k and step.method is not None:
        amount = f"{step.k:.0%}" if isinstance(step.k, float) else step.k
        return f"Select {amount} features ({type(step.method).__name__})"
    return words.replace("Project", "Project with ")


def describe_recipe(recipe: Recipe) -> str:
    return ", then ".join(map(describe, steps_of(recipe)))
