"""A committee's votes and refusals."""

from ..workflows import Lesson
from .parts import (
    MATRIX,
    PLOT,
    data,
    node,
)

LESSONS = {
    1: Lesson(
        "khan-committee",
        "A committee diagnoses tumours",
        "Ten networks learn four childhood cancers from 2,308 genes, and vote on 25 new samples.",
        [
            data("Training samples", (0, 0), "khan-train"),
            data("Test samples", (1.1, 1.2), "khan-test"),
            node("Committee", (1.1, 0)),
            node("Classify", (2.2, 0.6)),
            node(PLOT, (3.3, 0.6)),
            node("Unknown-Aware Matrix", (4.5, 0.6), MATRIX),
        ],
        [
            "Training samples > Committee",
            "Committee: Model > Classify",
            "Test samples > Classify",
            f"Classify > {PLOT}",
            f"{PLOT}: Predictions > Unknown-Aware Matrix",
        ],
        """
        Ask: A class is called when 7 of the 10 networks agree. Of the 25 test samples, 20 have one
        of the four cancers. How many of those will be called rightly?
        Do: Double-click Classification Plot. Each row is a sample, and the numbers are votes.
        Answer: Nearly all. A wrong call is striped, and its true class is red.

        Ask: The other five are outsiders. TEST-9 and TEST-13 are healthy muscle, and TEST-3, TEST-5
        and TEST-11 are other cancers. How many of the five will be called Unknown?
        Do: Find them in the plot. Then open Unknown-Aware Matrix, and read its Unknown row.
        Answer: Only some: two to four, as luck deals the training samples to the members. Healthy
        muscle is called RMS, a cancer of muscle. The networks know four answers, and can agree on
        a wrong one.

        Ask: What will happen if all 10 votes are required?
        Do: In the plot, move Votes required to 10, and watch the matrix.
        Answer: Every call with a dissenter becomes Unknown. That catches most wrong calls, and
        some right ones too. Safer calls cost calls.
        """,
    ),
    12: Lesson(
        "khan-gene-panel",
        "A small gene panel",
        "Each member picks its own 8 genes.",
        [
            data("Training samples", (0, 0), "khan-train"),
            node("Select Features", (0, 1), k=8, score="per_class"),
            node("Committee", (1.1, 0.3)),
            data("Test samples", (1.1, 1.5), "khan-test"),
            node("Classify", (2.2, 0.8)),
            node(PLOT, (3.3, 0.8)),
            node("Unknown-Aware Matrix", (4.5, 0.8), MATRIX),
        ],
        [
            "Training samples > Committee",
            "Select Features: Preprocessor > Committee",
            "Committee: Model > Classify",
            "Test samples > Classify",
            f"Classify > {PLOT}",
            f"{PLOT}: Predictions > Unknown-Aware Matrix",
        ],
        """
        Ask: Can 8 genes do the work of 2,308?
        Do: Open Classification Plot beside Unknown-Aware Matrix. Move Votes required.
        Answer: Nearly. A stricter vote only ever turns calls into Unknown, and trains nothing.

        Ask: How many genes would a laboratory have to measure for this model?
        Do: Open Committee, and read Columns used. Then tick One panel for all members.
        Answer: More than 8 at first, as the members pick different genes. With one panel it is 8.

        Ask: If you choose the panel or the votes by these 25 samples, are they still a test set?
        Answer: No. Choose with Cross-Validate on the training samples, and test once.
        """,
    ),
    13: Lesson(
        "khan-outsiders",
        "Samples of a class never trained on",
        "Two committees on 32 genes. The lower one also refuses samples unlike its training data.",
        [
            data("Training samples", (0, 1.1), "khan-train"),
            node("Select Features", (1.1, 1), k=32),
            node("Vote alone", (1.9, 0), "Committee"),
            node("With the check", (1.9, 2.2), "Committee", refuse_unfamiliar=True),
            data("Test samples", (2.3, 1.1), "khan-test"),
            node("Classify by vote", (3.2, 0), "Classify"),
            node("Classify with check", (3.2, 2.2), "Classify"),
            node("Matrix, vote alone", (4.5, 0), MATRIX, switched_rows=["Unknown"]),
            node("Plot, with check", (4.5, 1.1), PLOT),
            node("Matrix, with check", (4.5, 2.2), MATRIX, switched_rows=["Unknown"]),
        ],
        [
            "Training samples > Vote alone",
            "Training samples > With the check",
            "Select Features: Preprocessor > Vote alone",
            "Select Features: Preprocessor > With the check",
            "Vote alone: Model > Classify by vote",
            "With the check: Model > Classify with check",
            "Test samples > Classify by vote",
            "Test samples > Classify with check",
            "Classify by vote > Matrix, vote alone",
            "Classify with check > Plot, with check",
            "Classify with check > Matrix, with check",
        ],
        """
        Ask: Two test samples are healthy muscle, and three are other cancers. Can a committee
        notice that, having never seen either?
        Do: Open both matrices. Their Unknown rows are ticked, so refusing an outsider counts as
        right. In the plot, a diamond marks a sample that is refused as unfamiliar.
        Answer: The check usually refuses one or two more outsiders than the vote alone, as they
        lie far from every training sample. It does not catch them all, and it costs a real tumour
        or two.

        Ask: What will it cost to catch them all?
        Do: In 'With the check', set Accepted loss to 30%.
        Answer: All five are refused, and so are many real tumours. Which is worse in a clinic: a
        second test, or a diagnosis of cancer for healthy muscle? No setting answers that for you.
        """,
    ),
    23: Lesson(
        "error-target",
        "How many wrong calls can you afford?",
        "A committee learns two classes that overlap.",
        [
            data("Overlapping classes", (0, 0), rows=400, columns=10, informative=2),
            node("Committee", (0, 1.3)),
            node("Cross-Validate", (2, 0.6), folds=5),
            node("Unknown-Aware Matrix", (4, 0), MATRIX),
            node(PLOT, (4, 1.3)),
        ],
        [
            "Overlapping classes > Cross-Validate",
            "Committee: Learner > Cross-Validate",
            "Cross-Validate: Predictions > Unknown-Aware Matrix",
            f"Cross-Validate: Predictions > {PLOT}",
        ],
        """
        Ask: The members refuse when they disagree. Will that catch most of their errors?
        Do: Open Unknown-Aware Matrix, and compare wrong with refused.
        Answer: No. About one sample in seven is called wrongly, and few are refused. Members that
        learn from the same rows mostly err together.

        Ask: To get at most 5% wrong, what share of the samples must be refused?
        Do: Open Committee, and tick Limit wrong calls. Read the matrix again.
        Answer: About a quarter. The curve in Classification Plot shows that trade at every level.

        Ask: And for at most 1%?
        Do: Set At most to 1%.
        Answer: More than half. The target holds on average, for samples like the training ones.
        """,
    ),
}
