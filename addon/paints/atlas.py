"""Gives each gradient of a palette atlas to one pick, or to none.

Such a gradient is one paint from light to dark. Judged as shades, its ends would go to other picks
or keep their old color. Here a *ramp* is a box of cells whose color changes only along one axis.
"""

from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..color.quantize import best_in_groups, group_means
from ..graphs import components
from . import tuning
from .cells import CellGrid
from .likeness import Bytes, Floats, Mask, Numbers, Picks, located, shade_place, squared

_ALIKE = 0.9  # The share of their length on which two runs of cells must have the same colors.
_LEAST_LENGTH, _LEAST_WIDTH = 6, 2  # In cells.
_OPEN = 0.6  # A box whose color goes on to the side for this share of its length is no ramp,
_STEEPEST = 0.4  # nor is one that has this share of its range in one step.
_END = 0.08  # This share of a ramp's range is its end, where many ramps meet in white or black.


class _Columns(NamedTuple):
    """The cells, column after column."""

    colors: Floats  # (cells, 3)
    steps: Floats  # (columns, rows): from the cell above.
    usual: Floats  # The steps a little way off.

    @classmethod
    def of(cls, colors: Floats) -> "_Columns":
        steps = _gaps(colors[:, 1:], colors[:, :-1])
        near = np.pad(steps, ((4, 4), (0, 0)))
        # Scaling and compression spread an edge over several steps.
        usual = np.maximum(np.minimum(near[:-8], near[2:-6]), np.minimum(near[6:-2], near[8:]))
        steps, usual = (np.pad(each.T, ((0, 0), (1, 0))) for each in (steps, usual))
        return cls(colors.transpose(2, 1, 0).reshape(-1, 3), steps, usual)

    def runs(self, same: float) -> Numbers:
        """Numbers the stretches that no edge parts, as (rows, columns)."""
        starts = self.steps > 2 * self.usual + same
        starts[:, 0] = True
        return np.asarray(np.cumsum(starts, dtype=np.intp).reshape(starts.shape).T - 1)


class _RunPairs(NamedTuple):
    """Runs of cells that lie side by side."""

    left: Numbers
    right: Numbers
    alike: Numbers  # In how many rows they have the same color,
    gaps: Floats  # and how far apart they are in those.

    @classmethod
    def of(cls, runs: Numbers, gaps: Floats, same: float) -> "_RunPairs":
        are_alike = (gaps < same).T
        keys = (runs[:, :-1] << 32 | runs[:, 1:]).T[are_alike]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        alike = np.diff(starts, append=len(keys))
        means = np.add.reduceat(gaps.T[are_alike], starts) / alike
        return cls(keys[starts] >> 32, keys[starts] & 0xFFFFFFFF, alike, means)

    def between(self, groups: Numbers) -> "_RunPairs":
        """As pairs of the groups that the runs are in."""
        left, right = groups[self.left], groups[self.right]
        apart = left != right
        return _RunPairs(left[apart], right[apart], self.alike[apart], self.gaps[apart])

    def open_rows(self, count: int) -> Floats:
        """In how many rows each goes on into another, on its two sides together."""
        return np.asarray(sum(np.bincount(k, self.alike, count) for k in (self.left, self.right)))


def settle_ramps(grid: CellGrid, picks: Picks, shares: Bytes) -> None:
    """Changes the cells' `shares`, if the texture is such an atlas."""
    for colors, own in (grid.colors, shares), (grid.colors.swapaxes(1, 2), shares.swapaxes(0, 1)):
        if (ramps := _ramps_of(colors)) is not None:
            _settle(colors, ramps, picks, own)


def _ramps_of(colors: Floats) -> Numbers | None:
    """Numbers the ramps that run down, and the flat boxes. Other cells get -1."""
    gaps = _gaps(colors[..., 1:], colors[..., :-1])
    # Too strict, and compression breaks ramps up. Too lax, and they join.
    limits = (tuning.ATLAS_SAME, tuning.ATLAS_SAME_LOSSY)
    if not (fitting := [k for k in limits if (gaps < k).sum() > tuning.ATLAS_EVEN * gaps.size]):
        return None
    columns = _Columns.of(colors)
    tried = (_boxed(columns, gaps, same) for same in fitting)
    return max(filter(None, tried), key=itemgetter(0), default=(0, None))[1]


def _boxed(columns: _Columns, gaps: Floats, same: float) -> tuple[int, Numbers] | None:
    """With how many ramps there are. Colors that are nearer than `same` count as one."""
    runs = columns.runs(same)
    lengths, pairs = np.bincount(runs.ravel()), _RunPairs.of(runs, gaps, same)
    are_twins = pairs.alike >= _ALIKE * np.maximum(lengths[pairs.left], lengths[pairs.right])
    boxes = components(len(lengths), pairs.left[are_twins], pairs.right[are_twins])
    sizes, widths = np.bincount(boxes, lengths), np.bincount(boxes)
    is_flat, is_ramp = _kinds(columns, lengths, boxes, same)
    heirs = _heirs(pairs.between(boxes), sizes / widths, is_ramp)
    # One that runs on to the side is only a piece of a painted surface.
    is_closed = pairs.between(heirs[boxes]).open_rows(len(sizes)) < _OPEN * sizes / widths
    is_flat, is_ramp = is_flat[heirs], (is_ramp & is_closed)[heirs]
    count, rest = len(np.unique(heirs[is_ramp])), sizes[~is_flat & ~is_ramp].sum()
    if count < tuning.ATLAS_RAMPS or sizes[is_ramp].sum() < rest:
        return None
    return count, np.asarray(np.where(is_ramp | is_flat & is_closed, heirs, -1)[boxes[runs]])


def _heirs(pairs: _RunPairs, lengths: Array, is_ramp: Mask) -> Numbers:
    """Each box, or the ramp that it is a stub of, where something drawn on that cuts it short."""
    stubs, wholes = np.append(pairs.left, pairs.right), np.append(pairs.right, pairs.left)
    fits = np.tile(pairs.alike, 2) >= _ALIKE * lengths[stubs]
    fits &= is_ramp[wholes] & (lengths[stubs] < _ALIKE * lengths[wholes])
    best = best_in_groups(-np.tile(pairs.gaps, 2)[fits], stubs[fits])
    heirs = np.arange(len(lengths))
    heirs[stubs[fits][best]] = wholes[fits][best]
    while (heirs[heirs] != heirs).any():
        heirs = heirs[heirs]
    return heirs


def _gaps(these: Floats, those: Floats) -> Floats:
    return np.asarray(abs(these - those).max(axis=0))


def _kinds(columns: _Columns, lengths: Numbers, boxes: Numbers, same: float) -> tuple[Mask, Mask]:
    """Which boxes are flat, and which are smooth ramps. `lengths` are those of the runs."""
    colors, steps, starts = columns.colors, columns.steps.flatten(), np.cumsum(lengths) - lengths
    steps[starts] = 0
    spans = np.maximum.reduceat(colors, starts) - np.minimum.reduceat(colors, starts)
    means = np.add.reduceat(colors, starts) / lengths[:, None]
    drifts = _gaps(means.T, group_means(means, lengths, boxes)[boxes].T)
    rows = np.column_stack([lengths, drifts, spans.max(axis=1), np.maximum.reduceat(steps, starts)])
    length, drift, span, steepest = group_means(rows, lengths, boxes).T
    is_even = drift < same / 2
    is_even &= (np.bincount(boxes) >= _LEAST_WIDTH) & (length >= _LEAST_LENGTH)
    is_flat = span < tuning.ATLAS_SPAN
    return is_even & is_flat, is_even & ~is_flat & (steepest < _STEEPEST * span)


def _settle(colors: Floats, ramps: Numbers, picks: Picks, shares: Bytes) -> None:
    found = list(_lines(colors, ramps))
    are_on = _homes(np.array([_places_on(line, picks) for _, line in found]))
    settled = np.zeros(ramps.shape, bool)
    for (cells, line), homes in zip(found, are_on, strict=True):
        if homes.sum() < 2 and _is_one_paint(line):
            owner = int(homes.argmax()) if homes.any() else _chief(shares[cells])
            shares[cells] = (0, 0, 0, 0) if owner is None else (owner, 0, 255, 0)
            settled[cells] = True
    _fill_seams(colors, settled, shares)
    _fill_seams(colors.swapaxes(1, 2), settled.T, shares.swapaxes(0, 1))


def _lines(colors: Floats, ramps: Numbers) -> Iterator[tuple[tuple[Numbers, Numbers], Floats]]:
    """Each ramp's cells, and its colors from the top down."""
    order = np.argsort(ramps.ravel().astype(np.int32), kind="stable")
    order = order[np.count_nonzero(ramps < 0) :]
    for cells in np.split(order, np.flatnonzero(np.diff(ramps.ravel()[order])) + 1):
        rows, columns = np.divmod(cells, ramps.shape[1])
        _, firsts, counts = np.unique(rows, return_index=True, return_counts=True)
        middles = firsts + counts // 2
        yield (rows, columns), colors[:, rows[middles], columns[middles]]


def _places_on(line: Floats, picks: Picks) -> Floats:
    """Where each pick lies in the line's range, from 0 to 1, or -1 if it is off the line."""
    _, misses = located(picks.colors[..., None] - line[:, None, :-1], np.diff(line)[:, None])
    is_on = misses.min(axis=1) < tuning.ATLAS_PICKED**2
    gap = line[:, -1:] - line[:, :1]
    places = located(picks.colors - line[:, :1], gap)[0]
    return np.asarray(np.where(is_on, places if abs(gap).max() > tuning.ATLAS_SPAN else 0.5, -1))


def _homes(places: Floats) -> Mask:
    """The ramps (rows) that each pick was made on. Its color may lie on others by chance."""
    are_inside = abs(places - 0.5) < 0.5 - _END
    are_on = np.where(are_inside.any(axis=0), are_inside, places >= 0)
    are_alone = are_on & (are_on.sum(axis=1, keepdims=True) == 1)
    return np.where(are_alone.any(axis=0), are_alone, are_on)


def _is_one_paint(line: Floats) -> bool:
    """Shading turns a hue only so far. A rainbow is left to the usual rules."""
    tints = shade_place(line)[1:]
    strengths = np.hypot(*tints)
    hues = tints[:, strengths > tuning.RAMP_GRAY] / strengths[strengths > tuning.RAMP_GRAY]
    return bool((hues.T @ hues).min(initial=1) > np.cos(np.radians(tuning.ATLAS_TURN)))


def _chief(shares: Bytes) -> int | None:
    """The pick with most of these cells, unless most are nobody's."""
    totals = np.bincount(shares[:, :2].ravel(), shares[:, 2:].ravel())
    return int(totals.argmax()) if totals.sum() > 127 * len(shares) else None


def _fill_seams(colors: Floats, settled: Mask, shares: Bytes) -> None:
    """A cell that lies on the border between two ramps goes to the one that has more of it."""
    rows, columns = np.nonzero(settled[:-2] & ~settled[1:-1] & settled[2:])
    above, own, below = (colors[:, rows + k, columns] for k in range(3))
    along, miss = located(own - above, below - above)
    is_seam = miss < tuning.ATLAS_SAME**2 + squared(below - above) / 25
    rows, columns, along = rows[is_seam], columns[is_seam], along[is_seam]
    shares[rows + 1, columns] = shares[rows + 2 * (along > 0.5), columns]
    settled[rows + 1, columns] = True
