"""A matrix with its target, and quick learners for questions that do not deserve the user's."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import RidgeCV

from ..core.arrays import Array, Matrix, dense_if_small, one_hot
from ..core.standardising import centre, impute, scaling_of
from ..data.target import Numbers, Target
from .folds import Split

PENALTIES_TRIED = (0.1, 1, 10, 100, 1_000)


class LabelledRows(NamedTuple):
    """A numeric target is in `numbers`, and its quartiles are then the `labels`."""

    matrix: Matrix
    labels: Array
    weights: Array
    numbers: Array | None = None

    @classmethod
    def of(cls, matrix: Matrix, target: Target) -> "LabelledRows":
        if isinstance(target, Numbers):
            return cls(dense_if_small(matrix), target.ranges(4), target.weights, target.values)
        return cls(dense_if_small(matrix), target.strata, target.weights)

    def subset(self, rows: Array) -> "LabelledRows":
        numbers = None if self.numbers is None else self.numbers[rows]
        return LabelledRows(self.matrix[rows], self.labels[rows], self.weights[rows], numbers)

    def merit(self, split: Split) -> float:
        """How well the nearest class mean or ridge regression does on the test rows."""
        if self.numbers is None:
            return self.right_by_nearest_mean(split)
        train, _, weights, numbers = self.subset(split.training)
        mean, factor = scaling_of(train, weights)
        train, test = ((impute(x, mean) - mean) * factor for x in (train, self.matrix[split.test]))
        ridge = RidgeCV(PENALTIES_TRIED).fit(train, numbers, weights)
        errors = ridge.predict(test) - self.numbers[split.test]
        return -float(self.weights[split.test] @ np.square(errors))

    def right_by_nearest_mean(self, split: Split) -> float:
        """The weight of the test rows that `nearest_mean` gets right."""
        is_right = self.nearest_mean(split) == self.labels[split.test]
        return float(self.weights[split.test] @ is_right)

    def nearest_mean(self, split: Split) -> Array:
        """For each test row of a dense matrix, the class whose standardised mean is the nearest."""
        train, labels, weights, _ = self.subset(split.training)
        mean, variance = centre(train, weights)
        present, codes = np.unique(labels, return_inverse=True)
        by_class = one_hot(codes, len(present)) * weights
        means = by_class @ train / by_class.sum(axis=1, keepdims=True)
        scaled = means / np.where(variance > 0, variance, np.inf)
        test = self.matrix[split.test]
        closeness = (impute(test, mean) - mean) @ scaled.T - (scaled * means).sum(axis=1) / 2
        return np.asarray(present[closeness.argmax(axis=1)])
