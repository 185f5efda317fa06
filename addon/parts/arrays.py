"""Array types, and the few operations on groups and graphs that the other files share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]


def sums(groups: Ints, rows: Floats, count: int) -> Floats:
    """The sum of the rows (n, width) in each of `count` groups."""
    return np.array([np.bincount(groups, column, count) for column in rows.T], np.float64).T


def means(groups: Ints, rows: Floats, weights: Floats, count: int) -> Floats:
    total = np.bincount(groups, weights, count)[:, None]
    return sums(groups, rows * weights[:, None], count) / np.maximum(total, 1e-30)


def lengths(rows: Floats) -> Floats:
    return np.asarray(np.sqrt(dots(rows, rows)))


def dots(rows: Floats, others: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", rows, others))


def renumbered(keys: Ints) -> Ints:
    """The keys as 0, 1, 2 and so on, in the same order."""
    return np.unique(keys, return_inverse=True)[1].reshape(-1)


def index_in(ordered: Ints, keys: Ints) -> Ints:
    """Where each key is in a sorted array, or -1."""
    places = np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == keys, places, -1)


def expanded(counts: Ints) -> tuple[Ints, Ints]:
    """Each index as often as its count says, and with it 0, 1, 2 and so on."""
    return np.arange(len(counts)).repeat(counts), ranges(np.zeros(len(counts), np.intp), counts)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """From each start, as many numbers in a row as its count says."""
    found = (starts - (np.cumsum(counts) - counts)).astype(starts.dtype).repeat(counts)
    found += np.arange(len(found), dtype=found.dtype)
    return np.asarray(found)


def rows_at(rows: Floats, at: Ints) -> Floats:
    """`rows[at]`, with each column in one run of memory, where numpy is quickest."""
    if len(at) < len(rows) and not rows.flags.f_contiguous:  # `take` would first copy them all.
        return np.asfortranarray(rows.take(at, axis=0))
    return rows.T.take(at, axis=-1).T


def least_in_groups(groups: Ints, costs: Floats, count: int) -> Ints:
    """The index of each group's least cost, or -1 for a group that is empty."""
    least = np.full(count, np.inf, np.result_type(costs, np.float32))
    np.minimum.at(least, groups, costs)
    winners = np.flatnonzero(costs == least[groups])
    found = np.full(count, -1)
    np.maximum.at(found, groups[winners], winners)
    return found


def components(count: int, first: Ints, second: Ints) -> Ints:
    """Numbers the connected components of a graph."""
    roots = np.arange(count)
    while len(first):
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        first, second = roots[first], roots[second]
        apart = first != second
        first, second = first[apart], second[apart]
    return np.asarray((np.cumsum(roots == np.arange(count)) - 1)[roots])
