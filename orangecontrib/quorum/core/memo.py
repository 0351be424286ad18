"""Work that several callers need, done once."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

Result = TypeVar("Result")


class Memo:
    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        if key not in self._kept:
            self._kept[key] = work()
        return cast(Result, self._kept[key])
