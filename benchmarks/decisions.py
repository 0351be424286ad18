"""Thresholds, the error target and balancing on rare outcomes, always judged on new rows.

Real sets are halved at random for each seed. With --tables, those of a folder as
benchmarks/real_tables.py reads it join in, if they have a class of 5% to 20%.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from Orange.base import Learner
from Orange.classification import LogisticRegressionLearner, RandomForestLearner
from Orange.data import Table
from Orange.preprocess import Continuize, Impute, Normalize
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV, train_test_split

from orangecontrib.quorum import (
    BalanceClasses,
    CommitteeLearner,
    PreprocessInCV,
    ThresholdInCV,
    classify,
    load_dataset,
)
from orangecontrib.quorum.core.arrays import Array
from orangecontrib.quorum.scores.conformal import lower_bound

from .real_tables import independent_tables
from .sets import as_table, print_header, print_row

COST, SENSITIVITY, MAX_ERROR, TREES = 10, 0.9, 0.05, 100
Pair = tuple[Table, Table]
Pairs = dict[str, list[Pair]]
LEARNERS: dict[str, Callable[[], Learner]] = {
    "committee": lambda: CommitteeLearner(groups=False, order=False),
    "logistic": LogisticRegressionLearner,
    "forest": lambda: RandomForestLearner(TREES, random_state=0),
}
PEERS = {
    "logistic": LogisticRegression(),
    "forest": RandomForestClassifier(TREES, random_state=0),
}


def simulated(rows: int, bend: float, seed: int) -> Pair:
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows + 10_000, 8))
    scores = X[:, :3] @ [1, 0.7, 0.5] + bend * (X[:, 3] * X[:, 4] + np.abs(X[:, 5]) - 1) - 3.4
    table = as_table(X, (random.random(len(X)) < expit(scores)).astype(int))
    return table[:rows], table[rows:]


def halved(table: Table, seed: int) -> Pair:
    """As plain numbers, prepared on the training half, with the rarer class as 1."""
    y = (np.bincount(table.Y.astype(int)).argmin() == table.Y).astype(int)
    own, new = train_test_split(np.arange(len(y)), test_size=0.5, stratify=y, random_state=seed)
    domain = Normalize()(Continuize()(Impute()(table[own]))).domain
    plain = as_table(np.array(table.transform(domain).X), y)
    return plain[own], plain[new]


def all_pairs(folder: Path | None, seeds: range) -> Pairs:
    real = {"flchain": load_dataset("flchain-development")}
    for name, table in (independent_tables(folder) if folder else {}).items():
        sizes = np.bincount(table.Y.astype(int))
        if len(sizes) == 2 and 0.05 <= sizes.min() / len(table) <= 0.2 and sizes.min() >= 80:
            real[name] = table
    return {name: [halved(table, seed) for seed in seeds] for name, table in real.items()} | {
        f"simulated, {rows:,} rows, {shape}": [simulated(rows, bend, seed) for seed in seeds]
        for rows, bend, shape in ((600, 0, "straight"), (3000, 0, "straight"), (3000, 1, "bent"))
    }


def calls_of(learner: Learner, pair: Pair) -> Array:
    """0, 1, or 2 for Unknown."""
    return np.asarray(classify(learner(pair[0]), pair[1]).get_column("Prediction"))


def at_threshold(learner: str, **aim: float) -> Learner:
    return ThresholdInCV(LEARNERS[learner](), groups=False, order=False, **aim)


def sensitivities(pairs: Pairs) -> None:
    print_header(f"Sensitivity, asked for {SENSITIVITY:.0%}", *LEARNERS)
    for name, own in pairs.items():
        caught = [
            [calls_of(at_threshold(learner, sensitivity=SENSITIVITY), pair) for pair in own]
            for learner in LEARNERS
        ]
        shares = (
            np.mean(
                [(calls[new.Y == 1] == 1).mean() for calls, (_, new) in zip(c, own, strict=True)]
            )
            for c in caught
        )
        print_row(name, *(f"{share:.1%}" for share in shares))


def cost_of(truth: Array, calls: Array) -> float:
    return float(np.mean(np.where(truth == 1, COST, 1) * (calls != truth)))


def costs(pairs: Pairs) -> None:
    print_header("Cost for 1,000, and time", "Learner", "Ours", "scikit-learn", "Times as fast")
    scorer = make_scorer(cost_of, greater_is_better=False)
    for name, own in pairs.items():
        for learner, peer in PEERS.items():
            figures = []
            for training, new in own:
                start = time.perf_counter()
                ours = at_threshold(learner, cost=COST)(training)
                middle = time.perf_counter()
                theirs = TunedThresholdClassifierCV(peer, scoring=scorer).fit(
                    training.X, training.Y
                )
                times = middle - start, time.perf_counter() - middle
                figures.append(
                    [cost_of(new.Y, ours(new)), cost_of(new.Y, theirs.predict(new.X)), *times]
                )
            a, b, our_time, their_time = np.mean(figures, axis=0)
            print_row(
                name, learner, f"{1000 * a:.0f}", f"{1000 * b:.0f}", f"{their_time / our_time:.1f}"
            )


def conformal_calls(peer: str, pair: Pair) -> Array:
    """Class-wise sets from a third of the rows. A set of one class is a call."""
    training, new = pair
    X, own, y, truth = train_test_split(
        training.X, training.Y, test_size=1 / 3, stratify=training.Y, random_state=0
    )
    model, floors = PEERS[peer].fit(X, y), []
    for code in (0, 1):
        risks = model.predict_proba(own[truth == code])[:, code]
        floors.append(lower_bound(risks, np.ones(len(risks)), np.arange(len(risks)), MAX_ERROR))
    sets = model.predict_proba(new.X) >= floors
    return np.asarray(np.where(sets.sum(axis=1) == 1, sets.argmax(axis=1), 2))


def error_targets(pairs: Pairs) -> None:
    print_header("At most 5% wrong", "Method", "Cases wrong", "Others wrong", "Called")
    committee = CommitteeLearner(max_error=MAX_ERROR, groups=False, order=False)
    methods: dict[str, Callable[[Pair], Array]] = {
        "committee": lambda pair: calls_of(committee, pair),
        "committee, with a threshold": lambda pair: calls_of(
            ThresholdInCV(committee, groups=False, order=False), pair
        ),
        "conformal logistic": lambda pair: conformal_calls("logistic", pair),
        "conformal forest": lambda pair: conformal_calls("forest", pair),
    }

    def figures(calls: Array, truth: Array) -> Iterator[float]:
        yield from ((calls[truth == code] == 1 - code).mean() for code in (1, 0))
        yield (calls != 2).mean()

    for name, own in pairs.items():
        for method, call in methods.items():
            means = np.mean([[*figures(call(pair), pair[1].Y)] for pair in own], axis=0)
            print_row(name, method, *(f"{mean:.1%}" for mean in means))


def balancing(pairs: Pairs) -> None:
    print_header("Mean risk over the observed rate", "Balancing", *LEARNERS)
    for name, own in pairs.items():
        for method in ("oversample", "undersample"):
            learners = (
                PreprocessInCV(make(), BalanceClasses(method)) for make in LEARNERS.values()
            )
            ratios = (
                np.mean([each(old)(new, 1)[:, 1].mean() / new.Y.mean() for old, new in own])
                for each in learners
            )
            print_row(name, method, *(f"{ratio:.2f}" for ratio in ratios))


PARTS = {each.__name__: each for each in (sensitivities, costs, error_targets, balancing)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 110), help="from and to")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    chosen = all_pairs(arguments.tables, range(*arguments.seeds))
    for part in [arguments.only] if arguments.only else PARTS:
        PARTS[part](chosen)
