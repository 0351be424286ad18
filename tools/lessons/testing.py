"""Overfitting, and why a model is tested on rows that it has not seen."""

from ..workflows import Lesson
from .parts import NUMERIC, by_prediction, data, full_tree, node, showing

OVERFITTING = Lesson(
    "overfitting",
    "Learning too well",
    "Networks learn to tell two moons apart. One label in seven is wrong.",
    [
        data("Moons", (0.5, 0), "moons", rows=300, label_noise=15),
        node("Decision Map", (3, 0), hidden_units=1, penalty=0.0, unfamiliar=False, rows=100),
        data("Weak signal", (0.5, 1.5), rows=200, columns=30, informative=2),
        node("Committee", (0.5, 2.5), hidden_units=50, alpha=0.0),
        node("Overfitting Curves", (3, 2)),
    ],
    [
        "Moons > Decision Map",
        "Weak signal > Overfitting Curves",
        "Committee: Learner > Overfitting Curves",
    ],
    """
    Ask: A network is made of hidden units, and each can add a bend to the boundary between the
    classes. What shape will the boundary have with just one?
    Do: Open Decision Map. Circles trained the networks, and squares were held out to test them. A
    cross marks a wrong call. Amber is Unknown, which counts as an error too.
    Answer: Nearly a straight line, which cannot follow the moons. Both errors are high.

    Ask: With 32 hidden units, which error will fall: training, held-out, or both?
    Do: Move Hidden units to 32. Press Play, and watch the two curves. Drag the bar under them to go
    back and forth.
    Answer: The training error falls almost to nothing. The held-out error falls at first, and then
    climbs, as the networks draw islands round the wrong labels. That is overfitting.

    Ask: A weight penalty makes bends costly. What will it do to each error?
    Do: Move Weight penalty to 0.3. Then press Resample a few times, for other training rows.
    Answer: The islands go. The training error rises, and the held-out error falls, mostly below
    that of the straight line. Only the held-out error says how a model will do.

    Ask: In 'Weak signal', only 2 of 30 columns say anything about the class. Loss is an error that
    also counts how sure the model was. How will the held-out loss change as training goes on?
    Do: Open Overfitting Curves. Each thin line is one network.
    Answer: It falls, turns and climbs, while the training loss goes to 0. The networks learn the
    noise.

    Ask: Is the largest penalty the best one?
    Do: Set Against to Weight penalty, and find the lowest held-out loss.
    Answer: No. At 100 the curves nearly meet, but the networks learn too little, and the held-out
    loss rises again. The aim is a low held-out loss, and not a small gap.
    """,
)

FAIR_TESTING = Lesson(
    "fair-testing",
    "Three ways to test a tree",
    "A decision tree predicts what a yeast gene does, by a chain of yes-or-no questions.",
    [
        data("Yeast", (0, 1.3), "yeast"),
        node("Randomize", (0.9, 1.3), shuffle_class=False, scope_prop=100, random_seed=True),
        full_tree("Tree", (2, -0.2)),
        node("Tree Viewer", (3.4, -0.35), zoom=1),
        node("Same rows", (3.4, 0.55), "Predictions"),
        by_prediction("Same rows, by class", (4.5, 0.55)),
        node("Data Sampler", (2, 1.9), stratify=True),
        full_tree("Second tree", (2.9, 1.3)),
        node("Other rows", (3.7, 1.9), "Predictions"),
        by_prediction("Other rows, by class", (4.5, 2.7)),
        full_tree("Third tree", (0, 2.9)),
        node("Test and Score", (1.7, 2.9)),
    ],
    [
        "Yeast > Randomize",
        "Randomize > Tree",
        "Randomize > Same rows",
        "Tree: Model > Same rows",
        "Tree: Model > Tree Viewer",
        "Same rows: Predictions > Same rows, by class",
        "Randomize > Data Sampler",
        "Data Sampler: Data Sample > Second tree",
        "Second tree: Model > Other rows",
        "Data Sampler: Remaining Data > Other rows",
        "Other rows: Predictions > Other rows, by class",
        "Randomize > Test and Score",
        "Third tree: Learner > Test and Score",
    ],
    """
    Do: The upper tree is asked about the rows that it was grown on. Open 'Same rows', and read CA
    at the bottom. Then open 'Same rows, by class', and count the leaves in Tree Viewer.
    Answer: CA is about 0.98, and each predicted class is nearly all one colour. The tree has 4
    leaves.

    Ask: Randomize can deal the labels out at random, so that nothing is left to learn. What will CA
    be then?
    Do: In Randomize, tick Classes. Look at the same three windows.
    Answer: Still over 0.95. But the tree now has about 30 leaves: it has memorised the rows. A
    score on training rows measures memory.

    Ask: The second tree is grown on 70% of the shuffled rows, and is asked about the rest. Always
    guessing the commonest class scores 0.65. Will the tree beat that?
    Do: Open 'Other rows', and 'Other rows, by class'.
    Answer: No: CA is near 0.5. The classes are predicted in the right shares, but for the wrong
    genes.

    Ask: The third tree gets no data. It hands over only its way of learning, and Test and Score
    grows a new tree in each fold. What will that score?
    Do: Open Test and Score. Then untick Classes in Randomize, for the true labels.
    Answer: Near 0.5 on shuffled labels, and about 0.9 or more on true ones. Cross-validation tells
    the two apart, and tests all 186 genes to do so.
    """,
)

CURVE = Lesson(
    "fitting-a-curve",
    "A curve fitted too closely",
    "The target is a number. kNN predicts it as the mean of the nearest training points.",
    [
        data("30 points", (0, 0.8), "curve", rows=30),
        showing("Points", "Scatter Plot", (2, -0.3), attr_color=None),
        node("kNN", (1.4, 1.4), n_neighbors=1, learner_name="kNN"),
        node("Same points", (3, 0.6), "Predictions"),
        data("1,000 new points", (1.4, 2.5), "curve", rows=1000, seed=1),
        node("New points", (3, 2), "Predictions"),
        showing(
            "Fitted curve",
            "Scatter Plot",
            (4.4, 2),
            attr_x=("x", NUMERIC),
            attr_y=("kNN", NUMERIC),
            attr_color=None,
        ),
    ],
    [
        "30 points > Points",
        "30 points > kNN",
        "30 points > Same points",
        "kNN: Model > Same points",
        "kNN: Model > New points",
        "1,000 new points > New points",
        "New points: Predictions > Fitted curve",
    ],
    """
    Ask: The points follow one wave, with noise. What curve will a model draw if it copies the one
    nearest point?
    Do: Open Points, and then 'Fitted curve'.
    Answer: A staircase, which jumps to every point. It follows the noise as well as the wave.

    Ask: RMSE is the typical size of an error. What will it be on the 30 points, and on new ones?
    Do: Open 'Same points' and 'New points'. RMSE is at the bottom.
    Answer: 0 on its own points, and about 0.4 on new ones. The noise alone would give 0.3.

    Ask: What will happen to each error with 5 neighbours?
    Do: In kNN, set Number of neighbors to 5. Look at the curve, and at both errors.
    Answer: The curve is smoother. It now misses its own points by about 0.3, and yet does better on
    new ones.

    Ask: And with all 30 neighbours?
    Do: Set Number of neighbors to 30, and read the error on new points.
    Answer: The curve is flat, and the error is about 0.8. A model can be too simple as well as too
    close.
    """,
)
