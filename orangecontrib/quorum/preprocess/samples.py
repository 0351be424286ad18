"""Normalising expression data within each sample."""

import numpy as np
from Orange.data import Table
from Orange.preprocess import Preprocess

from ..core.messages import InputError, listed
from ..data.operations import LOG, SAMPLES, Operation
from ..data.tables import in_memory, layout_of
from .draft import Draft

NORMALISING_METHODS = {
    "log": "Log",
    "log_cpm": "Log counts per million",
    "zscore": "Z-score within samples",
    "rank": "Rank within samples",
}


class NormalizeSamples(Preprocess):
    """Puts each sample's numeric columns on a common scale, using that sample's values alone.

    A model repeats it on new files. All methods but the first then need every column.

    Parameters
    ----------
    method : {"log", "log_cpm", "zscore", "rank"}
        log2(1 + x), mirrored for negative values; the same of counts per million; standard
        deviations from the sample's mean; or ranks, from 0 to 1.

    Examples
    --------
    >>> from orangecontrib.quorum import NormalizeSamples, make_noise
    >>> sorted(NormalizeSamples("rank")(make_noise(10, 3)).X[0].tolist())
    [0.25, 0.5, 0.75]
    """

    def __init__(self, method: str) -> None:
        if method not in NORMALISING_METHODS:
            raise InputError(
                f"There is no method '{method}'. Choose from {listed(NORMALISING_METHODS)}."
            )
        self.method = method

    def operations(self, table: Table) -> list[Operation]:
        layout = layout_of(table.domain)
        measured = layout.categories == 0
        measured[layout.times] = False
        if self.method == "log":
            return [(LOG, measured)]
        if np.count_nonzero(measured) < 2:
            raise InputError(f"'{self}' needs at least two numeric columns. Remove that step.")
        return [(SAMPLES, self.method, measured)]

    def __call__(self, data: Table) -> Table:
        """Normalise these rows.

        Parameters
        ----------
        data : Orange.data.Table
            Categorical and time columns, and missing values, stay as they are.

        Returns
        -------
        Orange.data.Table
        """
        draft = Draft(in_memory(data))
        draft.apply(self.operations(draft.table))
        return draft.finished()

    def __str__(self) -> str:
        return NORMALISING_METHODS[self.method]
