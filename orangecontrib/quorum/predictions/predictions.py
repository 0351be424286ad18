"""A model's votes or numbers, with all that is needed to read them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum
from itertools import compress
from typing import TypeAlias

from Orange.data import Domain

from ..core.arrays import Array
from ..data.names import UNKNOWN
from .votes import Votes

# A refused sample's classes are named up to this many, so that the text fits a cell.
MOST_CLASSES_NAMED = 4
# A paper lists about so many predictors in its text.
MOST_PREDICTORS_NAMED = 30


class PredictionKind(Enum):
    """How the rows relate to the model, which decides what the scores are worth."""

    applied = "Predictions of a trained model. They are fair only for rows it was not trained on."
    training = "Predictions on the model's own training rows. They flatter the model."
    mixed = "Some of these rows were in the model's training data, which flatters the model."
    held_out = "Cross-validated predictions. Each row was held out from the model that called it."
    # Results from other widgets may not say.
    unstated = ""


@dataclass(frozen=True, kw_only=True)
class _Origin:
    """`folds` holds each row's fold, and `units` numbers the sets of rows that are not independent.

    `pipeline` says in words how the predictions were made, and `leak` how that is known to leak.
    `predictors` names the columns that they were made from, unless those are many.
    """

    folds: Array | None = None
    units: Array | None = None
    pipeline: str = ""
    leak: str = ""
    predictors: tuple[str, ...] = ()


@dataclass(frozen=True)
class NumberPredictions(_Origin):
    """`values` are for the column that `target` names, and NaN for a row without any feature."""

    values: Array
    kind: PredictionKind
    target: str


@dataclass(frozen=True)
class Predictions(_Origin):
    """`trained` says of each class whether the model saw it, and `target` names their column.

    `former_names` leads from the truth column's names to the model's, for renamed classes.
    """

    classes: tuple[str, ...]
    trained: Array
    votes: Votes
    kind: PredictionKind
    target: str
    _: KW_ONLY
    former_names: Mapping[str, str] = field(default_factory=dict)

    def requiring(self, required: int) -> "Predictions":
        return replace(self, votes=self.votes.requiring(required))

    @property
    def untrained(self) -> list[str]:
        return list(compress(self.classes, ~self.trained))


AnyPredictions: TypeAlias = Predictions | NumberPredictions


def predictor_names(domain: Domain) -> tuple[str, ...]:
    columns = domain.attributes
    return tuple(each.name for each in columns) if len(columns) <= MOST_PREDICTORS_NAMED else ()


def running_text(classes: Sequence[str], codes: Iterable[int]) -> str:
    """Such as "RMS or NB"."""
    *names, last = (classes[code] for code in codes if code != UNKNOWN)
    if len(names) >= MOST_CLASSES_NAMED:
        names, last = names[: MOST_CLASSES_NAMED - 1], "others"
    return f"{', '.join(names)} or {last}"
