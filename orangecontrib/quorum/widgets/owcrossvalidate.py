"""Cross-Validate: held-out predictions of classes or numbers, for one learner or several."""

from dataclasses import dataclass, replace
from functools import partial

from AnyQt.QtWidgets import QApplication, QGraphicsScene, QTabWidget
from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import MultiInput, Output

from ..core.limits import MAX_FOLDS, MAX_REPEATS
from ..data.target import Classes
from ..predictions.results import as_results
from ..predictions.table import write_predictions
from ..reports.methods import methods_text, split_text
from ..reports.pipeline import describe_learner
from ..scores.metrics import METRICS, Use
from ..studies.compare import Standings, compare, verdict_on
from ..studies.stability import BY_CHANCE, STABILITY
from ..studies.validate import ClassifierResult, LearnerResult, Validation, validate
from .column_choice import AUTOMATIC
from .controls import Form, offer, scrolling_page
from .evaluator import EvaluatorWidget
from .views.bars import Bars
from .views.drawing import Drawing, DrawingView, Lead, Paragraph, SmallPrint, led, scene_of
from .views.fold_figures import ScoreTable, class_figures, number_figures
from .views.folds import FoldStrip
from .views.listing import FeatureList
from .views.notes import wrapped_label
from .views.scatter import PredictedAndObserved, ScatterChart
from .views.standings import IntervalView, standings_plot

# One deal of folds can favour a learner by luck. Three even that out at a bearable cost.
REPEATS_FOR_COMPARING = 3


@dataclass(frozen=True)
class _Shown:
    """What comes from a finished run without training again."""

    study: Validation
    standings: Standings
    chosen: int
    predictions: Table
    results: Results
    methods: str
    figures: Bars | ScoreTable
    explanation: str
    verdict: list[str]

    @classmethod
    def of(
        cls, study: Validation, score: str, positive: str | None, chosen: int | None
    ) -> "_Shown":
        """With no `score`, `positive` class or `chosen` learner, each is chosen automatically."""
        target = study.planned.target
        standings = compare(study, score or None, positive if positive in _classes(study) else None)
        if chosen is None or chosen >= len(study.learners):
            chosen = standings.best
        each = [
            replace(study.predictions(at), pipeline=describe_learner(learner, type(target)))
            for at, learner in enumerate(study.learners)
        ]
        sent = replace(each[chosen], pipeline=f"{each[chosen].pipeline}; by {split_text(study)}")
        table, results = (
            write_predictions(study.tested, sent),
            as_results(study.tested, each, study.learners),
        )
        own, methods = study.results[chosen], methods_text(study, standings)
        figures: Bars | ScoreTable
        if isinstance(own, ClassifierResult):
            figures, explanation = class_figures(study, own)
        else:
            figures, explanation = number_figures(study, chosen)
        verdict = verdict_on(study, standings, chosen)
        return cls(study, standings, chosen, table, results, methods, figures, explanation, verdict)

    @property
    def learner(self) -> LearnerResult:
        return self.study.results[self.chosen]


class OWCrossValidate(EvaluatorWidget):
    name = "Cross-Validate"
    description = "Measure and compare learners, keeping votes, refusals, groups and copies right."
    icon = "icons/cross-validate.svg"
    priority = 80
    keywords = "cv, folds, leave-one-out, grouped, test and score, compare, methods, regression"
    preferred_size = (980, 580)
    graph_name = "picture"

    class Inputs(EvaluatorWidget.Inputs):
        learner = MultiInput("Learner", Learner, default=True)

    class Outputs:
        predictions = Output("Predictions", Table, default=True)
        # Explicit, so that a link dragged to our matrix carries the chosen learner's Predictions.
        results = Output("Evaluation Results", Results, explicit=True)
        selected = Output("Selected Features", Table)
        scores = Output("Scores", Table)

    folds = Setting(10)
    leave_one_out = Setting(False)
    repeats = Setting(0)
    score = Setting("")
    positive = Setting(None, schema_only=True)
    # None sends on the best learner's predictions.
    chosen_learner = Setting(None, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.result: _Shown | None = None
        form = Form(self, "Folds", self.settings_changed)
        form.spin("Number of folds", "folds", 2, MAX_FOLDS)
        form.check("Leave one out", "leave_one_out", "One row at a time, or one group.")
        tip = f"Automatic: once for one learner, {REPEATS_FOR_COMPARING} times for several."
        form.spin("Repeats", "repeats", 0, MAX_REPEATS, tip).setSpecialValueText(AUTOMATIC)
        form.spin("Seed", "seed", 0, 1_000_000)
        form = Form(self, "Compare", self._rescore)
        self.score_choice = form.choice("Score", "score", self._score_options())
        self.class_choice = form.choice("Class", "positive", {})
        self.learner_choice = form.choice("Send on", "chosen_learner", {}, "Or click a learner.")
        self.add_split_controls()
        gui.rubber(self.controlArea)

        self.plot, self.figures, self.strip = IntervalView(), DrawingView(), DrawingView()
        self.scatter, self.small_print = ScatterChart(), DrawingView()
        self.plot.clicked.connect(self.choose)
        self.listing, self.methods = FeatureList(), wrapped_label()
        copy = gui.button(None, self, "Copy", callback=self.copy_methods, autoDefault=False)
        self.tabs = QTabWidget()
        self.lead, features = DrawingView(), gui.vBox(None)
        for part in (wrapped_label(STABILITY), self.listing):
            features.layout().addWidget(part)
        parts = self.lead, self.notes_view, self.plot, self.figures, self.scatter, self.small_print
        self.tabs.addTab(scrolling_page(*parts), "Scores")
        self.tabs.addTab(scrolling_page(self.strip), "Folds")
        self.features_tab = self.tabs.addTab(features, "Features")
        self.tabs.addTab(scrolling_page(self.methods, copy), "Methods")
        self.mainArea.layout().addWidget(self.tabs)
        self.commit.now()

    @Inputs.learner
    def set_learner(self, index: int, learner: Learner | None) -> None:
        self.learners[index] = learner

    @Inputs.learner.insert
    def insert_learner(self, index: int, learner: Learner | None) -> None:
        self.learners.insert(index, learner)

    @Inputs.learner.remove
    def remove_learner(self, index: int) -> None:
        del self.learners[index]
        self.chosen_learner = None

    def settings_changed(self) -> None:
        self._update_controls()
        super().settings_changed()

    def _score_options(self) -> dict[str, str]:
        return {"": AUTOMATIC, **self.score_labels(Use.COMPARING)}

    def _update_controls(self) -> None:
        offer(self.score_choice, self._score_options(), self.score)
        score = self.score_choice.currentData()
        for control in (self.controls.folds, self.controls.repeats):
            control.setEnabled(not self.leave_one_out)
        self.class_choice.setEnabled(score in METRICS and METRICS[score].about_one_class)
        self.learner_choice.setEnabled(len(self.pipelines) > 1)

    def clear(self) -> None:
        self.result = None
        waiting = not self.pipelines or self.data is None
        self.figures.prompt("Connect data, and one learner or several.", shown=waiting)
        for view in (self.lead, self.plot, self.strip, self.small_print):
            view.display()
        self.scatter.display(None)
        self.scatter.hide()
        self.listing.display(None, "")
        self.methods.clear()

    def compute(self) -> None:
        self._update_controls()
        if (data := self.data) is None or not (learners := self.pipelines):
            return
        repeats = self.repeats or (1 if len(learners) == 1 else REPEATS_FOR_COMPARING)
        present = self._presenter()
        self.run_study(
            lambda options, _job: present(
                validate(learners, data, options, repeats=repeats, in_detail=True)
            ),
            folds=None if self.leave_one_out else self.folds,
            seed=self.seed,
        )

    def _presenter(self) -> partial[_Shown]:
        score = self.score_choice.currentData()
        return partial(_Shown.of, score=score, positive=self.positive, chosen=self.chosen_learner)

    def _rescore(self) -> None:
        if self.result is None:
            self.settings_changed()
            return
        self._update_controls()
        present, study = self._presenter(), self.result.study
        self.run(lambda _job: present(study))

    def choose(self, learner: int) -> None:
        if self.result and learner < len(self.result.study.results):
            self.chosen_learner = learner
            self._rescore()

    def on_done(self, result: _Shown) -> None:
        self.result, study, selected = result, result.study, result.learner.selected
        names, classes = result.standings.names, _classes(study)
        offer(
            self.learner_choice, {None: "The best", **dict(enumerate(names))}, self.chosen_learner
        )
        offer(self.class_choice, {None: "The rarest", **{c: c for c in classes}}, self.positive)
        self.plot.display(*self._comparison(result.chosen if len(names) > 1 else None))
        self.lead.display(*led(result.standings.verdict() or result.verdict))
        self.figures.display(*self._details())
        self.small_print.display(SmallPrint(study.checklist.coverage))
        if not classes:
            name, answers = study.planned.target.name, result.learner.repeats[0]
            self.scatter.display(PredictedAndObserved(name, answers, study.leaks))
            self.scatter.show()
        strip = FoldStrip(study, result.learner)
        self.strip.display(Paragraph(strip.caption), strip)
        self.listing.display(selected, "Share of fits", "{:.0%}", (BY_CHANCE, "{:.0%}"))
        self.tabs.setTabEnabled(self.features_tab, selected is not None)
        self.methods.setText(result.methods)
        self.show_study(study)
        self.Outputs.predictions.send(result.predictions)
        self.Outputs.results.send(result.results)
        self.Outputs.selected.send(selected)
        self.Outputs.scores.send(result.standings.table())

    def _comparison(self, chosen: int | None = None) -> list[Drawing]:
        """Nothing for one model of a number, whose table has every score."""
        assert self.result is not None
        study = self.result.study
        if len(study.results) == 1 and not _classes(study):
            return []
        return [standings_plot(self.result.standings, chosen)]

    def _details(self) -> list[Drawing]:
        assert self.result is not None
        study, name = self.result.study, self.result.learner.name
        details: list[Drawing] = [self.result.figures, Paragraph(self.result.explanation)]
        first = ", in the first repeat" if study.repeats > 1 and _classes(study) else ""
        if len(study.results) == 1:
            return [Paragraph(f"{name}{first}:"), *details] if first else details
        return [Lead(f"\n{name}{first}:"), *map(Paragraph, self.result.verdict), *details]

    @property
    def picture(self) -> QGraphicsScene | None:
        if self.result is None:
            return None
        if self.tabs.currentIndex() == 1:
            return scene_of(self.strip.stack.drawings[1:])
        scatter = [self.scatter.printed()] if self.scatter.content else []
        figures = [self.result.figures] if len(self.result.study.results) == 1 else []
        return scene_of([*self._comparison(), *figures, *scatter])

    def copy_methods(self) -> None:
        QApplication.clipboard().setText(self.methods.text())

    def scores(self) -> list[tuple[str, str]]:
        if self.result is None:
            return []
        standings, scores = self.result.standings, []
        if self._comparison():
            for at, name in enumerate(standings.names):
                scores.append((f"{standings.metric.label} of {name}", standings.score_text(at)))
        if verdict := standings.verdict() or self.result.verdict:
            scores.append(("Verdict", " ".join(verdict)))
        return [*scores, *self.result.figures.facts()]

    def write_report(self) -> None:
        if (result := self.result) is None:
            return
        self.report_inputs(("Split", split_text(result.study)))
        self.report_plot()
        self.report_facts("Scores", [*self.scores(), ("The last are of", result.learner.name)])
        self.report_lines([result.explanation])
        picks = enumerate(result.learner.choices, start=1)
        self.report_facts("", [(f"Fold {fold} picked", pick) for fold, pick in picks])
        self.report_findings()
        self.report_facts("", [("Methods", result.methods)])
        if self.listing.rows:
            self.report_rows("Selected features", self.listing.rows)
            self.report_lines([STABILITY])


def _classes(study: Validation) -> tuple[str, ...]:
    """None for a number."""
    target = study.planned.target
    return target.names if isinstance(target, Classes) else ()
