"""A copy of a live material, with baked images in place of its stack."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import bpy
from bpy.types import (
    Image,
    Material,
    Node,
    NodeSocket,
    NodeTree,
    ShaderNodeMapping,
    ShaderNodeTexImage,
    ShaderNodeUVMap,
)

from ...color.colors import Color
from ...stack.channel_kinds import FINISH_CHANNELS
from ...stack.recipe import UNNAMED
from ..data import owned, working_space
from ..data.animation import curves_in, own_action
from ..data.changes import quietly
from ..data.links import consumers, new_node, plug, remove_unused, upstream
from ..data.saved import material_data
from ..live import adapters, wiring
from ..live.holding import hold_colorway
from ..material.layer_nodes import layer_nodes
from ..material.placement import Placement
from ..material.reading import FinishedReading, Reading
from ..material.stack import SECOND_COLORS, Stack
from . import finish_wiring
from .copy_notes import note_copies
from .inputs import Input
from .portable import is_standard, make_portable, put
from .run import Bake, BakedTexture
from .variants import Variant

N = TypeVar("N", bound=Node)
BAKED_FINISH = "colorway_finish"  # On a bake: those of its finish's channels that were changed.
Images = Mapping[BakedTexture, Image]


def material_name(variant: Variant) -> str:
    colorway = "Baked" if variant.colorway == UNNAMED else variant.colorway
    return " ".join(filter(None, (variant.target.material.name, variant.target.label, colorway)))


def make_materials(
    bake: Bake, variants: Sequence[Variant], made: Images
) -> dict[Variant, Material]:
    """Plain materials, which nothing wears yet."""
    materials = {variant: _plain_material(bake, variant, made) for variant in variants}
    owned.sweep()
    return materials


@quietly()
def _plain_material(bake: Bake, variant: Variant, made: Images) -> Material:
    live = variant.target.material
    material = live.copy()
    owned.unmark(material)
    owned.mark(material, owned.BAKED)
    material.name, material.use_fake_user = material_name(variant), False
    data = material_data(material)
    data.record, data.live = None, live
    stack = Stack(material)
    action = own_action(stack.tree)
    _replace_stack(stack, bake, variant, made)
    if left := [layer.node.name for layer in layer_nodes(stack.tree)]:  # They feed other inputs.
        hold_colorway(material, live, variant.colorway, left)
    if action and not any(curves_in(action)):
        bpy.data.actions.remove(action)
    note_copies(material, variant.target.inputs)
    return material


def _replace_stack(stack: Stack, bake: Bake, variant: Variant, made: Images) -> None:
    target, color = variant.target, variant.target.inputs[0]
    is_flattened = isinstance(target.reading, FinishedReading)
    if not is_flattened:
        wiring.wire_for(stack, variant.own_layers)
    reading = Reading(stack)
    colors = [input for input in target.inputs if not input.finish]
    outlets = {k.channel: _outlets(reading, k.channel) for k in colors}
    changed_alpha, same_alpha = wiring.channel_outlets(stack, "alpha"), _alpha_users(reading, color)
    fed = [*changed_alpha, *same_alpha, *(k for each in outlets.values() for k in each)]
    replaced = {*upstream(fed), *(layer.node for layer in layer_nodes(stack.tree))}
    rebuilds = target.is_finished and not is_standard(reading)
    replaced |= _replace_finish(reading, bake, variant, made)
    # The color comes last, to be the active image.
    baked = {k.channel: _baked_color(stack, bake, variant, k, made) for k in reversed(colors)}
    results = {channel: each.color for channel, each in baked.items()}
    for channel, result in results.items():
        put(result, outlets[channel])
    main = baked[color.channel]
    alpha = main.alpha
    if not isinstance(main.color, NodeSocket):
        stack.material.diffuse_color = main.color
    elif main.holds_alpha:  # Exporters write one texture only if the alpha comes from it too.
        put(alpha, same_alpha)
    put(alpha, changed_alpha)
    if rebuilds:
        is_opacity = (color.is_opacity or bool(changed_alpha)) and (
            is_flattened or variant.shows_alpha
        )
        replaced |= make_portable(reading, results, alpha if is_opacity else None)
        replaced.intersection_update(stack.tree.nodes)
    remove_unused(stack.tree, replaced)
    for each in stack.tree.nodes:
        each.pop(SECOND_COLORS, None)


class _BakedColor(NamedTuple):
    color: NodeSocket | Color
    alpha: NodeSocket | float
    holds_alpha: bool = True  # A JPEG does not.


def _baked_color(
    stack: Stack, bake: Bake, variant: Variant, input: Input, made: Images
) -> _BakedColor:
    """A flat color, or the outputs of a new image node."""
    result = bake.results[variant, input.channel]
    assert result
    if not isinstance(result, BakedTexture):
        return _BakedColor(working_space.scene_color((*result[:3], 1.0)), result[3])
    node = stack.tree.nodes.active = _image_node(stack, variant, input)
    node.image = made[result]
    return _BakedColor(node.outputs["Color"], node.outputs["Alpha"], result.format != "jpeg")


def _replace_finish(reading: Reading, bake: Bake, variant: Variant, made: Images) -> set[Node]:
    """Returns the nodes that may now be spare."""
    inputs = [input for input in variant.target.inputs if input.finish]
    channels = reading.finishes
    spare = {node for channel in channels.values() for node in upstream(channel.outlets)}
    for channel in channels.values():
        finish_wiring.restore(channel)
    for input in inputs:
        packing, result = input.finish, bake.results[variant, input.channel]
        assert packing
        if isinstance(result, BakedTexture):
            node = _image_node(reading.stack, variant, input)
            node.image = made[result]
            if packing.rest and packing.image:
                spare.update(finish_wiring.take_over(node, packing, variant.target.objects))
            for name, plane in packing.planes.items():
                put(finish_wiring.plane_output(node, plane), channels[name].outlets)
        elif result:
            put(result[0], channels[input.channel].outlets)
    baked = (k.finish.starts for k in inputs if k.finish and bake.results[variant, k.channel])
    if names := [name for each in baked for name in each]:
        reading.material[BAKED_FINISH] = " ".join(names)
    return spare


def _outlets(reading: Reading, channel: str) -> list[NodeSocket]:
    found = reading.channels.get(channel)
    return list(found.outlets) if found else []


def _alpha_users(reading: Reading, input: Input) -> list[NodeSocket]:
    """The inputs that can read the baked image's alpha in place of what they read now."""
    if input.alpha_of is None:
        return []
    output, alpha = _output(reading.stack.tree, input.alpha_of), reading.alpha_input
    if output.node.type == "TEX_IMAGE" and output.name == "Alpha":
        return consumers(output)
    before = set(upstream([alpha])) if alpha else set()
    return [socket for socket in consumers(output) if socket == alpha or socket.node in before]


def _output(tree: NodeTree, name: tuple[str, str]) -> NodeSocket:
    return next(k for k in tree.nodes[name[0]].outputs if k.identifier == name[1])


def _image_node(stack: Stack, variant: Variant, input: Input) -> ShaderNodeTexImage:
    node, beside = new_node(stack.tree, ShaderNodeTexImage), stack.shader.location_absolute
    node.location_absolute = beside.x - 320, beside.y
    if input.finish:  # Below the color, and with room for the nodes that take it apart.
        row = FINISH_CHANNELS.index(next(iter(input.finish.starts))) + 1
        node.location_absolute = beside.x - 620, beside.y - 280 * row
    if input.place:
        lay(stack.tree, node, input.place)
    if not input.like:
        node.extension = input.extension
        return node
    if input.place:
        adapters.copy_sampling(input.like, node)
    else:
        like = stack.tree.nodes[input.like.name]
        assert isinstance(like, ShaderNodeTexImage)
        own = node.location[:]
        adapters.sample_like(like, node)
        if input.finish and like.image != input.finish.image:  # It does not take that one's place.
            node.label, node.parent, node.location = "", None, own
    first = next((layer for layer in variant.layers if layer.enabled), None)
    if first and first.method.reads_codes and input.channel == "color":
        node.interpolation = "Linear" if first.values.get("smooth") else "Closest"
    return node


def lay(tree: NodeTree, node: Node, place: Placement) -> None:
    """Gives an image node the UV Map and Mapping nodes that make it lie so."""

    def before(later: Node, kind: type[N]) -> N:
        new = new_node(tree, kind)
        new.location = later.location.x - 200, later.location.y
        plug(new.outputs[0], [later.inputs["Vector"]])
        return new

    for vector_type, vectors in reversed(place.mappings):
        node = before(node, ShaderNodeMapping)
        setattr(node, "vector_type", vector_type)  # noqa: B010
        for socket, vector in zip(node.inputs[1:], vectors, strict=True):
            socket.default_value = vector
    if place.start:
        plug(_output(tree, place.start), [node.inputs["Vector"]])
    elif place.uv_map or place.mappings:
        before(node, ShaderNodeUVMap).uv_map = place.uv_map
