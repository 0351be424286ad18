"""A recipe run before the split and inside it, on true labels and on shuffled ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from Orange.base import Learner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from ..core.arrays import Array, dense_if_small
from ..core.folds import count_units, shuffle_labels
from ..core.giveaways import giveaway_columns
from ..core.limits import MAX_PERMUTATIONS, check_range
from ..core.problems import Note, blaming, counted, listed, warn_about
from ..core.progress import Progress, share, silent
from ..learning.groups import copies_of, grouped_by, marked_groups, units_of
from ..learning.labels import read_classes
from ..learning.recipes import Recipe, Step, fit_recipe, steps_of
from ..learning.tables import layout_of, rebuilt
from ..learning.training import TrainingData, training_data
from ..learning.wrapper import PreprocessInCV
from .advice import data_notes
from .splitting import split, votes_for
from .workers import spread

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Leakage:
    """Accuracies of forced calls. Without a recipe the leaky ones equal the safe ones."""

    leaky: float
    safe: float
    leaky_shuffled: Array
    safe_shuffled: Array
    majority: float
    rows: int
    has_recipe: bool
    notes: list[Note]

    @property
    def p_value(self) -> float:
        """How often shuffled labels did as well as the true ones, counting those among them."""
        as_good = int((self.safe_shuffled >= self.safe - 1e-12).sum())
        return (1 + as_good) / (1 + len(self.safe_shuffled))

    def verdict(self) -> list[str]:
        """What the figures say, in plain words."""
        return [*self._on_the_leak(), self._on_chance()]

    def _on_the_leak(self) -> Iterator[str]:
        if not self.has_recipe:
            return
        yield (
            f"With the recipe fitted before the split, accuracy is {self.leaky:.0%}; fitted inside "
            f"it, {self.safe:.0%}. {_difference(self.leaky, self.safe)}"
        )
        leaky, safe = self.leaky_shuffled.mean(), self.safe_shuffled.mean()
        yield (
            f"On shuffled labels, with nothing to learn, the two average {leaky:.0%} and "
            f"{safe:.0%}. {_difference(leaky, safe)}"
        )

    def _on_chance(self) -> str:
        count, p = len(self.safe_shuffled), self.p_value
        if p <= SIGNIFICANCE:
            judgement = "beats chance"
        elif p == 1 / (count + 1):
            judgement = "needs more shuffles to be judged"
        else:
            judgement = "cannot be told from chance"
        smallest = ""
        if p == 1 / (count + 1):
            smallest = f", the smallest that {counted(count, 'permutation')} can give"
        return (
            f"The honest score, {self.safe:.0%}, {judgement}: p = {p:.2g}{smallest}. "
            f"Always guessing the commonest class scores {self.majority:.0%}."
        )

    def table(self) -> Table:
        """A row for each score."""
        arms = [(1, self.safe, self.safe_shuffled), (0, self.leaky, self.leaky_shuffled)]
        rows = [
            (score, arm, number > 0, number or np.nan)
            for arm, true, shuffled in arms[: 1 + self.has_recipe]
            for number, score in enumerate([true, *shuffled])
        ]
        domain = Domain(
            [
                ContinuousVariable("Accuracy"),
                DiscreteVariable("Recipe fitted", ("before the split", "inside the split")),
                DiscreteVariable("Labels", ("true", "shuffled")),
                ContinuousVariable("Permutation", number_of_decimals=0),
            ]
        )
        table = Table.from_numpy(domain, np.array(rows, float))
        table.name = "Leakage scores"
        return table


def _difference(leaky: float, safe: float) -> str:
    points = round(100 * leaky) - round(100 * safe)
    return f"The leak adds {counted(points, 'point')}." if points > 0 else "The leak adds nothing."


def check_leakage(
    learner: Learner,
    preprocessor: Recipe,
    data: Table,
    permutations: int = 100,
    folds: int | None = 10,
    groups: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Leakage:
    """Measure what fitting `preprocessor` before the split adds, and test the honest score."""
    result = run_leakage(learner, preprocessor, data, permutations, folds, groups, seed, n_jobs)
    warn_about(result.notes)
    return result


def run_leakage(
    learner: Learner,
    preprocessor: Recipe,
    data: Table,
    permutations: int = 100,
    folds: int | None = 10,
    groups: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
    show: Callable[[Leakage], None] = lambda _partial: None,
) -> Leakage:
    check_range("The number of permutations", permutations, 1, MAX_PERMUTATIONS)
    grouped = grouped_by(data, groups)
    training = training_data(grouped)
    steps = steps_of(preprocessor)
    notes = [*data_notes(grouped, training), *_suspicions(training)]
    majority = float(training.classes.sizes().max() / len(training.rows))
    work = partial(_both_ways, learner, steps, units_of(training.table), folds, seed)
    scores = np.empty((2, permutations + 1))
    for done, pair in enumerate(
        spread(work, training.table, range(permutations + 1), n_jobs, progress), start=1
    ):
        scores[:, done - 1] = pair
        leaky, safe = scores[:, :done]
        result = Leakage(
            float(leaky[0]),
            float(safe[0]),
            leaky[1:],
            safe[1:],
            majority,
            len(training.rows),
            bool(steps),
            notes,
        )
        show(result)
    return result


def _both_ways(
    learner: Learner,
    steps: tuple[Step, ...],
    units: Array,
    folds: int | None,
    seed: int,
    data: Table,
    permutation: int,
    progress: Progress,
) -> tuple[float, float]:
    """Permutation 0 has the true labels, and the folds that Cross-Validate would use."""
    own_seed = [seed, permutation] if permutation else [seed]
    if permutation:
        random = np.random.default_rng([*own_seed, 1])
        data = rebuilt(data, Y=shuffle_labels(data.Y, units, random))
    where = f"Permutation {permutation}" if permutation else "The run on true labels"
    with blaming(where):
        fold_of = split(training_data(data, least_classes=1).labels, units, folds, own_seed)
        safe = _accuracy(PreprocessInCV(learner, steps), data, fold_of, share(progress, 0, 2))
        if not steps:
            return safe, safe
        prepared = fit_recipe(steps, data)
        if not np.array_equal(prepared.ids, data.ids):
            # The mistake being measured: rows that the recipe copied fall on both sides.
            labels = training_data(prepared, least_classes=1).labels
            fold_of = split(labels, marked_groups(prepared), folds, own_seed)
        return _accuracy(PreprocessInCV(learner), prepared, fold_of, share(progress, 1, 2)), safe


def _accuracy(learner: PreprocessInCV, data: Table, fold_of: Array, progress: Progress) -> float:
    truth = read_classes(data, data.domain.class_var).codes
    right, count = 0, int(fold_of.max()) + 1
    for fold in range(count):
        advance = share(progress, fold, count)
        advance(0)
        test = np.flatnonzero(fold_of == fold)
        with blaming(f"Fold {fold + 1}"):
            model = learner(data[np.flatnonzero(fold_of != fold)], advance)
            right += int((votes_for(model, data, test, advance).forced_calls == truth[test]).sum())
    return right / len(data)


def _suspicions(training: TrainingData) -> Iterator[Note]:
    table = training.table
    copies = copies_of(table)
    if count_units(copies) < len(table):
        _, first, inverse = np.unique(copies, return_index=True, return_inverse=True)
        rows = np.flatnonzero(first[inverse] != np.arange(len(table)))
        numbers = training.rows + 1
        pairs = ", ".join(f"{numbers[row]} of {numbers[first[inverse[row]]]}" for row in rows[:5])
        yield Note(
            "copies",
            f"Copied rows: {len(rows):,} (row {pairs}{' …' if len(rows) > 5 else ''}). Here they "
            "stay in one fold; in Test and Score they would inflate the score.",
        )
    categories = layout_of(table.domain).categories
    columns = giveaway_columns(dense_if_small(table.X), training.labels, categories)
    if len(columns):
        yield Note(
            "giveaway",
            f"One column alone gives the class away: "
            f"{listed(table.domain.attributes[column].name for column in columns)}. If it is an id "
            "or was recorded after the outcome, remove it in Select Columns.",
        )
