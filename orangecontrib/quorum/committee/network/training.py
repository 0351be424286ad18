"""Training a committee's networks together."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from ...core.arrays import Array
from ...core.limits import MAX_HIDDEN_UNITS, MAX_WEIGHTS, check_range
from ...core.messages import InputError
from ...core.progress import Progress, silent
from ...core.threads import thread_map
from .inputs import inputs_for
from .lbfgs import minimise
from .network import Network
from .objective import CrossEntropy
from .scaling import FLOAT, TrainingRows

# Members train as one tensor up to about the size of the processor's cache.
BATCH_CELLS = 1 << 19
# With more input cells than this in a batch, wide data would break the memory budget.
BATCH_INPUT_CELLS = 1 << 22


@dataclass(frozen=True)
class NetworkSettings:
    """`start_spread` is that of a hidden unit's input at the start. At 0.5, tanh is near linear."""

    hidden_units: int
    max_iter: int
    tol: float
    alpha: float
    start_spread: float = 0.5

    def check(self, members: int, columns: int) -> None:
        check_range("The number of hidden units", self.hidden_units, 1, MAX_HIDDEN_UNITS)
        check_range("The number of iterations", self.max_iter, 1, 10**9)
        check_range("The stopping tolerance", self.tol, 0, 1)
        check_range("The weight penalty", self.alpha, 0, 10**9)
        if members * columns * self.hidden_units > MAX_WEIGHTS:
            raise InputError(
                f"{members:,} members × {columns:,} columns × {self.hidden_units:,} hidden units "
                f"is past the limit of {MAX_WEIGHTS:,} weights. Select features, or use fewer "
                "members or units."
            )


@dataclass(frozen=True)
class Watcher:
    """`see(member, iteration, network)` is called at the given iterations."""

    iterations: Container[int]
    see: Callable[[int, int, Network], None]


def train_networks(
    row_sets: Sequence[TrainingRows],
    classes: int,
    settings: Sequence[NetworkSettings],
    seeds: Sequence[int],
    progress: Progress = silent,
    watcher: Watcher | None = None,
) -> list[Network]:
    """One network for each set of rows. Those that differ in their penalty alone train together."""
    alike = defaultdict(list)
    for member, own in enumerate(settings):
        alike[replace(own, alpha=0)].append(member)
    batches = [
        [members[at] for at in batch]
        for own, members in alike.items()
        for batch in _batches([row_sets[member] for member in members], own.hidden_units + classes)
    ]
    done = [0.0] * len(batches)

    def train(index: int) -> list[Network]:
        def advance(fraction: float) -> None:
            done[index] = fraction
            progress(sum(done) / len(done))

        advance(0)
        members = batches[index]
        shared, alphas = settings[members[0]], [settings[member].alpha for member in members]
        batch = _Batch([row_sets[member] for member in members], classes, shared, alphas)

        def watch(iteration: int, points: Array) -> None:
            advance(iteration / shared.max_iter)
            if watcher and iteration in watcher.iterations:
                for place, member in enumerate(members):
                    watcher.see(member, iteration, batch.network(points, place, iteration))

        start = batch.start([seeds[member] for member in members])
        end = minimise(batch.objective, start, shared.max_iter, shared.tol, watch)
        advance(1)
        return [
            batch.network(end.points, place, int(end.iterations[place]), end.converged[place])
            for place in range(len(members))
        ]

    trained = [network for batch in thread_map(train, range(len(batches))) for network in batch]
    return [trained[place] for place in np.argsort(np.concatenate(batches))]


def _batches(row_sets: Sequence[TrainingRows], units: int) -> list[list[int]]:
    """Split the members by the data's size alone, so results do not depend on the machine."""
    rows = max(len(row_set.rows) for row_set in row_sets)
    width = max(row_set.width for row_set in row_sets)
    size = min(
        BATCH_CELLS // (rows * (min(width, rows) + 2 * units)), BATCH_INPUT_CELLS // (rows * width)
    )
    if any(sp.issparse(row_set.matrix) for row_set in row_sets):
        size = 1
    count = -(-len(row_sets) // max(1, size))
    if count > 1:
        count = min(count + count % 2, len(row_sets))  # an even number keeps two threads busy
    return [batch.tolist() for batch in np.array_split(np.arange(len(row_sets)), count)]


class _Batch:
    """Members that train as one tensor."""

    def __init__(
        self,
        row_sets: Sequence[TrainingRows],
        classes: int,
        settings: NetworkSettings,
        alphas: Sequence[float],
    ) -> None:
        self.inputs, self.spread = inputs_for(row_sets), settings.start_spread
        self.scalings = [row_set.scaling for row_set in row_sets]
        self.objective = CrossEntropy(self.inputs, row_sets, classes, settings.hidden_units, alphas)

    def start(self, seeds: Sequence[int]) -> Array:
        points = np.zeros(self.objective.shape, FLOAT)
        layers = zip(seeds, self.scalings, *self.objective.layers(points), strict=True)
        for seed, scaling, first, second in layers:
            random = np.random.default_rng(seed)
            units = len(first)
            second[:, :-1] = random.standard_normal((len(second), units)) / np.sqrt(units)
            first[:, -1] = random.standard_normal(units) * self.spread
            slopes = random.standard_normal((self.inputs.size - 1, units), FLOAT).T
            first[:, :-1] = slopes * (self.spread / np.sqrt(max(1, scaling.variance)))
        return points

    def network(
        self, points: Array, place: int, iterations: int, converged: bool = False
    ) -> Network:
        first, second = (layer[place] for layer in self.objective.layers(points))
        return Network(
            self.scalings[place],
            hidden_weights=self.inputs.column_weights(place, first),
            hidden_bias=first[:, -1].copy(),
            output_weights=second[:, :-1].T.copy(),
            output_bias=second[:, -1].copy(),
            iterations=iterations,
            converged=bool(converged),
        )
