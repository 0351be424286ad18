"""Each lesson runs on the real canvas, and its widgets' outputs show what its notes say."""

import contextlib
import re
from itertools import combinations

import numpy as np
import pytest
from AnyQt.QtCore import QEvent
from AnyQt.QtWidgets import QApplication, QComboBox, QDialog
from Orange.classification import KNNLearner, LogisticRegressionLearner, TreeLearner
from Orange.evaluation import CA, CrossValidation
from orangecanvas.scheme import Scheme
from orangecanvas.scheme.readwrite import scheme_load
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from orangecontrib import quorum
from orangecontrib.quorum.checks.finding import Grade
from orangecontrib.quorum.datasets.lesson_text import parse_lesson
from orangecontrib.quorum.lessons import all_lessons, find_lesson
from orangecontrib.quorum.runner.application import widget_registry
from orangecontrib.quorum.runner.results import score_lines
from orangecontrib.quorum.runner.workflow import LOADING
from orangecontrib.quorum.widgets.owdecisionmap import HIDDEN_UNITS, PENALTIES
from tests.reading import choose
from tests.tables import calls, changed
from tools.canvas import Canvas
from tools.workflows import SAVING

RESISTANT, RIBOSOMAL = 14 / 24, 121 / 186


@contextlib.contextmanager
def lesson(name, warnings=0):
    with Canvas(find_lesson(name)) as canvas:
        canvas.settle()
        assert canvas.messages("Error") == []
        assert len(canvas.messages("Warning")) == warnings
        yield canvas
        assert canvas.messages("Error") == []


def accuracy(canvas, title):
    return CA(canvas.output(title, "Evaluation Results"))[0]


def separation(points, labels):
    known = ~np.isnan(points).any(axis=1)
    return cross_val_score(KNeighborsClassifier(), points[known], labels[known]).mean()


def test_every_lesson_has_a_test():
    for path in all_lessons():
        assert f"test_{path.stem[3:].replace('-', '_')}" in globals()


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
        canvas["Shuffled tumours"].shuffle_button.click()
        scores.append([accuracy(canvas.settle(), title) for title in titles])
    return np.mean(scores, axis=0)


def leaks_in(canvas):
    widget = canvas.add("Workflow Audit")
    canvas.settle().wait_for(lambda: widget.result and widget.nodes)
    return widget, [row[3] for row in widget.result.rows() if row[1] == "Leak"]


def relink(canvas, source, output, sink):
    (old,) = [
        k
        for k in canvas.scheme.find_links(sink_node=canvas.node(canvas[sink]))
        if k.sink_channel.name == "Data"
    ]
    canvas.scheme.remove_link(old)
    canvas.link(canvas[source], output, canvas[sink], "Data")
    canvas.settle()


def test_khan_committee():
    """What holds for every seed is in tests/learners/test_committee.py."""
    with lesson("khan-committee") as canvas:
        usual, plot = matrix_of(canvas), canvas["Classification Plot"]
        assert usual.correct.part >= 18 and 0 < usual.outsiders_refused.part < 5
        called = dict(zip(plot.data.get_column("sample"), calls(plot.data), strict=True))
        assert "RMS" in (called["TEST-9"], called["TEST-13"])
        plot.slider.setValue(10)
        strict = matrix_of(canvas)
        assert strict.wrong.part <= usual.wrong.part and strict.correct.part < usual.correct.part


def test_cross_validation():
    with lesson("02") as canvas:
        errors, test = canvas.output("Confusion Matrix", "Selected Data"), canvas["Test and Score"]
        assert len(errors) == round(186 * (1 - accuracy(canvas, "Test and Score"))) == 2
        assert set(canvas["Scatter Plot"].subset_data.ids) == set(errors.ids)
        for folds in ("2", "20"):
            pick(canvas, test.controls.n_folds, folds)
            assert accuracy(canvas, "Test and Score") > 0.97


def test_testing_on_training_data():
    with lesson("testing-on-training") as canvas:
        kinds = "True", "Shuffled"
        assert min(accuracy(canvas, f"{kind} predictions") for kind in kinds) > 0.95
        sizes = [canvas.output(f"{kind} tree", "Model").node_count() for kind in kinds]
        assert sizes[1] > 4 * sizes[0]
        plot = canvas["Shuffled distributions"]
        assert (plot.var.name, plot.cvar.name) == ("Tree", "function")
        for kind in kinds:
            enter(canvas, f"{kind} tree", max_depth=2)
        assert accuracy(canvas, "True predictions") > 0.95
        assert accuracy(canvas, "Shuffled predictions") == pytest.approx(0.66, abs=0.03)


def test_held_out_testing():
    with lesson("held-out") as canvas:
        titles = "Predictions", "Test and Score"
        assert all(0.4 < accuracy(canvas, title) < 0.6 for title in titles)
        enter(canvas, "Randomize", shuffle_class=False)
        assert all(accuracy(canvas, title) > 0.88 for title in titles)


def test_selection_before_cv():
    with lesson("selection-before") as canvas:
        assert accuracy(canvas, "True labels") > 0.9
        assert over_shuffles(canvas, 10, "Shuffled labels") == pytest.approx(0.9, abs=0.05)
        assert len(canvas["Lesson Guide"].tally) == 11
        canvas["Lesson Guide"].grab()


def test_selected_against_all():
    with lesson("against-all") as canvas:
        few, every = over_shuffles(canvas, 4, "10 genes", "All genes")
        assert few > 0.8 and every < RESISTANT + 0.05
        audit, leaks = leaks_in(canvas)
        assert leaks == ["Select Features"]
        audit.view.cards[0].mend_button.click()
        assert over_shuffles(canvas, 4, "10 genes") < RESISTANT + 0.05


def test_selection_inside_cv():
    with lesson("selection-inside") as canvas:
        titles = "Test and Score", "Cross-Validate"
        assert all(accuracy(canvas, title) < RESISTANT + 0.1 for title in titles)
        assert len(canvas.output("Cross-Validate", "Selected Features")) > 30
        enter(canvas, "Shuffled tumours", shuffled=False)
        scores = []
        for seed in range(1, 6):
            enter(canvas, "Cross-Validate", seed=seed)
            scores.append(canvas["Cross-Validate"].result.learner.held_out.accuracy_interval)
        assert np.mean([each.value for each in scores]) == pytest.approx(0.7, abs=0.05)
        assert all(each.low < RESISTANT for each in scores)
        assert accuracy(canvas, "Test and Score") < 0.8


def test_leakage_check():
    with lesson("leakage-check") as canvas:
        result = canvas["Leakage Check"].result
        assert result.before.scores[1:].mean() > max(0.9, result.inside.scores[0])
        assert result.inside.scores[1:].mean() == pytest.approx(0.5, abs=0.08)
        enter(canvas, "Leakage Check", permutations=100)
        assert 0.01 < canvas["Leakage Check"].result.p_value < 0.2


def test_clusters_in_noise():
    def parted(rows):
        plot = canvas[f"t-SNE, {rows} rows"]
        pick(canvas, plot.controls.attr_color, "class")
        return separation(plot.get_embedding(), plot.data.Y)

    with lesson("clusters") as canvas:
        assert canvas["t-SNE, same rows"].attr_color is canvas["t-SNE, new rows"].attr_color is None
        assert parted("same") > 0.8 > 0.65 > parted("new")
        enter(canvas, "Noise", informative=10)
        assert parted("new") > 0.85


def best_separation(data):
    """Of all pairs of columns, by the nearest neighbours, as Orange's search goes."""
    X, best = np.nan_to_num((data.X - np.nanmean(data.X, 0)) / np.nanstd(data.X, 0)), 0
    gaps = np.square(X[:, None] - X) + 1e9 * np.eye(len(X))[:, :, None]
    for first, second in combinations(range(X.shape[1]), 2):
        nearest = np.argpartition(gaps[:, :, first] + gaps[:, :, second], 3)[:, :3]
        best = max(best, np.mean(data.Y[nearest] == data.Y[:, None]))
    return best


def test_informative_projections():
    with lesson("projections") as canvas:
        true, mixed = canvas["True labels"], canvas["Shuffled labels"]
        np.testing.assert_array_equal(true.get_embedding(), mixed.get_embedding())
        assert separation(true.get_embedding(), true.data.Y) > 0.95
        assert best_separation(mixed.data) < RIBOSOMAL
        pick(canvas, canvas["Yeast"].dataset_choice, "Seeded noise")
        enter(canvas, "Yeast", rows=20, columns=100)
        assert best_separation(mixed.data) > 0.8


def test_overtraining():
    with lesson("overtraining") as canvas:
        window = canvas["Curves, no penalty"]
        loose, tight = (
            each.result.held_out.mean(axis=1) for each in (window, canvas["Curves, with penalty"])
        )
        assert window.result.training[-1].mean() < 0.01
        assert loose[-1] > 2 * loose.min() and tight[-1] < 1.2 * tight.min()
        pick(canvas, window.axis_choice, "Weight penalty")
        gaps = (window.result.held_out - window.result.training).mean(axis=1)
        assert window.result.best < gaps.argmin() == len(gaps) - 1
        pick(canvas, window.axis_choice, "Training rows")
        losses = window.result.held_out.mean(axis=1)
        assert losses[-3:].mean() < losses[:3].mean()


def test_khan_gene_panel():
    with lesson("gene-panel") as canvas:
        usual = matrix_of(canvas)
        canvas["Classification Plot"].slider.setValue(10)
        assert usual.accuracy >= 0.8
        assert matrix_of(canvas).coverage < usual.coverage
        assert matrix_of(canvas).wrong.part <= usual.wrong.part
        assert len(canvas.output("Committee", "Columns Used")) > 8
        enter(canvas, "Committee", shared_panel=True)
        assert len(canvas.output("Committee", "Columns Used")) == 8


def test_khan_outsiders():
    with lesson("outsiders") as canvas:
        alone, checked = (matrix_of(canvas, f"Matrix, {k}") for k in ("vote alone", "with check"))
        assert alone.outsiders_refused.part <= checked.outsiders_refused.part < 5
        enter(canvas, "With the check", accepted_loss=30)
        strict = matrix_of(canvas, "Matrix, with check")
        assert strict.outsiders_refused.part == 5 and strict.refused.part >= 5


def test_repeated_patients():
    with lesson("patients", warnings=1) as canvas:
        assert "This score leaks" in canvas.messages("Warning")[0]
        assert accuracy(canvas, "Folds by row") > 0.95
        assert accuracy(canvas, "Folds by patient") < 0.65
        enter(canvas, "Patients", rows_per_patient=1)
        assert accuracy(canvas, "Folds by row") == accuracy(canvas, "Folds by patient") < 0.6


def test_oversampling():
    with lesson("oversampling") as canvas:
        check = canvas["Leakage Check"]
        assert check.result.before.scores[0] > 0.8 > 0.6 > check.result.inside.scores[0]
        pick(
            canvas,
            combo_with(canvas["Preprocess in CV"], "Undersample large classes"),
            "Undersample large classes",
        )
        assert "No leak was found" in check.judgement[0] and "adds" not in check.judgement[0]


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


def test_decision_map():
    def errors(slider=None, values=(), value=None):
        if slider:
            widget.sliders[slider].setValue(values.index(value))
        canvas.settle()
        return np.array([each.errors.value for each in widget._shown().confusions()])

    with lesson("decision-map") as canvas:
        widget, runs = canvas["Decision Map"], []
        for _ in range(4):  # the first deal, and "a few times"
            errors("penalty", PENALTIES, 0)
            runs.append(
                [
                    errors("hidden_units", HIDDEN_UNITS, 1),
                    errors("hidden_units", HIDDEN_UNITS, 32),
                    errors("penalty", PENALTIES, 0.1),
                ]
            )
            widget.resample()
        for simple, free, tamed in (runs[0], np.mean(runs, axis=0)):
            assert simple.min() >= 0.2 and free[0] < 0.06 and free[1] >= simple[1]
            assert tamed[0] > free[0] and tamed[1] < free[1]


def test_bladder_batches():
    with lesson("bladder", warnings=1) as canvas:
        assert accuracy(canvas, "Test and Score") == pytest.approx(0.95, abs=0.03)
        assert "batch" in [column.name for column in canvas["Distributions"].controls.var.model()]
        pick(canvas, canvas["Cross-Validate"].group_choice, "batch")
        assert accuracy(canvas, "Cross-Validate") == pytest.approx(0.8, abs=0.05)


def test_best_of_many():
    with lesson("best-of-many") as canvas:
        scores = []
        for seed in range(5):
            enter(canvas, "Noise", seed=seed)
            scores.append(
                [
                    canvas["Choose in CV"].result.choice.scores.max(),
                    canvas["Cross-Validate"].result.standings.scores[0],
                ]
            )
        assert np.mean(scores, axis=0) == pytest.approx([0.65, 0.5], abs=0.05)
        assert len(set(canvas["Cross-Validate"].result.learner.choices)) > 2


def test_late_column():
    with lesson("late-column") as canvas:
        assert accuracy(canvas, "Test and Score") > 0.98 and accuracy(canvas, "Predictions") == 0.5
        columns = canvas["Select Columns"]
        assert columns.used_attrs.pop(-1).name == "antibiotics"
        columns.commit.now()
        for title in ("Test and Score", "Predictions"):
            assert accuracy(canvas.settle(), title) == pytest.approx(0.75, abs=0.05)


def test_time():
    with lesson("21") as canvas:
        pick(canvas, canvas["Scatter Plot"].cb_attr_x, "day")
        interval = canvas["Cross-Validate"].result.learner.held_out.accuracy_interval
        assert accuracy(canvas, "Test and Score") > 0.9 and interval.low < 0.5 < interval.high


def test_shifted_cohort():
    with lesson("shifted", warnings=1) as canvas:
        assert accuracy(canvas, "Cross-Validate") > 0.9
        canvas["Classify"].accept_box.click()
        assert matrix_of(canvas).recalls[1].value < 0.1
        pick(
            canvas,
            combo_with(canvas["Preprocess in CV"], "Rank within samples"),
            "Rank within samples",
        )
        assert matrix_of(canvas).accuracy > 0.9 and not canvas.messages("Warning")


def test_error_target():
    with lesson("error-target") as canvas:
        plain = matrix_of(canvas)
        assert plain.wrong.value == pytest.approx(1 / 7, abs=0.02) and plain.refused.value < 0.05
        enter(canvas, "Committee", limit_errors=True)
        assert matrix_of(canvas).wrong.value < 0.06
        assert matrix_of(canvas).refused.value == pytest.approx(0.25, abs=0.08)
        enter(canvas, "Committee", max_error=1)
        assert matrix_of(canvas).wrong.value < 0.02 and matrix_of(canvas).refused.value > 0.5


def mean_excess(canvas, score):
    """How far the score lies above the one on fresh rows, over several draws of the samples."""
    gaps = []
    for seed in (2, 3, 4, 5, 6, 0):  # the fresh rows are those of seed 1
        enter(canvas, "Samples", seed=seed)
        gaps.append(accuracy(canvas, score) - accuracy(canvas, "On fresh rows"))
    return np.mean(gaps)


def solve(number, score, culprit, mend):
    """The audit blames the culprit, and once mended the score is that of fresh rows, on average."""
    with lesson(number) as canvas:
        assert mean_excess(canvas, score) > 0.15
        audit, leaks = leaks_in(canvas)
        assert len(leaks) == 1 and culprit in leaks[0]
        assert abs(mean_excess(canvas, mend(canvas) or score)) < 0.05
        canvas.wait_for(lambda: audit.result and not audit.result.count(Grade.LEAK))


def raw_rows(canvas):
    relink(canvas, "Samples", "Data", "Test and Score")


def test_find_the_leak_a():
    solve("24", "Test and Score", "Preprocess", raw_rows)


def test_find_the_leak_b():
    solve("25", "Test and Score", "Data Sampler", raw_rows)


def test_find_the_leak_c():
    with lesson("26") as canvas:
        assert leaks_in(canvas)[1] == []
        assert abs(mean_excess(canvas, "Predictions")) < 0.05


def test_find_the_leak_d():
    solve(
        "27",
        "Predictions",
        "Test rows",
        lambda c: relink(c, "Training rows", "Remaining Data", "Predictions"),
    )


def test_find_the_leak_e():
    def by_patient(canvas):
        canvas.remove(canvas["Test and Score"])
        widget = canvas.add("Cross-Validate")
        canvas.link(canvas["Samples"], "Data", widget, "Data")
        canvas.link(canvas["kNN"], "Learner", widget, "Learner")
        return canvas.settle().node(widget).title

    solve("28", "Test and Score", "Test and Score", by_patient)


def test_find_the_leak_f():
    solve("29", "Test and Score", "Clean up", raw_rows)


def test_the_guides_lead_through_every_lesson_and_no_canvas_gives_a_number_away():
    seen, name = [], "1"
    while name:
        with find_lesson(name).open("rb") as stream:
            scheme = scheme_load(Scheme(), stream, widget_registry(), **LOADING)
        (guide,) = [node for node in scheme.nodes if node.title == "Lesson Guide"]
        seen.append(find_lesson(name))
        name = parse_lesson(guide.properties["text"]).next
        assert "%" not in scheme.annotations[0].text + scheme.description
    assert sorted(seen) == all_lessons()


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


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "claim",
    [
        tree_is_no_better_than_guessing,
        selection_inflates_the_score,
        noise_separates_only_where_it_was_selected,
        patients_leak,
        copies_leak,
    ],
)
def test_the_lessons_hold_for_most_seeds(claim):
    assert sum(map(claim, range(1, 11))) >= 7


@pytest.mark.parametrize("name", ["testing-on-training", "khan-gene-panel"])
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
        assert re.match(rf"Quorum {int(path.stem[:2])}: ", scheme.title)
        assert len(scheme.annotations) == 1
        QApplication.sendEvent(scheme, QEvent(QEvent.Close))
    window.deleteLater()
