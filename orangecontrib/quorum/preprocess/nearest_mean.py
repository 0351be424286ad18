"""The quickest classifier there is, for questions that do not deserve the user's own."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, Matrix, one_hot
from ..core.standardising import centre, impute
from ..splitting.folds import Split


class LabelledRows(NamedTuple):
    matrix: Matrix
    labels: Array
    weights: Array

    def subset(self, rows: Array) -> "LabelledRows":
        return LabelledRows(self.matrix[rows], self.labels[rows], self.weights[rows])


def nearest_mean(rows: LabelledRows, split: Split) -> Array:
    """For each test row, the class whose standardised training mean is nearest. Dense rows only."""
    train, labels, weights = rows.subset(split.training)
    mean, variance = centre(train, weights)
    present, codes = np.unique(labels, return_inverse=True)
    by_class = one_hot(codes, len(present)) * weights
    means = by_class @ train / by_class.sum(axis=1, keepdims=True)
    scaled = means / np.where(variance > 0, variance, np.inf)
    test = impute(rows.matrix[split.test], mean) - mean
    closeness = test @ scaled.T - (scaled * means).sum(axis=1) / 2
    return np.asarray(present[closeness.argmax(axis=1)])
