"""Each lesson runs on the real canvas, and its widgets' outputs show what its notes say."""

import contextlib
import random
import re
from itertools import combinations

import numpy as np
import pytest
from AnyQt.QtCore import QEvent
from AnyQt.QtWidgets import QApplication, QComboBox, QDialog
from Orange.classification import KNNLearner, LogisticRegressionLearner, TreeLearner
from Orange.evaluation import CA, R2, RMSE, CrossValidation
from orangecanvas.scheme import Scheme
from orangecanvas.scheme.readwrite import scheme_load
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from orangecontrib import quorum
from orangecontrib.quorum.datasets.lesson_text import parse_lesson
from orangecontrib.quorum.datasets.simulated import simulate
from orangecontrib.quorum.lessons import all_lessons, find_lesson
from orangecontrib.quorum.runner.application import widget_registry
from orangecontrib.quorum.runner.results import score_lines
from orangecontrib.quorum.runner.workflow import LOADING
from orangecontrib.quorum.widgets.owdecisionmap import HIDDEN_UNITS, PENALTIES
from tests.reading import choose, report_of
from tests.tables import calls, changed
from tools.canvas import Canvas
from tools.workflows import SAVING, position_of

RESISTANT, RIBOSOMAL = 14 / 24, 121 / 186
# From the middle of a widget to its dotted arcs, in pixels.
ARC = 32


@contextlib.contextmanager
def lesson(name, warnings=0):
    """As it opens, and as the student leaves it, it has no error and no hidden link."""
    random.seed(0)  # for Shuffle Again
    np.random.seed(0)  # for Sample Data
    with Canvas(find_lesson(name)) as canvas:
        assert links_through_widgets(canvas.settle()) == []
        assert canvas.messages("Error") == []
        assert len(canvas.messages("Warning")) == warnings
        yield canvas
        assert canvas.messages("Error") == links_through_widgets(canvas) == []


def links_through_widgets(canvas):
    """Such a link seems to end at the widget. Orange draws a curve that starts and ends level."""
    along, crossings = np.linspace(0, 1, 60)[:, None], []
    blend = (1 - along) ** 3, 3 * along * (1 - along) ** 2, 3 * along**2 * (1 - along), along**3
    for link in canvas.scheme.links:
        ends = link.source_node, link.sink_node
        start, end = np.array([each.position for each in ends]) + np.array([[ARC, 0], [-ARC, 0]])
        pull = np.array([min(np.hypot(*(end - start)) / 2, 60), 0])
        curve = sum(map(np.multiply, blend, (start, start + pull, end - pull, end)))
        crossings += [
            (ends[0].title, ends[1].title, node.title)
            for node in canvas.scheme.nodes
            if node not in ends and np.hypot(*(curve - node.position).T).min() < ARC
        ]
    return crossings


def accuracy(canvas, title):
    return CA(canvas.output(title, "Evaluation Results"))[0]


def separation(points, labels):
    known = ~np.isnan(points).any(axis=1)
    return cross_val_score(KNeighborsClassifier(), points[known], labels[known]).mean()


def test_every_lesson_has_a_test():
    for path in all_lessons():
        assert f"test_{path.stem.partition('-')[2].replace('-', '_')}" in globals()


def enter(canvas, title, **values):
    """As a student would, through the window's controls."""
    for name, value in values.items():
        control = getattr(canvas[title].controls, name)
        if isinstance(value, bool):
            assert control.isChecked() != value
            control.click()
        else:
            control.setValue(value)
            control.editingFinished.emit()
        canvas.settle()


def pick(canvas, combo, text):
    choose(combo, text)
    canvas.settle()


def combo_with(widget, text):
    return next(combo for combo in widget.findChildren(QComboBox) if combo.findText(text) >= 0)


def matrix_of(canvas, title="Unknown-Aware Matrix"):
    return canvas.settle()[title].grid.confusion


def over_shuffles(canvas, count, *titles):
    scores = []
    for _ in range(count):
        canvas["Tumours"].shuffle_button.click()
        scores.append([accuracy(canvas.settle(), title) for title in titles])
    return np.mean(scores, axis=0)


def leaks_in(canvas):
    widget = canvas.add("Workflow Audit")
    canvas.settle().wait_for(lambda: widget.result and widget.nodes)
    leaks = [row[3] for row in widget.result.rows() if row[1] == "Leak"]
    canvas.remove(widget)
    return leaks


def by_drag(canvas, source, sink):
    link = canvas.drag(canvas[source], canvas[sink])
    canvas.settle()
    return link.source_channel.name, link.sink_channel.name


def unlink(canvas, source, sink, output=""):
    canvas.unlink(canvas[source], canvas[sink], output)


def redirect(canvas, source, output, sink):
    """As in the dialog that a double-click on the link opens."""
    unlink(canvas, source, sink)
    canvas.link(canvas[source], output, canvas[sink], "Data")
    canvas.settle()


def added(canvas, name, column, row):
    widget = canvas.add(name)
    canvas.node(widget).position = position_of((column, row))
    return canvas.node(widget).title


def test_the_canvas():
    def rows_shown():
        return len(canvas.output("Data Table", "Data"))

    with lesson("the-canvas") as canvas:
        by_drag(canvas, "Yeast", "Data Table")
        assert rows_shown() == 186 and not links_through_widgets(canvas)
        unlink(canvas, "Yeast", "Data Table")
        by_drag(canvas, "Yeast", "Data Sampler")
        by_drag(canvas, "Data Sampler", "Data Table")
        assert rows_shown() == 131
        redirect(canvas, "Data Sampler", "Remaining Data", "Data Table")
        assert rows_shown() == 55
        genes, learner, test, matrix, plot = (
            added(canvas, *each)
            for each in [
                ("Lesson Data", 0, 1),
                ("Logistic Regression", 0, 2),
                ("Test and Score", 1.5, 2),
                ("Confusion Matrix", 3, 2),
                ("Scatter Plot", 4.5, 1),
            ]
        )
        for ends in ((genes, test), (learner, test), (test, matrix), (genes, plot)):
            by_drag(canvas, *ends)
        assert by_drag(canvas, matrix, plot) == ("Selected Data", "Data Subset")
        pick(canvas, canvas[genes].dataset_choice, "Yeast gene functions")
        assert accuracy(canvas, test) == pytest.approx(0.99, abs=0.01)
        canvas[matrix].select_wrong()
        assert len(canvas.settle()[plot].subset_data) == pytest.approx(2, abs=1)


def test_khan_tumours():
    """What holds for every seed is in tests/learners/test_committee.py."""

    def muscle_is_called_cancer():
        table = canvas.settle().output("Classification Plot", "Predictions")
        called = dict(zip(table.get_column("sample"), calls(table), strict=True))
        return "RMS" in (called["TEST-9"], called["TEST-13"])

    with lesson("khan") as canvas:
        usual, slider = matrix_of(canvas), canvas["Classification Plot"].slider
        assert usual.correct.part >= 18 and 0 < usual.outsiders_refused.part < 5
        assert muscle_is_called_cancer()
        slider.setValue(10)
        assert matrix_of(canvas).correct.part < usual.correct.part and muscle_is_called_cancer()
        slider.setValue(7)
        enter(canvas, "Committee", refuse_unfamiliar=True, accepted_loss=12)
        assert matrix_of(canvas).outsiders_refused.part == 5
        assert matrix_of(canvas).refused.value >= 1 / 3

        plain = matrix_of(canvas, "Second matrix")
        assert plain.wrong.value == pytest.approx(1 / 7, abs=0.02) and plain.refused.value < 0.05
        enter(canvas, "Second committee", limit_errors=True)
        limited = matrix_of(canvas, "Second matrix")
        assert limited.wrong.value < 0.06 and limited.refused.value == pytest.approx(
            1 / 3, abs=0.05
        )
        assert "5% in each class" in report_of(canvas["Second matrix"])


def test_overfitting():
    def errors(slider, values, value):
        widget.sliders[slider].setValue(values.index(value))
        canvas.settle()
        return np.array([each.errors.value for each in widget._shown().confusions()])

    with lesson("overfitting") as canvas:
        widget, runs = canvas["Decision Map"], []
        for _ in range(6):  # the first deal, and "a few times"
            errors("penalty", PENALTIES, 0)
            line, free = (errors("hidden_units", HIDDEN_UNITS, units) for units in (1, 32))
            widget.position.setValue(0)
            lowest = widget.curves.stack.drawings[0].errors[:, 1].min()
            runs.append([line, free, errors("penalty", PENALTIES, 0.3), (0, lowest)])
            widget.resample()
        for line, free, tamed, (_, lowest) in (runs[0], np.mean(runs, axis=0)):
            assert line.min() >= 0.2 and free[0] < 0.06 and free[1] > lowest + 0.05
            assert tamed[0] > free[0] and tamed[1] < min(free[1], line[1])
        assert sum(tamed[1] < line[1] for line, _, tamed, _ in runs) >= 4

        window = canvas["Overfitting Curves"]
        losses = window.result.held_out.mean(axis=1)
        assert window.result.training[-1].mean() < 0.01 and losses[-1] > 2 * losses.min()
        pick(canvas, window.axis_choice, "Weight penalty")
        gaps = (window.result.held_out - window.result.training).mean(axis=1)
        assert window.result.best + 1 == gaps.argmin() == len(gaps) - 1


def test_fair_testing():
    def leaves():
        return canvas.output("Tree", "Model").leaf_count()

    with lesson("fair-testing") as canvas:
        assert accuracy(canvas, "Same rows") == pytest.approx(0.98, abs=0.01) and leaves() == 4
        assert accuracy(canvas, "Test and Score") > 0.88
        enter(canvas, "Randomize", shuffle_class=True)
        assert accuracy(canvas, "Same rows") > 0.95 and leaves() == pytest.approx(30, abs=5)
        for title in ("Same rows, by class", "Other rows, by class"):
            assert (canvas[title].var.name, canvas[title].cvar.name) == ("Tree", "function")
        assert all(0.4 < accuracy(canvas, each) < 0.6 for each in ("Other rows", "Test and Score"))


def test_choosing_genes():
    with lesson("choosing-genes") as canvas:
        assert accuracy(canvas, "Test and Score") > 0.9
        enter(canvas, "Tumours", shuffled=True)
        assert over_shuffles(canvas, 10, "Test and Score") == pytest.approx(0.9, abs=0.05)
        assert len(canvas["Lesson Guide"].tally[0]) == 12
        assert by_drag(canvas, "Tumours", "Cross-Validate") == ("Data", "Data")
        assert over_shuffles(canvas, 6, "Cross-Validate") == pytest.approx(0.5, abs=0.1)
        unlink(canvas, "Select Features", "Test and Score")
        assert by_drag(canvas, "Tumours", "Test and Score") == ("Data", "Data")
        for scorer in ("Test and Score", "Cross-Validate"):
            assert by_drag(canvas, "Select Features", scorer) == ("Preprocessor", "Preprocessor")
        mended, kept = [], []
        for _ in range(8):
            mended += list(over_shuffles(canvas, 1, "Test and Score"))
            kept.append(canvas.output("Cross-Validate", "Selected Features").X[0, 0])
        assert np.mean(mended) == pytest.approx(0.5, abs=0.08) and np.median(kept) >= 9
        assert leaks_in(canvas) == []
        enter(canvas, "Tumours", shuffled=False)
        scores, verdicts = [], set()
        for seed in range(5):
            enter(canvas, "Cross-Validate", seed=seed)
            verdicts.add(dict(canvas["Cross-Validate"].scores())["Verdict"].split(":")[0])
            scores.append(canvas["Cross-Validate"].result.learner.held_out.accuracy_interval)
        assert np.mean([each.value for each in scores]) == pytest.approx(0.7, abs=0.05)
        assert all(each.low < RESISTANT for each in scores)
        assert verdicts == {"It beats chance", "It cannot be told from chance"}


def test_fitting_a_curve():
    def errors(neighbours):
        enter(canvas, "kNN", n_neighbors=neighbours)
        titles = "Same points", "New points"
        return [RMSE(canvas.output(title, "Evaluation Results"))[0] for title in titles]

    with lesson("fitting-a-curve") as canvas:
        plot = canvas["Fitted curve"]
        assert (plot.attr_x.name, plot.attr_y.name) == ("x", "kNN")
        close, smooth, flat = map(errors, (1, 5, 30))
        assert close == pytest.approx([0, 0.4], abs=0.05)
        assert smooth[0] == pytest.approx(0.3, abs=0.05) and smooth[1] < close[1]
        assert flat[1] == pytest.approx(0.8, abs=0.05)


def test_luck():
    def study():
        canvas["Data Sampler"].commit()
        interval = canvas.settle()["Interval"].result.learner.held_out.accuracy_interval
        return accuracy(canvas, "Test and Score"), interval.high - interval.low

    with lesson("luck") as canvas:
        scores, widths = np.transpose([study() for _ in range(20)])
        assert np.ptp(scores) > 0.25
        assert [scores.mean(), widths.mean()] == pytest.approx([0.74, 0.35], abs=0.04)
        canvas["Lesson Guide"].grab()
        enter(canvas, "Data Sampler", sampleSizeNumber=300)
        assert study()[1] == pytest.approx(0.1, abs=0.02)

        scores = []
        by_drag(canvas, "Noise", "Test the choice")
        for _ in range(10):
            canvas["Noise"].shuffle_button.click()
            canvas.settle()
            best, nested = canvas["Choose in CV"].result, canvas["Test the choice"].result
            scores.append([best.choice.scores.max(), nested.standings.scores[0]])
        assert np.mean(scores, axis=0) == pytest.approx([0.65, 0.5], abs=0.05)
        assert len(set(nested.learner.choices)) > 2


def best_separation(data):
    """Of all pairs of columns, by the nearest neighbours, as Orange's search goes."""
    X, best = np.nan_to_num((data.X - np.nanmean(data.X, 0)) / np.nanstd(data.X, 0)), 0
    gaps = np.square(X[:, None] - X) + 1e9 * np.eye(len(X))[:, :, None]
    for first, second in combinations(range(X.shape[1]), 2):
        nearest = np.argpartition(gaps[:, :, first] + gaps[:, :, second], 3)[:, :3]
        best = max(best, np.mean(data.Y[nearest] == data.Y[:, None]))
    return best


def test_pictures():
    def parted(rows):
        plot = canvas[f"t-SNE, {rows} rows"]
        assert (plot.attr_color is None) == (rows == "same")
        pick(canvas, plot.controls.attr_color, "class")
        return separation(plot.get_embedding(), plot.data.Y)

    with lesson("pictures") as canvas:
        assert parted("same") > 0.8 > 0.65 > parted("new")
        plot = canvas["Scatter Plot"]
        places = plot.get_embedding()
        assert separation(places, plot.data.Y) > 0.95
        enter(canvas, "Yeast", shuffled=True)
        np.testing.assert_array_equal(plot.get_embedding(), places)
        assert best_separation(plot.data) < RIBOSOMAL
        pick(canvas, canvas["Yeast"].dataset_choice, "Seeded noise")
        enter(canvas, "Yeast", shuffled=False)
        assert best_separation(plot.data) > 0.8


def test_related_rows():
    with lesson("related-rows") as canvas:
        assert accuracy(canvas, "Test and Score") > 0.95
        assert accuracy(canvas, "Cross-Validate") == pytest.approx(0.5, abs=0.1)
        check, dropping = canvas["Leakage Check"], "Undersample large classes"
        assert check.result.before.scores[0] > 0.8 > 0.6 > check.result.inside.scores[0]
        pick(canvas, combo_with(canvas["Preprocess in CV"], dropping), dropping)
        assert "No leak was found" in check.judgement[0] and "adds" not in check.judgement[0]


def test_batches_and_cohorts():
    with lesson("batches", warnings=1) as canvas:
        assert accuracy(canvas, "Test and Score") == pytest.approx(0.95, abs=0.03)
        assert canvas["Distributions"].var.name == "batch"
        pick(canvas, canvas["Cross-Validate"].group_choice, "batch")
        by_batch = canvas["Cross-Validate"].result.learner.held_out
        assert by_batch.accuracy == pytest.approx(0.8, abs=0.05)
        assert by_batch.accuracy_interval.low < by_batch.majority.value == 40 / 57

        assert matrix_of(canvas).accuracy > 0.9
        pick(canvas, canvas["New patients"].dataset_choice, "Scans: second scanner")
        canvas["Classify"].accept_box.click()
        assert matrix_of(canvas).recalls[1].value < 0.1
        ranks = "Rank within samples"
        pick(canvas, combo_with(canvas["Preprocess in CV"], ranks), ranks)
        assert matrix_of(canvas).accuracy > 0.9


def test_late_columns_and_time():
    with lesson("late-columns") as canvas:
        assert accuracy(canvas, "Test and Score") > 0.98 and accuracy(canvas, "Predictions") == 0.5
        columns = canvas["Select Columns"]
        assert columns.used_attrs.pop(-1).name == "antibiotics"
        columns.commit.now()
        for title in ("Test and Score", "Predictions"):
            assert accuracy(canvas.settle(), title) == pytest.approx(0.75, abs=0.05)

        pick(canvas, canvas["Scatter Plot"].cb_attr_x, "day")
        interval = canvas["Cross-Validate"].result.learner.held_out.accuracy_interval
        assert accuracy(canvas, "Random folds") > 0.9 and interval.low < 0.5 < interval.high


def test_rare_outcome():
    with lesson("rare-outcome") as canvas:
        scores = CA(canvas.output("Test and Score", "Evaluation Results"))
        assert scores == pytest.approx([0.945, 0.945], abs=0.005)
        tested, threshold = canvas["Cross-Validate"].result, canvas["Threshold in CV"]
        assert tested.learner.held_out.recalls[1].value == pytest.approx(0.1, abs=0.02)
        assert tested.standings.scores[0] == pytest.approx(0.8, abs=0.02)
        assert threshold.result.per_thousand[1][0] == pytest.approx(600, abs=30)
        assert threshold.result.trade.accuracy < 0.5
        enter(canvas, "Threshold in CV", sensitivity=50)
        assert threshold.result.per_thousand[1][0] == pytest.approx(100, abs=25)


def solve(letter, score, culprit, mend, expected, scorer=CA):
    """The audit blames the culprit, and the mend gives the score that the answer states."""

    def scored(title):
        return scorer(canvas.settle().output(title, "Evaluation Results"))[0]

    with lesson(f"leak-{letter}") as canvas:
        before, (leak,) = scored(score), leaks_in(canvas)
        after = scored(mend(canvas) or score)
        assert before > 0.85 and culprit in leak
        assert after == pytest.approx(expected, abs=0.06)
        return leaks_in(canvas), scored("On new rows") if letter != "d" else None


def test_find_the_leak_a():
    def mend(canvas):
        unlink(canvas, "Test rows", "Predictions")
        assert by_drag(canvas, "Training rows", "Predictions") == ("Data Sample", "Data")
        redirect(canvas, "Training rows", "Remaining Data", "Predictions")

    assert solve("a", "Predictions", "Test rows", mend, 0.65) == ([], pytest.approx(0.6, abs=0.05))


def test_find_the_leak_b():
    def mend(canvas):
        title = added(canvas, "Cross-Validate", 4.5, 1.3)
        for source in ("Chicks", "Random Forest"):
            by_drag(canvas, source, title)
        canvas.remove(canvas["Test and Score"])
        return title

    leaks, on_new_rows = solve("b", "Test and Score", "Test and Score", mend, 0.8, R2)
    assert leaks == [] and on_new_rows < 0.74


def test_find_the_leak_c():
    with lesson("leak-c") as canvas:
        assert leaks_in(canvas) == []
        for title in ("Predictions", "On new rows"):
            assert accuracy(canvas, title) == pytest.approx(0.68, abs=0.03)


def test_find_the_leak_d():
    def mend(canvas):
        unlink(canvas, "Preprocess", "Test and Score", "Preprocessed Data")
        assert by_drag(canvas, "Tumours", "Test and Score") == ("Data", "Data")

    assert solve("d", "Test and Score", "Preprocess", mend, 0.7)[0] == []


def test_find_the_leak_e():
    def mend(canvas):
        unlink(canvas, "Clean up", "Test and Score")
        assert by_drag(canvas, "Women", "Test and Score") == ("Data", "Data")

    assert solve("e", "Test and Score", "Clean up", mend, 0.7) == ([], pytest.approx(0.7, abs=0.05))


def test_clinical_study():
    with lesson("clinical-study") as canvas:
        compared = canvas["Compare"].result
        assert compared.standings.scores == pytest.approx([0.8, 0.8], abs=0.02)
        for result in compared.study.results:
            assert result.held_out.recalls[1].value < 0.1
            assert result.held_out.accuracy == pytest.approx(17 / 18, abs=0.005)
        assert 500 < canvas["Threshold in CV"].result.per_thousand[1][0] < 650
        tested = canvas["Test the threshold"].result.learner.held_out
        assert tested.recalls[1].value == pytest.approx(0.9, abs=0.03)
        assert canvas["Score Report"].result.report["sensitivity"].low > 0.8


def test_your_own_study():
    with lesson("own-study") as canvas:
        pick(canvas, combo_with(canvas["Ranks"], "Rank within samples"), "No")
        cohort = canvas["First cohort"]
        cohort.remove_all()
        cohort.add_row(cohort.data.domain["sepal width"], 2, ["3.3"])
        cohort.conditions_changed()
        assert matrix_of(canvas).accuracy > 0.8
        assert "We evaluated 2 classifiers" in canvas["Cross-Validate"].methods.text()


def course():
    """Each lesson's file, scheme and text, as Next Lesson leads through them."""
    name = "1"
    while name:
        with find_lesson(name).open("rb") as stream:
            scheme = scheme_load(Scheme(), stream, widget_registry(), **LOADING)
        (guide,) = [node for node in scheme.nodes if node.title == "Lesson Guide"]
        yield find_lesson(name), scheme, guide.properties["text"]
        name = parse_lesson(guide.properties["text"]).next


def test_next_lesson_follows_the_numbers_and_no_canvas_gives_a_number_away():
    paths, schemes, _ = zip(*course(), strict=True)
    assert list(paths) == [path for path in all_lessons() if path.stem[0].isdecimal()]
    assert not any("%" in each.annotations[0].text + each.description for each in schemes)


@pytest.mark.parametrize(
    ("word", "explained"),
    [
        ("hidden unit", "each can add a bend"),
        ("CA", "the classification accuracy"),
        ("leak", "is called a leak"),
        ("recipe", "the rule for choosing"),
        ("BL", "Burkitt lymphoma"),
        ("AUC", "how often a sample"),
        ("interval", "range that luck allows"),
        ("kNN", "nearest training points"),
        ("RMSE", "typical size of an error"),
        ("R2", "share of the variation"),
    ],
)
def test_a_word_is_explained_in_the_step_that_first_uses_it(word, explained):
    steps = (
        step for _, scheme, text in course() for step in [scheme.description, *text.split("\n\n")]
    )
    assert explained in next(step for step in steps if re.search(rf"\b{word}", step))


def shuffled(name, seed):
    data = quorum.load_dataset(name)
    return changed(data, Y=np.random.default_rng(seed).permutation(data.Y))


def scored(learner, data, **options):
    return quorum.confusion_matrix(quorum.cross_validate(learner, data, 5, **options)).accuracy


def tree_is_no_better_than_guessing(seed):
    return CA(CrossValidation(k=3)(shuffled("yeast", seed), [TreeLearner()]))[0] < RIBOSOMAL


def selection_inflates_the_score(seed):
    data, logistic = shuffled("gds360", seed), LogisticRegressionLearner()
    return (
        scored(logistic, quorum.SelectFeatures(10)(data))
        > max(RESISTANT, scored(logistic, data)) + 0.1
    )


def noise_separates_only_where_it_was_selected(seed):
    data = quorum.make_noise(120, 10_000, seed=seed)
    same = quorum.SelectFeatures(10)(data[:60])
    return (
        separation(same.X, same.Y)
        > 0.8
        > 0.65
        > separation(data[60:].transform(same.domain).X, data.Y[60:])
    )


def patients_leak(seed):
    data, nearest = quorum.make_noise(200, 50, rows_per_patient=4, seed=seed), KNNLearner(1)
    return scored(nearest, data, groups=False) > 0.95 > 0.65 > scored(nearest, data)


def copies_leak(seed):
    data = quorum.make_noise(200, 20, imbalance=3, seed=seed)
    result = quorum.check_leakage(KNNLearner(1), quorum.BalanceClasses(), data, 1)
    return result.leaky > 0.8 and result.safe < 0.75  # the share of the larger class


def muscle_gets_all_ten_votes(seed):
    model = quorum.CommitteeLearner(quorum=1, random_state=seed)(quorum.load_dataset("khan-train"))
    table = quorum.classify(model, quorum.load_dataset("khan-test"))
    return "RMS" in np.array(calls(table))[np.isin(table.metas[:, 0], ["TEST-9", "TEST-13"])]


def five_neighbours_beat_one_and_thirty(seed):
    points, new = simulate("curve", 30, 0, seed), simulate("curve", 1000, 0, 0)
    models = (KNeighborsRegressor(count).fit(points.X, points.Y) for count in (5, 1, 30))
    return np.argmax([model.score(new.X, new.Y) for model in models]) == 0


def twenty_small_studies_lie_thirty_points_apart(seed):
    studies = (quorum.make_noise(30, 3, informative=1, seed=20 * seed + at) for at in range(20))
    scores = [cross_val_score(LogisticRegression(), each.X, each.Y).mean() for each in studies]
    return np.ptp(scores) > 0.29


def the_best_plot_of_noise_parts_the_classes(seed):
    return best_separation(quorum.make_noise(20, 100, seed=seed)) >= 0.75


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "claim",
    [
        tree_is_no_better_than_guessing,
        selection_inflates_the_score,
        noise_separates_only_where_it_was_selected,
        patients_leak,
        copies_leak,
        five_neighbours_beat_one_and_thirty,
        twenty_small_studies_lie_thirty_points_apart,
        the_best_plot_of_noise_parts_the_classes,
    ],
)
def test_the_lessons_hold_for_most_seeds(claim):
    assert sum(map(claim, range(1, 11))) >= 7


def test_about_half_of_all_committees_give_healthy_muscle_ten_votes():
    assert 6 <= sum(map(muscle_gets_all_ten_votes, range(1, 21))) <= 14


@pytest.mark.parametrize("name", ["fair-testing", "khan"])
def test_the_same_numbers_after_save_as(name, tmp_path):
    with lesson(name) as canvas, (tmp_path / "mine.ows").open("wb") as stream:
        before = list(score_lines(canvas))
        canvas.scheme.save_to(stream, **SAVING)
    with Canvas(tmp_path / "mine.ows") as reopened:
        assert list(score_lines(reopened.settle())) == before != []


def test_the_main_window_opens_every_lesson_without_a_dialog(monkeypatch):
    registry = widget_registry()
    from Orange.canvas.mainwindow import MainWindow

    for method in ("exec", "open", "show"):
        monkeypatch.setattr(QDialog, method, lambda *_: pytest.fail("A dialog opened."))
    window = MainWindow()
    window.set_widget_registry(registry)
    for path in all_lessons():
        scheme = window.new_scheme_from(str(path))
        assert scheme.title.startswith(f"Quorum {path.stem.partition('-')[0].lstrip('0')}: ")
        assert len(scheme.annotations) == 1
        QApplication.sendEvent(scheme, QEvent(QEvent.Close))
    window.deleteLater()
