"""A matrix with its classes, and the quickest classifier there is."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, Matrix, dense_if_small, one_hot
from ..core.standardising import centre, impute
from ..data.target import Target
from .folds import Split


class LabelledRows(NamedTuple):
    matrix: Matrix
    labels: Array
    weights: Array

    @classmethod
    def of(cls, matrix: Matrix, target: Target) -> "LabelledRows":
        return cls(dense_if_small(matrix), target.strata, target.weights)

    def subset(self, rows: Array) -> "LabelledRows":
        return LabelledRows(self.matrix[rows], self.labels[rows], self.weights[rows])

    def right_by_nearest_mean(self, split: Split) -> float:
        """The weight of the test rows that `nearest_mean` gets right."""
        is_right = self.nearest_mean(split) == self.labels[split.test]
        return float(self.weights[split.test] @ is_right)

    def nearest_mean(self, split: Split) -> Array:
        """For each test row, the class whose standardised mean is the nearest.

        It is for questions that do not deserve the user's learner, and needs a dense matrix.
        """
        train, labels, weights = self.subset(split.training)
        mean, variance = centre(train, weights)
        present, codes = np.unique(labels, return_inverse=True)
        by_class = one_hot(codes, len(present)) * weights
        means = by_class @ train / by_class.sum(axis=1, keepdims=True)
        scaled = means / np.where(variance > 0, variance, np.inf)
        test = self.matrix[split.test]
        closeness = (impute(test, mean) - mean) @ scaled.T - (scaled * means).sum(axis=1) / 2
        return np.asarray(present[closeness.argmax(axis=1)])
