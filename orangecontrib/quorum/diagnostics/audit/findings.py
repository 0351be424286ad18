"""What a rule is, and what it says."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from ...checks.canvas.graph import Link, Node
from ...core.messages import listed

if TYPE_CHECKING:
    from ...checks.canvas.case import Case


class Grade(IntEnum):
    NOTE = 0
    RISK = 1
    LEAK = 2

    def __str__(self) -> str:
        return self.name.capitalize()


@dataclass(frozen=True)
class Rewiring:
    """Links to cut, and links to make: each a source, its output, a sink and its port."""

    cut: list[Link]
    made: list[tuple[Node, str, Node, str]]


@dataclass(frozen=True)
class Finding:
    """`in_study` marks what our own evaluators find in the table that they are given."""

    grade: Grade
    blamed: list[Node]
    evidence: str
    cure: str
    rewiring: Rewiring | None = None
    in_study: bool = False


@dataclass(frozen=True)
class Rule:
    """All but `check` is text for the manual."""

    name: str
    grades: str
    cause: str
    bad: str
    good: str
    check: Callable[["Case"], Iterator[Finding]]
    for_pictures: bool = False


def titles(nodes: Iterable[Node]) -> str:
    return listed(node.title for node in nodes)
