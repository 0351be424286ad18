"""Classification Plot: every member's vote on every sample."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel, QSlider
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME
from Orange.widgets.widget import Input, Output
from orangewidget.utils.saveplot import save_plot

from ..checks.finding import Finding
from ..core.messages import InputError
from ..data.marks import latest_prediction, truth_column, users_metas
from ..data.requirements import check_has_rows
from ..data.tables import column_values, fingerprint
from ..predictions.predictions import Predictions
from ..predictions.table import read_predictions, with_calls
from ..studies.confusion import comparable_columns
from ..studies.explanation import explain_sample
from ..studies.sample_votes import ORDERS, SampleVotes, Verdict
from .base import Job
from .controls import Form
from .viewer import ViewerWidget, send_rows
from .views.coverage import CoverageChart
from .views.drawing import Drawing, DrawingView, Paragraph
from .views.grid import GridView
from .views.pushes import Pushes
from .views.votes import VoteGrid, VoteLegend

# Taller pictures do not open in common viewers, and more boxes take too long to draw.
MAX_PICTURE_ROWS = 1_000
MAX_PICTURE_BOXES = 20_000
# With the controls, this still fits a small screen.
MOST_WIDTH_DEMANDED = 800
SLIDER_REST_SECONDS = 0.08


class _Called(NamedTuple):
    """The input, with its calls at these votes."""

    required: int
    table: Table


def _called_once_at_rest(data: Table, predictions: Predictions, job: Job) -> _Called:
    """Remaking a large table slows the painting, even from another thread. So it waits for that,
    and is dropped if the slider has moved on."""
    time.sleep(SLIDER_REST_SECONDS)
    job.progress(0)
    return _Called(predictions.votes.rule.required, with_calls(data, predictions))


class OWClassificationPlot(ViewerWidget):
    name = "Classification Plot"
    description = "Every member's vote on every sample, with the call and the truth."
    icon = "icons/classification-plot.svg"
    priority = 40
    keywords = "votes, committee, agreement, threshold, unknown"
    preferred_size = (1080, 640)

    class Inputs:
        predictions = Input("Predictions", Table)
        model = Input("Model", Model, default=True)

    class Outputs:
        selected_data = Output("Selected Data", Table)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)
        predictions = Output("Predictions", Table, default=True)

    order = Setting("data")
    only_wrong = Setting(False, schema_only=True)
    only_refused = Setting(False, schema_only=True)
    truth_name = Setting(None, schema_only=True)
    label_name = Setting(None, schema_only=True)
    # [members, votes that the input required, votes that the user chose]
    chosen_votes = Setting(None, schema_only=True)
    selection = Setting([], schema_only=True)
    selection_key = Setting(0, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.predictions: Predictions | None = None
        self.sample_votes: SampleVotes | None = None
        self.model: Model | None = None
        self._called: _Called | None = None
        self.selected = np.zeros(0, bool)

        samples = Form(self, "Samples", self._compare)
        self.truth_choice = samples.column("Compare with", "truth_name")
        self.label_choice = samples.column("Name by", "label_name")
        shown = Form(self, "Show", self._redraw)
        self.order_choice = shown.choice("Sort by", "order", ORDERS)
        shown.check("Only wrong calls", "only_wrong")
        shown.check("Only refusals", "only_refused")
        box = gui.vBox(self.controlArea, "Votes required")
        self.slider = QSlider(Qt.Horizontal, minimum=1, pageStep=1, tickPosition=QSlider.TicksBelow)
        self.slider.valueChanged.connect(self._votes_changed)
        self.votes_label = QLabel()
        self.curve = CoverageChart()
        self.curve.chosen.connect(self.slider.setValue)
        row = gui.hBox(box)
        row.layout().addWidget(self.slider)
        row.layout().addWidget(self.votes_label)
        box.layout().addWidget(self.curve)
        gui.button(box, self, "Save Curve…", callback=self.save_curve, autoDefault=False)
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_send")

        self.caption, self.legend, self.pushes = DrawingView(), DrawingView(), DrawingView()
        self.view = GridView(whole_rows=True)
        self.view.selection_changed.connect(self._selection_changed)
        self.legend.display(VoteLegend())
        for part in (self.notes_view, self.caption, self.view, self.pushes, self.legend):
            self.mainArea.layout().addWidget(part)
        self.clear()

    @Inputs.predictions
    def set_predictions(self, data: Table | None) -> None:
        self.data = data

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def clear(self) -> None:
        self.predictions = self.sample_votes = self._called = None
        for choice in (self.truth_choice, self.label_choice):
            choice.offer([], None)
        self.slider.setEnabled(False)
        self.votes_label.clear()
        self.caption.display()
        self.pushes.display()
        self.curve.display(None)
        self.view.display(None)

    def compute(self) -> None:
        if (data := self.data) is not None:
            check_has_rows(data)
            self.run(lambda _job: (read_predictions(data), fingerprint(data)))

    def on_done(self, result: tuple[Predictions, int] | _Called) -> None:
        assert self.data is not None
        if isinstance(result, _Called):
            self._send(result)
            return
        self.predictions, key = result
        domain, votes = self.data.domain, self.predictions.votes
        prediction = latest_prediction(domain)
        others = [column for column in comparable_columns(domain) if column is not prediction]
        self.truth_choice.offer(
            others, self.truth_name, truth_column(domain, prediction), "(nothing)"
        )
        labels = users_metas(domain)
        text = next((label for label in labels if label.is_string), None)
        self.label_choice.offer(labels, self.label_name, text, "(row number)")

        if key != self.selection_key:
            self.selection, self.selection_key = [], key
        self.selected = np.zeros(len(self.data), bool)
        self.selected[self.selection] = True
        if self.chosen_votes and self.chosen_votes[:2] != [votes.members, votes.rule.required]:
            self.chosen_votes = None
        self.slider.blockSignals(True)
        self.slider.setMaximum(votes.members)
        self.slider.setValue(self.chosen_votes[2] if self.chosen_votes else votes.rule.required)
        self.slider.blockSignals(False)
        self.slider.setEnabled(votes.members > 1)
        self._compare()
        self._explain()
        # Orange lets no task start here, so saved votes are applied at once.
        assert self.sample_votes is not None
        self._called = _Called(
            self.slider.value(), with_calls(self.data, self.sample_votes.predictions)
        )
        self.commit.now()

    def _compare(self) -> None:
        if self.predictions is None:
            return
        predictions, truth = (
            self.predictions.requiring(self.slider.value()),
            self.truth_choice.column,
        )
        try:
            self.sample_votes = SampleVotes.of(predictions, self.data, truth)
            self.show_findings([])
        except InputError as error:
            self.sample_votes = SampleVotes.of(predictions, self.data, None)
            self.show_findings([Finding.risk("truth", str(error))])
        self._redraw()

    def _votes_changed(self, required: int) -> None:
        if self.predictions is None or self.sample_votes is None:
            return
        votes = self.predictions.votes
        self.chosen_votes = [votes.members, votes.rule.required, required]
        self.sample_votes = self.sample_votes.requiring(required)
        self._redraw()
        self.commit.deferred()

    def _namer(self) -> Callable[[int], str]:
        column = self.label_choice.column
        if column is None:
            return lambda row: str(row + 1)
        values = column_values(self.data, column)
        return lambda row: str(values[row] if column.is_string else column.str_val(values[row]))

    def _grid(self, sample_votes: SampleVotes, most: int | None = None) -> VoteGrid:
        rows = sample_votes.rows(self.order, list(self._only()))
        return VoteGrid(sample_votes, rows[:most], self._namer(), self.selected)

    def _only(self) -> dict[Verdict, str]:
        """The kinds of row that are ticked, with their names."""
        only = {}
        if self.only_wrong:
            only[Verdict.WRONG] = "wrong calls"
        if self.only_refused:
            only[Verdict.REFUSED] = "refusals"
        return only

    def _redraw(self) -> None:
        if (sample_votes := self.sample_votes) is None:
            return
        self.votes_label.setText(
            f"{sample_votes.votes.rule.required} of {sample_votes.votes.members}"
        )
        self.caption.display(
            Paragraph(f"{sample_votes.predictions.kind.value}\n{sample_votes.summary()}")
        )
        self.curve.display(sample_votes)
        self.view.display(grid := self._grid(sample_votes))
        self.view.setMinimumWidth(min(grid.wanted_width + self.view.margin(), MOST_WIDTH_DEMANDED))

    def _selection_changed(self) -> None:
        grid = self.view.grid
        assert isinstance(grid, VoteGrid)
        self.selected[:] = False
        self.selected[grid.order] = grid.selected[:, 0]
        self.selection = np.flatnonzero(self.selected).tolist()
        self._explain()
        self.commit.deferred()

    def _explain(self) -> None:
        if self.model is None or self.data is None or self.predictions is None:
            return
        if len(self.selection) != 1:
            self.pushes.display(Paragraph("Click one sample to see which columns decided it."))
            return
        rows = np.array(self.selection)
        try:
            why = explain_sample(self.model, self.data[rows], self.predictions.votes[rows])
            self.pushes.display(Pushes(self._namer()(rows[0]), why))
        except InputError as error:
            self.pushes.display(Paragraph(str(error)))

    @gui.deferred
    def commit(self) -> None:
        if (data := self.data) is None or self.sample_votes is None:
            return
        predictions = self.sample_votes.predictions
        if (called := self._called) is None or called.required != predictions.votes.rule.required:
            self.run(partial(_called_once_at_rest, data, predictions))
            return
        self.cancel()
        self._send(called)

    def _send(self, called: _Called) -> None:
        self._called, rows = called, np.flatnonzero(self.selected)
        self.Outputs.predictions.send(
            send_rows(self, lambda: called.table, len(called.table), rows)
        )

    def drawings(self) -> list[Drawing]:
        if (sample_votes := self.sample_votes) is None:
            return []
        most = min(MAX_PICTURE_ROWS, MAX_PICTURE_BOXES // len(sample_votes.classes))
        drawings: list[Drawing] = [self._grid(sample_votes, most)]
        if self.view.grid.rows > most:
            drawings.append(Paragraph(f"The first {most:,} of {self.view.grid.rows:,} rows."))
        return [*drawings, VoteLegend()]

    def save_curve(self) -> None:
        if (picture := self.curve.picture()) is not None:
            save_plot(picture, self.graph_writers)

    def scores(self) -> list[tuple[str, str]]:
        return [("Calls", self.sample_votes.summary())] if self.sample_votes else []

    def write_report(self) -> None:
        if self.sample_votes is None:
            return
        self.report_facts(
            "",
            [
                ("Made by", self.sample_votes.predictions.pipeline),
                ("Rows", self.sample_votes.predictions.kind.value),
                ("Votes required", self.votes_label.text()),
                *self.scores(),
                ("Compared with", self.truth_choice.currentText()),
                ("Sorted by", ORDERS[self.order]),
                ("Only", " and ".join(self._only().values())),
            ],
        )
        self.report_plot()
