"""A learner made ready for given folds. A selector at its front scores all the folds at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..core.arrays import SMALL_CELLS, Array
from ..data.tables import keep_features
from ..data.target import Target
from ..data.training import checked_rows
from ..preprocess.recipes import first_fixed_selector, selection_first
from ..splitting.folds import Folds, Split
from ..splitting.labelled_rows import LabelledRows
from .preprocess_in_cv import PreprocessInCV
from .threshold_in_cv import with_class_named

# On fewer columns, selecting in each fold costs next to nothing.
FEWEST_COLUMNS_SCORED_AT_ONCE = 500
# So many folds take under a second, which a user who cancels must wait for.
MOST_FOLDS_TIMES_CELLS = 1 << 31


@dataclass(frozen=True)
class FoldLearner:
    """`columns` holds the choice of each set of training rows, if `learner` has lost its selector.

    Each choice rests on those rows alone, so the models are those that the whole learner gives.
    """

    learner: Learner
    columns: Mapping[bytes, Array] = field(default_factory=dict)

    @classmethod
    def of(
        cls, learner: Learner, table: Table, target: Target, repeats: Sequence[Folds]
    ) -> "FoldLearner":
        learner = with_class_named(learner, target)
        count, (rows, columns) = sum(map(len, repeats)), table.X.shape
        if (
            type(learner) is not PreprocessInCV
            or learner.splits_rows
            or columns < FEWEST_COLUMNS_SCORED_AT_ONCE
            or count * rows > SMALL_CELLS
            or count * rows * columns > MOST_FOLDS_TIMES_CELLS
        ):
            return cls(learner)
        steps = selection_first(learner.preprocessors, table)
        if (selector := first_fixed_selector(steps)) is None or selector.score == "info_gain":
            return cls(learner)
        trainable = np.flatnonzero(target.trainable)
        matrix = table.X if len(trainable) == rows else table.X[trainable]
        sets = [folds.split(fold).training for folds in repeats for fold in range(len(folds))]
        best = selector.ranker(table.domain).best_for_each(
            LabelledRows.of(matrix, target[trainable]),
            list(map(trainable.searchsorted, sets)),
            selector.counts[0],
        )
        rest = PreprocessInCV(learner.learner, steps[1:])
        rest.name = learner.name
        return cls(rest, dict(zip(map(_key, sets), best, strict=True)))

    def training_table(self, table: Table, target: Target, split: Split) -> Table:
        if self.columns:
            table = keep_features(table, self.columns[_key(split.training)])
        return checked_rows(table, target, split.training)


def _key(rows: Array) -> bytes:
    return blake2b(rows.tobytes()).digest()
