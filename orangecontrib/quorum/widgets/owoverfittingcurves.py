"""Overfitting Curves: training and held-out error as one thing about a learner changes."""

from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..evaluation.curves import AXES, MEASURES, Curves, overfitting_curves
from .controls import Form
from .evaluator import EvaluatorWidget
from .views.curves import CurvesChart
from .views.drawing import DrawingView, Paragraph


class OWOverfittingCurves(EvaluatorWidget):
    name = "Overfitting Curves"
    description = (
        "Watch training and held-out error part, against iterations, size, penalty or data."
    )
    icon = "icons/overfitting-curves.svg"
    priority = 100
    keywords = "learning curve, validation curve, overtraining, loss"
    graph_name = "chart"
    preferred_size = (940, 560)

    class Outputs:
        curves = Output("Curves", Table)

    axis = Setting("iterations")
    measure = Setting("loss")

    def __init__(self) -> None:
        super().__init__()
        self.result: Curves | None = None
        form = Form(self, "Plot", self.settings_changed)
        form.choice("Show", "measure", MEASURES)
        self.axis_choice = form.choice(
            "Against", "axis", AXES, "The first three need a Committee of networks."
        )
        form.spin("Seed", "seed", 0, 1_000_000)
        gui.rubber(self.controlArea)
        self.chart, self.verdict = CurvesChart(), DrawingView()
        self.mainArea.layout().addWidget(self.chart, 1)
        self.mainArea.layout().addWidget(self.verdict)
        self.mainArea.layout().addWidget(self.notes_view)
        self.commit.now()

    def clear(self) -> None:
        self.result = None
        self.chart.display(None)
        waiting = self.learner is None or self.data is None
        self.verdict.display(*[Paragraph("Connect data and a learner.")] * waiting)

    def compute(self) -> None:
        self.controls.seed.setEnabled(self.axis != "iterations")
        if self.data is not None and self.learner is not None:
            options = self.learner, self.data, self.axis, self.measure, self.seed
            self.run(lambda job: overfitting_curves(*options, job.progress, job.show))

    def on_partial_result(self, result: Curves) -> None:
        self.chart.display(result)

    def on_done(self, result: Curves) -> None:
        self.result = result
        self.chart.display(result)
        self.verdict.display(*map(Paragraph, result.verdict()))
        self.show_notes(result.notes)
        self.Outputs.curves.send(result.table())

    def scores(self) -> list[tuple[str, str]]:
        return [("Verdict", self.result.verdict()[0])] if self.result else []

    def send_report(self) -> None:
        if self.result is not None:
            self.report_inputs(("Shown", MEASURES[self.measure]), ("Against", AXES[self.axis]))
            self.report_plot()
            self.report_lines(self.result.verdict())
            self.report_notes()
