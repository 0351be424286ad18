"""Each job beside its peer: same data, same cores, same run."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from Orange.classification import LogisticRegressionLearner, NNClassificationLearner
from Orange.data import Table
from Orange.evaluation import CA, R2, CrossValidation
from Orange.preprocess import SelectBestFeatures
from Orange.preprocess.score import ANOVA, InfoGain, UnivariateLinearRegression
from Orange.regression import RidgeRegressionLearner
from sklearn.datasets import load_digits, load_wine, make_classification
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import (
    KFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    permutation_test_score,
    train_test_split,
)
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from orangecontrib import quorum
from orangecontrib.quorum.core.arrays import Array
from orangecontrib.quorum.core.messages import counted
from orangecontrib.quorum.predictions.votes import Votes

from .sets import Arrays, as_arrays, print_header, print_row
from .timing import Timing, duration, peak_megabytes, timed

# Tracing memory slows Orange's per-column work tenfold, so the slowest peers go without.
LONGEST_TRACED_SECONDS = 9
# The peers do not choose their size and penalty, so in a race neither do we.
FIXED: dict[str, Any] = {"hidden_units": 16, "alpha": 1.0}


@dataclass(frozen=True)
class Side:
    run: Callable[..., Any]
    accuracy: Callable[[Any], float]


@dataclass(frozen=True)
class Race:
    name: str
    ours: Side
    peer: Side
    prepare: Callable[[], tuple[Any, ...]] = tuple


def fresh(table: Table) -> Callable[[], tuple[Table]]:
    saved = pickle.dumps(table)
    return lambda: (pickle.loads(saved),)


def synthetic(rows: int, columns: int, informative: int = 20) -> Arrays:
    clusters = 2 if rows > columns else 1
    redundant = columns // 20
    X, y = make_classification(
        rows,
        columns,
        n_informative=informative,
        n_redundant=redundant,
        n_classes=3,
        n_clusters_per_class=clusters,
        random_state=1,
    )
    return X, y


def fit_race(name: str, data: Arrays, tol: float = 1e-4) -> Race:
    """`tol` is the peer's stopping tolerance, by default scikit-learn's own."""
    X, X_test, y, y_test = train_test_split(*data, test_size=0.2, stratify=data[1], random_state=0)
    parts = quorum.CommitteeClassifier(**FIXED).fit(X, y).parts_

    def ten_networks() -> list[Any]:
        # scikit-learn's own limit of iterations; our size, activation and penalty.
        network = partial(
            MLPClassifier,
            (FIXED["hidden_units"],),
            "tanh",
            solver="lbfgs",
            alpha=FIXED["alpha"],
            tol=tol,
        )
        return [
            make_pipeline(StandardScaler(), network(random_state=part)).fit(
                X[parts != part], y[parts != part]
            )
            for part in range(10)
        ]

    def vote(networks: list[Any]) -> float:
        votes = Votes.count(np.stack([network.predict_proba(X_test) for network in networks]))
        return float((votes.forced_calls == y_test).mean())

    ours = Side(
        lambda: quorum.CommitteeClassifier(**FIXED).fit(X, y),
        lambda model: model.score(X_test, y_test),
    )
    return Race(
        f"Committee fit, {name} {len(y):,} × {X.shape[1]:,}", ours, Side(ten_networks, vote)
    )


def accuracy_of(predictions: Table) -> float:
    return float(quorum.confusion_matrix(predictions).accuracy)


def stock_accuracy(results: Any) -> float:
    return float(CA(results)[0])


def logistic() -> LogisticRegressionLearner:
    return LogisticRegressionLearner(max_iter=10_000)  # as the widget makes it


def selection_races() -> Iterator[Race]:
    tumours = fresh(quorum.load_dataset("gds360"))
    for name, score, stock_score in (
        ("ANOVA", "anova", ANOVA),
        ("information gain", "info_gain", InfoGain),
    ):
        recipe = SelectBestFeatures(stock_score(), k=10)
        stock = Side(partial(_test_and_score, logistic(), recipe), stock_accuracy)
        own = quorum.PreprocessInCV(logistic(), [quorum.SelectFeatures(10, score)])
        ours = Side(partial(quorum.cross_validate, own), accuracy_of)
        yield Race(
            f"10-fold selection and logistic regression, GDS360, {name}", ours, stock, tumours
        )
        wrapped = Side(
            partial(_test_and_score, quorum.PreprocessInCV(logistic(), [recipe]), None),
            stock_accuracy,
        )
        yield Race(
            f"The stock recipe in Preprocess in CV, in Test and Score, {name}",
            wrapped,
            stock,
            tumours,
        )


def ridge_races() -> Iterator[Race]:
    noise = fresh(quorum.make_noise(100, 10_000, informative=10, numeric=True))
    job, recipe = "10-fold selection and ridge regression, 100 × 10,000", quorum.SelectFeatures(10)
    own = quorum.PreprocessInCV(RidgeRegressionLearner(), recipe)
    ours = Side(
        partial(quorum.cross_validate, own),
        lambda table: r2_score(table.Y, table.get_column("Prediction")),
    )
    pipeline = make_pipeline(SelectKBest(f_regression, k=10), Ridge())
    folds = KFold(10, shuffle=True, random_state=0)
    peer = Side(
        lambda data: (data.Y, cross_val_predict(pipeline, data.X, data.Y, cv=folds)),
        lambda both: r2_score(*both),
    )
    yield Race(f"{job}, beside scikit-learn", ours, peer, noise)
    recipe = SelectBestFeatures(UnivariateLinearRegression(), k=10)
    stock = Side(partial(_test_and_score, RidgeRegressionLearner(), recipe), lambda r: R2(r)[0])
    yield Race("The same, beside Orange", ours, stock, noise)
    wrapped = partial(
        _test_and_score, quorum.PreprocessInCV(RidgeRegressionLearner(), recipe), None
    )
    job = "The stock recipe in Preprocess in CV, in Test and Score, correlation"
    yield Race(job, Side(wrapped, stock.accuracy), stock, noise)


def _test_and_score(learner: Any, recipe: Any, data: Table) -> Any:
    return CrossValidation(k=10)(data, [learner], preprocessor=recipe)


def leakage_race(name: str, data: Table, workers: int) -> Race:
    X, y = as_arrays(data)
    folds = StratifiedKFold(10, shuffle=True, random_state=0)

    def both_arms() -> Array:
        test = partial(permutation_test_score, cv=folds, n_permutations=100, n_jobs=workers)
        safe = test(make_pipeline(SelectKBest(f_classif, k=10), LogisticRegression()), X, y)[1]
        # scikit-learn cannot refit a selection before each split, so this arm is a plain loop.
        shuffles = [y, *(np.random.default_rng(seed).permutation(y) for seed in range(100))]
        Parallel(workers)(delayed(_leaky_score)(X, labels, folds) for labels in shuffles)
        return np.asarray(safe)

    # Both sides share joblib's workers, so neither is charged for starting them.
    quorum.check_leakage(
        LogisticRegressionLearner(), None, quorum.make_noise(20, 2), 9, n_jobs=workers
    )
    ours = partial(
        quorum.check_leakage,
        LogisticRegressionLearner(),
        quorum.SelectFeatures(10),
        data,
        n_jobs=workers,
    )
    return Race(
        f"Leakage Check, {name}, {counted(workers, 'worker')}",
        Side(ours, lambda result: result.safe_shuffled.mean()),
        Side(both_arms, lambda scores: scores.mean()),
    )


def _leaky_score(X: Array, y: Array, folds: Any) -> float:
    reduced = SelectKBest(f_classif, k=10).fit_transform(X, y)
    return float(cross_val_score(LogisticRegression(), reduced, y, cv=folds).mean())


def early_stopping_races() -> Iterator[Race]:
    X, y = load_wine(return_X_y=True)
    for data in ((X[:163], y[:163]), synthetic(7_500, 40)):
        yield fit_race("peer with tol=1e-3,", data, tol=1e-3)


def races() -> Iterator[Race]:
    yield fit_race("wide,", synthetic(125, 2_000))
    yield fit_race("wide,", synthetic(125, 20_000))
    yield fit_race("wine,", load_wine(return_X_y=True))
    yield fit_race("digits,", load_digits(return_X_y=True))
    yield fit_race("tall,", synthetic(25_000, 50))
    yield from early_stopping_races()

    khan, test = quorum.load_dataset("khan-train"), quorum.load_dataset("khan-test")
    known = test[~np.isnan(test.Y)]

    def forced(model: Any) -> float:
        return float((model(known) == known.Y).mean())

    network = NNClassificationLearner(hidden_layer_sizes=(10,), random_state=1)
    committee = Side(quorum.CommitteeLearner(**FIXED), forced)
    yield Race("CommitteeLearner on Khan", committee, Side(network, forced), fresh(khan))
    yield from selection_races()
    yield from ridge_races()
    for workers in (1, 2):
        yield leakage_race("GDS360", quorum.load_dataset("gds360"), workers)
    yield leakage_race("noise 100 × 10,000", quorum.make_noise(100, 10_000), 1)
    selecting = quorum.CommitteeLearner(preprocessors=quorum.SelectFeatures(32), **FIXED)
    yield Race(
        "10-fold CV of a committee that selects 32 genes, Khan",
        Side(partial(quorum.cross_validate, selecting), accuracy_of),
        Side(
            partial(_test_and_score, NNClassificationLearner(random_state=1), None), stock_accuracy
        ),
        fresh(khan),
    )


def _timed(side: Side, race: Race, threads: int | None) -> Timing:
    with threadpool_limits(threads):
        return timed(side.run, race.prepare)


def print_cost_of_choosing() -> None:
    print_header("Committee fit", "Size and penalty fixed", "Chosen", "Ratio", "Peak MB")
    sets = synthetic(100, 2_000), synthetic(20_000, 50)
    for X, y in (load_wine(return_X_y=True), load_digits(return_X_y=True), *sets):
        fits = [partial(quorum.CommitteeClassifier(**each).fit, X, y) for each in (FIXED, {})]
        fixed, chosen = (timed(fit).seconds for fit in fits)
        peaks = " / ".join(f"{peak_megabytes(fit):.1f}" for fit in fits)
        size = "{:,} × {:,}".format(*X.shape)
        print_row(size, duration(fixed), duration(chosen), f"{chosen / fixed:.1f}×", peaks)


def run() -> None:
    print_races(races())
    print_cost_of_choosing()


def print_races(all_races: Iterable[Race]) -> None:
    print_header("Job", "Ours", "Peer", "Ratio", "Peak MB, ours / peer", "Accuracy, ours / peer")
    measured: dict[Side, tuple[float, str, str]] = {}
    for race in all_races:
        for side in (race.ours, race.peer):
            if side not in measured:
                # BLAS threads often slow small fits down, so the peer gets its better setting.
                limits = (None,) if side is race.ours else (None, 1)
                timing = min(
                    (_timed(side, race, limit) for limit in limits), key=lambda t: t.seconds
                )
                quick = timing.seconds < LONGEST_TRACED_SECONDS
                peak = f"{peak_megabytes(side.run, *race.prepare()):.1f}" if quick else "–"
                measured[side] = timing.seconds, peak, f"{side.accuracy(timing.result):.2f}"
        ours, peer = measured[race.ours], measured[race.peer]
        times, peaks, accuracies = (ours[0], peer[0]), (ours[1], peer[1]), (ours[2], peer[2])
        ratio = times[1] / times[0]
        shown = f"{ratio:.1f}×" if ratio < 10 else f"{ratio:.0f}×"
        print_row(
            race.name,
            *map(duration, times),
            shown,
            " / ".join(peaks),
            " / ".join(accuracies),
        )
