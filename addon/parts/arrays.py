"""Array types, and the few operations on groups and graphs that the other files share."""

import numpy as np
from numpy.typing import NDArray

from ..graphs import components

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


def scattered(count: int) -> Floats:
    """Tiny numbers in no order, to break ties. Else a flat color would be swept from one side."""
    return np.asarray(1e-4 * (np.arange(count) * 0.6180339887 % 1))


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


def enlarged(marks: Flags, side: int, shape: tuple[int, ...]) -> Flags:
    """Each mark of a plane as a square, as far as `shape` has room."""
    return marks.repeat(side, axis=1)[:, : shape[1]].repeat(side, axis=0)[: shape[0]]


def joined_to(marks: Flags, start: tuple[int, int], walls: Flags | bool = True) -> Flags:
    """The marks of a plane that are joined to one: by sides, or by corners not between `walls`."""
    numbers = (np.cumsum(marks) - 1).reshape(marks.shape)
    is_open, pairs = ~np.broadcast_to(walls, marks.shape), []
    a, b, whole = slice(None, -1), slice(1, None), slice(None)
    for one, other in ((a, whole), (b, whole)), ((whole, a), (whole, b)):
        kept = marks[one] & marks[other]
        pairs.append([numbers[one][kept], numbers[other][kept]])
    for left, right in (a, b), (b, a):
        kept = marks[a, left] & marks[b, right] & (is_open[a, right] | is_open[b, left])
        pairs.append([numbers[a, left][kept], numbers[b, right][kept]])
    pieces = components(numbers[-1, -1] + 1, *np.concatenate(pairs, axis=1))
    is_joined: Flags = pieces == pieces[int(numbers[start])]
    return marks & is_joined.take(numbers)
