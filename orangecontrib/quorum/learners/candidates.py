"""One learner with lists of values, as a candidate for every combination."""

import re
from ast import literal_eval
from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from Orange.base import Learner

from ..core.limits import MAX_CANDIDATES, check_range
from ..core.messages import InputError, calling_other_package, listed
from ..core.words import setting_words
from .preprocess_in_cv import FEATURE_COUNT, PreprocessInCV, settings_of

# These change how a learner runs or splits rows, or cannot be typed as a list of values.
_NOT_WORTH_CHOOSING = {
    "random_state",
    "n_jobs",
    "verbose",
    "warm_start",
    "groups",
    "order",
    "copies",
    "preprocessors",
    "base_learner",
    "per_class",
}


def plain_name(parameter: str) -> str:
    return "features" if parameter == FEATURE_COUNT else setting_words(parameter)


def tunable_parameters(learner: Learner) -> list[str]:
    settings = settings_of(PreprocessInCV(learner).learner)
    return [
        name
        for name, value in settings.items()
        if isinstance(value, int | float | str | None) and name not in _NOT_WORTH_CHOOSING
    ]


def parse_values(text: str) -> list[Any]:
    """Numbers or words, between commas or spaces. With semicolons, a comma is a decimal mark."""
    text = text.replace(",", ".") if ";" in text else text
    if re.search(r",\s", text) and re.search(r"\d,\d", text):
        raise InputError(f"'{text}' can be read in two ways. Write values as in 0.1, 1, 1000.")
    words = filter(None, re.split(r"[\s,;]+", text))
    return list({repr(value): value for value in map(_value, words)}.values())


def _value(word: str) -> Any:
    try:
        value = literal_eval(word)
    except (ValueError, SyntaxError):
        return word
    return value if isinstance(value, int | float | None) else word


def candidates(learners: Sequence[Learner], lists: Mapping[str, Sequence[Any]]) -> list[Learner]:
    """A list applies to each learner that has its parameter."""
    lists = {name: values for name, values in lists.items() if values}
    own = [
        {name: lists[name] for name in lists if name in (FEATURE_COUNT, *tunable_parameters(each))}
        for each in learners
    ]
    if unused := [name for name in lists if not any(name in each for each in own)]:
        raise InputError(
            f"No learner has a parameter {listed(unused)}. Choose another, or empty its list."
        )
    if any(type(count) is not int or count < 1 for count in lists.get(FEATURE_COUNT, ())):
        raise InputError("The numbers of features must be whole numbers, such as 5, 20, 100.")
    total = sum(prod(map(len, each.values())) for each in own)
    check_range("The number of candidates", total, 1, MAX_CANDIDATES)
    return [
        _variant(learner, dict(zip(each, values, strict=True)), len(learners) > 1)
        for learner, each in zip(learners, own, strict=True)
        for values in product(*each.values())
    ]


def _variant(learner: Learner, changes: dict[str, Any], with_name: bool) -> Learner:
    if not changes:
        return learner
    settings = settings_of(PreprocessInCV(learner).learner)
    for name, value in changes.items():
        if isinstance(value, str) and isinstance(settings.get(name), int | float):
            raise InputError(f"'{name}' takes numbers, not '{value}'.")
    with calling_other_package():
        variant = PreprocessInCV(learner, None, **changes)
    words = ", ".join(f"{plain_name(name)} {value}" for name, value in changes.items())
    variant.name = f"{learner.name}: {words}" if with_name else words
    return variant
