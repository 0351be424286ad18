"""Following columns down the links, and rows back up them."""

import numpy as np
from Orange.data import Table

from ...core.arrays import Array, dense
from ...data.lineage import ancestry, parents
from .graph import Link, Node, data_before
from .steps import CanvasStep


class ColumnFlow:
    """The columns on each link that carry what one step learned."""

    def __init__(self, step: CanvasStep) -> None:
        self.step, self._found = step, dict[Link, frozenset[str]]()

    def on(self, link: Link) -> frozenset[str]:
        if link not in self._found:
            self._found[link] = frozenset()  # a canvas may have loops
            own = link.source is self.step.node
            self._found[link] = self.step.marks(link) if own else self._passed_on(link)
        return self._found[link]

    def _passed_on(self, link: Link) -> frozenset[str]:
        inputs = link.source.data_inputs
        marked = frozenset[str]().union(*map(self.on, inputs))
        if not marked or link.table is None:
            return marked & link.names
        new = link.new_names
        features = frozenset[str]().union(*(each.features for each in inputs))
        if features <= marked:
            return marked & link.names | new

        def descends(name: str) -> bool:
            column = link.table.domain[name]  # type: ignore[union-attr]
            if not parents(column):  # clusters and embeddings do not say what they came from
                return not features.isdisjoint(marked)
            return any(each.name in marked for each in ancestry([column]))

        return marked & link.names | frozenset(filter(descends, new))


class RowNames:
    """Row ids, but the same for a file that is loaded twice."""

    def __init__(self, nodes: list[Node]) -> None:
        outputs = (link for node in nodes if not node.data_inputs for link in node.links_out)
        loaded = list({id(link.table): link.table for link in outputs if link.table}.values())
        pairs = [
            (table.ids, twin.ids)
            for place, table in enumerate(loaded)
            if (twin := next((each for each in loaded[:place] if _same(table, each)), None))
        ]
        old, new = np.hstack([np.empty((2, 0), int), *pairs])
        self._old, self._new = old[np.argsort(old)], new[np.argsort(old)]

    def of(self, table: Table) -> Array:
        ids = np.array(table.ids)
        twins = np.isin(ids, self._old)
        ids[twins] = self._new[self._old.searchsorted(ids[twins])]
        return ids

    def origins(self, link: Link) -> Array:
        """Its rows, and those that they were made from or merged with."""
        rows = self._on(link)
        for each in data_before(link):
            node, inputs = each.source, [self._on(one) for one in each.source.data_inputs]
            if not inputs:
                continue
            made_here = np.setdiff1d(self._on(each), np.concatenate(inputs))
            if np.isin(made_here, rows).any() and node.data:
                rows = np.union1d(rows, self._on(node.data))
            if node.data and (extra := node.input("extra_data")):
                own = {earlier.source for earlier in data_before(node.data)}
                for other in data_before(extra):
                    if not other.source.data_inputs and other.source not in own:
                        rows = np.union1d(rows, np.intersect1d(self._on(other), self._on(extra)))
        return rows

    def _on(self, link: Link) -> Array:
        return np.empty(0, int) if link.table is None else self.of(link.table)


def _same(table: Table, other: Table) -> bool:
    if table.X.shape != other.X.shape or not table.X.shape[1]:
        return False
    first, second = (dense(each.X[:1_000, :200]) for each in (table, other))
    return np.array_equal(first, second, equal_nan=True)
