"""Leaks in how a study was done: patients, copies, batches, late columns, time and cohorts."""

from ..workflows import Lesson
from .parts import (
    MATRIX,
    PLOT,
    data,
    node,
)

LESSONS = {
    14: Lesson(
        "repeated-patients",
        "Fifty patients, four times each",
        "The labels are random, and nothing is preprocessed.",
        [
            data("Patients", (0, 1), rows=200, columns=50, rows_per_patient=4),
            node("kNN", (2, 1), n_neighbors=1),
            node("Folds by row", (3.4, 0), "Cross-Validate", group_name=""),
            node("Folds by patient", (3.4, 2), "Cross-Validate"),
        ],
        [
            "Patients > Folds by row",
            "Patients > Folds by patient",
            "kNN: Learner > Folds by row",
            "kNN: Learner > Folds by patient",
        ],
        """
        Ask: Can cross-validation score far over 50% here?
        Do: Open 'Folds by row', where Group by is None, and 'Folds by patient', where it is
        Automatic. Look at their Folds tabs too.
        Answer: Split by row it is nearly perfect: a row's nearest neighbour is the same patient.
        Split by patient it is chance. Test and Score would split by row, and not warn.

        Ask: What if each patient is measured once?
        Do: In Patients, set Rows per patient to 1.
        Answer: Both score the same, near 50%. What do the rows of your own data share: an animal,
        a plate, a day?
        """,
    ),
    15: Lesson(
        "oversampling",
        "Balancing the classes",
        "One class is three times as common, so the other's rows are repeated. The data is noise.",
        [
            data("Unbalanced noise", (2.4, 1), rows=200, columns=20, imbalance=3),
            node("kNN", (0, 2.2), n_neighbors=1),
            node("Preprocess in CV", (0.9, 0.9), balancing="oversample"),
            node("Cross-Validate", (3.3, 0)),
            node("Unknown-Aware Matrix", (4.5, 0), MATRIX),
            node("Leakage Check", (3.6, 2.2), permutations=19),
        ],
        [
            "kNN: Learner > Preprocess in CV",
            "Preprocess in CV: Learner > Cross-Validate",
            "Unbalanced noise > Cross-Validate",
            "Cross-Validate: Predictions > Unknown-Aware Matrix",
            "Preprocess in CV: Preprocessor > Leakage Check",
            "Unbalanced noise > Leakage Check",
            "kNN: Learner > Leakage Check",
        ],
        """
        Ask: Repeating a row adds no information. Does it matter whether you do it before the
        split or after?
        Do: Open Leakage Check, which does both. In the matrix, read the small class's recall.
        Answer: It does. Before the split, a test row's copy waits among the training rows, and
        noise gets an AUC over 0.8. Inside the folds it stays near 0.5.

        Ask: Undersampling drops rows of the large class. Will that leak too?
        Do: In Preprocess in CV, choose Undersample large classes. Read the verdict.
        Answer: No leak is found, as nothing is copied.
        """,
    ),
    18: Lesson(
        "bladder-batches",
        "Bladder samples",
        "Genes tell cancer, normal tissue and biopsies apart, in 57 samples measured in five runs.",
        [
            data("Bladder", (0, 0.6), "bladder"),
            node("Distributions", (2.2, -0.1)),
            node("Select Features", (0, 1.7), k=50),
            node("Preprocess in CV", (1.9, 2.2)),
            node("Logistic Regression", (0, 2.6)),
            node("Test and Score", (4, 0.7)),
            node("Cross-Validate", (4, 1.8)),
        ],
        [
            "Bladder > Distributions",
            "Select Features: Preprocessor > Preprocess in CV",
            "Logistic Regression: Learner > Preprocess in CV",
            "Bladder > Test and Score",
            "Bladder > Cross-Validate",
            "Preprocess in CV: Learner > Test and Score",
            "Preprocess in CV: Learner > Cross-Validate",
        ],
        """
        Do: Open Test and Score, and note the accuracy (CA). The genes are selected inside the
        folds. Then open Distributions, and choose the variable batch.
        Answer: About 95%. But most batches hold just one or two kinds of tissue.

        Ask: The next samples will come in a new batch. What accuracy do you expect there?
        Do: Open Cross-Validate, and choose batch under Group by.
        Answer: About 80%. Part of what the model learned was the batch. Had each tissue been
        measured in one batch alone, no analysis could tell the two apart. So mix the classes
        when you plan the runs.
        """,
    ),
    20: Lesson(
        "late-column",
        "Who has an infection?",
        "A model learns from a clinic's records, and is then used at the door.",
        [
            data("Records", (0, 0.3), "clinic", rows=300),
            node("Select Columns", (1.2, 0.3)),
            node("Logistic Regression", (2.6, 1.1)),
            node("Test and Score", (4.2, 0)),
            data("New patients", (2.6, 2.2), "clinic-new", rows=300, seed=1),
            node("Predictions", (4.2, 1.7)),
        ],
        [
            "Records > Select Columns",
            "Select Columns: Data > Test and Score",
            "Select Columns: Data > Logistic Regression",
            "Logistic Regression: Learner > Test and Score",
            "Logistic Regression: Model > Predictions",
            "New patients > Predictions",
        ],
        """
        Do: Open Test and Score, and note the accuracy (CA).
        Answer: About 99%, and the cross-validation is done by the book.

        Ask: What will the model score on patients who have just arrived?
        Do: Open Predictions, where CA is at the bottom. Look through the columns for the reason.
        Answer: 50%. The model reads 'antibiotics', which is filled in after the diagnosis. At the
        door it is still 'no' for everyone.

        Ask: What will the two scores be without that column?
        Do: In Select Columns, move antibiotics to Ignored.
        Answer: Both about 75%. Ask of each column: will I know it when I need the call?
        """,
    ),
    21: Lesson(
        "time",
        "Daily readings",
        "Twenty sensors are read each day, and the machine is sound or faulty.",
        [
            data("Readings", (0, 1), "readings", rows=600),
            node("Scatter Plot", (2, -0.2)),
            node("kNN", (2.4, 1.05), n_neighbors=1),
            node("Test and Score", (4, 0.3)),
            node("Cross-Validate", (4, 2.6)),
        ],
        [
            "Readings > Scatter Plot",
            "Readings > Test and Score",
            "Readings > Cross-Validate",
            "kNN: Learner > Test and Score",
            "kNN: Learner > Cross-Validate",
        ],
        """
        Ask: In truth the sensors have nothing to do with the faults. What will random folds score?
        Do: Open Test and Score. Then, in Scatter Plot, put day on the x axis.
        Answer: Over 90%. Yesterday and tomorrow are in the training rows, with nearly the same
        readings and the same state.

        Ask: In use, a model knows only the past. What will it score then?
        Do: Open Cross-Validate, and its Folds tab.
        Answer: Far less, and no better than luck. It found the time column, and tests only on later
        days. Its interval is wide and holds 50%, because each long spell counts as one sample.
        """,
    ),
    22: Lesson(
        "shifted-cohort",
        "Another hospital",
        "A model that was trained in one hospital is sent to a second one.",
        [
            data("First hospital", (0, 0), "scans", rows=120),
            node("Committee", (0, 1.2)),
            node("Preprocess in CV", (1.4, 1.2)),
            node("Cross-Validate", (3, 0), folds=5),
            data("Second hospital", (1.4, 2.3), "scans-new", rows=120, seed=1),
            node("Classify", (3, 1.7)),
            node("Unknown-Aware Matrix", (4.4, 1.7), MATRIX),
        ],
        [
            "First hospital > Preprocess in CV",
            "Committee: Learner > Preprocess in CV",
            "Preprocess in CV: Learner > Cross-Validate",
            "First hospital > Cross-Validate",
            "Preprocess in CV: Model > Classify",
            "Second hospital > Classify",
            "Classify > Unknown-Aware Matrix",
        ],
        """
        Ask: Cross-Validate gives over 90% in the first hospital. Will that hold in the second?
        Do: Open Classify, and read its message. Tick the box, and open the matrix.
        Answer: No. The second scanner gives values half as large, and nearly every tumour is called
        healthy. A score holds only for samples like those that were tested.

        Ask: Which step would make the scanner's brightness irrelevant?
        Do: In Preprocess in CV, set Normalise samples to Rank within samples.
        Answer: Ranks are the same at any brightness, so the score holds again. They would not mend
        a difference in the patients themselves.
        """,
    ),
    16: Lesson(
        "your-own-study",
        "From your file to a paper",
        "The manual's page of this name goes through these steps on a real study.",
        [
            node("File", (0, 0.5)),
            node("First cohort", (0.9, 0.5), "Select Rows"),
            node("Committee", (0, 1.7)),
            node("Ranks", (0.9, 1.7), "Preprocess in CV", normalising="rank"),
            node("Choose in CV", (2, 1.7), feature_counts="10, 50", folds=3),
            node("Random Forest", (2, -0.3), use_random_state=True, n_estimators=50),
            node("Cross-Validate", (3.3, 0.3), folds=5),
            node("Classify", (3.3, 1.7)),
            node(PLOT, (4.5, 1.1)),
            node("Unknown-Aware Matrix", (4.5, 2.2), MATRIX),
        ],
        [
            "File > First cohort",
            "Committee: Learner > Ranks",
            "Ranks: Learner > Choose in CV",
            "First cohort: Matching Data > Choose in CV",
            "First cohort: Matching Data > Cross-Validate",
            "Choose in CV: Learner > Cross-Validate: Learner",
            "Random Forest: Learner > Cross-Validate: Learner",
            "Choose in CV: Model > Classify",
            "First cohort: Unmatched Data > Classify",
            f"Classify > {PLOT}",
            "Classify > Unknown-Aware Matrix",
        ],
        """
        Do: In File, load your data in place of the flowers, and make the class its target. If it
        is no expression data, open Ranks and set Normalise samples to No.

        Do: In 'First cohort', add a condition for the rows to learn from. The rest are the test.

        Do: Open Cross-Validate. Save the comparison as an image, and copy the Methods tab.

        Do: Only now open Classification Plot and the matrix, and change nothing afterwards.
        """,
    ),
    30: Lesson(
        "clinical-study",
        "From a risk to a decision",
        "Who will die within two years? The manual's page of this name goes through these steps.",
        [
            data("Development", (0, 0.9), "flchain-development"),
            node("Committee", (0, 2)),
            node("Logistic Regression", (0.9, -0.1)),
            node("Compare", (2.2, 0.2), "Cross-Validate", folds=5),
            node("Threshold in CV", (1.5, 2)),
            node("Test the threshold", (3, 1), "Cross-Validate", folds=5),
            node("Save Model", (3, 1.9)),
            data("Later cohort", (1.5, 2.9), "flchain-later"),
            node("Classify", (3, 2.8)),
            node("Score Report", (4.5, 2), by="sex"),
            node(PLOT, (4.5, 2.9), order="agreement"),
        ],
        [
            "Development > Compare",
            "Committee: Learner > Compare",
            "Logistic Regression: Learner > Compare",
            "Committee: Learner > Threshold in CV",
            "Development > Threshold in CV",
            "Development > Test the threshold",
            "Threshold in CV: Learner > Test the threshold",
            "Threshold in CV: Model > Save Model",
            "Threshold in CV: Model > Classify",
            "Later cohort > Classify",
            "Classify > Score Report",
            f"Classify > {PLOT}",
        ],
        """
        Ask: One resident in eighteen died. What does an accuracy of 94% say about a model?
        Do: Open Compare.
        Answer: Nothing: answering 'no' to all scores that. Both learners miss over nine deaths in
        ten, though their risks are good, with an AUC of about 0.8.

        Ask: How many false alarms, in 1,000 residents, is the price of catching 90% of deaths?
        Do: Open Threshold in CV, and then 'Test the threshold'. Try other shares.
        Answer: Nearly 600. Decide now what you can bear, before you look at the later cohort.

        Do: Open Score Report, and change nothing afterwards. Save its curves, and copy the Methods
        tab. Save Model writes the file for a colleague.
        """,
    ),
}
