"""What every widget that splits rows shares: Group by, Order by and Equal rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from Orange.widgets.settings import Setting

from ..core.messages import listed
from ..data.marks import mark_of
from ..diagnostics.rival_plans import Rival
from ..diagnostics.studies import Study
from ..splitting.planned import ColumnChoice, PlannedData, SplitChoices
from ..studies.audit import with_upstream
from .base import ComputingWidget
from .controls import Form
from .views.bars import Bar
from .views.theme import ORANGE
from .workflow_graph import node_of

EQUAL_ROWS = {"": "Automatic", "copies": "Copies of one sample", "samples": "Different samples"}


class SplittingWidget(ComputingWidget, openclass=True):  # type: ignore[call-arg]
    # A column's name, "" for None, or None for Automatic.
    group_name = Setting(None, schema_only=True)
    order_name = Setting(None, schema_only=True)
    equal_rows = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.planned: PlannedData | None = None

    def add_split_controls(self) -> None:
        form = Form(self, "Related rows", self.settings_changed)
        self.group_choice = form.column(
            "Group by",
            "group_name",
            "Rows with the same value, such as a patient's, stay together.",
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
        return SplitChoices(column(self.group_name), column(self.order_name), copies)

    def refresh(self) -> None:
        self.planned, columns = None, []
        if self.data is not None:
            metas = [meta for meta in self.data.domain.metas if mark_of(meta, "role") is None]
            columns = [*metas, *self.data.domain.attributes]
        self.group_choice.offer_or_automatic(columns, self.group_name)
        times = [column for column in columns if column.is_continuous]
        self.order_choice.offer_or_automatic(times, self.order_name)
        super().refresh()

    def auditor(self) -> Callable[[Study[Any]], Study[Any]]:
        """For the job to call: it adds what the audit's rules find before this widget."""
        return partial(with_upstream, node=node_of(self))

    def show_plan(self, planned: PlannedData) -> None:
        self.planned = planned
        if self.group_name is None:
            self.group_choice.show_automatic(", ".join(planned.groups))
        if self.order_name is None:
            self.order_choice.show_automatic(planned.order or "")

    def split_facts(self) -> list[tuple[str, object]]:
        if (planned := self.planned) is None:
            return []
        return [
            ("Grouped by", listed(planned.groups) or "nothing"),
            ("Ordered by", f"'{planned.order}'" if planned.order else "nothing"),
            ("Equal rows", EQUAL_ROWS[self.equal_rows].lower()),
        ]


def rival_bars(rivals: Sequence[Rival]) -> list[Bar]:
    return [
        Bar.plain(f"Held-out, {rival.label}", rival.accuracy, ORANGE)
        for rival in rivals
        if rival.accuracy is not None
    ]
