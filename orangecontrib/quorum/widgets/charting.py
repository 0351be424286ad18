"""What the widgets that draw a result as it fills in, and then judge it, share."""

from typing import Any

from AnyQt.QtWidgets import QGraphicsScene
from Orange.base import Learner
from Orange.widgets.widget import Input

from ..diagnostics.studies import CheckedLeakage, Study
from ..diagnostics.verdict import NO_VERDICT
from ..studies.curves import Curves
from .evaluator import EvaluatorWidget
from .views.chart import Chart
from .views.drawing import DrawingView, Paragraph


class ChartingWidget(EvaluatorWidget, openclass=True):  # type: ignore[call-arg]
    graph_name = "picture"
    prompt = "Connect data and a learner."

    class Inputs(EvaluatorWidget.Inputs):
        learner = Input("Learner", Learner, default=True)

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self.result: Curves | CheckedLeakage | None = None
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
        self.result, self.chart.leaked = None, False
        self.chart.display(None)
        waiting = not self.learners or self.data is None
        self.verdict.display(*[Paragraph(self.prompt)] * waiting)

    def on_partial_result(self, result: Any) -> None:
        self.chart.display(result)

    def show_study(self, study: Study[Any]) -> None:
        self.result = result = study.result
        self.chart.leaked = study.leaks
        self.chart.display(result)
        self.judgement = NO_VERDICT if study.leaks else result.verdict()
        self.verdict.display(*map(Paragraph, self.judgement))
        self.show_plan(study.planned)
        self.show_notes(study.notes)

    def report_result(self, *settings: tuple[str, object]) -> None:
        if self.result is not None:
            self.report_inputs(*settings)
            self.report_plot()
            self.report_lines(self.judgement)
            self.report_notes()
