"""Decision Map: where a model calls each class, and where it answers Unknown."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from AnyQt.QtCore import Qt, QTimer
from AnyQt.QtWidgets import QGraphicsScene, QSlider
from Orange.base import Learner
from Orange.data import Table, Variable
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME
from Orange.widgets.widget import Input, Output

from ..core.arrays import Array
from ..data.tables import fingerprint
from ..reports.methods import data_text
from ..reports.pipeline import describe_learner
from ..studies.decision_map import (
    MEMBERS,
    MOST_ROWS_DRAWN,
    STOPS,
    Frame,
    Plane,
    TrainingHistory,
    map_committee,
    map_plane,
    usual_axes,
)
from ..studies.study import Options
from .base import Job
from .controls import Form
from .splitting import SplittingWidget
from .viewer import send_rows
from .views.bars import Bars, error_bar
from .views.drawing import DrawingView, scene_of
from .views.plane import PlanePlot, PlaneView
from .views.theme import held_out_label
from .views.training_errors import TrainingErrors

HIDDEN_UNITS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
PENALTIES = (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
ROWS = (10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1_000, MOST_ROWS_DRAWN)
PLAY_MILLISECONDS = 150


class OWDecisionMap(SplittingWidget):
    name = "Decision Map"
    description = "See the boundary that a model draws between classes, and watch it overfit."
    icon = "icons/decision-map.svg"
    priority = 55
    keywords = "decision boundary, playground, overfitting, regions, moons"
    preferred_size = (940, 680)
    graph_name = "picture"

    class Inputs:
        data = Input("Data", Table)
        learner = Input("Learner", Learner, default=True)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)

    across = Setting(None, schema_only=True)
    up = Setting(None, schema_only=True)
    hidden_units = Setting(8)
    penalty = Setting(0.1)
    rows = Setting(MOST_ROWS_DRAWN)
    required = Setting(7)
    boundaries = Setting(False)
    unfamiliar = Setting(True)
    seed = Setting(0, schema_only=True)
    selection = Setting([], schema_only=True)
    selection_key = Setting(0, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.learner: Learner | None = None
        self.plane: Plane | None = None
        self.history: TrainingHistory | None = None
        self.frame: Frame | None = None
        form = Form(self, True, self.settings_changed)
        self.axis_choices = [form.column("Across", "across"), form.column("Up", "up")]
        form = Form(self, "Model", self.retrain)
        self.sliders = {
            "hidden_units": form.slider("Hidden units", "hidden_units", HIDDEN_UNITS),
            "penalty": form.slider("Weight penalty", "penalty", PENALTIES),
            "rows": form.slider("Training rows", "rows", ROWS, "up to {:,}"),
            "required": form.slider(
                "Votes required",
                "required",
                range(1, MEMBERS + 1),
                f"{{}} of {MEMBERS}",
                self._redraw,
            ),
        }
        form.check("Refuse unfamiliar samples", "unfamiliar")
        form.add(
            "",
            gui.checkBox(None, self, "boundaries", "Each member's boundary", callback=self._redraw),
        )
        box = gui.hBox(self.controlArea, "Training")
        button = partial(gui.button, box, self, autoDefault=False)
        self.play_button = button("Play", callback=self.play_or_pause)
        self.step_button = button("Step", callback=self.step)
        button(
            "Resample", callback=self.resample, tooltip="Other training rows and starting weights."
        )
        self._player = QTimer(self, interval=PLAY_MILLISECONDS, timeout=self.step)
        self.add_split_controls()
        gui.rubber(self.controlArea)
        self.figures, self.view = DrawingView(), PlaneView()
        self.view.selection_changed.connect(self._selection_changed)
        for part in (self.notes_view, self.figures):
            self.mainArea.layout().addWidget(part)
        self.mainArea.layout().addWidget(self.view, 1)
        self.curves = DrawingView()
        self.position = QSlider(Qt.Horizontal, maximum=len(STOPS) - 1, pageStep=3)
        self.position.setToolTip("Drag to go back and forth through the training.")
        self.position.valueChanged.connect(self._go_to)
        for part in (self.curves, self.position):
            self.mainArea.layout().addWidget(part)
        self.commit.now()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner

    def clear(self) -> None:
        self.history = self.frame = None
        self._set_playing(False)
        self.view.display(None)
        self.curves.display()
        self.figures.prompt("Connect data with a class.", shown=self.data is None)

    def compute(self) -> None:
        self.plane = None
        for name in ("hidden_units", "penalty", "required"):
            self.sliders[name].setEnabled(self.learner is None)
        self.controls.unfamiliar.setEnabled(self.learner is None)
        self._show_axes(usual_axes(self._features, (self.across, self.up)))
        self.retrain()

    @property
    def _features(self) -> Sequence[Variable]:
        return self.data.domain.attributes if self.data is not None else ()

    def _show_axes(self, columns: Sequence[Variable | None]) -> None:
        for combo, column in zip(self.axis_choices, columns, strict=True):
            combo.offer(self._features, None, column)

    def _learner(self) -> Learner:
        own = map_committee(self.hidden_units, self.penalty, self.unfamiliar, self.seed)
        return own if self.learner is None else self.learner

    def retrain(self) -> None:
        """The map stays until the next one is ready."""
        if (data := self.data) is None:
            return
        self._set_playing(False)
        self.Error.clear()
        offered = {column.name for column in self._features}
        names = [name if name in offered else None for name in (self.across, self.up)]
        known, rows, learner = self.plane, self.rows, self._learner()

        def train(options: Options, job: Job) -> tuple[TrainingHistory, Frame]:
            history = TrainingHistory(known or map_plane(data, options, names), rows, learner)
            return history, history.train(job.progress, job.show)

        self.run_study(train, seed=self.seed)

    def on_partial_result(self, result: Frame) -> None:
        """The curves of the last training stay until this one is done."""
        self.frame, self.history = result, None
        self._redraw()

    def on_done(self, result: tuple[TrainingHistory, Frame]) -> None:
        is_new = self.plane is None
        self.history, self.frame = result
        self.plane = self.frame.plane
        self.show_study(self.plane)
        if is_new:
            self._show_axes(self.plane.table.domain.attributes)
            if (key := fingerprint(self.plane.planned.samples)) != self.selection_key:
                self.selection, self.selection_key = [], key
            self._send()
        self._set_playing(False)
        self._redraw()

    def _shown(self) -> Frame | None:
        return (
            self.frame.requiring(self.required)
            if self.frame and self.learner is None
            else self.frame
        )

    def _redraw(self) -> None:
        if (frame := self._shown()) is None:
            return
        self.view.display(
            PlanePlot(frame, self.boundaries, np.isin(frame.drawn_rows, self.selection))
        )
        self.figures.display(self._bars(frame))
        if self.history and frame.iteration:
            self._show_position(STOPS.index(frame.iteration), self.history)
        elif not frame.iteration:
            self.curves.display()

    def _show_position(self, place: int, history: TrainingHistory) -> None:
        self.position.blockSignals(True)
        self.position.setValue(place)
        self.position.blockSignals(False)
        if history.errors is not None:
            errors = history.errors[:, self.required]
            self.curves.display(TrainingErrors(errors, place, history.plane.leaks))

    def _bars(self, frame: Frame) -> Bars:
        training, held_out = frame.confusions()
        label = held_out_label("Held-out error", frame.plane.leaks)
        return Bars([error_bar("Training error", training), error_bar(label, held_out)])

    def _set_playing(self, playing: bool) -> None:
        if playing:
            self._player.start()
        else:
            self._player.stop()
        self.play_button.setText("Pause" if playing else "Play")
        for control in (self.play_button, self.step_button, self.position):
            control.setEnabled(bool(self.history and self.frame and self.frame.iteration))

    def play_or_pause(self) -> None:
        self._set_playing(not self._player.isActive())

    def step(self) -> None:
        """After the last iteration comes the first."""
        self._go_to((self.position.value() + 1) % len(STOPS))

    def _go_to(self, place: int) -> None:
        if self.history and self.frame and self.frame.iteration:
            self.frame = self.history.frame(STOPS[place])
            self._redraw()
            if place == len(STOPS) - 1:
                self._set_playing(False)

    def resample(self) -> None:
        self.seed, self.plane = self.seed + 1, None
        self.retrain()

    def _selection_changed(self, selected: Array) -> None:
        if self.frame is not None:
            self.selection = np.sort(self.frame.drawn_rows[selected]).tolist()
            self._redraw()
            self._send()

    def _send(self) -> None:
        if self.plane is not None:
            table = self.plane.planned.samples
            send_rows(self, lambda: table, len(table), np.array(self.selection, int))

    @property
    def picture(self) -> QGraphicsScene | None:
        return scene_of([self.view.plot]) if self.view.plot else None

    def scores(self) -> list[tuple[str, str]]:
        return self._bars(frame).facts() if (frame := self._shown()) else []

    def write_report(self) -> None:
        if self.plane is None or self.frame is None:
            return
        learner = self._learner()
        if self.learner is None:
            learner = learner.changed(quorum=self.required / MEMBERS)
        split = (
            f"{self.frame.rows:,} rows train, and {len(self.frame.plane.held_out):,} are held out"
        )
        facts = [
            ("Data", data_text(self.plane.planned)),
            ("Learner", describe_learner(learner, self.target_kind)),
        ]
        self.report_facts("", [*facts, ("Split", split), *self.split_facts(), ("Seed", self.seed)])
        self.report_plot()
        self.report_facts("", [("Iteration", self.frame.iteration), *self.scores()])
        self.report_findings()

    def onDeleteWidget(self) -> None:
        self._player.stop()
        super().onDeleteWidget()
