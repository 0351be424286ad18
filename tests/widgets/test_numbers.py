"""The widgets, where the target is a number."""

import numpy as np
import pytest
from Orange.data import Table
from Orange.regression import RidgeRegressionLearner

from orangecontrib.quorum import cross_validate, make_noise
from tools import simulated

from ..reading import report_of, said
from ..tables import changed, diabetes

DIABETES, RIDGE = diabetes(), RidgeRegressionLearner()
CLEAN = make_noise(36, 4, informative=2, numeric=True)
USABLE = [
    changed(CLEAN, Y=CLEAN.Y * 1e-9),
    changed(CLEAN, Y=CLEAN.Y * 1e9 + 1e12),
    changed(CLEAN, Y=(np.arange(36) == 0) * 2.5),
    changed(CLEAN, Y=np.where(CLEAN.X[:, 3] > 1, np.nan, CLEAN.Y)),
    changed(CLEAN, X=np.where(CLEAN.X > 0, np.nan, CLEAN.X)),
    changed(CLEAN, X=CLEAN.X * 0),
    changed(CLEAN, W=np.arange(36.0) % 4),
    CLEAN.to_sparse(),
    CLEAN[:4],
    cross_validate(RIDGE, CLEAN),
]


@pytest.mark.parametrize(
    ("name", "output", "settings"),
    [
        ("Cross-Validate", "Predictions", {"score": "auc"}),
        ("Leakage Check", "Scores", {"permutations": 3}),
        ("Overfitting Curves", "Curves", {}),
        ("Preprocess in CV", "Model", {}),
        ("Choose in CV", "Model", {"feature_counts": "1, 2"}),
    ],
)
def test_odd_numbers_give_a_result_and_a_report(canvas, name, output, settings):
    widget = canvas.feed(canvas.add(name, **settings), {"Learner": RIDGE})
    for number, data in enumerate(USABLE):
        canvas.send(widget, "Data", data)
        assert canvas.out(widget, output) is not None, (number, said(widget))
        assert "nan" not in report_of(widget).partition("<img")[0], number
        widget.grab()
    canvas.send(widget, "Data", changed(CLEAN, Y=CLEAN.Y * 0))
    assert "is 0 in every row" in said(widget) and canvas.out(widget, output) is None


def test_a_study_with_stock_widgets(canvas):
    data = canvas.add("Lesson Data", dataset="numeric-noise", columns=200, informative=5)
    selector, study = canvas.add("Select Features"), canvas.add("Cross-Validate")
    canvas.link(data, "Data", study, "Data")
    canvas.link(selector, "Preprocessor", study, "Preprocessor")
    for name in ("Linear Regression", "Constant"):
        canvas.link(canvas.add(name), "Learner", study, "Learner")
    canvas.link(study, "Predictions", plot := canvas.add("Scatter Plot"), "Data")
    assert canvas.out(study, "Predictions").domain["Prediction"].is_continuous
    assert len(plot.data) == 100 and not canvas.messages("Error")
    scores = dict(study.scores())
    assert "is better than the rest" in scores["Verdict"]
    assert float(scores["RMSE, held-out"].split()[0]) < 0.8 * float(
        scores["RMSE, guessing the training mean"]
    )
    assert len(study.scatter.content.answers.truth) == 100
    options = [study.score_choice.itemText(at) for at in range(study.score_choice.count())]
    assert options == ["Automatic", "R²", "RMSE", "MAE"]
    data.dataset = "yeast"
    data.refresh()
    assert canvas.out(study, "Predictions") is None and "cannot learn the classes" in said(study)


def test_the_audit_sees_patients_and_its_cure_works(canvas):
    source, learner = canvas.add_source(simulated.numeric_patients()), canvas.add("kNN")
    audit = canvas.add("Workflow Audit")
    for name in ("Test and Score", "Cross-Validate"):
        canvas.link(source, "Data", score := canvas.add(name), "Data")
        canvas.link(learner, "Learner", score, "Learner")
    assert float(dict(canvas.out(score, "Scores") and score.scores())["R², held-out"][:5]) < 0
    canvas.wait_for(lambda: (table := canvas.out(audit, "Findings")) is not None and len(table))
    (row,) = canvas.out(audit, "Findings")
    assert "Test and Score" in str(row["Score"]) and "patient" in str(row["Rule"])


@pytest.mark.parametrize(
    ("name", "port", "instead"),
    [
        ("Committee", "Data", "Linear Regression"),
        ("Classify", "Data", "Predictions widget"),
        ("Decision Map", "Data", "Overfitting Curves"),
        ("Classification Plot", "Predictions", "predicted against observed"),
        ("Unknown-Aware Confusion Matrix", "Data", "predicted against observed"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_widgets_for_classes_say_what_to_use_instead(canvas, name, port, instead):
    widget = canvas.add(name)
    for data, are_codes in ((DIABETES, False), (changed(DIABETES, Y=DIABETES.Y // 200), True)):
        for table in (data, cross_validate(RIDGE, data)):
            canvas.feed(
                widget, {port: table} | ({"Model": RIDGE(data)} if name == "Classify" else {})
            )
            assert instead in said(widget)
            assert ("0 and 1" in said(widget) and "Edit Domain" in said(widget)) == are_codes


def test_a_shifted_cohort_can_be_accepted(canvas):
    widget = canvas.feed(canvas.add("Preprocess in CV"), {"Learner": RIDGE, "Data": DIABETES})
    columns = [column.copy() for column in DIABETES.domain.attributes]
    shifted = Table.from_numpy(type(DIABETES.domain)(columns), DIABETES.X + 1)
    with pytest.raises(ValueError, match="differ from the training rows"):
        canvas.out(widget, "Model")(shifted)
    widget.shift_box.click()
    assert len(canvas.out(widget, "Model")(shifted)) == 442
