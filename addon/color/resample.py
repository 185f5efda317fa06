"""Reading an image between its texels, and changing its size."""

import numpy as np

from ..arrays import Array
from .pixels import Pixels, convert, to_planes


def sample(pixels: Pixels, uv: Array, raw: bool, closest: bool) -> Array:
    """Planes (4, n) at `uv` (2 or 3, n), which counts from the bottom left and repeats."""
    height, width = pixels.shape[:2]
    x, y = uv[0] * width - 0.5, (1 - uv[1]) * height - 0.5

    def at(column: Array, row: Array) -> Array:
        index = row.astype(np.intp) % height * width + column.astype(np.intp) % width
        return to_planes(pixels.reshape(-1, 4).take(index, axis=0), raw)

    if closest:
        return at(np.floor(x + 0.5), np.ceil(y - 0.5))
    left, top = np.floor(x), np.floor(y)
    upper, lower = (
        at(left, row) * (left + 1 - x) + at(left + 1, row) * (x - left) for row in (top, top + 1)
    )
    return np.asarray(upper + (lower - upper) * (y - top))


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """Filtered in linear light, so that nothing darkens. Whole-number enlargements stay crisp."""
    from PIL import Image

    rows, columns = pixels.shape[:2]
    if width % columns == 0 and height % rows == 0:
        return pixels.repeat(height // rows, axis=0).repeat(width // columns, axis=1)
    linear = convert(pixels, np.float32)

    def scaled(plane: Array) -> Array:
        return np.asarray(Image.fromarray(plane).resize((width, height), Image.Resampling.HAMMING))

    # Visible texels count for more, so that the color under a cutout does not creep into its edge.
    weight = linear[..., 3] + np.float32(1e-4)
    total = scaled(weight)
    planes = [scaled(linear[..., k] * weight) / total for k in range(3)]
    return convert(np.dstack([*planes, scaled(linear[..., 3])]), pixels.dtype)


def fitted(pixels: Pixels, size: int | None) -> Pixels:
    """With its longer side that long. None keeps the size."""
    width, height = fitted_size(pixels, size)
    return pixels if pixels.shape[:2] == (height, width) else resized(pixels, width, height)


def fitted_size(pixels: Pixels, size: int | None) -> tuple[int, int]:
    height, width = pixels.shape[:2]
    scale = size / max(width, height) if size else 1
    return max(round(width * scale), 1), max(round(height * scale), 1)
