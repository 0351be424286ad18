"""Select Features: a selection recipe, and its result on the given data."""

import re

from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..checks.finding import Finding
from ..core.messages import InputError, counted
from ..data.training import check_target_varies, training_rows
from ..preprocess.ranking import FEATURE_SCORES
from ..preprocess.recipes import recipe_in_full
from ..preprocess.selection import SelectFeatures
from .base import ComputingWidget, Job
from .controls import Form
from .views.listing import FeatureList
from .views.notes import wrapped_label

ADVICE = (
    "To measure a model, connect the Preprocessor output, which selects anew in every fold. "
    "Reduced Data is for looking at, and for a final model."
)


class OWSelectFeatures(ComputingWidget):
    name = "Select Features"
    description = "Keep the columns that tell the target best, as a recipe that cannot leak."
    icon = "icons/select-features.svg"
    priority = 60
    keywords = "genes, rank, anova, correlation, information gain, feature selection"
    preferred_size = (820, 420)

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        preprocessor = Output("Preprocessor", Preprocess, default=True, dynamic=False)
        # Explicit, so that a dragged link never carries the columns that would leak.
        reduced = Output("Reduced Data", Table, explicit=True)
        scores = Output("Scores", Table, explicit=True)

    score = Setting("anova")
    k = Setting(10)
    choose_k = Setting(False)
    candidates = Setting("2, 10, 50")

    def __init__(self) -> None:
        super().__init__()
        self.selector: SelectFeatures | None = None
        Form(self, "Score", self.settings_changed).choice("", "score", FEATURE_SCORES)
        form = Form(self, "Number to keep", self.settings_changed)
        form.spin("Fixed", "k", 1, 1_000_000)
        form.check("Choose by inner cross-validation", "choose_k")
        form.text("Among", "candidates", "Whole numbers, such as 2, 10, 50.")
        gui.rubber(self.controlArea)
        self.listing = FeatureList()
        for part in (wrapped_label(ADVICE), self.notes_view, self.listing):
            self.mainArea.layout().addWidget(part)
        self.commit.now()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def settings_changed(self) -> None:
        self._update_controls()
        super().settings_changed()

    def _update_controls(self) -> None:
        self.controls.k.setEnabled(not self.choose_k)
        self.controls.candidates.setEnabled(self.choose_k)

    def _counts(self) -> list[int]:
        words = re.split(r"[\s,;]+", self.candidates.strip(" ,;"))
        if not all(word.isdecimal() and int(word) > 0 for word in words):
            raise InputError(
                f"'{self.candidates}' is not a list of whole numbers, such as 2, 10, 50."
            )
        return list(map(int, words))

    def clear(self) -> None:
        self.listing.display(None, "")

    def compute(self) -> None:
        self._update_controls()
        self.selector = None
        self.selector = selector = SelectFeatures(
            self._counts() if self.choose_k else self.k, self.score
        )
        self.Outputs.preprocessor.send(selector)
        if (data := self.data) is None:
            return

        def select(job: Job) -> tuple[Table, Table]:
            check_target_varies(training_rows(data).target)
            selection = selector.select(data, job.progress)
            return selection.reduced, selection.scores_table()

        self.run(select)

    def on_done(self, result: tuple[Table, Table]) -> None:
        reduced, scores = result
        kept = len(reduced.domain.attributes)
        self.listing.display(scores[:kept], "Score")
        if self.choose_k or kept < self.k:
            text = f"Kept {kept:,} of {counted(len(scores), 'feature')}."
            self.show_findings([Finding.note("kept", text)])
        self.Outputs.reduced.send(reduced)
        self.Outputs.scores.send(scores)

    def write_report(self) -> None:
        self.report_facts("", [("Recipe", recipe_in_full(self.selector, self.target_kind))])
        self.report_findings()
        if self.listing.rows:
            self.report_rows("Kept features", self.listing.rows)
