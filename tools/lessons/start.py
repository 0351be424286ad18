"""The canvas itself, and a committee's votes and refusals."""

from ..workflows import Lesson
from .parts import MATRIX, PLOT, data, node

CANVAS = Lesson(
    "the-canvas",
    "Five minutes on the canvas",
    "Each circle is a widget. A link carries one widget's output to another's input.",
    [
        data("Yeast", (0, 0), "yeast"),
        node("Data Sampler", (1.6, 0.5)),
        node("Data Table", (3.2, 0)),
    ],
    [],
    """
    Do: Make a link. Drag from the dotted arc on the right of Yeast to the arc on the left of Data
    Table. Then double-click Data Table. How many rows has it?
    Answer: 186. Each row is a yeast gene. Its class, the thing to predict, is its function.

    Do: Remove the link: right-click it, and choose Remove. Then link Yeast to Data Sampler, and
    Data Sampler to Data Table. How many rows arrive now?
    Answer: 131, a random 70%. Always remove an old link first. If you do not, Orange keeps it, and
    puts the new one on another input.

    Do: Redirect the last link. Double-click it, and drag from Remaining Data to Data. Press OK. How
    many rows arrive?
    Answer: 55, the other 30%. The words on a link say what it carries.

    Do: Look at how a model is tested. The rows are dealt into five folds. Four train a model, and
    the fifth is held out to test it. Then the folds take turns.
    Picture: folds
    Answer: That is cross-validation. Every row is predicted once, by a model that never saw it.

    Do: Look at how a test goes wrong. Which of the two lets the test rows help the model?
    Picture: leak
    Answer: The upper one. Help that will be missing in real use is called a leak. It makes a score
    too good, and nothing on the screen looks broken.

    Do: Build a workflow from nothing, in the empty space. Right-click there to add Lesson Data,
    open it, and choose Yeast gene functions. Add Logistic Regression and Test and Score. Link the
    first two to the third. Then open Test and Score, and read CA.
    Answer: About 0.99. CA, the classification accuracy, is the share of rows that are called
    rightly, here in cross-validation.

    Do: Add Confusion Matrix and Scatter Plot. Link Test and Score to the matrix. Link Lesson Data,
    and then the matrix, to the plot. In the matrix, press Select Misclassified. How many genes are
    wrong?
    Answer: About two. The plot fills in the points that you select, unless a value is missing.
    """,
)

KHAN = Lesson(
    "khan-tumours",
    "A committee diagnoses tumours",
    "Ten networks learn four childhood cancers from 2,308 genes, and vote on 25 new samples.",
    [
        data("Training samples", (0, 0), "khan-train"),
        data("Test samples", (1.1, 1), "khan-test"),
        node("Committee", (1.1, 0)),
        node("Classify", (2.2, 0.5)),
        node(PLOT, (3.3, 0.5)),
        node("Unknown-Aware Matrix", (4.5, 0.5), MATRIX),
        data("Overlapping classes", (0, 2), rows=400, columns=10, informative=2),
        node("Second committee", (1.1, 2.8), "Committee"),
        node("Cross-Validate", (2.8, 2.2), folds=5),
        node("Second matrix", (4.5, 2.2), MATRIX),
    ],
    [
        "Training samples > Committee",
        "Committee: Model > Classify",
        "Test samples > Classify",
        f"Classify > {PLOT}",
        f"{PLOT}: Predictions > Unknown-Aware Matrix",
        "Overlapping classes > Cross-Validate",
        "Second committee: Learner > Cross-Validate",
        "Cross-Validate: Predictions > Second matrix",
    ],
    """
    Ask: The cancers are Burkitt lymphoma (BL), Ewing's sarcoma (EWS), neuroblastoma (NB) and
    rhabdomyosarcoma (RMS). One is called when 7 of the 10 networks agree; otherwise the call is
    Unknown. Of the test samples, 20 have one of the four. How many will be called rightly?
    Do: Double-click Classification Plot. Each row is a sample, and the numbers are votes.
    Answer: Nearly all: 18 or more. A wrong call is striped, and its true class is red.

    Ask: The other five are outsiders. TEST-9 and TEST-13 are healthy muscle, and TEST-3, TEST-5 and
    TEST-11 are other cancers. How many of the five will be called Unknown?
    Do: Find them in the plot. Unknown-Aware Matrix counts them as 'Unknown or untrained'.
    Answer: Only some. Healthy muscle is called RMS, a cancer of muscle. The networks know four
    answers, and can agree on a wrong one.

    Ask: Will it help to require all 10 votes?
    Do: In the plot, move Votes required to 10, and watch the matrix.
    Answer: In part. Every call with a dissenter becomes Unknown, right or wrong. But healthy muscle
    is still called cancer, with all ten votes. About half of all such committees do that.

    Ask: A committee can also refuse samples that are unlike those it learned from. What will it
    cost to refuse all five outsiders?
    Do: Move Votes required back to 7. In Committee, tick Refuse unfamiliar samples, and set
    Accepted loss to 12%. Read the matrix.
    Answer: All five are refused, and so are a third or more of the real tumours. Which is worse in
    a clinic: a second test, or cancer for healthy muscle? Note too that you chose the 12% by these
    samples, so they no longer test it.

    Ask: The lower workflow learns two classes that overlap. Will disagreement catch most errors?
    Do: Open 'Second matrix', and compare wrong with refused.
    Answer: No. About one sample in seven is called wrongly, and few are refused. Networks that
    learn from the same rows mostly err together.

    Ask: To get at most 5% wrong, what share of the samples must be refused?
    Do: In 'Second committee', tick Limit wrong calls. Read 'Second matrix' again.
    Answer: About a third. The matrix shows the target of 5% beside what was reached. It holds on
    average, so one test can land a little over it.
    """,
)
