"""Choosing a member's size and penalty, on an inner split of its own rows.

The sizes and penalties were chosen with benchmarks/defaults.py, on the sets not kept aside.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.spatial.distance import cdist

from ..core.arrays import Array, one_hot
from ..core.progress import Progress
from .members import InnerSplit
from .network.network import Network
from .network.rows import TrainingRows
from .network.scaling import Scaling
from .network.training import NetworkJob, NetworkSettings, train_networks

USUAL_UNITS, MOST_CHOSEN_UNITS = 16, 64
USUAL_PENALTY = 2.0
PENALTIES = (0.3, USUAL_PENALTY, 10.0)
WIDE_PENALTY = 0.5
# For boundaries with many bends, which small networks with a gentle start never find.
FLEXIBLE_PENALTY, FLEXIBLE_START_SPREAD = 0.02, 2.0
FLEXIBLE_TOLERANCE = 1 / 30
# With fewer, the inner test rows could not tell the candidates apart.
FEWEST_ROWS_TO_CHOOSE_BY = 60
NEIGHBOURS, MOST_NEIGHBOUR_ROWS = 3, 600


@dataclass(frozen=True)
class NetworkOptions:
    """What the user set for the networks. None leaves a figure to be chosen."""

    hidden_units: int | None = None
    max_iter: int = 300
    tol: float = 3e-3
    alpha: float | None = None

    def settings(self, classes: int, usual_penalty: float = USUAL_PENALTY) -> NetworkSettings:
        units = int(np.clip(classes, USUAL_UNITS, MOST_CHOSEN_UNITS))
        return NetworkSettings(
            units if self.hidden_units is None else self.hidden_units,
            self.max_iter,
            self.tol,
            usual_penalty if self.alpha is None else self.alpha,
        )

    def without_choosing(self, classes: int, wide: bool) -> NetworkSettings:
        return self.settings(classes, WIDE_PENALTY if wide else USUAL_PENALTY)

    def flexible(self) -> NetworkSettings:
        return NetworkSettings(
            MOST_CHOSEN_UNITS if self.hidden_units is None else self.hidden_units,
            self.max_iter,
            self.tol * FLEXIBLE_TOLERANCE,
            FLEXIBLE_PENALTY if self.alpha is None else self.alpha,
            FLEXIBLE_START_SPREAD,
        )

    def leave_a_choice(self, wide: bool, rows: int) -> bool:
        """Wide data has too few rows to choose by. Columns that were selected from it have also
        seen all of those rows, and would make the lightest penalty look best."""
        return (
            None in (self.hidden_units, self.alpha)
            and not wide
            and rows >= FEWEST_ROWS_TO_CHOOSE_BY
        )


def choose_settings(
    options: NetworkOptions,
    splits: Sequence[InnerSplit],
    classes: int,
    seeds: Sequence[int],
    progress: Progress,
) -> list[NetworkSettings]:
    """For each member, the settings with the least squared error on its inner test rows."""
    candidates = list(dict.fromkeys(options.settings(classes, alpha) for alpha in PENALTIES))

    def trained(trials: list[tuple[int, NetworkSettings]]) -> list[Network]:
        jobs = [NetworkJob(splits[at][0], classes, settings, seeds[at]) for at, settings in trials]
        return train_networks([jobs], progress)[0]

    trials = [(at, each) for each in candidates for at in range(len(splits))]
    networks = trained(trials)
    errors = [_errors(net, splits[at][1]) for (at, _), net in zip(trials, networks, strict=True)]
    squared, wrong = np.reshape(errors, (len(candidates), -1, 2)).transpose(2, 0, 1)
    chosen = [candidates[best] for best in squared.argmin(axis=0)]
    retrials = [
        (at, options.flexible())
        for at, split in enumerate(splits)
        if _neighbours_win(split, networks[at].scaling, wrong[:, at].min())
    ]
    for (at, flexible), network in zip(retrials, trained(retrials), strict=True):
        if _errors(network, splits[at][1])[0] < squared[:, at].min():
            chosen[at] = flexible
    return chosen


def _errors(network: Network, test: TrainingRows) -> tuple[float, float]:
    outputs, shares = network.outputs(test.matrix[test.rows]), test.weights / test.weights.sum()
    squares = np.square(outputs - one_hot(test.labels, outputs.shape[1]).T).sum(axis=1)
    return float(shares @ squares), float(shares @ (outputs.argmax(axis=1) != test.labels))


def _neighbours_win(split: InnerSplit, scaling: Scaling, network_error: float) -> bool:
    """Whether nearest neighbours err clearly less, which shows a pattern that the networks miss."""
    train, test = split
    if sp.issparse(train.matrix) or network_error < 0.05:
        return False
    known, asked = (each.representatives(MOST_NEIGHBOUR_ROWS) for each in (train, test))
    known, asked = np.unique(known), np.unique(asked)
    distances = cdist(scaling.inputs(test.values(asked)), scaling.inputs(train.values(known)))
    nearest: Array = np.argpartition(distances, min(NEIGHBOURS, len(known)) - 1)[:, :NEIGHBOURS]
    error = np.mean((train.labels[known][nearest] == test.labels[asked, None]).mean(axis=1) < 0.5)
    luck = 2 * np.sqrt(network_error * (1 - network_error) / len(asked))
    return bool(error < min(0.75 * network_error, network_error - luck))
