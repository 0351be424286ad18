"""From a fresh clone to a running add-on. Needs Python 3.14, and for --oldest 3.11.

python tools/dev.py run [LESSON] [--save DIR]    open a lesson in Orange
python tools/dev.py test [--oldest] [PYTEST OPTIONS]
python tools/dev.py lint                         ruff and mypy
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REQUIREMENTS = (ROOT / "requirements.txt").read_text(encoding="utf-8")
# An Orange like that of the official installers, with Python and every package at our lower bound.
OLDEST_PYTHON = "3.11"
OLDEST_ORANGE = [
    *(f"{name}=={low}" for name, low in re.findall(r"^([\w-]+)>=([\d.]+)", REQUIREMENTS, re.M)),
    *("PyQt5", "PyQtWebEngine", "dask[distributed]", "pytest", "pytest-xdist"),
]
# What Qt's wheels expect of a Debian or Ubuntu system. A desktop has nearly all of them.
DEBIAN_PACKAGES = [
    "fonts-dejavu-core", "libdbus-1-3", "libegl1", "libfontconfig1", "libgbm1", "libgl1",
    "libglib2.0-0", "libnss3", "libxcb-cursor0", "libxcb-icccm4", "libxcb-keysyms1",
    "libxcb-shape0", "libxcb-xinerama0", "libxcomposite1", "libxdamage1", "libxi6",
    "libxkbcommon-x11-0", "libxkbfile1", "libxrandr2", "libxtst6", "libasound2-plugins",
]  # fmt: skip


def call(*command: str | Path) -> None:
    if code := subprocess.call(command, cwd=ROOT):
        sys.exit(code)


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def environment(name: str, base_python: str, ours: str, beforehand: list[str]) -> Path:
    """A virtual environment in the clone, installed anew when the requirements change.

    Installing the add-on must leave the packages that were there `beforehand` as they are.
    """
    folder, python = ROOT / name, python_in(ROOT / name)
    stamp = folder / "installed.txt"
    setup = (ROOT / "setup.py").read_text(encoding="utf-8")
    recipe = repr([setup, REQUIREMENTS, beforehand, base_python])
    wanted = hashlib.sha256(recipe.encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return python
    call(base_python, "-m", "venv", "--clear", folder)
    install = (python, "-m", "pip", "install", "--quiet")
    if beforehand:
        call(*install, *beforehand)
    before = _packages(python)
    call(*install, "-e", ours)
    if beforehand and (changed := before ^ _packages(python)):
        sys.exit(f"Installing the add-on changed other packages: {sorted(changed)}")
    stamp.write_text(wanted)
    return python


def _packages(python: Path) -> set[str]:
    listing = [str(python), "-m", "pip", "list", "--format=freeze", "--exclude", "Orange3-Quorum"]
    return set(subprocess.check_output(listing, text=True).split())


def provide_qt_libraries() -> None:
    """As root, as in a container, install what is missing. Anyone else is told the command."""
    if not shutil.which("apt-get"):
        return
    plan = ["apt-get", "install", "--simulate", "--no-upgrade", *DEBIAN_PACKAGES]
    simulated = subprocess.run(plan, capture_output=True, text=True, check=False)
    if simulated.returncode == 0 and "\nInst " not in simulated.stdout:
        return
    install = ["apt-get", "install", "-qq", "--no-install-recommends", *DEBIAN_PACKAGES]
    if os.geteuid() == 0:
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        call("apt-get", "update", "-qq")
        call(*install)
    else:
        print("If Qt does not start, run: sudo", *install, file=sys.stderr)


def main(task: str = "", *options: str) -> None:
    if task not in ("run", "test", "lint"):
        sys.exit(__doc__)
    if "--oldest" in options:
        os.environ["PYENV_VERSION"] = OLDEST_PYTHON  # or pyenv would obey .python-version
        if not shutil.which(oldest := f"python{OLDEST_PYTHON}"):
            sys.exit(f"--oldest needs {oldest} on the PATH.")
        python = environment(".venv-oldest", oldest, ".", OLDEST_ORANGE)
    else:
        python = environment(".venv", os.path.realpath(sys.executable), ".[app,dev]", [])
    options = tuple(option for option in options if option != "--oldest")
    if task == "lint":
        call(python, "-m", "ruff", "check")
        call(python, "-m", "ruff", "format", "--check")
        call(python, "-m", "mypy")
        return
    provide_qt_libraries()
    if task == "test":
        call(python, "-m", "pytest", "-q", "-n", "2", *options)
    else:
        sys.exit(subprocess.call([python, "-m", "orangecontrib.quorum", *options]))


if __name__ == "__main__":
    main(*sys.argv[1:])
