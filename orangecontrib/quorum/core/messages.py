"""Errors that stop a job, warnings for scripts, and the small words of every message."""

import traceback
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# Stands where there is no figure.
DASH = "–"
_PACKAGE = __name__.removesuffix("core.messages")


class InputError(ValueError):
    """Input that cannot be used.

    The text names the cause and the fix. The failure of a learner or preprocessor from another
    package is raised as one too, with the original error as its ``__cause__``.

    Parameters
    ----------
    *args : str
        The message, as for any `ValueError`.

    Examples
    --------
    >>> from orangecontrib.quorum import InputError, load_dataset
    >>> try:
    ...     load_dataset("kahn")
    ... except InputError as error:
    ...     print(str(error).split(".")[0])
    There is no data set 'kahn'
    """


def cause_of(error: BaseException) -> str:
    """The text of any error, even one that a third-party learner raised with no message."""
    return str(error) or type(error).__name__


@contextmanager
def naming_failure(where: str) -> Iterator[None]:
    """Say where bad input stopped a run, such as in "Fold 3". It is never averaged away."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where} failed: {error}") from (error.__cause__ or error)


@contextmanager
def calling_other_package() -> Iterator[None]:
    """A user's learner, model or preprocessor is input, so its failure is an `InputError`.

    An error that came through our own code is our bug, and stays what it is.
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # The first two frames are this function's and its caller's.
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][2:]
        if not frames or any(f.f_globals.get("__name__", "").startswith(_PACKAGE) for f in frames):
            raise
        raise InputError(cause_of(error)) from error


def warn_about(texts: Iterable[str]) -> None:
    """Show a script what a widget would show as warnings. Call it from the public function."""
    for text in texts:
        warnings.warn(text, stacklevel=3)


def listed(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: int, noun: str) -> str:
    """'1 row', '2 rows', '3 classes'."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def amount(weight: float) -> str:
    """A number of rows, which weights may have made fractional."""
    return f"{weight:,.1f}".removesuffix(".0")


def measurement(value: float) -> str:
    """Three digits or all the whole ones, with an exponent only for the tiny and the huge."""
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e12 else f"{value:z#.3g}"
