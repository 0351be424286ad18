"""Packaging. Tool settings are in pyproject.toml."""

import runpy
from pathlib import Path

from setuptools import find_namespace_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent
PACKAGE = "orangecontrib.quorum"


class BuildWithManual(build_py):
    """F1 needs HTML, and the manual's one source is Markdown."""

    def run(self) -> None:
        super().run()
        doc = (
            ROOT / "doc" if self.editable_mode else Path(self.build_lib, *PACKAGE.split("."), "doc")
        )
        runpy.run_path(str(ROOT / "tools" / "make_html.py"))["render"](ROOT / "doc", doc / "html")


setup(
    name="Orange3-Quorum",
    version="0.3.0",
    description="Classifiers that may answer Unknown, and evaluation that does not fool its user.",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    author="The Orange3-Quorum developers",
    license="GPL-3.0-or-later",
    # Orange's add-on dialog finds add-ons by the first keyword.
    keywords=["orange3 add-on", "neural networks", "reject option", "overfitting", "data leakage"],
    classifiers=[
        "Development Status :: 4 - Beta",
        "Environment :: Plugins",
        "Intended Audience :: Education",
        "Intended Audience :: Science/Research",
        "Operating System :: OS Independent",
        "Programming Language :: Python :: 3",
        "Topic :: Scientific/Engineering :: Artificial Intelligence",
    ],
    # An add-on runs in Orange's own Python, and the installers bring one as old as this.
    python_requires=">=3.11",
    packages=[
        *find_namespace_packages(include=[PACKAGE, f"{PACKAGE}.*"], exclude=["*.__pycache__"]),
        f"{PACKAGE}.doc",
        f"{PACKAGE}.tutorials",
    ],
    package_dir={
        PACKAGE: "orangecontrib/quorum",
        f"{PACKAGE}.doc": "doc",
        f"{PACKAGE}.tutorials": "tutorials",
    },
    package_data={"": ["*.npz", "*.csv.gz", "*.ows", "*.svg"]},
    install_requires=[
        line
        for line in (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
        if not line.startswith("#")
    ],
    extras_require={
        "app": ["PyQt6", "PyQt6-WebEngine"],
        "dask": ["dask[distributed]"],
        "dev": [
            "build",
            "dask[distributed]",
            "mapie",
            "markdown",
            "mypy",
            "pytest",
            "pytest-xdist",
            "ruff",
        ],
    },
    entry_points={
        "orange3.addon": [f"quorum = {PACKAGE}"],
        "orange.widgets": [f"Quorum = {PACKAGE}.widgets"],
        "orange.widgets.tutorials": [f"quorum = {PACKAGE}.tutorials"],
        "orange.canvas.help": [f"html-index = {PACKAGE}.doc:HELP_INDEX"],
    },
    cmdclass={"build_py": BuildWithManual},
)
