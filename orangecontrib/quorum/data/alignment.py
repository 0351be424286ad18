"""Finding a model's columns in other data, by name. Nothing that the data lacks is made up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Table, Variable

from ..core.arrays import Array, Matrix, dense, take_columns
from ..core.messages import InputError, calling_other_package, listed
from .column_names import check_twins, lacking_columns, match_columns
from .labels import read_labels
from .lineage import IMPUTATION, Walk, ancestry, counterpart, fitted_step, likely_inputs, parents
from .names import ABSENT, AMBIGUOUS, UNKNOWN, means_no_value, parse_number
from .renaming import renamed_from, value_places
from .requirements import check_finite
from .spellings import read_cells
from .tables import column_values, features_only, layout_of, own_columns, with_parts

ROWS_TRIED_AGAIN = 20


@dataclass(frozen=True)
class Aligned:
    """The data in the wanted domain, and a warning for each column with unknown values."""

    table: Table
    warnings: list[str]


def align(data: Table, domain: Domain, training: Domain | None = None) -> Aligned:
    """`training` has all the training file's columns, of which `domain` may have just some."""
    warnings: list[str] = []
    matrix = own_columns(data, domain.attributes)
    if matrix is None:
        sources = _Sources(data, domain.attributes)
        others = [wanted.name for wanted, found in sources.pairs if wanted is not found]
        check_twins(others, domain if training is None else training, data.domain)
        matrix = _gather(data, sources.pairs, warnings)
        if sources.derived:
            matrix = _derive(data, sources, matrix, domain.attributes)
    check_finite(matrix, domain.attributes)
    return Aligned(features_only(data, domain, matrix), warnings)


class _Sources:
    """Pairs each wanted column, or those it is computed from, with a column of the data."""

    def __init__(self, data: Table, wanted: Sequence[Variable]) -> None:
        self._columns = list(data.domain)
        names = list({variable.name for variable in ancestry(wanted)})
        found = match_columns(names, [column.name for column in self._columns])
        self._places = dict(zip(names, found, strict=True))
        self._drop_shared_matches()
        self._lacking: list[str] = []
        self.pairs: list[tuple[Variable, Variable]] = []
        self.derived = False
        self.opaque: set[int] = set()
        self._walk = Walk(wanted[::-1])
        for variable in self._walk:
            self._resolve(variable)
        if self._lacking:
            used = [column.name for _, column in self.pairs]
            raise lacking_columns(list(dict.fromkeys(self._lacking)), data, used)

    def _drop_shared_matches(self) -> None:
        """A model with both 'a' and 'A' cannot take the two from one column."""
        takers = np.bincount([place for place in self._places.values() if place >= 0])
        for name, place in self._places.items():
            if place >= 0 and takers[place] > 1 and self._columns[place].name != name:
                self._places[name] = ABSENT

    def _resolve(self, variable: Variable) -> None:
        place = self._places[variable.name]
        if place == AMBIGUOUS:
            raise InputError(
                f"Several columns could be '{variable.name}': their names differ only in letter "
                "case or spaces. Rename or remove all but one."
            )
        column = self._columns[place] if place >= 0 else None
        above = parents(variable)
        if column is not None and self._stands_for(column, variable, above):
            self.pairs.append((variable, column))
        elif above is None:
            self.derived = True
            self.opaque.add(id(variable))
        elif above:
            self.derived = True
            self._walk.add(above)
        else:
            self._lacking.append(variable.name)

    def _stands_for(
        self, column: Variable, variable: Variable, above: Sequence[Variable] | None
    ) -> bool:
        if column == variable:
            return True
        if column.compute_value is not None:
            _refuse_other_fit(column, variable)
        if above is None:
            return False
        if renamed_from(variable) is not None and _only_renamed(variable):
            return True  # its values are matched by their old and their new names
        # Normalize and others keep a column's name, so the name may stand for their input.
        keeps_name = counterpart(variable) is not None or any(
            parent.name == variable.name and type(parent) is type(variable) for parent in above
        )
        return not above or (type(column) is type(variable) and not keeps_name)


def _only_renamed(variable: Variable) -> bool:
    while (earlier := renamed_from(variable)) is not None:
        variable = earlier
    return variable.compute_value is None


def _refuse_other_fit(column: Variable, variable: Variable) -> None:
    for step in ancestry([column]):
        kind = fitted_step(step)
        if kind not in (None, IMPUTATION) and step not in ancestry([variable]):
            raise InputError(
                f"'{column.name}' went through {kind} apart from the training data, so its values "
                "mean something else to the model. Connect the raw test data: the model repeats "
                "the training data's preprocessing itself."
            )


def _gather(data: Table, pairs: list[tuple[Variable, Variable]], warnings: list[str]) -> Matrix:
    places = layout_of(data.domain).places
    as_is = np.array([_same_coding(*pair) and id(pair[1]) in places for pair in pairs], bool)
    columns = [places[id(column)] for _, column in compress(pairs, as_is)]
    copied = take_columns(data.X, np.array(columns, int))
    if as_is.all():
        return copied
    converted = [
        _convert(data, wanted, found, warnings) for wanted, found in compress(pairs, ~as_is)
    ]
    stack = sp.hstack if sp.issparse(copied) else np.hstack
    joined = stack([copied, np.column_stack(converted)])
    return take_columns(joined, np.argsort(np.argsort(~as_is, kind="stable")))


def _same_coding(variable: Variable, column: Variable) -> bool:
    if variable.is_discrete:
        same_names = column.is_discrete and column.values == variable.values
        return bool(same_names and (renamed_from(variable) is None or column == variable))
    return bool(column.is_continuous and variable.is_continuous) and (
        column.is_time == variable.is_time
    )


def _convert(data: Table, variable: Variable, column: Variable, warnings: list[str]) -> Array:
    if _same_coding(variable, column):
        return column_values(data, column)
    labels = read_labels(data, column)
    used = labels.sizes() > 0
    if variable.is_string:
        return np.asarray(np.array([*labels.names, ""], object)[labels.codes])
    if variable.is_discrete:
        places = value_places(variable, labels.names, used.tolist())
        new = [
            name
            for name, place, occurs in zip(labels.names, places, used, strict=True)
            if occurs and place < 0 and not means_no_value(name)
        ]
        if new:
            text = (
                f"'{column.name}' has values that training never saw: {listed(new)}. Correct "
                "them, or empty those cells to treat them as missing."
            )
            if np.isin(labels.names, new) @ labels.sizes() > len(data) / 2 and len(data) > 1:
                raise InputError(text)  # most rows would be called without this column
            warnings.append(text)
        codes = labels.recoded(places)
        return np.where(codes == UNKNOWN, np.nan, codes)
    if used.any() and column.is_continuous:
        raise InputError(
            f"'{column.name}' is a date or time in only one of the training and the test data. "
            "Give it the same type in both, in File or Edit Domain."
        )
    cells = [name if occurs else "" for name, occurs in zip(labels.names, used, strict=True)]
    numbers = [] if variable.is_time else list(map(parse_number, cells))
    if variable.is_time or None in numbers:
        numbers = read_cells(column.name, cells, variable.is_time)
    if unread := [code for code, number in enumerate(numbers) if number is None]:
        rows = np.flatnonzero(np.isin(labels.codes, unread))
        cure = "Correct or empty that cell."
        if rows.tolist() == [0] and len(data) > 1:
            cure = (
                "If that is a row of units under the header, delete it. If not, correct the cell."
            )
        raise InputError(
            f"'{column.name}' should hold {'dates' if variable.is_time else 'numbers'}, but row "
            f"{rows[0] + 1} has '{labels.names[labels.codes[rows[0]]]}'. {cure}"
        )
    return np.asarray(np.array([*numbers, np.nan], float)[labels.codes])


def _derive(data: Table, sources: _Sources, matrix: Matrix, wanted: Sequence[Variable]) -> Matrix:
    """Let Orange compute the wanted columns from the matched ones."""
    result = np.empty((len(data), len(wanted)))
    unclear = np.zeros(len(wanted), bool)
    if sources.opaque:
        unclear[:] = [any(id(step) in sources.opaque for step in ancestry([v])) for v in wanted]
    variables = list({variable.name: variable for variable, _ in sources.pairs}.values())
    places = {id(variable): place for place, (variable, _) in enumerate(sources.pairs)}
    metas = dense(matrix)[:, [places[id(variable)] for variable in variables]]
    none = np.empty((len(data), 0))
    matched = with_parts(data, Domain([], None, variables), none, none, metas)
    clear = np.flatnonzero(~unclear).tolist()
    result[:, clear] = _computed(matched, [wanted[column] for column in clear])
    if unclear.any():
        result[:, unclear] = _from_unnamed_inputs(data, list(compress(wanted, unclear)))
    return result


def _computed(table: Table, variables: Sequence[Variable]) -> Array:
    with calling_other_package():
        return dense(table.transform(Domain(variables)).X)


def _from_unnamed_inputs(data: Table, wanted: Sequence[Variable]) -> Array:
    """A step that does not name its inputs looks for them itself, and may make up what it lacks.

    So it is tried again without the columns that it has no name for. If that changes nothing, it
    did not find its inputs among them either.
    """
    result = _computed(data, wanted)
    unclear = [step for step in ancestry(wanted) if parents(step) is None]
    inputs = {id(each): each for each in map(likely_inputs, unclear)}.values()
    names = list(dict.fromkeys(column.name for each in inputs for column in each))
    lacking = [name for name in names if name not in data.domain]
    if not len(data) or (names and not lacking):
        return result
    few, named = (
        data[:ROWS_TRIED_AGAIN],
        [data.domain[name] for name in names if name in data.domain],
    )
    bare = few.transform(
        Domain([], None, [*named, *(m for m in few.domain.metas if m not in named)])
    )
    try:
        blind = np.allclose(_computed(bare, wanted), result[:ROWS_TRIED_AGAIN], equal_nan=True)
    except InputError:
        blind = False
    if lacking and blind:
        raise lacking_columns(lacking, data)
    made_up = np.isnan(result).all(axis=0) | (
        blind and len(data) > 1 and not np.ptp(result, axis=0).any()
    )
    if made_up.any():
        raise InputError(
            f"'{wanted[int(made_up.argmax())].name}' cannot be computed from this data. Connect "
            "data with the columns that the training data had before preprocessing."
        )
    return result
