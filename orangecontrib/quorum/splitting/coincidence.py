"""How likely it is that an unrelated sample has exactly a given row's values.

Columns with few values are often tied to each other, as a city is to its region. They are modelled
as a Chow-Liu tree, in which each column depends on one other. A measurement takes part in the tree
only as blank (zero, its lowest value, or missing) or not; its other values count as independent.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import minimum_spanning_tree

from ..core.arrays import Array, Matrix, dense_part, some_columns, some_rows

# These three bound the time. Choosing the tree counts every pair of columns in each row.
MOST_COLUMNS_READ, MOST_CELLS_READ, MOST_PAIRS_COUNTED = 128, 1 << 22, 1 << 21
# A numeric column whose range holds more steps than this is a measurement. By judgement.
MOST_STEPS_OF_A_CODE = 12


def log_chances(matrix: Matrix, rows: Array, counts: Array, categories: Array) -> Array:
    """For the distinct `rows`, of which the data has `counts`, the log chance of each."""
    columns = some_columns(matrix, np.clip(MOST_CELLS_READ // len(rows), 16, MOST_COLUMNS_READ))
    values = np.nan_to_num(dense_part(matrix, rows, columns).T, nan=np.inf)
    shares, result, symbols = counts / counts.sum(), np.zeros(len(rows)), []
    for column, is_categorical in zip(values, categories[columns] > 0, strict=True):
        levels, codes = np.unique(column, return_inverse=True)
        known = levels[np.isfinite(levels)]
        steps = (known[-1] - known[0]) / np.diff(known).min() if len(known) > 1 else 0
        if steps > MOST_STEPS_OF_A_CODE and not is_categorical:
            filled = np.isfinite(column) & (column != 0) & (codes > 0)
            others = (np.bincount(codes)[codes] - 1) / len(rows)
            result += filled * np.log(np.maximum(others, 1 / (steps + 1)))
            codes = filled * 1
        if codes.min() < codes.max():
            symbols.append(codes)
    singles = [np.log(np.bincount(codes, shares)[codes]) for codes in symbols]
    result += sum(singles)
    for first, second in _tree(symbols, counts):
        joint = symbols[first] * (symbols[second].max() + 1) + symbols[second]
        result += np.log(np.bincount(joint, shares)[joint]) - singles[first] - singles[second]
    return result


def _tree(symbols: list[Array], counts: Array) -> list[tuple[int, int]]:
    """The pairs of columns that tell the most about each other, and more than luck would."""
    size = len(symbols)
    if size < 2:
        return []
    rows = some_rows(np.arange(len(counts)), MOST_PAIRS_COUNTED // size**2)
    codes, counts = np.array(symbols).T[rows], counts[rows]
    widths = codes.max(axis=0) + 1
    column_of = np.repeat(np.arange(size), widths)
    places = (codes + np.cumsum(widths) - widths).ravel()
    ends = np.arange(len(rows) + 1) * size
    indicators = sp.csr_matrix((np.repeat(np.sqrt(counts / counts.sum()), size), places, ends))
    joint = (indicators.T @ indicators).tocoo()
    single, pair = joint.diagonal(), column_of[joint.row] * size + column_of[joint.col]
    terms = joint.data * np.log(joint.data / (single[joint.row] * single[joint.col]))
    information = np.bincount(pair, terms, size**2).reshape(size, size)
    cells = np.bincount(pair, minlength=size**2).reshape(size, size)
    parameters = np.maximum(cells - cells.diagonal() - cells.diagonal()[:, None] + 1, 0)
    # Copies are no further evidence, so the penalty is that of the distinct rows.
    gain = np.triu(information - parameters * np.log(len(rows)) / (2 * len(rows)), 1)
    return list(zip(*minimum_spanning_tree(-np.maximum(gain, 0)).nonzero(), strict=True))
