"""From a fresh clone to a running add-on. Needs Python 3.11 or later, and nothing else.

python tools/dev.py run [LESSON] [--save DIR]    open a lesson in Orange
python tools/dev.py test [--qt5] [PYTEST OPTIONS]
python tools/dev.py lint                         ruff and mypy
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
QT6 = ["-e", ".[app,dev]"]
QT5 = ["-e", ".[dev]", "PyQt5", "PyQtWebEngine", "scikit-learn<1.10"]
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


def environment(name: str, requirements: list[str]) -> Path:
    """A virtual environment in the clone, installed anew when the requirements change."""
    folder = ROOT / name
    stamp = folder / "installed.txt"
    wanted = hashlib.sha256((ROOT / "setup.py").read_bytes() + repr(requirements).encode())
    if not python_in(folder).exists():
        venv.create(folder, with_pip=True)
    if not stamp.exists() or stamp.read_text() != wanted.hexdigest():
        call(python_in(folder), "-m", "pip", "install", "--quiet", *requirements)
        stamp.write_text(wanted.hexdigest())
    return python_in(folder)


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
    python = environment(".venv-qt5", QT5) if "--qt5" in options else environment(".venv", QT6)
    options = tuple(option for option in options if option != "--qt5")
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
