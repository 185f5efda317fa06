"""The texels under triangles. `uv` has the shape (n, 3, 2) and repeats outside 0..1."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .pixels import Pixels

_MOST_REPEATS = 8


def surface_points(uv: NDArray[Any], area: NDArray[Any], count: int) -> NDArray[Any]:
    """Points (count, 2) spread evenly over the model's surface, not over its texture.

    So a large face counts for much even if its UVs are a single point, as on palette atlases.
    """
    total = np.cumsum(area + 1e-12, dtype=np.float64)
    steps = np.arange(count) + 0.5
    corners = uv[np.searchsorted(total, steps / count * total[-1])]
    a, b = steps * 0.7548776662 % 1, steps * 0.5698402910 % 1  # An even sequence, with no seed.
    a, b = np.where(a + b > 1, [1 - a, 1 - b], [a, b])[..., None]
    return np.asarray(corners[:, 0] * (1 - a - b) + corners[:, 1] * a + corners[:, 2] * b)


def texels_at(pixels: Pixels, points: NDArray[Any]) -> Pixels:
    height, width = pixels.shape[:2]
    x, y = np.floor(points * (width, height)).astype(np.int64).T
    return np.asarray(pixels[height - 1 - y % height, x % width])


def covered(uv: NDArray[Any], width: int, height: int) -> NDArray[np.bool_]:
    """Every texel that a triangle touches, also one with no area."""
    from PIL import Image, ImageDraw

    canvas = Image.new("1", (width, height))
    draw = ImageDraw.Draw(canvas)
    # A corner on a texel's edge must not claim the texel beyond it.
    uv = uv + np.sign(uv.mean(axis=1, keepdims=True) - uv) * 0.01 / (width, height)
    corners = np.floor((uv - np.floor(uv.min(axis=1, keepdims=True))) * (width, height))
    repeats = (corners.max(axis=1) // (width, height)).clip(0, _MOST_REPEATS).astype(int) + 1
    for triangle, (across, up) in zip(corners.tolist(), repeats.tolist(), strict=True):
        for right, above in product(range(across), range(up)):
            draw.polygon([(x - right * width, y - above * height) for x, y in triangle], 1)
    return np.array(canvas)[::-1]


def grown(inside: NDArray[np.bool_], room: NDArray[np.bool_], steps: int) -> NDArray[np.bool_]:
    """`inside`, spread by some texels into `room`."""
    for _ in range(steps):
        wider = inside | np.roll(inside, 1, 0) | np.roll(inside, -1, 0)
        inside = inside | (wider | np.roll(wider, 1, 1) | np.roll(wider, -1, 1)) & room
    return inside
