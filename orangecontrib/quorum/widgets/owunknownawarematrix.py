"""Unknown-Aware Confusion Matrix: observed against predicted, with a row and column for Unknown."""

from functools import partial

import numpy as np
from AnyQt.QtWidgets import QApplication, QDoubleSpinBox
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME
from Orange.widgets.widget import Input, Output

from ..checks.finding import Finding
from ..data.marks import mark_of, truth_column
from ..data.names import UNKNOWN_NAME
from ..data.requirements import check_has_rows
from ..predictions.results import results_table
from ..predictions.table import check_is_about_classes, error_target_of, kind_of
from ..scores.confusion import Confusion
from ..studies.confusion import (
    comparable_columns,
    confusion_matrix,
    confusion_remarks,
    counts_table,
    default_predicted,
)
from ..studies.sample_votes import SampleVotes
from ..studies.stock_results import read_results
from .controls import Form, offer
from .viewer import ViewerWidget, chosen_learner, send_rows
from .views.bars import Facts, reached_text
from .views.drawing import Drawing, DrawingView, Paragraph
from .views.grid import HEADER, GridView
from .views.matrix import SHOWN, MatrixGrid, accuracy_bars, as_clipboard_text, further_facts


class OWUnknownAwareMatrix(ViewerWidget):
    name = "Unknown-Aware Confusion Matrix"
    description = (
        "A confusion matrix that tells a refusal from a wrong call, and unknown truth from both."
    )
    icon = "icons/matrix.svg"
    priority = 50
    keywords = "confusion, accuracy, coverage, reject, unknown"
    preferred_size = (960, 600)

    class Inputs:
        data = Input("Data", Table)
        results = Input("Evaluation Results", Results, default=True)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)
        counts = Output("Counts", Table)

    shown = Setting("counts")
    positive = Setting(None, schema_only=True)
    prevalence = Setting(0.0, schema_only=True)
    observed_name = Setting(None, schema_only=True)
    predicted_name = Setting(None, schema_only=True)
    learner_index = Setting(0, schema_only=True)
    # None leaves the learner's own calls as they are.
    chosen_threshold = Setting(None, schema_only=True)
    # Ticks and selection go by class name, so that they hold when the data changes.
    switched_rows = Setting([], schema_only=True)
    switched_columns = Setting([], schema_only=True)
    selection = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.results: Results | None = None
        # Both come from Evaluation Results; a table is counted as it is.
        self.sample_votes: SampleVotes | None = None
        self.results_findings: list[Finding] = []
        self.counted: Confusion | None = None
        self.grid: MatrixGrid | None = None

        self.columns_form = Form(self, "Compare", self.refresh)
        self.observed_choice = self.columns_form.column("Observed", "observed_name")
        self.predicted_choice = self.columns_form.column("Predicted", "predicted_name")
        self.results_form = Form(self, "Evaluation results", self.refresh)
        self.learner_choice = self.results_form.choice("Learner", "learner_index", {})
        self.threshold_spin = self.results_form.add(
            "Unknown under",
            QDoubleSpinBox(
                decimals=1,
                maximum=100,
                singleStep=5,
                suffix=" %",
                specialValueText="own calls",
                keyboardTracking=False,
            ),
            "The call is Unknown where its probability is under this.",
        )
        self.threshold_spin.valueChanged.connect(self._threshold_changed)
        self.shown_choice = Form(self, "Show", self._redraw).choice("", "shown", SHOWN)
        self.screening_form = form = Form(self, "Predictive values", self._redraw)
        self.positive_choice = form.choice("Positive class", "positive", {})
        tip = "How common the positive class is where the model will be used."
        spin = form.spin(
            "Prevalence", "prevalence", 0, 99.999, tip, spinType=float, decimals=3, step=1
        )
        spin.setSuffix(" %")
        spin.setSpecialValueText("not set")
        box = gui.vBox(self.controlArea, "Select")
        for pair in (("Correct", "Wrong"), ("Refused", "None")):
            row = gui.hBox(box)
            for text in pair:
                select = partial(self.select, text.lower())
                gui.button(row, self, text, callback=select, autoDefault=False)
        gui.button(
            self.controlArea, self, "Copy as Text", callback=self.copy_text, autoDefault=False
        )
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_send")

        self.figures, self.view = DrawingView(), GridView()
        self.view.header_clicked.connect(self.switch)
        self.view.selection_changed.connect(self._selection_changed)
        for part in (self.figures, self.notes_view, self.view):
            self.mainArea.layout().addWidget(part)
        self.refresh()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.results
    def set_results(self, results: Results | None) -> None:
        self.results = results

    def clear(self) -> None:
        self.sample_votes = self.counted = self.grid = None
        self.results_findings = []
        self.figures.display()
        self.view.display(None)
        self.screening_form.box.hide()

    def compute(self) -> None:
        data, results = self.data, self.results
        from_results = data is None and results is not None
        self.columns_form.box.setVisible(not from_results)
        self.results_form.box.setVisible(from_results)
        self._offer_columns()
        if data is not None:
            check_has_rows(data)
            if self.observed_name is None and self.predicted_name is None:
                check_is_about_classes(data, "A confusion matrix")
            observed, predicted = self.observed_choice.column, self.predicted_choice.column
            self.run(lambda _job: confusion_matrix(data, observed, predicted))
        elif results is not None:
            index, source = chosen_learner(self, self.learner_choice, results)
            self.run(lambda job: read_results(results, index, job.progress, source))

    def _offer_columns(self) -> None:
        if self.data is None:
            self.predicted_choice.offer([], None)
            self.observed_choice.offer([], None)
            return
        domain = self.data.domain
        columns = comparable_columns(domain)
        self.predicted_choice.offer(columns, self.predicted_name, default_predicted(domain))
        predicted = self.predicted_choice.column
        truth = None if predicted is None else truth_column(domain, predicted)
        self.observed_choice.offer(columns, self.observed_name, truth)

    def on_done(self, result: Confusion | tuple[SampleVotes, list[Finding]]) -> None:
        if isinstance(result, Confusion):
            self.counted = result
        else:
            self.sample_votes, self.results_findings = result
            self.counted = self.sample_votes.unknown_under(self.chosen_threshold).confusion
            by_vote = self.sample_votes.votes.members > 1
            self.threshold_spin.blockSignals(True)
            self.threshold_spin.setValue(0 if by_vote else 100 * (self.chosen_threshold or 0))
            self.threshold_spin.blockSignals(False)
            self.threshold_spin.setEnabled(not by_vote)
        self._redraw()
        self.commit.now()

    def _threshold_changed(self, percent: float) -> None:
        self.chosen_threshold = percent / 100 or None
        if self.sample_votes is not None:
            self.counted = self.sample_votes.unknown_under(self.chosen_threshold).confusion
            self._redraw()
            self.commit.deferred()

    def _caption(self) -> Paragraph:
        if self.sample_votes is None:
            kind = kind_of(self.predicted_choice.column)
            target = error_target_of(self.predicted_choice.column)
            names = self.observed_choice.currentText(), self.predicted_choice.currentText()
            subject = "Observed: {}. Predicted: {}.".format(*names)
        else:
            kind, rule = self.sample_votes.predictions.kind, "its own calls"
            target = self.sample_votes.votes.error_target
            if self.sample_votes.votes.members > 1:
                rule = "the committee's own calls"
            elif self.chosen_threshold is not None:
                rule = f"Unknown under a probability of {self.chosen_threshold:.1%}"
            subject = f"{self.learner_choice.currentText()}: {rule}."
        assert self.counted is not None
        lines = subject, kind.value, reached_text(self.counted, target)
        return Paragraph("\n".join(filter(None, lines)))

    def _redraw(self) -> None:
        if (counted := self.counted) is None:
            return
        names = (*counted.classes, UNKNOWN_NAME)
        confusion = counted.ticking(
            counted.ticked_rows ^ np.isin(names, self.switched_rows),
            counted.ticked_columns ^ np.isin(names, self.switched_columns),
        )
        places = {name: place for place, name in enumerate(names)}
        selected = np.zeros(counted.counts.shape, bool)
        for row, column in self.selection:
            if row in places and column in places:
                selected[places[row], places[column]] = True
        self.grid = MatrixGrid(confusion, self.shown, selected)
        self.screening_form.box.setVisible(len(counted.classes) == 2)
        offer(self.positive_choice, {name: name for name in counted.classes[::-1]}, self.positive)
        self.figures.display(self._caption(), accuracy_bars(confusion), self._facts(confusion))
        self.view.display(self.grid)
        findings = [*confusion_remarks(confusion), *self.results_findings]
        if self.data is not None and self.results is not None:
            findings.append(
                Finding.risk("inputs", "Both inputs are connected. The matrix shows Data.")
            )
        self.show_findings(findings)

    def _facts(self, confusion: Confusion) -> Facts:
        positive = int(self.positive != confusion.classes[0]) if confusion.classes else 0
        return further_facts(confusion, positive, self.prevalence / 100)

    def switch(self, row: int, column: int) -> None:
        """Tick or untick the row or column whose header was clicked."""
        if self.grid is None or max(row, column) >= len(self.grid.names):
            return
        setting = "switched_rows" if column == HEADER else "switched_columns"
        setattr(
            self, setting, sorted({*getattr(self, setting)} ^ {self.grid.names[max(row, column)]})
        )
        self._redraw()

    def select(self, kind: str, *_checked: bool) -> None:
        if self.grid is not None:
            self.grid.selected[:] = (
                False if kind == "none" else getattr(self.grid.confusion, f"{kind}_cells")
            )
            self._selection_changed()
            self._redraw()

    def _selection_changed(self) -> None:
        assert self.grid is not None
        names = self.grid.names
        self.selection = [
            [names[row], names[column]] for row, column in np.argwhere(self.grid.selected)
        ]
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        if self.grid is None:
            return
        confusion, data, results = self.grid.confusion, self.data, self.results
        self.Outputs.counts.send(counts_table(confusion))
        rows = confusion.rows_in(self.grid.selected)
        if self.sample_votes is None:
            send_rows(self, lambda: data, len(confusion.cells), rows)
        elif results is not None and results.data is not None:
            predicted = self.sample_votes.unknown_under(self.chosen_threshold).predictions
            send_rows(self, lambda: results_table(results, predicted), len(confusion.cells), rows)

    def copy_text(self) -> None:
        if self.grid is not None:
            QApplication.clipboard().setText(as_clipboard_text(self.grid.as_rows()))

    def drawings(self) -> list[Drawing]:
        return [] if self.grid is None else [self.grid]

    def scores(self) -> list[tuple[str, str]]:
        if self.grid is None:
            return []
        return [
            *accuracy_bars(self.grid.confusion).facts(),
            *self._facts(self.grid.confusion).facts,
        ]

    def write_report(self) -> None:
        if self.grid is not None:
            if self.sample_votes is None:
                made_by = mark_of(self.predicted_choice.column, "pipeline")
            else:
                made_by = self.sample_votes.predictions.pipeline
            self.report_facts("", [("Made by", made_by)])
            self.report_lines([self._caption().text])
            self.report_plot()
            self.report_facts("", self.scores())
            self.report_findings()
