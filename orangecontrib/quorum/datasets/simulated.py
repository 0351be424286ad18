"""Seeded tables for the lessons: shapes in a plane, and small studies that each hold one trap."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from ..core.arrays import Array
from ..core.limits import check_range

MOST_SIMULATED_ROWS = 100_000
Random = np.random.Generator


def _table(
    columns: Mapping[str, Array], target: str, classes: tuple[str, str], labels: Array
) -> Table:
    domain = Domain(list(map(ContinuousVariable, columns)), DiscreteVariable(target, classes))
    return Table.from_numpy(domain, np.column_stack(list(columns.values())), labels)


def _numbered(name: str, values: Array) -> dict[str, Array]:
    return {f"{name} {number}": column for number, column in enumerate(values.T, start=1)}


def _plane(
    shape: Callable[[Array, Array], Array], blur: float, labels: Array, random: Random
) -> Table:
    """A shape gives complex numbers, from each row's class and its place along the shape."""
    points = shape(labels, random.random(len(labels)))
    x, y = np.array([points.real, points.imag]) + random.normal(0, blur, (2, len(labels)))
    return _table({"x": x, "y": y}, "class", ("C1", "C2"), labels)


def _moons(labels: Array, along: Array) -> Array:
    return np.asarray((1 - 2 * labels) * (np.exp(np.pi * 1j * along) - 0.5 - 0.25j))


def _rings(labels: Array, along: Array) -> Array:
    return np.asarray((0.5 + 0.6 * labels) * np.exp(2j * np.pi * along))


def _spirals(labels: Array, along: Array) -> Array:
    turned = np.sqrt(0.03 + along)
    return np.asarray(turned * np.exp(1j * np.pi * (2.5 * turned + labels)))


def _blobs(labels: Array, _along: Array) -> Array:
    return np.asarray((labels - 0.5) * (1 + 1j))


def _clinic(discharged: bool, labels: Array, random: Random) -> Table:
    tests = random.standard_normal((len(labels), 8))
    tests[:, :3] += 0.8 * labels[:, None]
    table = _table(_numbered("blood test", tests), "infection", ("no", "yes"), labels)
    treated = discharged * (labels ^ (random.random(len(labels)) < 0.01))
    return table.add_column(DiscreteVariable("antibiotics", ("no", "yes")), treated)


def _readings(labels: Array, random: Random) -> Table:
    days = len(labels)
    states = np.repeat(np.arange(days) % 2, random.integers(days // 20 + 1, days // 8 + 3, days))
    walks = random.standard_normal((days, 20)).cumsum(axis=0)
    table = _table(_numbered("sensor", walks), "machine", ("sound", "faulty"), states[:days])
    return table.add_column(ContinuousVariable("day", 0), np.arange(days) + 1.0, to_metas=True)


def _scans(brightness: float, labels: Array, random: Random) -> Table:
    usual = np.random.default_rng(0).normal(6, 1, 300)
    logs = usual + random.normal(0, 0.4, (len(labels), len(usual)))
    logs[:, :12] += 0.45 * labels[:, None]
    return _table(
        _numbered("gene", brightness * np.exp(logs)), "tissue", ("healthy", "tumour"), labels
    )


def _curve(labels: Array, random: Random) -> Table:
    x = random.random((len(labels), 1))
    y = np.sin(2 * np.pi * x[:, 0]) + random.normal(0, 0.3, len(labels))
    return Table.from_numpy(Domain([ContinuousVariable("x")], ContinuousVariable("y")), x, y)


@dataclass(frozen=True)
class Simulation:
    title: str
    description: str
    draw: Callable[[Array, Random], Table]
    has_classes: bool = True


_CLINIC = "Patients with eight blood tests, three of which say a little about infection. "
_SCANS = "Raw intensities of 300 genes, twelve of which are higher in tumours. "
SIMULATIONS = {
    "moons": Simulation("Moons", "Two half-moons that interlock.", partial(_plane, _moons, 0.2)),
    "rings": Simulation("Rings", "One ring inside another.", partial(_plane, _rings, 0.14)),
    "spirals": Simulation(
        "Spirals", "Two arms that wind round each other.", partial(_plane, _spirals, 0.05)
    ),
    "blobs": Simulation("Blobs", "Two clouds that overlap.", partial(_plane, _blobs, 0.45)),
    "curve": Simulation(
        "Noisy curve",
        "A numeric target: one wave along x, with noise. No model can reach an RMSE under 0.3.",
        _curve,
        has_classes=False,
    ),
    "clinic": Simulation(
        "Clinic: records", _CLINIC + "The records were closed at discharge.", partial(_clinic, True)
    ),
    "clinic-new": Simulation(
        "Clinic: new patients", _CLINIC + "They have only just arrived.", partial(_clinic, False)
    ),
    "readings": Simulation(
        "Daily readings",
        "Twenty sensors that drift from day to day, on a machine whose faults last for weeks.",
        _readings,
    ),
    "scans": Simulation("Scans: first scanner", _SCANS.strip(), partial(_scans, 1.0)),
    "scans-new": Simulation(
        "Scans: second scanner", _SCANS + "They come from another hospital.", partial(_scans, 0.5)
    ),
}


def simulate(name: str, rows: int, label_noise: float, seed: int) -> Table:
    """`label_noise` is the share of rows that get the other class's label."""
    check_range("The number of rows", rows, 2, MOST_SIMULATED_ROWS)
    random = np.random.default_rng(seed)
    table = SIMULATIONS[name].draw(random.permutation(rows) % 2, random).copy()
    flipped = random.permutation(rows)[: round(label_noise * rows)]
    with table.unlocked():
        table.Y[flipped] = 1 - table.Y[flipped]
    table.name = name
    return table
