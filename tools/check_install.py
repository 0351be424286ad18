"""Install the add-on as users do, outside the checkout, and try it there.

`python -m tools.check_install` needs the network. It installs a wheel built from the sdist beside
Orange3-Educational, and then the committed tree from its git URL.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from .dev import ROOT, python_in

TESTS = ROOT / "tests" / "test_installed.py"


def main(scratch: Path) -> None:
    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=scratch, check=True)

    venv.create(scratch / "env", with_pip=True)
    python = python_in(scratch / "env")
    pip = (python, "-m", "pip", "--quiet")
    test = (python, "-m", "pytest", "-q", "--disable-warnings", TESTS.name)
    (scratch / TESTS.name).write_bytes(TESTS.read_bytes())

    run(sys.executable, "-m", "build", "--quiet", "--outdir", scratch, ROOT)
    (wheel,) = scratch.glob("*.whl")
    run(*pip, "install", f"{wheel}[app]", "Orange3-Educational", "pytest")
    run(*test)
    run(*pip, "uninstall", "--yes", "Orange3-Quorum")
    run(*pip, "install", f"git+{ROOT.as_uri()}")
    run(*test)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
