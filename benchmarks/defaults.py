"""Choose the committee's defaults by cross-validation, and compare them with two peers."""

import itertools
import warnings
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from orangecontrib.quorum import CommitteeClassifier

from .sets import Arrays, development_sets, parser, print_header, print_row

FOLDS = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)


def accuracy(model: Any, data: Arrays) -> float:
    return float(cross_val_score(model, *data, cv=FOLDS, error_score="raise").mean())


def print_grid(sets: dict[str, Arrays]) -> None:
    print_header("Hidden units", "Penalty", "Tolerance", "Mean accuracy")
    for units, alpha, tol in itertools.product((8, 16, 32), (0.03, 0.1, 0.3, 1, 3), (1e-3, 3e-3)):
        model = CommitteeClassifier(hidden_units=units, alpha=alpha, tol=tol)
        print_row(units, alpha, tol, f"{np.mean([accuracy(model, s) for s in sets.values()]):.4f}")


def print_peers(sets: dict[str, Arrays]) -> None:
    models = {
        "Committee": CommitteeClassifier(),
        "Logistic regression": make_pipeline(
            SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=1000)
        ),
        "MLPClassifier": make_pipeline(
            SimpleImputer(), StandardScaler(), MLPClassifier(random_state=0)
        ),
    }
    print_header("Data", "Size", *models)
    scores = []
    for name, data in sets.items():
        scores.append([accuracy(model, data) for model in models.values()])
        print_row(name, "{:,} × {:,}".format(*data[0].shape), *(f"{s:.3f}" for s in scores[-1]))
    print_row("**Mean**", "", *(f"**{score:.3f}**" for score in np.mean(scores, axis=0)))


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--grid", action="store_true", help="try other settings, not the peers")
    arguments = options.parse_args()
    warnings.simplefilter("ignore")
    (print_grid if arguments.grid else print_peers)(development_sets(arguments.data))
