"""What a check is, and what it can say: a finding, nothing, or why it was not run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from ..scores.headline import Headline
from ..splitting.relations import Question
from .canvas.graph import Node
from .canvas.rewiring import Rewiring

if TYPE_CHECKING:
    from .evaluation import Evaluation


class Grade(IntEnum):
    """A note informs. A risk may spoil a score, as only the user can tell. A leak does."""

    NOTE = 0
    RISK = 1
    LEAK = 2

    def __str__(self) -> str:
        return self.name.capitalize()


@dataclass(frozen=True)
class OtherScore:
    """The score under another split. `label` completes "Held-out, ..."."""

    label: str
    headline: Headline


@dataclass(frozen=True)
class Finding:
    """Something that the user should know about a result: what was seen, and what to change.

    `topic` names its kind for code, and is never shown. On a canvas, `blamed` are the widgets to
    look at, and `rewiring` mends their links. `may_be_the_signal` marks a column that could be all
    that a model has learned. A widget shows a `question` with two buttons. One that
    `is_about_the_tested_link` is the same mistake in every score that gets those rows. One that
    `is_a_symptom` shows that there is a leak, and any other leak may be its cause.
    """

    grade: Grade
    evidence: str
    cure: str = ""
    _: KW_ONLY
    topic: str = ""
    blamed: Sequence[Node] = ()
    rewiring: Rewiring | None = None
    other_score: OtherScore | None = None
    may_be_the_signal: bool = False
    question: Question | None = None
    is_about_the_tested_link: bool = False
    is_a_symptom: bool = False

    @classmethod
    def note(cls, topic: str, text: str) -> "Finding":
        return cls(Grade.NOTE, text, topic=topic)

    @classmethod
    def risk(cls, topic: str, text: str) -> "Finding":
        return cls(Grade.RISK, text, topic=topic)

    @property
    def is_warning(self) -> bool:
        return self.grade > Grade.NOTE

    @property
    def text(self) -> str:
        """As a widget or a script says it."""
        opening = "This score leaks." if self.grade is Grade.LEAK else ""
        return " ".join(filter(None, [opening, self.evidence, self.cure]))


class NotRun(Exception):
    """Raised by a check that could not look, or not at everything. Its text is the reason."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """`run` yields its findings, and is clear if there are none.

    `looks_for` completes "Checked: ...". The other texts make its entry in the manual.
    """

    run: Callable[["Evaluation"], Iterator[Finding]]
    looks_for: str
    name: str
    grades: str
    cause: str
    bad: str
    good: str
    for_pictures: bool = False


def warnings_in(findings: Iterable[Finding]) -> list[str]:
    """For a script."""
    return [
        f"{finding.text} {finding.question.for_scripts}" if finding.question else finding.text
        for finding in findings
        if finding.is_warning
    ]
