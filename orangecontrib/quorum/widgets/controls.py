"""Controls that several widgets use. Their settings are plain values, which need no pickle."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QSlider,
    QVBoxLayout,
    QWidget,
)
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from ..predictions.model import ACCEPT_SHIFT
from .column_choice import ColumnCombo

Callback = Callable[[], None]


def offer(combo: QComboBox, options: Mapping[Any, str], chosen: object) -> None:
    """Shows the first option if the chosen one is not among them."""
    combo.clear()
    for key, text in options.items():
        combo.addItem(text, key)
    combo.setCurrentIndex(list(options).index(chosen) if chosen in options else 0)


def scrolling_page(*parts: QWidget) -> QScrollArea:
    page, area = QWidget(), QScrollArea(widgetResizable=True, frameShape=QScrollArea.NoFrame)
    layout = QVBoxLayout(page)
    for part in parts:
        layout.addWidget(part)
    layout.addStretch(1)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
    area.setWidget(page)
    return area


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

    def slider(
        self,
        label: str,
        setting: str,
        values: Sequence[float],
        style: str = "{:g}",
        callback: Callback | None = None,
    ) -> QSlider:
        """It stops at `values`, and shows the setting's beside it."""
        current = getattr(self._widget, setting)
        slider = QSlider(Qt.Horizontal, maximum=len(values) - 1, pageStep=1, minimumWidth=90)
        slider.setValue(min(range(len(values)), key=lambda at: abs(values[at] - current)))
        shown, row = QLabel(style.format(current)), QWidget()
        shown.setFixedWidth(shown.fontMetrics().horizontalAdvance("up to 2,000 "))

        def moved(place: int) -> None:
            setattr(self._widget, setting, values[place])
            shown.setText(style.format(values[place]))
            (callback or self._callback)()

        slider.valueChanged.connect(moved)
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(slider)
        layout.addWidget(shown)
        self.add(label, row)
        return slider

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
        if not options:  # users' names are to come, and may be of any length
            combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        offer(combo, options, getattr(self._widget, setting))
        return self._bind(label, setting, combo, tooltip)

    def column(self, label: str, setting: str, tooltip: str = "") -> ColumnCombo:
        """The setting holds the column's name, "" for none, or None until the user chooses."""
        combo: ColumnCombo = self._bind(label, setting, ColumnCombo(), tooltip)
        return combo

    def _bind(self, label: str, setting: str, combo: QComboBox, tooltip: str) -> Any:
        def chosen(index: int) -> None:
            setattr(self._widget, setting, combo.itemData(index))
            self._callback()

        combo.activated[int].connect(chosen)
        return self.add(label, combo, tooltip)


def shift_acceptance(form: Form) -> QCheckBox:
    """Classify lets a user accept a shifted cohort, but takes no model of a number."""
    tip = "Otherwise the model refuses new rows that, as a whole, are unlike its training rows."
    box: QCheckBox = form.check(ACCEPT_SHIFT, "accepts_shift", tip)
    return box
