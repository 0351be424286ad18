"""Keeping a process that runs someone's workflow from writing files or reaching the network.

It stops whatever goes through Python. It is no sandbox against code that is written to escape.
"""

import os
import sys
import tempfile
from collections.abc import Container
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


def prepare(folder: Path) -> None:
    """Call before Orange is imported: its settings, caches and workers go by the environment."""
    homes = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "MPLCONFIGDIR")
    os.environ.update(dict.fromkeys(homes, str(folder)))
    os.environ.update(
        QT_QPA_PLATFORM="offscreen", LOKY_MAX_CPU_COUNT="1", JOBLIB_MULTIPROCESSING="0"
    )
    tempfile.tempdir, sys.dont_write_bytecode = str(folder), True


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


def forbid_pickles(but: Container[str] = ()) -> None:
    """For the rest of the process. A pickle can run code only by naming it, as "module:name"."""

    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "pickle.find_class" and ":".join(arguments) not in but:
            raise PermissionError("A workflow that is being checked cannot load pickled files.")

    sys.addaudithook(guard)
