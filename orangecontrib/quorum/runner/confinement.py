"""Keeping a process that runs someone's workflow from writing files or reaching the network.

It stops whatever goes through Python. It is no sandbox against code that is written to escape.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_NEVER = (
    *("socket.connect", "socket.bind", "socket.getaddrinfo", "socket.gethostby", "socket.send"),
    *("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile"),
)
# These name one path, or two, and then the folders that relative ones start from.
_CHANGING = {
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir", "os.truncate", "sqlite3.connect"), 1),
    **dict.fromkeys(("shutil.rmtree", "os.chmod"), 1),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 2),
}


def prepare(folder: Path, language: str = "English") -> None:
    """For a process that will be confined to the folder."""
    set_environment(folder, language)
    tempfile.tempdir = str(folder)


def set_environment(folder: Path, language: str = "English") -> None:
    """Call before Orange is imported: its settings, caches and workers go by the environment."""
    homes = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "MPLCONFIGDIR")
    os.environ.update(dict.fromkeys(homes, str(folder)))
    os.environ.update(
        QT_QPA_PLATFORM="offscreen", LOKY_MAX_CPU_COUNT="1", JOBLIB_MULTIPROCESSING="0"
    )
    sys.dont_write_bytecode = True
    (settings := folder / "biolab.si").mkdir(exist_ok=True)
    (settings / "Orange.ini").write_text(f"[application]\nlanguage={language}\n", "utf-8")


def confine(folder: Path) -> None:
    """For the rest of the process, only `folder` can be written to."""
    folder = folder.resolve()

    def is_outside(path: Any) -> bool:
        if isinstance(path, int) or os.fsdecode(path) in (os.devnull, ":memory:"):
            return False
        return not Path(os.fsdecode(path)).resolve().is_relative_to(folder)

    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        paths = arguments[: _CHANGING.get(event, 0)]
        if event == "open" and arguments[2] & _WRITING:
            paths = arguments[:1]
        elif event in ("os.remove", "os.rmdir") and arguments[1] != -1:
            return  # a part of a tree whose removal was allowed
        if event.startswith(_NEVER) or any(map(is_outside, paths)):
            raise PermissionError("A workflow that is being checked cannot save or fetch anything.")

    sys.addaudithook(guard)


def limit_memory() -> None:
    """To half the machine's, where the system allows that, so that one workflow cannot fill it."""
    if sys.platform == "linux":
        import resource

        half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (half if hard < 0 else min(half, hard), hard))


def forbid_pickles() -> None:
    """For the rest of the process. A pickle can run code only by naming it."""

    def guard(event: str, _arguments: tuple[Any, ...]) -> None:
        if event == "pickle.find_class":
            raise PermissionError("A workflow that is being checked cannot load pickled files.")

    sys.addaudithook(guard)
