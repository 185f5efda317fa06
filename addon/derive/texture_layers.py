"""The encoders' textures, each with the layer that reads it."""

from collections.abc import Sequence

import numpy as np

from .. import limits
from ..color.colors import WHITE, Palette, to_bytes
from ..color.pixels import OPAQUE, RGB_BITS, MemoryPicture, Pixels, as_words, convert
from ..errors import ColorwayError
from ..methods.indexed import default_step
from ..methods.registry import METHODS
from ..paints.finding import main_colors
from ..stack.lookups import CHANNELS
from ..stack.method import Layer
from ..stack.recolor import recolor
from . import textures
from .indexing import Indices, first_places


def index_images(
    images: Sequence[Pixels],
    stored: Sequence[textures.StoredIndices | None] = (),
    most: int = limits.PALETTE_COLORS,
    step: float = 0,
) -> tuple[list[Pixels], Layer, bool]:
    """Index textures that share one palette, its layer, and whether colors had to be reduced.

    `step` is as in that layer. A large one leaves room for few colors.
    """
    most = min(most, room := int(255 / (step or 1)) + 1)
    found = textures.index_colors(images, stored or [None] * len(images), room)
    reduced = found is None or found.visible > most
    if reduced:
        snap = METHODS["palettize"].layer({"palette": main_colors(images, most)})
        images = [recolor(image, [snap], "u1") for image in images]
        found = textures.index_colors(images, [None] * len(images), room)
    assert found
    cycle = (0, found.visible - 1) if 0 < found.visible < len(found.palette) else None
    made, layer = _index_textures(images, found.indices, found.palette, step)
    return made, layer.changed({"cycle": cycle}), reduced


def index_to_palette(images: Sequence[Pixels], palette: Palette) -> tuple[list[Pixels], Layer, int]:
    """Like `index_images`, in this palette's order. Also counts the colors that it lacks.

    Those take its nearest. Transparent texels take its transparent entry, if it has one.
    """
    if len(palette) > limits.PALETTE_COLORS:
        raise ColorwayError(
            f"The palette has {len(palette):,} colors; indices reach {limits.PALETTE_COLORS}"
        )
    # The texture keeps the art's alpha, which must not count twice.
    palette = tuple((r, g, b, float(a > 0)) for r, g, b, a in palette)
    keys, solid = as_words(to_bytes(palette)), tuple(color for color in palette if color[3])
    if not solid:
        raise ColorwayError("All of the palette's colors are transparent")
    snap, clear = METHODS["palettize"].layer({"palette": solid}), np.flatnonzero(keys >> 24 == 0)
    indices, missing = [], set[int]()
    for image in images:
        own, snapped = as_words(convert(image, np.uint8)), as_words(recolor(image, [snap], "u1"))
        found, shows = first_places(keys, snapped | OPAQUE), own >> 24 > 0
        missing.update(np.unique(own[shows & (own != snapped)] & RGB_BITS).tolist())
        if len(clear):
            found[~shows] = clear[0]
        indices.append(found.reshape(image.shape[:2]))
    return *_index_textures(images, indices, palette), len(missing)


def _index_textures(
    images: Sequence[Pixels], indices: Sequence[Indices], palette: Palette, step: float = 0
) -> tuple[list[Pixels], Layer]:
    # Given outright, so that adding a swatch later does not shift every index.
    step = float(step) or default_step(len(palette))
    made = [textures.index_texture(k, step, i) for k, i in zip(indices, images, strict=True)]
    return made, METHODS["indexed"].layer({"palette": palette, "step": step})


def split_by_mask(texture: Pixels, mask: Pixels) -> tuple[Pixels, Layer]:
    base, shading = textures.split_by_mask(texture, mask)
    used = {name: WHITE for k, name in enumerate(CHANNELS) if shading[..., k].any()}
    return base, METHODS["mask_tint"].layer({"mask": MemoryPicture("mask", shading), **used})


def pack_channels(images: Sequence[Pixels | None], is_cutout: bool = False) -> tuple[Pixels, Layer]:
    fourth = {"alpha": WHITE} if len(images) > 3 and images[3] is not None else {}
    return textures.pack_channels(images, is_cutout), METHODS["channel_tint"].layer(fourth)


def to_grayscale(texture: Pixels) -> tuple[Pixels, Layer]:
    pixels, ramp = textures.to_grayscale(texture)
    return pixels, METHODS["gradient"].layer({"ramp": ramp})
