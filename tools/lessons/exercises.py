"""Find the leak. Five of these six workflows have one, and nothing on their canvases says which."""

from typing import Any

from ..workflows import Lesson, Node
from .parts import (
    data,
    full_tree,
    matrix_with,
    node,
    stock_selection,
)

MODEL = "Logistic Regression"
STEPS = """
Ask: Is the accuracy (CA) in '{score}' one that will hold on new samples? If not, why not?
Do: Look at the widgets and their links, and write down what you would change. Then compare that
score with the one in 'On fresh rows'.

Do: Drag Workflow Audit from the Quorum toolbox onto the canvas, and open it. If there is a leak,
mend it, and compare the two scores again.
Answer: {answer}
"""


def exercise(
    letter: str, noise: dict[str, Any], nodes: list[Node], links: list[str], answer: str
) -> Lesson:
    """The first of the nodes trains the model that meets the fresh rows, and the last scores."""
    fresh: dict[str, Any] = noise | {"rows": 400, "seed": 1, "rows_per_patient": 1}
    return Lesson(
        f"find-the-leak-{letter.lower()}",
        f"Find the leak, {letter}",
        "A colleague sends you this workflow. It may or may not be sound.",
        [
            data("Samples", (0, 0.3), **noise),
            *nodes,
            data("Fresh rows", (2.9, 2.5), **fresh),
            node("On fresh rows", (4.5, 2.2), "Predictions"),
        ],
        [*links, f"{nodes[0].title}: Model > On fresh rows", "Fresh rows > On fresh rows"],
        STEPS.format(score=nodes[-1].title, answer=answer),
    )


WIDE = {"rows": 60, "columns": 1000, "informative": 1}
NARROW = {"rows": 200, "columns": 20, "informative": 1}
LESSONS = {
    24: exercise(
        "A",
        WIDE,
        [
            node(MODEL, (2.9, 1.4)),
            stock_selection("Preprocess", (1.4, 0.3)),
            node("Test and Score", (4.5, 0.3)),
        ],
        [
            "Samples > Preprocess",
            "Preprocess: Preprocessed Data > Test and Score",
            "Preprocess: Preprocessor > Test and Score",
            f"Preprocess: Preprocessed Data > {MODEL}: Data",
            f"{MODEL}: Learner > Test and Score",
        ],
        "The Preprocessor link is right, but the data link beside it already holds the chosen "
        "columns. Link Samples straight to Test and Score.",
    ),
    25: exercise(
        "B",
        NARROW,
        [
            node("kNN", (2.9, 1.4), n_neighbors=1),
            node("Data Sampler", (1.4, 0.3), sampling_type=3),
            node("Test and Score", (4.5, 0.3)),
        ],
        [
            "Samples > Data Sampler",
            "Data Sampler: Data Sample > Test and Score",
            "Data Sampler: Data Sample > kNN",
            "kNN: Learner > Test and Score",
        ],
        "Data Sampler draws with replacement, so most test rows have a copy that trains. "
        "Link Samples straight to Test and Score.",
    ),
    26: exercise(
        "C",
        WIDE | {"rows": 400},
        [
            node(MODEL, (3.2, 1.3)),
            node("Data Sampler", (1.1, 0.3), sampleSizePercentage=50, stratify=True),
            stock_selection("Preprocess", (2.1, 1.3)),
            node("Predictions", (4.5, 0.3)),
        ],
        [
            "Samples > Data Sampler",
            "Data Sampler: Data Sample > Preprocess",
            f"Preprocess: Preprocessed Data > {MODEL}: Data",
            f"{MODEL}: Model > Predictions",
            "Data Sampler: Remaining Data > Predictions",
        ],
        "This one is sound. The columns are chosen on the training half alone, and the two "
        "scores differ by no more than luck.",
    ),
    27: exercise(
        "D",
        NARROW,
        [
            full_tree("Tree", (2.9, 1.3)),
            node("Training rows", (1.4, 1.3), "Data Sampler"),
            node("Test rows", (1.4, 0), "Data Sampler", sampleSizePercentage=30, stratify=True),
            node("Predictions", (4.5, 0.3)),
        ],
        [
            "Samples > Training rows",
            "Samples > Test rows",
            "Training rows: Data Sample > Tree",
            "Tree: Model > Predictions",
            "Test rows: Data Sample > Predictions",
        ],
        "The two samples are drawn separately, so they overlap. Link the Remaining Data of "
        "'Training rows' to Predictions.",
    ),
    28: exercise(
        "E",
        {"rows": 240, "columns": 30, "informative": 1, "rows_per_patient": 4},
        [
            node("kNN", (2.9, 1.4)),
            node("Data Table", (1.4, -0.3)),
            node("Test and Score", (4.5, 0.3)),
        ],
        [
            "Samples > Data Table",
            "Samples > kNN",
            "Samples > Test and Score",
            "kNN: Learner > Test and Score",
        ],
        "Each patient has four rows, and Test and Score splits them. Put Cross-Validate in its "
        "place.",
    ),
    29: exercise(
        "F",
        NARROW,
        [
            node(MODEL, (1.4, 1.6)),
            node("First look", (1.4, -0.1), "Test and Score"),
            matrix_with("Clean up", (2.9, -0.1), ("C1", "C2"), right=True),
            node("Test and Score", (4.5, 0.3)),
        ],
        [
            "Samples > First look",
            f"Samples > {MODEL}",
            f"{MODEL}: Learner > First look",
            "First look > Clean up",
            "Clean up: Selected Data > Test and Score",
            f"{MODEL}: Learner > Test and Score",
        ],
        "'Clean up' passes on only the samples that the model got right, and new samples will not "
        "be so kind. Link Samples straight to Test and Score.",
    ),
}
