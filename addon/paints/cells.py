"""A texture as a coarse grid of cells, and evidence spread over it without crossing edges."""

from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..color.pixels import Pixels, convert
from ..parallel import TILE, in_parts
from . import tuning
from .likeness import Bytes, Floats, Mask, shade_place, squared

_CELLS = 256 * 256
_SAMPLES = 4  # Texels read along each side of a cell.
_UNSEEN = 0.01  # The weight of a texel that is transparent.
_ROUGHEST = 0.05  # A larger step is an edge, and says nothing about how rough a surface is.
_SMOOTH = 0.003
_WALL = 1.0  # The step between a cell that is seen and one that is not.


def stored_bytes(pixels: Pixels) -> Bytes:
    """As 8-bit sRGB. A color past white counts as a dimmer one, as it does when it is repainted."""
    if pixels.dtype.kind != "f":
        return np.ascontiguousarray(convert(pixels, np.uint8))
    result = np.empty(pixels.shape, np.uint8)

    def work(rows: slice) -> None:
        band = pixels[rows]
        if not band.max() <= 1:
            band = np.nan_to_num(band.astype(np.float32), posinf=65504)
            peak = reduce(np.maximum, [band[..., k] for k in range(3)]).clip(1)
            band[..., :3] /= peak[..., None]
        result[rows] = convert(band, np.uint8)

    in_parts(work, len(pixels), max(1, TILE // pixels.shape[1]))
    return result


def color_planes(texels: Bytes) -> Floats:
    """The sRGB values of RGBA bytes, with the channels first."""
    words = np.ascontiguousarray(texels).view("<i4")[..., 0]
    planes = np.empty((3, *words.shape), np.float32)
    for channel in range(3):
        planes[channel] = words >> 8 * channel & 255
    planes /= 255
    return planes


def cell_side(height: int, width: int) -> int:
    return max(1, round((height * width / _CELLS) ** 0.5))


class CellSteps(NamedTuple):
    """From each line of cells to the next."""

    plain: Floats  # The change of color.
    edges: Floats  # What is left of it once shading and roughness are allowed for.


class CellGrid(NamedTuple):
    side: int  # Of a cell, in texels.
    colors: Floats  # (3, rows, columns)
    places: Floats
    noise: Floats  # How far a typical texel lies from its cell's color.
    weights: Floats
    down: CellSteps
    right: CellSteps  # With the columns first.

    @classmethod
    def of(cls, image: Bytes) -> "CellGrid":
        side = cell_side(*image.shape[:2])
        count = min(side, _SAMPLES)
        offsets = (2 * np.arange(count) + 1) * side // (2 * count)
        rows, columns = (
            np.minimum(offsets[:, None] + np.arange(0, size, side), size - 1)
            for size in image.shape[:2]
        )
        at = (rows[:, None, :, None] * image.shape[1] + columns[None, :, None, :]).reshape(
            count * count, rows.shape[1], -1
        )
        texels = image.view("<i4").take(at)[..., None].view(np.uint8)
        seen = texels[..., 3] > 0
        weights = np.maximum(seen, np.float32(_UNSEEN), dtype=np.float32)
        samples = color_planes(texels)
        colors = (samples * weights).sum(axis=1) / weights.sum(axis=0)
        # The median, since a thin line through a cell is no noise.
        noise = np.sqrt(np.sort(squared(samples - colors[:, None]), axis=0)[(len(at) - 1) // 2])
        # The mean of two paints, as in lettering, is neither. The one that has more stands for it.
        mixed = (noise > tuning.MOST_NOISE) & seen.all(axis=0)
        colors[:, mixed] = np.median(samples[:, :, mixed], axis=1)
        colors = _despeckled(colors)
        places, shown = shade_place(colors), seen.any(axis=0)
        steps = _steps(places, shown), _steps(places.swapaxes(1, 2), shown.T)
        return cls(side, colors, places, noise, weights.mean(axis=0), *steps)

    def pooled(self, values: Floats) -> Floats:
        """Each plane of `values`, averaged over the cells that no edge parts from each cell."""
        down, right = (
            np.exp(-np.minimum(np.square(steps / tuning.POOL_STEP), 20) - 1 / tuning.POOL_CELLS)
            for steps in (self.down.plain, self.right.plain)
        )
        lines, weights = values.transpose(2, 0, 1), self.weights.T[:, None]
        for links in (down, right) * 2:
            weights = weights.transpose(2, 1, 0)
            sums = np.empty((len(weights), len(values) + 1, weights.shape[2]), np.float32)
            sums[:, :-1], sums[:, -1:] = lines.transpose(2, 1, 0) * weights, weights
            sums = _decayed(sums, links) + _decayed(sums[::-1], links[::-1])[::-1] - sums
            lines = sums[:, :-1] / sums[:, -1:]
        return np.ascontiguousarray(lines.transpose(1, 2, 0))

    def path_costs(self, starts: Floats, spread: float, floor: float, rounds: int = 2) -> Floats:
        """For each plane, the least sum of a cell's start and the edges on the way from there."""
        down, right = (
            np.maximum(steps.edges - floor, 0) / spread for steps in (self.down, self.right)
        )
        planes = starts.transpose(2, 0, 1)
        for costs in (down, right) * rounds:
            planes = planes.transpose(2, 1, 0).copy()
            pairs = list(zip(pairwise(planes), costs, strict=True))
            for (first, second), cost in pairs:
                np.minimum(second, first + cost, out=second)
            for (first, second), cost in reversed(pairs):
                np.minimum(first, second + cost, out=first)
        return np.ascontiguousarray(planes.transpose(1, 2, 0))


def plain_gaps(offsets: Floats) -> Floats:
    """The lengths of differences between places, whatever paint they are of."""
    lightness = offsets[0] * tuning.STEP_LIGHTNESS
    return np.asarray(np.sqrt(lightness * lightness + offsets[1] ** 2 + offsets[2] ** 2))


def _steps(places: Floats, shown: Mask) -> CellSteps:
    saturation = np.sqrt(places[1] ** 2 + places[2] ** 2)
    offsets = np.diff(places, axis=1)
    offsets[0] /= 1 + tuning.STEP_COLORFUL * np.minimum(saturation[1:], saturation[:-1])
    steps = np.ascontiguousarray(plain_gaps(offsets))
    # Steep shading and rough surfaces have large steps all over. An edge stands out from them.
    around = np.pad(steps, ((2, 2), (0, 0)))
    slope = np.minimum(around[:-4], around[4:]) * tuning.STEP_SLOPE
    usual = np.maximum(slope, blurred(np.minimum(steps, _ROUGHEST)) * tuning.STEP_ROUGH)
    walls = (shown[1:] != shown[:-1]) * np.float32(_WALL)
    edges = np.maximum(steps - usual, steps * 0.15)
    # Between the cells of a gradient atlas, even a slight step is an edge.
    edges *= 1 + tuning.STEP_SMOOTH / (1 + np.square((around[:-4] + around[4:]) / _SMOOTH))
    return CellSteps(steps + walls, edges + walls)


def _despeckled(planes: Floats) -> Floats:
    """Each cell kept within the range of its four neighbors. Specks go; lines and edges stay."""
    padded = np.pad(planes, ((0, 0), (1, 1), (1, 1)), "reflect")
    near = [padded[:, :-2, 1:-1], padded[:, 2:, 1:-1], padded[:, 1:-1, :-2], padded[:, 1:-1, 2:]]
    return np.asarray(np.clip(planes, np.min(near, axis=0), np.max(near, axis=0)))


def blurred(plane: Floats) -> Floats:
    for _ in range(2):
        padded = np.pad(plane, ((3, 3), (0, 0)))
        plane = np.asarray(sum(padded[k : k + len(plane)] for k in range(7)) / 7).T
    return plane


def _decayed(lines: Floats, links: Floats) -> Floats:
    """Running sums, of which each link passes a fraction on to the next line."""
    sums = lines.copy()
    for (before, line), link in zip(pairwise(sums), links, strict=True):
        line += before * link
    return sums
