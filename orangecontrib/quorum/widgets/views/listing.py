"""A short, read-only list of a Table's first rows."""

import numpy as np
from AnyQt.QtWidgets import QTreeWidget, QTreeWidgetItem
from Orange.data import Table

from ...core.messages import DASH
from .drawing import tooltip

MOST_ROWS = 100


class FeatureList(QTreeWidget):
    """Features by name, with one figure and any description."""

    def __init__(self) -> None:
        super().__init__(rootIsDecorated=False, alternatingRowColors=True, uniformRowHeights=True)
        self.setSelectionMode(QTreeWidget.NoSelection)
        self.rows: list[list[str]] = []
        self.display(None, "")

    def display(
        self,
        table: Table | None,
        figure: str,
        style: str = "{:.3g}",
        second: tuple[str, str] | None = None,
    ) -> None:
        """`second` names another figure, with its style."""
        if table is None:
            self.show_rows([])
            return
        name, *rest = (meta.name for meta in table.domain.metas)
        values = table.get_column(figure)[:MOST_ROWS]
        self.rows = [[name, figure, *rest]]
        for (feature, *description), value in zip(table.metas, values, strict=False):
            self.rows.append(
                [feature, DASH if np.isnan(value) else style.format(value), *description]
            )
        if second:
            cells = [second[0], *map(second[1].format, table.get_column(second[0])[:MOST_ROWS])]
            self.rows = [
                [*row[:2], cell, *row[2:]] for row, cell in zip(self.rows, cells, strict=True)
            ]
        self.show_rows(self.rows)

    def show_rows(self, rows: list[list[str]]) -> None:
        """The first is the header."""
        self.clear()
        self.setHeaderHidden(not rows)
        self.rows = rows
        if not rows:
            return
        self.setColumnCount(len(self.rows[0]))
        self.setHeaderLabels(self.rows[0])
        for row in self.rows[1:]:
            item = QTreeWidgetItem(self, row)
            for column, text in enumerate(row):
                item.setToolTip(column, tooltip([text]))
        for column in range(len(self.rows[0]) - 1):
            self.resizeColumnToContents(column)
