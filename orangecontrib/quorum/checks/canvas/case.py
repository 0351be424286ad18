"""One score on its canvas: the steps that shaped its columns, and the widgets to blame."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from Orange.data import Table

from ...core.arrays import Array
from ...core.memo import Memo
from ...data.target import Classes
from ...data.training import kind_of_target
from .flow import ColumnFlow, RowNames
from .graph import Gap, Link, Node, data_before, links_before, sources_of
from .kinds import BY_EYE
from .overlap import must_share_rows
from .scores import Score, score_at
from .steps import CanvasStep, LearnedFrom, steps_at

ERROR_COLUMN = "(error)"


@dataclass(frozen=True)
class Trace:
    """What running the workflow on shuffled labels showed about one score.

    It leaks if there is `evidence`, which may be `by_scores` alone. With a `gap`, the experiment
    gave no answer, and the `blamed` widgets are only suspects.
    """

    evidence: str = ""
    blamed: Sequence[Node] = ()
    gap: Gap | None = None
    by_scores: bool = False


class CanvasView:
    """The widgets that a check can see, and the work that their scores share.

    An evaluator sees just what lies before it, and Workflow Audit the `whole` canvas. The graph
    keeps every table alive, so the memo can go by their ids.
    """

    def __init__(
        self, nodes: list[Node], whole: bool, traces: Mapping[Node, Trace] | None = None
    ) -> None:
        self.nodes, self.whole, self.traces = nodes, whole, traces or {}
        self.rows, self.memo = RowNames(nodes), Memo()


@dataclass(frozen=True)
class StepEffect:
    """A step whose `columns` are features of the score, and which saw `rows` of its tested rows.

    Both are None where no data flows, and it is judged by the links alone.
    """

    step: CanvasStep
    columns: int | None
    rows: int | None


class Origins:
    """Where a table's rows and columns came from. A script has no canvas, and nobody to blame."""

    @property
    def effects(self) -> list[StepEffect]:
        """The steps before the score that learned from data, and shaped its features."""
        return []

    def files(self) -> list[Table]:
        """The tables as they were loaded."""
        return []

    def where_first(self, holds: Callable[[Link], bool]) -> list[Node]:
        """The widgets before the score that put something on a link, and did not receive it."""
        return []

    def repeaters(self) -> list[Node]:
        """The widgets that repeated rows."""
        return []

    def splitters(self) -> list[Node]:
        """Whoever put the rows on their sides: the widget where they part, or the score's own."""
        return []

    def droppers(self, column: str) -> list[Node]:
        """The widgets that removed a column which the tested table lacks."""
        return []

    def unknown_widgets(self) -> list[Node]:
        return []

    def makers(self, column: str) -> list[Node]:
        """The widgets that loaded or made a column."""
        return self.where_first(lambda link: column in link.names)

    def featuring(self, column: str) -> list[Node]:
        """The widgets that made a column a feature."""
        return self.where_first(lambda link: column in link.features)

    def is_recorded(self, column: str) -> bool:
        """A projection's or a model's column has alike rows by its nature, and marks no patient."""
        makers = self.makers(column)
        steps = (step for node in makers for step in steps_at(node))
        return all(step.by_formula for step in steps) and all(n.kind not in BY_EYE for n in makers)


class Case(Origins):
    def __init__(self, score: Score, canvas: CanvasView) -> None:
        self.score, self.canvas, self.table = score, canvas, score.tested.table

    @classmethod
    def before(cls, node: Node | None) -> "Case | None":
        """The score of one of our own widgets, which sees what lies before it."""
        if node is None or (score := score_at(node)) is None:
            return None
        return cls(score, CanvasView([node, *sources_of(links_before(node.inputs))], whole=False))

    @property
    def noun(self) -> str:
        """What to call the target."""
        return (Classes if self.table is None else kind_of_target(self.table.domain)).noun

    @cached_property
    def tested_rows(self) -> Array:
        return np.empty(0, int) if self.table is None else self.canvas.rows.of(self.table)

    def rows_on(self, links: list[Link]) -> Array:
        own = [self.canvas.rows.of(link.table) for link in links if link.table is not None]
        return np.concatenate([np.empty(0, int), *own])

    @cached_property
    def effects(self) -> list[StepEffect]:
        return [
            effect
            for node in sources_of(data_before(*self.score.tables))
            for flow in self.canvas.memo.once(node, partial(_column_flows, node))
            if (effect := self._effect(flow))
        ]

    def _effect(self, flow: ColumnFlow) -> StepEffect | None:
        step = flow.step
        if any(link.table is None for link in (*self.score.tables, *step.seen)):
            return StepEffect(step, None, None) if self._must_have_seen(step) else None
        kept = [flow.on(link) & link.features for link in self.score.tables]
        if step.selects:  # a choice is undone where the other columns come back
            offered = frozenset[str]().union(*(link.features for link in step.seen))
            undone = [offered <= link.features for link in self.score.tables]
            narrowed = any(offered - step.marks(link) for link in step.node.links_out if link.names)
            narrowed |= step.shapes_all
            kept = [own for own, back in zip(kept, undone, strict=True) if narrowed and not back]
        if not any(kept):
            return None
        seen = self.rows_on(step.seen)
        rows = int(np.isin(self.tested_rows, seen).sum())
        if not rows and np.isin(self._original_rows, seen).any():
            rows = len(self.tested_rows)
        return StepEffect(step, max(map(len, kept)), rows)

    def _must_have_seen(self, step: CanvasStep) -> bool:
        """From the links alone: whether it shaped the features, with some of the tested rows."""
        if not (step.selects or step.shapes_all):
            return False
        tested = self.score.tested
        direct = links_before([tested], lambda node: [node.data] if node.data else [])
        if any(link.source is step.node for link in direct):
            return True
        # Merged columns come beside the others, and undo a choice.
        chosen_for = links_before(
            self.score.tables, lambda node: [k for k in node.data_inputs if k.port != "extra_data"]
        )
        return any(link.source is step.node for link in chosen_for) and any(
            must_share_rows(seen, tested) for seen in step.seen
        )

    @cached_property
    def _original_rows(self) -> Array:
        return self.canvas.rows.origins(self.score.tested)

    @property
    def has_training_rows(self) -> bool:
        """Whether a model's training table is known, in columns that the tested one has too."""
        trained = self.score.trained
        known = bool(trained) and trained[0].table is not None
        return known and trained[0].features <= self.score.tested.features

    @cached_property
    def pooled(self) -> Table:
        """The tested rows, and then any other rows that trained. Only where data flows."""
        training = self.score.trained[0].table if self.has_training_rows else None
        if self.table is None or training is None or training is self.table:
            return self.table
        others = training[~np.isin(self.canvas.rows.of(training), self.tested_rows)]
        return Table.concatenate([self.table.transform(training.domain), others])

    def files(self) -> list[Table]:
        loaded = (link for link in data_before(*self.score.tables) if not link.source.data_inputs)
        return list({id(link.table): link.table for link in loaded if link.table}.values())

    def where_first(self, holds: Callable[[Link], bool]) -> list[Node]:
        return sources_of(
            link
            for link in data_before(*self.score.tables)
            if link.table is not None
            and holds(link)
            and not any(each.table is not None and holds(each) for each in link.source.data_inputs)
        )

    def repeaters(self) -> list[Node]:
        return self.where_first(lambda link: len(set(self.rows_on([link]))) < len(link.table or ()))

    def splitters(self) -> list[Node]:
        before = [data_before(link) for link in self.score.tables[:2]]
        shared = [node for node in sources_of(before[0]) if node in sources_of(before[-1])]
        parted = len(before) > 1 and shared and shared[0].data_inputs
        return shared[:1] if parted else [self.score.node]

    def droppers(self, column: str) -> list[Node]:
        if column in self.score.tested.names:
            return []
        return sources_of(
            link
            for link in data_before(self.score.tested)
            if column not in link.names and (data := link.source.data) and column in data.names
        )

    def unknown_widgets(self) -> list[Node]:
        before = sources_of(links_before(self.score.node.inputs))
        return [node for node in before if node.kind is None]

    def columns_from_labels(self, link: Link) -> dict[str, CanvasStep]:
        """The columns on a link before the score that hold something of its rows' own labels."""
        found: dict[str, CanvasStep] = {}
        for node in sources_of(data_before(link)):
            for flow in self.canvas.memo.once(node, partial(_column_flows, node)):
                step, names = flow.step, flow.on(link)
                if step.selects or step.learned_from is LearnedFrom.FEATURES:
                    continue
                if not np.isin(self.rows_on([link]), self.rows_on(step.seen)).any():
                    names = frozenset()
                if node.kind == "OWPredictions":  # an error is made from the truth, by any model
                    names |= {name for name in flow.on(link) if name.endswith(ERROR_COLUMN)}
                found |= dict.fromkeys(names, step)
        return found

    def is_only_before_the_test(self, node: Node) -> bool:
        trained = self.score.trained
        return bool(trained) and node not in sources_of(data_before(*trained))


def _column_flows(node: Node) -> list[ColumnFlow]:
    return list(map(ColumnFlow, steps_at(node)))
