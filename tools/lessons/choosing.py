"""Leaks through choosing: columns, models and pictures."""

from ..workflows import Lesson
from .parts import CATEGORICAL, best_pair, data, node, scaling, showing, ten_folds

GENES = Lesson(
    "choosing-genes",
    "Ten genes for 24 tumours",
    "Which breast tumours resist a drug? The best ten of 9,485 genes go to cross-validation.",
    [
        data("Tumours", (0, 0.9), "gds360"),
        node("Select Features", (2, 0)),
        ten_folds("Test and Score", (4.4, 0.6)),
        scaling((0, 2)),
        node("Logistic Regression", (0, 2.9)),
        node("Scaled regression", (2, 2.5), "Preprocess in CV"),
        node("Cross-Validate", (4.4, 2)),
    ],
    [
        "Tumours > Select Features",
        "Select Features: Reduced Data > Test and Score",
        "Normalize: Preprocessor > Scaled regression",
        "Logistic Regression: Learner > Scaled regression",
        "Scaled regression: Learner > Test and Score",
        "Scaled regression: Learner > Cross-Validate",
        "Test and Score > Lesson Guide",
    ],
    """
    Do: Open Test and Score, and read CA.
    Answer: Over 0.9. That looks like a discovery.

    Ask: Always guessing 'resistant' scores 58%. What should shuffled labels score, on average?
    Do: In Tumours, tick Shuffle the labels. Press Shuffle Again ten times, and wait for each score
    to appear below.
    Answer: They should average no more than 58%, though one shuffle can reach 80% by luck. They
    average about 90%. Cross-validation was fooled, so the first score cannot be trusted either.

    Ask: Will a model on all 9,485 genes be fooled too?
    Do: Link Tumours to Cross-Validate, and open it. Read its held-out accuracy for a few shuffles.
    The dots below are still those of Test and Score.
    Answer: No: many shuffles average a little over 50%, with a lucky one now and then. So the
    selection is to blame. It saw the test rows, and picked genes that happen to fit them.

    Ask: Select Features can hand over its recipe in place of its genes: the rule for choosing,
    which each fold then applies to its own training rows. What will shuffled labels score?
    Do: Remove the link from Select Features to Test and Score. Then link Tumours to Test and Score,
    and Select Features to Test and Score. Shuffle a few times.
    Picture: leak
    Answer: Near 50% over many shuffles; the mean of a few can be ten points off. The leak is
    mended.

    Ask: If the genes mean nothing, will the ten folds choose different ones?
    Do: Link Select Features to Cross-Validate. Open that, and its Features tab.
    Answer: Less than you would think. The first gene is usually kept in 9 or 10 folds. Any two
    folds share nearly all their training rows, so they share their luck. The last column shows what
    chance alone gives.

    Ask: What will the true labels score, fairly?
    Do: In Tumours, untick Shuffle the labels. Read the Scores tab of Cross-Validate, with the seeds
    0 to 4, which deal the folds anew.
    Answer: Held-out accuracy is about 70% on average, far under the first score. The 58% of
    guessing lies inside each interval, the range that luck allows. The bold verdict goes by
    another score, and changes with the seed. 24 tumours are too few to be sure.
    """,
)

LUCK = Lesson(
    "luck",
    "How much of a score is luck?",
    "Nothing leaks here. Above, a small study is drawn at random. Below, 24 models compete.",
    [
        data("Population", (0, 0.3), rows=10_000, columns=3, informative=1),
        node(
            "Data Sampler",
            (1.3, 0.3),
            sampling_type=1,
            sampleSizeNumber=30,
            use_seed=False,
            stratify=True,
        ),
        node("Logistic Regression", (2.2, 1.2)),
        node("Test and Score", (4.4, 0)),
        node("Interval", (4.4, 1.1), "Cross-Validate", folds=5),
        data("Noise", (0, 2), rows=40, columns=200, shuffled=True),
        node("kNN", (0, 2.9)),
        node(
            "Choose in CV",
            (2.2, 2.9),
            feature_counts="1, 2, 5, 10, 20, 50",
            parameter_1="n_neighbors",
            values_1="1, 3, 5, 9",
        ),
        node("Test the choice", (4.4, 2.2), "Cross-Validate", folds=5),
    ],
    [
        "Population > Data Sampler",
        "Data Sampler: Data Sample > Test and Score",
        "Data Sampler: Data Sample > Interval",
        "Logistic Regression: Learner > Test and Score",
        "Logistic Regression: Learner > Interval",
        "Test and Score > Lesson Guide",
        "Noise > Choose in CV",
        "kNN: Learner > Choose in CV",
        "Choose in CV: Learner > Test the choice",
    ],
    """
    Ask: Twenty laboratories each study 30 patients from one population. How many points apart will
    their best and worst accuracies be?
    Do: Open Data Sampler, and press Sample Data twenty times. Wait for each score to appear below.
    Answer: Usually 30 points or more, round a mean of about 74%. The laboratories all did the same
    thing, and did it properly. Which of them will publish?

    Ask: You have one study, and cannot repeat it. Its 95% interval is the range that luck allows.
    How wide will that be?
    Do: Open Interval, and read the accuracy's interval, under the bars. Then set Instances to 300
    in Data Sampler, and press Sample Data.
    Answer: About 35 points with 30 patients, and about 10 with 300. Ten times the samples make it a
    third as wide.

    Ask: AUC is how often a sample of one class outranks a sample of the other; guessing gives 0.5.
    Choose in CV scores 24 models fairly, on pure noise. What AUC will the best one have?
    Do: Open Choose in CV. In Noise, press Shuffle Again five times. Wait for each top score.
    Answer: Over 0.6 on average. Each score is fair, but the highest of many is lucky.

    Ask: 'Test the choice' repeats the whole contest inside each fold. What will it score?
    Do: Link Noise to 'Test the choice', and open that. Shuffle five more times, and wait for each
    score. Its Folds tab shows each fold's winner.
    Answer: About 0.5 on average, and the folds pick different winners. That is nested
    cross-validation, and its score is the one to report.
    """,
)

PICTURES = Lesson(
    "pictures",
    "Patterns in noise",
    "Above, ten of 10,000 random columns are chosen by the class. Below, a search picks a plot.",
    [
        data("Noise", (0, 0.5), rows=120, columns=10_000),
        node("Data Sampler", (1, 0.5), sampleSizePercentage=50, stratify=True),
        node("Select Features", (2.1, 0)),
        showing("t-SNE, same rows", "t-SNE", (4.4, 0), attr_color=None),
        node("Apply Domain", (3.2, 1)),
        showing("t-SNE, new rows", "t-SNE", (4.4, 1), attr_color=("class", CATEGORICAL)),
        data("Yeast", (1, 2.4), "yeast", rows=20, columns=100),
        best_pair("Scatter Plot", (3.2, 2)),
        node("Data Table", (3.2, 2.9)),
    ],
    [
        "Noise > Data Sampler",
        "Data Sampler: Data Sample > Select Features",
        "Select Features: Reduced Data > t-SNE, same rows",
        "Data Sampler: Remaining Data > Apply Domain: Data",
        "Select Features: Reduced Data > Apply Domain: Template Data",
        "Apply Domain > t-SNE, new rows",
        "Yeast > Scatter Plot",
        "Yeast > Data Table",
    ],
    """
    Ask: t-SNE draws similar rows close together, and is not told the labels. Every number and every
    label here is random. Can the two classes land apart?
    Do: Open 't-SNE, same rows'. Then set Color to class.
    Answer: They do. The labels reached the picture through the choice of columns.

    Ask: Will the same ten columns part the other half of the rows?
    Do: Open 't-SNE, new rows'.
    Answer: No, the classes mix. The columns fitted those first rows by luck. New rows are how you
    tell a pattern from luck.

    Ask: Scatter Plot shows a pair of experiments that parts yeast genes by function. What will
    shuffled labels change: the points' places, their colours, or both?
    Do: Open Scatter Plot. In Yeast, tick Shuffle the labels. Data Table shows the rows.
    Answer: The points stay, and only the colours move.

    Ask: Can a search through all 3,081 plots find one that parts the shuffled classes?
    Do: In Scatter Plot, press Find Informative Projections, and click the best.
    Answer: No. With 186 points, luck is not enough.

    Ask: And with 20 points?
    Do: In Yeast, untick that, and choose Seeded noise, which gives 20 rows of 100 random columns.
    Search again, wait half a minute, and click the best.
    Answer: Now the best of thousands of plots looks like a finding. The fewer the samples and the
    more the tries, the easier it is to fool yourself.
    """,
)
