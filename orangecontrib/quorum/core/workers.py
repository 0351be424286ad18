"""Spreading folds and permutations over joblib's workers, with progress and cancel."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, effective_n_jobs

from .messages import InputError
from .progress import Cancelled, Progress, step_progress
from .threads import single_threaded_blas

Data = TypeVar("Data")
Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Data, Job, Progress], Result]

# Workers take seconds to import Orange, so shorter runs are faster without them.
WORTH_WORKERS_SECONDS = 6.0
# Sending a wide Table takes a tenth of a second, so each batch has to be worth it.
BATCH_SECONDS = 1.0
POLL_SECONDS = 0.05


def run_jobs(
    work: Work[Data, Job, Result],
    data: Data,
    jobs: Sequence[Job],
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[Result]:
    """`work(data, job, progress)` for each job, in order, whatever the number of workers.

    With `n_jobs=None`, joblib's configuration decides; where there is none, the jobs start here
    and move to all cores if they prove slow.
    """
    workers = effective_n_jobs(n_jobs)
    done, pace = 0, float("inf")
    while done < len(jobs) and (workers == 1 or done == 0):
        advance = step_progress(progress, done, len(jobs))
        advance(0)
        wall, busy = time.perf_counter(), time.process_time()
        with single_threaded_blas():
            result = work(data, jobs[done], advance)
        wall, busy = time.perf_counter() - wall, time.process_time() - busy
        yield result
        done, pace = done + 1, min(pace, wall)
        slow = done > 1 and pace * (len(jobs) - done) > WORTH_WORKERS_SECONDS
        if n_jobs is None and workers == 1 and slow and busy < 0.7 * cpu_count() * wall:
            workers = cpu_count()
    if done == len(jobs):
        return

    rest = jobs[done:]
    size = max(1, min(round(BATCH_SECONDS / pace), -(-len(rest) // workers)))
    failure = None
    with _stop_signal(lambda: progress(done / len(jobs))) as stop, _explaining_lost_workers():
        batches = (
            delayed(_run_batch)(work, data, rest[start : start + size], stop)
            for start in range(0, len(rest), size)
            if not stop.exists()
        )
        # Always drained: abandoning joblib's generator kills workers that other widgets share.
        for results, error in Parallel(workers, batch_size=1, return_as="generator")(batches):
            if failure is None:
                done, failure = done + len(results), error
                yield from results
            if error is not None:
                stop.touch()
    progress(done / len(jobs))
    if failure is not None:
        raise failure


@contextmanager
def _explaining_lost_workers() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Dask is optional, so its error is known by name.
        if not (isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"):
            raise
        raise InputError(
            "A worker process ended before its work was done. The usual cause is a lack of memory, "
            "or else a learner that crashed. Close other programs, or use fewer rows or columns. "
            "In a script, n_jobs=1 needs the least memory."
        ) from error


@contextmanager
def _stop_signal(poll: Callable[[], None]) -> Iterator[Path]:
    """A file that appears when `poll` raises, which workers in other processes can look for."""
    finished = threading.Event()
    with tempfile.TemporaryDirectory(prefix="quorum-") as folder:
        stop = Path(folder, "stop")

        def watch() -> None:
            try:
                while not finished.wait(POLL_SECONDS):
                    poll()
            except Cancelled:
                stop.touch()

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield stop
        finally:
            finished.set()
            watcher.join()


def _run_batch(
    work: Work[Any, Any, Any], data: Any, jobs: Sequence[Any], stop: Path
) -> tuple[list[Any], BaseException | None]:
    def check(_fraction: float) -> None:
        if stop.exists():
            raise Cancelled

    results = []
    try:
        with single_threaded_blas():
            for job in jobs:
                check(0)
                results.append(work(data, job, check))
    except (Cancelled, Exception) as error:
        return results, error
    return results, None
