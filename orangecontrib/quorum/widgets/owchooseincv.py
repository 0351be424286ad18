"""Choose in CV: a learner that picks among others, or among settings, by inner folds."""

from AnyQt.QtWidgets import QComboBox
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, MultiInput, Output

from ..core.limits import MAX_FOLDS
from ..core.messages import counted
from ..data.target import Classes, Numbers
from ..learners.candidates import candidates, parse_values, plain_name, tunable_parameters
from ..learners.choose_in_cv import ChooseInCV
from ..learners.inner_folds import INNER_FOLDS
from ..learners.preprocess_in_cv import FEATURE_COUNT
from ..reports.methods import data_text
from ..reports.pipeline import describe_learner
from ..scores.metrics import Use, metrics_for
from ..studies.choice import ChoiceStudy, study_choice
from .controls import Form, offer, shift_acceptance
from .splitting import SplittingWidget
from .views.listing import FeatureList
from .views.notes import wrapped_label

PARAMETERS = (1, 2, 3)
EXPLANATION = (
    "Inner scores are optimistic, because the winner was picked by them. To measure the choice, "
    "connect the Learner output to Cross-Validate."
)


class OWChooseInCV(SplittingWidget):
    name = "Choose in CV"
    description = "Pick among learners or settings inside the folds, so the pick cannot flatter."
    icon = "icons/choose-in-cv.svg"
    priority = 75
    keywords = "nested cross-validation, grid search, tune, model selection, parameters"
    preferred_size = (940, 600)

    class Inputs:
        learners = MultiInput("Learner", Learner, default=True)
        data = Input("Data", Table)

    class Outputs:
        learner = Output("Learner", Learner, default=True, dynamic=False)
        model = Output("Model", Model, default=True, dynamic=False)

    learner_name = Setting("", schema_only=True)
    score = Setting("auc")
    number_score = Setting("r2")
    accepts_shift = Setting(False, schema_only=True)
    folds = Setting(INNER_FOLDS)
    seed = Setting(0)
    feature_counts = Setting("", schema_only=True)
    parameter_1 = Setting("", schema_only=True)
    parameter_2 = Setting("", schema_only=True)
    parameter_3 = Setting("", schema_only=True)
    values_1 = Setting("", schema_only=True)
    values_2 = Setting("", schema_only=True)
    values_3 = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.learners: list[Learner | None] = []
        self.learner: ChooseInCV | None = None
        self.result: ChoiceStudy | None = None
        form = Form(self, True, self.settings_changed)
        form.text("Name", "learner_name").setPlaceholderText(self.name)
        for label, setting, kind in (
            ("For classes, choose by", "score", Classes),
            ("For a number, by", "number_score", Numbers),
        ):
            scores = metrics_for(Use.CHOOSING, kind)
            form.choice(label, setting, {name: each.label for name, each in scores.items()})
        form.spin("Inner folds", "folds", 2, MAX_FOLDS)
        form.spin("Seed", "seed", 0, 1_000_000)
        self.shift_box = shift_acceptance(form)
        form = Form(self, "Values to try", self.settings_changed)
        tip = "Kept by the learner's own selector, or else by ANOVA or correlation."
        form.text("Number of features", "feature_counts", tip).setPlaceholderText("5, 20, 100")
        self.parameter_choices: list[QComboBox] = []
        for number in PARAMETERS:
            self.parameter_choices.append(form.choice("Parameter", f"parameter_{number}", {}))
            form.text("Values", f"values_{number}")
        self.add_split_controls()
        gui.rubber(self.controlArea)
        self.summary, self.listing = wrapped_label(), FeatureList()
        for part in (self.summary, self.notes_view):
            self.mainArea.layout().addWidget(part)
        self.mainArea.layout().addWidget(self.listing, 1)
        self.commit.now()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.learners
    def set_learner(self, index: int, learner: Learner | None) -> None:
        self.learners[index] = learner

    @Inputs.learners.insert
    def insert_learner(self, index: int, learner: Learner | None) -> None:
        self.learners.insert(index, learner)

    @Inputs.learners.remove
    def remove_learner(self, index: int) -> None:
        del self.learners[index]

    def clear(self) -> None:
        self.learner = self.result = None
        self.summary.setText("Connect several learners, or one and give values to try.")
        self.listing.display(None, "")

    def _lists(self, learners: list[Learner]) -> dict[str, list[object]]:
        names = {name: plain_name(name) for one in learners for name in tunable_parameters(one)}
        lists = {FEATURE_COUNT: parse_values(self.feature_counts)}
        for number, combo in zip(PARAMETERS, self.parameter_choices, strict=True):
            name, values = getattr(self, f"parameter_{number}"), f"values_{number}"
            offer(combo, {"": "None", **({name: name} if name else {}), **names}, name)
            getattr(self.controls, values).setEnabled(bool(name))
            if name:
                lists[name] = [*lists.get(name, ()), *parse_values(getattr(self, values))]
        return {name: values for name, values in lists.items() if values}

    def compute(self) -> None:
        learners = [learner for learner in self.learners if learner is not None]
        self.shift_box.setVisible(self.target_kind is Numbers)
        lists = self._lists(learners)
        if not learners:
            return
        split = self.split_choices
        self.learner = learner = ChooseInCV(
            candidates(learners, lists),
            (self.score, self.number_score),
            folds=self.folds,
            seed=self.seed,
            groups=split.groups,
            order=split.order,
            copies=split.copies,
        )
        learner.name, learner.replies = self.learner_name or self.name, split.replies
        if lists:
            tried = (f"{plain_name(name)} in {values}" for name, values in lists.items())
            # Candidates, and not the linked learners, as a list of sizes can add a selector.
            firsts = {name: values[:1] for name, values in lists.items()}
            learner.examples = candidates(learners, firsts)
            learner.likewise = f"likewise with {' and '.join(tried)}"
        self.summary.setText(f"{counted(len(learner.learners), 'candidate')}.")
        self.listing.show_rows([["Candidate"], *([each.name] for each in learner.learners)])
        self.Outputs.learner.send(learner)
        if (data := self.data) is not None:
            self.run_study(lambda options, _job: study_choice(learner, data, options))

    def on_done(self, result: ChoiceStudy) -> None:
        assert self.learner is not None
        self.result, choice, metric = result, result.choice, result.choice.metric
        names = [each.name for each in self.learner.learners]
        order = (-metric.sign * choice.scores).argsort(kind="stable")
        header = ["Candidate", f"Inner {metric.name}, {'leaked' if result.leaks else 'optimistic'}"]
        self.listing.show_rows(
            [header, *([names[at], metric.text(float(choice.scores[at]))] for at in order)]
        )
        self.summary.setText(f"Picked: {names[choice.best]}. {EXPLANATION}")
        self.show_study(result)
        pipeline = describe_learner(self.learner, self.target_kind)
        choice.model.pipeline = f"{pipeline}; it picked {names[choice.best]}"
        choice.model.performance = result.performance
        choice.model.accepts_shift = self.accepts_shift and self.target_kind is Numbers
        self.Outputs.model.send(choice.model)

    def scores(self) -> list[tuple[str, str]]:
        return [("Picked", self.result.choice.model.choice)] if self.result else []

    def write_report(self) -> None:
        if self.learner is None:
            return
        data = data_text(self.result.planned) if self.result else ""
        facts = [
            ("Learner", describe_learner(self.learner, self.target_kind)),
            ("Data", data),
            *self.split_facts(),
        ]
        self.report_facts("", [*facts, *self.scores()])
        if self.result:
            self.report_rows("Candidates", self.listing.rows)
            self.report_lines([EXPLANATION])
        self.report_findings()
