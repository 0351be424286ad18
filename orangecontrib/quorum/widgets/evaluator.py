"""What the widgets that measure a learner on data share."""

from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input

from ..data.target import Classes
from ..learners.preprocess_in_cv import PreprocessInCV
from ..reports.methods import data_text
from ..reports.pipeline import describe_learner
from ..scores.metrics import Use, metrics_for
from .splitting import SplittingWidget


class EvaluatorWidget(SplittingWidget, openclass=True):  # type: ignore[call-arg]
    class Inputs:
        data = Input("Data", Table)
        preprocessor = Input("Preprocessor", Preprocess, default=True)

    seed = Setting(0)

    def __init__(self) -> None:
        super().__init__()
        self.learners: list[Learner | None] = []
        self.preprocessor: Preprocess | None = None

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    @property
    def pipelines(self) -> list[Learner]:
        """The learners, each with the Preprocessor inside it."""
        learners = [learner for learner in self.learners if learner is not None]
        if self.preprocessor is None:
            return learners
        return [PreprocessInCV(learner, self.preprocessor) for learner in learners]

    def score_labels(self, use: Use) -> dict[str, str]:
        """The scores that suit the data. A setting that does not is kept for other data."""
        return {name: m.label for name, m in metrics_for(use, self.target_kind or Classes).items()}

    def report_inputs(self, *facts: tuple[str, object]) -> None:
        if self.study is not None:
            planned = self.study.planned
            inputs = [
                ("Data", f"{planned.source.name}, {data_text(planned)}"),
                *(
                    (learner.name, describe_learner(learner, self.target_kind))
                    for learner in self.pipelines
                ),
            ]
            self.report_facts(
                "Settings", [*inputs, *facts, *self.split_facts(), ("Seed", self.seed)]
            )
