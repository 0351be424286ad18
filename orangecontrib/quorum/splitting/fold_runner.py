"""The one loop over folds. It knows nothing of Tables or classes, so any target can use it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from ..core.messages import naming_failure
from ..core.progress import Progress, silent
from ..core.workers import run_jobs
from .folds import Folds, Split

Data = TypeVar("Data")
Candidate = TypeVar("Candidate")
Result = TypeVar("Result")
FoldWork = Callable[[Candidate, Data, Split, Progress], Result]


def run_folds(
    work: FoldWork[Candidate, Data, Result],
    candidates: Sequence[Candidate],
    data: Data,
    repeats: Sequence[Folds],
    n_jobs: int | None = 1,
    progress: Progress = silent,
) -> Iterator[list[Result]]:
    """`work` on every fold: a list of the folds' results for each candidate, repeat by repeat."""
    jobs = [
        (candidate, repeat, fold)
        for candidate in range(len(candidates))
        for repeat, folds in enumerate(repeats)
        for fold in range(len(folds))
    ]
    results = run_jobs(partial(_run_fold, work, candidates, repeats), data, jobs, n_jobs, progress)
    finished: list[Result] = []
    for (_, repeat, _), result in zip(jobs, results, strict=True):
        finished.append(result)
        if len(finished) == len(repeats[repeat]):
            yield finished
            finished = []


def _run_fold(
    work: FoldWork[Candidate, Data, Result],
    candidates: Sequence[Candidate],
    repeats: Sequence[Folds],
    data: Data,
    job: tuple[int, int, int],
    progress: Progress,
) -> Result:
    candidate, repeat, fold = job
    with naming_failure(f"Fold {fold + 1}"):
        return work(candidates[candidate], data, repeats[repeat].split(fold), progress)
