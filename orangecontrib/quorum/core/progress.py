"""Progress callbacks. A callback stops the job by raising `Cancelled`."""

from collections.abc import Callable

Progress = Callable[[float], None]


class Cancelled(BaseException):
    """Not an `Exception`, so that no learner's error handling can swallow it."""


def silent(_fraction: float) -> None:
    """The callback of a job that nobody watches."""


def part_progress(progress: Progress, start: float, end: float) -> Progress:
    """The callback for the stretch of a job between these shares."""
    return lambda fraction: progress(start + fraction * (end - start))


def step_progress(progress: Progress, index: int, count: int) -> Progress:
    """The callback for one of `count` equal steps."""
    return part_progress(progress, index / count, (index + 1) / count)
