"""A texture as a coarse grid of cells, and evidence spread over it without crossing edges."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..color.pixels import Pixels, as_words, convert, from_words
from ..parallel import TILE, in_parts
from . import tuning
from .likeness import Bytes, Floats, Mask, Numbers, shade_place, squared

_CELLS = 256 * 256
_MOST_SINGLE = 200 * 200  # A larger texture has several texels to a cell, which is quicker.
_SAMPLES = 4  # Texels read along each side of a cell.
_UNSEEN = 0.01  # The weight of a texel that is transparent.
_ROUGHEST = 0.05  # A larger step is an edge, and says nothing about how rough a surface is.
_SMOOTH = 0.003
_QUIET = 0.004  # About one byte.
WALL = 1.0  # The step between a cell that is seen and one that is not.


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


def coarse_colors(texels: Bytes) -> tuple[Floats, Numbers]:
    """The distinct colors as planes, and which each texel has.

    Their lowest bits are dropped, which leaves far fewer to judge.
    """
    words, which = np.unique(as_words(texels) & 0xFEFEFE, return_inverse=True)
    return color_planes(from_words(words)), which


def cell_side(height: int, width: int) -> int:
    return max(1 + (height * width > _MOST_SINGLE), round((height * width / _CELLS) ** 0.5))


class CellSteps(NamedTuple):
    """From each line of cells to the next."""

    plain: Floats  # The change of color.
    edges: Floats  # What is left of it once shading and roughness are allowed for.


class CellGrid(NamedTuple):
    side: int  # Of a cell, in texels.
    colors: Floats  # (3, rows, columns)
    places: Floats
    noise: Floats  # How far a typical texel lies from its cell's color.
    scatter: Floats  # How far texels usually lie from the colors beside them, around each cell.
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
        return cls(side, colors, places, noise, _scatter(colors, noise), weights.mean(0), *steps)

    def pooled(self, values: Floats) -> Floats:
        """Each plane of `values`, averaged over the cells that no edge parts from each cell."""
        steps = (each.plain / tuning.POOL_STEP for each in (self.down, self.right))
        return self.pooled_across(values, steps, tuning.POOL_CELLS)

    def pooled_across(self, values: Floats, steps: Iterable[Floats], cells: float) -> Floats:
        """`steps` go down and then right. Evidence fades across one of 1, and over `cells`."""
        down, right = (np.exp(-np.minimum(np.square(each), 20) - 1 / cells) for each in steps)
        count, planes = len(values) + 1, values
        axes = [(self.weights, _tiled(down, count)), (self.weights.T.copy(), _tiled(right, count))]
        for weights, links in axes * 2:
            own = _lines([*planes, np.ones_like(weights)])
            own *= weights[:, None]
            sums, back = own.copy(), own.copy()
            _carry(sums, links, np.multiply, np.add)
            _carry(back[::-1], links[::-1], np.multiply, np.add)
            sums += back
            sums -= own
            planes = _turned(np.divide(sums[:, :-1], sums[:, -1:], out=own[:, :-1]))
        return np.ascontiguousarray(planes)

    def path_costs(self, starts: Floats, spread: float, floor: float, rounds: int = 2) -> Floats:
        """For each plane, the least sum of a cell's start and the edges on the way from there."""
        result = starts.copy()
        # A plane that is the same everywhere stays so, as those of absent paints do.
        varies = np.ptp(starts, axis=(1, 2)) > 0
        if not len(planes := starts[varies]):
            return result
        edges = (np.maximum(steps.edges - floor, 0) / spread for steps in (self.down, self.right))
        for costs in [_tiled(each, len(planes)) for each in edges] * rounds:
            lines = _lines(planes)
            _carry(lines, costs, np.add, np.minimum)
            _carry(lines[::-1], costs[::-1], np.add, np.minimum)
            planes = _turned(lines)
        result[varies] = planes
        return result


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
    usual = np.maximum(slope, _blurred(np.minimum(steps, _ROUGHEST)) * tuning.STEP_ROUGH)
    walls = (shown[1:] != shown[:-1]) * np.float32(WALL)
    edges = np.maximum(steps - usual, steps * 0.15)
    # Between the cells of a gradient atlas, even a slight step is an edge.
    edges *= 1 + tuning.STEP_SMOOTH / (1 + np.square((around[:-4] + around[4:]) / _SMOOTH))
    return CellSteps(steps + walls, edges + walls)


def _neighbors(planes: Floats) -> list[Floats]:
    padded = np.pad(planes, ((0, 0), (1, 1), (1, 1)), "reflect")
    return [padded[:, :-2, 1:-1], padded[:, 2:, 1:-1], padded[:, 1:-1, :-2], padded[:, 1:-1, 2:]]


def _scatter(colors: Floats, noise: Floats) -> Floats:
    """The mean is harmonic, so that the quiet between letters or lines outweighs them."""
    middles = reduce(np.add, _neighbors(colors)) / 4
    return 1 / _blurred(1 / (np.sqrt(squared(colors - middles) + noise * noise) + _QUIET))


def _despeckled(planes: Floats) -> Floats:
    """Each cell kept within the range of its four neighbors. Specks go; lines and edges stay."""
    near = _neighbors(planes)
    return np.asarray(np.clip(planes, reduce(np.minimum, near), reduce(np.maximum, near)))


def _blurred(plane: Floats) -> Floats:
    for _ in range(2):
        padded = np.pad(plane, ((3, 3), (0, 0)))
        plane = np.asarray(sum(padded[k : k + len(plane)] for k in range(7)) / 7).T
    return plane


def _lines(planes: Floats | list[Floats]) -> Floats:
    """As (rows, planes, columns), so that one row of all planes is one run in memory."""
    rows, columns = planes[0].shape
    # With a power of two from row to row, a column would not fit in the cache.
    spaced = np.empty((rows, len(planes) * columns + 16), np.float32)[:, :-16]
    return np.stack(list(planes), axis=1, out=spaced.reshape(rows, len(planes), columns))


def _turned(lines: Floats) -> Floats:
    """As planes again, with the columns first."""
    return lines.transpose(1, 2, 0)


def _tiled(links: Floats, count: int) -> list[Floats]:
    """For `_carry`. On so short a line, broadcasting would take longer than the sum."""
    return list(np.tile(links, count))


def _carry(lines: Floats, links: list[Floats], across: np.ufunc, join: np.ufunc) -> None:
    """Takes each line in turn `across` its link, and joins it into the next."""
    runs = list(lines.reshape(len(lines), -1))
    carried = np.empty_like(runs[0])
    for before, line, link in zip(runs, runs[1:], links, strict=False):
        join(line, across(before, link, carried), out=line)
