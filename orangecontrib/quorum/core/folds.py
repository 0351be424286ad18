"""Splitting rows into stratified folds, and shuffling labels, without tearing a unit apart.

A unit is a set of rows that must stay together: a patient, a batch, the copies of a row.
"""

import heapq

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from .arrays import Array


def merge_units(*groupings: Array) -> Array:
    """Units in which two rows are together if any of the groupings has them together."""
    rows = np.arange(len(groupings[0]))
    leaders = [_first_rows(grouping) for grouping in groupings]
    leaders = [leader for leader in leaders if (leader != rows).any()]
    if not leaders:
        return rows
    ends = (np.tile(rows, len(leaders)), np.concatenate(leaders))
    links = sp.coo_matrix((np.ones(len(ends[0])), ends), shape=(len(rows), len(rows)))
    return np.asarray(connected_components(links, directed=False)[1], int)


def _first_rows(grouping: Array) -> Array:
    _, first, inverse = np.unique(grouping, return_index=True, return_inverse=True)
    return first[inverse]


def count_units(units: Array) -> int:
    return len(np.unique(units))


def assign_folds(labels: Array, units: Array, folds: int, random: np.random.Generator) -> Array:
    """The fold of each row. No fold is empty, given at least as many units as folds."""
    # Units are numbered by their first rows, so that their own numbers do not matter.
    first, units, sizes = np.unique(_first_rows(units), return_inverse=True, return_counts=True)
    shuffled = random.permutation(len(first))
    strata = labels[first] if len(first) == len(labels) else _commonest(labels, units)
    order = shuffled[np.lexsort((-sizes[shuffled], strata[shuffled]))]
    fold_of_unit = np.empty(len(first), int)
    if sizes.min() == sizes.max():
        fold_of_unit[order] = np.arange(len(order)) % folds
        return fold_of_unit[units]
    totals = [0] * folds
    for stratum in np.unique(strata):
        loads = sorted((0, total, fold) for fold, total in enumerate(totals))
        for unit in order[strata[order] == stratum].tolist():
            load, _, fold = loads[0]
            size = int(sizes[unit])
            fold_of_unit[unit] = fold
            totals[fold] += size
            heapq.heapreplace(loads, (load + size, totals[fold], fold))
    return fold_of_unit[units]


def _commonest(labels: Array, units: Array) -> Array:
    names, codes = np.unique(labels, return_inverse=True)
    counts = np.bincount(units * len(names) + codes, minlength=(units.max() + 1) * len(names))
    return np.asarray(names[counts.reshape(-1, len(names)).argmax(axis=1)])


def shuffle_labels(labels: Array, units: Array, random: np.random.Generator) -> Array:
    """Units with one label swap labels with each other; the rest shuffle theirs inside."""
    leaders = _first_rows(units)
    mixed = np.isin(leaders, leaders[labels != labels[leaders]])
    shuffled = labels.copy()
    pure, inverse = np.unique(leaders[~mixed], return_inverse=True)
    shuffled[~mixed] = random.permutation(labels[pure])[inverse]
    rows = np.flatnonzero(mixed)
    by_unit = rows[np.argsort(leaders[rows], kind="stable")]
    shuffled[by_unit] = labels[rows[np.lexsort((random.random(len(rows)), leaders[rows]))]]
    return shuffled
