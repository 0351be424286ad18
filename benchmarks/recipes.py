"""Stock preprocessing steps and nested choices, beside Orange and scikit-learn."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from Orange import preprocess as stock
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table
from Orange.preprocess import discretize, impute, score
from sklearn.ensemble import VotingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from orangecontrib import quorum
from orangecontrib.quorum.data.computation import computed_columns
from orangecontrib.quorum.learners.candidates import candidates
from orangecontrib.quorum.learners.preprocess_in_cv import FEATURE_COUNT
from orangecontrib.quorum.preprocess.recipes import fit_recipe

from .peers import FIXED, Race, Side, accuracy_of, fresh, print_races
from .sets import print_header, print_row
from .timing import duration, timed

SIZES, PENALTIES = [5, 10, 20, 50, 100], [0.01, 0.1, 1, 10]
SCORERS = score.ANOVA, score.InfoGain, score.GainRatio, score.Gini
STEPS = {
    "Impute, average": stock.Impute(),
    "Impute, random": stock.Impute(impute.Random()),
    "Normalize": stock.Normalize(),
    "Centre": stock.Scale(stock.Scale.Mean, stock.Scale.NoScaling),
    "Continuize": stock.Continuize(),
    "Discretize, equal frequency": stock.Discretize(discretize.EqualFreq(), False),
    "Discretize, equal width": stock.Discretize(discretize.EqualWidth(), False),
    **{f"Select by {each.__name__}": stock.SelectBestFeatures(each(), 10) for each in SCORERS},
    "PCA": stock.ProjectPCA(10),
    "CUR": stock.ProjectCUR(10),
}


def usual_steps() -> list[Any]:
    return [stock.Impute(), stock.Normalize(), quorum.SelectFeatures(32)]


def print_steps() -> None:
    sets = quorum.make_noise(60, 2_000, informative=10), quorum.make_noise(5_000, 20, informative=5)
    print_header("One fit and 10 new rows, ours / Orange's", "50 × 2,000", "4,990 × 20")
    for name, step in STEPS.items():
        cells = []
        for data in sets:

            def run(fit: Any, data: Table = data) -> None:
                fitted = fit(data[:-10]).domain
                if not isinstance(fit, stock.ProjectCUR):  # Orange's own fails on new rows
                    computed_columns(data[-10:], fitted.attributes)

            sides = (
                timed(partial(run, fit), seconds=0.3) for fit in (partial(fit_recipe, [step]), step)
            )
            cells.append(" / ".join(duration(side.seconds) for side in sides))
        print_row(name, *cells)


def peer(model: Any, folds: int) -> Side:
    splits = StratifiedKFold(folds, shuffle=True, random_state=0)
    return Side(lambda data: cross_val_score(model, data.X, data.Y, cv=splits), np.mean)


def ours(learner: Any, folds: int) -> Side:
    return Side(partial(quorum.cross_validate, learner, folds=folds, n_jobs=1), accuracy_of)


def search(model: Any, penalties: list[dict[str, list[float]]]) -> GridSearchCV:
    pipeline = Pipeline([("select", SelectKBest()), ("scale", StandardScaler()), ("model", model)])
    grid = [{"select__k": SIZES, **penalty} for penalty in penalties]
    return GridSearchCV(pipeline, grid, scoring="balanced_accuracy")


def usual_races() -> Iterator[Race]:
    pipeline = make_pipeline(
        SimpleImputer(), StandardScaler(), SelectKBest(k=32), LogisticRegression()
    )
    logistic = quorum.PreprocessInCV(LogisticRegressionLearner(), usual_steps())
    for title, data in (
        ("Khan", quorum.load_dataset("khan-train")),
        ("GDS360", quorum.load_dataset("gds360")),
        ("simulated 50 × 7,000", quorum.make_noise(50, 7_000, informative=10)),
    ):
        job = f"Impute, Normalize, selection and logistic regression, {title}"
        yield Race(job, ours(logistic, 10), peer(pipeline, 10), fresh(data))


def nested_races() -> Iterator[Race]:
    network = MLPClassifier((FIXED["hidden_units"],), "tanh", solver="lbfgs")
    ten = VotingClassifier([(f"n{number}", network) for number in range(10)], voting="soft")
    for title, name in (("Khan", "khan-train"), ("GDS360", "gds360")):
        data = fresh(quorum.load_dataset(name))
        scaled = quorum.PreprocessInCV(
            LogisticRegressionLearner(), [quorum.SelectFeatures(), stock.Normalize()]
        )
        choose = quorum.ChooseInCV(candidates([scaled], {FEATURE_COUNT: SIZES, "C": PENALTIES}))
        grid = search(LogisticRegression(), [{"model__C": PENALTIES}])
        yield Race(
            f"Nested choice, logistic regression, {title}", ours(choose, 5), peer(grid, 5), data
        )
        lists: dict[str, Any] = {FEATURE_COUNT: SIZES, "alpha": PENALTIES}
        choose = quorum.ChooseInCV(candidates([quorum.CommitteeLearner(**FIXED)], lists))
        grid = search(
            ten, [{f"model__n{n}__alpha": [alpha] for n in range(10)} for alpha in PENALTIES]
        )
        yield Race(f"Nested choice, committees, {title}", ours(choose, 3), peer(grid, 3), data)


def print_leakage_of_committee() -> None:
    print_header("Leakage Check of a committee, 32 of Khan's genes", "100 permutations, one core")
    arguments = quorum.SelectFeatures(32), quorum.load_dataset("khan-train")
    check = partial(quorum.check_leakage, quorum.CommitteeLearner(**FIXED), *arguments, n_jobs=1)
    print_row("16 units, a penalty of 1", duration(timed(check).seconds))


def run() -> None:
    print_steps()
    print_races([*usual_races(), *nested_races()])
    print_leakage_of_committee()
