"""Class balancing as a step of a recipe."""

import numpy as np
from Orange.data import Table
from Orange.preprocess import Preprocess

from ..core.problems import InputError
from .training import training_data

METHODS = {"oversample": "Oversample small classes", "undersample": "Undersample large classes"}


class BalanceClasses(Preprocess):
    """Makes all classes equally large, by repeating rows or by leaving some out."""

    def __init__(self, method: str = "oversample", seed: int = 0) -> None:
        if method not in METHODS:
            raise InputError(f"Balancing is 'oversample' or 'undersample', not '{method}'.")
        self.method = method
        self.seed = seed

    def __call__(self, data: Table) -> Table:
        training = training_data(data, least_classes=1)
        labels = training.labels
        sizes = np.bincount(labels)
        size = sizes.max() if self.method == "oversample" else sizes.min()
        random = np.random.default_rng(self.seed)
        # Resizing repeats a class's rows evenly, so none is lost while another is copied.
        rows = [
            np.resize(random.permutation(np.flatnonzero(labels == label)), size)
            for label in range(len(sizes))
        ]
        return training.table[np.sort(np.concatenate(rows))]

    def __str__(self) -> str:
        return METHODS[self.method]
