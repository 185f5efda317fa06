"""Color ramps as plain data, evaluated as Blender's ramp widget does."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Array
from .colors import BLACK, WHITE, Color
from .spaces import MIXING_SPACES

INTERPOLATIONS = ("linear", "ease", "cardinal", "b_spline", "constant")
SPACES = ("linear", "srgb", "oklab", "hsv", "hsl")
HUE_PATHS = ("near", "far", "cw", "ccw")

_TENSION = 0.71  # Of Blender's cardinal spline.
# The weights of four neighboring stops, as polynomials in t from t³ down.
_SPLINES = {
    "cardinal": np.array(
        [
            [-_TENSION, 2 * _TENSION, -_TENSION, 0],
            [2 - _TENSION, _TENSION - 3, 0, 1],
            [_TENSION - 2, 3 - 2 * _TENSION, _TENSION, 0],
            [_TENSION, -_TENSION, 0, 0],
        ]
    ),
    "b_spline": np.array([[-1, 3, -3, 1], [3, -6, 0, 4], [-3, 3, 3, 1], [1, 0, 0, 0]]) / 6,
}


@dataclass(frozen=True)
class Ramp:
    """Stops are in order of position. Two at one position make a hard step."""

    stops: tuple[tuple[float, Color], ...] = ((0.0, BLACK), (1.0, WHITE))
    interpolation: str = "linear"
    space: str = "linear"
    hue_path: str = "near"
    name: str = ""

    @classmethod
    def even(cls, colors: Sequence[Color], **settings: str) -> "Ramp":
        """Constant ramps get bands of equal width, so that the last color shows too."""
        gaps = len(colors) if settings.get("interpolation") == "constant" else len(colors) - 1
        return cls(tuple((k / max(gaps, 1), color) for k, color in enumerate(colors)), **settings)

    @property
    def colors(self) -> tuple[Color, ...]:
        return tuple(color for _, color in self.stops)

    def evenly_spaced(self) -> "Ramp":
        return replace(self, stops=Ramp.even(self.colors, interpolation=self.interpolation).stops)

    def reversed(self) -> "Ramp":
        positions = [position for position, _ in self.stops]
        if self.interpolation == "constant":  # A band starts at its stop, so its other edge leads.
            positions = [*positions[1:], 1.0]
        stops = tuple(zip((1 - p for p in positions[::-1]), self.colors[::-1], strict=True))
        hue_path = {"cw": "ccw", "ccw": "cw"}.get(self.hue_path, self.hue_path)
        return replace(self, stops=stops, hue_path=hue_path)

    def at(self, positions: ArrayLike) -> NDArray[np.float64]:
        """Linear RGBA, one row for each position."""
        x = np.atleast_1d(np.asarray(positions, np.float64))
        colors = np.array(self.colors)
        if self.space in ("hsv", "hsl"):  # Blender ignores the interpolation in these modes.
            return self._around_hue(colors, x)
        if self.space in MIXING_SPACES:
            colors[:, :3] = MIXING_SPACES[self.space][0].on(colors[:, :3])
        result = self._blend(colors, x)
        if self.space in MIXING_SPACES:
            result[:, :3] = MIXING_SPACES[self.space][1].on(result[:, :3])
        return result.clip(0, 1 if self.interpolation in _SPLINES else None)

    def _segments(self, x: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """For each x, the stop before it (−1 for none) and how far it is on to the next."""
        edges = np.array([0.0, *(position for position, _ in self.stops), 1.0])
        # Blender keeps positions as float32; a texel on a stop must fall on the same side.
        before = np.searchsorted(edges[1:-1].astype("f4"), x.astype("f4"), side="right") - 1
        start, end = edges[before + 1], edges[before + 2]
        return before, ((x - start) / np.maximum(end - start, 1e-12)).clip(0, 1)

    def _blend(self, colors: NDArray[np.float64], x: NDArray[np.float64]) -> NDArray[np.float64]:
        before, t = self._segments(x)
        around = colors.take(before[:, None] + np.arange(-1, 3), axis=0, mode="clip")
        if self.interpolation in _SPLINES:
            weights = np.vander(t, 4) @ _SPLINES[self.interpolation].T
            return np.asarray(np.einsum("nk,nkc->nc", weights, around))
        t = {"linear": t, "ease": t * t * (3 - 2 * t), "constant": t * 0}[self.interpolation]
        return np.asarray(around[:, 1] + (around[:, 2] - around[:, 1]) * t[:, None])

    def _around_hue(self, colors: Array, x: NDArray[np.float64]) -> NDArray[np.float64]:
        hsv = self.space == "hsv"
        encode = colorsys.rgb_to_hsv if hsv else colorsys.rgb_to_hls
        decode = colorsys.hsv_to_rgb if hsv else colorsys.hls_to_rgb
        parts = np.array([(*encode(r, g, b), a) for r, g, b, a in colors])
        before, t = self._segments(x)
        start, end = (parts.take(before + k, axis=0, mode="clip") for k in (0, 1))
        gap = end - start
        gap[:, 0] = _widget_hue_turn(gap[:, 0], self.hue_path)
        gap[(before < 0) | (before == len(colors) - 1)] = 0
        mixed = start + gap * t[:, None]
        return np.array([(*decode(h % 1, p, q), a) for h, p, q, a in mixed.tolist()])


def _widget_hue_turn(gap: NDArray[np.float64], path: str) -> NDArray[np.float64]:
    if path == "near":
        return gap - (gap > 0.5) + (gap < -0.5)
    if path == "far":
        return gap - ((gap > 0) & (gap < 0.5)) + ((gap <= 0) & (gap > -0.5))
    return gap + (gap < 0) if path == "cw" else gap - (gap > 0)


@lru_cache(maxsize=2048)
def _row(ramp: Ramp, resolution: int) -> NDArray[np.float32]:
    return ramp.at(np.linspace(0, 1, resolution)).astype(np.float32)


def ramp_rows(ramps: Sequence[Ramp], resolution: int) -> NDArray[np.float32]:
    """A table with a row for each ramp; texel k holds the ramp at k / (resolution − 1)."""
    return np.stack([_row(ramp, resolution) for ramp in ramps])


@lru_cache(maxsize=64)
def simplified(ramp: Ramp, most: int) -> Ramp:
    """The ramp with at most `most` stops: those that matter least to its look are dropped."""
    if len(ramp.stops) <= most:
        return ramp
    x = np.array([position for position, _ in ramp.stops])
    wanted = np.array(ramp.colors)
    kept = [0, len(x) - 1]
    while len(kept) < most:
        fewer = replace(ramp, stops=tuple(ramp.stops[k] for k in sorted(kept)))
        error = np.abs(np.sqrt(fewer.at(x)) - np.sqrt(wanted.clip(0))).sum(axis=1)
        error[kept] = -1
        kept.append(int(error.argmax()))
    return replace(ramp, stops=tuple(ramp.stops[k] for k in sorted(kept)))
