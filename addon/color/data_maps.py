"""`Pixels` that hold data, such as roughness: four planes with no color space and no opacity."""

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array
from .pixels import Pixels, as_words, from_words, opaque_value
from .resample import fitted_size


def data_as(values: Array, kind: DTypeLike) -> Array:
    """The same values as uint8, uint16 or float32."""
    if values.dtype == kind:
        return values
    top = opaque_value(np.empty(0, kind))
    scaled = values * np.float32(top / opaque_value(values))
    return np.asarray(scaled if top == 1 else np.nan_to_num(scaled).clip(0, top) + 0.5, kind)


def resized_data(pixels: Pixels, width: int, height: int) -> Pixels:
    """Each plane by itself. Up to twice the size, texels are repeated and so stay exact."""
    from PIL import Image

    rows, columns = pixels.shape[:2]
    if width in (columns, 2 * columns) and height in (rows, 2 * rows):
        return stretched(pixels, width, height)
    planes = (Image.fromarray(data_as(pixels[..., k], np.float32)) for k in range(4))
    scaled = [np.asarray(k.resize((width, height), Image.Resampling.BILINEAR)) for k in planes]
    return data_as(np.dstack(scaled), pixels.dtype)


def fitted_data(pixels: Pixels, size: int | None) -> Pixels:
    """With its longer side that long. None keeps the size."""
    return resized_data(pixels, *fitted_size(pixels, size))


def stretched(pixels: Pixels, width: int, height: int) -> Pixels:
    """The nearest texel for each new one."""
    if pixels.shape[:2] == (height, width):
        return pixels
    rows, columns = (
        (np.arange(new) * 2 + 1) * old // (2 * new)
        for new, old in zip((height, width), pixels.shape, strict=False)
    )
    if pixels.dtype != np.uint8:
        return np.asarray(pixels.take(columns, axis=1).take(rows, axis=0))
    words = as_words(pixels).reshape(pixels.shape[:2])  # Several times quicker than by bytes.
    return from_words(words.take(columns, axis=1).take(rows, axis=0)).reshape(height, width, 4)
