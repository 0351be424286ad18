"""A confusion matrix whose last row and column are Unknown, and the figures read from it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array
from ..core.weights import are_counts
from ..splitting.units import Evidence
from .figures import Estimate, Ratio


@dataclass(frozen=True)
class Confusion:
    """`counts[observed, predicted]`. Figures count the cells whose row and column are ticked.

    `cells` holds each sample's cell, as an index into the flattened counts.
    `untrained` marks the classes that the model never saw. Counts respect row weights.
    """

    classes: tuple[str, ...]
    counts: Array
    cells: Array
    untrained: Array
    ticked_rows: Array
    ticked_columns: Array
    evidence: Evidence

    @classmethod
    def count(
        cls,
        classes: tuple[str, ...],
        observed: Array,
        predicted: Array,
        untrained: Collection[str] = (),
        evidence: Evidence | None = None,
    ) -> "Confusion":
        """From class indices, with -1 for Unknown. At first only the Unknown row is unticked."""
        size = len(classes) + 1
        cells = observed % size * size + predicted % size
        evidence = evidence or Evidence.of_plain_rows(len(cells))
        counts = np.bincount(cells, evidence.weights, size * size).reshape(size, size)
        counts = counts.astype(int) if are_counts(counts) else counts
        never_seen = np.array([name in untrained for name in classes], bool)
        known = np.arange(size) < len(classes)
        return cls(classes, counts, cells, never_seen, known, np.ones(size, bool), evidence)

    def ticking(self, rows: Array, columns: Array) -> "Confusion":
        return replace(self, ticked_rows=rows, ticked_columns=columns)

    @property
    def ticked(self) -> Array:
        return np.outer(self.ticked_rows, self.ticked_columns)

    @property
    def correct_cells(self) -> Array:
        return np.diag(self.ticked_rows & self.ticked_columns)

    @property
    def refused_cells(self) -> Array:
        cells = self.ticked & ~self.correct_cells
        cells[:, :-1] = False
        return cells

    @property
    def wrong_cells(self) -> Array:
        return np.asarray(self.ticked & ~self.correct_cells & ~self.refused_cells)

    def _share(self, cells: Array) -> Ratio:
        return Ratio(self.counts[cells].sum().item(), self.counts[self.ticked].sum().item())

    def _estimate(self, cells: Array, among: Array) -> Estimate:
        rows = self.rows_in(among)
        return Estimate.of_hits(cells.ravel()[self.cells[rows]], self.evidence[rows])

    @property
    def correct(self) -> Ratio:
        return self._share(self.correct_cells)

    @property
    def accuracy_interval(self) -> Estimate | None:
        """It counts independent samples: patients, not their rows; rows, not their repeats."""
        if self.accuracy is None:
            return None
        return self._estimate(self.correct_cells, self.ticked)

    @property
    def error_interval_when_called(self) -> Estimate | None:
        if self.correct_when_called.value is None:
            return None
        cells = self.ticked.copy()
        cells[:, -1] = False
        return self._estimate(~self.correct_cells, cells)

    @property
    def wrong(self) -> Ratio:
        return self._share(self.wrong_cells)

    @property
    def refused(self) -> Ratio:
        return self._share(self.refused_cells)

    @property
    def errors(self) -> Ratio:
        return self._share(self.ticked & ~self.correct_cells)

    @property
    def correct_when_called(self) -> Ratio:
        called = (self.counts * self.ticked)[:, :-1]
        return Ratio(called.trace().item(), called.sum().item())

    @property
    def called(self) -> Ratio:
        """Refusals count here even with their column unticked, or coverage would be 100%."""
        called = self.correct_when_called.whole
        return Ratio(called, called + self.counts[self.ticked_rows, -1].sum().item())

    @property
    def majority(self) -> Ratio:
        """What always guessing the commonest observed class would score."""
        sizes = (self.counts * self.ticked).sum(axis=1)
        return Ratio(sizes[:-1].max(initial=0).item(), sizes.sum().item())

    @property
    def outsiders_refused(self) -> Ratio:
        """Among samples of unknown truth or of a class never trained on, ticked or not."""
        rows = self.counts[np.append(self.untrained, True)]
        return Ratio(rows[:, -1].sum().item(), rows.sum().item())

    @property
    def recalls(self) -> list[Ratio]:
        return self._per_class(axis=1)

    @property
    def precisions(self) -> list[Ratio]:
        return self._per_class(axis=0)

    def class_interval(self, code: int, of_precision: bool) -> Estimate | None:
        """Of one class's recall, or its precision."""
        if (self.precisions if of_precision else self.recalls)[code].value is None:
            return None
        own = np.arange(len(self.counts)) == code
        cells = self.ticked & (own if of_precision else own[:, None])
        return self._estimate(self.correct_cells, cells)

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean recall of the classes that have samples."""
        recalls = [recall.part / recall.whole for recall in self.recalls if recall.whole]
        return sum(recalls) / len(recalls) if recalls else None

    def predictive_value(self, called: int, prevalence: float) -> Estimate | None:
        """Of two classes: how often a call of one is right, where that share of samples has it.

        The interval takes both classes' rates at the worse, and the better, end of theirs.
        """
        sizes = self.counts.sum(axis=1)
        if not (sizes[:2].all() and self.counts[:2, called].any()):
            return None
        observed, predicted = np.indices(self.counts.shape)
        hits, false_alarms = (
            self._estimate(predicted == called, observed == code) for code in (called, 1 - called)
        )

        def share_right(hit_rate: float, false_rate: float) -> float:
            return float(
                prevalence * hit_rate / (prevalence * hit_rate + (1 - prevalence) * false_rate)
            )

        return Estimate(
            share_right(hits.value, false_alarms.value),
            share_right(hits.low, false_alarms.high),
            share_right(hits.high, false_alarms.low),
            hits.samples + false_alarms.samples,
        )

    def _per_class(self, axis: int) -> list[Ratio]:
        counts = self.counts * self.ticked
        return list(map(Ratio, counts.diagonal().tolist(), counts.sum(axis=axis).tolist()))[:-1]

    @property
    def accuracy(self) -> float | None:
        return self.correct.value

    @property
    def coverage(self) -> float | None:
        return self.called.value

    def rows_in(self, cells: Array) -> Array:
        """The samples in the marked cells."""
        return np.flatnonzero(cells.ravel()[self.cells])
