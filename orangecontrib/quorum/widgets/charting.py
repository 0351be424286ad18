"""What the widgets that draw a result as it fills in, and then judge it, share."""

from typing import Any

from AnyQt.QtWidgets import QGraphicsScene
from Orange.base import Learner
from Orange.widgets.widget import Input

from ..studies.curves import Curves
from ..studies.leakage import Leakage
from .evaluator import EvaluatorWidget
from .views.chart import Chart
from .views.drawing import DrawingView, Paragraph, SmallPrint


class ChartingWidget(EvaluatorWidget, openclass=True):  # type: ignore[call-arg]
    graph_name = "picture"
    prompt = "Connect data and a learner."

    class Inputs(EvaluatorWidget.Inputs):
        learner = Input("Learner", Learner, default=True)

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self.result: Curves | Leakage | None = None
        self.judgement: list[str] = []
        self.chart, self.verdict = chart, DrawingView()
        self.mainArea.layout().addWidget(self.chart, 1)
        self.mainArea.layout().addWidget(self.verdict)
        self.mainArea.layout().addWidget(self.notes_view)

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learners = [] if learner is None else [learner]

    @property
    def picture(self) -> QGraphicsScene | None:
        return self.chart.picture()

    def clear(self) -> None:
        self.result = None
        self.chart.display(None)
        self.verdict.prompt(self.prompt, shown=not self.learners or self.data is None)

    def on_partial_result(self, result: Any) -> None:
        self.chart.extend(result)

    def show_result(self, result: Curves | Leakage) -> None:
        self.result, self.judgement = result, result.judgement()
        self.chart.display(result)
        self.verdict.display(*map(Paragraph, self.judgement), SmallPrint(result.checklist.coverage))
        self.show_study(result)

    def report_result(self, *settings: tuple[str, object]) -> None:
        if self.result is not None:
            self.report_inputs(*settings)
            self.report_plot()
            self.report_lines(self.judgement)
            self.report_findings()
