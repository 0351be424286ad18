"""The unfamiliar-sample check, measured by leaving one class out of training; then Khan's split."""

import warnings
from collections import defaultdict

import numpy as np
from Orange.data import Table
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.ensemble import IsolationForest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from orangecontrib import quorum
from orangecontrib.quorum.core.arrays import Array
from orangecontrib.quorum.data.names import UNKNOWN

from .sets import as_arrays, as_table, expression_sets, parser, print_header, print_row

LOSS = 0.05
MAIN_SETS = ("khan-train", "yeast", "iris", "wine", "digits")
METHODS = ("Vote alone", "With the check", "LocalOutlierFactor", "IsolationForest")


def refusals(train: Table, test: Table, genes: int | None, seed: int) -> dict[str, Array]:
    """Whether each method refuses each test row. The peers get a score, to be cut later."""
    recipe = quorum.SelectFeatures(genes) if genes else None
    model = quorum.CommitteeLearner(novelty=LOSS, preprocessors=recipe, random_state=seed)(train)
    votes = model.votes(model.aligned(test).table)
    if recipe:
        train = recipe(train)
        test = test.transform(train.domain)
    peers = (
        LocalOutlierFactor(min(20, len(train) // 4), novelty=True),
        IsolationForest(random_state=seed),
    )
    scores = [
        -make_pipeline(SimpleImputer(), StandardScaler(), peer).fit(train.X).score_samples(test.X)
        for peer in peers
    ]
    by_vote = votes.tied | (votes.top < votes.rule.required)
    return dict(zip(METHODS, [by_vote, votes.calls == UNKNOWN, *scores], strict=True))


def leave_each_class_out(data: Table, genes: int | None) -> Array:
    """(methods, 2): the shares of unseen-class and of ordinary samples refused."""
    by_class = []
    for label in np.unique(data.Y):
        seen, unseen = np.flatnonzero(label != data.Y), np.flatnonzero(label == data.Y)
        ordinary: dict[str, list[float]] = defaultdict(list)
        strangers: dict[str, list[float]] = defaultdict(list)
        folds = StratifiedKFold(5, shuffle=True, random_state=1).split(seen, data.Y[seen])
        for seed, (train, test) in enumerate(folds):
            found = refusals(data[seen[train]], data[np.r_[seen[test], unseen]], genes, seed)
            for method, values in found.items():
                ordinary[method].extend(values[: len(test)])
                strangers[method].extend(values[len(test) :])
        shares = [[np.mean(strangers[method]), np.mean(ordinary[method])] for method in METHODS[:2]]
        for method in METHODS[2:]:
            # The peers are cut where they lose as many ordinary samples as the check did.
            cut = np.quantile(ordinary[method], 1 - float(shares[1][1]), method="inverted_cdf")
            shares.append([np.mean(np.array(side[method]) > cut) for side in (strangers, ordinary)])
        by_class.append(shares)
    return np.asarray(np.mean(by_class, axis=0))


def print_shares(name: str, shares: Array) -> None:
    print_row(name, *(f"{unseen:.0%} / {ordinary:.1%}" for unseen, ordinary in shares))


def print_khan() -> None:
    train, test = quorum.load_dataset("khan-train"), quorum.load_dataset("khan-test")
    print_header("Genes", "Check", "Right, of 20", "Wrong", "Outsiders refused, of 5")
    for genes in (None, 32):
        for novelty in (None, LOSS):
            recipe = quorum.SelectFeatures(genes) if genes else None
            counts = []
            for seed in range(10):
                learner = quorum.CommitteeLearner(
                    novelty=novelty, preprocessors=recipe, random_state=seed
                )
                matrix = quorum.confusion_matrix(quorum.classify(learner(train), test))
                counts.append(
                    [matrix.correct.part, matrix.wrong.part, matrix.outsiders_refused.part]
                )
            cells = (
                f"{np.median(column):g} ({min(column)} to {max(column)})"
                for column in zip(*counts, strict=True)
            )
            print_row(genes or "all", "on" if novelty else "off", *cells)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    wide = expression_sets(parser(__doc__).parse_args().data)
    sets = wide | {
        "yeast": as_arrays(quorum.load_dataset("yeast")),
        "iris": load_iris(return_X_y=True),
        "wine": load_wine(return_X_y=True),
        "digits": load_digits(return_X_y=True),
    }
    print_header("Unseen class refused / ordinary lost", *METHODS)
    main = []
    for name in MAIN_SETS:
        main.append(leave_each_class_out(as_table(*sets[name]), None))
        print_shares(name, main[-1])
    print_shares("**Mean of the five**", np.mean(main, axis=0))
    main = []
    for name, data in wide.items():
        if data[1].max() >= 2:
            main.append(leave_each_class_out(as_table(*data), None))
            print_shares(name, main[-1])
    print_shares("**Mean of the wide sets with three or more classes**", np.mean(main, axis=0))
    print_khan()
