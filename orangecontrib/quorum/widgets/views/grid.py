"""A painted table with headers that stay. Only visible cells cost anything."""

from typing import Any

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QEvent, QModelIndex, QRect, QSize, Qt, Signal
from AnyQt.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter
from AnyQt.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView, QWidget

from ...core.arrays import Array
from .theme import Theme

HEADER = -1


class Grid:
    """The content of a GridView, and a Drawing of all of it. Row and column HEADER are headers.

    `selected` has a flag for each selectable cell; with one column, it selects whole rows.
    """

    rows = 0
    columns = 0
    cell = QSize(1, 1)
    corner = QSize(0, 0)
    selected: Array = np.zeros((0, 0), bool)

    def paint_cell(
        self, painter: QPainter, rect: QRect, row: int, column: int, theme: Theme
    ) -> None:
        """Paint one cell or header."""

    def fit(self, width: int) -> None:
        """A grid may narrow its `corner` and `cell` for a view that has this much room."""

    def describe(self, row: int, column: int) -> str | None:
        """The tooltip of a cell or header."""
        return None

    def width(self) -> int:
        return int(self.corner.width() + self.columns * self.cell.width())

    def height(self, _width: int) -> int:
        return int(self.corner.height() + self.rows * self.cell.height())

    def paint(self, painter: QPainter, rect: QRect, theme: Theme) -> None:
        top = rect.top()
        for row in range(HEADER, self.rows):
            left, height = rect.left(), (self.corner if row == HEADER else self.cell).height()
            for column in range(HEADER, self.columns):
                width = (self.corner if column == HEADER else self.cell).width()
                self.paint_cell(painter, QRect(left, top, width, height), row, column, theme)
                left += width
            top += height


class _Model(QAbstractTableModel):
    grid = Grid()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return self.grid.rows

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return self.grid.columns

    def data(self, index: QModelIndex, role: Any = Qt.DisplayRole) -> str | None:
        described = role in (Qt.ToolTipRole, Qt.AccessibleTextRole)
        return self.grid.describe(index.row(), index.column()) if described else None

    def headerData(self, section: int, orientation: Any, role: Any = Qt.DisplayRole) -> str | None:
        if role != Qt.ToolTipRole:
            return None
        return self.grid.describe(*_header_cell(section, orientation))


def _header_cell(section: int, orientation: Any) -> tuple[int, int]:
    return (HEADER, section) if orientation == Qt.Horizontal else (section, HEADER)


class _Delegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: QModelIndex) -> None:
        self.parent().paint_cell(painter, option.rect, index.row(), index.column())


class _Header(QHeaderView):
    def __init__(self, orientation: Any, view: "GridView") -> None:
        super().__init__(orientation, view)
        self.setSectionResizeMode(QHeaderView.Fixed)
        self.setMinimumSectionSize(1)

    def sizeHint(self) -> QSize:
        return QSize(self.parent().grid.corner)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        self.parent().paint_cell(painter, rect, *_header_cell(section, self.orientation()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        section = self.logicalIndexAt(event.pos())
        if section >= 0 and event.button() == Qt.LeftButton:
            self.parent().press(*_header_cell(section, self.orientation()), event.modifiers())

    mouseDoubleClickEvent = mousePressEvent


class _Corner(QWidget):
    def paintEvent(self, _event: QEvent) -> None:
        with QPainter(self) as painter:
            self.parent().paint_cell(painter, self.rect(), HEADER, HEADER)


class GridView(QTableView):
    """Selects as tables do, but into `grid.selected`: Qt's own selection crawls on 100,000 rows."""

    selection_changed = Signal()
    header_clicked = Signal(int, int)

    def __init__(self, whole_rows: bool = False) -> None:
        super().__init__()
        self._whole_rows = whole_rows
        self._model = _Model(self)
        self._corner = _Corner(self)
        self._anchor = (0, 0)
        self._kept = self.grid.selected
        self._adding = True
        self.setHorizontalHeader(_Header(Qt.Horizontal, self))
        self.setVerticalHeader(_Header(Qt.Vertical, self))
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setSelectionMode(QTableView.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setStyleSheet("QHeaderView { background: palette(base); }")

    @property
    def grid(self) -> Grid:
        return self._model.grid

    def display(self, grid: Grid | None) -> None:
        grid, old = grid or Grid(), self.grid
        if (grid.rows, grid.columns) == (old.rows, old.columns):
            self._model.grid = grid
        else:
            self._model.beginResetModel()
            self._model.grid = grid
            self._model.endResetModel()
        self._kept = grid.selected.copy()
        self._lay_out()

    def margin(self) -> int:
        """The width that its frame and scroll bar take from the grid."""
        return int(2 * self.frameWidth() + self.verticalScrollBar().sizeHint().width())

    def resizeEvent(self, event: QEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def _lay_out(self) -> None:
        grid = self.grid
        grid.fit(self.width() - self.margin())
        for header, size in (
            (self.horizontalHeader(), grid.cell.width()),
            (self.verticalHeader(), grid.cell.height()),
        ):
            if header.defaultSectionSize() != size:  # setting it visits every row
                header.setDefaultSectionSize(size)
        self.updateGeometries()
        self._corner.setGeometry(QRect(self.contentsRect().topLeft(), grid.corner))
        self._corner.raise_()
        self._repaint()

    def _repaint(self) -> None:
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()
        self._corner.update()

    def paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        theme = Theme.of(self.palette())
        painter.save()
        painter.fillRect(rect, theme.paper)
        self.grid.paint_cell(painter, rect, row, column, theme)
        painter.restore()

    def press(self, row: int, column: int, modifiers: Any) -> None:
        if row == HEADER or (column == HEADER and not self._whole_rows):
            self.header_clicked.emit(row, column)
            return
        self._begin(row, column, modifiers)
        self.selection_changed.emit()

    def _place(self, row: int, column: int) -> tuple[int, int]:
        return row, 0 if self._whole_rows else column

    def _begin(self, row: int, column: int, modifiers: Any) -> None:
        selected, place = self.grid.selected, self._place(row, column)
        toggling = bool(modifiers & Qt.ControlModifier)
        if not modifiers & Qt.ShiftModifier:
            self._anchor = place
        self._kept = selected & toggling
        self._adding = not (
            toggling and selected[place[0] : place[0] + 1, place[1] : place[1] + 1].any()
        )
        self._extend(row, column)

    def _extend(self, row: int, column: int) -> None:
        ends = zip(self._anchor, self._place(row, column), strict=True)
        self.grid.selected[:] = self._kept
        self.grid.selected[tuple(slice(min(pair), max(pair) + 1) for pair in ends)] = self._adding
        self._repaint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() != Qt.LeftButton or not self.grid.selected.size:
            return
        index = self.indexAt(event.pos())
        if index.isValid():
            self._begin(index.row(), index.column(), event.modifiers())
        else:
            self.grid.selected[:] = self._kept[:] = False
            self._repaint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        index = self.indexAt(event.pos())
        if event.buttons() & Qt.LeftButton and index.isValid():
            self._extend(index.row(), index.column())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.LeftButton and self.grid.selected.size:
            self.selection_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.Copy):
            event.ignore()  # the widget copies the whole picture
            return
        if event.matches(QKeySequence.SelectAll):
            self.selectAll()
            return
        before = self.currentIndex()
        super().keyPressEvent(event)
        now = self.currentIndex()
        if now != before and now.isValid():
            self.press(now.row(), now.column(), event.modifiers() & Qt.ShiftModifier)

    def selectAll(self) -> None:
        if self.grid.selected.size:
            self.grid.selected[:] = True
            self._repaint()
            self.selection_changed.emit()
