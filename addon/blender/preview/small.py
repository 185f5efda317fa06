"""Stacks run in numpy on small copies of their textures. No GPU is needed."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Image
from numpy.typing import DTypeLike

from ...color.colors import BLACK
from ...color.pixels import MemoryPicture, Picture, Pixels
from ...errors import ColorwayError
from ...methods import regions
from ...stack.method import Layer
from ...stack.recolor import Source
from ...stack.shown_colors import shown_colors
from ...stack.swatches import Swatches
from ..bake.samples import STAND_IN, whole_source
from ..data import image_versions, images
from ..data.uv_faces import attribute_values, color_attribute
from ..material.reading import Reading
from ..material.sources import Flat, Texture, VertexColors
from ..material.stack import Stack
from . import surfaces
from .state import state

SIDE = 128
_STRIP = 6  # A picture is this many times as high as the strip of parts under it.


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


def _copy_of(image: Image, side: int) -> Pixels:
    version = image_versions.version(image)
    return state.pictures.small_images.get(
        (image.session_uid, side), lambda: shrunk(images.read_pixels(image), side), version
    )


def _start(stack: Stack) -> surfaces.Start:
    return surfaces.start_of(Reading(stack))


def source_key(stack: Stack) -> Hashable:
    """Changes whenever `source_of` would."""
    if isinstance(stack.source, Flat | Texture):
        start = _start(stack)
    else:  # Reading many nodes is too slow to do for every icon.
        start = surface.start if (surface := surfaces.of(stack.material)) else surfaces.Start()
    image = start.image and image_versions.version(start.image)
    painted = start.layout.colors is not None and stack.material.session_uid
    return image, start.picture, start.factor, start.is_converted, painted


def picture_of(stack: Stack, side: int = SIDE) -> Source:
    """The color that enters the stack, as a picture. Vertex colors are a strip of theirs."""
    if isinstance(stack.source, Flat | Texture):
        source = whole_source(stack)
        return replace(source, pixels=shrunk(source.pixels, side))
    try:
        start = _start(stack)
    except ColorwayError:
        return Source(STAND_IN)
    if start.image:
        return Source(shrunk(images.read_pixels(start.image), side))
    return Source(shrunk(start.picture.pixels(), side) if start.picture else _vertex_strip(stack))


def _vertex_strip(stack: Stack) -> Pixels:
    source = stack.source
    name = source.attribute if isinstance(source, VertexColors) else ""
    meshes = (mesh for mesh in bpy.data.meshes if stack.material in mesh.materials[:])
    colors = next(filter(None, (color_attribute(mesh, name) for mesh in meshes)), None)
    values = attribute_values(colors, "color", width=4) if colors else STAND_IN[0]
    some = values[np.arange(SIDE) * len(values) // SIDE] if len(values) else STAND_IN[0]
    return np.asarray(np.tile(some * (1, 1, 1, 0) + (0, 0, 0, 1), (len(some), 1, 1)), np.float32)


def source_of(stack: Stack) -> Source:
    return state.pictures.small_sources.get(source_key(stack), lambda: picture_of(stack))


def layers_key(layers: Sequence[Layer]) -> Hashable:
    """Equal for layers that give the same result."""

    def name(picture: Picture) -> object:
        is_live = isinstance(picture, images.BlenderPicture)
        return image_versions.version(images.as_image(picture)) if is_live else picture

    return tuple((k.method, *k.with_pictures(name).values.values()) for k in layers if k.enabled)


def recolored(
    source: Source, layers: Sequence[Layer], kind: DTypeLike = np.uint8, side: int = SIDE
) -> Pixels:
    """`side` is what the source was first shrunk to. Masks and maps get the very same texels."""

    def small(picture: Picture) -> Picture:
        if not isinstance(picture, images.BlenderPicture):
            return picture
        pixels = _copy_of(picture.image, side)
        return MemoryPicture(picture.name, shrunk(pixels, max(source.pixels.shape[:2])))

    shown = [layer.with_pictures(small) for layer in layers if layer.enabled]
    pixels = source.recolor(shown, kind)
    height, width = pixels.shape[:2]
    strips = [
        _parts_strip(shown[position:], (height // _STRIP + 1, width), kind)
        for position, layer in enumerate(shown)
        if layer.method is regions.METHOD and layer.values["face_attribute"]
    ]
    return np.concatenate([pixels, *strips])


def _parts_strip(layers: Sequence[Layer], shape: tuple[int, int], kind: DTypeLike) -> Pixels:
    """The colors of the first layer's parts. Those that share texels show nowhere in a texture."""
    swatches: Swatches = layers[0].values["swaps"]
    colors = shown_colors(swatches)
    row = np.array([colors[k.id] for k in swatches if k.is_part] or [BLACK], np.float32)
    strip = np.tile(row[np.arange(shape[1]) * len(row) // shape[1]], (shape[0], 1, 1))
    by_color = [k.changed(dict.fromkeys(k.pictures)) for k in layers[1:] if not _needs_image(k)]
    return Source(strip).recolor(by_color, kind)


def _needs_image(layer: Layer) -> bool:
    return any(not layer.method.params[name].derived for name in layer.pictures)
