"""What a layer gets to look at when it takes values from the texture."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from ...color.pixels import Pixels
from ...color.triangles import surface_points, texels_at
from ...paints.tones import in_context
from ...stack.method import Layer
from ...stack.recolor import Source
from ..data import images
from ..data.links import upstream, within
from ..data.uv_faces import faces_of, mapping_of
from ..material.sources import Flat, Texture
from ..material.stack import Stack

_SURFACE_POINTS = 1 << 16
STAND_IN = np.linspace((0, 0, 0, 1), (1, 1, 1, 1), 64, dtype=np.float32)[None] ** 2


def whole_source(stack: Stack) -> Source:
    """All of the stack's texture. For other nodes, the best stand-in that needs no render."""
    source = stack.source
    if isinstance(source, Flat):
        return Source(np.array([[(*source.color[:3], 1)]], np.float32))
    if isinstance(source, Texture) and source.node.image:
        return Source(images.read_pixels(source.node.image), source.factor)
    nodes = within(upstream([stack.entry]))
    found = [node.image for node in nodes if node.type == "TEX_IMAGE" and node.image]
    pictures = [image for image in found if not image.colorspace_settings.is_data]
    return Source(images.read_pixels(pictures[0]) if pictures else STAND_IN)


def seen_textures(
    stacks: Sequence[Stack], objects: Sequence[Any], positions: Sequence[int] = ()
) -> list[Pixels]:
    """The colors that reach a place in each stack (its end by default) and show on the objects."""
    placed = [(stack, _faces(stack, objects)) for stack in stacks]
    total = sum(float(faces.area.sum()) for _, faces in placed if faces) or 1.0
    seen = []
    for (stack, faces), position in zip_longest(placed, positions):
        layers = stack.read()[:position]
        if faces is None:
            seen.append(whole_source(stack).incoming(layers))
            continue
        count = max(64, int(_SURFACE_POINTS * faces.area.sum() / total))
        seen.append(colors_at(stack, layers, surface_points(faces.uv, faces.area, count)))
    return seen


def _faces(stack: Stack, objects: Sequence[Any]) -> Any:
    source = stack.source
    if not isinstance(source, Flat | Texture):
        return None
    mapping = mapping_of(source.node.inputs["Vector"] if isinstance(source, Texture) else None)
    return mapping and faces_of(objects, stack.material, mapping)


def colors_at(stack: Stack, layers: Sequence[Layer], points: Any) -> Pixels:
    """The texels at the points, with their neighbors: see `in_context`."""
    source, image = whole_source(stack), stack.image
    if image is None or image.source != "TILED":
        return _around(source.incoming(layers), points)
    tile_of = images.FIRST_TILE + np.floor(points) @ (1, 10)
    parts = [
        _around(Source(images.read_pixels(image, tile), source.factor).incoming(layers), on_tile)
        for tile in images.tiles(image)
        if len(on_tile := points[tile_of == tile])
    ]
    return np.hstack(parts) if parts else _around(source.incoming(layers), points)


def _around(pixels: Pixels, points: Any) -> Pixels:
    steps = np.array([(-1, 0), (1, 0), (0, 1), (0, -1)]) / pixels.shape[1::-1]
    return in_context(texels_at(pixels, points), [texels_at(pixels, points + k) for k in steps])
