"""Find the leak, in real data. Four of the five workflows have one, and no canvas says which."""

from ..workflows import Lesson, Node
from .parts import data, full_tree, matrix_with, node, scaling, stock_selection

MODEL = "Logistic Regression"
STEPS = """
Ask: {question}
Do: Open '{score}', and look at the widgets and their links. Write down the score, and what you
would change.

Do: {check}Right-click the canvas, add Workflow Audit, and open it. If there is a leak, mend it.
Write down the score that you would report.
Answer: {answer}
"""
RELAPSE = "Who will relapse within three years? Will the CA in '{score}' hold for other women?"
NEW_ROWS = "New rows"


def exercise(
    letter: str, nodes: list[Node], links: list[str], question: str, answer: str
) -> Lesson:
    """The last of the nodes shows the score."""
    score, has_new_rows = nodes[-1].title, any(each.title == NEW_ROWS for each in nodes)
    check = "Compare that score with the one in 'On new rows'. " if has_new_rows else ""
    return Lesson(
        f"find-the-leak-{letter.lower()}",
        f"Find the leak, {letter}",
        "A colleague sends you this workflow. It may or may not be sound.",
        nodes,
        [*links, f"{NEW_ROWS} > On new rows"] if has_new_rows else links,
        STEPS.format(
            question=question.format(score=score), score=score, check=check, answer=answer
        ),
    )


def new_rows(dataset: str) -> list[Node]:
    return [data(NEW_ROWS, (2.9, 3), dataset), node("On new rows", (4.5, 2.6), "Predictions")]


WOMEN = [data("Women", (0, 0.8), "relapse"), *new_rows("relapse-new")]
EXERCISES = [
    exercise(
        "A",
        [
            *WOMEN,
            node("Training rows", (1.4, 1.3), "Data Sampler"),
            full_tree("Tree", (2.9, 2)),
            node("Test rows", (1.4, 0), "Data Sampler", sampleSizePercentage=30, stratify=True),
            node("Predictions", (4.5, 0.6)),
        ],
        [
            "Women > Training rows",
            "Women > Test rows",
            "Training rows: Data Sample > Tree",
            "Tree: Model > Predictions",
            "Test rows: Data Sample > Predictions",
            "Tree: Model > On new rows",
        ],
        RELAPSE,
        "The two samples are drawn separately, so they overlap. Remove the link from 'Test rows' "
        "to Predictions. Link 'Training rows' to Predictions, double-click that link, and drag "
        "from Remaining Data to Data. CA falls from about 0.9 to about 0.65, near the score on "
        "new rows.",
    ),
    exercise(
        "B",
        [
            data("Chicks", (0, 0.6), "chicks"),
            *new_rows("chicks-new"),
            node("Random Forest", (1.6, 1.9), use_random_state=True),
            node("Data Table", (1.6, -0.3)),
            node("Test and Score", (4.5, 0.3)),
        ],
        [
            "Chicks > Data Table",
            "Chicks > Random Forest",
            "Chicks > Test and Score",
            "Random Forest: Learner > Test and Score",
            "Random Forest: Model > On new rows",
        ],
        "How much will a chick weigh? R2 is the share of the variation that a model explains. "
        "Will the R2 in '{score}' hold for other chicks?",
        "Each chick is weighed many times, and Test and Score splits its rows. Add Cross-Validate "
        "under Test and Score, link Chicks and Random Forest to it, and delete Test and Score. "
        "Cross-Validate keeps each chick in one fold and hides its name, and R2 falls from over "
        "0.9 to about 0.8. The model in 'On new rows' does worse still, as it reads names that it "
        "has never seen.",
    ),
    exercise(
        "C",
        [
            *WOMEN,
            node("Data Sampler", (1.1, 0.8), sampleSizePercentage=50, stratify=True),
            stock_selection("Preprocess", (2.1, 1.6), 3),
            node(MODEL, (3.2, 1.6)),
            node("Predictions", (4.5, 0.6)),
        ],
        [
            "Women > Data Sampler",
            "Data Sampler: Data Sample > Preprocess",
            f"Preprocess: Preprocessed Data > {MODEL}: Data",
            f"{MODEL}: Model > Predictions",
            "Data Sampler: Remaining Data > Predictions",
            f"{MODEL}: Model > On new rows",
        ],
        RELAPSE,
        "This one is sound. The columns are chosen on the training half alone. Both scores are "
        "near 0.68, and differ by no more than luck.",
    ),
    exercise(
        "D",
        [
            data("Tumours", (0, 1.2), "gds360"),
            stock_selection("Preprocess", (2, 0), 10),
            scaling((0.6, 2.6)),
            node(MODEL, (2.4, 2.6)),
            node("Test and Score", (4.5, 1.2)),
        ],
        [
            "Tumours > Preprocess",
            "Preprocess: Preprocessed Data > Test and Score",
            "Preprocess: Preprocessor > Test and Score",
            f"Normalize: Preprocessor > {MODEL}",
            f"{MODEL}: Learner > Test and Score",
        ],
        "Your colleague has done the lesson on choosing genes, and links the recipe. Will the CA "
        "in '{score}' hold for other tumours?",
        "The recipe is linked, but the data beside it already holds only the chosen genes. "
        "Double-click the link from Preprocess, click the line from Preprocessed Data to remove "
        "it, and press OK. Then link Tumours to Test and Score. CA falls from over 0.9 to about "
        "0.7.",
    ),
    exercise(
        "E",
        [
            *WOMEN,
            scaling((0, 2.1)),
            node(MODEL, (1.3, 2.1)),
            node("First look", (2, -0.2), "Test and Score"),
            matrix_with("Clean up", (3.2, -0.2), ("no", "yes"), right=True),
            node("Test and Score", (4.5, 0.9)),
        ],
        [
            "Women > First look",
            f"Women > {MODEL}",
            f"Normalize: Preprocessor > {MODEL}",
            f"{MODEL}: Learner > First look",
            "First look > Clean up",
            "Clean up: Selected Data > Test and Score",
            f"{MODEL}: Learner > Test and Score",
            f"{MODEL}: Model > On new rows",
        ],
        RELAPSE,
        "'Clean up' passes on only the women whom the model got right, and new patients will not "
        "be so kind. Remove its link to Test and Score, and then link Women to Test and Score. CA "
        "falls from over 0.9 to about 0.7, as on new rows.",
    ),
]
