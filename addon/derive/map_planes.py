"""Takes roughness, metallic and coat out of the planes of a map, and puts new ones back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array
from ..color.data_maps import data_as
from ..color.pixels import Pixels, opaque_value
from ..color.spaces import LUMINANCE
from ..parallel import TILE, in_parts


class MapPlane(NamedTuple):
    """How a map gives a value: its plane times `scale`, plus `offset`."""

    channel: int | None  # Red, green, blue or alpha. None is the luminance.
    scale: float = 1.0
    offset: float = 0.0

    @property
    def is_inverted(self) -> bool:
        """As in a map of smoothness."""
        return self.scale < 0

    def values(self, pixels: Pixels) -> Array:
        """Of the pixels' own type."""
        plane = _luminance(pixels) if self.channel is None else pixels[..., self.channel]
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
    texel = np.array([k if isinstance(k, float) else 0 for k in (*planes, 1.0)], np.float32)
    row = np.tile(data_as(texel, kind), (shape[1], 1))
    varied = [(k, plane) for k, plane in enumerate(planes) if not isinstance(plane, float)]
    return _with_planes(np.broadcast_to(row, (shape[0], *row.shape)), varied)


def _with_planes(base: Pixels, planes: Sequence[tuple[int | None, Array]]) -> Pixels:
    pixels: Pixels = np.empty(base.shape, base.dtype)

    def fill(rows: slice) -> None:
        pixels[rows] = base[rows]
        for index, values in planes:
            pixels[rows, :, index] = data_as(values[rows], base.dtype)

    in_parts(fill, len(pixels), max(1, TILE // pixels.shape[1]))
    return pixels


def packed(planes: Sequence[tuple[MapPlane, Array]], rest: Pixels | None) -> Pixels:
    """A copy of `rest` with these values in their planes, or else a gray map of the only one.

    The values are stored whole, since a scale or an offset might leave no room for them.
    """
    stored = [(k.channel, _inverted(values) if k.is_inverted else values) for k, values in planes]
    if rest is None:
        ((_, gray),) = stored
        return stacked([gray] * 3, gray.shape, gray.dtype)
    return _with_planes(rest, stored)
