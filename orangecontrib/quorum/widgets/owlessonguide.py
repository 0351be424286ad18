"""Lesson Guide: a lesson's steps, which take the student's guess before they show what happens."""

import zlib
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
from AnyQt.QtCore import Qt, QTimer
from AnyQt.QtGui import QKeyEvent, QShowEvent
from AnyQt.QtWidgets import QInputDialog, QLineEdit, QMenu, QPlainTextEdit
from Orange.evaluation import CA, Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input

from ..core.messages import InputError
from ..datasets.lesson_text import EXAMPLE, LessonStep, LessonText, parse_lesson, unwrapped
from ..lessons import all_lessons, find_lesson
from ..saved.lesson_numbers import with_next_lesson_named
from .base import QuorumWidget
from .canvas_editing import editor_of, open_workflow
from .controls import scrolling_page
from .views.dots import AccuracyDots
from .views.drawing import DrawingView
from .views.lesson_pictures import lesson_picture
from .views.notes import wrapped_label
from .window_placing import WindowPlacer
from .workflow_graph import scheme_of

GUESSING, DOING, DONE = range(3)
OPENING_MILLISECONDS = 300


class Action(Enum):
    """What the main button does, with its label."""

    KEEP_GUESS = "Keep My Guess"
    SHOW_ANSWER = "Show the Answer"
    NEXT_STEP = "Next Step"
    NEXT_LESSON = "Next Lesson"


class OWLessonGuide(QuorumWidget):
    name = "Lesson Guide"
    description = "The steps of a lesson. Guess first, then look."
    icon = "icons/lesson-guide.svg"
    priority = 15
    keywords = "teach, tutorial, exercise, quiz, worksheet"
    want_control_area = False
    preferred_size = (310, 600)

    class Inputs:
        results = Input("Evaluation Results", Results)

    settings_version = 3
    text = Setting(EXAMPLE, schema_only=True)
    student = Setting("", schema_only=True)
    step = Setting(0, schema_only=True)
    # For each step so far: the guess, what the student found, and how far they are.
    work = Setting([], schema_only=True)
    # For each step, the accuracy of each different run that came in during it.
    tally = Setting({}, schema_only=True)

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 0) < 2 and "text" in settings:
            settings["text"] = unwrapped(settings["text"])  # a line break was a space
        if (version or 0) < 3:
            settings["text"] = with_next_lesson_named(settings.get("text", EXAMPLE))
            settings["tally"] = {settings.get("step", 0): settings.get("tally", {})}

    def __init__(self) -> None:
        super().__init__()
        self.lesson = LessonText("", [LessonStep()], "")
        self.title, self.ask, self.do, self.answer = (wrapped_label() for _ in range(4))
        self.title.setStyleSheet("font-weight: bold")
        self.answer.setStyleSheet("background: palette(base); padding: 6px")
        self.guess = QLineEdit(placeholderText="Your guess")
        self.found = QLineEdit(placeholderText="What you found")
        for place, edit in enumerate((self.guess, self.found)):
            edit.textChanged.connect(lambda text, place=place: self._typed(place, text))
        self.plot = DrawingView()
        parts = self.title, self.ask, self.guess, self.do, self.plot, self.found, self.answer
        page = scrolling_page(self.notes_view, *parts)
        # What a step reveals next comes at its end.
        bar = page.verticalScrollBar()
        bar.rangeChanged.connect(lambda _least, most: bar.setValue(most))
        self.mainArea.layout().addWidget(page)
        row = gui.hBox(self.mainArea)
        gui.lineEdit(row, self, "student", placeholderText="Your name")
        self.lessons_menu = QMenu(self)
        for path in all_lessons():
            number, _, words = path.stem.partition("-")
            action = self.lessons_menu.addAction(
                f"{number.capitalize()}  {words.replace('-', ' ').capitalize()}"
            )
            action.triggered.connect(lambda _checked, path=path: self._open(str(path)))
        gui.button(row, self, "Lessons", autoDefault=False).setMenu(self.lessons_menu)
        row = gui.hBox(self.mainArea)
        self.back_button = gui.button(row, self, "Back", callback=self.go_back, autoDefault=False)
        gui.button(row, self, "Edit…", callback=self.edit, autoDefault=False)
        self.go_button = gui.button(row, self, "", callback=self.go_on, autoDefault=False)
        # A click leaves the cursor in the line that the student types in.
        for button in (self.back_button, self.go_button):
            button.setFocusPolicy(Qt.TabFocus)
        self.setWindowFlags(self.windowFlags())
        self._placed = self.savedWidgetGeometry is not None
        WindowPlacer(self)
        self.refresh()
        QTimer(self, singleShot=True, timeout=self._open_with_canvas).start(OPENING_MILLISECONDS)

    def _open_with_canvas(self) -> None:
        if (scheme := scheme_of(self)) and (editor := editor_of(scheme)) and editor.isVisible():
            if scheme.title and not editor.path():  # Orange would call the window Untitled
                editor.window().setWindowTitle(f"{scheme.title}[*]")
            self.show()

    def setWindowFlags(self, flags: Any) -> None:
        """It stays in view while other windows are opened."""
        super().setWindowFlags(flags | Qt.WindowStaysOnTopHint)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._placed:
            self._placed, screen = True, self.screen().availableGeometry()
            self.move(screen.right() - self.width() - 4, screen.top() + 60)

    @Inputs.results
    def set_results(self, results: Results | None) -> None:
        if results is not None and results.domain.has_discrete_class and len(results.predicted):
            rows = np.array([results.row_indices, results.actual, results.predicted[0]])
            run = f"{zlib.crc32(rows.tobytes()):x}"
            runs = {**self.tally.get(self.step, {}), run: float(CA(results)[0])}
            self.tally = {**self.tally, self.step: runs}

    def _accuracies(self, step: int) -> list[float]:
        """None of a single run, which the step's own widget shows."""
        runs = self.tally.get(step, {})
        return list(runs.values()) if len(runs) > 1 else []

    def compute(self) -> None:
        self.lesson = parse_lesson(self.text)
        self.step = min(self.step, len(self.lesson.steps) - 1)
        self._show_step()

    def _own(self) -> list[Any]:
        stages = (GUESSING if step.ask else DOING for step in self.lesson.steps[len(self.work) :])
        self.work = [*self.work, *(["", "", stage] for stage in stages)]
        return list(self.work[self.step])

    def _record(self, place: int, value: object) -> None:
        own = self._own()
        own[place] = value
        self.work[self.step] = own

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key_Return, Qt.Key_Enter):
            self.go_button.click()
        else:
            super().keyPressEvent(event)

    def _typed(self, place: int, text: str) -> None:
        self._record(place, text)
        self._update_button()

    def _show_step(self) -> None:
        step, (guess, found, stage) = self.lesson.steps[self.step], self._own()
        self.title.setText(f"{self.lesson.title}\nStep {self.step + 1} of {len(self.lesson.steps)}")
        do, answer = _revealed(step, stage)
        for part, text, shown in (
            (self.ask, step.ask, step.ask),
            (self.guess, guess, step.ask),
            (self.do, do, do),
            (self.found, found, (step.do or step.answer) and stage >= DOING),
            (self.answer, answer, answer),
        ):
            part.setText(text)
            part.setVisible(bool(shown))
        self.guess.setEnabled(stage == GUESSING)
        self.found.setEnabled(stage == DOING)
        (self.guess if stage == GUESSING else self.found).setFocus()
        drawings = lesson_picture(step.picture if stage >= DOING else "")
        if accuracies := self._accuracies(self.step):
            drawings.append(AccuracyDots(accuracies))
        self.plot.display(*drawings)
        self.back_button.setEnabled(self.step > 0)
        self._update_button()

    def _next_action(self) -> Action:
        stage, is_last = self._own()[2], self.step == len(self.lesson.steps) - 1
        if stage == GUESSING:
            return Action.KEEP_GUESS
        if stage == DOING and self.lesson.steps[self.step].answer:
            return Action.SHOW_ANSWER
        return Action.NEXT_LESSON if is_last else Action.NEXT_STEP

    def _update_button(self) -> None:
        action = self._next_action()
        needs = {Action.KEEP_GUESS: self._own()[0].strip(), Action.NEXT_LESSON: self.lesson.next}
        self.go_button.setText(action.value)
        self.go_button.setEnabled(bool(needs.get(action, True)))

    def go_on(self) -> None:
        action = self._next_action()
        if action is Action.NEXT_LESSON:
            self._open(self.lesson.next)
        elif action is Action.NEXT_STEP:
            self.step += 1
        else:
            self._record(2, self._own()[2] + 1)
        self._show_step()

    def go_back(self) -> None:
        self.step -= 1
        self._show_step()

    def _open(self, name: str) -> None:
        """A teacher's own file is looked for beside this workflow."""
        scheme = scheme_of(self)
        beside = Path(self.workflowEnv().get("basedir") or ".", name)
        try:
            open_workflow(scheme, beside if beside.is_file() else find_lesson(name))
        except InputError as error:
            self.on_exception(error)
        else:
            self.hide()

    def edit(self) -> None:
        hint = "Start lines with Title:, Ask:, Do:, Answer: or Next:. A change clears the answers."
        dialog = QInputDialog(self, windowTitle=self.name)
        dialog.setOption(QInputDialog.UsePlainTextEditForTextInput)
        dialog.setLabelText(hint)
        dialog.setTextValue(self.text)
        dialog.findChild(QPlainTextEdit).setLineWrapMode(QPlainTextEdit.WidgetWidth)
        dialog.resize(640, 480)
        dialog.setAttribute(Qt.WA_DeleteOnClose)
        dialog.textValueSelected.connect(self.set_text)
        dialog.open()

    def set_text(self, text: str) -> None:
        """Text with a mistake is kept too, to be corrected."""
        if text != self.text:
            self.text, self.step, self.work, self.tally = text, 0, [], {}
            self.refresh()

    def write_report(self) -> None:
        self.report_lines([self.lesson.title])
        self.report_facts("", [("Student", self.student)])
        for number, (step, (guess, found, stage)) in enumerate(
            zip(self.lesson.steps, self.work, strict=False), 1
        ):
            if number <= self.step + 1 or guess or found:
                do, answer = _revealed(step, stage)
                seen = ", ".join(f"{score:.0%}" for score in self._accuracies(number - 1))
                facts = [
                    ("Question", step.ask),
                    ("My guess", guess),
                    ("Task", do),
                    ("Accuracies seen", seen),
                    ("I found", found),
                    ("Answer", answer),
                ]
                self.report_facts(f"Step {number}", facts)


def _revealed(step: LessonStep, stage: int) -> tuple[str, str]:
    """The task and the answer, each empty until the student has come so far."""
    return step.do if stage >= DOING else "", step.answer if stage == DONE else ""
