"""Leakage Check: what a recipe adds by seeing the test rows, and whether the rest beats chance."""

from functools import partial

from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..core.limits import MAX_FOLDS, MAX_PERMUTATIONS
from ..scores.metrics import Use
from ..studies.leakage import Leakage, measure_leakage
from .charting import ChartingWidget
from .controls import Form, offer
from .views.drawing import Paragraph
from .views.shuffles import ShuffleChart


class OWLeakageCheck(ChartingWidget):
    name = "Leakage Check"
    description = (
        "Run a recipe before the split and inside the folds, on true and on shuffled labels."
    )
    icon = "icons/leakage-check.svg"
    priority = 90
    keywords = "permutation test, p-value, leak, chance, shuffle"
    prompt = "Connect data, a learner and a preprocessor."
    preferred_size = (980, 620)

    class Outputs:
        scores = Output("Scores", Table)

    permutations = Setting(100)
    folds = Setting(10)
    score = Setting("auc")

    def __init__(self) -> None:
        super().__init__(ShuffleChart())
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
        tip = "AUC and balanced accuracy also work when a class is rare."
        self.score_choice = form.choice(
            "Score", "score", self.score_labels(Use.TESTING_CHANCE), tip
        )
        form.spin("Seed", "seed", 0, 1_000_000)
        self.add_split_controls()
        gui.rubber(self.controlArea)
        self.commit.now()

    def compute(self) -> None:
        offer(self.score_choice, self.score_labels(Use.TESTING_CHANCE), self.score)
        if self.data is None or not self.learners:
            return
        check = partial(
            measure_leakage,
            self.learners[0],
            self.preprocessor,
            self.data,
            permutations=self.permutations,
            score=self.score_choice.currentData(),
        )
        self.run_study(
            lambda options, job: check(options, show=job.show), folds=self.folds, seed=self.seed
        )

    def on_partial_result(self, result: Leakage) -> None:
        super().on_partial_result(result)
        done = f"{len(result.safe_shuffled):,} of {self.permutations:,} permutations done."
        self.verdict.display(Paragraph(done))

    def on_done(self, result: Leakage) -> None:
        self.show_result(result)
        self.Outputs.scores.send(result.table())

    def scores(self) -> list[tuple[str, str]]:
        if not isinstance(self.result, Leakage):
            return []
        return [("Verdict", " ".join(self.result.verdict()))]

    def write_report(self) -> None:
        self.report_result(
            ("Permutations", self.permutations),
            ("Folds", self.folds),
            ("Score", self.score_choice.currentText()),
        )
