"""From a risk to a decision and a paper, in the widgets."""

import pickle

import numpy as np
import pytest
from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtTest import QTest
from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.data import Domain, Table
from Orange.evaluation import AUC
from Orange.regression import RidgeRegressionLearner

from orangecontrib.quorum import (
    CommitteeLearner,
    PreprocessInCV,
    SelectFeatures,
    classify,
    cross_validate,
    make_noise,
    score_report,
)
from orangecontrib.quorum.widgets.views.saving import PrintPng
from tests.reading import choose, report_of, said, settings_of
from tests.tables import diabetes, rare_outcome
from tests.widgets.test_links import offers

TRAIN, NEW = rare_outcome(), rare_outcome(1000, seed=9)
LOGISTIC = LogisticRegressionLearner()
PREDICTIONS = classify(LOGISTIC(TRAIN), NEW)
MATRIX = "Unknown-Aware Confusion Matrix"


def texts(view):
    return " ".join(getattr(each, "text", "") for each in view.stack.drawings)


def drag(chart, start, end):
    ends = [
        chart.mapFromScene(chart.getViewBox().mapViewToScene(QPointF(*at))) for at in (start, end)
    ]
    QTest.mousePress(chart.viewport(), Qt.LeftButton, pos=ends[0])
    QTest.mouseRelease(chart.viewport(), Qt.LeftButton, pos=ends[1])


def test_cross_validate_leads_with_the_class_that_is_missed(canvas):
    widget = canvas.feed(canvas.add("Cross-Validate"), {"Data": TRAIN, "Learner": LOGISTIC})
    lead = texts(widget.lead)
    assert lead.startswith("It misses most of the class 'yes'")
    assert "beats chance" in lead and "Threshold in CV" in lead
    assert len(widget.result.figures.bars) == 3
    assert "The outcome was 'died'" in widget.methods.text()
    canvas.send(widget, "Data", make_noise(300, 5, imbalance=9))
    assert texts(widget.lead).startswith("It cannot be told from chance")


def test_what_chance_gives_stands_beside_the_kept_features(canvas):
    learner = PreprocessInCV(KNNLearner(), SelectFeatures(10))
    inputs = {"Data": make_noise(60, 2000), "Learner": learner}
    table = canvas.out(canvas.feed(canvas.add("Cross-Validate"), inputs), "Selected Features")
    ours, by_chance = map(table.get_column, ("Share of fits", "On shuffled labels"))
    assert by_chance[0] >= 0.8
    assert np.abs(ours - by_chance)[:20].mean() < 0.12


def test_a_threshold_goes_with_its_model_to_a_colleague(canvas):
    widget = canvas.feed(canvas.add("Threshold in CV"), {"Data": TRAIN, "Learner": LOGISTIC})
    (caught, missed, _), others = widget.result.per_thousand
    assert caught + missed + sum(others) == 1000
    assert caught / (caught + missed) == pytest.approx(0.9, abs=0.04)
    assert "false alarms" in report_of(widget)
    model = pickle.loads(pickle.dumps(canvas.out(widget, "Model")))
    assert model.threshold == canvas.out(widget, "Learner")(TRAIN).threshold
    applying = canvas.feed(canvas.add("Classify"), {"Model": model})
    card = dict(applying.model_facts)
    assert card["Predicts"].startswith("'died': no")
    assert "calls 'yes' from a risk of" in card["How"]
    assert "its sensitivity was" in card["How well"]
    assert [row[0] for row in applying.listing.rows] == ["Column", "g1", "g2", "g3", "g4"]
    canvas.send(applying, "Data", NEW.transform(Domain(NEW.domain.attributes[:2])))
    assert "'g3'" in said(applying) and len(applying.listing.rows) == 5


def test_each_way_to_set_the_threshold(canvas):
    widget = canvas.add("Threshold in CV", aim="risk", risk=25.0)
    canvas.feed(widget, {"Data": TRAIN, "Learner": LOGISTIC})
    assert widget.result.threshold.risk == 0.25 and not said(widget, "Warning")
    canvas.send(widget, "Learner", LogisticRegressionLearner(class_weight="balanced"))
    assert "risks are not true" in said(widget, "Warning")
    widget = canvas.add("Threshold in CV", aim="cost", cost=4.0)
    canvas.feed(widget, {"Data": TRAIN[:200], "Learner": LOGISTIC})
    assert "Too few cases" in said(widget, "Warning")
    choose(widget.class_choice, "no")
    assert canvas.out(widget, "Model").threshold.positive == 0


def test_the_matrix_shows_the_error_target_beside_what_was_reached(canvas):
    table = cross_validate(CommitteeLearner(3, max_error=0.05), TRAIN, folds=3)
    caption = texts(canvas.feed(canvas.add(MATRIX), {"Data": table}).figures)
    assert "at most 5% in each class" in caption and "of 'yes'" in caption


def test_a_saved_committee_keeps_its_target_and_shows_that_settings_are_folded_away(canvas):
    fresh = canvas.add("Committee", limit_errors=True)
    assert canvas.out(fresh, "Learner").per_class
    assert fresh.network_form.box.isHidden()
    stored = {k: v for k, v in settings_of(fresh).items() if k != "per_class"}
    saved = canvas.add("Committee", **stored | {"__version__": 1, "hidden_units": 3})
    assert not canvas.out(saved, "Learner").per_class
    assert saved.controls.show_networks.text().endswith("(changed)")
    saved.controls.show_networks.click()
    assert not saved.network_form.box.isHidden()


def test_classify_sends_results_for_a_truth_in_any_role(canvas):
    widget = canvas.feed(canvas.add("Classify"), {"Model": LOGISTIC(TRAIN), "Data": NEW})
    as_meta = NEW.transform(Domain(NEW.domain.attributes, None, NEW.domain.class_vars))
    for data in (NEW, as_meta):
        canvas.send(widget, "Data", data)
        results = canvas.out(widget, "Evaluation Results")
        assert AUC(results)[0] == pytest.approx(score_report(PREDICTIONS)["auc"].value)
        for name in (
            "ROC Analysis",
            "Confusion Matrix",
            "Calibration Plot",
            MATRIX,
            "Score Report",
        ):
            assert not said(canvas.feed(canvas.add(name), {"Evaluation Results": results}))
    canvas.send(widget, "Data", NEW.transform(Domain(NEW.domain.attributes)))
    assert canvas.out(widget, "Evaluation Results") is None


def test_the_plot_shows_each_risk_and_sorts_by_it(canvas):
    plot = canvas.add("Classification Plot", order="probability")
    canvas.feed(plot, {"Predictions": PREDICTIONS})
    shown = plot.sample_votes.probabilities[plot.view.grid.order]
    assert (shown == np.sort(PREDICTIONS.get_column("Probability of yes"))[::-1]).all()


@pytest.mark.parametrize(
    ("source", "sink", "output"),
    [
        ("Classify", "Score Report", "Predictions"),
        ("Cross-Validate", "Score Report", "Predictions"),
        ("Test and Score", "Score Report", "Evaluation Results"),
        ("Predictions", "Score Report", "Evaluation Results"),
        ("Classify", "ROC Analysis", "Evaluation Results"),
        ("Classify", MATRIX, "Predictions"),
        ("Logistic Regression", "Threshold in CV", "Learner"),
        ("Threshold in CV", "Classify", "Model"),
    ],
)
def test_a_drag_makes_the_right_link(source, sink, output):
    assert offers(source, sink)[0][0].name == output


def test_a_drag_across_a_curve_selects_its_rows_and_is_saved(canvas):
    widget = canvas.add("Score Report", tab="Calibration")
    canvas.feed(widget, {"Predictions": PREDICTIONS}).show()
    QTest.qWait(50)
    drag(widget.charts["Calibration"], (0.1, 0.1), (0.3, 0.2))
    risks = canvas.out(widget, "Selected Data").get_column("Probability of yes")
    assert (risks.min(), risks.max()) == pytest.approx((0.1, 0.3), abs=0.02)
    again = canvas.add("Score Report", **settings_of(widget))
    canvas.feed(again, {"Predictions": PREDICTIONS})
    assert len(canvas.out(again, "Selected Data")) == len(risks)
    drag(widget.charts["Calibration"], (0.1, 0.1), (0.1, 0.1))
    assert canvas.out(widget, "Selected Data") is None


def test_subgroups_are_drawn_selected_and_reported(canvas):
    widget = canvas.feed(canvas.add("Score Report"), {"Predictions": PREDICTIONS})
    choose(widget.by_choice, "sex")
    assert len(canvas.out(widget, "Scores")) == 3 * 13
    widget.forest.clicked.emit(1)
    assert set(canvas.out(widget, "Selected Data").get_column("sex")) == {1}
    report = report_of(widget)
    assert report.count("<img") == 5
    assert "TRIPOD+AI" in report and "Cochran" in report


@pytest.mark.parametrize("has_classes", [True, False])
def test_every_tab_is_saved_for_print_and_every_curve_selects(canvas, tmp_path, has_classes):
    table = PREDICTIONS if has_classes else cross_validate(RidgeRegressionLearner(), diabetes())
    widget = canvas.feed(canvas.add("Score Report"), {"Predictions": table})
    shown = [at for at in range(widget.tabs.count()) if widget.tabs.isTabVisible(at)]
    assert len(shown) == (8 if has_classes else 6)
    for place in shown:
        widget.tabs.setCurrentIndex(place)
        PrintPng.write(str(path := tmp_path / f"{place}.png"), widget.picture)
        assert path.stat().st_size > 10_000
        if widget.tab in widget.charts:
            chart = widget.charts[widget.tab]
            chart.display(chart.content)
            assert chart.key.geometry().top() >= chart.getViewBox().geometry().bottom()
            widget.select_area(widget.tab, [0.2, 0.6, 0, 0] if has_classes else [150, 999, 0, 999])
            assert 0 < len(canvas.out(widget, "Selected Data")) < len(table)


def test_overfitting_curves_say_whether_more_samples_would_help(canvas):
    widget = canvas.add("Overfitting Curves", axis="rows")
    canvas.feed(widget, {"Data": Table("iris"), "Learner": LOGISTIC})
    assert widget.judgement[0].startswith("Would more samples help? Yes. With twice as many")


def test_a_leak_before_the_threshold_reaches_the_report_and_the_audit(canvas):
    source, rank = (
        canvas.add_source(make_noise(80, 500, imbalance=2)),
        canvas.add("Select Features"),
    )
    threshold, validating = canvas.add("Threshold in CV"), canvas.add("Cross-Validate", folds=3)
    report, audit = canvas.add("Score Report"), canvas.add("Workflow Audit")
    canvas.link(source, "Data", rank, "Data")
    for widget in (threshold, validating):
        canvas.link(rank, "Reduced Data", widget, "Data")
    canvas.link(canvas.add("kNN"), "Learner", threshold, "Learner")
    canvas.link(threshold, "Learner", validating, "Learner")
    canvas.link(validating, "Predictions", report, "Predictions")
    assert "no verdict" in canvas.out(threshold, "Model").performance
    assert "no verdict" in report.result.verdict[0]
    assert said(report, "Warning").count("This score leaks") == 1
    canvas.wait_for(lambda: audit.result)
    assert "leak" in report_of(audit).lower()
