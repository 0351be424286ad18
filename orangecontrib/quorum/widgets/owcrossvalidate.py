"""Cross-Validate: held-out predictions with every member's votes."""

from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..core.limits import MAX_FOLDS
from ..evaluation.predictions import write_predictions
from ..evaluation.results import as_results
from ..evaluation.validation import Validation, run_validation
from .base import Job
from .controls import Form
from .evaluator import EvaluatorWidget
from .views.bars import Bar, Bars
from .views.drawing import DrawingView, Paragraph
from .views.listing import FeatureList
from .views.theme import BLUE, ORANGE

EXPLANATION = "A refusal counts as an error. Training figures pool the training rows of all folds."


class OWCrossValidate(EvaluatorWidget):
    name = "Cross-Validate"
    description = "Cross-validation that keeps votes, refusals, groups and copies right."
    icon = "icons/cross-validate.svg"
    priority = 80
    keywords = "cv, folds, leave-one-out, grouped, test and score"
    preferred_size = (860, 460)

    class Outputs:
        predictions = Output("Predictions", Table, default=True)
        results = Output("Evaluation Results", Results)
        selected = Output("Selected Features", Table)

    folds = Setting(10)
    leave_one_out = Setting(False)
    group_name = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.result: Validation | None = None
        form = Form(self, "Folds", self.settings_changed)
        form.spin("Number of folds", "folds", 2, MAX_FOLDS)
        form.check("Leave one out", "leave_one_out", "One row at a time, or one group.")
        self.group_choice = form.groups()
        form.spin("Seed", "seed", 0, 1_000_000)
        gui.rubber(self.controlArea)
        self.figures, self.listing = DrawingView(), FeatureList()
        box = gui.vBox(self.mainArea, "Scores")
        box.layout().addWidget(self.figures)
        box.layout().addWidget(self.notes_view)
        box.layout().addWidget(self.listing, 1000)
        gui.rubber(box)
        self.commit.now()

    def settings_changed(self) -> None:
        self.controls.folds.setEnabled(not self.leave_one_out)
        super().settings_changed()

    def clear(self) -> None:
        self.result = None
        waiting = self.learner is None or self.data is None
        self.figures.display(*[Paragraph("Connect data and a learner.")] * waiting)
        self.listing.hide()

    def compute(self) -> None:
        data, learner = self.data, self.learner
        self.controls.folds.setEnabled(not self.leave_one_out)
        self.group_choice.offer_groups(data, self.group_name)
        if data is None or learner is None:
            return
        options = None if self.leave_one_out else self.folds, self.group_name or None, self.seed

        def validate(job: Job) -> tuple[Validation, Table, Results]:
            result = run_validation(learner, data, *options, progress=job.progress)
            predictions = result.predictions
            return (
                result,
                write_predictions(data, predictions),
                as_results(data, predictions, learner),
            )

        self.run(validate)

    def on_done(self, result: tuple[Validation, Table, Results]) -> None:
        self.result, table, results = result
        self.figures.display(_bars(self.result), Paragraph(EXPLANATION))
        self.listing.display(self.result.selected, "Share of fits", "{:.0%}")
        self.listing.setVisible(self.result.selected is not None)
        self.show_notes(self.result.notes)
        self.Outputs.predictions.send(table)
        self.Outputs.results.send(results)
        self.Outputs.selected.send(self.result.selected)

    def scores(self) -> list[tuple[str, str]]:
        return _bars(self.result).facts() if self.result else []

    def send_report(self) -> None:
        if self.result is None:
            return
        self.report_inputs(
            ("Folds", "leave one out" if self.leave_one_out else self.folds),
            ("Grouped by", self.group_name),
        )
        self.report_facts("Scores", self.scores())
        self.report_lines([EXPLANATION])
        self.report_notes()
        if self.listing.rows:
            self.report_rows("Selected features", self.listing.rows)


def _bars(result: Validation) -> Bars:
    assert result.training is not None
    return Bars(
        [
            Bar.plain("Training accuracy", result.training.correct, BLUE),
            Bar.plain("Held-out accuracy", result.held_out.correct, ORANGE),
            Bar.plain("Majority baseline", result.held_out.majority),
            Bar.plain("Training coverage", result.training.called, BLUE),
            Bar.plain("Held-out coverage", result.held_out.called, ORANGE),
            *[Bar.plain("Held-out, forced calls", result.forced, ORANGE)]
            * bool(result.held_out.refused.part),
        ]
    )
