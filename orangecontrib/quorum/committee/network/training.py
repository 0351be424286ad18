"""Training many networks together."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from ...core.arrays import Array
from ...core.limits import MAX_HIDDEN_UNITS, MAX_WEIGHTS, check_range
from ...core.messages import InputError
from ...core.progress import Progress, silent
from ...core.threads import thread_map
from .inputs import SparseInputs, form_for
from .lbfgs import minimise
from .network import Network
from .objective import CrossEntropy
from .rows import TrainingRows
from .scaling import FLOAT, fit_scalings

# A committee's members train as one tensor up to about the size of the processor's cache.
BATCH_CELLS = 1 << 19
# With more input cells than this in a batch, wide data would break the memory budget.
BATCH_INPUT_CELLS = 1 << 22
# Several committees share a tensor up to this size. Past it, a larger one saves no time.
SHARED_BATCH_CELLS = 1 << 18


@dataclass(frozen=True)
class NetworkSettings:
    """`start_spread` is that of a hidden unit's input at the start. At 0.5, tanh is near linear."""

    hidden_units: int
    max_iter: int
    tol: float
    alpha: float
    start_spread: float = 0.5

    @property
    def but_for_the_penalty(self) -> Hashable:
        return self.hidden_units, self.max_iter, self.tol, self.start_spread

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
class Observer:
    """Watches networks train: `see(iteration=..., network=...)` is called at these iterations."""

    iterations: Container[int]
    see: Callable[..., None]


@dataclass(frozen=True, eq=False)
class NetworkJob:
    rows: TrainingRows
    classes: int
    settings: NetworkSettings
    seed: int
    observer: Observer | None = None

    @property
    def cells(self) -> int:
        """About how many numbers its training touches in each iteration."""
        height, units = len(self.rows.rows), self.settings.hidden_units + self.classes
        return height * (min(self.rows.width, height) + 2 * units)


def train_networks(
    committees: Sequence[Sequence[NetworkJob]], progress: Progress = silent
) -> list[list[Network]]:
    """A network for each job. A committee gets the very same networks as it would alone."""
    batches = _shared([batch for jobs in committees for batch in _batches(jobs)])
    done = [0.0] * len(batches)

    def train(index: int) -> list[Network]:
        def advance(fraction: float) -> None:
            done[index] = fraction
            progress(sum(done) / len(done))

        advance(0)
        networks = _Batch(batches[index]).train(advance)
        advance(1)
        return networks

    trained = {
        job: network
        for batch, networks in zip(batches, thread_map(train, range(len(batches))), strict=True)
        for job, network in zip(batch, networks, strict=True)
    }
    return [[trained[job] for job in jobs] for jobs in committees]


def _batches(jobs: Sequence[NetworkJob]) -> Iterator[list[NetworkJob]]:
    """Jobs that differ in their penalty alone train together. They are split by the data's size,
    and never by the machine's, so that results are the same everywhere."""
    alike = defaultdict(list)
    for job in jobs:
        alike[job.settings.but_for_the_penalty].append(job)
    for own in alike.values():
        inputs = max(len(job.rows.rows) * job.rows.width for job in own)
        size = min(BATCH_CELLS // max(job.cells for job in own), BATCH_INPUT_CELLS // inputs)
        if any(sp.issparse(job.rows.matrix) for job in own):
            size = 1
        count = -(-len(own) // max(1, size))
        if count > 1:
            count = min(count + count % 2, len(own))  # an even number keeps two threads busy
        for places in np.array_split(np.arange(len(own)), count):
            yield [own[place] for place in places]


def _shared(batches: list[list[NetworkJob]]) -> list[list[NetworkJob]]:
    """Joins small batches whose tensors have the same shape, which changes no number in them."""
    joined: list[list[NetworkJob]] = []
    latest: dict[tuple[object, ...], list[NetworkJob]] = {}
    for batch in batches:
        first, form = batch[0], form_for(batch[0].rows)
        size = max(form.size_of(job.rows) for job in batch)
        height = max(len(job.rows.rows) for job in batch)
        shape = form, size, height, first.classes, first.settings.but_for_the_penalty
        earlier = latest.get(shape, [])
        cells_each = max(first.cells, height * first.rows.width)
        fits = (len(earlier) + len(batch)) * cells_each <= SHARED_BATCH_CELLS
        if earlier and fits and form is not SparseInputs:
            earlier.extend(batch)
        else:
            latest[shape] = batch
            joined.append(batch)
    return joined


class _Batch:
    """Networks that train as one tensor."""

    def __init__(self, jobs: Sequence[NetworkJob]) -> None:
        self._jobs, self._settings = jobs, jobs[0].settings
        row_sets, alphas = [job.rows for job in jobs], [job.settings.alpha for job in jobs]
        distinct = list(dict.fromkeys(row_sets))  # several penalties may be tried on one set
        scaling_of = dict(zip(distinct, fit_scalings(distinct), strict=True))
        self._scalings = [scaling_of[own] for own in row_sets]
        self._inputs = form_for(row_sets[0])(row_sets, self._scalings)
        self._objective = CrossEntropy(
            self._inputs, row_sets, jobs[0].classes, self._settings.hidden_units, alphas
        )

    def train(self, progress: Progress) -> list[Network]:
        settings = self._settings
        observed = [(at, job.observer) for at, job in enumerate(self._jobs) if job.observer]

        def watch(iteration: int, points: Callable[[], Array]) -> None:
            progress(iteration / settings.max_iter)
            for place, observer in observed:
                if iteration in observer.iterations:
                    network = self._network(points(), place, iteration, converged=False)
                    observer.see(iteration=iteration, network=network)

        end = minimise(self._objective, self._start(), settings.max_iter, settings.tol, watch)
        results = zip(end.iterations.tolist(), end.converged.tolist(), strict=True)
        return [self._network(end.points, place, *each) for place, each in enumerate(results)]

    def _start(self) -> Array:
        points, spread = np.zeros(self._objective.shape, FLOAT), self._settings.start_spread
        first, second = self._objective.layers(points)
        (_, units, size), classes = first.shape, second.shape[1]
        seeds = [job.seed for job in self._jobs]
        drawn = {seed: _normal_weights(seed, size - 1, units, classes) for seed in set(seeds)}
        outputs, biases, slopes = map(np.array, zip(*map(drawn.get, seeds), strict=True))
        variances = np.maximum(1, [scaling.variance for scaling in self._scalings])
        second[:, :, :-1] = outputs / np.sqrt(units)
        first[:, :, -1] = biases * spread
        first[:, :, :-1] = slopes * (spread / np.sqrt(variances))[:, None, None]
        return points

    def _network(self, points: Array, place: int, iterations: int, converged: bool) -> Network:
        first, second = (layer[0] for layer in self._objective.layers(points[place : place + 1]))
        return Network(
            self._scalings[place],
            hidden_weights=self._inputs.column_weights(place, first),
            hidden_bias=first[:, -1].copy(),
            output_weights=second[:, :-1].T.copy(),
            output_bias=second[:, -1].copy(),
            iterations=iterations,
            converged=converged,
        )


def _normal_weights(seed: int, inputs: int, units: int, classes: int) -> tuple[Array, Array, Array]:
    """For the output layer, the hidden biases and the hidden layer."""
    random = np.random.default_rng(seed)
    outputs, biases = random.standard_normal((classes, units)), random.standard_normal(units)
    return outputs, biases, random.standard_normal((inputs, units), FLOAT).T
