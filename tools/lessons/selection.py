"""Leaks through choosing: columns, pictures and models."""

from ..workflows import Lesson
from .parts import (
    best_pair,
    data,
    node,
    scaling,
    showing,
    shuffle,
    shuffled_tumours,
    ten_folds,
)

LESSONS = {
    5: Lesson(
        "selection-before-cv",
        "Ten genes for 24 tumours",
        "The ten best of 9,485 genes go to cross-validation, with true and with shuffled labels.",
        [
            data("Tumours", (0, 1.8), "gds360"),
            node("Select on true labels", (1.6, 1.8), "Select Features"),
            ten_folds("True labels", (4, 1.8)),
            scaling((1.2, 0.85)),
            node("Logistic Regression", (2.7, 0.85)),
            shuffled_tumours((0, 0)),
            node("Select on shuffled labels", (1.6, 0), "Select Features"),
            ten_folds("Shuffled labels", (4, 0)),
        ],
        [
            "Tumours > Select on true labels",
            "Select on true labels: Reduced Data > True labels",
            "Shuffled tumours > Select on shuffled labels",
            "Select on shuffled labels: Reduced Data > Shuffled labels",
            "Normalize: Preprocessor > Logistic Regression",
            "Logistic Regression: Learner > True labels",
            "Logistic Regression: Learner > Shuffled labels",
            "Shuffled labels > Lesson Guide",
        ],
        """
        Do: Open 'True labels', and note the cross-validated accuracy (CA).
        Answer: Over 90%. That looks like a discovery.

        Ask: 58% of the tumours are resistant. What should shuffled labels score?
        Do: Open 'Shuffled labels'. Then open 'Shuffled tumours', and press Shuffle Again ten
        times, waiting for each score. They are collected below.
        Answer: They should score 58% at most, but average about 90%. Cross-validation was fooled,
        so the score on true labels cannot be trusted either.

        Ask: Which widget do you suspect, and why?
        Do: The next lesson tests your suspicion.
        """,
    ),
    6: Lesson(
        "selected-against-all",
        "Ten genes against all genes",
        "The same shuffled labels and the same learner, with and without the selection.",
        [
            shuffled_tumours((0, 0.7)),
            node("Select Features", (1.8, -0.2)),
            ten_folds("10 genes", (4.2, -0.2)),
            node("Logistic Regression", (1.3, 1.9)),
            scaling((0, 1.9)),
            node("Preprocess in CV", (2.8, 1.9), "Preprocess in CV"),
            ten_folds("All genes", (4.2, 1.2)),
        ],
        [
            "Shuffled tumours > Select Features",
            "Select Features: Reduced Data > 10 genes",
            "Shuffled tumours > All genes",
            "Logistic Regression: Learner > Preprocess in CV",
            "Normalize: Preprocessor > Preprocess in CV",
            "Preprocess in CV: Learner > 10 genes",
            "Preprocess in CV: Learner > All genes",
        ],
        """
        Ask: One model has 9,485 genes to overfit with, and the other has 10. Which will score
        higher on shuffled labels?
        Do: Open '10 genes' and 'All genes'. Compare each accuracy (CA) with 58%. Press Shuffle
        Again in 'Shuffled tumours' a few times.
        Answer: All genes score about as a guess would. So the selection is the culprit: it saw the
        test rows, and picked genes that happen to fit them.

        Ask: How would you link the upper branch so that the selection never sees a test row?
        Do: Drag Workflow Audit from the Quorum toolbox onto the canvas, and open it. Press Mend
        the Links.
        Answer: Test and Score now gets all the genes, and the selection as a recipe for each fold.
        The score on 10 genes falls to chance.
        """,
    ),
    7: Lesson(
        "selection-inside-cv",
        "The selection as a recipe",
        "Select Features gets no data here. It hands over its recipe, in two ways.",
        [
            shuffled_tumours((2.2, -0.1)),
            node("Select Features", (0.2, 0.9)),
            scaling((0, 2.2)),
            node("Logistic Regression", (1.1, 2.2)),
            ten_folds("Test and Score", (4.3, 0.9)),
            node("Preprocess in CV", (2.6, 2.2)),
            node("Cross-Validate", (4.3, 2)),
        ],
        [
            "Normalize: Preprocessor > Logistic Regression",
            "Shuffled tumours > Test and Score",
            "Select Features: Preprocessor > Test and Score",
            "Logistic Regression: Learner > Test and Score",
            "Select Features: Preprocessor > Preprocess in CV",
            "Logistic Regression: Learner > Preprocess in CV",
            "Preprocess in CV: Learner > Cross-Validate",
            "Shuffled tumours > Cross-Validate",
        ],
        """
        Ask: Each of ten folds now selects its own genes. What will shuffled labels score?
        Do: Open Test and Score, and Cross-Validate. In the second, look at the Features tab too.
        Answer: Both score near chance; with 24 tumours, each one is worth 4 points. The folds
        disagree on the genes, as befits genes that mean nothing.

        Ask: What will the true labels score?
        Do: In 'Shuffled tumours', untick Shuffle the labels.
        Answer: About 70%, far under the score of lesson 5, and other folds move it by 10 points.
        Always guessing the larger class scores 58%, which lies inside Cross-Validate's interval.
        So these 24 tumours do not show that the genes predict anything.
        """,
    ),
    8: Lesson(
        "leakage-check",
        "Both ways, many times",
        "Leakage Check selects before the split and inside the folds, on true and shuffled labels.",
        [
            data("Tumours", (1, 0), "gds360"),
            node("Select Features", (1, 1)),
            scaling((0, 2)),
            node("Logistic Regression", (1.2, 2)),
            node("Leakage Check", (3, 1), permutations=19),
        ],
        [
            "Normalize: Preprocessor > Logistic Regression",
            "Tumours > Leakage Check",
            "Select Features: Preprocessor > Leakage Check",
            "Logistic Regression: Learner > Leakage Check",
        ],
        """
        Ask: An AUC of 0.5 is chance, and 1 is perfect. Where will the shuffles land, each way?
        Do: Open Leakage Check. Bars are shuffled labels and lines are true ones. Purple selects
        before the split, and orange inside the folds.
        Answer: Inside the folds they average about 0.5. Before the split they average over 0.9,
        which is more than the true labels earn fairly.

        Ask: Do the true labels beat chance?
        Do: Set Permutations to 100, and read the verdict. Then try another seed.
        Answer: It is a close thing, and the seed can tip it. A fair paper would give the score
        inside the folds, say how uncertain it is, and ask for more tumours.
        """,
    ),
    9: Lesson(
        "clusters-in-noise",
        "A map of ten columns",
        "Ten of 10,000 random columns are chosen by the class, and t-SNE draws the rows.",
        [
            data("Noise", (0, 0.5), rows=120, columns=10_000),
            node("Data Sampler", (1, 0.5), sampleSizePercentage=50, stratify=True),
            node("Select Features", (2.1, 0)),
            showing("t-SNE, same rows", "t-SNE", (4.4, 0), attr_color=None),
            node("Apply Domain", (3.2, 1)),
            showing("t-SNE, new rows", "t-SNE", (4.4, 1), attr_color=None),
        ],
        [
            "Noise > Data Sampler",
            "Data Sampler: Data Sample > Select Features",
            "Select Features: Reduced Data > t-SNE, same rows",
            "Data Sampler: Remaining Data > Apply Domain: Data",
            "Select Features: Reduced Data > Apply Domain: Template Data",
            "Apply Domain > t-SNE, new rows",
        ],
        """
        Ask: Every number and every label is random, and t-SNE is not told the labels. Can the two
        classes land apart?
        Do: Open 't-SNE, same rows'. Then set Color to class.
        Answer: They do. The labels reached the picture through the selection.

        Ask: Will the same ten columns part the other half of the rows?
        Do: Open 't-SNE, new rows', and set Color to class.
        Answer: No, the classes mix. The columns fitted those first rows by luck.

        Ask: And if ten columns really carry the class?
        Do: In Noise, set Informative columns to 10. Colour the new rows by class again.
        Answer: Now the new rows part too. New rows are how you tell a pattern from luck.
        """,
    ),
    10: Lesson(
        "informative-projections",
        "Informative projections, real and shuffled",
        "Orange searches thousands of scatter plots for the one that parts the classes best.",
        [
            data("Yeast", (0, 1), "yeast"),
            node("True table", (1.5, -0.2), "Data Table"),
            best_pair("True labels", (3.4, 0.3)),
            shuffle((1.5, 1.5)),
            best_pair("Shuffled labels", (3.4, 1.2)),
            node("Shuffled table", (3.4, 2.1), "Data Table"),
        ],
        [
            "Yeast > True table",
            "Yeast > True labels",
            "Yeast > Randomize",
            "Randomize > Shuffled labels",
            "Randomize > Shuffled table",
        ],
        """
        Ask: Both plots show the same two experiments. What will shuffling change: the points'
        places, their colours, or both?
        Do: Open the two plots and the two tables.
        Answer: The points stay, and only the colours move.

        Ask: Can a search through all 3,081 plots find one that parts the shuffled classes?
        Do: In 'Shuffled labels', press Find Informative Projections, and look at the best.
        Answer: No. With 186 points, luck is not enough.

        Ask: And with 20 points?
        Do: In Yeast, choose Seeded noise, with 20 rows and 100 columns. Search again.
        Answer: Now the best of 4,950 plots looks like a finding. The fewer the samples and the
        more the tries, the easier it is to fool yourself.
        """,
    ),
    19: Lesson(
        "best-of-many",
        "The best of 24 models",
        "Choose in CV tries six panel sizes with four numbers of neighbours, on noise.",
        [
            data("Noise", (0, 0), rows=40, columns=200),
            node("kNN", (0, 1.4)),
            node(
                "Choose in CV",
                (2, 1.4),
                feature_counts="1, 2, 5, 10, 20, 50",
                parameter_1="n_neighbors",
                values_1="1, 3, 5, 9",
            ),
            node("Cross-Validate", (4, 0), folds=5),
        ],
        [
            "Noise > Choose in CV",
            "kNN: Learner > Choose in CV",
            "Choose in CV: Learner > Cross-Validate",
            "Noise > Cross-Validate",
        ],
        """
        Ask: Every model is cross-validated properly, and there is nothing to learn. Guessing has
        an AUC of 0.5. What will the best of the 24 have?
        Do: Open Choose in CV. In Noise, try the seeds 0 to 4, and note the top score of each.
        Answer: About 0.65 on average. Each score is fair, but the highest of many is lucky.

        Ask: Cross-Validate repeats the whole choice inside each fold. What will it score?
        Do: Open Cross-Validate, and go through the same seeds. Its Folds tab shows each pick.
        Answer: About 0.5 on average, and the folds pick different winners. That is nested
        cross-validation, and its score is the one to report.
        """,
    ),
}
