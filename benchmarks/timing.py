"""Timing a job, and finding its peak memory."""

import gc
import os
import platform
import statistics
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

ENOUGH_SECONDS = 3.0
MOST_RUNS = 7
MB = 1e6


@dataclass(frozen=True)
class Timing:
    seconds: float
    result: Any


def timed(
    job: Callable[..., Any],
    prepare: Callable[[], tuple[Any, ...]] = tuple,
    seconds: float = ENOUGH_SECONDS,
) -> Timing:
    """The median of up to seven runs. `prepare` makes fresh arguments, so no cache carries over."""
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) < seconds:
        arguments = prepare()
        gc.collect()
        start = time.perf_counter()
        result = job(*arguments)
        times.append(time.perf_counter() - start)
    return Timing(statistics.median(times), result)


def peak_megabytes(job: Callable[..., Any], *arguments: Any) -> float:
    """What Python and NumPy allocate in this process, in a run of its own: tracing is slow."""
    tracemalloc.start()
    try:
        job(*arguments)
        return tracemalloc.get_traced_memory()[1] / MB
    finally:
        tracemalloc.stop()


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def machine() -> str:
    packages = ", ".join(f"{name} {version(name)}" for name in ("Orange3", "scikit-learn", "numpy"))
    python = f"Python {platform.python_version()}"
    return f"{os.cpu_count()} cores, {platform.machine()}, {python}, {packages}"
