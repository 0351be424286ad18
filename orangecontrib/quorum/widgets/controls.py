"""Controls that several widgets use. Their settings are plain values, which need no pickle."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QFormLayout, QWidget
from Orange.data import Table, Variable
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget
from orangewidget.utils.combobox import ComboBoxSearch

from ..evaluation.marks import mark_of

Callback = Callable[[], None]
# Among thousands of genes, a numeric feature is no group column.
MOST_NUMERIC_GROUP_CHOICES = 200


class Form:
    """A titled box of labelled controls, each bound to a setting."""

    def __init__(self, widget: OWWidget, title: str | bool, callback: Callback) -> None:
        self._widget, self._callback = widget, callback
        self.layout = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        self.box = gui.widgetBox(widget.controlArea, title, orientation=self.layout)

    def add(self, label: str, control: QWidget, tooltip: str = "") -> Any:
        control.setToolTip(tooltip)
        if label:
            self.layout.addRow(f"{label}:", control)
        else:
            self.layout.addRow(control)
        return control

    def spin(
        self, label: str, setting: str, low: float, high: float, tooltip: str = "", **options: Any
    ) -> Any:
        options.setdefault("callback", self._callback)
        spin = gui.spin(None, self._widget, setting, low, high, alignment=Qt.AlignRight, **options)
        spin.setKeyboardTracking(False)
        return self.add(label, spin, tooltip)

    def check(self, label: str, setting: str, tooltip: str = "") -> Any:
        box = gui.checkBox(None, self._widget, setting, label, callback=self._callback)
        return self.add("", box, tooltip)

    def text(self, label: str, setting: str, tooltip: str = "") -> Any:
        edit = gui.lineEdit(None, self._widget, setting, callback=self._callback)
        return self.add(label, edit, tooltip)

    def choice(
        self, label: str, setting: str, options: Mapping[Any, str], tooltip: str = ""
    ) -> Any:
        """The setting holds the chosen option's key."""
        combo = QComboBox()
        for key, text in options.items():
            combo.addItem(text, key)
        combo.setCurrentIndex(combo.findData(getattr(self._widget, setting)))
        return self._bind(label, setting, combo, tooltip)

    def column(self, label: str, setting: str, tooltip: str = "") -> "ColumnChoice":
        """The setting holds the column's name, "" for none, or None until the user chooses."""
        combo: ColumnChoice = self._bind(label, setting, ColumnChoice(), tooltip)
        return combo

    def _bind(self, label: str, setting: str, combo: QComboBox, tooltip: str) -> Any:
        def chosen(index: int) -> None:
            setattr(self._widget, setting, combo.itemData(index))
            self._callback()

        combo.activated[int].connect(chosen)
        return self.add(label, combo, tooltip)

    def groups(self) -> "ColumnChoice":
        return self.column(
            "Group by",
            "group_name",
            "Rows with the same value, such as a patient's, stay together.",
        )


class ColumnChoice(ComboBoxSearch):
    def __init__(self) -> None:
        super().__init__(
            minimumContentsLength=12,
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
        )
        self._columns: dict[str, Variable] = {}

    def offer(
        self,
        columns: Sequence[Variable],
        chosen: str | None,
        default: Variable | None = None,
        nothing: str | None = None,
    ) -> None:
        """List the columns, and show the chosen one if it is there, or else the default."""
        self._columns = {column.name: column for column in columns}
        self.clear()
        if nothing is not None:
            self.addItem(nothing, "")
        for column in columns:
            self.addItem(gui.attributeIconDict[column], column.name, column.name)
        index = -1 if chosen is None else self.findData(chosen)
        self.setCurrentIndex(
            index if index >= 0 else self.findData(default.name if default else "")
        )

    def offer_groups(self, data: Table | None, chosen: str) -> None:
        columns = []
        if data is not None:
            features = data.domain.attributes
            few = len(features) <= MOST_NUMERIC_GROUP_CHOICES
            columns = [meta for meta in data.domain.metas if mark_of(meta, "role") is None]
            columns += [feature for feature in features if few or feature.is_discrete]
        self.offer(columns, chosen, nothing="(no groups)")
        # Dropping the groups unasked would leak, so a lost column stays chosen and is reported.
        if self.findData(chosen) < 0:
            self.addItem(chosen, chosen)
            self.setCurrentIndex(self.count() - 1)

    @property
    def column(self) -> Variable | None:
        return self._columns.get(self.currentData())
