"""One way in which rows are related, and what to ask where the data leaves that in doubt."""

from collections.abc import Callable
from dataclasses import dataclass

from ..core.arrays import Array
from .descriptors import Descriptor


@dataclass(frozen=True)
class Question:
    """Yes keeps the safe split. `argument` answers it in a script, and `if_no` labels that score.

    `key` is the same in every widget that has this data. `reply` is None until the user has said.
    """

    text: str
    argument: str
    if_no: str
    key: str
    reply: bool | None = None

    @property
    def for_scripts(self) -> str:
        return f"{self.text} Pass {self.argument}=True for yes, or {self.argument}=False for no."


@dataclass(frozen=True, eq=False)
class Relation:
    """Each row's group or time, in `values`, as read from the `columns`.

    Rows of group -1 have no value, and those of group NaN are on their own. `label` names a row's
    group. `reason` is a clause that says how it was found, and is empty if the user named it.
    Groups that are areas have each row's place on the map in `places`.
    """

    columns: tuple[str, ...]
    values: Array
    label: Callable[[int], str] = str
    reason: str = ""
    question: Question | None = None
    places: Array | None = None

    @classmethod
    def groups_of(cls, column: Descriptor, reason: str = "") -> "Relation":
        return cls((column.name,), column.groups, column.label, reason)

    @property
    def name(self) -> str:
        return ", ".join(self.columns)

    @property
    def is_in_doubt(self) -> bool:
        return self.question is not None and self.question.reply is None

    @property
    def is_denied(self) -> bool:
        return self.question is not None and self.question.reply is False
