"""Threads for large array work.

The matrix products here are thin, so BLAS's own threads gain little, and their number changes the
rounding. NumPy also waits for them with the interpreter lock held if the product is small, which
freezes the windows. BLAS is therefore held to one thread, and whole jobs are spread instead.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from multiprocessing import parent_process
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")

# Each thread holds a copy of its member's rows, so more of them would break the memory budget.
MAX_THREADS = 4

_controller = cache(ThreadpoolController)
_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit is the whole process's, so the first caller sets it and the last one lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@cache
def thread_count() -> int:
    # A worker process has siblings on the other cores.
    return 1 if parent_process() else min(cpu_count(), MAX_THREADS)


def thread_map(function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    with single_threaded_blas():
        if len(jobs) <= 1 or thread_count() == 1:
            return [function(job) for job in jobs]
        with ThreadPoolExecutor(thread_count()) as pool:
            return list(pool.map(function, jobs))
