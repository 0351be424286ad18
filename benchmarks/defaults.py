"""The committee with its defaults, beside the strongest stock learners, on real data."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from mapie.classification import CrossConformalClassifier
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from orangecontrib.quorum import CommitteeClassifier
from orangecontrib.quorum.core.arrays import Array

from .sets import KEPT_ASIDE, Arrays, expression_sets, parser, print_header, print_row, table_sets

TARGET = 0.05


def scaled(*steps: Any) -> Any:
    return make_pipeline(SimpleImputer(), StandardScaler(), *steps)


FOREST = make_pipeline(SimpleImputer(), RandomForestClassifier(random_state=0))
LOGISTIC = scaled(LogisticRegression(max_iter=1000))
WIDE_PEERS = {
    "Random forest": FOREST,
    "Logistic regression": LOGISTIC,
    "The same, on 100 genes": scaled(SelectKBest(k=100), LogisticRegression(max_iter=1000)),
}
TABLE_PEERS = {
    "Random forest": FOREST,
    "SVM": scaled(SVC(probability=True, random_state=0)),
    "Gradient boosting": make_pipeline(SimpleImputer(), GradientBoostingClassifier(random_state=0)),
}


def folds(data: Arrays) -> Iterator[tuple[Array, Array, Array, Array]]:
    X, y = data
    repeats = RepeatedStratifiedKFold(
        n_splits=5, n_repeats=2 if len(y) < 500 else 1, random_state=0
    )
    return ((X[train], y[train], X[test], y[test]) for train, test in repeats.split(X, y))


def scores(model: Any, data: Arrays) -> list[float]:
    """Accuracy, log loss, and the area under the risk-coverage curve."""
    right, own, confidence = [], [], []
    for X, y, test, truth in folds(data):
        probabilities = model.fit(X, y).predict_proba(test)
        right.append(model.classes_[probabilities.argmax(axis=1)] == truth)
        own.append((probabilities * (model.classes_ == truth[:, None])).sum(axis=1))
        confidence.append(probabilities.max(axis=1))
    wrong = ~np.hstack(right)[np.argsort(-np.hstack(confidence), kind="stable")]
    risk = np.cumsum(wrong) / np.arange(1, len(wrong) + 1)
    return [1 - wrong.mean(), -np.log(np.maximum(np.hstack(own), 1e-15)).mean(), risk.mean()]


def calls(model: Any, data: Arrays) -> list[float]:
    """The shares of samples that are called wrongly, and that are called."""
    pairs = np.hstack([(model.fit(X, y).call(test), truth) for X, y, test, truth in folds(data)])
    called = np.not_equal(pairs[0], np.array(None))
    return [(called & (pairs[0] != pairs[1])).mean(), called.mean()]


def conformal_calls(model: Any, data: Arrays) -> list[float]:
    """The same for MAPIE's cross-conformal sets, where a set of one class is a call."""
    wrong, called = [], []
    for X, y, test, truth in folds(data):
        conformal = CrossConformalClassifier(model, 1 - TARGET, cv=5, random_state=0)
        try:
            sets = conformal.fit_conformalize(X, y).predict_set(test)[1][:, :, 0]
        except ValueError:  # too few samples for this level
            sets = np.ones((len(test), 2), bool)
        called.append(sets.sum(axis=1) == 1)
        wrong.append(called[-1] & (np.unique(y)[sets.argmax(axis=1)] != truth))
    return [np.hstack(wrong).mean(), np.hstack(called).mean()]


def means(measure: Callable[..., list[float]], model: Any, sets: dict[str, Arrays]) -> Array:
    """(2, figures): over the sets that were kept aside, and over the rest."""

    def quietly(data: Arrays) -> list[float]:
        warnings.simplefilter("ignore")
        return measure(model, data)

    figures = np.array(Parallel(-1)(delayed(quietly)(data) for data in sets.values()))
    aside = np.isin(list(sets), list(KEPT_ASIDE))
    return np.array([figures[aside].mean(axis=0), figures[~aside].mean(axis=0)])


def print_kind(title: str, sets: dict[str, Arrays], peers: dict[str, Any]) -> None:
    print_header(title, "Accuracy", "Log loss", "Area under risk-coverage")
    for name, model in {"Committee": CommitteeClassifier(), **peers}.items():
        print_row(name, *(f"{a:.3f} ({b:.3f})" for a, b in means(scores, model, sets).T))
    print_header(title, "Called wrongly", "Called")
    for name, measure, model in (
        ("The vote alone", calls, CommitteeClassifier()),
        (
            "With an error target of 5%",
            calls,
            CommitteeClassifier(max_error=TARGET, per_class=False),
        ),
        ("MAPIE at 95%, logistic regression", conformal_calls, LOGISTIC),
    ):
        print_row(name, *(f"{a:.1%} ({b:.1%})" for a, b in means(measure, model, sets).T))


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--tables", type=Path, help="Orange/datasets of the Orange3 3.20.1 wheel")
    arguments = options.parse_args()
    warnings.simplefilter("ignore")
    print_kind("Expression sets", expression_sets(arguments.data), WIDE_PEERS)
    if arguments.tables:
        print_kind("Tables", table_sets(arguments.tables), TABLE_PEERS)
