"""A learner that picks among others by inner folds, so any cross-validation of it is nested."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ..core.arrays import Array
from ..core.limits import MAX_CANDIDATES, check_range
from ..core.messages import naming_failure, warn_about
from ..core.progress import Progress, part_progress, silent
from ..data.requirements import check_can_learn, target_problem
from ..data.target import Classes, Numbers, Target
from ..predictions.model import VotingModel
from ..predictions.numbers import pooled
from ..preprocess.recipes import Steps
from ..scores.metrics import (
    METRICS,
    Metric,
    Use,
    best_of,
    check_score_name,
    metric_named,
    usual_score,
)
from ..splitting.choices import ColumnChoice, SplitsRows
from ..splitting.planned import PlannedData, plan_for_learning
from .inner_folds import INNER_FOLDS, predicted_by_inner_folds
from .preprocess_in_cv import PreprocessInCV
from .threshold_in_cv import with_class_named


@dataclass(frozen=True)
class Choice:
    """`scores` are the candidates' inner scores. The best one's is optimistic."""

    model: VotingModel
    metric: Metric
    scores: Array
    best: int


class ChooseInCV(SplitsRows, Learner):
    """Cross-validates learners on its own training rows, and trains the best on all of them.

    Whoever cross-validates this learner measures the choosing too. Refusals count as errors.

    Parameters
    ----------
    learners : sequence of Orange.base.Learner
        The candidates. Of equal AUCs the better Brier score wins, and otherwise the first.
    score : str or sequence of str, optional
        What they are judged by: "auc", "balanced_accuracy", "accuracy" or "log_loss" for classes,
        and "r2", "rmse" or "mae" for a number; by default the first. Give two to serve both.
    folds : int, default=5
        The number of inner folds.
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
    >>> from Orange.classification import KNNLearner, MajorityLearner
    >>> from orangecontrib.quorum import ChooseInCV, load_dataset
    >>> ChooseInCV([MajorityLearner(), KNNLearner()])(load_dataset("yeast")).choice
    'knn'
    """

    __returns__ = VotingModel
    name = "Choose in CV"
    supports_weights = True
    # Where many candidates differ just in some values: a few of them, and words for the rest.
    examples: Sequence[Learner] = ()
    likewise = ""

    def __init__(
        self,
        learners: Sequence[Learner],
        score: str | Sequence[str] | None = None,
        *,
        folds: int = INNER_FOLDS,
        seed: int = 0,
        groups: ColumnChoice = None,
        order: ColumnChoice = None,
        copies: bool | None = None,
    ) -> None:
        super().__init__()
        self.learners, self.score, self.folds, self.seed = list(learners), score, folds, seed
        self.groups, self.order, self.copies = groups, order, copies
        check_range("The number of candidates", len(self.learners), 1, MAX_CANDIDATES)
        for name in self.score_names:
            check_score_name(name, Use.CHOOSING)

    @property
    def score_names(self) -> list[str]:
        names = [self.score] if isinstance(self.score, str) else self.score
        return list(names or (usual_score(Use.CHOOSING, kind) for kind in (Classes, Numbers)))

    def metric(self, kind: type[Target]) -> Metric:
        """What the candidates are judged by, for that kind of target."""
        name = max(self.score_names, key=lambda name: METRICS[name].target is kind)
        return metric_named(name, Use.CHOOSING, kind)

    def with_recipe(self, steps: Steps) -> "ChooseInCV":
        """A recipe in front of the choice would show the inner folds their test rows."""
        inside = copy(self)
        inside.learners = [PreprocessInCV(learner, steps) for learner in self.learners]
        return inside

    def incompatibility_reason(self, domain: Domain) -> str | None:
        reasons = (learner.incompatibility_reason(domain) for learner in self.learners)
        return target_problem(domain) or next(filter(None, reasons), None)

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> VotingModel:
        """Choose, and train the winner.

        Parameters
        ----------
        data : Orange.data.Table
            Rows with a target, categorical or numeric.
        progress_callback : callable, optional
            Called with the share of the work that is done.

        Returns
        -------
        Orange.base.Model
            The winner's, whose name is in ``choice``. A committee keeps its votes.
        """
        planned = self.plan(data)
        warn_about(planned.open_questions)
        return self.choose(planned, progress_callback or silent).model

    def plan(self, data: Table) -> PlannedData:
        for learner in self.learners:
            check_can_learn(learner, data)
        return plan_for_learning(data, self.split_choices)

    def choose(self, planned: PlannedData, progress: Progress, n_jobs: int | None = 1) -> Choice:
        metric, folds = self.metric(type(planned.target)), planned.folds(self.folds, self.seed)
        with naming_failure("Choosing by inner folds"):
            advance = part_progress(progress, 0, 0.95)
            learners = [with_class_named(each, planned.target) for each in self.learners]
            predicted = predicted_by_inner_folds(learners, planned, folds, advance, n_jobs)
        places, tested = folds.places_among_tested(), planned.target[folds.tested_rows]
        answers = [pooled(parts, places).answers(tested) for parts in predicted]
        scores = np.array(list(map(metric.of, answers)))
        best = best_of(metric, scores, [[each] for each in answers])
        model = PreprocessInCV(self.learners[best])(
            planned.marked, part_progress(progress, 0.95, 1)
        )
        model.name, model.choice = self.name, self.learners[best].name
        return Choice(model, metric, scores, best)
