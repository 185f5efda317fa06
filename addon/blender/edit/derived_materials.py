"""Puts prepared textures on a model, in a copy of the material. The original is kept as it is."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Image, Material, Object
from numpy.typing import NDArray

from ...color.colors import Palette
from ...color.pixels import Pixels
from ...derive import texture_layers
from ...errors import ColorwayError
from ...files.images import read_indexed
from ...files.reading import opened
from ...stack.method import Layer
from ..bake.samples import whole_source
from ..data import images
from ..data.animation import own_action
from ..data.links import consumers, plug, remove_unused, upstream
from ..data.slots import assign
from ..live import adapters, wiring
from ..live.capacity import check_room
from ..material.sources import Texture
from ..material.stack import Stack, check_images
from . import editing
from .material_setup import wire_image


def incoming_pixels(stack: Stack, position: int = 0) -> Pixels:
    """The whole texture as it reaches a layer."""
    check_images(stack)
    if stack.image is None or len(images.tiles(stack.image)) > 1:
        raise ColorwayError(
            f"The color of '{stack.material.name}' must come from one image for this"
        )
    return whole_source(stack).incoming(stack.read()[:position])


def _copy_with(
    stack: Stack, pixels: Pixels, word: str, replaced: int, objects: Sequence[Object]
) -> Material:
    """A copy that starts from `pixels`, without its first `replaced` layers."""
    original = stack.material
    name = images.stem(stack.image) if stack.image else original.name
    material = original.copy()
    material.name = f"{original.name} {word}"
    own_action(Stack(material).tree)
    copy = editing.editable_stack(material)
    editing.remove_layers(copy, copy.layers[:replaced])
    _start_from(Stack(material), images.new_image(f"{name}_{word.lower()}", pixels))
    original.use_fake_user = True  # Nothing may wear it now, and Blender would drop it on saving.
    assign(objects, original, material)
    material.use_fake_user = not material.users  # As a sprite's is, which no object wears.
    return material


def _start_from(stack: Stack, image: Image) -> None:
    wiring.unwire(stack)
    source, before = stack.source, list(upstream([stack.entry]))
    wire_image(stack.material, image)
    node = stack.tree.nodes.active
    assert isinstance(node, bpy.types.ShaderNodeTexImage)
    if isinstance(source, Texture):
        adapters.sample_like(source.node, node)
        plug(node.outputs["Alpha"], consumers(source.node.outputs["Alpha"]))
    remove_unused(stack.tree, before)


def prepare(
    stack: Stack,
    objects: Sequence[Object],
    word: str,
    made: tuple[Pixels, Layer],
    replaced: int = 0,
) -> Material:
    """Returns the new material. The layer goes first; it takes over from `replaced` old ones."""
    check_room(stack, [made[1]])
    material = _copy_with(stack, made[0], word, replaced, objects)
    editing.add_layer([material], made[1], position=0)
    return material


def index_materials(
    materials: Sequence[Material], objects: Sequence[Object], most: int
) -> tuple[list[Material], str]:
    """All with one palette. Returns the new materials, and what to tell the user."""
    stacks = [stack for stack in map(Stack, materials) if stack.image] or [Stack(materials[0])]
    sources = [incoming_pixels(stack) for stack in stacks]
    textures, layer, reduced = texture_layers.index_images(
        sources, [_stored_indices(s) for s in stacks], most
    )
    for stack in stacks:
        check_room(stack, [layer])
    made = [_copy_with(s, t, "Indexed", 0, objects) for s, t in zip(stacks, textures, strict=True)]
    editing.add_layer(made, layer, position=0)
    count = len(layer.values["palette"])
    return made, f"Too many colors: reduced to {count}" if reduced else f"Indexed {count} colors"


def _stored_indices(stack: Stack) -> tuple[NDArray[np.uint8], Palette] | None:
    """Blender drops a PNG's indices as it loads it, so they are read from the file."""
    image, source = stack.image, stack.source
    assert image and isinstance(source, Texture)
    if image.source != "FILE" or image.is_dirty or source.factor != (1, 1, 1):
        return None
    data = images.stored_bytes(image)
    if data is None:
        with opened(images.file_path(image)) as stream:
            data = stream.read()
    return read_indexed(data, image.name)


def sprite_material(image: Image) -> Material:
    """Holds the stack of an image that is on no model."""
    images.check_loaded(image)
    material = bpy.data.materials.new(images.stem(image))
    material.use_fake_user = True
    material["sprite_of_colorway"] = True
    wire_image(material, image)
    stack = Stack(material)
    assert stack.tree.nodes.active
    plug(stack.tree.nodes.active.outputs["Alpha"], [stack.shader.inputs["Alpha"]])
    return material
