"""A question that only the user can answer, with its two buttons."""

from functools import partial

from AnyQt.QtCore import Signal
from AnyQt.QtWidgets import QFrame, QHBoxLayout, QPushButton

from ...splitting.relations import Question
from .notes import wrapped_label


class QuestionView(QFrame):
    replied = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__(frameShape=QFrame.StyledPanel)
        self.question: Question | None = None
        self.label = wrapped_label()
        font = self.label.font()
        font.setBold(True)
        self.label.setFont(font)
        layout = QHBoxLayout(self)
        layout.addWidget(self.label, 1)
        self.buttons: dict[bool, QPushButton] = {}
        for reply, text in ((True, "Yes"), (False, "No")):
            button = self.buttons[reply] = QPushButton(text, checkable=True, autoDefault=False)
            button.clicked.connect(partial(self._reply, reply))
            layout.addWidget(button)
        self.hide()

    def display(self, question: Question | None) -> None:
        self.question = question
        self.setVisible(question is not None)
        if question is not None:
            self.label.setText(question.text)
            self._press(question.reply)

    def _press(self, chosen: bool | None) -> None:
        for reply, button in self.buttons.items():
            button.setChecked(reply is chosen)

    def _reply(self, reply: bool, _checked: bool = False) -> None:
        if self.question is not None:
            self._press(reply)
            self.replied.emit(self.question.key, reply)
