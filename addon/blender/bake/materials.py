"""Puts a finished bake into the scene: images, plain materials, and the way back to the stack."""

import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import bpy

from ...color.colors import Color
from ..data import images, owned, working_space
from ..data.links import consumers, feed, plug, remove_unused, upstream
from ..data.slots import assign
from ..data.temporary import object_mode
from ..edit import editing
from ..live import wiring
from ..material.colorways import UNNAMED
from ..material.dependence import Placement
from ..material.layer_nodes import layer_nodes
from ..material.stack import Stack
from .inputs import Input
from .plan import Variant
from .rendering import OnMesh
from .run import Bake, BakedTexture
from .uv_layout import UvLayout


def put_on_model(bake: Bake) -> list[Any]:
    """Each object gets the baked material of the colorway it shows. Returns those materials."""
    variants = [variant for variant in bake.variants if variant.shown_on]
    for obj in (obj for variant in variants for obj in variant.shown_on):
        owned.check_editable(obj)
    layouts = new_layouts(variants)
    for mesh, _ in layouts:
        owned.check_editable(mesh)
    with object_mode() if layouts else nullcontext():
        for mesh, layout in layouts:
            layout.write(mesh)
    made = make_materials(bake, variants, keep_images(bake, variants))
    for variant, material in made.items():
        _replace_earlier(bpy.data.materials, material, variant, "")
        assign(variant.shown_on, variant.target.material, material)
    _remove_unworn({variant.target.material for variant in variants})
    return list(made.values())


def new_layouts(variants: Sequence[Variant]) -> list[tuple[Any, UvLayout]]:
    """The UVs that the variants' meshes need before they can wear them."""
    made = dict.fromkeys(input.rendering for variant in variants for input in variant.target.inputs)
    return [(k.obj.data, k.layout) for k in made if isinstance(k, OnMesh) and k.layout]


def keep_images(bake: Bake, variants: Sequence[Variant]) -> dict[BakedTexture, Any]:
    """The variants' images as data-blocks, in place of those that an earlier bake made."""
    made = make_images(bake, variants)
    for texture, image in made.items():
        _replace_earlier(bpy.data.images, image, texture.variant, texture.input.channel)
        image.name = texture.name
    return made


def keep_all(bake: Bake) -> None:
    """Keeps every image in the .blend, also those that nothing wears."""
    for image in keep_images(bake, bake.variants).values():
        image.use_fake_user = True


def _replace_earlier(blocks: Any, new: Any, variant: Variant, channel: str) -> None:
    target = variant.target
    key = repr((variant.colorway, target.label, channel))
    for old in list(blocks):
        if (
            old.get("colorway_of") == target.material
            and old.get("colorway_variant") == key
            and not old.library
        ):
            new.use_fake_user = old.use_fake_user
            old.user_remap(new)
            blocks.remove(old)
    new["colorway_of"], new["colorway_variant"] = target.material, key
    if not channel:
        new.name = material_name(variant)


def _remove_unworn(live: set[Any]) -> None:
    """Earlier bakes of these materials that nothing wears any more."""
    for blocks in (bpy.data.materials, bpy.data.images):
        baked = (block for block in blocks if owned.kind(block) == owned.BAKED)
        bpy.data.batch_remove([b for b in baked if not b.users and b.get("colorway_of") in live])


def make_images(bake: Bake, variants: Sequence[Variant]) -> dict[BakedTexture, Any]:
    results = (
        bake.results[variant, input.channel]
        for variant in variants
        for input in variant.target.inputs
    )
    textures = dict.fromkeys(result for result in results if isinstance(result, BakedTexture))
    return {texture: owned.mark(_image(texture), owned.BAKED) for texture in textures}


def _image(texture: BakedTexture) -> Any:
    first = next(iter(texture.files.values()))
    if isinstance(first, Path):
        return _load(texture, first.parent)
    if not texture.is_tiled:
        return images.packed_image(texture.name, first, texture.format)
    with tempfile.TemporaryDirectory() as folder:  # Tiles can be packed only from files.
        for tile, data in texture.files.items():
            assert isinstance(data, bytes)
            Path(folder, texture.file_name(tile)).write_bytes(data)
        image = _load(texture, Path(folder))
        image.pack()
    image.filepath_raw = f"//{texture.file_name('<UDIM>')}"
    return image


def _load(texture: BakedTexture, folder: Path) -> Any:
    image: Any = bpy.data.images.load(str(folder.resolve() / texture.file_name(min(texture.files))))
    if texture.is_tiled:
        image.source = "TILED"
        for tile in sorted(texture.files.keys() - set(images.tiles(image))):
            image.tiles.new(tile)
    images.tag(image, texture.format)
    if bpy.data.is_saved and folder.resolve().drive == Path(bpy.data.filepath).drive:
        image.filepath_raw = bpy.path.relpath(image.filepath_raw)
    return image


def material_name(variant: Variant) -> str:
    colorway = "Baked" if variant.colorway == UNNAMED else variant.colorway
    return " ".join(filter(None, (variant.target.material.name, variant.target.label, colorway)))


def make_materials(
    bake: Bake, variants: Sequence[Variant], made: dict[BakedTexture, Any]
) -> dict[Variant, Any]:
    """Plain materials, which nothing wears yet."""
    return {variant: _plain_material(bake, variant, made) for variant in variants}


def _plain_material(bake: Bake, variant: Variant, made: dict[BakedTexture, Any]) -> Any:
    live = variant.target.material
    material = live.copy()
    owned.unmark(material)
    owned.mark(material, owned.BAKED)
    material.name, material.use_fake_user = material_name(variant), False
    material.colorway.record, material.colorway.live = None, live
    stack = Stack(material)
    action = editing.own_action(stack.tree)
    wiring.wire_for(stack, variant.layers)
    outlets = {
        i.channel: wiring.channel_outlets(stack, i.channel) for i in variant.target.inputs[1:]
    }
    outlets |= {"color": stack.outlets, "alpha": wiring.channel_outlets(stack, "alpha")}
    outlets["same_alpha"] = _alpha_users(stack, variant.target.inputs[0])
    replaced = list(upstream([socket for sockets in outlets.values() for socket in sockets]))
    for input in reversed(variant.target.inputs):  # The color comes last, to be the active image.
        result = bake.results[variant, input.channel]
        if isinstance(result, BakedTexture):
            _plug_image(stack, variant, result, input, made[result], outlets)
        else:
            _plug_color(stack, result, input.channel, outlets)
    remove_unused(stack.tree, list({*replaced, *(k.node for k in layer_nodes(stack.tree))}))
    if action and not _has_curves(action):
        bpy.data.actions.remove(action)
    owned.sweep()
    return material


def _has_curves(action: Any) -> bool:
    strips = (strip for layer in action.layers for strip in layer.strips)
    return any(bag.fcurves for strip in strips for bag in strip.channelbags)


def _plug_color(stack: Stack, color: Color, channel: str, outlets: dict[str, list[Any]]) -> None:
    rgb = working_space.scene_color((*color[:3], 1.0))
    if all(socket.type == "RGBA" for socket in outlets[channel]):
        plug(None, outlets[channel])
        for socket in outlets[channel]:
            socket.default_value = rgb
    else:
        node = stack.tree.nodes.new("ShaderNodeRGB")
        node.outputs[0].default_value = rgb
        plug(node.outputs[0], outlets[channel])
    if channel == "color":
        stack.material.diffuse_color = rgb
        plug(None, outlets["alpha"])
        for socket in outlets["alpha"]:
            socket.default_value = color[3]


def _plug_image(
    stack: Stack,
    variant: Variant,
    texture: BakedTexture,
    input: Input,
    image: Any,
    outlets: dict[str, list[Any]],
) -> None:
    node = _image_node(stack, input)
    node.image = image
    plug(node.outputs["Color"], outlets[input.channel])
    if input.channel != "color":
        return
    stack.tree.nodes.active = node
    first = next((layer for layer in variant.layers if layer.enabled), None)
    if first and first.method.reads_codes and input.like:
        node.interpolation = "Linear" if first.values.get("smooth") else "Closest"
    # Exporters write one texture only if the alpha comes from it too.
    if texture.format != "jpeg":
        plug(node.outputs["Alpha"], outlets["same_alpha"])
    plug(node.outputs["Alpha"], outlets["alpha"])


def _alpha_users(stack: Stack, input: Input) -> list[Any]:
    """The inputs that can read the baked image's alpha in place of what they read now."""
    if input.alpha_of is None:
        return []
    output = _output(stack, input.alpha_of)
    alpha = stack.shader.inputs.get("Alpha")
    if output.node.type == "TEX_IMAGE" and output.name == "Alpha":
        return consumers(output)
    before = set(upstream([alpha])) if alpha else set()
    return [socket for socket in consumers(output) if socket == alpha or socket.node in before]


def _output(stack: Stack, name: tuple[str, str]) -> Any:
    return next(k for k in stack.tree.nodes[name[0]].outputs if k.identifier == name[1])


def _image_node(stack: Stack, input: Input) -> Any:
    nodes = stack.tree.nodes
    node = nodes.new("ShaderNodeTexImage")
    node.location_absolute = (
        stack.shader.location_absolute.x - 320,
        stack.shader.location_absolute.y,
    )
    if input.like:
        wiring.copy_sampling(input.like, node)
    elif input.place:
        node.extension = "EXTEND"  # An island at one border must not blend with the opposite one.
    if input.place:
        _lay(stack, node, input.place)
    elif input.like:
        like = nodes[input.like.name]
        node.label, node.parent, node.location = like.label, like.parent, like.location
        plug(feed(like.inputs["Vector"]), [node.inputs["Vector"]])
    return node


def _lay(stack: Stack, node: Any, place: Placement) -> None:
    def before(later: Any, kind: str) -> Any:
        new = stack.tree.nodes.new(kind)
        new.location = later.location.x - 200, later.location.y
        plug(new.outputs[0], [later.inputs["Vector"]])
        return new

    for vector_type, *vectors in reversed(place.mappings):
        node = before(node, "ShaderNodeMapping")
        node.vector_type = vector_type
        for socket, vector in zip(node.inputs[1:], vectors, strict=True):
            socket.default_value = vector
    if place.start:
        plug(_output(stack, place.start), [node.inputs["Vector"]])
    elif place.uv_map or place.mappings:
        before(node, "ShaderNodeUVMap").uv_map = place.uv_map
