"""The marks of Predictions tables in formats 1 and 2, where each was an attribute of its own."""

from collections.abc import Mapping
from urllib.parse import unquote

_PREFIX = "quorum_"


def marks_in(attributes: Mapping[str, object]) -> dict[str, str]:
    return {
        key.removeprefix(_PREFIX): unquote(str(value).removeprefix("is:"))
        for key, value in attributes.items()
        if key.startswith(_PREFIX)
    }
