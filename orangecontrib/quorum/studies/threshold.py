"""Threshold in CV on the rows that it is given: what it catches, and at what price."""

from dataclasses import dataclass, replace

import numpy as np
from Orange.data import Table

from ..checks.finding import Finding
from ..core.arrays import Array
from ..core.progress import part_progress
from ..learners.threshold_in_cv import InnerVotes, ThresholdInCV
from ..predictions.model import VotingModel
from ..predictions.threshold import Threshold
from ..scores.confusion import Confusion
from ..scores.cutoffs import Cutoffs
from ..scores.figures import Estimate
from ..scores.intervals import auc_estimate
from ..scores.metrics import METRICS
from ..scores.tally import Answers
from ..splitting.units import Evidence
from .held_out import headline_of
from .remarks import model_remarks
from .study import NO_VERDICT, Options, Study, checked

# Risks whose mean is off by more than this factor are called untrue. By judgement.
FACTOR_OF_UNTRUE_RISKS = 1.5


@dataclass(frozen=True, kw_only=True)
class ThresholdStudy(Study):
    """`trade` counts the inner held-out rows, with the class to catch as 1 and the rest as 0.

    Each fold's rows are called by a threshold that was set on the other folds.
    """

    model: VotingModel
    threshold: Threshold
    trade: Confusion
    cutoffs: Cutoffs
    auc: Estimate
    sensitivity: Estimate
    specificity: Estimate

    @property
    def positive(self) -> str:
        return self.planned.classes.names[self.threshold.positive]

    @property
    def rule(self) -> str:
        return f"calls '{self.positive}' from a risk of {100 * self.threshold.risk:.3g}%"

    @property
    def per_thousand(self) -> list[list[int]]:
        """For the cases and then the rest: those called a case, called otherwise, or refused."""
        counts = self.trade.counts[1::-1][:, [1, 0, 2]]
        exact = 1000 * counts / counts.sum()
        whole = np.floor(exact).astype(int)
        whole.flat[np.argsort(whole - exact, axis=None)[: 1000 - whole.sum()]] += 1
        return list(whole.tolist())

    @property
    def performance(self) -> str:
        if self.leaks:
            return NO_VERDICT
        sensitivity, specificity = (
            each.text(METRICS["sensitivity"].text) for each in (self.sensitivity, self.specificity)
        )
        return (
            f"In inner folds, its sensitivity was {sensitivity}, its specificity {specificity} and "
            f"its AUC {self.auc.text(METRICS['auc'].text)}."
        )


def study_threshold(learner: ThresholdInCV, data: Table, options: Options) -> ThresholdStudy:
    """The learner's own folds, seed and choices of groups and order hold here."""
    planned, progress = learner.plan(data), options.progress
    positive = planned.classes.positive(learner.positive)
    inner = learner.inner_votes(planned, part_progress(progress, 0, 0.8), options.n_jobs)
    threshold = learner.threshold(inner, positive)
    model = learner.model(planned, threshold, part_progress(progress, 0.8, 1))
    answers = replace(
        inner.votes.answers(inner.classes), calls=_fair_calls(learner, inner, threshold)
    )
    answers = answers.about(positive)
    risks, weights = answers.probabilities[:, 1], answers.weights
    evidence = Evidence(weights, inner.units, cross_validated=True)
    as_inner = replace(options.stopped_at(1), folds=learner.fold_count(planned), seed=learner.seed)
    remarks = [*model_remarks(model), *([] if learner.risk is None else _untrue_risks(answers))]
    trade = Confusion.count(("other", "case"), answers.truth, answers.calls, (), evidence)
    return ThresholdStudy(
        **checked(planned, [learner], options, headline_of(learner.learner, as_inner), remarks),
        model=model,
        threshold=threshold,
        trade=trade,
        cutoffs=Cutoffs.of(risks, answers.truth, weights),
        auc=auc_estimate(answers, evidence),
        sensitivity=trade.class_interval(1, of_precision=False) or Estimate.lacking(),
        specificity=trade.class_interval(0, of_precision=False) or Estimate.lacking(),
    )


def _fair_calls(learner: ThresholdInCV, inner: InnerVotes, threshold: Threshold) -> Array:
    calls = np.empty(len(inner.folds), int)
    for fold in np.unique(inner.folds):
        own = inner.folds == fold
        others = inner[np.flatnonzero(~own)]
        has_cases = (others.classes.values == threshold.positive).any()
        fair = learner.threshold(others, threshold.positive) if has_cases else threshold
        calls[own] = fair.applied(inner.by_fold[fold]).calls
    return calls


def _untrue_risks(answers: Answers) -> list[Finding]:
    mean, observed = answers.mean_and_observed
    if observed / FACTOR_OF_UNTRUE_RISKS <= mean <= observed * FACTOR_OF_UNTRUE_RISKS:
        return []
    text = (
        f"This learner's risks are not true: their mean is {mean:.1%}, and {observed:.1%} were "
        "observed. Ask for a share to catch, or give a cost, and not a risk."
    )
    return [Finding.risk("untrue risks", text)]
