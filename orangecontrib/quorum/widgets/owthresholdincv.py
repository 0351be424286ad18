"""Threshold in CV: a learner that turns risks into a decision, by a threshold from inner folds."""

from AnyQt.QtWidgets import QGraphicsScene
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.limits import MAX_FOLDS
from ..data.labels import class_places
from ..learners.threshold_in_cv import ThresholdInCV
from ..reports.methods import data_text
from ..reports.pipeline import describe_learner
from ..studies.threshold import ThresholdStudy, study_threshold
from .column_choice import AUTOMATIC
from .controls import Form, offer
from .splitting import SplittingWidget
from .views.drawing import DrawingView, Lead, Paragraph, SmallPrint, scene_of
from .views.trade import TradeChart, trade_table

AIMS = {
    "sensitivity": "A share to catch",
    "cost": "The cost of a miss",
    "risk": "A risk that I type",
}
# The spin box shows its lowest value as Automatic.
AUTOMATIC_FOLDS = 1
EXPLANATION = (
    "These counts come from inner folds, each called by a threshold that was set on the others. "
    "For a score to report, link the Learner output to Cross-Validate."
)


class OWThresholdInCV(SplittingWidget):
    name = "Threshold in CV"
    description = "Turn risks into a decision, by a threshold that is set inside the folds."
    icon = "icons/threshold-in-cv.svg"
    priority = 77
    keywords = "cutoff, sensitivity, cost, rare, imbalance, decision, screening"
    preferred_size = (940, 600)
    graph_name = "picture"

    class Inputs:
        learner = Input("Learner", Learner, default=True)
        data = Input("Data", Table)

    class Outputs:
        learner = Output("Learner", Learner, default=True, dynamic=False)
        model = Output("Model", Model, default=True, dynamic=False)

    learner_name = Setting("", schema_only=True)
    positive = Setting(None, schema_only=True)
    aim = Setting("sensitivity")
    # The shares are percentages.
    sensitivity = Setting(90.0)
    cost = Setting(10.0)
    risk = Setting(10.0)
    folds = Setting(AUTOMATIC_FOLDS)
    seed = Setting(0)

    def __init__(self) -> None:
        super().__init__()
        self.inner: Learner | None = None
        self.learner: ThresholdInCV | None = None
        self.result: ThresholdStudy | None = None
        form = Form(self, "Decision", self.settings_changed)
        tip = "Connect data to list its classes."
        self.class_choice = form.choice("Class to catch", "positive", {}, tip)
        form.choice("Go by", "aim", AIMS)
        for label, setting, low, high, unit in (
            ("Catch at least", "sensitivity", 1, 99.9, " %"),
            ("A miss is worth", "cost", 0.01, 10_000, " false alarms"),
            ("Call from a risk of", "risk", 0.01, 99.99, " %"),
        ):
            digits = 1 if setting == "sensitivity" else 2
            form.spin(label, setting, low, high, spinType=float, decimals=digits).setSuffix(unit)
        form = Form(self, True, self.settings_changed)
        form.text("Name", "learner_name")
        form.spin("Inner folds", "folds", AUTOMATIC_FOLDS, MAX_FOLDS).setSpecialValueText(AUTOMATIC)
        form.spin("Seed", "seed", 0, 1_000_000)
        self.add_split_controls()
        gui.rubber(self.controlArea)
        self.figures, self.chart, self.small_print = DrawingView(), TradeChart(), DrawingView()
        for part in (self.figures, self.notes_view, self.chart, self.small_print):
            self.mainArea.layout().addWidget(part, int(part is self.chart))
        self.commit.now()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.inner = learner

    def settings_changed(self) -> None:
        self._update_controls()
        super().settings_changed()

    def _update_controls(self) -> None:
        for aim in AIMS:
            getattr(self.controls, aim).setEnabled(aim == self.aim)
        target = None if self.data is None else self.data.domain.class_var
        # A class that the data lacks stays chosen, and is reported.
        names = *class_places(getattr(target, "values", ()))[0], *filter(None, [self.positive])
        offer(self.class_choice, {None: "The rarest", **{n: n for n in names}}, self.positive)

    def clear(self) -> None:
        self.learner = self.result = None
        prompt = "Connect a learner." if self.inner is None else "Connect data to see the trade."
        self.figures.prompt(prompt, shown=self.inner is None or self.data is None)
        self.chart.display(None)
        self.chart.hide()
        self.small_print.display()

    def compute(self) -> None:
        self._update_controls()
        if self.inner is None:
            return
        split, value = self.split_choices, getattr(self, self.aim)
        self.learner = learner = ThresholdInCV(
            self.inner,
            self.positive,
            **{self.aim: value if self.aim == "cost" else value / 100},
            folds=None if self.folds == AUTOMATIC_FOLDS else self.folds,
            seed=self.seed,
            groups=split.groups,
            order=split.order,
            copies=split.copies,
        )
        self.controls.learner_name.setPlaceholderText(usual := f"{self.inner.name} + threshold")
        learner.name, learner.replies = self.learner_name or usual, split.replies
        self.Outputs.learner.send(learner)
        if (data := self.data) is not None:
            self.run_study(lambda options, _job: study_threshold(learner, data, options))

    def on_done(self, result: ThresholdStudy) -> None:
        assert self.learner is not None
        self.result = result
        self.figures.display(
            Lead(f"The model {result.rule}."), trade_table(result), Paragraph(result.performance)
        )
        self.chart.display(result)
        self.chart.show()
        self.small_print.display(SmallPrint(f"{EXPLANATION} {result.checklist.coverage}"))
        self.show_study(result)
        result.model.pipeline = f"{describe_learner(self.learner)}; it {result.rule}"
        result.model.performance = result.performance
        self.Outputs.model.send(result.model)

    @property
    def picture(self) -> QGraphicsScene | None:
        return self.result and scene_of([trade_table(self.result), self.chart.printed()])

    def scores(self) -> list[tuple[str, str]]:
        if self.result is None:
            return []
        return [("The model", self.result.rule), *trade_table(self.result).facts()]

    def write_report(self) -> None:
        if self.learner is None:
            return
        data = data_text(self.result.planned) if self.result else ""
        facts = [("Learner", describe_learner(self.learner)), ("Data", data), *self.split_facts()]
        self.report_facts("", [*facts, *self.scores()])
        if self.result:
            self.report_plot()
            self.report_lines([self.result.performance, EXPLANATION])
        self.report_findings()
