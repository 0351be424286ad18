"""The one loop over folds. It knows nothing of Tables or classes, so any target can use it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from ..core.progress import Progress, silent
from ..core.workers import run_jobs
from .folds import Folds, Split

Data = TypeVar("Data")
Candidate = TypeVar("Candidate")
Result = TypeVar("Result")


def run_folds(
    work: Callable[[Candidate, Data, list[Split], Progress], list[Result]],
    candidates: Sequence[Candidate],
    data: Data,
    repeats: Sequence[Folds],
    *,
    at_once: int = 1,
    n_jobs: int | None = 1,
    progress: Progress = silent,
) -> Iterator[list[Result]]:
    """A list of the folds' results for each candidate, repeat by repeat.

    `work` gets up to `at_once` folds at a time, and gives a result for each.
    """
    jobs = [
        (candidate, repeat, range(len(folds))[start : start + at_once])
        for candidate in range(len(candidates))
        for repeat, folds in enumerate(repeats)
        for start in range(0, len(folds), at_once)
    ]
    results = run_jobs(partial(_run_job, work, candidates, repeats), data, jobs, n_jobs, progress)
    finished: list[Result] = []
    for (_, repeat, _), result in zip(jobs, results, strict=True):
        finished += result
        if len(finished) == len(repeats[repeat]):
            yield finished
            finished = []


def _run_job(
    work: Callable[[Candidate, Data, list[Split], Progress], list[Result]],
    candidates: Sequence[Candidate],
    repeats: Sequence[Folds],
    data: Data,
    job: tuple[int, int, range],
    progress: Progress,
) -> list[Result]:
    candidate, repeat, folds = job
    return work(candidates[candidate], data, list(map(repeats[repeat].split, folds)), progress)
