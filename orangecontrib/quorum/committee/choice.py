"""Choosing a member's size and penalty, on an inner split of its own rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy.spatial.distance import cdist

from ..core.arrays import Array, one_hot
from ..core.progress import Progress
from .network.network import Network
from .network.scaling import TrainingRows
from .network.training import NetworkSettings, train_networks

USUAL_UNITS, MOST_CHOSEN_UNITS = 16, 64
USUAL_PENALTY = 2.0
PENALTIES = (0.3, USUAL_PENALTY, 10.0)
WIDE_PENALTY = 0.5
# For boundaries with many bends, which small networks with a gentle start never find.
FLEXIBLE = {"hidden_units": MOST_CHOSEN_UNITS, "alpha": 0.02, "start_spread": 2.0}
FLEXIBLE_TOLERANCE = 1 / 30
# With fewer, the inner test rows could not tell the candidates apart.
FEWEST_ROWS = 60
NEIGHBOURS, MOST_NEIGHBOUR_ROWS = 3, 600

InnerSplit = tuple[TrainingRows, TrainingRows]


@dataclass(frozen=True)
class Wishes:
    """What the user set. None leaves a figure to be chosen."""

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

    def unchosen(self, classes: int, wide: bool) -> NetworkSettings:
        return self.settings(classes, WIDE_PENALTY if wide else USUAL_PENALTY)

    def flexible(self, classes: int) -> NetworkSettings:
        own = {name: value for name, value in FLEXIBLE.items() if getattr(self, name, None) is None}
        return replace(self.settings(classes), tol=self.tol * FLEXIBLE_TOLERANCE, **own)  # type: ignore[arg-type]

    def leave_a_choice(self, wide: bool, rows: int) -> bool:
        """Wide data has too few rows to choose by. Columns that were selected from it have also
        seen all of those rows, and would make the lightest penalty look best."""
        return None in (self.hidden_units, self.alpha) and not wide and rows >= FEWEST_ROWS


def choose_settings(
    wishes: Wishes,
    splits: Sequence[InnerSplit],
    classes: int,
    seeds: Sequence[int],
    progress: Progress,
) -> list[NetworkSettings]:
    """For each member, the settings with the least squared error on its inner test rows."""
    candidates = list(dict.fromkeys(wishes.settings(classes, alpha) for alpha in PENALTIES))

    def errors_of(jobs: list[tuple[int, NetworkSettings]]) -> list[tuple[float, float]]:
        row_sets, own_seeds = [splits[at][0] for at, _ in jobs], [seeds[at] for at, _ in jobs]
        settings = [each for _, each in jobs]
        networks = train_networks(row_sets, classes, settings, own_seeds, progress)
        return [_errors(net, splits[at][1]) for (at, _), net in zip(jobs, networks, strict=True)]

    jobs = [(at, each) for each in candidates for at in range(len(splits))]
    squared, wrong = np.reshape(errors_of(jobs), (len(candidates), -1, 2)).transpose(2, 0, 1)
    chosen = [candidates[best] for best in squared.argmin(axis=0)]
    flexible = wishes.flexible(classes)
    if beaten := [
        at for at, split in enumerate(splits) if _neighbours_win(split, wrong[:, at].min())
    ]:
        for at, (error, _) in zip(
            beaten, errors_of([(at, flexible) for at in beaten]), strict=True
        ):
            if error < squared[:, at].min():
                chosen[at] = flexible
    return chosen


def _errors(network: Network, test: TrainingRows) -> tuple[float, float]:
    outputs, shares = network.outputs(test.matrix[test.rows]), test.weights / test.weights.sum()
    squares = np.square(outputs - one_hot(test.labels, outputs.shape[1]).T).sum(axis=1)
    return float(shares @ squares), float(shares @ (outputs.argmax(axis=1) != test.labels))


def _neighbours_win(split: InnerSplit, network_error: float) -> bool:
    """Whether nearest neighbours err clearly less, which shows a pattern that the networks miss."""
    train, test = split
    if sp.issparse(train.matrix) or network_error < 0.05:
        return False
    known, asked = (each.representatives(MOST_NEIGHBOUR_ROWS) for each in (train, test))
    known, asked = np.unique(known), np.unique(asked)
    distances = cdist(
        *(train.scaling.inputs(s.values(at)) for s, at in ((test, asked), (train, known)))
    )
    nearest: Array = np.argpartition(distances, min(NEIGHBOURS, len(known)) - 1)[:, :NEIGHBOURS]
    error = np.mean((train.labels[known][nearest] == test.labels[asked, None]).mean(axis=1) < 0.5)
    luck = 2 * np.sqrt(network_error * (1 - network_error) / len(asked))
    return bool(error < min(0.75 * network_error, network_error - luck))
