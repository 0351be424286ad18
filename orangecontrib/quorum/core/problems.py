"""What the user is told: errors that stop a job, and notes that go with its result."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class InputError(ValueError):
    """Input that cannot be used. The text names the cause and the fix, in a user's words."""


@dataclass(frozen=True)
class Note:
    """Something the user should know about a result. A warning asks them to act."""

    topic: str
    text: str
    warning: bool = True


def cause_of(error: BaseException) -> str:
    """The text of any error, even one that a third-party learner raised with no message."""
    return str(error) or type(error).__name__


@contextmanager
def blaming(what: str) -> Iterator[None]:
    """A failure stops the run and says where it happened. It is never averaged away."""
    try:
        yield
    except Exception as error:
        raise InputError(f"{what} failed: {cause_of(error)}") from error


def warn_about(notes: Iterable[Note]) -> None:
    """Show a script what a widget would show in its status bar."""
    for note in notes:
        if note.warning:
            warnings.warn(note.text, stacklevel=3)


def listed(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: int, noun: str) -> str:
    """'1 row', '2 rows', '3 classes'."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"
