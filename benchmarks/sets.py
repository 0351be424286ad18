"""The data sets that defaults are chosen on. Khan's test samples are not among them."""

import argparse
from pathlib import Path

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Continuize
from sklearn import datasets

from orangecontrib.quorum import load_dataset
from orangecontrib.quorum.core.arrays import Array

Arrays = tuple[Array, Array]


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument(
        "--data", type=Path, help="a folder of further .tab.gz sets; doc/methods.md names ours"
    )
    return result


def as_arrays(table: Table) -> Arrays:
    if table.domain.has_discrete_attributes():
        table = Continuize()(table)
    return np.array(table.X, order="C"), table.Y.astype(int)


def as_table(X: Array, y: Array) -> Table:
    columns = [ContinuousVariable(f"x{number}") for number in range(X.shape[1])]
    target = DiscreteVariable("class", [f"c{code}" for code in range(y.max() + 1)])
    return Table.from_numpy(Domain(columns, target), X, y)


def development_sets(folder: Path | None) -> dict[str, Arrays]:
    sets = {name: as_arrays(load_dataset(name)) for name in ("khan-train", "gds360", "yeast")}
    for path in sorted(folder.glob("*.tab.gz")) if folder else ():
        sets[path.name.removesuffix(".tab.gz")] = as_arrays(Table(str(path)))
    for name in ("iris", "zoo", "heart_disease", "titanic"):
        sets[name] = as_arrays(Table(name))
    return sets | {
        "wine": datasets.load_wine(return_X_y=True),
        "wdbc": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "moons": datasets.make_moons(300, noise=0.25, random_state=0),
        "shells": datasets.make_gaussian_quantiles(n_samples=500, n_features=4, random_state=0),
        "clusters": datasets.make_classification(
            1000, 20, n_informative=8, n_classes=3, n_clusters_per_class=3, random_state=0
        ),
    }


def print_row(*cells: object) -> None:
    """A row of a Markdown table, ready for the manual."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: object) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
