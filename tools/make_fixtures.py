"""Save samples of today's formats, for later releases to open: `python -m tools.make_fixtures`.

Run it for each new format version. The samples of a released version are never remade.
"""

import json
import pickle
from collections.abc import Iterable
from pathlib import Path

from Orange.classification import NaiveBayesLearner
from Orange.data import Table
from Orange.preprocess import Impute, Normalize

from orangecontrib import quorum
from orangecontrib.quorum.saved.models import FORMAT

from .lessons.parts import MATRIX, PLOT, data, node
from .workflows import Lesson, write_lesson

FOLDER = Path(__file__).parents[1] / "tests" / "saved" / f"format-{FORMAT}"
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
            tally={"a": 0.5, "b": 0.75},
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


def digits(codes: Iterable[float]) -> str:
    return "".join(f"{code:.0f}" for code in codes)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    write_lesson(WORKFLOW, FOLDER / "workflow.ows")
    quorum.make_noise(60, 6, classes=3, informative=3).save(str(FOLDER / "data.tab"))
    table = Table(str(FOLDER / "data.tab"))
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
    (FOLDER / "calls.json").write_text(json.dumps(calls, indent=2) + "\n")

    heart = Table("heart_disease")
    model = quorum.CommitteeLearner(3, 2, 1, novelty=0.1)(heart[::2])
    (FOLDER / "categories.pkcls").write_bytes(pickle.dumps(model))
    estimator = quorum.CommitteeClassifier(3, 2, 1, novelty=0.2).fit(train.X, train.Y.astype(int))
    (FOLDER / "estimator.pickle").write_bytes(pickle.dumps(estimator))
    calls = {
        "categories": digits(quorum.classify(model, heart[1::2]).get_column("Prediction")),
        "estimator": digits(3 if call is None else call for call in estimator.call(table.X)),
    }
    (FOLDER / "other-calls.json").write_text(json.dumps(calls, indent=2) + "\n")


if __name__ == "__main__":
    main()
