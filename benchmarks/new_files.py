"""How often a slip in a new file is caught, and how often an ordinary row is refused for one.

Each table trains on two thirds of its rows. In the rest, one column at a time is put in other
units, in all the rows or in some, or one of a row's values is typed 100 times too large.
"""

import argparse
import warnings
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from Orange.classification import LogisticRegressionLearner, RandomForestLearner
from Orange.data import Table
from Orange.preprocess import Normalize

from orangecontrib.quorum import CommitteeLearner, PreprocessInCV, SelectFeatures, load_dataset
from orangecontrib.quorum.data.tables import with_parts
from orangecontrib.quorum.predictions.decision import Refusal
from orangecontrib.quorum.predictions.model import VotingModel
from orangecontrib.quorum.studies.classification import run_classification

from .real_tables import independent_tables
from .sets import as_table, expression_sets, print_header, print_row

FACTORS = (1 / 2.54, 2.2, 1 / 10, 18)
MOST_COLUMNS_TRIED, MOST_NEW_ROWS, SHARE_OF_CALLS_THAT_MATTERS = 8, 300, 0.15


def scaled(table: Table, cells: tuple[object, int], factor: float) -> Table:
    matrix = np.array(table.X)
    matrix[cells] *= factor  # type: ignore[index]
    return with_parts(table, X=matrix)


def counts(model: VotingModel, new: Table, random: np.random.Generator) -> Counter[str]:
    clean, found = run_classification(model, new), Counter[str]()
    calls, vetoes = clean.predictions.votes.forced_calls, clean.predictions.votes.vetoes
    found.update(files=1, alarms=bool(clean.shift), rows=len(new))
    found["refused"] = int((vetoes == Refusal.IMPOSSIBLE_VALUE).sum())
    numeric = [new.domain.index(each) for each in model.domain.attributes if each.is_continuous]
    for column in random.permutation(numeric)[:MOST_COLUMNS_TRIED]:
        for factor, (kind, every) in product(FACTORS, (("units", 1), ("some", 3))):
            result = run_classification(model, scaled(new, (slice(0, None, every), column), factor))
            if (
                result.predictions.votes.forced_calls != calls
            ).mean() > SHARE_OF_CALLS_THAT_MATTERS:
                is_told = any(each.topic in ("shift", "impossible") for each in result.findings)
                found.update({kind: 1, f"{kind} noticed": is_told})
        rows = random.permutation(len(new))[: max(1, len(new) // 30)]
        result = run_classification(model, scaled(new, (rows, column), 100))
        votes = result.predictions.votes
        changed = votes.forced_calls != calls
        caught = (votes.vetoes[changed] != Refusal.NONE) | result.too_shifted
        found.update(typed=int(changed.sum()), caught=int(caught.sum()))
    return found


def measure(title: str, tables: dict[str, Table], seed: int, front: list[object]) -> None:
    total, random = Counter[str](), np.random.default_rng(seed)
    for table in tables.values():
        order, cut = random.permutation(len(table)), 2 * len(table) // 3
        for learner in (
            CommitteeLearner(groups=False, order=False),
            PreprocessInCV(LogisticRegressionLearner(), Normalize()),
            RandomForestLearner(30, random_state=0),
        ):
            model = PreprocessInCV(learner, front)(table[order[:cut]])
            total.update(counts(model, table[order[cut:][:MOST_NEW_ROWS]], random))
    pairs = [(f"{kind} noticed", kind) for kind in ("units", "some")]
    pairs += [("caught", "typed"), ("refused", "rows"), ("alarms", "files")]
    print_row(title, *(f"{total[a] / max(1, total[b]):.1%} of {total[b]:,}" for a, b in pairs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tables", type=Path, help="a folder as benchmarks/real_tables.py reads it"
    )
    parser.add_argument("--data", type=Path, help="a folder of expression sets")
    parser.add_argument("--seed", type=int, default=102)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print_header(
        "Tables", "Other units noticed", "The same, in a third of the rows", "Typing slips refused",
        "Ordinary rows refused", "Ordinary files warned of",
    )  # fmt: skip
    real = {"iris": Table("iris"), "flchain": load_dataset("flchain-development")}
    real |= independent_tables(arguments.tables) if arguments.tables else {}
    measure(f"{len(real)} tables", real, arguments.seed, [])
    wide = {name: as_table(*arrays) for name, arrays in expression_sets(arguments.data).items()}
    measure(f"{len(wide)} expression sets", wide, arguments.seed, [])
    measure("The same, on 10 genes", wide, arguments.seed, [SelectFeatures(10)])
