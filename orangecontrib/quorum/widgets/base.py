"""What all our widgets share: one background job at a time, its findings, and safe reports."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

from AnyQt.QtCore import QSize
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState
from Orange.widgets.widget import Msg, OWWidget
from orangewidget.utils.signals import Output

from ..checks.finding import Finding
from ..core.messages import InputError, cause_of
from ..core.progress import Cancelled, Progress
from ..data.tables import in_memory
from ..data.target import Target
from ..data.training import kind_of_target
from ..reports.pipeline import software
from .messages import TextMessage
from .views.notes import NotesView
from .views.saving import WRITERS

REDRAW_SECONDS = 0.15


class Job:
    """What a computation may do from its thread."""

    def __init__(self, state: TaskState) -> None:
        self._state = state
        self._shown = 0.0

    @property
    def progress(self) -> Progress:
        def report(fraction: float) -> None:
            if self._state.is_interruption_requested():
                raise Cancelled
            self._state.set_progress_value(100 * fraction)

        return report

    def show(self, partial: object, at_once: bool = False) -> None:
        if at_once or time.monotonic() - self._shown > REDRAW_SECONDS:
            self._shown = time.monotonic()
            self._state.set_partial_result(partial)


class QuorumWidget(OWWidget, ConcurrentWidgetMixin, openclass=True):  # type: ignore[call-arg]
    """A subclass clears its views in `clear`, starts its job in `compute` and ends in `on_done`."""

    settings_version = 1
    graph_writers = WRITERS
    preferred_size: tuple[int, int]

    class Information(OWWidget.Information):
        cancelled = Msg("Cancelled. Press Run to start again.")

    def __init__(self) -> None:
        OWWidget.__init__(self)
        ConcurrentWidgetMixin.__init__(self)
        # Left to itself, Qt opens a window at no more than two thirds of the screen.
        self.resize(*self.preferred_size)
        self.Error.failed = TextMessage(self.Error)
        self.Warning.notes = TextMessage(self.Warning)
        self.Information.notes = TextMessage(self.Information)
        self.data: Table | None = None
        self.findings: list[Finding] = []
        # The status bar has room for one line; this shows every message whole.
        self.notes_view = NotesView()

    def sizeHint(self) -> QSize:
        return QSize(*self.preferred_size).expandedTo(self.minimumSizeHint())

    def handleNewSignals(self) -> None:
        self.refresh()

    def refresh(self) -> None:
        """Drop all that came from earlier inputs or settings, and compute anew."""
        self.cancel()
        self.clear_messages()
        self.show_findings([])
        self.clear()
        for output in vars(getattr(self, "Outputs", object)).values():
            if isinstance(output, Output):
                output.send(None)
        try:
            if self.data is not None:
                self.data = self.prepared(self.data)
            self.compute()
        except InputError as error:
            self.on_exception(error)

    def prepared(self, data: Table) -> Table:
        """The input as the widget works on it."""
        return in_memory(data)

    @property
    def target_kind(self) -> type[Target] | None:
        """Classes or numbers, once there is data."""
        return None if self.data is None else kind_of_target(self.data.domain)

    def clear(self) -> None:
        """Forget the last result."""

    def compute(self) -> None:
        raise NotImplementedError

    def run(self, work: Callable[[Job], Any]) -> None:
        """`work` must not touch the widget: its settings may change meanwhile."""
        self.start(lambda state: work(Job(state)))

    def on_exception(self, ex: BaseException) -> None:
        if isinstance(ex, InputError):
            text = cause_of(ex)
        elif isinstance(ex, MemoryError):
            text = "There is not enough memory for this data."
        else:
            logging.getLogger(__name__).error("%s failed", self.name, exc_info=ex)
            text = (
                "This is a fault in Quorum, not in your data. Please report it: "
                f"{type(ex).__name__}: {ex}"
            )
        self.clear()
        self.Error.failed(text)
        self.notes_view.show_error(text)

    def show_findings(self, findings: Iterable[Finding]) -> None:
        self.findings = sorted(findings, key=lambda finding: -finding.grade)
        for group, as_warning in ((self.Warning, True), (self.Information, False)):
            texts = [each.text for each in self.findings if each.is_warning == as_warning]
            group.notes(*texts, shown=bool(texts))
        self.notes_view.show_findings(self.findings)

    def scores(self) -> list[tuple[str, str]]:
        """The headline figures, for reports and for runs without a window."""
        return []

    def write_report(self) -> None:
        raise NotImplementedError

    def send_report(self) -> None:
        self.write_report()
        self.report_facts("", [("Software", software())])

    def report_facts(self, title: str, facts: Iterable[tuple[str, object]]) -> None:
        shown = [(name, value) for name, value in facts if value not in (None, "")]
        self.report_items(title, [(escape(name), escape(str(value))) for name, value in shown])

    def report_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.report_paragraph(escape(line))

    def report_rows(self, title: str, rows: Sequence[Sequence[object]]) -> None:
        self.report_table(
            title, [[escape(str(cell)) for cell in row] for row in rows], header_rows=1
        )

    def report_findings(self) -> None:
        self.report_lines(finding.text for finding in self.findings)

    def onDeleteWidget(self) -> None:
        self.shutdown()
        super().onDeleteWidget()


class ComputingWidget(QuorumWidget, openclass=True):  # type: ignore[call-arg]
    """A widget whose settings start a job, with Apply Automatically and Cancel buttons."""

    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.cancel_button = gui.button(
            self.buttonsArea, self, "Cancel", callback=self._cancel_or_run, autoDefault=False
        )
        gui.auto_apply(self.buttonsArea, self, "auto_apply")
        self.processingStateChanged.connect(self._update_cancel_button)
        self._update_cancel_button()

    @gui.deferred
    def commit(self) -> None:
        self.refresh()
        self._update_cancel_button()

    def handleNewSignals(self) -> None:
        self.commit.now()

    def settings_changed(self) -> None:
        self.commit.deferred()

    def _cancel_or_run(self) -> None:
        if self.task is None:
            self.commit.now()
            return
        self.cancel()
        self.Information.cancelled()
        self._update_cancel_button()

    def _update_cancel_button(self) -> None:
        cancelled = self.Information.cancelled.is_shown()
        self.cancel_button.setText("Run" if cancelled else "Cancel")
        self.cancel_button.setEnabled(cancelled or self.task is not None)
