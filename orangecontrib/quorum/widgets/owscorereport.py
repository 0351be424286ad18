"""Score Report: every score, curve and subgroup of some predictions, and their methods."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QApplication, QTabWidget, QWidget
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME
from Orange.widgets.widget import Input, Output

from ..checks.finding import Finding
from ..core.arrays import Array
from ..core.messages import InputError
from ..core.progress import Progress
from ..data.marks import users_metas
from ..data.tables import find_column
from ..data.target import Classes
from ..reports.cohort_methods import TRIPOD_SOURCE, cohort_methods, tripod_items
from ..studies.report_curves import ReportCurves
from ..studies.score_report import ScoreReport, report_on, score_label
from ..studies.scored_rows import ScoredRows
from .controls import Form, offer, scrolling_page
from .viewer import ViewerWidget, chosen_learner, send_rows
from .views import report_charts
from .views.drawing import Drawing, DrawingView, Lead, Paragraph, SmallPrint, led, scene_of
from .views.fold_figures import ScoreTable
from .views.listing import FeatureList
from .views.notes import wrapped_label
from .views.report_figures import forest_plot, score_table
from .views.standings import IntervalView

SCORES, SUBGROUPS, METHODS, TRIPOD = "Scores", "Subgroups", "Methods", "TRIPOD+AI"
NOT_CHECKED = (
    "This widget scores the predictions that it is given, and repeats any leak that Cross-Validate "
    "found. To check how they were made, add Workflow Audit."
)


@dataclass(frozen=True)
class _Shown:
    report: ScoreReport
    curves: ReportCurves | None
    findings: list[Finding]
    compared: str
    methods: str
    verdict: list[str]
    table: ScoreTable

    @classmethod
    def of(
        cls, rows: ScoredRows, progress: Progress, positive: str | None, by: str | None, score: str
    ) -> "_Shown":
        """A saved class or column that these rows lack gives way to the usual choice."""
        target, findings = rows.target, []
        if not (
            isinstance(target, Classes) and positive in (target.names[c] for c in target.order)
        ):
            positive = None
        if not (by and rows.table is not None and find_column(rows.table.domain, by)):
            by = None
        try:
            report = report_on(rows, positive, by, progress)
        except InputError as error:  # too many subgroups, which leaves the other scores as they are
            report, findings = report_on(rows, positive, None), [Finding.risk("by", str(error))]
        compared = score if score in report else next(iter(report))
        curves, methods = ReportCurves.of(report), cohort_methods(report, compared)
        findings += report.findings
        return cls(
            report, curves, findings, compared, methods, report.verdict(), score_table(report)
        )


class OWScoreReport(ViewerWidget):
    name = "Score Report"
    description = "Scores with intervals, ROC, calibration, net benefit and subgroups, for a paper."
    icon = "icons/score-report.svg"
    priority = 55
    keywords = "auc, roc, calibration, decision curve, sensitivity, subgroups, tripod, validation"
    preferred_size = (1060, 640)

    class Inputs:
        data = Input("Predictions", Table)
        results = Input("Evaluation Results", Results, default=True)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)
        scores = Output("Scores", Table)

    learner_index = Setting(0, schema_only=True)
    positive = Setting(None, schema_only=True)
    by = Setting("", schema_only=True)
    compared = Setting("auc", schema_only=True)
    tab = Setting(SCORES, schema_only=True)
    # A tab's title, and then a chart's area or a subgroup's name.
    selection = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.results: Results | None = None
        self.result: _Shown | None = None
        self.learner_form = Form(self, "Evaluation results", self.refresh)
        self.learner_choice = self.learner_form.choice("Learner", "learner_index", {})
        form = Form(self, "Score", self._rescore)
        tip = "Sensitivity, PPV, calibration and the curves are about this class."
        self.class_choice = form.choice("Class", "positive", {}, tip)
        self.by_choice = form.column("Score by", "by", "A column such as sex or site.")
        self.score_choice = form.choice("Compare", "compared", {}, "The subgroups' score.")
        hint = "Drag across a curve, or click a subgroup, to select rows."
        self.controlArea.layout().addWidget(wrapped_label(hint))
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_send")

        self.figures, self.subgroup_verdict, self.forest = (
            DrawingView(),
            DrawingView(),
            IntervalView(),
        )
        self.forest.clicked.connect(self.select_subgroup)
        self.methods, self.checklist = wrapped_label(), FeatureList()
        copy = gui.button(None, self, "Copy", callback=self.copy_methods, autoDefault=False)
        kinds = (*report_charts.OF_CLASSES, *report_charts.OF_NUMBERS)
        self.charts = {kind.title: kind() for kind in kinds}
        for title, chart in self.charts.items():
            chart.dragged.connect(partial(self.select_area, title))
        tripod = gui.vBox(None)
        for part in (wrapped_label(TRIPOD_SOURCE), self.checklist):
            tripod.layout().addWidget(part)
        self.pages: dict[str, QWidget] = {
            SCORES: scrolling_page(self.figures),
            **self.charts,
            SUBGROUPS: scrolling_page(self.subgroup_verdict, self.forest),
            METHODS: scrolling_page(self.methods, copy),
            TRIPOD: tripod,
        }
        self.tabs = QTabWidget()
        for title, page in self.pages.items():
            self.tabs.addTab(page, title)
        self.tabs.currentChanged.connect(lambda at: setattr(self, "tab", self.tabs.tabText(at)))
        self.mainArea.layout().addWidget(self.notes_view)
        self.mainArea.layout().addWidget(self.tabs, 1)
        self.refresh()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.results
    def set_results(self, results: Results | None) -> None:
        self.results = results

    def clear(self) -> None:
        self.result = None
        waiting = self.data is None and self.results is None
        self.figures.prompt("Connect Predictions or Evaluation Results.", shown=waiting)
        self._show_tabs([SCORES])
        for chart in self.charts.values():
            chart.display(None)

    def _show_tabs(self, titles: list[str]) -> None:
        """The tab that the user chose is kept for when it is there again."""
        self.tabs.blockSignals(True)
        for place, title in enumerate(self.pages):
            self.tabs.setTabVisible(place, title in titles)
        self.tabs.setCurrentWidget(self.pages[self.tab if self.tab in titles else SCORES])
        self.tabs.blockSignals(False)

    def _presenter(self) -> partial[_Shown]:
        return partial(_Shown.of, positive=self.positive, by=self.by, score=self.compared)

    def compute(self) -> None:
        data, results, present = self.data, self.results, self._presenter()
        self.learner_form.box.setVisible(data is None and results is not None)
        if data is not None:
            self.run(lambda job: present(ScoredRows.of_table(data), job.progress))
        elif results is not None:
            index, source = chosen_learner(self, self.learner_choice, results)
            read = partial(ScoredRows.of_results, results, index, source=source)
            self.run(lambda job: present(read(job.progress), job.progress))

    def _rescore(self) -> None:
        if self.result is None:
            self.refresh()
            return
        present, rows = self._presenter(), self.result.report.rows
        self.run(lambda job: present(rows, job.progress))

    def on_done(self, result: _Shown) -> None:
        self.result, report = result, result.report
        self._offer_choices(report, result.compared)
        about = (
            "" if report.positive is None else f" A case is '{report.classes[report.positive]}'."
        )
        self.figures.display(
            *led(result.verdict),
            result.table,
            Paragraph(f"On {report.size}.{about} {report.rows.predictions.kind.value}"),
            SmallPrint(NOT_CHECKED),
        )
        kinds = report_charts.OF_NUMBERS if report.positive is None else report_charts.OF_CLASSES
        drawn = [kind.title for kind in kinds if result.curves]
        for title, chart in self.charts.items():
            chart.display(result.curves if title in drawn else None)
        self._show_tabs([SCORES, *drawn, SUBGROUPS, METHODS, TRIPOD])
        self.subgroup_verdict.display(Paragraph("Choose a column under Score by."))
        if report.subgroups:
            self.subgroup_verdict.display(Lead(report.subgroup_verdict(result.compared)))
        self.methods.setText(result.methods)
        self.checklist.show_rows(tripod_items(report))
        findings = list(result.findings)
        if self.data is not None and self.results is not None:
            findings.append(
                Finding.risk("inputs", "Both inputs are connected. This shows Predictions.")
            )
        self.show_findings(findings)
        self.Outputs.scores.send(report.table())
        self._mark_selection()
        self.commit.now()

    def _offer_choices(self, report: ScoreReport, compared: str) -> None:
        offer(
            self.class_choice, {None: "The rarest", **{c: c for c in report.classes}}, self.positive
        )
        self.class_choice.setEnabled(bool(report.classes))
        domain = None if report.rows.table is None else report.rows.table.domain
        columns = [] if domain is None else [*domain.attributes, *users_metas(domain)]
        self.by_choice.offer(columns, self.by, nothing="Nothing")
        offer(self.score_choice, {name: score_label(name) for name in report}, compared)
        self.score_choice.setEnabled(bool(report.subgroups))

    def select_area(self, title: str, area: list[float]) -> None:
        self._select([title, *area] if area else [])

    def select_subgroup(self, place: int) -> None:
        names = list(self.result.report.subgroups) if self.result else []
        chosen = [SUBGROUPS, names[place]] if place < len(names) else []
        self._select([] if chosen == self.selection else chosen)

    def _select(self, selection: list[Any]) -> None:
        self.selection = selection
        self._mark_selection()
        self.commit.deferred()

    def _mark_selection(self) -> None:
        if (result := self.result) is None:
            return
        where, *what = self.selection or [""]
        for title, chart in self.charts.items():
            chart.mark(what if title == where else [])
        names = list(result.report.subgroups)
        chosen = names.index(what[0]) if where == SUBGROUPS and what[0] in names else None
        self.forest.display(
            *([forest_plot(result.report, result.compared, chosen)] if names else [])
        )

    def _selected_rows(self, report: ScoreReport) -> Array:
        where, *what = self.selection or [""]
        if where == SUBGROUPS and what[0] in report.subgroups:
            return report.subgroups[what[0]].answers.rows
        if where in self.charts and self.charts[where].content is not None:
            return self.charts[where].rows_in(what)
        return np.empty(0, int)

    @gui.deferred
    def commit(self) -> None:
        if self.result is not None and (table := self.result.report.rows.table) is not None:
            send_rows(self, lambda: table, len(table), self._selected_rows(self.result.report))

    def copy_methods(self) -> None:
        QApplication.clipboard().setText(self.methods.text())

    def drawings(self) -> list[Drawing]:
        return self._drawings_of(self.tabs.tabText(self.tabs.currentIndex()))

    def _drawings_of(self, title: str) -> list[Drawing]:
        if (result := self.result) is None:
            return []
        if title in self.charts:
            return [self.charts[title].printed()]
        if title == SUBGROUPS and result.report.subgroups:
            return [forest_plot(result.report, result.compared)]
        return [result.table]

    def scores(self) -> list[tuple[str, str]]:
        if self.result is None:
            return []
        return [("Verdict", " ".join(self.result.verdict)), *self.result.table.first_column()]

    def write_report(self) -> None:
        if (result := self.result) is None:
            return
        report = result.report
        self.report_facts("", [("Rows", report.size), *self.scores()])
        self.report_findings()
        titles = [title for title, chart in self.charts.items() if chart.content is not None]
        for title in [*titles, SUBGROUPS] if report.subgroups else titles:
            self.report_plot(title, scene_of(self._drawings_of(title)))
        self.report_facts("", [(METHODS, result.methods)])
        self.report_rows(TRIPOD, self.checklist.rows)
        self.report_lines([TRIPOD_SOURCE, NOT_CHECKED])
