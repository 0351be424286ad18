"""What the widgets that measure a learner on data share."""

from Orange.base import Learner
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input

from .splitting import SplittingWidget


class EvaluatorWidget(SplittingWidget, openclass=True):  # type: ignore[call-arg]
    class Inputs:
        data = Input("Data", Table)
        learner = Input("Learner", Learner)

    seed = Setting(0)

    def __init__(self) -> None:
        super().__init__()
        self.learner: Learner | None = None

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner

    def report_inputs(self, *facts: tuple[str, object]) -> None:
        if self.data is not None and self.learner is not None:
            size = f"{len(self.data):,} rows × {len(self.data.domain.attributes):,} features"
            inputs = [("Data", f"{self.data.name}, {size}"), ("Learner", self.learner.name)]
            self.report_facts(
                "Settings", [*inputs, *facts, *self.split_facts(), ("Seed", self.seed)]
            )
