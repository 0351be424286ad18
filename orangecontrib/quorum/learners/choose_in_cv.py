"""A learner that picks among others by inner folds, so any cross-validation of it is nested."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ..core.arrays import Array
from ..core.limits import MAX_CANDIDATES, check_range
from ..core.messages import naming_failure
from ..core.progress import Progress, silent, step_progress
from ..data.labels import Labels
from ..data.requirements import class_problem
from ..data.training import checked_rows
from ..predictions.model import VotingModel
from ..predictions.single import train_model
from ..preprocess.recipes import Steps
from ..scores.metrics import CHOOSING_SCORES, Answers, Tally, score_named
from ..splitting.fold_runner import run_folds
from ..splitting.folds import Split
from ..splitting.planned import ColumnChoice, PlannedData, SplitChoices, plan_data
from .preprocess_in_cv import PreprocessInCV
from .shared_steps import with_shared_steps

INNER_FOLDS = 5


@dataclass(frozen=True)
class Choice:
    """`scores` are the candidates' inner scores. The best one's is optimistic."""

    model: VotingModel
    scores: Array
    best: int


class ChooseInCV(Learner):
    """Cross-validates learners on its own training rows, and trains the best on all of them.

    Whoever cross-validates this learner measures the choosing too. Refusals count as errors.

    Parameters
    ----------
    learners : sequence of Orange.base.Learner
        The candidates. Of equally good ones, the first wins.
    score : {"balanced_accuracy", "accuracy", "auc", "log_loss"}, default="balanced_accuracy"
        What they are judged by.
    folds : int, default=5
        The number of inner folds.
    seed : int, default=0
        Deals them.
    groups : str, False or None, default=None
        As in `cross_validate`. Inside that function, the plan of the outer folds holds as well.
    order : str, False or None, default=None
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
    # Words for many candidates that differ just in some values, in place of a list of them all.
    summary = ""

    def __init__(
        self,
        learners: Sequence[Learner],
        score: str = "balanced_accuracy",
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
        score_named(score, CHOOSING_SCORES)

    @property
    def n_members(self) -> int:
        return max(getattr(learner, "n_members", 1) for learner in self.learners)

    @property
    def split_choices(self) -> SplitChoices:
        choices = SplitChoices(self.groups, self.order, self.copies)
        for learner in self.learners:
            choices = choices.with_columns_of(learner)
        return choices

    def with_recipe(self, steps: Steps) -> "ChooseInCV":
        """A recipe in front of the choice would show the inner folds their test rows."""
        inside = copy(self)
        inside.learners = [PreprocessInCV(learner, steps) for learner in self.learners]
        return inside

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return class_problem(domain)

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> VotingModel:
        """Choose, and train the winner.

        Parameters
        ----------
        data : Orange.data.Table
            Rows with a categorical target.
        progress_callback : callable, optional
            Called with the share of the work that is done.

        Returns
        -------
        Orange.base.Model
            The winner's, whose name is in ``choice``. A committee keeps its votes.
        """
        return self.choose(plan_data(data, self.split_choices), progress_callback or silent).model

    def choose(self, planned: PlannedData, progress: Progress, n_jobs: int | None = 1) -> Choice:
        metric, folds = CHOOSING_SCORES[self.score], planned.folds(self.folds, self.seed)
        data, choosing = (planned.marked, planned.truth), lambda share: progress(0.95 * share)
        with naming_failure("Choosing by inner folds"):
            (by_fold,) = run_folds(_answers, [self.learners], data, [folds], n_jobs, choosing)
        rows = np.concatenate([folds.split(fold).test for fold in range(len(folds))])
        known = planned.labels[rows] >= 0
        tally, scores = Tally(planned.evidence.weights[rows][known]), []
        for parts in zip(*by_fold, strict=True):
            answers = Answers(*(np.concatenate(each)[known] for each in zip(*parts, strict=True)))
            scores.append(metric.tallied(answers, tally)[0])
        best = int(np.argmin(scores) if metric.lower_is_better else np.argmax(scores))
        model = PreprocessInCV(self.learners[best])(planned.marked, step_progress(progress, 19, 20))
        model.name, model.choice = self.name, self.learners[best].name
        return Choice(model, np.array(scores), best)


def _answers(
    learners: Sequence[Learner], data: tuple[Table, Labels], split: Split, progress: Progress
) -> list[Answers]:
    table, truth = data
    training, test = checked_rows(table, truth, split.training), table[split.test]
    answers = []
    for place, learner in enumerate(with_shared_steps(learners)):
        (advance := step_progress(progress, place, len(learners)))(0)
        with naming_failure(f"'{learner.name}'"):
            model = train_model(learner, training, advance)
            votes = model.votes(model.aligned(test).table)
        answers.append(Answers(votes.calls, votes.probabilities, truth.codes[split.test]))
    return answers
