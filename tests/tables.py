"""Small Tables for tests."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.preprocess import Preprocess
from sklearn.datasets import load_diabetes, load_wine

from orangecontrib.quorum.predictions.decision import votes_required
from orangecontrib.quorum.predictions.predictions import PredictionKind, Predictions
from orangecontrib.quorum.predictions.table import write_predictions
from orangecontrib.quorum.predictions.votes import Votes


def table_of(X, y, names=None, classes=None, target="class", samples=None, weights=None):
    X, y = np.array(X, float), np.array(y, float)
    names = names or [f"g{number + 1}" for number in range(X.shape[1])]
    classes = classes or [f"c{code}" for code in range(int(np.nanmax(y)) + 1)]
    domain = Domain(
        list(map(ContinuousVariable, names)),
        DiscreteVariable(target, classes),
        [StringVariable("sample")] if samples else [],
    )
    metas = np.array(samples, object)[:, None].copy() if samples else None
    return Table.from_numpy(domain, X, y, metas, weights)


def blobs(rows=60, columns=8, classes=3, seed=0, distance=3):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    X = random.normal(size=(rows, columns)) + distance * (
        y[:, None] == np.arange(columns) % classes
    )
    return X, y


def wine():
    return table_of(*load_wine(return_X_y=True))


def diabetes():
    """A numeric target, with one row for each patient."""
    X, y = load_diabetes(return_X_y=True)
    features = [ContinuousVariable(f"g{number + 1}") for number in range(X.shape[1])]
    return Table.from_numpy(Domain(features, ContinuousVariable("progression")), X, y)


def changed(table, **parts):
    table = table.copy()
    with table.unlocked():
        for name, value in parts.items():
            setattr(table, name, np.array(value) if isinstance(value, np.ndarray) else value)
    return table


def outputs_for(counts):
    """(members, rows, classes) in which each row's members vote as counted."""
    choices = [np.repeat(np.arange(len(row)), row) for row in counts]
    return np.eye(len(counts[0]))[np.array(choices).T]


def voted(counts, truth, classes=("a", "b"), samples=None):
    """A Predictions table with the given votes."""
    data = table_of(np.arange(len(truth))[:, None], truth, classes=list(classes), samples=samples)
    votes = Votes.count(outputs_for(counts), votes_required(2 / 3, sum(counts[0])))
    trained = np.ones(len(classes), bool)
    return write_predictions(
        data, Predictions(tuple(classes), trained, votes, PredictionKind.applied, "class")
    )


def six_one_three():
    """6 right, 1 wrong, 3 refused, and 2 of unknown truth."""
    counts = [[10, 0]] * 4 + [[3, 7]] * 2 + [[9, 1]] + [[6, 4]] * 3 + [[10, 0], [5, 5]]
    return voted(counts, [0] * 4 + [1] * 2 + [1] + [0] * 3 + [np.nan] * 2)


def calls(predictions, name="Prediction"):
    column = predictions.domain[name]
    return [column.values[int(code)] for code in predictions.get_column(column)]


class Recorder(Preprocess):
    """Notes the rows of every fit, even after a learner has been copied."""

    def __init__(self):
        self.fits = []

    def __deepcopy__(self, _memo):
        return self

    def __call__(self, data):
        self.fits.append(set(data.ids))
        return data


def rare_outcome(rows=1500, seed=0, patients=False):
    """About one row in twelve is a 'yes'. With `patients`, each row is there three times."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    y = random.random(rows) < 1 / (1 + np.exp(3.2 - X[:, :2] @ [1.3, 0.8]))
    table = table_of(X, y, classes=["no", "yes"], target="died")
    table = table.add_column(DiscreteVariable("sex", ["F", "M"]), np.arange(rows) % 2, True)
    if not patients:
        return table
    names = np.array([f"p{row}" for row in range(rows)], object)
    table = table.add_column(StringVariable("patient"), names, True)[np.arange(rows).repeat(3)]
    table = changed(table, X=table.X + random.normal(0, 0.05, table.X.shape))
    table.ids = np.array([Table.new_id() for _ in table])
    return table
