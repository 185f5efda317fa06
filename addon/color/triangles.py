"""The texels under triangles. `uv` has the shape (n, 3, 2) and repeats outside 0..1."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from .pixels import Pixels

Indices = NDArray[np.intp]
_MOST_REPEATS = 8
_ROWS_AT_ONCE = 1 << 19


def surface_points(uv: Array, area: Array, count: int) -> Array:
    """Points (count, 2) spread evenly over the model's surface, not over its texture.

    So a large face counts for much even if its UVs are a single point, as on palette atlases.
    """
    total = np.cumsum(area + 1e-12, dtype=np.float64)
    steps = np.arange(count) + 0.5
    corners = uv[np.searchsorted(total, steps / count * total[-1])]
    a, b = even_weights(steps)[..., None]
    return np.asarray(corners[:, 0] * (1 - a - b) + corners[:, 1] * a + corners[:, 2] * b)


def even_weights(steps: Array, start: float = 0.0) -> Array:
    """A triangle's second and third corner's (2, n), for points that fill it with no seed."""
    a, b = (steps * 0.7548776662 + start) % 1, (steps * 0.5698402910 + start) % 1
    return np.where(a + b > 1, [1 - a, 1 - b], [a, b])


def texels_at(pixels: Pixels, points: Array) -> Pixels:
    height, width = pixels.shape[:2]
    x, y = np.floor(points * (width, height)).astype(np.int64).T
    return np.asarray(pixels[height - 1 - y % height, x % width])


def covered(uv: Array, width: int, height: int) -> NDArray[np.bool_]:
    """Every texel that a triangle touches, also one with no area. The top row comes first."""
    # A corner on a texel's edge must not claim the texel beyond it.
    uv = uv + np.sign(uv.mean(axis=1, keepdims=True) - uv) * 0.01 / (width, height)
    uv = (uv - np.floor(uv.min(axis=1, keepdims=True))).clip(0, _MOST_REPEATS)
    return np.asarray(_counts(uv * (width, height), width, height, reach=0.5)[::-1] > 0)


def layer_counts(uv: Array, side: int) -> NDArray[np.int32]:
    """How many triangles lie over each texel center, the bottom row first."""
    return _counts(uv.astype(np.float64) * side, side, side, reach=0.0)


def _counts(corners: Array, width: int, height: int, reach: float) -> NDArray[np.int32]:
    """How many triangles, given in texels, come within `reach` of each center along both axes."""
    corners = lowest_first(corners)
    rows = np.cumsum(corners[:, 2, 1] - corners[:, 0, 1] + 1)
    cuts = np.flatnonzero(np.diff(rows // _ROWS_AT_ONCE)) + 1
    steps = np.zeros((height, width + 1), np.int32)  # Up where a run starts, down where it ends.
    for some in np.split(corners, cuts):
        _, row, left, right = runs(some, reach)
        start, length = left % width, np.minimum(right - left, width)
        wrapped = np.maximum(start + length - width, 0)
        for column, step in ((start, 1), (start + length - wrapped, -1), (0, 1), (wrapped, -1)):
            np.add.at(steps.reshape(-1), row % height * (width + 1) + column, np.int32(step))
    return steps.cumsum(axis=1, out=steps)[:, :width]


def lowest_first(corners: Array) -> Array:
    """As `runs` takes them: by their height, and with texel centers at whole numbers."""
    order = corners[..., 1].argsort(axis=1)[..., None]
    return np.asarray(np.take_along_axis(corners, order, 1) - 0.5)


def runs(corners: Array, reach: float) -> tuple[Indices, Indices, Indices, Indices]:
    """For each row of each triangle: those two, its first column, and the one after its last."""
    first, end = _span(corners[:, 0, 1], corners[:, 2, 1], reach)
    counts = end - first
    triangle = np.arange(len(corners)).repeat(counts)
    row = np.arange(len(triangle)) - (np.cumsum(counts) - end).repeat(counts)
    low, middle, high = corners.transpose(1, 2, 0).repeat(counts, axis=2)
    heights = {y: row + y for y in (-reach, reach)}
    left, right = np.full(len(row), np.inf), np.full(len(row), -np.inf)
    # Always from the lower end, so that two triangles agree on the edge that they share.
    for a, b in ((low, high), (low, middle), (middle, high)):
        meets = (a[1] <= heights[reach]) & (b[1] >= heights[-reach])
        for y in heights.values():
            share = ((y - a[1]) / np.maximum(b[1] - a[1], 1e-12)).clip(0, 1)
            x = a[0] + (b[0] - a[0]) * share
            np.minimum(left, x, out=left, where=meets)
            np.maximum(right, x, out=right, where=meets)
    return triangle, row, *_span(left, right, reach)


def _span(low: Array, high: Array, reach: float) -> tuple[Indices, Indices]:
    """The first whole number in reach of a range, and the one after the last."""
    if reach:
        return np.floor(low + reach).astype(np.intp), np.floor(high + reach).astype(np.intp) + 1
    return np.ceil(low).astype(np.intp), np.ceil(high).astype(np.intp)
