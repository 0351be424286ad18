"""Our learners and models inside Orange's own widgets."""

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner
from Orange.evaluation import AUC, CA

from orangecontrib.quorum import CommitteeLearner, PreprocessInCV, SelectFeatures, classify
from tests.reading import said
from tests.tables import blobs, calls, table_of

X, Y = blobs(42)
DATA = table_of(X, Y)
each_learner = pytest.mark.parametrize(
    "learner",
    [CommitteeLearner(3), PreprocessInCV(LogisticRegressionLearner(), [SelectFeatures(4)])],
    ids=["committee", "wrapper"],
)


@each_learner
@pytest.mark.parametrize("source", ["Test and Score", "Cross-Validate"])
def test_results_reach_the_stock_plots(canvas, learner, source):
    scorer = canvas.add(source)
    viewers = [
        canvas.add(name) for name in ("ROC Analysis", "Confusion Matrix", "Calibration Plot")
    ]
    for viewer in viewers:
        canvas.link(scorer, "Evaluation Results", viewer, "Evaluation Results")
    canvas.feed(scorer, {"Data": DATA, "Learner": learner})
    results = canvas.out(scorer, "Evaluation Results")
    assert min(CA(results)[0], AUC(results)[0]) > 0.9
    assert all(viewer.results is not None for viewer in viewers)
    assert not canvas.messages("Error")


@each_learner
def test_permutation_plot(canvas, learner):
    widget = canvas.feed(
        canvas.add("Permutation Plot", n_permutations=2), {"Data": DATA, "Learner": learner}
    )
    assert not said(widget)
    assert widget.graph.plotItem.items


@each_learner
def test_parameter_fitter(canvas, learner):
    widget = canvas.feed(
        canvas.add("Parameter Fitter", type=1, manual_steps="1, 2"),
        {"Data": DATA, "Learner": learner},
    )
    assert not said(widget) + said(widget, "Warning")
    assert widget.graph.plotItem.items


@each_learner
def test_stacking(canvas, learner):
    widget = canvas.feed(canvas.add("Stacking"), {"Data": DATA, "Learners": learner})
    assert (canvas.out(widget, "Model")(DATA) == Y).mean() > 0.9


@each_learner
def test_save_and_load_model(canvas, learner, tmp_path):
    model = learner(DATA)
    saver = canvas.feed(canvas.add("Save Model"), {"Model": model})
    saver.filename = str(tmp_path / "model.pkcls")
    saver.do_save()
    loader = canvas.add("Load Model")
    canvas.settle()
    loader.add_path(saver.filename)
    loader.open_file()
    assert calls(classify(canvas.out(loader, "Model"), DATA)) == calls(classify(model, DATA))


@each_learner
def test_predictions_matches_by_name_and_never_makes_things_up(canvas, learner):
    model = learner(DATA)
    widget = canvas.feed(canvas.add("Predictions"), {"Predictors": model})
    widget.show()
    names = [f"G{number} " for number in range(1, 9)]
    canvas.send(widget, "Data", table_of(X, 2 - Y, names, ["C2", "C1", "C0"]))
    assert CA(canvas.out(widget, "Evaluation Results"))[0] == (model(DATA) == Y).mean()

    canvas.send(widget, "Data", table_of(X, np.minimum(Y, 1)))
    widget.grab()
    assert calls(canvas.out(widget, "Predictions"), model.name) == [
        f"c{code:.0f}" for code in model(DATA)
    ]
    predicted = canvas.out(widget, "Evaluation Results").predicted[0]
    assert (predicted == np.minimum(Y, 1)).mean() < 0.7

    canvas.send(widget, "Data", table_of(X[:, 4:], Y, names[4:]))
    assert "lacks" in said(widget)
