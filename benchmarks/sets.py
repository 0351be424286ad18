"""The data sets that defaults are chosen on. Khan's test samples are not among them."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Continuize

from orangecontrib.quorum import load_dataset
from orangecontrib.quorum.core.arrays import Array

Arrays = tuple[Array, Array]

# The classification sets of Orange 3.20.1 that were measured and not generated, each once.
TABLES = [
    "adult_sample", "anneal", "audiology", "breast-cancer", "breast-cancer-wisconsin-cont",
    "brown-selected", "crx", "dermatology", "ecoli", "glass", "heart_disease", "horse-colic",
    "ionosphere", "iris", "lung-cancer", "lymphography", "post-operative", "primary-tumor",
    "promoters", "titanic", "vehicle", "voting", "wdbc", "wine", "zoo",
]  # fmt: skip
# They are named, so that a second copy of a study in the folder cannot count its patients twice.
EXPRESSION_FILES = [
    "brain-tumor", "chowdary", "dlbcl", "glioma", "golub-cohorts", "lung", "pomeroy",
    "subramanian", "toxicology",
]  # fmt: skip
# No default was chosen on these.
KEPT_ASIDE = {"dlbcl", "golub-cohorts", "pomeroy", *TABLES[2::3]}


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument(
        "--data", type=Path, help="a folder with the expression sets that doc/accuracy.md names"
    )
    return result


def as_arrays(table: Table) -> Arrays:
    if table.domain.has_discrete_attributes():
        table = Continuize()(table)
    return np.array(table.X, order="C"), np.unique(table.Y, return_inverse=True)[1]


def as_table(X: Array, y: Array) -> Table:
    columns = [ContinuousVariable(f"x{number}") for number in range(X.shape[1])]
    target = DiscreteVariable("class", [f"c{code}" for code in range(y.max() + 1)])
    return Table.from_numpy(Domain(columns, target), X, y)


def _tables(paths: Iterable[Path]) -> dict[str, Arrays]:
    tables = {path.name.partition(".")[0]: Table(str(path)) for path in paths}
    return {name: as_arrays(table[~np.isnan(table.Y)]) for name, table in tables.items()}


def expression_files(folder: Path | None) -> list[Path]:
    return [folder / f"{name}.tab.gz" for name in EXPRESSION_FILES] if folder else []


def expression_sets(folder: Path | None) -> dict[str, Arrays]:
    sets = {name: as_arrays(load_dataset(name)) for name in ("khan-train", "gds360")}
    return dict(sorted((sets | _tables(expression_files(folder))).items()))


def table_sets(folder: Path) -> dict[str, Arrays]:
    return _tables(folder / f"{name}.tab" for name in TABLES)


def print_row(*cells: object) -> None:
    """A row of a Markdown table, ready for the manual."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: object) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
