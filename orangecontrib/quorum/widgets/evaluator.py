"""What the widgets that measure a learner on data share."""

from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input

from ..models.wrapped import PreprocessInCV
from ..preprocess.recipes import describe_recipe
from .splitting import SplittingWidget


class EvaluatorWidget(SplittingWidget, openclass=True):  # type: ignore[call-arg]
    class Inputs:
        data = Input("Data", Table)
        learner = Input("Learner", Learner, default=True)
        preprocessor = Input("Preprocessor", Preprocess, default=True)

    seed = Setting(0)

    def __init__(self) -> None:
        super().__init__()
        self.learner: Learner | None = None
        self.preprocessor: Preprocess | None = None

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    @property
    def pipeline(self) -> Learner | None:
        """The learner, with the Preprocessor inside it."""
        if self.learner is None or self.preprocessor is None:
            return self.learner
        return PreprocessInCV(self.learner, self.preprocessor)

    def report_inputs(self, *facts: tuple[str, object]) -> None:
        if self.data is not None and self.learner is not None:
            size = f"{len(self.data):,} rows × {len(self.data.domain.attributes):,} features"
            inputs = [
                ("Data", f"{self.data.name}, {size}"),
                ("Learner", self.learner.name),
                ("Recipe", describe_recipe(self.preprocessor)),
            ]
            self.report_facts(
                "Settings", [*inputs, *facts, *self.split_facts(), ("Seed", self.seed)]
            )
