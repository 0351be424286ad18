"""A spare record of the class names that Orange's files lose.

Its readers take a cell of NA for a missing value, and its Excel writer makes a formula of '=1+1'.
Where a column has such a name, a numeric column beside it says which rows have it.
"""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.data.variable import MISSING_VALUES
from Orange.preprocess.transformation import Lookup

from ..core.arrays import Array
from ..data.labels import Labels, as_classes, read_labels
from ..data.marks import add_marks, mark_of
from ..data.names import means_unknown
from ..data.tables import add_metas, column_values, unused_names


def _is_fragile(name: str) -> bool:
    return (name in MISSING_VALUES or name.startswith("=")) and not means_unknown(name)


def with_spare_names(table: Table, columns: list[Variable]) -> Table:
    for column in columns:
        if column.is_discrete and (fragile := list(filter(_is_fragile, column.values))):
            codes = read_labels(table, column).codes_in(fragile)
            (name,) = unused_names(table.domain, [f"Code of {column.name}"])
            marks = {"column": column.name, "names": "\n".join(fragile)}
            spare = add_marks(ContinuousVariable(name), role="spare names", **marks)
            table = add_metas(table, [spare], np.where(codes < 0, np.nan, codes)[:, None])
            if column.values[0].startswith("="):
                table = _with_plain_name_first(table, column)
    return table


def _with_plain_name_first(table: Table, column: Variable) -> Table:
    """A file's header lists the values in one cell. As a formula, that voids the header."""
    order = np.argsort([name.startswith("=") for name in column.values], kind="stable")
    lookup = Lookup(column, np.argsort(order) * 1.0)
    reordered = DiscreteVariable(column.name, np.take(column.values, order).tolist(), lookup)
    reordered.attributes.update(column.attributes)
    domain = table.domain
    roles = (domain.attributes, domain.class_vars, domain.metas)
    return table.transform(Domain(*([reordered if v is column else v for v in r] for r in roles)))


def restored_classes(table: Table, column: Variable) -> Labels:
    """The column as classes, with any names that a file has lost."""
    labels = read_labels(table, column)
    spares = [meta for meta in table.domain.metas if mark_of(meta, "column") == column.name]
    if spares:  # the last one, as calls may have been made anew
        names = mark_of(spares[-1], "names").splitlines()
        labels = _restored(labels, names, column_values(table, spares[-1]))
    return as_classes(labels)


def _restored(labels: Labels, names: list[str], codes: Array) -> Labels:
    lost = np.flatnonzero(~np.isnan(codes))
    sizes = np.bincount(np.delete(labels.codes, lost) + 1, minlength=len(labels.names) + 1)[1:]
    spoiled = {labels.names[code] for code in np.unique(labels.codes[lost]) if code >= 0}
    # What a spreadsheet left in the place of a formula is no class.
    kept = [
        n
        for n, size in zip(labels.names, sizes, strict=True)
        if size or n not in spoiled - {*names}
    ]
    whole = (*kept, *(name for name in names if name not in kept))
    result = labels.codes_in(whole)
    result[lost] = np.take([whole.index(name) for name in names], codes[lost].astype(int))
    return Labels(whole, result)
