"""Images in memory.

`Pixels` has the shape (height, width, 4), the top row first, and straight alpha. uint8 and uint16
hold stored values, which are sRGB wherever they are read as color. float32 holds linear Rec.709.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import limits
from ..errors import ColorwayError
from .spaces import from_srgb, stored

Pixels = NDArray[Any]


class Picture(Protocol):
    """An image that a layer refers to. Its pixels are read only when they are needed."""

    @property
    def name(self) -> str: ...

    def pixels(self) -> Pixels: ...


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
    return bool(pixels[..., 3].min() >= opaque_value(pixels))


@cache
def _linear_values(top: int) -> NDArray[np.float32]:
    encoded = np.repeat(np.arange(top + 1)[:, None] / top, 3, axis=1)
    return from_srgb.on(encoded)[:, 0].astype(np.float32)


def to_planes(texels: Pixels, raw: bool = False) -> NDArray[np.float32]:
    """Texels of shape (n, 4) as the floats (4, n) that formulas work on."""
    if texels.dtype.kind == "f":
        # One NaN or infinity would spread through every mix that it touches.
        return np.nan_to_num(np.array(texels.T, np.float32, order="C"), False, 0, 65504, -65504)
    top = int(opaque_value(texels))
    if raw:
        return np.divide(texels.T, np.float32(top), dtype=np.float32, order="C")
    planes = np.empty((4, len(texels)), np.float32)
    for channel in range(3):
        np.take(_linear_values(top), texels[:, channel], out=planes[channel], mode="wrap")
    np.divide(texels[:, 3], np.float32(top), out=planes[3])
    return planes


def write_planes(color: NDArray[Any], alpha: NDArray[Any], texels: Pixels) -> None:
    """Stores linear color (3, n) and alpha (n,) in `texels` (n, 4), rounding once."""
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
    for start in range(0, len(source), 1 << 15):
        part = slice(start, start + (1 << 15))
        planes = to_planes(source[part])
        write_planes(planes[:3], planes[3], result[part])
    return result.reshape(pixels.shape)
