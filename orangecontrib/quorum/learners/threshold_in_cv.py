"""A learner that turns risks into a decision, by a threshold that it sets in inner folds."""

import math
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ..core.arrays import Array
from ..core.messages import InputError, counted, naming_failure, warn_about
from ..core.progress import Progress, part_progress, silent
from ..data.requirements import check_can_learn, check_has_class, needs_classes, target_problem
from ..data.target import Classes, Target
from ..predictions.model import VotingModel
from ..predictions.threshold import Threshold, deciding_risks
from ..predictions.votes import Votes, pooled_votes
from ..preprocess.recipes import Steps
from ..scores.conformal import lower_bound, samples_needed
from ..scores.cutoffs import cheapest_threshold
from ..splitting.choices import ColumnChoice, SplitsRows, with_inner_learners
from ..splitting.planned import PlannedData, plan_for_learning
from ..splitting.units import count_units
from .inner_folds import INNER_FOLDS, predicted_by_inner_folds
from .preprocess_in_cv import PreprocessInCV

_WHO, _NO_NUMBERS = "A threshold", "A number has no risk to set a threshold on."
# With fewer cases, the share that a threshold catches is uncertain by over ten points either way.
FEWEST_CASES = 35
# With so many cases for each column, a model on half the rows is like one on all. By judgement.
CASES_PER_COLUMN_FOR_HALVES = 15


@dataclass(frozen=True)
class InnerVotes:
    """On rows that their model did not train on, with each row's class, unit and fold.

    `by_fold` holds the same votes, each fold's with the error target that its model had set.
    """

    votes: Votes
    classes: Classes
    units: Array
    folds: Array
    by_fold: dict[int, Votes] = field(default_factory=dict)

    def __getitem__(self, rows: Array) -> "InnerVotes":
        return InnerVotes(self.votes[rows], self.classes[rows], self.units[rows], self.folds[rows])


class ThresholdInCV(SplitsRows, Learner):
    """Calls one class from a threshold on its probability, and leaves the probabilities alone.

    The threshold is set on inner held-out rows, so whoever cross-validates this learner tests it
    too. Around a committee each member votes at the threshold. Give at most one of `cost`,
    `sensitivity` and `risk`. With none, the cases together weigh as much as all other samples.

    Parameters
    ----------
    learner : Orange.base.Learner
        Any classifier.
    positive : str, optional
        The class to catch. By default, the rarest.
    cost : float, optional
        How many false alarms one missed case is worth.
    sensitivity : float, optional
        The share of new cases to catch, on average, such as 0.9.
    risk : float, optional
        The threshold itself, such as 0.05.
    folds : int, optional
        The number of inner folds. By default 5, or 2 for a cost where cases are plentiful.
    seed : int, default=0
        Deals them.
    groups : str, bool or None, default=None
        As in `cross_validate`. Inside that function, the plan of the outer folds holds as well.
    order : str, bool or None, default=None
        As in `cross_validate`.
    copies : bool or None, default=None
        As in `cross_validate`.

    Examples
    --------
    >>> from Orange.classification import LogisticRegressionLearner
    >>> from orangecontrib.quorum import ThresholdInCV, load_dataset
    >>> learner = ThresholdInCV(LogisticRegressionLearner(), sensitivity=0.9)
    >>> learner(load_dataset("flchain-development")).threshold.risk < 0.05
    True
    """

    __returns__ = VotingModel
    name = "Threshold in CV"
    supports_weights = True

    def __init__(
        self,
        learner: Learner,
        positive: str | None = None,
        cost: float | None = None,
        sensitivity: float | None = None,
        *,
        risk: float | None = None,
        folds: int | None = None,
        seed: int = 0,
        groups: ColumnChoice = None,
        order: ColumnChoice = None,
        copies: bool | None = None,
    ) -> None:
        super().__init__()
        if [cost, sensitivity, risk].count(None) < 2:
            raise InputError("Give just one of cost, sensitivity and risk.")
        for name, share in (("sensitivity", sensitivity), ("risk", risk)):
            if share is not None and not 0 < share < 1:
                raise InputError(f"{name} is a share between 0 and 1, such as 0.9, not {share}.")
        if cost is not None and not 0 < cost < math.inf:
            raise InputError(f"cost is a number of false alarms over 0, such as 10, not {cost}.")
        self.learner, self.positive = learner, positive
        self.cost, self.sensitivity, self.risk = cost, sensitivity, risk
        self.folds, self.seed = folds, seed
        self.groups, self.order, self.copies = groups, order, copies

    def with_recipe(self, steps: Steps) -> "ThresholdInCV":
        """A recipe in front would show the inner folds their test rows."""
        inside = copy(self)
        inside.learner = PreprocessInCV(self.learner, steps)
        return inside

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if domain.has_continuous_class:
            return needs_classes(_WHO, domain.class_var.name, _NO_NUMBERS)
        reason: str | None = target_problem(domain) or self.learner.incompatibility_reason(domain)
        return reason

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> VotingModel:
        """Set the threshold, and train the learner on all the rows.

        Parameters
        ----------
        data : Orange.data.Table
            Rows with a categorical target.
        progress_callback : callable, optional
            Called with the share of the work that is done.

        Returns
        -------
        Orange.base.Model
            The learner's, with the threshold in ``threshold.risk``. A committee keeps its votes.
        """
        planned, progress = self.plan(data), progress_callback or silent
        warn_about(planned.open_questions)
        if self.risk is not None:
            threshold = Threshold(planned.classes.positive(self.positive), self.risk)
        else:
            inner = self.inner_votes(planned, part_progress(progress, 0, 0.8))
            threshold = self.threshold(inner, planned.classes.positive(self.positive))
        return self.model(planned, threshold, part_progress(progress, 0.8, 1))

    def plan(self, data: Table) -> PlannedData:
        check_has_class(data, _WHO, _NO_NUMBERS)
        check_can_learn(self.learner, data)
        return plan_for_learning(data, self.split_choices)

    def fold_count(self, planned: PlannedData) -> int:
        classes, columns = planned.classes, planned.table.X.shape[1]
        cases = count_units(planned.plan.units[classes.values == classes.positive(self.positive)])
        plenty = cases >= max(2 * FEWEST_CASES, CASES_PER_COLUMN_FOR_HALVES * columns)
        is_for_a_cost = self.sensitivity is None and self.risk is None
        return self.folds or (2 if is_for_a_cost and plenty and not planned.order else INNER_FOLDS)

    def inner_votes(
        self, planned: PlannedData, progress: Progress, n_jobs: int | None = 1
    ) -> InnerVotes:
        folds = planned.folds(self.fold_count(planned), self.seed)
        with naming_failure("Setting the threshold by inner folds"):
            (predicted,) = predicted_by_inner_folds(
                [self.learner], planned, folds, progress, n_jobs
            )
        parts = [each for each in predicted if isinstance(each, Votes)]
        rows, places = folds.tested_rows, folds.places_among_tested()
        classes, units = planned.classes[rows], planned.evidence.units[rows]
        inner = InnerVotes(pooled_votes(parts, places), classes, units, folds.tested_in[rows])
        by_fold = {
            fold: part[np.flatnonzero(classes.trainable[own])]
            for fold, (part, own) in enumerate(zip(parts, places, strict=True))
        }
        return replace(inner[np.flatnonzero(classes.trainable)], by_fold=by_fold)

    def threshold(self, inner: InnerVotes, positive: int) -> Threshold:
        if self.risk is not None:
            return Threshold(positive, self.risk)
        weights, name = inner.classes.weights, inner.classes.names[positive]
        is_case = inner.classes.values == positive
        if not is_case.any():
            raise InputError(
                f"No inner fold tests a sample of '{name}', so no threshold can be set. Type a "
                "risk, or add later samples of that class."
            )
        cases, warnings = count_units(inner.units[is_case]), []
        if cases < FEWEST_CASES:
            warnings.append(
                f"Too few cases: the threshold rests on {counted(cases, 'independent sample')} of "
                f"'{name}', so it may catch a very different share of new cases."
            )
        if self.sensitivity is None:
            cost = self.cost or max(weights[~is_case].sum(), 1) / weights[is_case].sum()
            risk = cheapest_threshold(
                inner.votes.probabilities[:, positive], is_case, weights, cost
            )
            return Threshold(positive, risk, tuple(warnings))
        risks, missed = deciding_risks(inner.votes[is_case], positive), 1 - self.sensitivity
        risk = max(lower_bound(risks, weights[is_case], inner.units[is_case], missed), risks.min())
        if cases < (needed := samples_needed(missed)):
            warnings = [
                f"Too few cases: catching {100 * self.sensitivity:g}% takes at least {needed} "
                f"independent samples of '{name}', and the threshold rests on {cases}. It catches "
                f"all of those, and about {cases / (cases + 1):.0%} of new ones."
            ]
        if risk <= 0:
            warnings.append(
                f"The learner gives too many cases a risk of 0, so every sample is called "
                f"'{name}'. Use more trees or neighbours, or another learner."
            )
        return Threshold(positive, float(risk), tuple(warnings))

    def model(self, planned: PlannedData, threshold: Threshold, progress: Progress) -> VotingModel:
        model = PreprocessInCV(self.learner)(planned.marked, progress)
        model.name, model.threshold = self.name, threshold
        return model


def with_class_named(learner: Learner, target: Target) -> Learner:
    """With every threshold inside it told its class, as the rarest may be another in each fold."""
    has_threshold = any(isinstance(each, ThresholdInCV) for each in with_inner_learners([learner]))
    if not (has_threshold and isinstance(target, Classes)):
        return learner
    named = copy(learner)
    if isinstance(named, ThresholdInCV):
        named.positive = target.names[target.positive(named.positive)]
    elif "learners" in vars(named):
        named.learners = [with_class_named(each, target) for each in named.learners]
    elif "learner" in vars(named):
        named.learner = with_class_named(named.learner, target)
    return named
