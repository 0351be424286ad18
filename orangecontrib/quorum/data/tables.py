"""Building Tables from arrays.

Orange's own conversions cost microseconds for each column, which is most of the work in a fold of
a wide table. These touch only the columns that are kept.
"""

import itertools
import weakref
import zlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, TimeVariable, Variable
from Orange.data.sql.table import AUTO_DL_LIMIT, SqlTable

from ..core.arrays import (
    Array,
    Matrix,
    copy_in_blocks,
    dense,
    dense_if_small,
    same_storage_columns,
    take_columns,
)
from ..core.messages import InputError
from .names import ABSENT, match_names

_PARTS = {"_X", "_Y", "_metas", "_W", "_unlocked"}


class Layout:
    """What is worth working out only once about a domain's features."""

    def __init__(self, attributes: Sequence[Variable]) -> None:
        self._attributes = attributes

    @cached_property
    def places(self) -> dict[int, int]:
        """From the id of each variable object to its column."""
        return dict(zip(map(id, self._attributes), range(len(self._attributes)), strict=True))

    @cached_property
    def names(self) -> set[str]:
        return {column.name for column in self._attributes}

    @cached_property
    def _types(self) -> set[type]:
        return set(map(type, self._attributes))

    def _places_of(self, kind: type) -> list[int]:
        if not any(issubclass(each, kind) for each in self._types):
            return []
        return [place for place, column in enumerate(self._attributes) if isinstance(column, kind)]

    @cached_property
    def categories(self) -> Array:
        """Each column's number of values, or 0 if it is numeric."""
        counts = np.zeros(len(self._attributes), int)
        for place in self._places_of(DiscreteVariable):
            counts[place] = max(1, len(self._attributes[place].values))
        return counts

    @cached_property
    def times(self) -> list[int]:
        return self._places_of(TimeVariable)


_layouts: dict[int, Layout] = {}


def layout_of(domain: Domain) -> Layout:
    # Keyed by id, because hashing a domain visits every column.
    return _layouts.get(id(domain)) or _remember(domain, Layout(domain.attributes))


def _remember(domain: Domain, layout: Layout) -> Layout:
    _layouts[id(domain)] = layout
    weakref.finalize(domain, _layouts.pop, id(domain), None)
    return layout


def in_memory(table: Table) -> Table:
    """An SQL table is downloaded if it is small, as in Orange's own widgets."""
    if not isinstance(table, SqlTable):
        return table
    if table.approx_len() >= AUTO_DL_LIMIT:
        raise InputError(
            f"This SQL table has {AUTO_DL_LIMIT:,} rows or more. Download it in the SQL Table "
            "widget, or take a sample first."
        )
    downloaded = Table.from_numpy(table.domain, table.X, table.Y, table.metas)
    downloaded.name = table.name
    return downloaded


def with_parts(
    table: Table,
    domain: Domain | None = None,
    X: Matrix | None = None,
    Y: Array | None = None,
    metas: Array | None = None,
    W: Array | None = None,
) -> Table:
    """The same rows with some parts replaced. Features and metas are shared, not copied."""
    result = Table()
    # A Corpus or a Timeseries keeps its type, and what it knows about its rows.
    result.__class__ = type(table)
    vars(result).update({name: value for name, value in vars(table).items() if name not in _PARTS})
    with result.unlocked_reference():
        result.domain = table.domain if domain is None else domain
        result.X = table.X if X is None else X
        result.Y = table.Y.copy() if Y is None else Y
        result.metas = table.metas if metas is None else metas
        result.W = table.W if W is None else W
    result.ids, result.name, result.attributes = table.ids, table.name, dict(table.attributes)
    return result


def without_weights(table: Table) -> Table:
    return with_parts(table, W=np.empty((len(table), 0)))


def features_only(table: Table, domain: Domain, matrix: Matrix) -> Table:
    """A table to predict on: its classes are missing, so no model can see them."""
    unknown = np.full((len(table), len(domain.class_vars)), np.nan)
    metas = np.full((len(table), len(domain.metas)), np.nan, object)
    return with_parts(table, domain, matrix, unknown, metas)


def keep_features(table: Table, columns: Array) -> Table:
    source = table.domain
    attributes = [source.attributes[column] for column in columns.tolist()]
    domain = Domain(attributes, source.class_vars, source.metas)
    return with_parts(table, domain, same_storage_columns(table.X, columns))


def unused_names(domain: Domain, names: Sequence[str]) -> list[str]:
    """The names, all numbered alike if any is taken. Orange's own helper is slow on wide data."""
    features = layout_of(domain).names
    others = {variable.name for variable in (*domain.class_vars, *domain.metas)}
    suffixes = itertools.chain([""], (f" ({number})" for number in itertools.count(1)))
    options = ([name + suffix for name in names] for suffix in suffixes)
    return next(
        option for option in options if features.isdisjoint(option) and others.isdisjoint(option)
    )


def _with_metas(source: Domain, metas: Sequence[Variable]) -> Domain:
    """Orange would check every feature again, though they have passed once."""
    domain, layout = Domain([], source.class_vars, metas), layout_of(source)
    if not layout.names.isdisjoint(meta.name for meta in metas):
        return Domain(source.attributes, source.class_vars, metas)  # which refuses them
    domain.attributes, domain._variables = source.attributes, source.variables
    _remember(domain, layout)
    return domain


def add_metas(table: Table, variables: Sequence[Variable], values: Array) -> Table:
    source = table.domain
    domain = _with_metas(source, (*source.metas, *variables))
    # Numbers in an object array take four times the memory, so only text calls for one.
    has_text = not all(variable.is_primitive() for variable in domain.metas)
    metas = np.empty((len(table), len(domain.metas)), object if has_text else float)
    copy_in_blocks(dense(table.metas), metas[:, : len(source.metas)])
    copy_in_blocks(values, metas[:, len(source.metas) :])
    return with_parts(table, domain, metas=metas)


def own_columns(table: Table, attributes: Sequence[Variable]) -> Matrix | None:
    """The features' values, if the table holds these very variable objects."""
    if attributes is table.domain.attributes:
        return dense_if_small(table.X)
    places = layout_of(table.domain).places
    columns = np.array([places.get(id(variable), -1) for variable in attributes], int)
    if (columns < 0).any():
        return None
    if np.array_equal(columns, np.arange(table.X.shape[1])):
        return dense_if_small(table.X)
    return take_columns(table.X, columns)


def column_values(table: Table, variable: Variable) -> Array:
    """One of the table's own columns. `Table.get_column` would first hash every variable."""
    domain = table.domain
    for variables, part in ((domain.class_vars, table.Y), (domain.metas, table.metas)):
        for place, candidate in enumerate(variables):
            if candidate is variable:
                return _one_column(part, place, variable)
    return _one_column(table.X, layout_of(domain).places[id(variable)], variable)


def _one_column(part: Matrix, place: int, variable: Variable) -> Array:
    values = part if part.ndim == 1 else dense(part[:, place : place + 1]).ravel()
    return np.asarray(values, float if variable.is_primitive() else object)


def find_column(domain: Domain, name: str) -> Variable | None:
    """The column of that name in any role, if just one matches."""
    if exact := [column for column in (*domain.class_vars, *domain.metas) if column.name == name]:
        return exact[0]  # without a look at thousands of features
    columns = list(domain)
    (place,) = match_names([name], [column.name for column in columns])
    return columns[place] if place > ABSENT else None


def fingerprint(table: Table) -> int:
    """The same for the same rows in the same order, in any process."""
    first_columns = np.nan_to_num(dense(table.X[:, :8]))
    return zlib.crc32(first_columns.tobytes() + np.nan_to_num(table.Y).tobytes(), len(table))
