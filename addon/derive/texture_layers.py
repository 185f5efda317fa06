"""The encoders' textures, each with the layer that reads it."""

from collections.abc import Sequence

from .. import limits
from ..color.colors import WHITE
from ..color.pixels import MemoryPicture, Pixels
from ..methods.indexed import default_step
from ..methods.registry import METHODS
from ..paints.finding import main_colors
from ..stack.lookups import CHANNELS
from ..stack.method import Layer
from ..stack.recolor import recolor
from . import textures


def index_images(
    images: Sequence[Pixels],
    stored: Sequence[textures.StoredIndices | None] = (),
    most: int = limits.PALETTE_COLORS,
) -> tuple[list[Pixels], Layer, bool]:
    """Index textures that share one palette, its layer, and whether colors had to be reduced."""
    found = textures.index_colors(images, stored or [None] * len(images))
    reduced = found is None or found.visible > most
    if reduced:
        snap = METHODS["palettize"].layer({"palette": main_colors(images, most)})
        images = [recolor(image, [snap], "u1") for image in images]
        found = textures.index_colors(images, [None] * len(images))
    assert found
    # Given outright, so that adding a swatch later does not shift every index.
    step = default_step(len(found.palette))
    cycle = (0, found.visible - 1) if 0 < found.visible < len(found.palette) else None
    layer = METHODS["indexed"].layer({"palette": found.palette, "step": step, "cycle": cycle})
    pairs = zip(found.indices, images, strict=True)
    return (
        [textures.index_texture(indices, step, image) for indices, image in pairs],
        layer,
        reduced,
    )


def split_by_mask(texture: Pixels, mask: Pixels) -> tuple[Pixels, Layer]:
    base, shading = textures.split_by_mask(texture, mask)
    used = {name: WHITE for k, name in enumerate(CHANNELS) if shading[..., k].any()}
    return base, METHODS["mask_tint"].layer({"mask": MemoryPicture("mask", shading), **used})


def pack_channels(images: Sequence[Pixels | None]) -> tuple[Pixels, Layer]:
    fourth = {"alpha": WHITE} if len(images) > 3 and images[3] is not None else {}
    return textures.pack_channels(images), METHODS["channel_tint"].layer(fourth)


def to_grayscale(texture: Pixels) -> tuple[Pixels, Layer]:
    pixels, ramp = textures.to_grayscale(texture)
    return pixels, METHODS["gradient"].layer({"ramp": ramp})
