"""A recipe: preprocessors that are fitted, in order, on whichever rows they are given."""

import re
from collections.abc import Callable, Iterable
from copy import copy
from itertools import takewhile
from typing import Any, TypeAlias

import scipy.sparse as sp
from Orange.data import Table
from Orange.preprocess import (
    Impute,
    Normalize,
    PreprocessorList,
    RemoveNaNRows,
    RemoveSparse,
    Scale,
    SelectBestFeatures,
)
from Orange.preprocess.impute import Average
from Orange.util import Reprable

from ..core.arrays import has_missing
from ..core.messages import InputError
from ..core.words import call_words, class_words
from ..data.privacy import is_oranges_own, with_numbered_metas
from ..data.tables import layout_of
from ..data.target import Target
from .array_steps import operations_of
from .balance import BalanceClasses
from .draft import Draft
from .samples import NormalizeSamples
from .selection import KeepColumns, SelectFeatures
from .stock_steps import BY_F_RATIO, STAND_INS, is_plain_selection, run_stock_step

Step: TypeAlias = Callable[[Table], Table]
Steps: TypeAlias = tuple[Step, ...]
Recipe: TypeAlias = Step | Iterable[Any] | None

_SELECTORS = (SelectFeatures, SelectBestFeatures)
_DEFAULTS = {Impute: "mean or most frequent value", Normalize: "mean 0, standard deviation 1"}
# These only drop or repeat rows and columns.
_NARROWING = {*_SELECTORS, *STAND_INS, KeepColumns, BalanceClasses, RemoveNaNRows, RemoveSparse}


def steps_of(recipe: Recipe) -> tuple[Step, ...]:
    """One flat tuple from a preprocessor, a list of them, or None."""
    if recipe is None:
        return ()
    if isinstance(recipe, PreprocessorList):
        return steps_of(recipe.preprocessors)
    if isinstance(recipe, Iterable):
        return tuple(step for part in recipe for step in steps_of(part))
    return (recipe,)


def balances(learner: object) -> bool:
    """Whether the learner's own recipe evens out the classes."""
    steps = steps_of(vars(learner).get("preprocessors"))
    return any(isinstance(step, BalanceClasses) for step in steps)


def without_balancing(steps: Steps) -> Steps:
    return tuple(step for step in steps if not isinstance(step, BalanceClasses))


def fit_recipe(steps: Iterable[Step], table: Table) -> Table:
    """The table after every step. Its domain can repeat the column steps on other rows."""
    target, draft = table.domain.class_var, Draft(table)
    for step in selection_first(tuple(steps), table):
        if (operations := operations_of(step, draft.table)) is not None:
            draft.apply(operations)
        elif type(step) in _NARROWING:
            draft.narrow(_apply(step, draft.table))
        else:
            table = draft.finished()
            draft = Draft(
                _apply(step, with_numbered_metas(table) if is_oranges_own(step) else table)
            )
        table = draft.table
        if not len(table) or not table.domain.attributes:
            lost = "columns" if len(table) else "rows"
            raise InputError(f"The step '{describe(step)}' left no {lost}. Loosen or remove it.")
        if _coding(table.domain.class_var) != _coding(target):
            raise InputError(f"The step '{describe(step)}' changes the target. Do that beforehand.")
    return draft.finished()


def selection_first(steps: Steps, table: Table) -> Steps:
    """The same recipe, with a selector moved before any leading steps that cannot change its
    choice. Those then impute and scale just the few columns that are kept."""
    for place, step in enumerate(steps):
        if type(step) is SelectFeatures or is_plain_selection(step):
            if all(_leaves_scores_alone(earlier, step, table) for earlier in steps[:place]):
                return (step, *steps[:place], *steps[place + 1 :])
            break
    return steps


def _leaves_scores_alone(step: Any, selector: Any, table: Table) -> bool:
    if sp.issparse(table.X) or table.has_weights():
        return False
    if type(step) in (Normalize, Scale):  # no score depends on a column's unit or offset
        return True
    if type(step) is not Impute or type(step.method) is not Average:
        return False
    # The F ratio counts a missing number as the mean, which is what imputing would put there.
    if isinstance(selector, SelectFeatures):
        by_anova = selector.score != "info_gain"
    else:
        by_anova = type(selector.method) in BY_F_RATIO
    all_train = not has_missing(table.Y)
    only_numbers = not layout_of(table.domain).categories.any()
    return (by_anova and only_numbers and all_train) or not has_missing(table.X)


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


def first_fixed_selector(steps: Steps) -> SelectFeatures | None:
    """The recipe's first step, if that is our selector with one number of columns to keep."""
    first = steps[0] if steps else None
    return first if type(first) is SelectFeatures and len(first.counts) == 1 else None


def split_at_selector(steps: Steps) -> tuple[Steps, Any, Steps] | None:
    """The steps before the last selector, itself, and the rest, if it keeps a fixed number."""
    if feature_count(steps) is None:
        return None
    last = max(place for place, step in enumerate(steps) if isinstance(step, _SELECTORS))
    return steps[:last], steps[last], steps[last + 1 :]


def with_feature_count(steps: Steps, count: int) -> Steps:
    """The recipe with its last selector keeping `count` columns; one is added if there is none."""
    places = [place for place, step in enumerate(steps) if isinstance(step, _SELECTORS)]
    if not places:
        return (*steps, SelectFeatures(count))
    selector: Any = copy(steps[places[-1]])
    selector.k = count
    return (*steps[: places[-1]], selector, *steps[places[-1] + 1 :])


def describe(step: Step) -> str:
    if isinstance(step, SelectFeatures | BalanceClasses | NormalizeSamples):
        return str(step)
    name = getattr(step, "__name__", type(step).__name__)
    words = re.sub(r"(?<=[a-z])([A-Z])(?=[a-z])", lambda start: " " + start[1].lower(), name)
    if isinstance(step, SelectBestFeatures) and step.k and step.method is not None:
        amount = f"{step.k:.0%}" if isinstance(step.k, float) else step.k
        return f"Select {amount} features ({class_words(type(step.method).__name__)})"
    return words.replace("Project", "Project with ")


def _with_settings(step: Step, kind: type[Target] | None) -> str:
    if isinstance(step, SelectFeatures):
        return step.described(kind)
    if type(step) in (*_SELECTORS, BalanceClasses, NormalizeSamples) or not isinstance(
        step, Reprable
    ):
        return describe(step)
    # Orange's own account of a step lists the settings that are not its defaults.
    settings = call_words(repr(step).partition("(")[2][:-1]) or _DEFAULTS.get(type(step))
    return f"{describe(step)} ({settings})" if settings else describe(step)


def describe_recipe(recipe: Recipe) -> str:
    return ", then ".join(map(describe, steps_of(recipe)))


def recipe_in_full(recipe: Recipe, kind: type[Target] | None = None) -> str:
    """With each step's settings, for that kind of target."""
    return ", then ".join(_with_settings(step, kind) for step in steps_of(recipe))
