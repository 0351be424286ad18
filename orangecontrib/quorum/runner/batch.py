"""`--audit`: each file gets a process of its own, so that none can affect, or stop, another."""

import json
import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from .confinement import prepare, set_environment
from .marks import FileMarks, exit_status, printable, write_table

MOST_SECONDS = 60
# Each process holds Orange and a student's data.
MOST_PROCESSES = 4


def audit_files(paths: list[Path], table: Path | None = None) -> int:
    """Prints the findings of these files and folders, and returns the exit status."""
    files = [file for path in paths for file in (_workflows_in(path) if path.is_dir() else [path])]
    marks: dict[Path, FileMarks] = {}
    with tempfile.TemporaryDirectory(prefix="quorum-", ignore_cleanup_errors=True) as scratch:
        set_environment(Path(scratch))
        audit = partial(_audit, _processes(), Path(scratch))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_PROCESSES)) as pool:
            for file, own in zip(files, pool.map(audit, files), strict=True):
                marks[file] = own
                print(*map(printable, (file, *own.lines)), sep="\n  ", flush=True)
    if not files:
        print("There are no .ows files there.")
    elif len(files) > 1 or files != paths:
        print()
        for file, own in marks.items():
            print(printable(f"{own.verdict:<11}  {file}  {own.summary}"))
    if table is not None:
        write_table(marks, table)
    return exit_status(marks.values())


def _workflows_in(folder: Path) -> list[Path]:
    """Without the twins that a Mac adds to an archive."""
    files = (path for path in folder.rglob("*") if path.suffix.lower() == ".ows")
    return sorted(path for path in files if not (path.name.startswith("._") or path.is_dir()))


def _processes() -> Any:
    """Where it is safe to fork, Orange is imported once and not for each file."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([f"{__package__}.saved_audit"])
    return context


def _audit(processes: Any, scratch: Path, file: Path) -> FileMarks:
    answers, sender = processes.Pipe(duplex=False)
    own = Path(tempfile.mkdtemp(dir=scratch))
    process = processes.Process(target=_in_its_process, args=(file, own, sender), daemon=True)
    process.start()
    sender.close()
    marks, deadline = None, time.monotonic() + MOST_SECONDS
    reason = "It crashed the process that ran it."
    with answers, suppress(EOFError):
        while answers.poll(max(0, deadline - time.monotonic())):
            marks = FileMarks(**json.loads(answers.recv_bytes()))
        reason = f"It was still running after {MOST_SECONDS} seconds."
    process.kill()
    process.join()
    return marks or FileMarks.failed(reason)


def _in_its_process(file: Path, scratch: Path, answers: Connection) -> None:
    silence = os.open(os.devnull, os.O_WRONLY)  # widgets print, and Qt warns
    for stream in (1, 2):
        os.dup2(silence, stream)
    prepare(scratch)
    from .saved_audit import audit_file

    audit_file(file, scratch, answers)
    answers.close()
