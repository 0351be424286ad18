"""Workflow Audit: every score on the canvas, with the leaks that lead to it."""

from collections.abc import Hashable

from AnyQt.QtCore import Qt, QTimer
from AnyQt.QtWidgets import QMessageBox
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..checks.canvas.graph import Node, titles
from ..checks.finding import Finding, Grade
from ..core.messages import counted
from ..studies.audit import FINDING_COLUMNS, QUESTIONS, Audit, Verdict, audit
from ..studies.shuffle_test import ShuffledScores
from ..studies.tracing import testable_scores
from .base import Job, QuorumWidget
from .canvas_editing import rewire, select_nodes
from .controls import scrolling_page
from .shuffle_test import (
    Outcome,
    needed_for,
    request_for,
    run_request,
    scripts_before,
)
from .views.dots import ShuffledScoresPlot
from .views.drawing import DrawingView, Paragraph
from .views.findings import FindingsView, rich_label
from .workflow_graph import graph_of, scheme_of

# Settings and titles change without a signal, so the canvas is looked at again and again.
LOOK_MILLISECONDS = 300
NOT_SHOWN = (
    "Shuffling cannot show a leak that is already in the file, such as a column chosen there."
)


def _state(nodes: list[Node]) -> Hashable:
    """Equal as long as an audit would say the same."""
    return tuple(
        (node.handle, node.title, repr(node.facts), *((k.handle, id(k.value)) for k in node.inputs))
        for node in nodes
        if node.inputs or node.links_out
    )


class OWWorkflowAudit(QuorumWidget):
    name = "Workflow Audit"
    description = "Find the leaks anywhere on this canvas. It needs no links."
    icon = "icons/workflow-audit.svg"
    priority = 110
    keywords = "leak, leakage, check, review, shuffle, lint"
    want_control_area = False
    preferred_size = (720, 600)

    class Outputs:
        findings = Output("Findings", Table)

    shuffles = Setting(10)

    def __init__(self) -> None:
        super().__init__()
        self.nodes: list[Node] = []
        self.result: Audit | None = None
        self.shuffled: list[ShuffledScores] = []
        self._state: Hashable = None
        self._shuffling = False
        self.view, self.plot = FindingsView(), DrawingView()
        self.view.selected.connect(self._select)
        self.view.mend_asked.connect(self._mend)
        questions = "".join(f"<li>{question}</li>" for question in QUESTIONS)
        ending = rich_label(f"<hr><p><b>Only you can answer these:</b></p><ul>{questions}</ul>")
        self.mainArea.layout().addWidget(
            scrolling_page(self.notes_view, self.plot, self.view, ending)
        )
        row = gui.hBox(self.mainArea)
        gui.spin(row, self, "shuffles", 3, 100, label="Shuffles:")
        gui.rubber(row)
        self.test_button = gui.button(
            row, self, "", callback=self.test_or_cancel, autoDefault=False
        )
        self._set_shuffling(False)
        self._timer = QTimer(self, interval=LOOK_MILLISECONDS, timeout=self.look)
        self._timer.start()

    def look(self) -> None:
        scheme = scheme_of(self)
        if scheme is None or scheme.signal_manager.has_pending():
            return
        nodes = graph_of(scheme)
        if (state := _state(nodes)) != self._state:
            self.nodes, self._state = nodes, state
            self.refresh()

    def clear(self) -> None:
        """The old cards stay until the new ones come, so that the list does not flicker."""
        self.result, self.shuffled = None, []
        self.plot.display()
        self.view.setEnabled(False)
        self._set_shuffling(False)

    def compute(self) -> None:
        nodes = self.nodes
        self.run(lambda job: audit(nodes, job.progress))

    def on_done(self, result: Audit | tuple[Audit, Outcome]) -> None:
        if isinstance(result, tuple):
            result, outcome = result
            self.shuffled = outcome.shuffled
            if self.shuffled:
                self.plot.display(ShuffledScoresPlot(self.shuffled), Paragraph(NOT_SHOWN))
            else:
                self.plot.display(Paragraph("No score came out of the copy of the workflow."))
        self._show_audit(result)
        self._set_shuffling(False)

    def _show_audit(self, result: Audit) -> None:
        self.result = result
        self.view.display(result)
        self.view.setEnabled(True)
        self.Outputs.findings.send(result.table())
        self._show_status()

    def on_partial_result(self, result: Audit | Outcome) -> None:
        if not self._shuffling:
            return
        if isinstance(result, Audit):
            self._show_audit(result)
            self.plot.display(Paragraph("The labels are traced. Scoring on shuffled labels…"))
        elif result.shuffled:
            self.plot.display(ShuffledScoresPlot(result.shuffled))

    def on_exception(self, ex: BaseException) -> None:
        result = self.result
        super().on_exception(ex)
        self.result = result  # a failed shuffle leaves the findings as they are
        self.view.setEnabled(result is not None)
        self._set_shuffling(False)

    def _show_status(self) -> None:
        findings = []
        if self.result and (leaks := self.result.count(Grade.LEAK)):
            findings.append(Finding.risk("leaks", f"This workflow has {counted(leaks, 'leak')}."))
        if self.result and (unseen := self.result.verdicts.count(Verdict.NOT_CHECKED)):
            findings.append(Finding.note("unchecked", f"Not checked: {counted(unseen, 'score')}."))
        if proved := sum(scores.leaks for scores in self.shuffled):
            findings.append(
                Finding.risk(
                    "shuffled", f"Over chance on shuffled labels: {counted(proved, 'score')}."
                )
            )
        self.show_findings(findings)

    def _set_shuffling(self, shuffling: bool) -> None:
        self._shuffling = shuffling
        self.test_button.setText("Cancel" if shuffling else "Test with Shuffled Labels")
        self.test_button.setEnabled(bool(self.result and self.result.scores))

    def _select(self, finding: Finding) -> None:
        select_nodes(scheme_of(self), finding.blamed)

    def _mend(self, finding: Finding) -> None:
        scheme = scheme_of(self)
        if finding.rewiring and _state(graph_of(scheme)) == self._state:
            rewire(scheme, finding.rewiring)
            self.view.setEnabled(False)

    def test_or_cancel(self) -> None:
        self.Error.clear()
        if self._shuffling:
            self.cancel()
            self._set_shuffling(False)
            self.plot.display()
            return
        scores = every = list(testable_scores(self.nodes))
        if (scripts := scripts_before(scores)) and not self.may_run(scripts):
            scores = [score for score in scores if not scripts_before([score])]
        if not scores:
            cause = "comes after a Python Script" if every else "lacks labelled data"
            self.plot.display(Paragraph(f"There is nothing to test: every score {cause}."))
            return
        request, nodes = request_for(scheme_of(self), scores, self.shuffles), self.nodes
        self.plot.display(Paragraph("Starting a copy of the workflow…"))
        self._set_shuffling(True)

        def test(job: Job) -> tuple[Audit, Outcome]:
            def show_traces(outcome: Outcome) -> None:
                job.show(audit(nodes, traces=outcome.traces), at_once=True)

            outcome = run_request(request, needed_for(scores), job, show_traces)
            return audit(nodes, traces=outcome.judged), outcome

        self.run(test)

    def may_run(self, scripts: list[Node]) -> bool:
        box = QMessageBox(
            QMessageBox.Question, self.name, "", QMessageBox.Yes | QMessageBox.No, self
        )
        box.setTextFormat(Qt.PlainText)
        box.setText(
            f"The test would run the code in {titles(scripts)} once for each shuffle. Run it? "
            "If not, the scores after it are left out."
        )
        box.setDefaultButton(QMessageBox.No)
        return bool(box.exec() == QMessageBox.Yes)

    def scores(self) -> list[tuple[str, str]]:
        return [("Audit", self.result.summary())] if self.result else []

    def write_report(self) -> None:
        if self.result is None:
            return
        self.report_lines([self.result.summary()])
        if rows := self.result.rows():
            self.report_rows("Findings", [FINDING_COLUMNS, *rows])
        for each in self.result.scores:
            said = f"{each.outcome.capitalize()}.", *each.caveats, each.coverage
            self.report_facts("", [(each.node.title, " ".join(said))])
        if self.shuffled:
            self.report_facts(
                "On shuffled labels", [(each.title, each.text) for each in self.shuffled]
            )
        self.report_lines(["Only you can answer these:", *QUESTIONS])

    def onDeleteWidget(self) -> None:
        self._timer.stop()
        super().onDeleteWidget()
