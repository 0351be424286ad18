"""The studies as functions for scripts. What a widget would warn of becomes a Python warning."""

from collections.abc import Sequence

from Orange.base import Learner
from Orange.data import Table

from .core.messages import warn_about
from .diagnostics.studies import CheckedLeakage, study_leakage, study_validation, study_validations
from .predictions.table import write_predictions
from .preprocess.recipes import Recipe
from .scores.metrics import COMPARING_SCORES, score_named
from .splitting.planned import ColumnChoice, SplitChoices
from .studies.compare import Standings, metric_for, standings_of


def cross_validate(
    learner: Learner,
    data: Table,
    folds: int | None = 10,
    groups: ColumnChoice = None,
    seed: int | None = 0,
    n_jobs: int | None = None,
    order: ColumnChoice = None,
    copies: bool | None = None,
) -> Table:
    """Predict each row with a model that did not see it, and keep every member's vote.

    Parameters
    ----------
    learner : Orange.base.Learner
        Any classification learner. Put preprocessing inside it with `PreprocessInCV`.
    data : Orange.data.Table
        Rows with a categorical target. Those of unknown class are predicted, but never trained on.
    folds : int or None, default=10
        The number of stratified folds. None leaves out one row, or one group, at a time.
    groups : str, False or None, default=None
        The column whose equal values stay in one fold, such as a patient's. None finds it, and
        False uses none.
    seed : int or None, default=0
        Deals the folds.
    n_jobs : int or None, default=None
        The number of worker processes. None starts in this process, and moves to all cores if the
        run proves long. Results do not depend on it.
    order : str, False or None, default=None
        The time column that folds must follow forwards. None finds it, and False uses none.
    copies : bool or None, default=None
        Whether equal rows are copies, which stay in one fold. None lets the data decide.

    Returns
    -------
    Orange.data.Table
        As from `classify`, with a Fold column. Along time, the earliest rows are not tested and
        are left out. A row whose weight counts several samples appears once for each.

    Raises
    ------
    InputError
        If the data allows no held-out score, or a fold fails.

    Examples
    --------
    >>> from Orange.classification import KNNLearner
    >>> from orangecontrib.quorum import confusion_matrix, cross_validate, make_noise
    >>> noise = make_noise(200, 50, rows_per_patient=4)
    >>> confusion_matrix(cross_validate(KNNLearner(1), noise)).accuracy < 0.7
    True
    """
    choices = SplitChoices(groups, order, copies)
    study = study_validation(learner, data, choices, folds, seed, n_jobs, in_full=False)
    warn_about(study.notes)
    return write_predictions(study.result.tested, study.result.predictions)


def compare_learners(
    learners: Sequence[Learner],
    data: Table,
    folds: int | None = 10,
    repeats: int = 3,
    groups: ColumnChoice = None,
    order: ColumnChoice = None,
    score: str = "balanced_accuracy",
    seed: int | None = 0,
    n_jobs: int | None = None,
    *,
    copies: bool | None = None,
    positive: str | None = None,
) -> Standings:
    """Cross-validate learners on the same folds, and correct the winner's score for its luck.

    Parameters
    ----------
    learners : sequence of Orange.base.Learner
        Any classification learners. A refusal counts as an error.
    data : Orange.data.Table
        Rows with a categorical target.
    folds : int or None, default=10
        As in `cross_validate`.
    repeats : int, default=3
        How many times the folds are dealt. Scores are the means.
    groups : str, False or None, default=None
        As in `cross_validate`.
    order : str, False or None, default=None
        As in `cross_validate`.
    score : str, default="balanced_accuracy"
        Or "accuracy", "auc", "log_loss", "coverage", "sensitivity" or "specificity".
    seed : int or None, default=0
        Deals the folds.
    n_jobs : int or None, default=None
        As in `cross_validate`.
    copies : bool or None, default=None
        As in `cross_validate`.
    positive : str, optional
        The class that sensitivity and specificity are about. By default, the rarest.

    Returns
    -------
    Standings
        ``scores`` and 95% ``intervals``, one for each learner; ``best``, its index; and
        ``corrected``, its score less the luck of winning. ``gaps`` and ``gap_intervals`` are the
        paired differences from the best, ``differs(index)`` judges one, and ``verdict()`` gives
        sentences.

    Examples
    --------
    >>> from Orange.classification import KNNLearner, MajorityLearner
    >>> from orangecontrib.quorum import compare_learners, load_dataset
    >>> result = compare_learners([MajorityLearner(), KNNLearner()], load_dataset("yeast"))
    >>> result.best, result.differs(0)
    (1, True)
    """
    score_named(score, COMPARING_SCORES)
    options = SplitChoices(groups, order, copies), folds, repeats, seed, n_jobs
    study = study_validations(list(learners), data, *options, in_full=False)
    warn_about(study.notes)
    return standings_of(study.result, study.planned, metric_for(score, study.planned, positive))


def check_leakage(
    learner: Learner,
    preprocessor: Recipe,
    data: Table,
    permutations: int = 100,
    folds: int | None = 10,
    groups: ColumnChoice = None,
    seed: int | None = 0,
    n_jobs: int | None = None,
    order: ColumnChoice = None,
    copies: bool | None = None,
    score: str = "auc",
) -> CheckedLeakage:
    """Measure what a recipe gains by being fitted before the split, and test the rest for chance.

    Parameters
    ----------
    learner : Orange.base.Learner
        Any classification learner. A committee's calls are forced here.
    preprocessor : Preprocess, sequence of Preprocess, or None
        The recipe to check. With None, this is a plain permutation test.
    data : Orange.data.Table
        The raw rows.
    permutations : int, default=100
        How many times the labels are shuffled. 19 can give p = 0.05 at best.
    folds : int or None, default=10
        As in `cross_validate`.
    groups : str, False or None, default=None
        As in `cross_validate`. Labels are shuffled between whole groups.
    seed : int or None, default=0
        Deals the folds and the shuffles.
    n_jobs : int or None, default=None
        As in `cross_validate`.
    order : str, False or None, default=None
        As in `cross_validate`. Long runs of one class are rotated, not shuffled.
    copies : bool or None, default=None
        As in `cross_validate`.
    score : {"auc", "accuracy", "balanced_accuracy"}, default="auc"
        What chance and the size of a leak are judged by.

    Returns
    -------
    CheckedLeakage
        ``leaky`` and ``safe`` are the accuracies with the recipe before the split and inside the
        folds, and ``leaky_shuffled`` and ``safe_shuffled`` those on shuffled labels.
        ``before.scores`` and ``inside.scores`` hold the chosen score, that of the true labels
        first. ``p_value`` tests it inside the folds, and ``verdict()`` gives sentences.

    Examples
    --------
    >>> from Orange.classification import LogisticRegressionLearner
    >>> from orangecontrib.quorum import SelectFeatures, check_leakage, make_noise
    >>> noise = make_noise(40, 1000)
    >>> result = check_leakage(LogisticRegressionLearner(), SelectFeatures(10), noise, 5)
    >>> bool(result.leaky_shuffled.mean() > 0.75 > result.safe_shuffled.mean())
    True
    """
    choices = SplitChoices(groups, order, copies)
    options = permutations, folds, seed, n_jobs, score
    study = study_leakage(learner, preprocessor, data, choices, *options)
    warn_about(study.notes)
    return study.result
