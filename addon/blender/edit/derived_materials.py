"""Puts prepared textures on a model, in a copy of the material. The original is kept as it is."""

from collections.abc import Sequence

import bpy
from bpy.types import Image, Material, Object

from ...color.colors import Palette, from_bytes
from ...color.pixels import Pixels
from ...derive import texture_layers
from ...derive.textures import StoredIndices
from ...errors import ColorwayError
from ...stack.method import Layer
from ..bake.samples import whole_source
from ..data import image_forms, images
from ..data.animation import own_action
from ..data.links import consumers, plug, remove_unused, upstream
from ..data.slots import assign
from ..live import adapters, wiring
from ..live.capacity import check_room
from ..material.sources import Texture
from ..material.stack import Stack, check_images
from . import editing
from .material_setup import wire_image

INDEX_TEXTURE = "colorway_indices"  # On one that we made, and so may replace.


def incoming_pixels(stack: Stack, position: int = 0) -> Pixels:
    """The whole texture as it reaches a layer."""
    check_images(stack)
    if stack.image is None or len(images.tiles(stack.image)) > 1:
        raise ColorwayError(
            f"The color of '{stack.material.name}' must come from one image for this"
        )
    if image_forms.holds_frames(stack.image):
        raise ColorwayError(
            f"'{stack.image.name}' is an animation; open it in the Image Editor and press "
            "Recolor This Image, which makes a sheet of all its frames"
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
    image = images.new_image(f"{name}_{word.lower()}", pixels)
    _start_from(Stack(material), image_forms.inherit_frames(stack.image, image))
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
    materials: Sequence[Material], objects: Sequence[Object], most: int, step: int = 0
) -> tuple[list[Material], str]:
    """All with one palette. Returns the new materials, and what to tell the user."""
    stacks = _with_images(materials)
    sources = [incoming_pixels(stack) for stack in stacks]
    stored = [_stored_indices(*pair) for pair in zip(stacks, sources, strict=True)]
    textures, layer, reduced = texture_layers.index_images(sources, stored, most, step)
    made = _indexed_copies(stacks, textures, layer, objects, [0] * len(stacks))
    count = len(layer.values["palette"])
    return made, f"Too many colors: reduced to {count}" if reduced else f"Indexed {count} colors"


def index_to_palette(
    materials: Sequence[Material], objects: Sequence[Object], palette: Palette
) -> tuple[list[Material], int]:
    """Also counts the art's colors that the palette lacks. Art that is indexed is indexed anew."""
    stacks = _with_images(materials)
    replaced = [int(any(k.method.id == "indexed" for k in stack.layers[:1])) for stack in stacks]
    sources = [incoming_pixels(*pair) for pair in zip(stacks, replaced, strict=True)]
    textures, layer, missing = texture_layers.index_to_palette(sources, palette)
    return _indexed_copies(stacks, textures, layer, objects, replaced), missing


def _with_images(materials: Sequence[Material]) -> list[Stack]:
    return [stack for stack in map(Stack, materials) if stack.image] or [Stack(materials[0])]


def _indexed_copies(
    stacks: Sequence[Stack],
    textures: Sequence[Pixels],
    layer: Layer,
    objects: Sequence[Object],
    replaced: Sequence[int],
) -> list[Material]:
    for stack in stacks:
        check_room(stack, [layer])
    each = zip(stacks, textures, replaced, strict=True)
    made = [_copy_with(stack, texture, "Indexed", count, objects) for stack, texture, count in each]
    for image in filter(None, (Stack(material).image for material in made)):
        image[INDEX_TEXTURE] = True
    editing.add_layer(made, layer, position=0)
    return made


def _stored_indices(stack: Stack, pixels: Pixels) -> StoredIndices | None:
    image, source = stack.image, stack.source
    assert image and isinstance(source, Texture)
    art = image_forms.stored_indices(image, pixels) if source.factor == (1, 1, 1) else None
    return (art.indices, from_bytes(art.table)) if art else None


def sprite_material(image: Image) -> Material:
    """Holds the stack of an image that is on no model. An animation becomes a sheet of frames."""
    image = image_forms.as_still(image)
    images.check_loaded(image)
    material = bpy.data.materials.new(images.stem(image))
    material.use_fake_user = True
    material["sprite_of_colorway"] = True
    wire_image(material, image)
    stack = Stack(material)
    assert stack.tree.nodes.active
    plug(stack.tree.nodes.active.outputs["Alpha"], [stack.shader.inputs["Alpha"]])
    return material
