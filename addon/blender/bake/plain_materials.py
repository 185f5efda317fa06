"""A copy of a live material, with baked images in place of its stack."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...color.colors import Color
from ..data import owned, working_space
from ..data.animation import own_action
from ..data.links import consumers, feed, plug, remove_unused, upstream
from ..live import wiring
from ..material.colorways import UNNAMED
from ..material.dependence import Placement
from ..material.layer_nodes import layer_nodes
from ..material.stack import Stack
from .inputs import Input
from .plan import Variant
from .run import Bake, BakedTexture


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
    action = own_action(stack.tree)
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
