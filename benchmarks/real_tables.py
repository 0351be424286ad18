"""What Automatic finds in real tables, read as a user reads them, with only the target set.

The folder holds the tables and `truth.csv`, with the columns file, target, target_is (class or
number), rows_are (grouped, in time order or independent) and column.
"""

import argparse
import csv
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.quorum.data.labels import read_labels
from orangecontrib.quorum.splitting.choices import SplitChoices
from orangecontrib.quorum.splitting.descriptors import Descriptor
from orangecontrib.quorum.splitting.planned import PlannedData, plan_data
from orangecontrib.quorum.splitting.units import count_units, merge_units

from .sets import print_header, print_row

Truth = dict[str, str]


def read(folder: Path, truth: Truth) -> Table:
    """A number is cut at its median, to make a class."""
    table = Table(str(folder / truth["file"]))
    column = table.domain[truth["target"]]
    if truth["target_is"] == "number":
        values = table.get_column(column)
        names, codes = (
            ["low", "high"],
            np.where(np.isnan(values), -1, values > np.nanmedian(values)),
        )
    else:
        labels = read_labels(table, column)
        names, codes = list(labels.names), labels.codes
    features = [each for each in table.domain.variables if each is not column]
    metas = [each for each in table.domain.metas if each is not column]
    rest = table.transform(Domain(features, None, metas))
    domain = Domain(features, DiscreteVariable(column.name, names), metas)
    return Table.from_numpy(domain, rest.X, np.where(codes < 0, np.nan, codes), rest.metas)


def read_with_number(folder: Path, truth: Truth) -> Table:
    table = Table(str(folder / truth["file"]))
    column = table.domain[truth["target"]]
    features = [each for each in table.domain.variables if each is not column]
    return table.transform(Domain(features, column, table.domain.metas))


def independent_tables(folder: Path) -> dict[str, Table]:
    """Those whose rows may be split at random, without the rows of unknown class."""
    with (folder / "truth.csv").open(encoding="utf-8") as file:
        truths = [each for each in csv.DictReader(file) if each["rows_are"] == "independent"]
    tables = {truth["file"].removesuffix(".csv.gz"): read(folder, truth) for truth in truths}
    return {name: table[~np.isnan(table.Y)] for name, table in tables.items()}


def disguised(table: Table, name: str) -> Table:
    """With the rows shuffled, and the column called 'v'."""
    features, metas = (
        [each.copy(name="v") if each.name == name else each for each in columns]
        for columns in (table.domain.attributes, table.domain.metas)
    )
    domain = Domain(features, table.domain.class_var, metas)
    renamed = Table.from_numpy(domain, table.X, table.Y, table.metas)
    return renamed[np.random.default_rng(0).permutation(len(table))]


def keeps_whole(planned: PlannedData, name: str) -> bool:
    units, subjects = planned.plan.units, Descriptor.named(planned.samples, name, "group").groups
    return count_units(merge_units(units, subjects)) == count_units(units)


def print_line(title: str, truths: list[Truth], is_right: Callable[[Truth], bool]) -> None:
    wrong = [truth["file"].partition(".")[0] for truth in truths if not is_right(truth)]
    print_row(title, f"{len(truths) - len(wrong)} of {len(truths)}", ", ".join(wrong) or "–")


def run(folder: Path) -> None:
    with (folder / "truth.csv").open(encoding="utf-8") as stream:
        truths = list(csv.DictReader(stream))
    grouped, in_time, independent = (
        [truth for truth in truths if truth["rows_are"] == kind]
        for kind in ("grouped", "in time order", "independent")
    )

    def plan(truth: Truth) -> PlannedData:
        return plan_data(read(folder, truth), SplitChoices())

    def is_whole_in_disguise(truth: Truth) -> bool:
        table = disguised(read(folder, truth), truth["column"])
        return keeps_whole(plan_data(table, SplitChoices()), "v")

    def follows_time(truth: Truth) -> bool:
        order = plan(truth).order
        return order is not None and truth["column"] in (order, "")

    def is_left_alone(truth: Truth) -> bool:
        planned = plan(truth)
        return not (planned.groups or planned.order)

    def is_split_alike(truth: Truth) -> bool:
        plans = plan(truth), plan_data(read_with_number(folder, truth), SplitChoices())
        return len({(each.groups, each.order) for each in plans}) == 1

    print_header("Real tables", "Right", "Wrong")
    print_line("Subjects kept whole", grouped, lambda t: keeps_whole(plan(t), t["column"]))
    print_line("The same, with rows shuffled and the column renamed", grouped, is_whole_in_disguise)
    print_line("Time followed", in_time, follows_time)
    print_line("Independent rows get no groups and no order", independent, is_left_alone)
    numbers = [truth for truth in truths if truth["target_is"] == "number"]
    print_line("A numeric target gets the split of its two halves", numbers, is_split_alike)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    run(options.parse_args().folder)
