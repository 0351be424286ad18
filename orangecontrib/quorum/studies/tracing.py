"""Tracing the labels by experiment: what changes on each link when they are shuffled.

Nothing that reaches a model may depend on the labels that it is tested on. So only the tested
rows' labels are shuffled, and a step that learns from the training rows alone changes nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import Table, Variable

from ..checks.canvas.case import Trace
from ..checks.canvas.flow import RowNames
from ..checks.canvas.graph import Gap, Link, Node, data_before, links_before, sources_of
from ..checks.canvas.scores import Method, Score, scores_in
from ..core.arrays import Array, column_blocks, same_storage_columns
from ..core.messages import listed
from ..data.lineage import IMPUTATION, fitted_step, parents
from ..data.tables import column_values
from .shuffle_test import ShuffledScores, with_labels_from


@dataclass(frozen=True)
class Labels:
    """The columns that hold a score's target, and the widgets that first send them."""

    names: frozenset[str]
    origins: frozenset[Node]

    @classmethod
    def of(cls, score: Score) -> "Labels":
        tables = (link.table for link in score.tables if link.table is not None)
        targets = (target for table in tables for target in table.domain.class_vars)
        names = frozenset(column.name for target in targets for column in _earlier_selves(target))
        holding = {link for link in links_before(score.tables) if not names.isdisjoint(link.names)}
        origins = (
            node for node in sources_of(holding) if holding.isdisjoint(links_before(node.inputs))
        )
        return cls(names, frozenset(origins))


def _earlier_selves(column: Variable) -> Iterator[Variable]:
    """The column, and those that it was renamed, recoded or filled in from."""
    yield column
    above = parents(column) or ()
    if len(above) == 1 or fitted_step(column) == IMPUTATION:
        yield from _earlier_selves(above[0])


def tested_among(table: Table, score: Score, rows: RowNames) -> Array:
    """Marks the rows of an earlier table that are tested."""
    assert score.tested.table is not None
    return np.isin(rows.of(table), rows.of(score.tested.table))


def shuffled_among(table: Table, names: frozenset[str], marked: Array) -> Table:
    sources, rows = np.arange(len(table)), np.flatnonzero(marked)
    sources[rows] = np.random.default_rng(0).permutation(rows)
    return with_labels_from(table, names, sources)


@dataclass(frozen=True)
class Change:
    """How one link differs between two runs. `features` are among the `columns`."""

    rows: bool = False
    columns: frozenset[str] = frozenset()
    features: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return self.rows or bool(self.columns)


class Difference:
    """Between two runs of one workflow, whose graphs list the same widgets and links."""

    def __init__(self, first: list[Node], second: list[Node], labels: Labels) -> None:
        self.labels, self._found = labels, dict[Link, Change]()
        self._twins = {
            link: twin
            for node, other in zip(first, second, strict=True)
            for link, twin in zip(node.inputs, other.inputs, strict=True)
        }

    def _inputs(self, node: Node) -> list[Link]:
        return [] if node in self.labels.origins else node.inputs

    def on(self, link: Link) -> Change:
        if link not in self._found:
            self._found[link] = _change(link, self._twins[link], self.labels.names)
        return self._found[link]

    def reaches(self, score: Score) -> bool:
        return any(change.rows or change.features for change in map(self.on, score.tables))

    def features_at(self, score: Score) -> list[str]:
        return sorted({name for link in score.tables for name in self.on(link).features})

    def moved_rows(self, score: Score) -> list[Node]:
        """The widgets whose rows changed first."""
        moved = [link for link in links_before(score.tables, self._inputs) if self.on(link).rows]
        return [node for node in sources_of(moved) if not set(moved) & set(self._inputs(node))]

    def to_blame(self, score: Score) -> list[Node]:
        """The widgets where the changes began that reach the score, and where they became rows."""
        blamed, seen = [], set[Link]()
        waiting = [link for link in score.tables if self.on(link).rows or self.on(link).features]
        for link in waiting:
            if link not in seen:
                seen.add(link)
                waiting += (causes := self._causes(link))
                blamed += [] if causes else [link.source]
        return list(dict.fromkeys([*blamed, *self.moved_rows(score)]))

    def _causes(self, link: Link) -> list[Link]:
        """The changed links before its source that explain this one. A model explains nothing by
        itself, so the links behind it stand in for it."""
        inputs = links_before(
            self._inputs(link.source), lambda node: [] if _sends_data(node) else self._inputs(node)
        )
        changed, own = [each for each in inputs if self.on(each)], self.on(link)
        direct = [
            each
            for each in changed
            if self.on(each).rows or self.on(each).features or self.on(each).columns & own.columns
        ]
        return direct or changed


def _sends_data(node: Node) -> bool:
    return any(link.names for link in node.links_out)


def _change(link: Link, twin: Link, labels: frozenset[str]) -> Change:
    first, second = link.table, twin.table
    if first is second and first is not None:
        return Change()
    features = link.features | twin.features
    names = (link.names ^ twin.names) | (link.features ^ twin.features)
    rows = (first is None) != (second is None)
    if first is not None and second is not None:
        if (aligned := _in_the_order_of(first, second)) is None:
            rows = True
        else:
            names |= frozenset(_differing(first, aligned))
    names -= labels - features
    return Change(rows, names, names & features)


def _in_the_order_of(first: Table, second: Table) -> Table | None:
    """None if it has other rows. Rows that a widget numbers anew in each run go by their places."""
    if len(first) != len(second):
        return None
    if np.array_equal(first.ids, second.ids) or not np.isin(first.ids, second.ids).any():
        return second
    own, other = (np.argsort(table.ids, kind="stable") for table in (first, second))
    return second[other[np.argsort(own)]] if (first.ids[own] == second.ids[other]).all() else None


def _differing(first: Table, second: Table) -> Iterator[str]:
    """The columns that both have, with other values."""
    places = {column.name: at for at, column in enumerate(second.domain.attributes)}
    shared = [(at, c.name) for at, c in enumerate(first.domain.attributes) if c.name in places]
    if shared and first.X is not second.X:
        own = same_storage_columns(first.X, np.array([at for at, _ in shared]))
        other = same_storage_columns(second.X, np.array([places[name] for _, name in shared]))
        for (span, a), (_, b) in zip(column_blocks(own), column_blocks(other), strict=True):
            differs = ~np.isclose(a, b, atol=1e-12, equal_nan=True).all(axis=0)
            yield from (shared[span.start + at][1] for at in np.flatnonzero(differs))
    others = {column.name: column for column in (*second.domain.class_vars, *second.domain.metas)}
    for column in (*first.domain.class_vars, *first.domain.metas):
        if column.name in others:
            a, b = column_values(first, column), column_values(second, others[column.name])
            if a.dtype == b.dtype == float:
                same = np.allclose(a, b, atol=1e-12, equal_nan=True)
            else:
                same = np.array_equal(a.astype(str), b.astype(str))
            if not same:
                yield column.name


UNDECIDED = Gap(
    "Its rows change with the labels or by chance, and it gave no scores on shuffled labels.",
    "Check that its learner runs.",
)


def trace_of(score: Score, shuffled: Difference, repeated: Callable[[], Difference]) -> Trace:
    """`repeated` runs the workflow once more as it is, which shows what is merely random."""
    if not shuffled.reaches(score):
        return Trace()
    if sources := sorted(score.tested.features & shuffled.labels.names):
        assert score.tested.table is not None
        targets = {target.name for target in score.tested.table.domain.class_vars}
        makers = sources_of(k for k in data_before(score.tested) if targets & k.new_names)
        return Trace(f"The target was made from {listed(sources)}, which is a feature too.", makers)
    blamed = shuffled.to_blame(score)
    # Other rows give other means and other ranks, so the features then prove nothing.
    if shuffled.moved_rows(score) or repeated().reaches(score):
        return Trace(blamed=blamed, gap=UNDECIDED)
    changed = shuffled.features_at(score)
    return Trace(
        f"When the tested rows' labels are shuffled, the features change too: {listed(changed, 3)}."
        " So the labels went into them.",
        blamed,
    )


def judged_by_scores(trace: Trace, shuffled: Sequence[ShuffledScores]) -> Trace:
    """Scores on shuffled labels decide what the trace left open, and can show other leaks too."""
    if trace.evidence or not shuffled:
        return trace
    if leaked := next((each for each in shuffled if each.leaks), None):
        evidence = f"On shuffled labels, with nothing to learn, it scores {leaked.figures}."
        return Trace(evidence, trace.blamed, by_scores=True)
    return Trace() if trace.gap in (None, UNDECIDED) else trace


def testable_scores(nodes: Iterable[Node]) -> dict[Score, Labels]:
    """Those that labelled data reaches, with their labels."""
    scores = (score for score in scores_in(nodes) if score.method is not Method.PICTURE)
    return {score: labels for score in scores if (labels := Labels.of(score)).origins}
