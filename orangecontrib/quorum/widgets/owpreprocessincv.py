"""Preprocess in CV: a learner that fits its recipe on its own training rows."""

from AnyQt.QtWidgets import QListWidget
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.preprocess import Preprocess, PreprocessorList
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, MultiInput, Output

from ..data.target import Numbers
from ..learners.preprocess_in_cv import PreprocessInCV
from ..predictions.model import VotingModel
from ..preprocess.balance import BALANCING_METHODS, BalanceClasses
from ..preprocess.recipes import describe_recipe, recipe_in_full, steps_of
from ..preprocess.samples import NORMALISING_METHODS, NormalizeSamples
from ..reports.pipeline import describe_learner
from ..studies.remarks import model_remarks
from .base import ComputingWidget
from .controls import Form, shift_acceptance
from .views.notes import wrapped_label

BALANCING, NORMALISING = -1, -2
BALANCING_TIP = "It moves the calls, and leaves the probabilities true. Try Threshold in CV first."
EXPLANATION = (
    "Each step is fitted on training rows only, in every fold. The learner's own preprocessing "
    "follows."
)


class OWPreprocessInCV(ComputingWidget):
    name = "Preprocess in CV"
    description = "Put preprocessing inside a learner, so that it cannot see the test rows."
    icon = "icons/preprocess-in-cv.svg"
    priority = 70
    keywords = "pipeline, leakage, oversample, undersample, balance, cross-validation"
    want_main_area = False
    preferred_size = (420, 380)

    class Inputs:
        learner = Input("Learner", Learner, default=True)
        preprocessors = MultiInput("Preprocessor", Preprocess, default=True)
        data = Input("Data", Table)

    class Outputs:
        learner = Output("Learner", Learner, default=True, dynamic=False)
        model = Output("Model", Model, default=True, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)

    learner_name = Setting("", schema_only=True)
    normalising = Setting("", schema_only=True)
    balancing = Setting("")
    accepts_shift = Setting(False, schema_only=True)
    # The places of the links, and BALANCING, in the order in which they are applied.
    order = Setting([BALANCING], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.learner: Learner | None = None
        self.preprocessors: list[Preprocess | None] = []
        # Each cut link's place among the links and in the order, and its steps, for Undo.
        self._cut: list[tuple[int, int, str]] = []
        form = Form(self, True, self.settings_changed)
        form.text("Name", "learner_name")
        tip = "For expression data. It comes first, and uses each sample's own values alone."
        form.choice("Normalise samples", "normalising", {"": "No", **NORMALISING_METHODS}, tip)
        form.choice("Balance classes", "balancing", {"": "No", **BALANCING_METHODS}, BALANCING_TIP)
        self.shift_box = shift_acceptance(form)
        box = gui.vBox(self.controlArea, "Steps, in order")
        self.step_list = QListWidget(wordWrap=True, minimumHeight=90)
        box.layout().addWidget(self.step_list)
        row = gui.hBox(box)
        gui.button(row, self, "Move Up", callback=lambda: self.move_step(-1), autoDefault=False)
        gui.button(row, self, "Move Down", callback=lambda: self.move_step(1), autoDefault=False)
        box.layout().addWidget(wrapped_label(EXPLANATION))
        self.controlArea.layout().addWidget(self.notes_view)
        self.commit.now()

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.preprocessors
    def set_preprocessor(self, index: int, preprocessor: Preprocess | None) -> None:
        self.preprocessors[index] = preprocessor

    @Inputs.preprocessors.insert
    def insert_preprocessor(self, index: int, preprocessor: Preprocess | None) -> None:
        if index < len(self.preprocessors):
            self.order = [place + (place >= index) for place in self.order]
        self.preprocessors.insert(index, preprocessor)
        if index not in self.order:  # in a workflow being opened, it already has its place
            place = self._place_for(index, preprocessor)
            self.order = [*self.order[:place], index, *self.order[place:]]

    def _place_for(self, index: int, preprocessor: Preprocess | None) -> int:
        """A link that was just cut goes back to its place. A new one goes before balancing."""
        if self._cut:
            cut_index, place, steps = self._cut[-1]
            if cut_index == index and describe_recipe(preprocessor) in ("", steps):
                self._cut.pop()
                return place
        return len(self.order) - int(self.order[-1] == BALANCING)

    @Inputs.preprocessors.remove
    def remove_preprocessor(self, index: int) -> None:
        steps = describe_recipe(self.preprocessors.pop(index))
        self._cut.append((index, self.order.index(index), steps))
        self.order = [place - (place > index) for place in self.order if place != index]

    def _steps(self) -> dict[int, Preprocess]:
        steps = dict(enumerate(self.preprocessors))
        steps[BALANCING] = BalanceClasses(self.balancing) if self.balancing else None
        steps[NORMALISING] = NormalizeSamples(self.normalising) if self.normalising else None
        order = NORMALISING, *self.order
        return {place: steps[place] for place in order if steps.get(place) is not None}

    def move_step(self, by: int) -> None:
        shown, row = list(self._steps()), self.step_list.currentRow()
        if row < 0 or not 0 <= row + by < len(shown):
            return
        if NORMALISING in (shown[row], shown[row + by]):
            return
        swap = {shown[row]: shown[row + by], shown[row + by]: shown[row]}
        self.order = [swap.get(place, place) for place in self.order]
        self.settings_changed()
        self.step_list.setCurrentRow(row + by)

    def settings_changed(self) -> None:
        self._list_steps()
        super().settings_changed()

    def _list_steps(self) -> None:
        self.step_list.clear()
        for number, step in enumerate(self._steps().values(), start=1):
            self.step_list.addItem(f"{number}. {describe_recipe(step) or 'No steps'}")

    def compute(self) -> None:
        self._list_steps()
        self.shift_box.setVisible(self.target_kind is Numbers)
        steps = steps_of(self._steps().values())
        self.Outputs.preprocessor.send(PreprocessorList(steps) if steps else None)
        if self.learner is None:
            return
        learner = PreprocessInCV(self.learner, steps)
        default_name = " + ".join(filter(None, [describe_recipe(steps), self.learner.name]))
        self.controls.learner_name.setPlaceholderText(default_name)
        learner.name = self.learner_name or default_name
        self.Outputs.learner.send(learner)
        if (data := self.data) is not None:
            pipeline = describe_learner(learner, self.target_kind)
            self.run(lambda job: (learner(data, job.progress), pipeline))

    def on_done(self, result: tuple[VotingModel, str]) -> None:
        model, pipeline = result
        model.pipeline = pipeline
        model.accepts_shift = self.accepts_shift and self.target_kind is Numbers
        self.show_findings(model_remarks(model))
        self.Outputs.model.send(model)

    def write_report(self) -> None:
        steps = [
            (f"Step {number}", recipe_in_full(step, self.target_kind))
            for number, step in enumerate(self._steps().values(), 1)
        ]
        learner = None if self.learner is None else describe_learner(self.learner, self.target_kind)
        self.report_facts("", [("Name", self.learner_name), *steps, ("Learner", learner)])
        self.report_lines([EXPLANATION])
