"""Cross-validation inside a learner, on its own training rows and under their split plan."""

from collections.abc import Sequence

from Orange.base import Learner
from Orange.data import Table

from ..core.messages import naming_failure
from ..core.progress import Progress, part_progress
from ..data.target import Target
from ..data.training import checked_rows
from ..predictions.numbers import Predicted
from ..splitting.fold_runner import run_folds
from ..splitting.folds import Folds, Split
from ..splitting.planned import PlannedData
from .shared_steps import with_shared_steps
from .training import Fit, how_many_together, train_models

# scikit-learn's default for a search.
INNER_FOLDS = 5


def predicted_by_inner_folds(
    learners: Sequence[Learner],
    planned: PlannedData,
    folds: Folds,
    progress: Progress,
    n_jobs: int | None,
) -> list[Sequence[Predicted]]:
    """For each learner and each fold, about that fold's test rows."""
    data = planned.marked, planned.target
    (by_fold,) = run_folds(_predicted, [learners], data, [folds], n_jobs=n_jobs, progress=progress)
    return list(zip(*by_fold, strict=True))


def _predicted(
    learners: Sequence[Learner], data: tuple[Table, Target], splits: list[Split], progress: Progress
) -> list[list[Predicted]]:
    (table, target), (split,) = data, splits
    training, test = checked_rows(table, target, split.training), table[split.test]
    fits = [Fit(each, training, f"'{each.name}'") for each in with_shared_steps(learners)]
    predicted, size = [], how_many_together(learners, training)
    with naming_failure(split.name):
        for start in range(0, len(fits), size):
            advance = part_progress(progress, start / len(fits), min(1, (start + size) / len(fits)))
            predicted += [
                model.predicted_on(test)
                for model in train_models(fits[start : start + size], advance)
            ]
    return [predicted]
