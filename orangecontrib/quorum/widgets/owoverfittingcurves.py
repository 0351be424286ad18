"""Overfitting Curves: training and held-out error as one thing about a learner changes."""

from functools import partial

from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..data.target import Classes
from ..scores.metrics import Use, metrics_for
from ..studies.axes import AXES, axes_for
from ..studies.curves import Curves, overfitting_curves
from .charting import ChartingWidget
from .controls import Form, offer
from .views.curves import CurvesChart

# From the setting's values to the scores. Workflows store three of them under shorter names.
_STORED_AS = {"error_rate": "error", "log_loss": "loss", "squared_error": "mse"}
MEASURES = {_STORED_AS.get(name, name): name for name in metrics_for(Use.CURVES)}


class OWOverfittingCurves(ChartingWidget):
    name = "Overfitting Curves"
    description = (
        "Watch training and held-out error part, against iterations, size, penalty or data."
    )
    icon = "icons/overfitting-curves.svg"
    priority = 100
    keywords = "learning curve, validation curve, overtraining, loss"
    preferred_size = (940, 560)

    class Outputs:
        curves = Output("Curves", Table)

    axis = Setting("iterations")
    measure = Setting("loss")

    def __init__(self) -> None:
        super().__init__(CurvesChart())
        form = Form(self, "Plot", self.settings_changed)
        self.measure_choice = form.choice("Show", "measure", self._measures())
        tip = "Beside rows and features, it lists the settings that the learner has."
        self.axis_choice = form.choice("Against", "axis", AXES, tip)
        form.spin("Seed", "seed", 0, 1_000_000)
        self.add_split_controls()
        gui.rubber(self.controlArea)
        self.commit.now()

    def _measures(self) -> dict[str, str]:
        return {_STORED_AS.get(n, n): label for n, label in self.score_labels(Use.CURVES).items()}

    def compute(self) -> None:
        offer(self.measure_choice, self._measures(), self.measure)
        axes = axes_for(next(iter(self.learners), None), self.target_kind or Classes)
        offer(self.axis_choice, {axis: AXES[axis] for axis in axes}, self.axis)
        axis = self.axis_choice.currentData()
        self.controls.seed.setEnabled(axis != "iterations")
        if self.data is not None and self.learners:
            score = MEASURES[self.measure_choice.currentData()]
            draw = partial(overfitting_curves, self.pipelines[0], self.data, axis=axis, score=score)
            self.run_study(lambda options, job: draw(options, show=job.show), seed=self.seed)

    def on_done(self, result: Curves) -> None:
        self.show_result(result)
        self.Outputs.curves.send(result.table())

    def scores(self) -> list[tuple[str, str]]:
        return [("Verdict", self.judgement[0])] if self.result else []

    def write_report(self) -> None:
        self.report_result(
            ("Shown", self.measure_choice.currentText()),
            ("Against", self.axis_choice.currentText()),
        )
