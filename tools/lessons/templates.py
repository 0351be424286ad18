"""Whole studies, to put one's own data into."""

from ..workflows import Lesson
from .parts import MATRIX, PLOT, data, node

OWN_STUDY = Lesson(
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
)

CLINICAL_STUDY = Lesson(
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
)
