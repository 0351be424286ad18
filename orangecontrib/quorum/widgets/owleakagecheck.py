"""Leakage Check: what a recipe adds by seeing the test rows, and whether the rest beats chance."""

from functools import partial

from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.limits import MAX_FOLDS, MAX_PERMUTATIONS
from ..evaluation.leakage import Leakage, run_leakage
from ..learning.recipes import describe_recipe
from .charting import ChartingWidget
from .controls import Form
from .views.drawing import Paragraph
from .views.shuffles import ShuffleChart


class OWLeakageCheck(ChartingWidget):
    name = "Leakage Check"
    description = "Run a recipe before the split and inside it, on true and on shuffled labels."
    icon = "icons/leakage-check.svg"
    priority = 90
    keywords = "permutation test, p-value, leak, chance, shuffle"
    prompt = "Connect data, a learner and a preprocessor."
    preferred_size = (940, 580)

    class Inputs(ChartingWidget.Inputs):
        preprocessor = Input("Preprocessor", Preprocess)

    class Outputs:
        scores = Output("Scores", Table)

    permutations = Setting(100)
    folds = Setting(10)
    group_name = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__(ShuffleChart())
        self.preprocessor: Preprocess | None = None
        form = Form(self, "Test", self.settings_changed)
        form.spin(
            "Permutations",
            "permutations",
            1,
            MAX_PERMUTATIONS,
            "19 are enough for p = 0.05.",
            step=10,
        )
        form.spin("Number of folds", "folds", 2, MAX_FOLDS)
        self.group_choice = form.groups()
        form.spin("Seed", "seed", 0, 1_000_000)
        gui.rubber(self.controlArea)
        self.commit.now()

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def compute(self) -> None:
        self.group_choice.offer_groups(self.data, self.group_name)
        if self.data is None or self.learner is None:
            return
        check = partial(
            run_leakage,
            self.learner,
            self.preprocessor,
            self.data,
            self.permutations,
            self.folds,
            self.group_name or None,
            self.seed,
        )
        self.run(lambda job: check(progress=job.progress, show=job.show))

    def on_partial_result(self, result: Leakage) -> None:
        super().on_partial_result(result)
        done = f"{len(result.safe_shuffled):,} of {self.permutations:,} permutations done."
        self.verdict.display(Paragraph(done))

    def on_done(self, result: Leakage) -> None:
        self.show_result(result)
        self.Outputs.scores.send(result.table())

    def scores(self) -> list[tuple[str, str]]:
        return [("Verdict", " ".join(self.result.verdict()))] if self.result else []

    def send_report(self) -> None:
        self.report_result(
            ("Recipe", describe_recipe(self.preprocessor)),
            ("Permutations", self.permutations),
            ("Folds", self.folds),
            ("Grouped by", self.group_name),
        )
