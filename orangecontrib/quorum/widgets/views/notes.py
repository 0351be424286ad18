"""A widget's messages in full."""

from collections.abc import Sequence
from html import escape

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QLabel, QSizePolicy

from ...checks.finding import Finding
from .theme import AMBER, BLUE, RED


def wrapped_label(text: str = "") -> QLabel:
    """Plain text that wraps, and never widens its window."""
    label = QLabel(text, wordWrap=True, textFormat=Qt.PlainText)
    label.setTextInteractionFlags(Qt.TextSelectableByMouse)
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Ignored)
    label.setSizePolicy(policy)
    return label


class NotesView(QLabel):
    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.RichText, alignment=Qt.AlignTop)
        self.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.hide()

    def show_findings(self, findings: Sequence[Finding]) -> None:
        self._show(
            [("▲", AMBER, f.text) if f.is_warning else ("●", BLUE, f.text) for f in findings]
        )

    def show_error(self, text: str) -> None:
        self._show([("■", RED, text)])

    def _show(self, lines: Sequence[tuple[str, QColor, str]]) -> None:
        rows = "".join(
            f'<tr><td style="color:{colour.name()}">{sign}&nbsp;</td><td>{escape(text)}</td></tr>'
            for sign, colour, text in lines
        )
        self.setText(f'<table cellspacing="4">{rows}</table>')
        self.setVisible(bool(lines) and self.parent() is not None)
