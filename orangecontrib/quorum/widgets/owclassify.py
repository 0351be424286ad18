"""Classify: a model's calls on data."""

from typing import NamedTuple, TypeAlias

import numpy as np
from AnyQt.QtWidgets import QCheckBox
from Orange.base import Model
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..checks.finding import Finding
from ..predictions.decision import REASONS
from ..predictions.results import applied_results
from ..predictions.table import write_predictions
from ..reports.model_card import card_columns, handover_facts
from ..scores.figures import Ratio
from ..studies.classification import Classification, as_classifier, run_classification
from .base import Job, QuorumWidget
from .views.bars import Bar, Bars
from .views.drawing import DrawingView, Paragraph
from .views.listing import FeatureList
from .views.theme import AMBER, GREEN

MOST_CLASSES_SHOWN = 8

_Calls: TypeAlias = tuple[Classification, Table, Results | None]


class _Card(NamedTuple):
    facts: list[tuple[str, str]]
    columns: list[list[str]]


class OWClassify(QuorumWidget):
    name = "Classify"
    description = "Apply a model to data, and keep every member's vote."
    icon = "icons/classify.svg"
    priority = 30
    keywords = "predict, predictions, apply, unknown"
    want_control_area = False
    preferred_size = (760, 600)

    class Inputs:
        model = Input("Model", Model, default=True)
        data = Input("Data", Table)

    class Outputs:
        predictions = Output("Predictions", Table, default=True)
        # Explicit, so that a dragged link carries Predictions wherever those are taken.
        results = Output("Evaluation Results", Results, explicit=True)

    # What the user has accepted. Another shift has another text, and needs another tick.
    accepted_shift = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.model: Model | None = None
        self.result: Classification | None = None
        self.table: Table | None = None
        self.results: Results | None = None
        self.model_facts: list[tuple[str, str]] = []
        self.figures = DrawingView()
        box = gui.vBox(self.mainArea, "Calls")
        for part in (self.figures, self.notes_view):
            box.layout().addWidget(part)
        self.accept_box = QCheckBox("I understand that the calls may be wrong. Send them.")
        self.accept_box.clicked.connect(self._accepted)
        box.layout().addWidget(self.accept_box)
        self.card, self.listing = DrawingView(), FeatureList()
        box = gui.vBox(self.mainArea, "The model")
        box.layout().addWidget(self.card)
        box.layout().addWidget(self.listing, 1)
        self.clear()

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def clear(self) -> None:
        self.result = self.table = self.results = None
        self.accept_box.hide()
        self.figures.prompt(
            "Connect a model and data.", shown=self.model is None or self.data is None
        )

    def compute(self) -> None:
        model, data = self.model, self.data
        self.on_partial_result(_Card([], []))
        if model is None:
            return

        def classify(job: Job) -> _Calls | None:
            # First, so that whoever has the wrong columns can read which are needed.
            voter = as_classifier(model, data)
            job.show(_Card(handover_facts(voter), card_columns(voter)), at_once=True)
            if data is None:
                return None
            result = run_classification(voter, data, job.progress)
            results = applied_results(data, result.predictions, voter)
            return result, write_predictions(data, result.predictions), results

        self.run(classify)

    def on_partial_result(self, card: _Card) -> None:
        self.model_facts = card.facts
        self.card.display(*(Paragraph(f"{name}: {text}") for name, text in card.facts))
        self.listing.show_rows(card.columns)

    def on_done(self, result: _Calls | None) -> None:
        if result is not None:
            self.result, self.table, self.results = result
            self._show_and_send()

    def _accepted(self, ticked: bool) -> None:
        if self.result and self.result.shift:
            self.accepted_shift = self.result.shift.text if ticked else ""
            self._show_and_send()

    @property
    def withheld(self) -> bool:
        result = self.result
        return bool(
            result
            and result.shift
            and result.too_shifted
            and result.shift.text != self.accepted_shift
        )

    def _show_and_send(self) -> None:
        assert self.result is not None
        self.figures.display(Paragraph(self.result.predictions.kind.value), _bars(self.result))
        self.accept_box.setVisible(self.result.too_shifted)
        self.accept_box.setChecked(not self.withheld)
        findings = list(self.result.findings)
        if self.withheld:
            text = "The shift is too large for these calls to be believed, so nothing is sent."
            findings.append(Finding.risk("withheld", text))
        self.show_findings(findings)
        self.Outputs.predictions.send(None if self.withheld else self.table)
        self.Outputs.results.send(None if self.withheld else self.results)

    def scores(self) -> list[tuple[str, str]]:
        return _bars(self.result).facts() if self.result else []

    def write_report(self) -> None:
        if self.result and self.model is not None:
            name = "Model", getattr(self.model, "name", "")
            self.report_facts("", [name, *self.model_facts, *self.scores()])
            self.report_lines([self.result.predictions.kind.value])
            self.report_findings()
            self.report_rows("Columns in training", self.listing.rows)


def _bars(result: Classification) -> Bars:
    votes, weights, shares = result.predictions.votes, result.weights, result.training_shares
    classes, refusals, calls = result.predictions.classes, votes.refusals, votes.calls
    bars = [Bar.plain("Called", Ratio.of(refusals == 0, weights), GREEN)]
    sizes = np.bincount(calls[calls >= 0], minlength=len(classes))
    for code in np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES_SHOWN]):
        called, remark = Ratio.of(calls == code, weights), ""
        if shares is not None:
            remark = f"; {shares[code] if code < len(shares) else 0:.0%} in training"
        bars.append(Bar(f"   as {classes[code]}", called, [(called, GREEN)], remark))
    for reason in np.unique(refusals[refusals > 0]):
        refused = Ratio.of(refusals == reason, weights)
        bars.append(Bar.plain(f"Unknown: {REASONS[reason]}", refused, AMBER))
    return Bars(bars)
