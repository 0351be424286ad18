"""Class balancing as a step of a recipe."""

import numpy as np
from Orange.data import Table
from Orange.preprocess import Preprocess

from ..core.limits import check_oversampled_size
from ..core.messages import InputError
from ..data.requirements import check_has_class
from ..data.training import training_rows

BALANCING_METHODS = {
    "oversample": "Oversample small classes",
    "undersample": "Undersample large classes",
}
_NOTHING_TO_BALANCE = (
    "A number has no classes to even out, and repeating some of its rows would bias every "
    "prediction. Set Balance classes to No in Preprocess in CV."
)


class BalanceClasses(Preprocess):
    """Makes all classes equally large, by repeating rows or by leaving some out.

    Put it in `PreprocessInCV`, so that it acts on training rows only. There it moves the calls
    towards small classes, and the probabilities stay true.

    Parameters
    ----------
    method : {"oversample", "undersample"}, default="oversample"
        Repeat the rows of small classes, or drop rows of large ones.
    seed : int, default=0
        Chooses the rows.

    Examples
    --------
    >>> from orangecontrib.quorum import BalanceClasses, make_noise
    >>> len(BalanceClasses("undersample")(make_noise(100, 5, imbalance=3)))
    50
    """

    def __init__(self, method: str = "oversample", seed: int = 0) -> None:
        if method not in BALANCING_METHODS:
            raise InputError(f"Balancing is 'oversample' or 'undersample', not '{method}'.")
        self.method = method
        self.seed = seed

    def __call__(self, data: Table) -> Table:
        check_has_class(data, "Balancing", _NOTHING_TO_BALANCE)
        training = training_rows(data)
        labels = training.target.strata
        sizes = np.bincount(labels)
        size = int(sizes.max() if self.method == "oversample" else sizes.min())
        check_oversampled_size(len(labels), size * len(sizes))
        random = np.random.default_rng(self.seed)
        # Resizing repeats a class's rows evenly, so none is lost while another is copied.
        rows = [
            np.resize(random.permutation(np.flatnonzero(labels == label)), size)
            for label in range(len(sizes))
        ]
        return training.table[np.sort(np.concatenate(rows))]

    def __str__(self) -> str:
        return BALANCING_METHODS[self.method]
