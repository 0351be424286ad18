"""Write the lessons in tutorials/: `python -m tools.make_lessons`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from orangewidget.settings import Context

from .workflows import Lesson, Node, write_lesson

Place = tuple[float, float]
PLOT, MATRIX = "Classification Plot", "Unknown-Aware Confusion Matrix"
TEN_FOLDS = 3  # a place in Test and Score's list
CATEGORICAL, NUMERIC = 101, 102  # how Orange's contexts name a column's type


def node(title: str, place: Place, widget: str = "", **settings: Any) -> Node:
    return Node(title, widget or title, place, settings)


def data(title: str, place: Place, dataset: str = "noise", **noise: int) -> Node:
    return node(title, place, "Lesson Data", dataset=dataset, **noise)


def shuffle(place: Place) -> Node:
    return node("Randomize", place, scope_prop=100, random_seed=True)


def stock_selection(title: str, place: Place) -> Node:
    anova = ("orange.preprocess.fss", {"score": 5, "strategy": 1, "k": 10})
    return node(title, place, "Preprocess", storedsettings={"name": "", "preprocessors": [anova]})


def full_tree(title: str, place: Place) -> Node:
    unlimited = {"limit_min_leaf": False, "limit_min_internal": False, "limit_majority": False}
    return node(title, place, "Tree", learner_name="Tree", **unlimited)


def showing(title: str, widget: str, place: Place, **columns: tuple[str, int]) -> Node:
    return Node(title, widget, place, context=Context(attributes={}, metas={}, values=columns))


def by_prediction(title: str, place: Place) -> Node:
    columns = {"var": ("Tree", CATEGORICAL), "cvar": ("function", CATEGORICAL)}
    return showing(title, "Distributions", place, **columns)


def best_pair(title: str, place: Place) -> Node:
    axes = {"attr_x": ("diau f", NUMERIC), "attr_y": ("spo- mid", NUMERIC)}
    return showing(title, "Scatter Plot", place, attr_color=("function", CATEGORICAL), **axes)


def misclassified(place: Place) -> Node:
    errors = {(row, column) for row in range(3) for column in range(3) if row != column}
    context = Context(classes=("Proteas", "Resp", "Ribo"), values={"selection": errors})
    return Node("Confusion Matrix", "Confusion Matrix", place, context=context)


LESSONS = [
    Lesson(
        "khan-committee",
        "A committee diagnoses tumours",
        "Ten networks learn four childhood cancers from 2,308 genes, and vote on 25 new samples.",
        [
            data("Training samples", (0, 0), "khan-train"),
            data("Test samples", (1, 1), "khan-test"),
            node("Committee", (1, 0)),
            node("Classify", (2.2, 0.5)),
            node(PLOT, (3.5, 0)),
            node("Confusion Matrix", (3.5, 1), MATRIX),
        ],
        [
            "Training samples > Committee",
            "Committee: Model > Classify",
            "Test samples > Classify",
            f"Classify > {PLOT}",
            "Classify > Confusion Matrix",
        ],
        (
            "A class is called when 7 of the 10 networks agree. Five test samples belong to none "
            "of the four classes. How many of those will the committee call Unknown?",
            "<b>Classification Plot</b> shows every vote: green is the call, red a true class "
            "that was missed. <b>Confusion Matrix</b> counts the calls; its Unknown row holds the "
            "five outsiders.",
            "Most real tumours are diagnosed correctly. But most outsiders get a diagnosis too: "
            "the networks know four answers, and can all agree on a wrong one.",
            "In the plot, require all 10 votes. Which calls go first? In the matrix, untick the "
            "Unknown column and watch the accuracy. Lesson 13 deals with the outsiders.",
        ),
    ),
    Lesson(
        "cross-validation",
        "Cross-validation, and a look at the errors",
        "Logistic regression predicts what a yeast gene does, and a plot shows where it fails.",
        [
            data("Yeast", (0, 0), "yeast"),
            node("Logistic Regression", (0, 1)),
            node("Test and Score", (1.3, 1)),
            misclassified((2.6, 1)),
            best_pair("Scatter Plot", (3.9, 0)),
        ],
        [
            "Yeast > Test and Score",
            "Logistic Regression: Learner > Test and Score",
            "Test and Score > Confusion Matrix",
            "Yeast > Scatter Plot: Data",
            "Confusion Matrix > Scatter Plot: Data Subset",
        ],
        (
            "Each gene is predicted by a model that never saw it. How many of the 186 will be "
            "wrong, and where will they lie in a plot of the three classes?",
            "<b>Test and Score</b> for the accuracy (CA). Then <b>Confusion Matrix</b> and "
            "<b>Scatter Plot</b> side by side. The errors are selected, and show as filled points.",
            "Two genes are wrong; one has a gap, and is not plotted. The score is fair, because "
            "no gene helped to train the model that predicted it.",
            "Select other cells of the matrix, and follow them in the plot. Try 2 folds, then 20: "
            "does the score move much?",
        ),
    ),
    Lesson(
        "testing-on-training-data",
        "Testing on the training data",
        "A tree is asked about the very rows it was grown on, with true and with shuffled labels.",
        [
            data("Yeast", (0, 0.5), "yeast"),
            full_tree("True tree", (1.9, 0)),
            node("True predictions", (3, 0.5), "Predictions"),
            by_prediction("True distributions", (4.3, 0.5)),
            node("True tree viewer", (4.3, -0.3), "Tree Viewer", zoom=1),
            shuffle((0.8, 1.9)),
            full_tree("Shuffled tree", (1.9, 1.4)),
            node("Shuffled predictions", (3, 2.1), "Predictions"),
            by_prediction("Shuffled distributions", (4.3, 2.1)),
            node("Shuffled tree viewer", (4.3, 1.3), "Tree Viewer", zoom=1),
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
        (
            "Randomize deals the labels out at random, so nothing can be learned. What will the "
            "lower tree score?",
            "Both <b>predictions</b> (CA is at the bottom), both <b>distributions</b>, and both "
            "<b>tree viewers</b>.",
            "Both trees look almost perfect. The lower one is many times larger: it has memorised "
            "the rows. A score on training data measures memory.",
            "Limit the lower tree's depth to 2. Why does its score fall, when the upper one's "
            "would not?",
        ),
    ),
    Lesson(
        "held-out-testing",
        "A separate test set, then cross-validation",
        "The tree that memorised shuffled labels meets rows that it has not seen.",
        [
            data("Yeast", (0, 1), "yeast"),
            shuffle((0.8, 1)),
            node("Data Sampler", (1.6, 0.6), stratify=True),
            full_tree("Tree", (2.6, 0)),
            node("Predictions", (3.5, 0.6)),
            by_prediction("Distributions", (4.5, 0.6)),
            full_tree("Tree learner", (1.6, 2)),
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
        (
            "The labels are shuffled, and 65% of the genes are ribosomal. Will the tree beat "
            "someone who always says so?",
            "<b>Predictions</b> and <b>Distributions</b> for the held-out 30%. Then <b>Test and "
            "Score</b>, which gets no tree, only the way to grow one in each fold.",
            "Both scores are near 50%, worse than always guessing. The predicted classes come in "
            "the right shares, but fall on the wrong genes.",
            "Untick Classes in Randomize: the scores jump, for now there is something to learn. "
            "Draw other samples, with Replicable off. Which score is steadier?",
        ),
    ),
    Lesson(
        "selection-before-cv",
        "Selecting genes before cross-validation",
        "Ten of 9,485 genes are chosen on all 24 tumours. Only then are the folds made.",
        [
            data("GDS360", (0, 0), "gds360"),
            stock_selection("Select on true labels", (2, 0)),
            node("True labels", (4, 0), "Test and Score", n_folds=TEN_FOLDS),
            node("Logistic Regression", (2.7, 1)),
            shuffle((0.9, 2)),
            stock_selection("Select on shuffled labels", (2, 2)),
            node("Shuffled labels", (4, 2), "Test and Score", n_folds=TEN_FOLDS),
        ],
        [
            "GDS360 > Select on true labels",
            "Select on true labels: Preprocessed Data > True labels",
            "GDS360 > Randomize",
            "Randomize > Select on shuffled labels",
            "Select on shuffled labels: Preprocessed Data > Shuffled labels",
            "Logistic Regression: Learner > True labels",
            "Logistic Regression: Learner > Shuffled labels",
        ],
        (
            "Both scores are cross-validated, and 58% of the tumours are resistant. What should "
            "shuffled labels score?",
            "<b>True labels</b>, then <b>Shuffled labels</b>. Write down each accuracy (CA).",
            "Labels with no meaning score about 70%. So cross-validation was fooled, and the "
            "upper score cannot be trusted either.",
            "Untick Replicable in Randomize, and shuffle several times: with 24 rows one shuffle "
            "says little. Which widget do you suspect?",
        ),
    ),
    Lesson(
        "selected-against-all",
        "Selected genes against all genes",
        "The same shuffled labels and the same learner, with and without the selection.",
        [
            data("GDS360", (0, 1), "gds360"),
            shuffle((1, 1)),
            stock_selection("Preprocess", (2.3, 0)),
            node("10 genes", (4, 0), "Test and Score"),
            node("Logistic Regression", (2.7, 0.9)),
            node("All genes", (4, 2), "Test and Score"),
        ],
        [
            "GDS360 > Randomize",
            "Randomize > Preprocess",
            "Preprocess: Preprocessed Data > 10 genes",
            "Randomize > All genes",
            "Logistic Regression: Learner > 10 genes",
            "Logistic Regression: Learner > All genes",
        ],
        (
            "The lower model has 9,485 genes to overfit with, and the upper one has 10. Which "
            "will score higher on shuffled labels?",
            "<b>10 genes</b> and <b>All genes</b>. The second takes some seconds. Compare each "
            "accuracy (CA) with 58%.",
            "All genes score at chance, as they should. So the selection is the culprit: it saw "
            "the test rows, and picked genes that happen to fit them.",
            "Keep 100 genes, then 1,000. How would you rewire the upper branch so that the "
            "selection never sees a test row?",
        ),
    ),
    Lesson(
        "selection-inside-cv",
        "Selecting genes inside cross-validation",
        "The selection travels as a recipe, and is made anew on the training rows of each fold.",
        [
            data("GDS360", (1.3, 0), "gds360"),
            shuffle((2.4, 0)),
            stock_selection("Preprocess", (0.2, 0.9)),
            node("Logistic Regression", (0.2, 2)),
            node("Test and Score", (4.3, 0.9)),
            node("Preprocess in CV", (2.4, 2)),
            node("Cross-Validate", (4.3, 2)),
        ],
        [
            "GDS360 > Randomize",
            "Randomize > Test and Score",
            "Preprocess: Preprocessor > Test and Score",
            "Logistic Regression: Learner > Test and Score",
            "Preprocess: Preprocessor > Preprocess in CV",
            "Logistic Regression: Learner > Preprocess in CV",
            "Preprocess in CV: Learner > Cross-Validate",
            "Randomize > Cross-Validate",
        ],
        (
            "Preprocess gets no data here; it only hands over its recipe. What will shuffled "
            "labels score now?",
            "<b>Test and Score</b>, which has a Preprocessor input, and <b>Cross-Validate</b>, "
            "whose learner carries the recipe inside. Both ways are right.",
            "Both score near chance. Cross-Validate lists the genes: the folds disagree, as "
            "befits genes that mean nothing.",
            "Untick Classes in Randomize. What do the true labels honestly score, and how steady "
            "is the gene list?",
        ),
    ),
    Lesson(
        "leakage-check",
        "Measuring the leak",
        "Leakage Check runs the wrong way and the right way, on true labels and on 19 shuffles.",
        [
            data("GDS360", (0.5, 0), "gds360"),
            node("Select Features", (0.5, 1)),
            node("Logistic Regression", (0.5, 2)),
            node("Leakage Check", (2.5, 1), permutations=19),
        ],
        [
            "GDS360 > Leakage Check",
            "Select Features: Preprocessor > Leakage Check",
            "Logistic Regression: Learner > Leakage Check",
        ],
        (
            "Sketch two histograms of accuracy on shuffled labels: with genes selected before the "
            "split, and inside it.",
            "<b>Leakage Check</b>. Bars are shuffled labels and lines are true ones. Orange is "
            "the wrong way, blue the right way.",
            "Done right, shuffles average 50%. Done wrong, they average about 80%, which is as "
            "much as the true labels score.",
            "Ask for 100 permutations, and try other seeds. Do the true labels beat chance? What "
            "would you write in a paper about these 24 tumours?",
        ),
    ),
    Lesson(
        "clusters-in-noise",
        "Clusters in pure noise",
        "Ten of 10,000 random columns are chosen by the class, and t-SNE draws the rows.",
        [
            data("Noise", (0, 0.5), rows=120, columns=10_000),
            node("Data Sampler", (1, 0.5), sampleSizePercentage=50, stratify=True),
            stock_selection("Preprocess", (2.1, 0)),
            node("t-SNE, same rows", (4.4, 0), "t-SNE"),
            node("Apply Domain", (3.3, 1)),
            node("t-SNE, new rows", (4.4, 1), "t-SNE"),
        ],
        [
            "Noise > Data Sampler",
            "Data Sampler: Data Sample > Preprocess",
            "Preprocess: Preprocessed Data > t-SNE, same rows",
            "Data Sampler: Remaining Data > Apply Domain: Data",
            "Preprocess: Preprocessed Data > Apply Domain: Template Data",
            "Apply Domain > t-SNE, new rows",
        ],
        (
            "Every number and every label is random. t-SNE is not told the labels. Can the two "
            "classes land apart?",
            "<b>t-SNE, same rows</b>, first with Color set to Same color, then by class. After "
            "that <b>t-SNE, new rows</b>: the same ten columns, on the other half.",
            "The classes separate on the rows that chose the columns, and mix on new rows. The "
            "labels reached the picture through the selection.",
            "Give Noise 100 columns, or 1,000 rows. Why does the illusion fade? Then make 10 "
            "columns informative, and look at the new rows again.",
        ),
    ),
    Lesson(
        "informative-projections",
        "Informative projections, real and shuffled",
        "A search through thousands of scatter plots always finds a best one.",
        [
            data("Yeast", (0, 1), "yeast"),
            node("True table", (1.5, 0), "Data Table"),
            best_pair("True labels", (3, 0.4)),
            shuffle((1.5, 1.4)),
            best_pair("Shuffled labels", (3, 1.2)),
            node("Shuffled table", (3, 2), "Data Table"),
        ],
        [
            "Yeast > True table",
            "Yeast > True labels",
            "Yeast > Randomize",
            "Randomize > Shuffled labels",
            "Randomize > Shuffled table",
        ],
        (
            "Both plots show the same two experiments. What will shuffling change: the points' "
            "places, their colours, or both?",
            "The two <b>plots</b> and the two <b>tables</b>. Then press Find Informative "
            "Projections in each plot.",
            "The points stay and only the colours move. With true labels, two experiments part "
            "the three classes. The best of 3,081 shuffled plots is still a mix.",
            "Switch Yeast to noise with 20 rows and 100 columns, and search again. Why can the "
            "search fool you now?",
        ),
    ),
    Lesson(
        "overtraining",
        "Overtraining a network",
        "Two committees of large networks learn a weak signal, with and without a weight penalty.",
        [
            data("Weak signal", (0, 1), rows=200, columns=30, informative=2),
            node("No penalty", (1.5, 0), "Committee", hidden_units=50, alpha=0.0),
            node("Curves, no penalty", (3.3, 0.5), "Overfitting Curves"),
            node("With penalty", (1.5, 2), "Committee", hidden_units=50, alpha=10.0),
            node("Curves, with penalty", (3.3, 1.5), "Overfitting Curves"),
        ],
        [
            "Weak signal > Curves, no penalty",
            "No penalty: Learner > Curves, no penalty",
            "Weak signal > Curves, with penalty",
            "With penalty: Learner > Curves, with penalty",
        ],
        (
            "Only 2 of the 30 columns say anything about the class. Sketch the loss on training "
            "rows, and on held-out rows, as training goes on.",
            "Both <b>Curves</b>. Thin lines are the members; each is measured on the part that "
            "it left out.",
            "With no penalty the training loss falls to 0, while the held-out loss turns and "
            "climbs: the networks learn the noise. The penalty keeps the curves together.",
            "Raise the upper penalty to 1, 10 and 100. Plot against Weight penalty, Selected "
            "features and Training rows. Which closes the gap best?",
        ),
    ),
    Lesson(
        "khan-gene-panel",
        "A small gene panel, and the vote threshold",
        "Each member picks its own 8 genes. More votes required means fewer calls, and safer ones.",
        [
            data("Training samples", (0, 0), "khan-train"),
            node("Select Features", (0, 1), k=8, score="per_class"),
            node("Committee", (1.1, 0.3)),
            data("Test samples", (1.1, 1.3), "khan-test"),
            node("Classify", (2.2, 0.7)),
            node(PLOT, (3.3, 0.7)),
            node("Confusion Matrix", (4.4, 0.7), MATRIX),
        ],
        [
            "Training samples > Committee",
            "Select Features: Preprocessor > Committee",
            "Committee: Model > Classify",
            "Test samples > Classify",
            f"Classify > {PLOT}",
            f"{PLOT}: Predictions > Confusion Matrix",
        ],
        (
            "Can 8 genes do the work of 2,308? If you ask for more votes, what happens to the "
            "wrong calls, and to the right ones?",
            "<b>Classification Plot</b> beside <b>Confusion Matrix</b>. Move the Votes required "
            "slider, or click a point on the small curve.",
            "A few genes diagnose most tumours. A stricter vote only ever turns calls into "
            "Unknown, so coverage falls. Nothing is trained again.",
            "Try 4 genes, and 32. If you now choose the panel or the threshold by these 25 "
            "samples, are they still a test set?",
        ),
    ),
    Lesson(
        "khan-outsiders",
        "Samples of a class never trained on",
        "Two committees on 32 genes. The lower one also refuses samples unlike its training data.",
        [
            data("Training samples", (0, 1), "khan-train"),
            node("Select Features", (1.15, 0.85), k=32),
            node("Vote alone", (1.9, 0), "Committee"),
            node("With the check", (1.9, 2), "Committee", refuse_unfamiliar=True),
            data("Test samples", (2.3, 1), "khan-test"),
            node("Classify by vote", (3.2, 0), "Classify"),
            node("Classify with check", (3.2, 2), "Classify"),
            node("Matrix, vote alone", (4.5, 0), MATRIX),
            node("Plot, with check", (4.5, 1), PLOT),
            node("Matrix, with check", (4.5, 2), MATRIX),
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
        (
            "Two test samples are plain muscle, and three are other cancers. Can a committee "
            "notice that, having never seen either?",
            "The Unknown row of both <b>matrices</b>. In the <b>plot</b>, ◆ marks a sample "
            "refused as unfamiliar.",
            "The vote alone lets outsiders through. The check refuses them, for they lie far "
            "from every training sample. It costs a few real tumours too.",
            "Set Accepted loss to 2%, then 20%. Which is worse in a clinic: a second test, or a "
            "diagnosis of cancer for healthy muscle?",
        ),
    ),
    Lesson(
        "repeated-patients",
        "A leak through repeated patients",
        "Fifty patients with random labels are each measured four times.",
        [
            data("Patients", (0, 1), rows=200, columns=50, rows_per_patient=4),
            node("kNN", (2, 1), n_neighbors=1),
            node("Folds by row", (3.2, 0), "Cross-Validate", group_name=""),
            node("Folds by patient", (3.2, 2), "Cross-Validate"),
        ],
        [
            "Patients > Folds by row",
            "Patients > Folds by patient",
            "kNN: Learner > Folds by row",
            "kNN: Learner > Folds by patient",
        ],
        (
            "The labels are random and nothing is preprocessed. Can cross-validation still score "
            "above 50%?",
            "<b>Folds by row</b>, where Group by is None. Then <b>Folds by patient</b>, where it "
            "is Automatic. Compare the held-out accuracy.",
            "Split by row, it is nearly perfect: a row's nearest neighbour is the same patient. "
            "Split by patient, it is chance. Test and Score would split by row, and not warn.",
            "Set Rows per patient to 1. Then think of your own data: what do its rows share? A "
            "batch, a day, a hospital?",
        ),
    ),
    Lesson(
        "oversampling",
        "A leak through oversampling",
        "One class is three times as common, so the other's rows are repeated. The data is noise.",
        [
            data("Unbalanced noise", (2.6, 0.8), rows=200, columns=20, imbalance=3),
            node("kNN", (0, 2), n_neighbors=1),
            node("Preprocess in CV", (0.9, 0.9), balancing="oversample"),
            node("Cross-Validate", (3.3, 0)),
            node("Confusion Matrix", (4.5, 0), MATRIX),
            node("Leakage Check", (3.3, 2), permutations=19),
        ],
        [
            "kNN: Learner > Preprocess in CV",
            "Preprocess in CV: Learner > Cross-Validate",
            "Unbalanced noise > Cross-Validate",
            "Cross-Validate: Predictions > Confusion Matrix",
            "Preprocess in CV: Preprocessor > Leakage Check",
            "Unbalanced noise > Leakage Check",
            "kNN: Learner > Leakage Check",
        ],
        (
            "Repeating a row adds no information. Does it matter whether you do it before the "
            "split or after?",
            "<b>Leakage Check</b> does both. <b>Confusion Matrix</b> shows the honest way; read "
            "the small class's recall.",
            "Before the split, a test row's copy waits among the training rows, and noise scores "
            "over 80%. Inside the split, the score is under the baseline.",
            "Switch Preprocess in CV to undersampling. Does that leak too? Then give kNN 15 "
            "neighbours.",
        ),
    ),
    Lesson(
        "your-own-study",
        "From your file to a paper",
        "Load your own file in place of the flowers. The manual's page of this name has the steps.",
        [
            node("File", (0, 0.5)),
            node("First cohort", (0.9, 0.5), "Select Rows"),
            node("Committee", (0, 1.6)),
            node("Ranks", (0.9, 1.6), "Preprocess in CV", normalising="rank"),
            node("Choose in CV", (2, 1.6), feature_counts="10, 50"),
            node("Random Forest", (2, 0), use_random_state=True, n_estimators=100),
            node("Cross-Validate", (3.3, 0), folds=5),
            node("Classify", (3.3, 1.6)),
            node(PLOT, (4.5, 1.1)),
            node("Matrix", (4.5, 2.1), MATRIX),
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
            "Classify > Matrix",
        ],
        ("", "", "", ""),
    ),
]


if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "tutorials"
    for old in folder.glob("*.ows"):
        old.unlink()
    for number, lesson in enumerate(LESSONS, start=1):
        titled = replace(lesson, title=f"Quorum {number}: {lesson.title}")
        write_lesson(titled, folder / f"{number:02}-{lesson.name}.ows")
