"""Makes the specially prepared textures that some methods read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..arrays import Array
from ..color.colors import Palette, from_bytes, to_bytes
from ..color.distinct import few_words
from ..color.histogram import histogram
from ..color.palette_tools import own_ramp, sort_order
from ..color.pixels import (
    OPAQUE,
    Pixels,
    as_words,
    convert,
    from_words,
    opaque_value,
    to_planes,
    write_planes,
)
from ..color.ramp import Ramp
from ..color.resample import resized
from ..color.spaces import LUMINANCE, gray
from ..errors import ColorwayError

StoredIndices = tuple[NDArray[np.uint8], Palette]  # Of an indexed PNG.


class Indexed(NamedTuple):
    indices: list[NDArray[np.uint8]]
    palette: Palette
    visible: int  # The palette's first so many colors show; the rest lie only under alpha 0.


def index_colors(
    images: Sequence[Pixels],
    stored: Sequence[StoredIndices | None],
    room: int = limits.PALETTE_COLORS,
) -> Indexed | None:
    """One palette for all the images, or None if that takes more than 256 colors.

    `stored` has each image's own indices and palette, if it is an indexed PNG. The first such
    palette keeps its order; all other colors follow from dark to light.
    """
    words = [as_words(convert(image, np.uint8)) for image in images]
    own = next((each[1] for each in stored if each), ())
    keys = as_words(to_bytes(own)) | OPAQUE if own else np.empty(0, np.uint32)
    keys = _extended(keys, [each[each >= 1 << 24] for each in words])
    if len(keys) > limits.PALETTE_COLORS:
        return None
    visible = len(keys)
    # Hidden colors are kept where there is room, since filtering lets them show at the edges.
    keys = _extended(keys, words)[: max(room, visible)]
    order = np.argsort(keys, kind="stable")
    indices = [
        kept[0]
        if kept and kept[1] == own
        else order.take(np.searchsorted(keys[order], each | OPAQUE), mode="clip").astype(np.uint8)
        for each, kept in zip(words, stored, strict=True)
    ]
    shaped = [each.reshape(image.shape[:2]) for each, image in zip(indices, images, strict=True)]
    table = from_words(keys).copy()
    # The textures keep the art's alpha. An entry that no texel has would lose its own.
    spare = np.setdiff1d(np.arange(len(own)), np.concatenate([np.unique(k) for k in shaped]))
    table[spare] = to_bytes(own)[spare]
    return Indexed(shaped, from_bytes(table), visible)


def _extended(keys: NDArray[np.uint32], words: list[NDArray[np.uint32]]) -> NDArray[np.uint32]:
    new = np.setdiff1d(few_words(words, limits.PALETTE_COLORS), keys)
    if 0 < len(new) <= limits.PALETTE_COLORS:
        new = new[sort_order(from_bytes(from_words(new)), "lightness")]
    return np.concatenate([keys, new])


def _gray_image(values: Array, like: Pixels) -> Pixels:
    alpha = np.rint(like[..., 3] * np.float32(255 / opaque_value(like))).clip(0, 255)
    return np.dstack([values, values, values, alpha]).astype(np.uint8)


def index_texture(indices: NDArray[np.uint8], step: float, source: Pixels) -> Pixels:
    """With the index in red, and in green and blue too so that it looks like the art in gray."""
    return _gray_image(np.floor(np.arange(256) * step + 0.5)[indices], source)


def split_by_mask(texture: Pixels, mask: Pixels) -> tuple[Pixels, Pixels]:
    """The texture with black under the mask, and a mask that holds the shading that was there."""
    height, width = texture.shape[:2]
    shares = to_planes(resized(mask, width, height).reshape(-1, 4), raw=True)
    shares = shares[:3].clip(0, 1) * shares[3]
    if np.array_equal(shares[0], shares[1]) and np.array_equal(shares[0], shares[2]):
        shares[1:] = 0  # A black-and-white mask marks one area, not three.
    shares /= np.maximum(shares.sum(axis=0), 1)
    planes = to_planes(texture.reshape(-1, 4))
    base, shading = (np.empty((height * width, 4), texture.dtype) for _ in range(2))
    write_planes(planes[:3] * (1 - shares.sum(axis=0)), planes[3], base)
    write_planes(shares * planes[:3].max(axis=0), np.ones(1), shading)
    return base.reshape(texture.shape), shading.reshape(texture.shape)


def pack_channels(images: Sequence[Pixels | None], is_cutout: bool = False) -> Pixels:
    """Up to four gray images as red, green, blue and erased alpha, as Channel Tint reads them.

    Without a fourth, a cutout keeps the outline of the three.
    """
    sizes = {image.shape[:2] for image in images if image is not None}
    if len(sizes) != 1:
        found = " and ".join(f"{width} × {height}" for height, width in sorted(sizes))
        raise ColorwayError(f"The images differ in size: {found}" if sizes else "Choose an image")
    ((height, width),) = sizes
    light = np.zeros((4, height * width), np.float32)
    cover = np.zeros(height * width, np.float32)
    for channel, image in enumerate(images):
        if image is not None:
            planes = to_planes(image.reshape(-1, 4))
            light[channel] = np.dot(LUMINANCE, planes[:3]) * planes[3]
            np.maximum(cover, planes[3], out=cover)
    if is_cutout and all(image is None for image in images[3:]):
        light[:3] /= np.maximum(cover, 1e-6)
        light[3] = 1 - cover
    packed = np.empty((height * width, 4), np.uint8)
    write_planes(light[:3], 1 - light[3], packed)
    return packed.reshape(height, width, 4)


def to_grayscale(texture: Pixels) -> tuple[Pixels, Ramp]:
    """A gray texture that uses the full range, and the ramp that gives it its colors back."""
    found = histogram([texture], 1 << 22)
    levels = gray.on(found.colors)
    low, spread = levels.min(), max(np.ptp(levels), 1e-6)

    def stretched(values: Array) -> Array:
        return np.asarray(np.rint(((values - low) / spread).clip(0, 1) * 255))

    values = stretched(gray.on(convert(texture, np.float32)[..., :3]))
    # Pixel art gets a stop for each of its colors, and so comes back exactly.
    few = len(np.unique(stretched(levels))) <= limits.WIDGET_STOPS
    ramp = own_ramp(found, stretched(levels) / 255, 256 if few else 12)
    return _gray_image(values, texture), Ramp(ramp.stops, space="srgb")


def compact_atlas(ramps: Sequence[Ramp]) -> Pixels:
    """Each ramp's two ends side by side, row after row: 128 of them fill 16 × 16 texels."""
    side = 16
    while side * side < 2 * len(ramps):
        side *= 2
    texels = np.zeros((side * side, 4), np.uint8)
    texels[: 2 * len(ramps)] = to_bytes(np.concatenate([ramp.at([0, 1]) for ramp in ramps]))
    return texels.reshape(side, side, 4)
