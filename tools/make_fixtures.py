"""Save samples of today's formats, for later releases to open: `python -m tools.make_fixtures`.

Run it for each new format version, in `.venv-oldest`, so that every NumPy reads them. It writes
only the folders that are missing: the samples of a released version are never remade.
"""

import json
import pickle
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import Table
from Orange.preprocess import Impute, Normalize
from Orange.regression import RidgeRegressionLearner

from orangecontrib import quorum
from orangecontrib.quorum.saved.models import FORMAT

from .lessons.parts import MATRIX, PLOT, data, node
from .workflows import Lesson, write_lesson

FOLDER = Path(__file__).parents[1] / "tests" / "saved" / f"format-{FORMAT}"
RARE, NUMBER, LESSON = (FOLDER / name for name in ("rare-outcome", "number", "lesson"))
WORKFLOW = Lesson(
    "every-widget",
    "Every widget",
    "No setting is at its default unless it has to be.",
    [
        data(
            "Lesson Data",
            (0, 1),
            rows=60,
            columns=9,
            classes=3,
            informative=3,
            rows_per_patient=2,
            imbalance=2,
            seed=5,
        ),
        node("Select Features", (0, 0), score="per_class", k=4, choose_k=True, candidates="3, 6"),
        node(
            "Committee",
            (1, 0),
            learner_name="Five",
            n_members=5,
            quorum=0.8,
            hidden_units=3,
            max_iter=40,
            tol=0.01,
            alpha=0.5,
            refuse_unfamiliar=True,
            accepted_loss=10,
            limit_errors=True,
            max_error=20,
            shared_panel=True,
        ),
        node("Classify", (2, 0)),
        node(
            PLOT,
            (3, 0),
            order="errors",
            only_refused=True,
            label_name="patient",
            chosen_votes=[5, 4, 5],
        ),
        node(
            MATRIX, (4, 0), shown="observed", switched_columns=["Unknown"], selection=[["C1", "C1"]]
        ),
        node("Preprocess in CV", (2, 1), learner_name="Balanced", balancing="undersample"),
        node("Cross-Validate", (3, 1), folds=3, group_name="patient", seed=2),
        node(
            "Leakage Check",
            (3, 2),
            permutations=2,
            folds=2,
            group_name="patient",
            seed=3,
            score="accuracy",
        ),
        node(
            "Overfitting Curves",
            (4, 2),
            axis="rows",
            measure="mse",
            seed=4,
            order_name="",
            equal_rows="copies",
        ),
        node("Decision Map", (1, 2), hidden_units=4, penalty=1.0, required=9, boundaries=True),
        node("Choose in CV", (2, 2), learner_name="Chosen", folds=3),
        node("Workflow Audit", (0, 2), shuffles=5),
        node(
            "Lesson Guide",
            (4, 1),
            text="Ask: What will it score?\nDo: Open Cross-Validate.\nAnswer: Much.\nDo: Save.",
            step=1,
            work=[["70%", "80%", 2], ["", "", 1]],
            tally={1: {"a": 0.5, "b": 0.75}},
        ),
    ],
    [
        *(
            f"Lesson Data > {name}"
            for name in (
                "Committee",
                "Classify",
                "Cross-Validate",
                "Leakage Check",
                "Overfitting Curves",
                "Decision Map",
            )
        ),
        "Committee: Learner > Choose in CV",
        "Select Features: Preprocessor > Committee",
        "Committee: Model > Classify",
        f"Classify > {PLOT}",
        f"{PLOT}: Predictions > {MATRIX}",
        "Committee: Learner > Preprocess in CV",
        *(
            f"Preprocess in CV: Learner > {name}"
            for name in ("Cross-Validate", "Leakage Check", "Overfitting Curves")
        ),
    ],
)
THRESHOLD_WORKFLOW = Lesson(
    "threshold",
    "A rare outcome",
    "A threshold, an error target for each class, and their report.",
    [
        data("Lesson Data", (0, 1), rows=120, columns=6, informative=3, imbalance=3, seed=6),
        node(
            "Committee",
            (1, 0),
            n_members=3,
            hidden_units=2,
            alpha=0.5,
            limit_errors=True,
            max_error=20,
            per_class=True,
            show_networks=True,
        ),
        node(
            "Threshold in CV",
            (2, 0),
            learner_name="Costly",
            positive="C2",
            aim="cost",
            sensitivity=80.0,
            cost=4.0,
            risk=25.0,
            folds=3,
            seed=7,
        ),
        node("Cross-Validate", (3, 1), folds=3),
        node("Score Report", (4, 1), positive="C1", compared="brier", tab="Methods"),
    ],
    [
        "Lesson Data > Threshold in CV",
        "Lesson Data > Cross-Validate",
        "Committee: Learner > Threshold in CV",
        "Threshold in CV: Learner > Cross-Validate",
        "Cross-Validate: Predictions > Score Report: Predictions",
    ],
)

WORKED_LESSON = Lesson(
    "worked",
    "A lesson half done",
    "A student's name, guesses, findings, and the scores that came in during two steps.",
    [
        node(
            "Lesson Guide",
            (0, 0),
            text="Title: Luck\n\nAsk: What will it score?\nDo: Shuffle.\nShuffle again.\n"
            "Picture: Folds\nAnswer: Half.\n\nDo: Add rows.\nAnswer: Less luck.\nNext: overfitting",
            student="Student 7",
            step=1,
            work=[["70%", "40% to 60%", 2], ["", "Closer", 1]],
            tally={0: {"a": 0.4, "b": 0.6}, 1: {"c": 0.48, "d": 0.52}},
        )
    ],
    [],
)


def digits(codes: Iterable[float]) -> str:
    return "".join(f"{code:.0f}" for code in codes)


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n")


def saved_as_data(table: Table, folder: Path) -> Table:
    """As it is read back, since a file rounds the values."""
    table.save(str(folder / "data.tab"))
    return Table(str(folder / "data.tab"))


def write_rare_outcome() -> None:
    """Models whose calls a threshold or balancing has moved, each with its Predictions."""
    write_lesson(THRESHOLD_WORKFLOW, RARE / "workflow.ows")
    train = quorum.make_noise(160, 6, informative=2, imbalance=3, seed=1)
    table = saved_as_data(quorum.make_noise(60, 6, informative=2, imbalance=3), RARE)
    committee, logistic = quorum.CommitteeLearner(3, 2, 1), LogisticRegressionLearner()
    balance = quorum.BalanceClasses()
    learners = {
        "threshold-committee": quorum.ThresholdInCV(committee, sensitivity=0.8),
        "threshold-logistic": quorum.ThresholdInCV(logistic, cost=9),
        "balanced-per-class": quorum.CommitteeLearner(
            3, 2, preprocessors=balance, max_error=0.05, per_class=True
        ),
        "balanced-logistic": quorum.PreprocessInCV(logistic, [balance]),
    }
    calls = {}
    for name, learner in learners.items():
        model = learner(train)
        (RARE / f"{name}.pkcls").write_bytes(pickle.dumps(model))
        predictions = quorum.classify(model, table)
        predictions.save(str(RARE / f"{name}.tab"))
        calls[name] = digits(predictions.get_column("Prediction"))
    write_json(RARE / "calls.json", calls)


def write_number() -> None:
    """Classify takes no model of a number, so these Predictions are cross-validated."""
    train = quorum.make_noise(60, 6, informative=3, seed=1, numeric=True)
    table = saved_as_data(quorum.make_noise(30, 6, informative=3, numeric=True), NUMBER)
    steps = [Impute(), Normalize(), quorum.SelectFeatures(4)]
    learner = quorum.PreprocessInCV(RidgeRegressionLearner(), steps)
    model, predictions = learner(train), quorum.cross_validate(learner, table, 3)
    (NUMBER / "model.pkcls").write_bytes(pickle.dumps(model))
    predictions.save(str(NUMBER / "predictions.tab"))
    predictions = Table(str(NUMBER / "predictions.tab"))  # rounded by the file
    numbers = {
        "model": model(table).tolist(),
        "cross-validated": predictions.get_column("Prediction").tolist(),
        "r2": quorum.score_report(predictions)["r2"].value,
    }
    write_json(NUMBER / "numbers.json", numbers)


def write_committees() -> None:
    write_lesson(WORKFLOW, FOLDER / "workflow.ows")
    table = saved_as_data(quorum.make_noise(60, 6, classes=3, informative=3), FOLDER)
    train, select = (
        quorum.make_noise(60, 6, classes=3, informative=3, seed=1),
        quorum.SelectFeatures(4),
    )
    learners = {
        "networks": quorum.CommitteeLearner(3, 2, 1, novelty=0.1, preprocessors=select),
        "recipe-and-check": quorum.CommitteeLearner(
            4, 3, 0.75, novelty=0.2, preprocessors=[Impute(), Normalize(), select]
        ),
        "any-member": quorum.CommitteeLearner(3, base_learner=NaiveBayesLearner()),
        "panel-and-target": quorum.CommitteeLearner(
            3, preprocessors=select, max_error=0.1, shared_panel=True
        ),
        "chosen-on-ranks": quorum.PreprocessInCV(
            quorum.ChooseInCV([quorum.CommitteeLearner(3, 2, 1), quorum.CommitteeLearner(3, 3, 1)]),
            [quorum.NormalizeSamples("rank"), Normalize(), select],
        ),
        "wrapped": quorum.PreprocessInCV(NaiveBayesLearner(), [select]),
    }
    calls = {}
    for name, learner in learners.items():
        model = learner(train)
        (FOLDER / f"{name}.pkcls").write_bytes(pickle.dumps(model))
        predictions = quorum.classify(model, table)
        calls[name] = digits(predictions.get_column("Prediction"))
        if name == "networks":
            predictions.save(str(FOLDER / "predictions.tab"))
    write_json(FOLDER / "calls.json", calls)

    heart = Table("heart_disease")
    model = quorum.CommitteeLearner(3, 2, 1, novelty=0.1)(heart[::2])
    (FOLDER / "categories.pkcls").write_bytes(pickle.dumps(model))
    estimator = quorum.CommitteeClassifier(3, 2, 1, novelty=0.2).fit(train.X, train.Y.astype(int))
    (FOLDER / "estimator.pickle").write_bytes(pickle.dumps(estimator))
    calls = {
        "categories": digits(quorum.classify(model, heart[1::2]).get_column("Prediction")),
        "estimator": digits(3 if call is None else call for call in estimator.call(table.X)),
    }
    write_json(FOLDER / "other-calls.json", calls)


def main() -> None:
    writers: dict[Path, Callable[[], None]] = {
        FOLDER: write_committees,
        RARE: write_rare_outcome,
        NUMBER: write_number,
        LESSON: partial(write_lesson, WORKED_LESSON, LESSON / "workflow.ows"),
    }
    for folder, write in writers.items():
        if not folder.exists():
            folder.mkdir()
            write()


if __name__ == "__main__":
    main()
