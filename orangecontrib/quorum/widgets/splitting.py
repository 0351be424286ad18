"""What every widget that splits rows shares: Group by, Order by and Equal rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from Orange.data import Table
from Orange.widgets.settings import Setting

from ..checks.canvas.invented import without_invented_classes
from ..core.messages import listed
from ..data.marks import users_metas
from ..splitting.choices import ColumnChoice, SplitChoices
from ..studies.study import Options, Study
from .base import ComputingWidget, Job
from .controls import Form
from .views.question import QuestionView
from .workflow_graph import node_of, scheme_of

EQUAL_ROWS = {"": "Automatic", "copies": "Copies of one sample", "samples": "Different samples"}


class SplittingWidget(ComputingWidget, openclass=True):  # type: ignore[call-arg]
    # A column's name, "" for None, or None for Automatic.
    group_name = Setting(None, schema_only=True)
    order_name = Setting(None, schema_only=True)
    equal_rows = Setting("", schema_only=True)
    # Yes or no, by each question's key. All such widgets of a workflow hold the same.
    replies = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.study: Study | None = None
        self.question_view = QuestionView()
        self.question_view.replied.connect(self._share_reply)
        self.mainArea.layout().addWidget(self.question_view)

    def add_split_controls(self) -> None:
        form = Form(self, "Related rows", self.settings_changed)
        self.group_choice = form.column(
            "Group by",
            "group_name",
            "Rows with the same value stay together, as do any patients that are found.",
        )
        self.order_choice = form.column(
            "Order by", "order_name", "Models are tested on later rows than they learn from."
        )
        self.equal_choice = form.choice(
            "Equal rows",
            "equal_rows",
            EQUAL_ROWS,
            "Copies stay together; different samples do not.",
        )

    @property
    def split_choices(self) -> SplitChoices:
        def column(name: str | None) -> ColumnChoice:
            return False if name == "" else name

        copies = {"copies": True, "samples": False}.get(self.equal_rows)
        replies = tuple(self.replies.items())
        return SplitChoices(
            column(self.group_name), column(self.order_name), copies, replies=replies
        )

    def _all_that_split(self) -> list["SplittingWidget"]:
        scheme = scheme_of(self)
        widgets = map(scheme.widget_for_node, scheme.nodes) if scheme else [self]
        return [each for each in widgets if isinstance(each, SplittingWidget)]

    def _share_reply(self, key: str, reply: bool) -> None:
        for widget in self._all_that_split():
            widget.replies = {**widget.replies, key: reply}
            if widget.data is None or key.startswith(widget.data.name):
                widget.settings_changed()

    def refresh(self) -> None:
        self.study, columns = None, []
        self.question_view.display(None)
        if self.data is not None:
            for widget in self._all_that_split():
                self.replies = {**widget.replies, **self.replies}
            columns = [*users_metas(self.data.domain), *self.data.domain.attributes]
        self.group_choice.offer_or_automatic(columns, self.group_name)
        times = [column for column in columns if column.is_continuous]
        self.order_choice.offer_or_automatic(times, self.order_name)
        super().refresh()

    def prepared(self, data: Table) -> Table:
        return without_invented_classes(super().prepared(data), node_of(self))

    def run_study(self, work: Callable[[Options, Job], Any], **settings: Any) -> None:
        """`work` gets the options: `settings`, the choices of rows, and what lies on the canvas."""
        options = Options(split=self.split_choices, node=node_of(self), **settings)
        self.run(lambda job: work(replace(options, progress=job.progress), job))

    def show_study(self, study: Study) -> None:
        """Its findings, and what Automatic found."""
        self.study = study
        self.show_findings(study.findings)
        self.question_view.display(next(filter(None, (f.question for f in study.findings)), None))
        if self.group_name is None:
            self.group_choice.show_automatic(", ".join(study.planned.groups))
        if self.order_name is None:
            self.order_choice.show_automatic(study.planned.order or "")

    def report_findings(self) -> None:
        super().report_findings()
        if (question := self.question_view.question) and question.reply is None:
            self.report_lines([f"The question: {question.text}"])
        if self.study is not None:
            self.report_lines([self.study.checklist.coverage])

    def split_facts(self) -> list[tuple[str, object]]:
        if self.study is None:
            return []
        planned = self.study.planned
        return [
            ("Grouped by", listed(planned.groups) or "nothing"),
            ("Ordered by", f"'{planned.order}'" if planned.order else "nothing"),
            ("Equal rows", EQUAL_ROWS[self.equal_rows].lower()),
        ]
