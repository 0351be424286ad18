"""Classify: a model's calls on data."""

import numpy as np
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.widget import Input, Output

from ..core.confusion import Ratio
from ..predictions.classification import Classification, run_classification
from ..predictions.table import REASONS, write_predictions
from .base import Job, QuorumWidget
from .views.bars import Bar, Bars
from .views.drawing import DrawingView, Paragraph
from .views.theme import AMBER, GREEN


class OWClassify(QuorumWidget):
    name = "Classify"
    description = "Apply a model to data, and keep every member's vote."
    icon = "icons/classify.svg"
    priority = 30
    keywords = "predict, predictions, apply, unknown"
    want_control_area = False
    preferred_size = (520, 240)

    class Inputs:
        model = Input("Model", Model)
        data = Input("Data", Table)

    class Outputs:
        predictions = Output("Predictions", Table)

    def __init__(self) -> None:
        super().__init__()
        self.model: Model | None = None
        self.data: Table | None = None
        self.result: Classification | None = None
        self.figures = DrawingView()
        box = gui.vBox(self.mainArea, "Calls")
        for part in (self.figures, self.notes_view):
            box.layout().addWidget(part)
        gui.rubber(box)
        self.clear()

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def clear(self) -> None:
        self.result = None
        waiting = self.model is None or self.data is None
        self.figures.display(*[Paragraph("Connect a model and data.")] * waiting)

    def compute(self) -> None:
        model, data = self.model, self.data
        if model is None or data is None:
            return

        def classify(job: Job) -> tuple[Classification, Table]:
            result = run_classification(model, data, job.progress)
            return result, write_predictions(data, result.predictions)

        self.run(classify)

    def on_done(self, result: tuple[Classification, Table]) -> None:
        self.result, table = result
        self.figures.display(Paragraph(self.result.predictions.kind.value), _bars(self.result))
        self.show_notes(self.result.notes)
        self.Outputs.predictions.send(table)

    def scores(self) -> list[tuple[str, str]]:
        return _bars(self.result).facts() if self.result else []

    def send_report(self) -> None:
        if self.result and self.model is not None:
            self.report_facts("", [("Model", getattr(self.model, "name", "")), *self.scores()])
            self.report_lines([self.result.predictions.kind.value])
            self.report_notes()


def _bars(result: Classification) -> Bars:
    refusals, weights = result.predictions.votes.refusals, result.weights
    bars = [Bar.plain("Called", Ratio.of(refusals == 0, weights), GREEN)]
    for reason in np.unique(refusals[refusals > 0]):
        bars.append(
            Bar.plain(f"Unknown: {REASONS[reason]}", Ratio.of(refusals == reason, weights), AMBER)
        )
    return Bars(bars)
