"""Committee: members that each leave out a part of the rows, and vote."""

from dataclasses import replace
from typing import Any

from Orange.base import Learner, Model
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output
from orangewidget.utils.signals import LazyValue

from ..committee.choice import NetworkOptions
from ..core.limits import MAX_HIDDEN_UNITS, MAX_MEMBERS, MIN_MEMBERS
from ..core.messages import counted
from ..learners.committee import CommitteeLearner
from ..predictions.decision import DEFAULT_QUORUM, votes_required
from ..predictions.table import with_calls, write_predictions
from ..reports.model_card import card_columns, card_facts, card_limits
from ..reports.pipeline import describe_learner
from ..scores.metrics import METRICS
from ..studies.committee import CommitteeStudy, study_committee
from ..studies.explanation import columns_used
from ..studies.study import Options
from .base import Job
from .column_choice import AUTOMATIC
from .controls import Form
from .splitting import SplittingWidget
from .views.bars import Bar, Bars, error_target_text, reached_text
from .views.drawing import DrawingView, Paragraph, SmallPrint
from .views.fold_figures import other_score_bars
from .views.listing import FeatureList
from .views.notes import wrapped_label
from .views.theme import BLUE, held_out_colour, held_out_label

# The spin boxes show their lowest values as Automatic.
AUTOMATIC_PENALTY = -0.1
COLUMNS_REPORTED = 20
EXPLANATION = (
    "Held-out: each row, by the one member that left it out. These bars count the most probable "
    "class, never Unknown, as Test and Score does. To see refusals, use Cross-Validate."
)


class OWCommittee(SplittingWidget):
    name = "Committee"
    description = "Neural networks that vote, and answer Unknown when they disagree."
    icon = "icons/committee.svg"
    priority = 20
    keywords = "neural network, ensemble, vote, unknown, reject, novelty"
    preferred_size = (940, 660)

    class Inputs:
        data = Input("Data", Table)
        preprocessor = Input("Preprocessor", Preprocess, default=True)
        base_learner = Input("Learner", Learner, default=True)

    class Outputs:
        learner = Output("Learner", Learner, default=True, dynamic=False)
        model = Output("Model", Model, default=True, dynamic=False)
        # Explicit, so that a dragged link never carries the training rows in the model's place.
        predictions = Output("Training Predictions", Table, explicit=True)
        suspects = Output("Suspect Samples", Table, explicit=True)
        columns = Output("Columns Used", Table, explicit=True)

    settings_version = 2
    learner_name = Setting("Committee")
    n_members = Setting(10)
    quorum = Setting(DEFAULT_QUORUM)
    hidden_units = Setting(0)
    max_iter = Setting(NetworkOptions.max_iter)
    tol = Setting(NetworkOptions.tol)
    alpha = Setting(AUTOMATIC_PENALTY)
    replicable = Setting(True)
    refuse_unfamiliar = Setting(False)
    accepted_loss = Setting(5)
    limit_errors = Setting(False)
    max_error = Setting(5)
    per_class = Setting(True, schema_only=True)
    shared_panel = Setting(False)
    show_networks = Setting(False)

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 0) < 2 and settings.get("limit_errors"):
            settings["per_class"] = False  # the target was over all samples

    def __init__(self) -> None:
        super().__init__()
        self.preprocessor: Preprocess | None = None
        self.base_learner: Learner | None = None
        self.result: tuple[CommitteeStudy, Table, Table] | None = None
        self.learner: CommitteeLearner | None = None
        self.required = votes_required(self.quorum, self.n_members)

        general = Form(self, True, self.settings_changed)
        general.text("Name", "learner_name")
        general.check(
            "One panel for all members",
            "shared_panel",
            "With a selector: the model needs just the columns that it keeps.",
        )
        general.check("Replicable training", "replicable")
        vote = Form(self, "Vote", self.settings_changed)
        vote.spin(
            "Members",
            "n_members",
            MIN_MEMBERS,
            MAX_MEMBERS,
            "Each leaves out one part of the rows.",
        )
        vote.spin(
            "Votes required",
            "required",
            1,
            self.n_members,
            "With fewer, the call is Unknown.",
            callback=self._required_changed,
        )
        vote.check(
            "Refuse unfamiliar samples",
            "refuse_unfamiliar",
            "Those unlike the training data are called Unknown.",
        )
        vote.spin(
            "Accepted loss",
            "accepted_loss",
            1,
            50,
            "The share of ordinary samples that this may refuse.",
        ).setSuffix(" %")
        vote.check("Limit wrong calls", "limit_errors", "Calls that are too unsure become Unknown.")
        vote.spin(
            "At most", "max_error", 1, 50, "The share of samples that may be called wrongly."
        ).setSuffix(" % wrong")
        tip = "Otherwise over all samples together, which lets most of a rare class be wrong."
        vote.check("In each class", "per_class", tip)
        gui.checkBox(
            self.controlArea,
            self,
            "show_networks",
            "Show network settings",
            callback=self._update_controls,
        )
        self.network_form = networks = Form(self, "Networks", self.settings_changed)
        networks.spin("Hidden units", "hidden_units", 0, MAX_HIDDEN_UNITS).setSpecialValueText(
            AUTOMATIC
        )
        networks.spin(
            "Iterations", "max_iter", 1, 1_000_000, "The most that a member may take.", step=50
        )
        networks.spin(
            "Stopping tolerance",
            "tol",
            0,
            1,
            "Stop when the loss keeps falling by less than this share.",
            step=0.001,
            decimals=5,
            spinType=float,
        )
        networks.spin(
            "Weight penalty",
            "alpha",
            AUTOMATIC_PENALTY,
            10_000,
            "Higher gives smoother networks that overfit less.",
            step=0.1,
            decimals=4,
            spinType=float,
        ).setSpecialValueText(AUTOMATIC)
        self.add_split_controls()
        gui.rubber(self.controlArea)

        self.figures, self.needs, self.listing = DrawingView(), DrawingView(), FeatureList()
        self.coverage = DrawingView()
        box = gui.vBox(self.mainArea, "Accuracy")
        for part in (self.figures, wrapped_label(EXPLANATION), self.notes_view, self.coverage):
            box.layout().addWidget(part)
        box = gui.vBox(self.mainArea, "Columns used")
        box.layout().addWidget(self.needs)
        box.layout().addWidget(self.listing, 1)
        self._update_controls()
        self.commit.now()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor
        self._update_controls()

    @Inputs.base_learner
    def set_base_learner(self, learner: Learner | None) -> None:
        self.base_learner = learner
        self._update_controls()

    def settings_changed(self) -> None:
        self._update_controls()
        super().settings_changed()

    def _update_controls(self) -> None:
        spin = self.controls.required
        spin.blockSignals(True)
        spin.setMaximum(self.n_members)
        spin.setSuffix(f" of {self.n_members}")
        self.required = votes_required(self.quorum, self.n_members)
        spin.blockSignals(False)
        self.controls.accepted_loss.setEnabled(self.refuse_unfamiliar)
        self.controls.max_error.setEnabled(self.limit_errors)
        self.controls.shared_panel.setEnabled(self.preprocessor is not None)
        self.controls.per_class.setEnabled(self.limit_errors)
        self.network_form.box.setEnabled(self.base_learner is None)
        self.network_form.box.setVisible(self.show_networks)
        # Settings that are folded away must not act unseen.
        usual = 0, NetworkOptions.max_iter, NetworkOptions.tol, AUTOMATIC_PENALTY
        is_changed = (self.hidden_units, self.max_iter, self.tol, self.alpha) != usual
        self.controls.show_networks.setText(
            f"Show network settings{' (changed)' if is_changed else ''}"
        )

    def _required_changed(self) -> None:
        """The members stay as they are; only the calls change."""
        self.quorum = self.required / self.n_members
        if self.learner is not None:
            self.learner = self.learner.changed(quorum=self.quorum)
            self.Outputs.learner.send(self.learner)
        self._send_calls()

    def clear(self) -> None:
        self.result = None
        for view in (self.figures, self.needs, self.coverage):
            view.display()
        self.listing.display(None, "")

    def compute(self) -> None:
        choices = self.split_choices
        self.learner = learner = CommitteeLearner(
            self.n_members,
            self.hidden_units or None,
            self.quorum,
            self.max_iter,
            None if self.alpha < 0 else self.alpha,
            novelty=self.accepted_loss / 100 if self.refuse_unfamiliar else None,
            random_state=0 if self.replicable else None,
            base_learner=self.base_learner,
            preprocessors=self.preprocessor,
            tol=self.tol,
            groups=choices.groups,
            max_error=self.max_error / 100 if self.limit_errors else None,
            shared_panel=self.shared_panel,
            order=choices.order,
            copies=choices.copies,
            per_class=self.per_class,
        )
        learner.name, learner.replies = self.learner_name or self.name, choices.replies
        self.Outputs.learner.send(learner)
        if (data := self.data) is None:
            return

        def train(options: Options, _job: Job) -> tuple[CommitteeStudy, Table, Table]:
            study = study_committee(learner, data, options)
            columns = columns_used(study.model, study.planned.training)
            predictions = replace(study.predictions, pipeline=describe_learner(learner))
            return study, write_predictions(data, predictions), columns

        self.run_study(train)

    def on_done(self, result: tuple[CommitteeStudy, Table, Table]) -> None:
        self.result = study, table, columns = result
        auc = (
            []
            if study.leaks
            else [Paragraph(f"Held-out AUC: {study.auc.text(METRICS['auc'].text)}.")]
        )
        self.figures.display(self._bars(study), *auc, *map(Paragraph, self._target_lines(study)))
        self.coverage.display(SmallPrint(study.checklist.coverage))
        self.needs.display(Paragraph(f"The model needs {counted(len(columns), 'column')}."))
        self.listing.display(columns, "Importance", "{:.1%}", ("Members", "{:.0f}"))
        self.Outputs.columns.send(columns)
        self.show_study(study)
        suspects = study.suspects
        self.Outputs.suspects.send(table[suspects] if len(suspects) else None)
        self._send_calls()

    def _send_calls(self) -> None:
        if self.result is None:
            return
        study, table, _ = self.result
        required = votes_required(self.quorum, study.predictions.votes.members)
        predictions = study.predictions.requiring(required)
        model = study.model.with_quorum(self.quorum)
        model.pipeline, model.performance = describe_learner(self.learner), study.performance
        self.Outputs.model.send(model)
        self.Outputs.predictions.send(
            LazyValue[Table](lambda: with_calls(table, predictions), length=len(table))
        )

    @staticmethod
    def _bars(study: CommitteeStudy) -> Bars:
        return Bars(
            [
                Bar.plain("Training", study.fit, BLUE),
                Bar.plain(
                    held_out_label("Held-out", study.leaks),
                    study.held_out,
                    held_out_colour(study.leaks),
                ),
                *other_score_bars(study),
                Bar.plain("Majority baseline", study.majority),
            ]
        )

    def _target_lines(self, study: CommitteeStudy) -> list[str]:
        if (confusion := study.under_target) is None or self.learner is None:
            return []
        reached = reached_text(confusion, self.learner.safeguards.error_target)
        return [f"With the error target. {error_target_text(confusion)}", reached]

    def scores(self) -> list[tuple[str, str]]:
        return self._bars(self.result[0]).facts() if self.result else []

    def write_report(self) -> None:
        """A model card."""
        if self.learner is None:
            return
        if self.result is None:
            self.report_facts(self.learner.name, [("Pipeline", describe_learner(self.learner))])
            return
        study, _, columns = self.result
        self.report_facts(
            self.learner.name, [*card_facts(self.learner, study), *self.split_facts()]
        )
        self.report_facts("Accuracy of forced calls", self.scores())
        self.report_lines(self._target_lines(study))
        self.report_rows("Most important columns", self.listing.rows[: 1 + COLUMNS_REPORTED])
        rows = card_columns(study.model, columns.get_column("Feature"))
        self.report_rows(
            f"Scale in training, for {len(rows) - 1:,} of {len(columns):,} columns", rows
        )
        self.report_facts("Limits", [("In general", " ".join(card_limits(self.learner)))])
        self.report_findings()
