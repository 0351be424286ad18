"""Tables whose rows are not independent, and some that only look so. For tests and benchmarks."""

from typing import Any

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)
from scipy.signal import lfilter

from orangecontrib.quorum import make_noise
from orangecontrib.quorum.core.arrays import Array


def numbers(X: Array, y: Array) -> Table:
    features = [ContinuousVariable(f"x{number + 1}") for number in range(X.shape[1])]
    target = DiscreteVariable("class", [f"c{code}" for code in range(int(y.max()) + 1)])
    return Table.from_numpy(Domain(features, target), X * 1.0, y * 1.0)


def with_column(
    table: Table, name: str, values: Array, kind: str = "categories", feature: bool = False
) -> Table:
    """`kind` is categories, numbers, time or text."""
    if kind == "categories":
        variable = DiscreteVariable(name, [f"v{code}" for code in range(int(values.max()) + 1)])
    elif kind == "text":
        variable, values = StringVariable(name), np.array([f"id {v}" for v in values], object)
    else:
        variable = TimeVariable(name) if kind == "time" else ContinuousVariable(name)
    return table.add_column(variable, values, to_metas=not feature)


def without_metas(table: Table) -> Table:
    return table.transform(Domain(table.domain.attributes, table.domain.class_var))


def patients(
    seed: int = 0, rows: int = 120, columns: int = 100, each: int = 4, **options: int
) -> Table:
    return make_noise(rows, columns, rows_per_patient=each, seed=seed, **options)


def _answers(seed: int, columns: int) -> Table:
    random = np.random.default_rng(seed)
    return numbers(random.random((300, columns)) < 0.15, random.permutation(300) % 2)


def doubled_answers(seed: int = 0, columns: int = 30) -> Table:
    """Yes-or-no answers with random classes, in a file that was joined to itself."""
    once = _answers(seed, columns)
    return numbers(np.tile(once.X, (2, 1)), np.tile(once.Y, 2))


def resampled_answers(seed: int = 0) -> Table:
    """Drawn with replacement and saved, which leaves no sign of it but the repeats."""
    drawn = _answers(seed, 30)[np.random.default_rng(seed).integers(300, size=600)]
    return numbers(drawn.X, drawn.Y)


def mostly_zeros(seed: int = 0) -> Table:
    random, y = np.random.default_rng(seed), np.arange(600) % 2
    X = random.lognormal(3, 1, (600, 6)).round(2)
    X[(y == 0) & (random.random(600) < 0.8)] = 0
    return numbers(X, y)


def cities(seed: int = 0) -> Table:
    """Nested categories. The city tells the class nine times in ten."""
    random = np.random.default_rng(seed)
    city = random.integers(40, size=600)
    y = (random.permutation(40) % 2)[city] ^ (random.random(600) < 0.1)
    table = numbers(np.empty((600, 0)), y)
    for name, codes in (("city", city), ("county", city // 2), ("region", city // 8)):
        table = with_column(table, name, codes, feature=True)
    return table


def walks(
    seed: int = 0, rows: int = 400, run: int = 40, regular: bool = False, **column: Any
) -> Table:
    """Random walks. The class changes in long runs, and has nothing to do with them."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 20)).cumsum(axis=0)
    lengths = np.full(rows, run) if regular else random.integers(run // 2, 3 * run // 2, rows)
    table = numbers(X, np.repeat(np.arange(rows) % 2, lengths)[:rows])
    options: dict[str, Any] = {"name": "when", "kind": "time", **column}
    return with_column(table, values=np.arange(rows) * 1.0, **options)


def subjects(
    seed: int,
    sizes: Array,
    alike: float = 1.0,
    signal: float = 0.0,
    mixed: bool = False,
    signal_spread: float = 0.0,
) -> Table:
    """A meta names each row's donor, whose rows are shifted alike in 20 columns.

    A donor has one class, unless they are `mixed`. The class shifts the first column by `signal`,
    which differs from donor to donor by `signal_spread`.
    """
    random, donor = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    y = random.integers(2, size=len(donor)) if mixed else donor % 2
    X = random.normal(size=(len(donor), 20)) + alike * random.normal(size=(len(sizes), 20))[donor]
    X[:, 0] += (y - 0.5) * random.normal(signal, signal_spread, len(sizes))[donor]
    return with_column(numbers(X, y), "donor", donor)


def donors(seed: int = 0, count: int = 6, each: int = 30) -> Table:
    return subjects(seed, np.full(count, each))


def visits(seed: int = 0, count: int = 40, name: str = "Pig") -> Table:
    """As Orange reads a study's file: the id is a feature, and only baselines tell pigs apart."""
    random, pig = np.random.default_rng(seed), np.repeat(np.arange(count), 6)
    table = numbers(random.normal(size=(len(pig), 1)), (random.permutation(count) % 2)[pig])
    columns = {
        name: 4600 + random.permutation(count)[pig],
        "Start": random.normal(25, 3, count).round(1)[pig],
        "Litter": random.integers(15, size=count)[pig],
        "Week": np.arange(len(pig)) % 6,
    }
    for title, values in columns.items():
        table = with_column(table, title, values * 1.0, "numbers", feature=True)
    return table


def barcodes(seed: int = 0) -> Table:
    """Each patient's four rows have names like STDY-AB-1007-02A, and no other id."""
    data = patients(seed, rows=160)
    names = [
        f"STDY-{'AB' if row % 8 < 4 else 'C9'}-{1000 + row // 4}-0{row % 4}A" for row in range(160)
    ]
    return without_metas(data).add_column(StringVariable("sample"), np.array(names, object))


def shops(seed: int = 0, shared: float = 1.0) -> Table:
    """Five shops on 150 dates. Their sales are random walks, of which they share a part."""
    random, date = np.random.default_rng(seed), np.repeat(np.arange(150), 5)
    steps = shared * random.normal(size=(150, 1, 10)) + 0.3 * random.normal(size=(150, 5, 10))
    runs = np.repeat(np.arange(150) % 2, random.integers(8, 22, 150))
    table = numbers(steps.cumsum(axis=0).reshape(750, 10), runs[date])
    table = with_column(table, "shop", np.arange(750) % 5)
    return with_column(table, "date", date * 86_400.0, "time")


def fields(seed: int = 0, rows: int = 600) -> Table:
    """The features and the class vary smoothly over a map, and are unrelated."""
    random = np.random.default_rng(seed)
    places = random.random((rows, 2))
    waves = np.cos(places @ random.normal(0, 10, (2, 9 * 40)) + random.uniform(0, 7, 9 * 40))
    values = waves.reshape(rows, 9, 40).sum(axis=2)
    table = numbers(values[:, 1:], values[:, 0] > np.median(values[:, 0]))
    for name, degrees in (("Latitude", 45 + places[:, 0]), ("Longitude", 14 + places[:, 1])):
        table = with_column(table, name, degrees, "numbers", feature=True)
    return table


def drifting(seed: int = 0, rows: int = 1000) -> Table:
    """Independent rows, whose class goes by the first column early on and by the second later."""
    random, turn = np.random.default_rng(seed), np.linspace(0, np.pi, rows)
    X = random.normal(size=(rows, 5))
    y = np.cos(turn) * X[:, 0] + np.sin(turn) * X[:, 1] + random.normal(0, 0.3, rows) > 0
    return with_column(numbers(X, y), "date", np.arange(rows) * 86_400.0, "time")


def postcodes(seed: int = 0) -> Table:
    """The rows of a postcode share two figures about it, and mostly their class."""
    random = np.random.default_rng(seed)
    area = random.integers(40, size=400)
    y = (random.permutation(40) % 2)[area] ^ (random.random(400) < 0.1)
    X = np.c_[random.normal(size=400), random.normal(size=(40, 2))[area]]
    return with_column(numbers(X, y), "postcode", area, feature=True)


def with_class_means(data: Table, areas: int = 60) -> Table:
    """With the mean class of each row's area, which is drawn by lot."""
    area = np.random.default_rng(1).integers(areas, size=len(data))
    means = np.bincount(area, data.Y) / np.maximum(np.bincount(area), 1)
    return with_column(data, "area risk", means[area].round(3), "numbers", feature=True)


def under_both_classes(rows: int = 32) -> Table:
    return numbers(np.tile(make_noise(rows, 10).X, (2, 1)), np.arange(2 * rows) // rows)


def batched(batch: Array, y: Array, name: str = "batch", **column: Any) -> Table:
    """Noise in which each batch shifts every column, and the class shifts none."""
    random = np.random.default_rng(0)
    X = random.normal(size=(len(y), 200)) + 0.7 * random.normal(size=(batch.max() + 1, 200))[batch]
    return with_column(numbers(X, y), name, batch * 1.0, **column)


def aggregated(table: Table) -> Table:
    rows, counts = np.unique(np.c_[table.X, table.Y], axis=0, return_counts=True)
    return Table.from_numpy(table.domain, rows[:, :-1].copy(), rows[:, -1].copy(), W=counts * 1.0)


def _extended(data: Table, X: Array, Y: Array) -> Table:
    return Table.from_numpy(data.domain, np.vstack([data.X, X]), np.r_[data.Y, Y])


def with_near_copies(data: Table) -> Table:
    """Each row again, as a second measurement with a little noise."""
    return _extended(data, data.X + np.random.default_rng(0).normal(0, 0.05, data.X.shape), data.Y)


def with_synthetic_rows(data: Table) -> Table:
    """The second class is filled up with points between two of its rows, as SMOTE does."""
    random, rare = np.random.default_rng(0), data.X[data.Y == 1]
    count = len(data) - 2 * len(rare)
    ends, shares = rare[random.integers(len(rare), size=(2, count))], random.random((count, 1))
    return _extended(data, ends[0] * shares + ends[1] * (1 - shares), np.ones(count))


def with_number(table: Table, y: Array) -> Table:
    """The same rows, with a numeric target."""
    domain = Domain(table.domain.attributes, ContinuousVariable("y"), table.domain.metas)
    return Table.from_numpy(domain, table.X, y * 1.0, table.metas)


def numeric_patients(seed: int = 0, count: int = 30, each: int = 4, within: float = 0.0) -> Table:
    """Noise in which a patient's rows have one target, give or take `within`."""
    data = make_noise(count * each, 50, rows_per_patient=each, seed=seed, numeric=True)
    return with_number(data, data.Y + np.random.default_rng(seed).normal(0, within, len(data)))


def numeric_copies(seed: int = 0, codes: int = 0) -> Table:
    """Noise that was drawn with replacement and saved; with `codes`, in yes-or-no columns."""
    random, data = np.random.default_rng([seed, 1]), make_noise(150, codes or 10, seed=seed)
    rows, values = random.integers(150, size=300), data.X > 0 if codes else data.X
    return with_number(numbers(values[rows], data.Y[rows]), random.normal(size=150)[rows])


def numeric_walks(seed: int = 0, rows: int = 400, memory: float = 1.0) -> Table:
    """Random walks, and a target that wanders on its own. It keeps `memory` of its last value."""
    steps = np.random.default_rng([seed, 1]).normal(size=rows)
    return with_number(walks(seed, rows), lfilter([1], [1, -memory], steps))
