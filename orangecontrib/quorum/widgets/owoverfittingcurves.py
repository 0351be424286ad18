"""Overfitting Curves: training and held-out error as one thing about a learner changes."""

from functools import partial

from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..scores.metrics import METRICS, Use, metrics_for
from ..studies.curves import AXES, Curves, axes_for, overfitting_curves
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
        form.choice("Show", "measure", {key: METRICS[name].label for key, name in MEASURES.items()})
        self.axis_choice = form.choice(
            "Against", "axis", AXES, "A Committee of networks has more to offer."
        )
        form.spin("Seed", "seed", 0, 1_000_000)
        self.add_split_controls()
        gui.rubber(self.controlArea)
        self.commit.now()

    def compute(self) -> None:
        axes = axes_for(self.learners[0]) if self.learners else list(AXES)
        offer(self.axis_choice, {axis: AXES[axis] for axis in axes}, self.axis)
        axis = self.axis_choice.currentData()
        self.controls.seed.setEnabled(axis != "iterations")
        if self.data is not None and self.learners:
            score = MEASURES[self.measure]
            draw = partial(overfitting_curves, self.pipelines[0], self.data, axis=axis, score=score)
            self.run_study(lambda options, job: draw(options, show=job.show), seed=self.seed)

    def on_done(self, result: Curves) -> None:
        self.show_result(result)
        self.Outputs.curves.send(result.table())

    def scores(self) -> list[tuple[str, str]]:
        return [("Verdict", self.judgement[0])] if self.result else []

    def write_report(self) -> None:
        self.report_result(
            ("Shown", METRICS[MEASURES[self.measure]].label),
            ("Against", self.axis_choice.currentText()),
        )
