"""Cross-Validate: held-out predictions with every member's votes."""

from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..core.limits import MAX_FOLDS
from ..diagnostics.studies import Study, study_validation
from ..evaluation.validation import Validation
from ..predictions.results import as_results
from ..predictions.table import write_predictions
from .base import Job
from .controls import Form
from .evaluator import EvaluatorWidget
from .splitting import rival_bars
from .views.bars import Bar, Bars, error_target_text, interval_text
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
    preferred_size = (940, 500)

    class Outputs:
        predictions = Output("Predictions", Table, default=True)
        results = Output("Evaluation Results", Results)
        selected = Output("Selected Features", Table)

    folds = Setting(10)
    leave_one_out = Setting(False)

    def __init__(self) -> None:
        super().__init__()
        self.result: Study[Validation] | None = None
        form = Form(self, "Folds", self.settings_changed)
        form.spin("Number of folds", "folds", 2, MAX_FOLDS)
        form.check("Leave one out", "leave_one_out", "One row at a time, or one group.")
        form.spin("Seed", "seed", 0, 1_000_000)
        self.add_split_controls()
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
        data, learner = self.data, self.pipeline
        self.controls.folds.setEnabled(not self.leave_one_out)
        if data is None or learner is None:
            return
        options = self.split_choices, None if self.leave_one_out else self.folds, self.seed

        def validate(job: Job) -> tuple[Study[Validation], Table, Results]:
            study = study_validation(learner, data, *options, progress=job.progress)
            tested, predictions = study.result.tested, study.result.predictions
            table = write_predictions(tested, predictions)
            return study, table, as_results(tested, predictions, learner)

        self.run(validate)

    def on_done(self, result: tuple[Study[Validation], Table, Results]) -> None:
        self.result, table, results = result
        selected = self.result.result.selected
        self.figures.display(_bars(self.result), Paragraph(_explanation(self.result)))
        self.listing.display(selected, "Share of fits", "{:.0%}")
        self.listing.setVisible(selected is not None)
        self.show_plan(self.result.planned)
        self.show_notes(self.result.notes)
        self.Outputs.predictions.send(table)
        self.Outputs.results.send(results)
        self.Outputs.selected.send(selected)

    def scores(self) -> list[tuple[str, str]]:
        return _bars(self.result).facts() if self.result else []

    def send_report(self) -> None:
        if self.result is None:
            return
        self.report_inputs(("Folds", "leave one out" if self.leave_one_out else self.folds))
        self.report_facts("Scores", self.scores())
        self.report_lines([_explanation(self.result)])
        self.report_notes()
        if self.listing.rows:
            self.report_rows("Selected features", self.listing.rows)


def _bars(study: Study[Validation]) -> Bars:
    result = study.result
    assert result.training is not None
    label = "Held-out accuracy, leaked" if study.leaks else "Held-out accuracy"
    return Bars(
        [
            Bar.plain("Training accuracy", result.training.correct, BLUE),
            Bar.plain(label, result.held_out.correct, ORANGE),
            *rival_bars(study.rivals),
            Bar.plain("Majority baseline", result.held_out.majority),
            Bar.plain("Training coverage", result.training.called, BLUE),
            Bar.plain("Held-out coverage", result.held_out.called, ORANGE),
            *[Bar.plain("Held-out, forced calls", result.forced, ORANGE)]
            * bool(result.held_out.refused.part),
        ]
    )


def _explanation(study: Study[Validation]) -> str:
    if study.leaks:
        return EXPLANATION
    held_out = study.result.held_out
    refusals = f"\n{error_target_text(held_out)}" if held_out.refused.part else ""
    return f"Held-out accuracy, 95% interval: {interval_text(held_out)}. {EXPLANATION}{refusals}"
