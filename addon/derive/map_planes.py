"""Takes roughness, metallic and coat out of the planes of a map, and puts new ones back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array
from ..color.data_maps import data_as
from ..color.pixels import Pixels, opaque_value
from ..color.spaces import LUMINANCE


class MapPlane(NamedTuple):
    """How a map gives a value: its plane times `scale`, plus `offset`."""

    index: int | None  # Red, green, blue or alpha. None is the luminance.
    scale: float = 1.0
    offset: float = 0.0

    @property
    def is_inverted(self) -> bool:
        """As in a map of smoothness."""
        return self.scale < 0

    def values(self, pixels: Pixels) -> Array:
        """Of the pixels' own type."""
        plane = _luminance(pixels) if self.index is None else pixels[..., self.index]
        if (self.scale, self.offset) == (1, 0):
            return plane
        if (self.scale, self.offset) == (-1, 1):
            return _inverted(plane)
        scaled = data_as(plane, np.float32) * np.float32(self.scale) + np.float32(self.offset)
        return data_as(scaled, pixels.dtype)


def _luminance(pixels: Pixels) -> Array:
    red, green, blue = (pixels[..., k] for k in range(3))
    if np.array_equal(red, green) and np.array_equal(green, blue):
        return green
    return data_as(data_as(pixels[..., :3], np.float32) @ np.float32(LUMINANCE), pixels.dtype)


def _inverted(plane: Array) -> Array:
    return np.asarray(plane.dtype.type(opaque_value(plane)) - plane)


def stacked(planes: Sequence[Array | float], shape: tuple[int, ...], kind: DTypeLike) -> Pixels:
    """Opaque pixels with these three planes. A number is the same everywhere."""
    pixels = np.empty((*shape[:2], 4), kind)
    for k, plane in enumerate((*planes, 1.0)):
        pixels[..., k] = data_as(np.float32([plane]) if isinstance(plane, float) else plane, kind)
    return pixels


def packed(planes: Sequence[tuple[MapPlane, Array]], rest: Pixels | None) -> Pixels:
    """A copy of `rest` with these values in their planes, or else a gray map of the only one.

    The values are stored whole, since a scale or an offset might leave no room for them.
    """
    stored = [(k.index, _inverted(values) if k.is_inverted else values) for k, values in planes]
    if rest is None:
        ((_, gray),) = stored
        return stacked([gray] * 3, gray.shape, gray.dtype)
    pixels = rest.copy()
    for index, values in stored:
        pixels[..., index] = data_as(values, rest.dtype)
    return pixels
