"""Numbers and dates that a new file spells in another way, in a column whose type is known."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial

from ..core.messages import InputError
from .names import means_no_value, parse_number

Reader = Callable[[str], float | None]
_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y")
_DAYS_WITH_NAMES = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")


def _number(text: str, decimal: str, thousands: str) -> float | None:
    text = unicodedata.normalize("NFKC", text).strip()
    marks = f"[{thousands} '\N{RIGHT SINGLE QUOTATION MARK}]"
    if re.search(marks, text):
        if not re.fullmatch(rf"\W?[1-9]\d{{0,2}}({marks}\d{{3}})+([{decimal}]\d*)?", text):
            return None
        text = re.sub(marks, "", text)
    return parse_number(text.replace(decimal, "."))


def _date(text: str, layout: str) -> float | None:
    words = " ".join(re.split(r"[\s/.,-]+|(?<=\d)T", text.strip()))
    try:
        clock = ("", " %H:%M", " %H:%M:%S")[words.count(":")]
        return datetime.strptime(words, layout + clock).replace(tzinfo=UTC).timestamp()
    except (ValueError, IndexError):
        return None


_NUMBERS: list[Reader] = [partial(_number, decimal=d, thousands=t) for d, t in (".,", ",.")]
_DATES: list[Reader] = [partial(_date, layout=each) for each in (*_DAYS, *_DAYS_WITH_NAMES)]


def read_cells(column: str, cells: Sequence[str], are_dates: bool) -> list[float | None]:
    """By the one spelling that reads the most of them. None stands for a cell that it cannot read.

    Raises if two spellings read them all, and differently.
    """
    texts = [cell for cell in cells if not means_no_value(cell)]
    readings = [list(map(reader, texts)) for reader in (_DATES if are_dates else _NUMBERS)]
    best, *others = sorted(readings, key=lambda values: values.count(None))
    for other in others:
        if None not in other and other != best:
            cell = next(t for t, a, b in zip(texts, best, other, strict=True) if a != b)
            doubt = "the day or the month comes first" if are_dates else "that is a decimal mark"
            cure = "dates as 2024-12-31" if are_dates else "numbers as 1234.5"
            raise InputError(
                f"'{column}' has cells such as '{cell}', and none of them shows whether {doubt}. "
                f"Save the file with {cure}."
            )
    found = dict(zip(texts, best, strict=True))
    return [found.get(cell, float("nan")) for cell in cells]
