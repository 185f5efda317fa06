"""Gives a plain material its baked roughness, metallic and coat."""

from collections.abc import Sequence

from bpy.types import (
    Node,
    NodeSocket,
    Object,
    ShaderNodeInvert,
    ShaderNodeSeparateColor,
    ShaderNodeTexImage,
)

from ...derive.map_planes import MapPlane
from ..data.links import consumers, feed, image_of, new_node, plug
from ..material.channels import Channel
from ..material.finish_maps import ALPHA
from ..material.placement import placement_of
from .finish_packing import FinishPacking
from .portable import put


def restore(channel: Channel) -> None:
    """Leads the material's own value past the layers."""
    entry = channel.entry.socket
    if entry not in channel.outlets:
        put(feed(entry) or float(entry.default_value), channel.outlets)


def plane_output(node: ShaderNodeTexImage, plane: MapPlane) -> NodeSocket:
    """What gives the value that the node's image holds in that plane."""
    tree, output = node.id_data, node.outputs["Alpha" if plane.channel == ALPHA else "Color"]
    if plane.channel is not None and plane.channel != ALPHA:
        known = (k.node for k in consumers(output) if isinstance(k.node, ShaderNodeSeparateColor))
        separate = next(known, None) or _after(output, new_node(tree, ShaderNodeSeparateColor))
        output = separate.outputs[plane.channel]
    return (
        _after(output, new_node(tree, ShaderNodeInvert)).outputs[0] if plane.is_inverted else output
    )


def _after(output: NodeSocket, node: Node) -> Node:
    before = output.node
    node.location_absolute = (
        before.location_absolute.x + before.width + 20,
        before.location_absolute.y,
    )
    node.hide = True
    plug(output, [node.inputs["Color"]])
    return node


def take_over(
    node: ShaderNodeTexImage, packing: FinishPacking, objects: Sequence[Object]
) -> list[Node]:
    """Wires a new packed map to all that reads the old one's other planes, such as occlusion.

    Returns the nodes that may now be spare.
    """
    spare, placement, changed = list[Node](), packing.placement, packing.planes.values()
    for other in [each for each in node.id_data.nodes if image_of(each) == packing.image]:
        own = placement_of(other.inputs["Vector"])
        if not own or not placement or own.on(objects) != placement.on(objects):
            continue
        separates = [k.node for k in consumers(other.outputs["Color"]) if _separates(k.node)]
        outputs = [(n, k.outputs[n]) for k in separates for n in range(3)]
        for index, output in [*outputs, (ALPHA, other.outputs["Alpha"])]:
            if output.is_linked and all(plane.channel != index for plane in changed):
                plug(plane_output(node, MapPlane(index)), consumers(output))
        spare += [other, *separates]
    return spare


def _separates(node: Node) -> bool:
    is_rgb = isinstance(node, ShaderNodeSeparateColor) and node.mode == "RGB"
    return not node.mute and (is_rgb or node.type == "SEPXYZ")
