"""The runs of a workflow's copy: as it is, to trace the labels, and to score shuffled ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from Orange.data import Table

from ..checks.canvas.case import Trace
from ..checks.canvas.flow import RowNames
from ..checks.canvas.graph import Node
from ..checks.canvas.scores import Score, score_at
from ..core.messages import InputError
from ..studies.shuffle_test import (
    FEWEST_SHUFFLES,
    Figure,
    ShuffledScores,
    add_figures,
    figures_of,
    shuffled,
)
from ..studies.tracing import (
    UNDECIDED,
    Difference,
    Labels,
    judged_by_scores,
    shuffled_among,
    testable_scores,
    tested_among,
    trace_of,
)
from ..widgets.workflow_copy import Copy, is_loader
from .replica import Draws, run_copy

# Scores that are over chance, but not clearly, get up to so many shuffles.
MOST_SHUFFLES = 12


class Experiment:
    """`graph` is the workflow as it is, and `scores` are those of it that labelled data reaches."""

    def __init__(self, copy: Copy, ends: Sequence[int]) -> None:
        self._draws = Draws()
        self.graph = run_copy(copy, ends, draws=self._draws)
        loaded = {node.handle: node.outputs for node in self.graph if is_loader(node)}
        self._copy = copy.sending(loaded)
        self._labels = testable_scores(self.graph[place] for place in ends)
        self.scores = list(self._labels)

    def _changed(self, origins: Iterable[Node], change: Callable[[Table], Table]) -> Copy:
        def sent(value: Any) -> Any:
            return change(value) if isinstance(value, Table) else value

        return self._copy.sending(
            {n.handle: {port: sent(value) for port, value in n.outputs.items()} for n in origins}
        )

    def traces(self) -> dict[Node, Trace]:
        """Scores that test the same rows share their runs."""
        names, alike = RowNames(self.graph), defaultdict(list)
        for score, labels in self._labels.items():
            if all(link.table is not None for link in score.tables):
                tested = np.unique(names.of(score.tested.table)).tobytes()
                alike[labels, tested, score.in_folds].append(score)
        traces: dict[Node, Trace] = {}
        for (labels, *_), scores in alike.items():
            traces |= self._traces_of(scores, labels, names)
        return traces

    def _traces_of(self, scores: list[Score], labels: Labels, names: RowNames) -> dict[Node, Trace]:
        def difference(change: Callable[[Table], Table], own: list[Score]) -> Difference:
            copy, ends = self._changed(labels.origins, change), [s.node.handle for s in own]
            return Difference(self.graph, run_copy(copy, ends, draws=self._draws), labels)

        def shuffle(table: Table) -> Table:
            marked = tested_among(table, scores[0], names) | (not is_followed)
            return shuffled_among(table, labels.names, marked)

        sent = (link.table for node in labels.origins for link in node.links_out if link.table)
        is_followed = any(tested_among(table, scores[0], names).any() for table in sent)
        changes = difference(shuffle, scores)
        # Only the branches that changed are run again, to see whether they are merely random.
        reached = list(filter(changes.reaches, scores))
        repeated = cache(partial(difference, lambda table: table, reached))
        traces = {score.node: trace_of(score, changes, repeated) for score in scores}
        if is_followed or scores[0].in_folds:
            return traces
        # The training rows' labels were shuffled too, which a step may rightly have used.
        return {
            node: Trace(blamed=trace.blamed, gap=UNDECIDED) if trace.evidence else trace
            for node, trace in traces.items()
        }

    def figures(self, scores: Sequence[Score], seed: int) -> dict[Node, list[Figure]]:
        """Each one's scores with all labels shuffled, by patient where there are patients."""
        names = frozenset[str]().union(*(self._labels[score].names for score in scores))
        origins = {node for score in scores for node in self._labels[score].origins}
        copy = self._changed(origins, partial(shuffled, names=names, seed=seed))
        graph = run_copy(copy, [score.node.handle for score in scores], training=True)
        return {score.node: _figures(graph[score.node.handle]) for score in scores}

    def decided(self, traces: dict[Node, Trace], scores: Sequence[Score]) -> dict[Node, Trace]:
        """With an answer for those of the scores that the traces left open.

        Each is shuffled only until it is decided, as this is where learners are trained.
        """
        scores = [each for each in scores if traces.get(each.node, Trace()).gap == UNDECIDED]
        shuffled: dict[Node, list[ShuffledScores]] = {score.node: [] for score in scores}
        for seed in range(MOST_SHUFFLES):
            if seed >= FEWEST_SHUFFLES:
                scores = [score for score in scores if not _is_decided(shuffled[score.node])]
            for node, figures in (self.figures(scores, seed) if scores else {}).items():
                add_figures(shuffled[node], node.title, figures)
        return traces | {
            node: judged_by_scores(traces[node], own) for node, own in shuffled.items()
        }


def _is_decided(shuffled: list[ShuffledScores]) -> bool:
    return any(each.leaks for each in shuffled) or all(each.is_near_chance for each in shuffled)


def _figures(node: Node) -> list[Figure]:
    try:
        return figures_of(score) if (score := score_at(node)) else []
    except InputError:  # which the widget itself shows, and which leaves the other scores be
        return []
