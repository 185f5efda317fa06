"""Images in memory.

`Pixels` has the shape (height, width, 4), the top row first, and straight alpha. uint8 and uint16
hold stored values, which are sRGB wherever they are read as color. float32 holds linear Rec.709.
"""

from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import limits
from ..arrays import Array
from ..errors import ColorwayError
from ..parallel import in_parts
from .spaces import from_srgb, stored

Pixels = Array
LARGEST = 65504  # Of a half float. A color past it would be infinite on a GPU.
# For the words of `as_words`.
RGB_BITS = 0xFFFFFF
OPAQUE = np.uint32(255 << 24)


class Picture(Protocol):
    """An image that a layer refers to. Its pixels are read only when they are needed."""

    @property
    def name(self) -> str: ...

    def pixels(self) -> Pixels: ...

    def __hash__(self) -> int: ...


@dataclass(frozen=True, eq=False)
class MemoryPicture:
    name: str
    array: Pixels

    def pixels(self) -> Pixels:
        return self.array


def check_size(width: int, height: int, name: str) -> None:
    if max(width, height) > limits.IMAGE_SIDE or width * height > limits.IMAGE_TEXELS:
        raise ColorwayError(
            f"{name}: {width} × {height} is too large; the limit is "
            f"{limits.IMAGE_TEXELS:,} pixels and {limits.IMAGE_SIDE:,} a side"
        )


def opaque_value(pixels: Pixels) -> float:
    return 1.0 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max


def is_opaque(pixels: Pixels) -> bool:
    if pixels.dtype == np.uint8 and pixels.flags.c_contiguous:  # Many times quicker.
        return bool(as_words(pixels).min() >= OPAQUE)
    return bool(pixels[..., 3].min() >= opaque_value(pixels))


@cache
def _linear_values(top: int) -> NDArray[np.float32]:
    encoded = np.repeat(np.arange(top + 1)[:, None] / top, 3, axis=1)
    return from_srgb.on(encoded)[:, 0].astype(np.float32)


def as_words(pixels: Pixels) -> NDArray[np.uint32]:
    """8-bit texels as one number each, with red in the lowest byte."""
    return np.ascontiguousarray(pixels).view("<u4").reshape(-1)


def from_words(words: Array) -> Pixels:
    return np.ascontiguousarray(words, "<u4").view(np.uint8).reshape(-1, 4)


def to_planes(texels: Pixels, raw: bool = False) -> NDArray[np.float32]:
    """Texels of shape (n, 4) as the floats (4, n) that formulas work on."""
    if texels.dtype.kind == "f":
        planes = np.array(texels.T, np.float32, order="C")
        # One NaN or infinity would spread through every mix that it touches.
        is_finite = np.isfinite(planes).all()
        return planes if is_finite else np.nan_to_num(planes, False, 0, LARGEST, -LARGEST)
    top = int(opaque_value(texels))
    planes, first_raw = np.empty((4, len(texels)), np.float32), 0 if raw else 3
    for k in range(first_raw):
        _linear_values(top).take(texels[:, k], out=planes[k], mode="wrap")
    planes[first_raw:] = texels.T[first_raw:]
    planes[first_raw:] /= np.float32(top)
    return planes


@cache
def _byte_table() -> NDArray[np.int32]:
    """For the upper 16 bits of a float from 0 to 1: what to add to its bits to get its sRGB byte.

    No such run of floats holds more than one step from byte to byte, so a carry can make that step.
    """
    halves = np.repeat((np.arange(256)[:, None] + 0.5) / 255, 3, axis=1)
    steps = from_srgb.on(halves)[:, 0].astype(np.float32).view(np.int32).astype(np.int64)
    starts = np.arange(0x3F81) << 16
    below = np.searchsorted(steps, starts, side="right")
    return np.asarray(((below + 1) << 16) - np.minimum(steps[below], starts + (1 << 16)), np.int32)


def _encoded(color: Array, alpha: Array) -> NDArray[np.int32]:
    bits = np.clip(color, np.float32(1e-9), np.float32(1), dtype=np.float32).view(np.int32)
    for plane in bits:  # One at a time, so that the indices stay in the cache.
        plane += _byte_table().take(plane >> 16, mode="clip")
    bits >>= 16
    opacity = (np.clip(alpha, 0, 1) * np.float32(255) + np.float32(0.5)).astype(np.int32)
    return np.asarray(bits[0] | bits[1] << 8 | bits[2] << 16 | opacity << 24)


def write_planes(color: Array, alpha: Array, texels: Pixels) -> None:
    """Stores linear color (3, n) and alpha (n,) in `texels` (n, 4), rounding once."""
    if texels.dtype == np.uint8:
        texels.view("<i4")[:, 0] = _encoded(color, alpha)
        return
    if texels.dtype.kind != "f":
        top = np.float32(opaque_value(texels))
        color = stored.on(color.T).T * top + np.float32(0.5)
        alpha = np.clip(alpha, 0, 1) * top + np.float32(0.5)
    for channel, plane in enumerate((*color, alpha)):
        texels[:, channel] = plane


def convert(pixels: Pixels, kind: DTypeLike) -> Pixels:
    """The same colors as uint8, uint16 or float32."""
    if pixels.dtype == kind:
        return pixels
    source = pixels.reshape(-1, 4)
    result = np.empty(source.shape, kind)

    def work(part: slice) -> None:
        planes = to_planes(source[part])
        write_planes(planes[:3], planes[3], result[part])

    in_parts(work, len(source))
    return result.reshape(pixels.shape)
