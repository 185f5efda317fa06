"""The clues to whether a cell belongs to a pick: its color, the way there, and what else is about.

They are only measured here. `weighing.py` says what they add up to.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cells import CellGrid
from .likeness import Floats, Numbers, along_and_across
from .rules import CellDistances

_FARTHEST = 2.2  # A color this far from a pick is no shade of it, whatever else speaks for it.
_TINTS = 32  # Bins along each axis of tint.
_LEVELS = 10  # And of lightness.
_ROUGHEST, _MOST_GRAIN = 0.1, 0.01
_LEAST_SPREADS = np.array([[0.02], [0.004], [0.003]], np.float32)


class Clues(NamedTuple):
    cells: Numbers  # Those that may be the pick's.
    values: Floats  # (clues, cells)


class CellClues:
    def __init__(self, grid: CellGrid, rules: CellDistances) -> None:
        self.rules = rules
        self.weights = grid.weights.ravel() / grid.weights.sum()
        roughness, self.grain = grid.pooled(np.stack([_roughness(grid), _grain(grid)])).reshape(
            2, -1
        )
        self.roughness = eased(roughness, 0.004)
        self.tints = _tint_bins(rules.places)
        levels = (rules.places[0] * _LEVELS).astype(np.intp).clip(0, _LEVELS - 1)
        self.bins = self.tints * _LEVELS + levels
        self.commonness = _commonness(self.tints, self.weights)
        self.least = [_two_least(each) for each in (rules.near, rules.wide, rules.off)]

    def of_pick(self, number: int) -> Clues:
        is_near = np.minimum(self.rules.near[number], self.rules.wide[number]) < _FARTHEST
        at = np.flatnonzero(is_near)
        sure = self._sure(number, at)
        values = [*self._of_color(number, at, sure), *self._of_place(number, at, sure)]
        values += [*self._of_tints(number, at), *self._of_rules(number, at)]
        return Clues(at, np.stack(np.broadcast_arrays(*values), dtype=np.float32))

    def _sure(self, number: int, at: Numbers) -> Floats:
        """Weights that average over the cells that are plainly the pick's."""
        sure = (1.5 - self.rules.near[number][at] * 1.2).clip(0, 1) * self.weights[at]
        return np.asarray(sure / (sure.sum() + np.float32(1e-7)))

    def _of_color(self, number: int, at: Numbers, sure: Floats) -> list[Floats]:
        """How the color differs from the pick, also in units of how much the paint varies."""
        pick, places = self.rules.picks.places[:, number], self.rules.places.take(at, axis=1)
        saturation, own = np.hypot(pick[1], pick[2]), np.sqrt(places[1] ** 2 + places[2] ** 2)
        along, across = along_and_across(places, pick.tolist())
        offsets = np.stack([places[0] - pick[0], along, across])
        unusual = abs(offsets - (offsets * sure).sum(axis=1, keepdims=True))
        spreads = np.sqrt((np.square(unusual) * sure).sum(axis=1, keepdims=True)) + _LEAST_SPREADS
        return [
            offsets[0],
            np.sign(along) * eased(abs(along), 0.01),
            eased(abs(across), 0.01),
            (along + saturation) / (own + 0.005),
            pick[0],
            eased(saturation, 0.02),
            eased(own, 0.02),
            *eased(unusual / spreads, 1),
            *np.log(spreads / _LEAST_SPREADS),
        ]

    def _of_place(self, number: int, at: Numbers, sure: Floats) -> list[Floats]:
        """The edges on the way, here and wherever else the color is, and how rough it is."""
        bins, weights, roughness = self.bins[at], self.weights[at], self.roughness[at]
        way = eased(self.rules.from_shades[number][at], 0.01)
        usual_way = np.bincount(bins, way * weights)[bins] / np.bincount(bins, weights)[bins]
        rougher = roughness - (roughness * sure).sum()
        return [eased(self.rules.from_pick[number][at], 0.02), way, usual_way, roughness, rougher]

    def _of_tints(self, number: int, at: Numbers) -> list[Floats]:
        """A common tint, with rare ones between it and the pick's, is a paint of its own."""
        start = np.divmod(_tint_bins(self.rules.picks.places[:, number]), _TINTS)
        ways, ends = np.linspace(0, 1, 9)[:, None], np.divmod(np.arange(_TINTS**2), _TINTS)
        row, column = (np.rint(a + (b - a) * ways) for a, b in zip(start, ends, strict=True))
        rarest = self.commonness[(row * _TINTS + column).astype(np.intp)].min(axis=0)
        tints = self.tints[at]
        return [self.commonness[tints], (self.commonness - rarest)[tints]]

    def _of_rules(self, number: int, at: Numbers) -> list[Floats]:
        """What the rules say of this pick, and of the nearest other one."""
        rules = self.rules
        clues = [eased(each[number][at], 0.5) for each in (rules.own, rules.result)]
        measures = (rules.near, 0.5), (rules.wide, 0.5), (rules.off, 0.03)
        for (distances, unit), (least, second) in zip(measures, self.least, strict=True):
            own = distances[number][at]
            others = np.where(own > least[at], least[at], second[at])
            clues += eased(own, unit), eased(np.minimum(others, 8 * unit), unit)
        return clues


def eased(values: NDArray[np.floating], unit: float) -> Floats:
    """Grows evenly up to about `unit`, and with the logarithm beyond."""
    return np.asarray(np.log(values * np.float32(1 / unit) + 1), np.float32)


def _two_least(planes: Floats) -> tuple[Floats, Floats]:
    least, second = np.full((2, planes.shape[1]), np.inf, np.float32)
    for plane in planes:
        np.minimum(second, np.maximum(least, plane), out=second)
        np.minimum(least, plane, out=least)
    return least, second


def _grain(grid: CellGrid) -> Floats:
    """The roughness that is no slope and no straight line, in sRGB values."""
    levels = np.pad(grid.colors.mean(axis=0), 1, "edge")
    down, right = abs(np.diff(levels[:, 1:-1], 2, 0)), abs(np.diff(levels[1:-1], 2, 1))
    return np.asarray(np.minimum(np.minimum(down, right), _MOST_GRAIN))


def _roughness(grid: CellGrid) -> Floats:
    down, right = (np.pad(steps.plain, ((0, 1), (0, 0))) for steps in (grid.down, grid.right))
    return np.minimum(down + right.T, _ROUGHEST)


def _tint_bins(places: Floats) -> Numbers:
    """Finest near gray, where slight tints tell paints apart."""
    row, column = np.rint(np.arcsinh(places[1:] / 0.03) * 4.5 + _TINTS / 2).clip(0, _TINTS - 1)
    return np.asarray(row * _TINTS + column, np.intp)


def _commonness(tints: Numbers, weights: Floats) -> Floats:
    """For each bin, the logarithm of how much of the texture has about that tint."""
    shares = np.bincount(tints, weights, _TINTS**2).reshape(_TINTS, _TINTS)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(shares, 1), (3, 3)).mean(axis=(2, 3))
    return np.log((shares + around) / 2 + 1e-4, dtype=np.float32).ravel()
