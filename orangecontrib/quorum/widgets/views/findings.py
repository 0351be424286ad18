"""An audit's findings as cards that can be clicked."""

from collections.abc import Callable
from html import escape

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtGui import QKeyEvent, QMouseEvent
from AnyQt.QtWidgets import QFrame, QLabel, QPushButton, QVBoxLayout, QWidget

from ...checks.canvas.graph import titles
from ...checks.finding import Finding, Grade
from ...studies.audit import Audit, heading
from .theme import AMBER, BLUE, PURPLE

COLOURS = {Grade.LEAK: PURPLE, Grade.RISK: AMBER, Grade.NOTE: BLUE}


def rich_label(html: str) -> QLabel:
    return QLabel(html, wordWrap=True, textFormat=Qt.RichText)


class Card(QFrame):
    def __init__(self, finding: Finding, select: Callable[[], None]) -> None:
        super().__init__(
            objectName="card", focusPolicy=Qt.StrongFocus, cursor=Qt.PointingHandCursor
        )
        self.finding, self._select = finding, select
        edge = f"border-left: 6px solid {COLOURS[finding.grade].name()}"
        self.setStyleSheet(f"#card {{ {edge}; background: palette(base); }}")
        self.setToolTip("Click to select these widgets on the canvas.")
        cure = f"<br><b>Change:</b> {escape(finding.cure)}" if finding.cure else ""
        label = rich_label(
            f"<b>{heading(finding)}</b> Look at {escape(titles(finding.blamed))}.<br>"
            f"{escape(finding.evidence)}{cure}"
        )
        label.setAttribute(Qt.WA_TransparentForMouseEvents)
        self.mend_button = QPushButton("Mend the Links", self, autoDefault=False)
        self.mend_button.setVisible(finding.rewiring is not None)
        layout = QVBoxLayout(self)
        layout.addWidget(label)
        layout.addWidget(self.mend_button, 0, Qt.AlignRight)

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        self._select()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key_Space:
            self._select()
        else:
            super().keyPressEvent(event)


class FindingsView(QWidget):
    selected = Signal(object)
    mend_asked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        QVBoxLayout(self).setContentsMargins(0, 0, 0, 0)

    def display(self, audit: Audit | None) -> None:
        layout, self.cards = self.layout(), []
        while item := layout.takeAt(0):
            item.widget().hide()
            item.widget().deleteLater()
        if audit is None:
            return
        layout.addWidget(rich_label(escape(audit.summary())))
        for each in audit.scores:
            layout.addWidget(rich_label(f"<b>{escape(each.node.title)}</b>: {each.outcome}"))
            for finding in each.findings:
                self._add_card(finding)
            for caveat in each.caveats:
                layout.addWidget(rich_label(escape(caveat)))
            layout.addWidget(rich_label(f"<small><i>{escape(each.coverage)}</i></small>"))

    def _add_card(self, finding: Finding) -> None:
        card = Card(finding, lambda: self.selected.emit(finding))
        card.mend_button.clicked.connect(lambda: self.mend_asked.emit(finding))
        self.layout().addWidget(card)
        self.cards.append(card)
