"""Splits weighted colors into a given number of groups, the same way every time."""

import numpy as np

from ..arrays import Array

_MOST_CELLS = 8192  # More points than this are pooled first, which bounds the time.
_ROUNDS = 8


def squared_distances(points: Array, others: Array) -> Array:
    """From each of `points` (rows) to each of `others` (columns)."""
    lengths = (points * points).sum(axis=1)[:, None] + (others * others).sum(axis=1)
    return np.asarray(np.maximum(lengths - 2 * points @ others.T, 0))


def group_means(points: Array, weights: Array, groups: Array) -> Array:
    sums = [np.bincount(groups, weights * column) for column in points.T]
    return np.asarray(np.column_stack(sums) / np.bincount(groups, weights)[:, None])


def best_in_groups(merit: Array, groups: Array) -> Array:
    """For each group, the index of its member with the most merit."""
    order = np.lexsort((-merit, groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]


def quantized(points: Array, weights: Array, count: int) -> Array:
    """The group of each point, by k-means. Groups count from 0, and none is empty."""
    if len(points) <= count:
        return np.arange(len(points))
    cells = pooled(points)
    points, weights = group_means(points, weights, cells), np.bincount(cells, weights)
    groups = _split(points, weights, count)
    for _ in range(_ROUNDS):
        moved = squared_distances(points, group_means(points, weights, groups)).argmin(axis=1)
        if len(np.unique(moved)) <= groups.max() or (moved == groups).all():
            break
        groups = moved
    return np.asarray(groups[cells])


def pooled(points: Array) -> Array:
    """Each point's cell, in a grid that is as fine as a few thousand cells allow."""
    cells = np.arange(len(points))
    offsets = points - points.min(axis=0)
    side = offsets.max() / 128
    while cells.max() >= _MOST_CELLS:
        keys = (offsets / side).astype(np.int64) @ 256 ** np.arange(points.shape[1])
        cells = np.unique(keys, return_inverse=True)[1]
        side *= 1.5
    return cells


def _split(points: Array, weights: Array, count: int) -> Array:
    """Keeps making the cut that removes the most squared error."""
    parts = [_best_cut(points, weights, np.arange(len(points)))]
    while len(parts) < min(count, len(points)):
        _, *halves = parts.pop(max(range(len(parts)), key=lambda k: parts[k][0]))
        parts += [_best_cut(points, weights, half) for half in halves]
    groups = np.empty(len(points), np.intp)
    for number, (_, first, second) in enumerate(parts):
        groups[first] = groups[second] = number
    return groups


def _best_cut(points: Array, weights: Array, members: Array) -> tuple[float, Array, Array]:
    """The gain and the two sides of the best cut across the members' longest axis."""
    if len(members) < 2:
        return -1.0, members, members[:0]
    mass = weights[members]
    offsets = points[members] - mass @ points[members] / mass.sum()
    axis = np.linalg.eigh(offsets.T * mass @ offsets)[1][:, -1]
    order = np.argsort(offsets @ axis * np.sign(axis[abs(axis).argmax()]), kind="stable")
    before = np.cumsum(mass[order])[:-1]
    after = np.cumsum(mass[order][::-1])[::-1][1:]
    moments = np.cumsum(offsets[order] * mass[order, None], axis=0)[:-1]
    gains = (moments * moments).sum(axis=1) * (1 / before + 1 / after)
    cut = int(gains.argmax()) + 1
    return float(gains.max()), members[order[:cut]], members[order[cut:]]
