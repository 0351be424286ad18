"""Each lesson runs on the real canvas, and its widgets' outputs show what its notes say."""

import contextlib
import re

import numpy as np
import pytest
from AnyQt.QtCore import QEvent
from AnyQt.QtWidgets import QApplication, QDialog
from Orange.classification import KNNLearner, LogisticRegressionLearner, TreeLearner
from Orange.evaluation import CA, CrossValidation
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from orangecontrib import quorum
from orangecontrib.quorum.runner.application import widget_registry
from orangecontrib.quorum.runner.lessons import all_lessons, find_lesson
from orangecontrib.quorum.runner.results import score_lines
from tests.tables import changed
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


def accuracy(canvas, title):
    return CA(canvas.output(title, "Evaluation Results"))[0]


def separation(points, labels):
    known = ~np.isnan(points).any(axis=1)
    return cross_val_score(KNeighborsClassifier(), points[known], labels[known]).mean()


def test_every_lesson_has_a_test():
    for path in all_lessons():
        assert f"test_{path.stem[3:].replace('-', '_')}" in globals()


def test_khan_committee():
    with lesson("khan-committee") as canvas:
        counts = canvas.output("Confusion Matrix", "Counts").get_column("Count").reshape(5, 5)
        assert counts[:4, :4].trace() >= 18
        assert counts[4].sum() == 5
        assert canvas["Classification Plot"].view.grid.rows == 25


def test_cross_validation():
    with lesson("02") as canvas:
        errors = canvas.output("Confusion Matrix", "Selected Data")
        assert len(errors) == round(186 * (1 - accuracy(canvas, "Test and Score"))) == 2
        assert set(canvas["Scatter Plot"].subset_data.ids) == set(errors.ids)


def test_testing_on_training_data():
    with lesson("testing-on-training") as canvas:
        assert accuracy(canvas, "True predictions") > 0.95
        assert accuracy(canvas, "Shuffled predictions") > 0.95
        sizes = [
            canvas.output(f"{kind} tree", "Model").node_count() for kind in ("True", "Shuffled")
        ]
        assert sizes[1] > 4 * sizes[0]
        plot = canvas["Shuffled distributions"]
        assert (plot.var.name, plot.cvar.name) == ("Tree", "function")


def test_held_out_testing():
    with lesson("held-out") as canvas:
        assert 0.35 < accuracy(canvas, "Predictions") < RIBOSOMAL
        assert 0.35 < accuracy(canvas, "Test and Score") < RIBOSOMAL


def test_selection_before_cv():
    with lesson("selection-before") as canvas:
        assert accuracy(canvas, "True labels") > RESISTANT + 0.15
        assert accuracy(canvas, "Shuffled labels") > RESISTANT + 0.1


def test_selected_against_all():
    with lesson("against-all") as canvas:
        assert accuracy(canvas, "All genes") == pytest.approx(RESISTANT, abs=0.05)
        assert accuracy(canvas, "10 genes") > RESISTANT + 0.1


def test_selection_inside_cv():
    with lesson("selection-inside") as canvas:
        assert accuracy(canvas, "Test and Score") < RESISTANT + 0.05
        assert accuracy(canvas, "Cross-Validate") < RESISTANT + 0.05
        assert len(canvas.output("Cross-Validate", "Selected Features")) > 30


def test_leakage_check():
    with lesson("leakage-check") as canvas:
        score, inside, shuffled, _ = canvas.output("Leakage Check", "Scores").X.T[:4]
        assert score[(shuffled == 1) & (inside == 0)].mean() > 0.75
        assert score[(shuffled == 1) & (inside == 1)].mean() == pytest.approx(0.5, abs=0.08)


def test_clusters_in_noise():
    with lesson("clusters") as canvas:
        same, new = (canvas.output(f"t-SNE, {rows} rows", "Data") for rows in ("same", "new"))
        assert separation(same.metas[:, :2].astype(float), same.Y) > 0.8
        assert separation(new.metas[:, :2].astype(float), new.Y) < 0.65


def test_informative_projections():
    with lesson("projections") as canvas:
        scores = []
        for title in ("True labels", "Shuffled labels"):
            data, axes = canvas.output(title, "Data"), canvas.output(title, "Features")
            assert [axis.name for axis in axes] == ["diau f", "spo- mid"]
            scores.append(separation(np.column_stack([data.get_column(a) for a in axes]), data.Y))
        assert scores[0] > 0.95
        assert scores[1] < RIBOSOMAL + 0.03


def test_overtraining():
    with lesson("overtraining") as canvas:
        loose, tight = (
            canvas.output(f"Curves, {kind} penalty", "Curves")
            .X[:, 2:]
            .reshape(-1, 10, 2)
            .mean(axis=1)
            for kind in ("no", "with")
        )
        assert loose[-1, 0] < 0.01
        assert loose[-1, 1] > 2 * loose[:, 1].min()
        assert tight[-1, 1] - tight[-1, 0] < 0.25


def test_khan_gene_panel():
    with lesson("gene-panel") as canvas:
        usual = canvas["Confusion Matrix"].grid.confusion
        canvas["Classification Plot"].slider.setValue(10)
        strict = canvas.settle()["Confusion Matrix"].grid.confusion
        assert usual.accuracy >= 0.8
        assert strict.coverage < usual.coverage
        assert strict.wrong.part <= usual.wrong.part


def test_khan_outsiders():
    with lesson("outsiders") as canvas:
        alone, checked = (
            canvas[f"Matrix, {kind}"].grid.confusion for kind in ("vote alone", "with check")
        )
        assert alone.outsiders_refused.part < 4 <= checked.outsiders_refused.part
        assert checked.wrong.part <= alone.wrong.part  # doc/methods.md reports the one wrong call


def test_repeated_patients():
    with lesson("patients", warnings=1) as canvas:
        assert "This split leaks" in canvas.messages("Warning")[0]
        assert accuracy(canvas, "Folds by row") > 0.95
        assert accuracy(canvas, "Folds by patient") < 0.65


def test_oversampling():
    with lesson("oversampling") as canvas:
        score, inside, shuffled, _ = canvas.output("Leakage Check", "Scores").X.T[:4]
        assert score[(shuffled == 0) & (inside == 0)] > 0.8
        assert accuracy(canvas, "Cross-Validate") < 0.75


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
    return result.leaky > 0.8 > result.majority > result.safe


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
        assert len(scheme.annotations) == 5
        QApplication.sendEvent(scheme, QEvent(QEvent.Close))
    window.deleteLater()
