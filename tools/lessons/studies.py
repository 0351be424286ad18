"""Traps in how a study was done: related rows, batches, late columns, time and rare outcomes."""

from ..workflows import Lesson
from .parts import CATEGORICAL, MATRIX, data, node, showing

RELATED_ROWS = Lesson(
    "related-rows",
    "Rows that are not strangers",
    "All the data is noise. kNN calls each row by the class of the most similar training row.",
    [
        data("Patients", (0, 0), rows=200, columns=50, rows_per_patient=4),
        node("kNN", (1.6, 1.3), n_neighbors=1),
        node("Test and Score", (4, 0)),
        node("Cross-Validate", (4, 1)),
        data("Unbalanced noise", (0, 2), rows=200, columns=20, imbalance=3),
        node("Preprocess in CV", (1.6, 2.9), balancing="oversample"),
        node("Leakage Check", (4, 2.4), permutations=19),
    ],
    [
        "Patients > Test and Score",
        "Patients > Cross-Validate",
        "kNN: Learner > Test and Score",
        "kNN: Learner > Cross-Validate",
        "Preprocess in CV: Preprocessor > Leakage Check",
        "Unbalanced noise > Leakage Check",
        "kNN: Learner > Leakage Check",
    ],
    """
    Ask: Fifty patients are measured four times each. Their labels are random, so guessing scores
    50%. Can cross-validation score far over that?
    Do: Open Test and Score, which deals the rows into folds one by one.
    Answer: It is nearly perfect. A test row's nearest neighbour is the same patient. The model
    recognises patients, and not disease.

    Ask: Cross-Validate keeps each patient's rows in one fold. What will it score?
    Do: Open Cross-Validate, and then its Folds tab.
    Answer: Near 50%, which is the truth. What do the rows of your own data share: an animal, a
    plate, a day?

    Ask: Below, one class is three times as common, so the other's rows are repeated to match. Does
    it matter whether that is done before the split or after?
    Do: Open Leakage Check, which does both: purple before the split, and orange inside the folds.
    Lines are the given labels, and bars are shuffled ones.
    Answer: It does. Before the split, a test row's copy waits among the training rows, and noise
    gets an AUC over 0.8. Inside the folds it stays near 0.5. Any duplicate rows leak in this way.

    Ask: Undersampling drops rows of the large class. Will that leak too?
    Do: In Preprocess in CV, choose Undersample large classes. Read Leakage Check's verdict.
    Answer: No leak is found, as nothing is copied.
    """,
)

BATCHES = Lesson(
    "batches-and-cohorts",
    "Another batch, another hospital",
    "Above, genes tell three kinds of bladder tissue apart. Below, a model travels.",
    [
        data("Bladder", (0, 0), "bladder"),
        showing(
            "Distributions",
            "Distributions",
            (1.6, -0.6),
            var=("batch", CATEGORICAL),
            cvar=("tissue", CATEGORICAL),
        ),
        node("Select Features", (0, 1), k=50),
        node("Logistic Regression", (1, 1.35)),
        node("50 genes", (2.2, 1.05), "Preprocess in CV"),
        node("Test and Score", (4.4, 0)),
        node("Cross-Validate", (4.4, 1)),
        data("First hospital", (0, 2.1), "scans", rows=120),
        node("Committee", (0, 3)),
        node("Preprocess in CV", (1.3, 2.3)),
        data("New patients", (2.2, 3), "scans", rows=120, seed=1),
        node("Classify", (3.2, 2.3)),
        node("Unknown-Aware Matrix", (4.4, 2.3), MATRIX),
    ],
    [
        "Bladder > Distributions",
        "Select Features: Preprocessor > 50 genes",
        "Logistic Regression: Learner > 50 genes",
        "Bladder > Test and Score",
        "Bladder > Cross-Validate",
        "50 genes: Learner > Test and Score",
        "50 genes: Learner > Cross-Validate",
        "First hospital > Preprocess in CV",
        "Committee: Learner > Preprocess in CV",
        "Preprocess in CV: Model > Classify",
        "New patients > Classify",
        "Classify > Unknown-Aware Matrix",
    ],
    """
    Do: Open Test and Score, and read CA. The genes are selected inside the folds. Then open
    Distributions, which shows each batch: the run in which a sample was measured.
    Answer: About 95%, where always guessing cancer scores 70%. But most batches hold just one or
    two kinds of tissue.

    Ask: The next samples will come in a new batch. What accuracy do you expect there?
    Do: Open Cross-Validate, and read its warning. Scroll down its settings, and
    choose batch under Group by.
    Answer: About 80%, and the 70% of guessing lies inside its interval. Part of what the model
    learned was the batch. So mix the classes when you plan the runs.

    Do: The lower model meets new patients from its own hospital. Open Unknown-Aware Matrix, and
    read the accuracy.
    Answer: Over 90%.

    Ask: Will that hold in a second hospital, with another scanner?
    Do: In 'New patients', choose Scans: second scanner. Open Classify, read its message, and tick
    the box under it. Read the matrix again.
    Answer: No. This scanner gives values half as large, and nearly every tumour is called healthy.
    A score holds only for samples like those that were tested.

    Ask: Which step would make the scanner's brightness irrelevant?
    Do: In Preprocess in CV, set Normalise samples to Rank within samples.
    Answer: Ranks are the same at any brightness, so the score is over 90% again. They would not
    mend a difference in the patients themselves.
    """,
)

TIME = Lesson(
    "late-columns-and-time",
    "Knowing the future",
    "Above, a clinic's records say who has an infection. Below, sensors watch a machine each day.",
    [
        data("Records", (0, 0), "clinic", rows=300),
        node("Select Columns", (1.1, 0)),
        node("Logistic Regression", (2.6, 0.5)),
        node("Test and Score", (4.4, -0.2)),
        data("New patients", (1.5, 1.2), "clinic-new", rows=300, seed=1),
        node("Predictions", (4.4, 0.9)),
        data("Readings", (0, 2.4), "readings", rows=600),
        node("Scatter Plot", (1.2, 3.1)),
        node("kNN", (2.9, 2.45), n_neighbors=1),
        node("Random folds", (4.4, 1.8), "Test and Score"),
        node("Cross-Validate", (4.4, 3.1)),
    ],
    [
        "Records > Select Columns",
        "Select Columns: Data > Test and Score",
        "Select Columns: Data > Logistic Regression",
        "Logistic Regression: Learner > Test and Score",
        "Logistic Regression: Model > Predictions",
        "New patients > Predictions",
        "Readings > Scatter Plot",
        "Readings > Random folds",
        "Readings > Cross-Validate",
        "kNN: Learner > Random folds",
        "kNN: Learner > Cross-Validate",
    ],
    """
    Do: Open Test and Score, and read CA.
    Answer: About 99%, and the cross-validation is done by the book.

    Ask: What will the model score on patients who have just arrived?
    Do: Open Predictions, where CA is at the bottom. Look through the columns for the reason.
    Answer: 50%. The model reads 'antibiotics', which is filled in after the diagnosis. At the door
    it is still 'no' for everyone.

    Ask: What will the two scores be without that column?
    Do: In Select Columns, move antibiotics to Ignored.
    Answer: Both about 75%. Ask of each column: will I know it when I need the call?

    Ask: In truth, the sensors below have nothing to do with the machine's faults. What will random
    folds score?
    Do: Open 'Random folds'. Then, in Scatter Plot, put day on the x axis. It is last in the list.
    Answer: Over 90%. Yesterday and tomorrow are in the training rows, with nearly the same readings
    and the same state.

    Ask: In use, a model knows only the past. What will it score then?
    Do: Open Cross-Validate, and then its Folds tab.
    Answer: Far less, and no better than luck. It found the time column, and tests only on later
    days. Its interval is wide and holds 50%, because each long spell counts as one sample.
    """,
)

RARE_OUTCOME = Lesson(
    "rare-outcome",
    "When accuracy is worthless",
    "From a blood test: who will die within two years? One resident in eighteen did.",
    [
        data("Residents", (0, 1.2), "flchain-development"),
        node("Constant", (1.6, -0.3)),
        node("Logistic Regression", (0, 2.6)),
        node("Test and Score", (4.2, 0)),
        node("Cross-Validate", (4.2, 1.2), folds=5),
        node("Threshold in CV", (4.2, 2.6)),
    ],
    [
        "Residents > Test and Score",
        "Constant: Learner > Test and Score",
        "Logistic Regression: Learner > Test and Score",
        "Residents > Cross-Validate",
        "Logistic Regression: Learner > Cross-Validate",
        "Residents > Threshold in CV",
        "Logistic Regression: Learner > Threshold in CV",
    ],
    """
    Ask: Constant reads no column, and answers 'no' for everyone. What will its CA be?
    Do: Open Test and Score, and compare the two learners.
    Answer: Over 94%, and so is that of Logistic Regression. With a rare outcome, accuracy says
    almost nothing.

    Ask: Of ten deaths, how many does Logistic Regression catch?
    Do: Open Cross-Validate, and read its first lines.
    Answer: About one. Yet its AUC is about 0.8, so it does know who is at risk. It answers
    'yes' only from a risk of 50%, and few reach that.

    Ask: A lower threshold catches more. In 1,000 residents, how many false alarms are the price of
    catching 90% of the deaths?
    Do: Open Threshold in CV.
    Answer: About 600. Accuracy falls under a half, and the model may be the more useful for it.

    Ask: And the price of catching half of them?
    Do: Set Catch at least to 50%.
    Answer: About 100. No score chooses between these for you. It depends on what a false alarm
    costs, and what a miss does.
    """,
)
