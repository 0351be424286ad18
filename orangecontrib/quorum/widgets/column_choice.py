"""A searchable list of columns, quick even with thousands of genes."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtCore import QAbstractListModel, QModelIndex, Qt
from AnyQt.QtWidgets import QComboBox
from Orange.data import Variable
from Orange.widgets import gui
from orangewidget.utils.combobox import ComboBoxSearch

AUTOMATIC = "Automatic"

# What is shown, and the setting's value for it.
Extra = tuple[str, str | None]


class _Entries(QAbstractListModel):
    """A few `extras`, then the columns."""

    def __init__(self, parent: QComboBox) -> None:
        super().__init__(parent)
        self.extras: list[Extra] = []
        self.columns: Sequence[Variable] = []

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.extras) + len(self.columns)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if (row := index.row()) < len(self.extras):
            (text, value), column = self.extras[row], None
        else:
            column = self.columns[row - len(self.extras)]
            text = value = column.name
        if role == Qt.DecorationRole:
            return None if column is None else gui.attributeIconDict[column]
        if role in (Qt.DisplayRole, Qt.EditRole):
            return text
        return value if role == Qt.UserRole else None


class ColumnCombo(ComboBoxSearch):
    def __init__(self) -> None:
        super().__init__(
            minimumContentsLength=14,
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
        )
        self._entries = _Entries(self)
        self.setModel(self._entries)

    def offer(
        self,
        columns: Sequence[Variable],
        chosen: str | None,
        default: Variable | None = None,
        nothing: str | None = None,
    ) -> None:
        """List the columns, and show the chosen one if it is there, or else the default."""
        values = self._list([] if nothing is None else [(nothing, "")], columns)
        wanted = chosen if chosen in values else default.name if default else ""
        self.setCurrentIndex(values.index(wanted) if wanted in values else -1)

    def offer_or_automatic(self, columns: Sequence[Variable], chosen: str | None) -> None:
        extras: list[Extra] = [(AUTOMATIC, None), ("None", "")]
        # Dropping the choice unasked would leak, so a lost column stays chosen and is reported.
        if chosen and all(column.name != chosen for column in columns):
            extras.append((chosen, chosen))
        self.setCurrentIndex(self._list(extras, columns).index(chosen))

    def show_automatic(self, found: str) -> None:
        self._entries.extras[0] = f"{AUTOMATIC}: {found or 'none'}", None
        self._entries.dataChanged.emit(self._entries.index(0), self._entries.index(0))

    def _list(self, extras: list[Extra], columns: Sequence[Variable]) -> list[str | None]:
        self._entries.beginResetModel()
        self._entries.extras, self._entries.columns = extras, columns
        self._entries.endResetModel()
        return [*(value for _, value in extras), *(column.name for column in columns)]

    @property
    def column(self) -> Variable | None:
        place = self.currentIndex() - len(self._entries.extras)
        return self._entries.columns[place] if place >= 0 else None
