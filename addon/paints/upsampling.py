"""Brings shares from cells to texels. Each texel follows the nearby cells that have its color."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..color.pixels import as_words, from_words
from ..parallel import each
from . import tuning
from .cells import CellGrid, color_planes
from .likeness import Bytes, Floats, Mask, packed, squared

T = TypeVar("T", bound=np.generic)

_TILE_SIDE = 384
# How far a texel may lie from a cell's color and still be like it: in black, and for each unit of
# the cell's level and of its noise.
_ALIKE, _ALIKE_LEVEL, _ALIKE_NOISE = 0.02, 0.04, 1.0
_STRANGER = 2.0  # A texel that is this many times as far from all its cells is none of them.
_TRACE = 0.03  # A share below this has only leaked from across an edge.

# Returns better shares for texels that are like no cell near them. It is given those, their shares
# so far, and which of them stand out no more than the grain around them does.
Judge = Callable[[Bytes, Bytes, Mask], Bytes]


def upsampled(image: Bytes, grid: CellGrid, shares: Bytes, judge: Judge) -> Bytes:
    """The share map of `image`, from that of its cells."""
    alike = _ALIKE + _ALIKE_LEVEL * grid.colors.max(axis=0) + _ALIKE_NOISE * grid.noise
    alike[grid.noise > tuning.MOST_NOISE] = _ALIKE  # Two paints, as in lettering, are no noise.
    guide = np.stack([*grid.colors, alike**-2, (tuning.GRAIN_PEAKS * grid.scatter) ** 2])
    if grid.side == 1:
        colors = color_planes(image)
        at = _miss(colors, guide) > _STRANGER**2
        shares[at] = judge(image[at], shares[at], _is_grain(colors[:, at], guide[:, at]))
        return shares
    guide = np.pad(guide, ((0, 0), (1, 1), (1, 1)), "edge")
    shares = np.pad(shares, ((1, 1), (1, 1), (0, 0)), "edge")
    result = np.empty(image.shape, np.uint8)
    side, count = grid.side, max(1, _TILE_SIDE // grid.side)
    height, width = image.shape[:2]

    def work(corner: tuple[int, int]) -> None:
        # A tile runs from the middle of one cell to the middle of another.
        cells = tuple(slice(start, start + count + 1) for start in corner)
        ys, xs = (
            np.arange((size - 1) * side) + start * side - (side + 1) // 2
            for start, size in zip(corner, shares[cells].shape, strict=False)
        )
        rows, columns = ys.clip(0, height - 1), xs.clip(0, width - 1)
        box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
        words = image.view("<i4")[box][..., 0].take(rows - rows[0], 0).take(columns - columns[0], 1)
        texels = words[..., None].view(np.uint8)
        tile = _tile(texels, guide[:, cells[0], cells[1]], shares[cells], side, judge)
        top, left = rows[0] - ys[0], columns[0] - xs[0]
        if top >= 0 and left >= 0:
            target = result[box]
            target[:] = tile[top : top + target.shape[0], left : left + target.shape[1]]

    starts = [range(0, size - 1, count) for size in shares.shape[:2]]
    each(work, [(row, column) for row in starts[0] for column in starts[1]])
    return result


def _corners(planes: NDArray[T]) -> NDArray[T]:
    """The values (4, ..., squares) at the corners of each square between four cells' middles."""
    ends = (slice(None, -1), slice(1, None))
    return np.stack([planes[..., y, x].reshape(*planes.shape[:-2], -1) for y in ends for x in ends])


def _miss(colors: Floats, cells: Floats) -> Floats:
    """How unlike their cells texels are, squared. `cells` has planes as the guide does."""
    return np.asarray(sum(np.square(colors[k] - cells[k]) for k in range(3)) * cells[3])


def _is_grain(colors: Floats, cells: Floats) -> Mask:
    return np.asarray(squared(colors - cells[:3]) < cells[4])


def _tile(texels: Bytes, guide: Floats, shares: Bytes, side: int, judge: Judge) -> Bytes:
    rows, columns = len(shares) - 1, shares.shape[1] - 1
    words = as_words(texels).reshape(rows, side, columns, side).transpose(1, 3, 0, 2)
    texels = from_words(words)
    colors = color_planes(texels).reshape(3, side * side, -1)
    cells, mapped = _corners(guide), _corners(as_words(shares).reshape(shares.shape[:2]))
    # Most squares have the same shares at all corners, and most texels are like the first corner.
    around = from_words(mapped).reshape(4, -1, 4)
    even = _averaged(around, [np.full(rows * columns, 0.25, np.float32)] * 4)
    result = np.tile(as_words(even), (side * side, 1))
    if len(uneven := np.flatnonzero((mapped != mapped[0]).any(axis=0))):
        some = colors.take(uneven, axis=2)
        weights = _weights([_miss(some, cell) for cell in cells.take(uneven, axis=2)], side)
        result[:, uneven] = as_words(_averaged(around[:, uneven], weights)).reshape(side**2, -1)
    strangers = np.flatnonzero(_miss(colors, cells[0]) > _STRANGER**2)
    for cell in cells[1:]:
        own = colors.reshape(3, -1).take(strangers, axis=1)
        near = cell.take(strangers % (rows * columns), axis=1)
        strangers = strangers[_miss(own, near) > _STRANGER**2]
    if len(strangers):
        flat, own = from_words(result), colors.reshape(3, -1).take(strangers, axis=1)
        is_grain = _is_grain(own, cells[0].take(strangers % (rows * columns), axis=1))
        flat[strangers] = judge(texels[strangers], flat[strangers], is_grain)
    words = result.reshape(side, side, rows, columns).transpose(2, 0, 3, 1)
    return from_words(words).reshape(rows * side, columns * side, 4)


def _weights(misses: list[Floats], side: int) -> list[Floats]:
    ramp = (np.arange(side, dtype=np.float32) + 0.5) / side
    nearness = [np.outer(y, x).reshape(-1, 1) for y in (1 - ramp, ramp) for x in (1 - ramp, ramp)]
    weights = [
        near / np.square(np.square(miss + 0.1)) for near, miss in zip(nearness, misses, strict=True)
    ]
    scale = 1 / (weights[0] + weights[1] + weights[2] + weights[3])
    return [weight * scale for weight in weights]


def _averaged(shares: Bytes, weights: list[Floats]) -> Bytes:
    """The two picks with the largest average shares, which take over those of any others."""
    best, next_best, total = (np.zeros(weights[0].shape, np.int32) for _ in range(3))
    for number in np.unique(shares[..., :2][shares[..., 2:] > 0]).tolist():
        own = (shares[..., :2] == number) * shares[..., 2:]
        a, b, c, d = (own[..., 0] + own[..., 1]) * np.float32(16)
        share = (a * weights[0] + b * weights[1] + c * weights[2] + d * weights[3]).astype(np.int32)
        total += share
        ranked = share << 8 | number
        np.maximum(next_best, np.minimum(best, ranked), out=next_best)
        np.maximum(best, ranked, out=best)
    whole = _without_traces(total.astype(np.float32) / (255 * 16))
    larger, smaller = (best >> 8).astype(np.float32), (next_best >> 8).astype(np.float32)
    other = whole * _without_traces(smaller / (larger + smaller + 1))
    return packed(best & 255, next_best & 255, whole - other, other)


def _without_traces(share: Floats) -> Floats:
    return np.clip((share - _TRACE) / (1 - 2 * _TRACE), 0, 1)
