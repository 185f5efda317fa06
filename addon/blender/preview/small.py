"""Stacks run in numpy on small copies of their textures. No GPU is needed."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ...color.pixels import MemoryPicture, Picture, Pixels
from ...stack.method import Layer
from ...stack.recolor import Source
from ..bake.samples import whole_source
from ..data import image_versions, images
from ..material.sources import Flat, Texture
from ..material.stack import Stack
from .state import state

SIDE = 128


def shrunk(pixels: Pixels, side: int = SIDE) -> Pixels:
    """Texels are picked, never blended: they may be indices or exact palette colors."""
    longest = max(pixels.shape[:2])
    if longest <= side:
        return pixels
    counts = [max(round(length * side / longest), 1) for length in pixels.shape[:2]]
    rows, columns = (
        (np.arange(count) * 2 + 1) * length // (2 * count)
        for count, length in zip(counts, pixels.shape, strict=False)
    )
    return np.asarray(pixels[rows[:, None], columns])


def _copy_of(image: Any) -> Pixels:
    version = image_versions.version(image)
    return state.pictures.small_images.get(
        image.session_uid, lambda: shrunk(images.read_pixels(image)), version
    )


def source_key(stack: Stack) -> Hashable:
    """Changes whenever `source_of` would."""
    source = stack.source
    if isinstance(source, Flat):
        return source
    if isinstance(source, Texture) and source.node.image:
        return image_versions.version(source.node.image), source.factor
    nodes = (node for node in stack.tree.nodes if node.type == "TEX_IMAGE" and node.image)
    return stack.material.session_uid, *(image_versions.version(node.image) for node in nodes)


def source_of(stack: Stack) -> Source:
    def make() -> Source:
        source = stack.source
        if isinstance(source, Texture) and source.node.image:
            return Source(_copy_of(source.node.image), source.factor)
        return Source(shrunk(whole_source(stack).pixels))

    return state.pictures.small_sources.get(source_key(stack), make)


def layers_key(layers: Sequence[Layer]) -> Hashable:
    """Equal for layers that give the same result."""

    def name(picture: Picture) -> object:
        is_live = isinstance(picture, images.BlenderPicture)
        return image_versions.version(images.as_image(picture)) if is_live else picture

    return tuple((k.method, *k.with_pictures(name).values.values()) for k in layers if k.enabled)


def recolored(source: Source, layers: Sequence[Layer], kind: DTypeLike = np.uint8) -> Pixels:
    """Masks are read from small copies too."""

    def small(picture: Picture) -> Picture:
        if isinstance(picture, images.BlenderPicture):
            return MemoryPicture(picture.name, _copy_of(picture.image))
        return picture

    return source.recolor([k.with_pictures(small) for k in layers if k.enabled], kind)
