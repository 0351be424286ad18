"""Overfitting, and why a model is tested on rows that it has not seen."""

from ..workflows import Lesson
from .parts import (
    best_pair,
    by_prediction,
    data,
    full_tree,
    matrix_with,
    node,
    shuffle,
)

LESSONS = {
    17: Lesson(
        "decision-map",
        "Where the boundary goes",
        "Networks learn to tell two moons apart. One label in seven is wrong.",
        [
            data("Moons", (1, 0), "moons", rows=150, label_noise=15),
            node("Decision Map", (3, 0), hidden_units=1, penalty=0.0, unfamiliar=False),
        ],
        ["Moons > Decision Map"],
        """
        Ask: Each network has one hidden unit. What shape will its boundary have?
        Do: Double-click Decision Map. Circles trained the networks; squares were held out.
        Answer: Nearly a straight line, which cannot follow the moons. Both errors are high.

        Ask: With 32 hidden units, which error will fall: training, held-out, or both?
        Do: Move Hidden units to 32. Then press Play, and watch the two errors.
        Answer: The training error falls almost to nothing, and the held-out error does not. The
        networks draw islands round the wrong labels. That is overfitting.

        Ask: A weight penalty makes bends costly. What will it do to each error?
        Do: Move Weight penalty to 0.1. Then press Resample a few times.
        Answer: The islands go. The training error rises, and the held-out error falls. Only the
        second one says how the model will do. Resample shows how much of it is luck.
        """,
    ),
    2: Lesson(
        "cross-validation",
        "Cross-validation, and a look at the errors",
        "Logistic regression predicts what a yeast gene does.",
        [
            data("Yeast", (0, 0), "yeast"),
            node("Logistic Regression", (0, 1)),
            node("Test and Score", (1.4, 1)),
            matrix_with("Confusion Matrix", (2.8, 1), ("Proteas", "Resp", "Ribo"), right=False),
            best_pair("Scatter Plot", (4.2, 0)),
        ],
        [
            "Yeast > Test and Score",
            "Logistic Regression: Learner > Test and Score",
            "Test and Score > Confusion Matrix",
            "Yeast > Scatter Plot: Data",
            "Confusion Matrix > Scatter Plot: Data Subset",
        ],
        """
        Ask: Each gene is predicted by a model that never saw it. How many of the 186 will be wrong?
        Do: Open Test and Score, where CA is the accuracy. Then open Confusion Matrix.
        Answer: Two. The score is fair, because no gene helped to train the model that predicted it.

        Ask: Where will the errors lie in a plot of the three classes?
        Do: Open Scatter Plot. The errors are the filled points.
        Answer: One lies far from its own class. The other has a missing value, and is not drawn.

        Ask: Will the number of folds move the score much?
        Do: In Test and Score, try 2 folds, then 20.
        Answer: Hardly. With a clear pattern, half of the genes are enough to learn it.
        """,
    ),
    3: Lesson(
        "testing-on-training-data",
        "Two trees",
        "Each tree is asked about the genes that it was grown on. One gets shuffled labels.",
        [
            data("Yeast", (0, 0.5), "yeast"),
            full_tree("True tree", (1.9, 0)),
            node("True predictions", (3, 0.6), "Predictions"),
            by_prediction("True distributions", (4.3, 0.6)),
            node("True tree viewer", (4.3, -0.3), "Tree Viewer", zoom=1),
            shuffle((0.8, 2.1)),
            full_tree("Shuffled tree", (1.9, 1.6)),
            node("Shuffled predictions", (3, 2.4), "Predictions"),
            by_prediction("Shuffled distributions", (4.3, 2.4)),
            node("Shuffled tree viewer", (4.3, 1.5), "Tree Viewer", zoom=1),
        ],
        [
            "Yeast > True tree",
            "Yeast > True predictions",
            "True tree: Model > True predictions",
            "True tree: Model > True tree viewer",
            "True predictions: Predictions > True distributions",
            "Yeast > Randomize",
            "Randomize > Shuffled tree",
            "Randomize > Shuffled predictions",
            "Shuffled tree: Model > Shuffled predictions",
            "Shuffled tree: Model > Shuffled tree viewer",
            "Shuffled predictions: Predictions > Shuffled distributions",
        ],
        """
        Ask: Randomize deals the labels out at random, so nothing can be learned. What will the
        lower tree score?
        Do: Open both predictions, where CA is at the bottom, and both distributions.
        Answer: Both trees look almost perfect.

        Ask: How will the two trees differ?
        Do: Open both tree viewers.
        Answer: The lower one is many times larger: it has memorised the rows. A score on training
        data measures memory.

        Ask: Which tree will suffer if its depth is limited to 2?
        Do: Open both trees, and limit the maximal depth to 2.
        Answer: Only the lower one, which falls to about 66%. A real pattern has a short
        description, and noise has none.
        """,
    ),
    4: Lesson(
        "held-out-testing",
        "A separate test set, then cross-validation",
        "A tree that is grown on shuffled labels meets rows that it has not seen.",
        [
            data("Yeast", (0, 1), "yeast"),
            shuffle((0.9, 1)),
            node("Data Sampler", (1.8, 0.6), stratify=True),
            full_tree("Tree", (2.7, 0)),
            node("Predictions", (3.5, 0.6)),
            by_prediction("Distributions", (4.5, 0.6)),
            full_tree("Tree learner", (1.8, 2)),
            node("Test and Score", (3.5, 1.6)),
        ],
        [
            "Yeast > Randomize",
            "Randomize > Data Sampler",
            "Data Sampler: Data Sample > Tree",
            "Tree: Model > Predictions",
            "Data Sampler: Remaining Data > Predictions",
            "Predictions: Predictions > Distributions",
            "Randomize > Test and Score",
            "Tree learner: Learner > Test and Score",
        ],
        """
        Ask: 65% of the genes are ribosomal. Will the tree beat someone who always says so?
        Do: Open Predictions and Distributions, for the held-out 30%. Then open Test and Score,
        which grows a new tree in each fold.
        Answer: No: both scores are near 50%. The predicted classes come in the right shares, but
        fall on the wrong genes.

        Ask: And with the true labels?
        Do: In Randomize, untick Classes.
        Answer: Both scores jump to about 90% or more, for now there is something to learn.
        Cross-validation's is the steadier one, as it tests all 186 genes and not 55.
        """,
    ),
    11: Lesson(
        "overtraining",
        "Training on and on",
        "Two committees of large networks learn a weak signal, with and without a weight penalty.",
        [
            data("Weak signal", (0, 1), rows=200, columns=30, informative=2),
            node("No penalty", (1.5, 0), "Committee", hidden_units=50, alpha=0.0),
            node("Curves, no penalty", (3.3, 0.4), "Overfitting Curves"),
            node("With penalty", (1.5, 2), "Committee", hidden_units=50, alpha=10.0),
            node("Curves, with penalty", (3.3, 1.6), "Overfitting Curves"),
        ],
        [
            "Weak signal > Curves, no penalty",
            "No penalty: Learner > Curves, no penalty",
            "Weak signal > Curves, with penalty",
            "With penalty: Learner > Curves, with penalty",
        ],
        """
        Ask: Only 2 of the 30 columns say anything about the class. How will the loss on held-out
        rows change as training goes on?
        Do: Open both Curves. Thin lines are the members, each on the part that it left out.
        Answer: With no penalty it falls, turns and climbs, while the training loss goes to 0: the
        networks learn the noise. The penalty keeps it low.

        Ask: Is the largest penalty the best one?
        Do: In 'Curves, no penalty', set Against to Weight penalty. Find the lowest held-out loss.
        Answer: No. At 100 the curves meet, but only because the networks learn next to nothing.
        The aim is a low held-out loss, and not a small gap.

        Ask: Without a penalty, will more rows help?
        Do: In the same window, set Against to Training rows.
        Answer: Yes: the held-out loss falls as rows are added. Noise is harder to memorise in many
        rows than in few.
        """,
    ),
}
