"""Matching names as people type them."""

import re
import unicodedata
from collections.abc import Sequence

# The answer "Unknown", and a truth that is not known: as a class code, and as users see it.
UNKNOWN, UNKNOWN_NAME = -1, "Unknown"
ABSENT = -1
AMBIGUOUS = -2

_UNKNOWN_KEYS = {"unknown", "n/a", "#n/a", "nan", "?", ""}
# A class may be called "none", but a measurement cannot.
_NO_VALUE_KEYS = {"na", "null", "none", "n.a.", "-", "."}
_WHOLE_NUMBER = re.compile(r"-?\d+\.0+")


def name_key(name: str) -> str:
    """Equal for names that differ in letter case, outer spaces, accent coding or a final '.0'."""
    key = name.strip().casefold()
    if not key.isascii():
        return unicodedata.normalize("NFKC", key)
    return key.partition(".")[0] if key.endswith("0") and _WHOLE_NUMBER.fullmatch(key) else key


def means_unknown(name: str) -> bool:
    return name_key(name) in _UNKNOWN_KEYS


def means_no_value(text: str) -> bool:
    return means_unknown(text) or name_key(text) in _NO_VALUE_KEYS


def match_names(wanted: Sequence[str], available: Sequence[str]) -> list[int]:
    """For each wanted name its place among the available, or ABSENT, or AMBIGUOUS."""
    exact = {name: place for place, name in enumerate(available)}
    if all(name in exact for name in wanted):
        return [exact[name] for name in wanted]
    loose: dict[str, int] = {}
    for place, name in enumerate(available):
        key = name_key(name)
        loose[key] = AMBIGUOUS if key in loose else place
    return [exact[name] if name in exact else loose.get(name_key(name), ABSENT) for name in wanted]


def parse_number(text: str) -> float | None:
    """The number in a cell, NaN for an empty or unknown one, and None for any other text."""
    if means_no_value(text):
        return float("nan")
    try:
        return float(unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
