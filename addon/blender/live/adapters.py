"""Samples a user's image anew where their node would give other values than the file holds."""

from bpy.types import (
    Image,
    NodeGroupInput,
    NodeGroupOutput,
    NodeSocket,
    NodeTree,
    ShaderNodeGroup,
    ShaderNodeMath,
    ShaderNodeMixRGB,
    ShaderNodeTexImage,
    ShaderNodeVectorMath,
)

from ..data import owned
from ..data.changes import set_changed
from ..data.links import feed, new_node, plug, set_group
from ..material.sources import Texture
from . import exact_images


def exact_image(texture: Texture) -> Image | None:
    return texture.node.image and exact_images.readable(texture.image, as_srgb=texture.as_srgb)


def is_needed(texture: Texture, closest: bool) -> bool:
    node, image = texture.node, exact_image(texture)
    return bool(image) and (image != node.image or (closest and node.interpolation != "Closest"))


def connect(adapter: ShaderNodeGroup, texture: Texture, closest: bool) -> None:
    """Puts the adapter between the image and the input that it is plugged into."""
    node = texture.node
    set_group(adapter, _group(texture, closest))
    adapter.label, adapter.show_options = "Exact Texels", False
    plug(feed(texture.entry), [adapter.inputs[0]])
    plug(node.outputs["Alpha"], [adapter.inputs[1]])
    plug(feed(node.inputs["Vector"]), adapter.inputs[2:])
    plug(adapter.outputs[0], [texture.entry])


def _group(texture: Texture, closest: bool) -> NodeTree:
    """It steps aside where the user's node no longer shows the image that it was made for.

    So choosing another image in that node works without the add-on too.
    """
    group = owned.new_group(".Colorway Exact Texels", owned.ADAPTER)
    group.description = "Reads the image's own values, whatever its color space, alpha and filter"
    group.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    group.interface.new_socket("Color", socket_type="NodeSocketColor")
    group.interface.new_socket("Alpha", socket_type="NodeSocketFloat")
    if texture.node.inputs["Vector"].is_linked:
        group.interface.new_socket("Vector", socket_type="NodeSocketVector")
    given = new_node(group, NodeGroupInput).outputs
    expected, exact = (new_node(group, ShaderNodeTexImage) for _ in range(2))
    for node, image in ((expected, texture.image), (exact, exact_image(texture))):
        copy_sampling(texture.node, node)
        node.image = image
        plug(given.get("Vector"), [node.inputs["Vector"]])
    if closest:
        exact.interpolation = "Closest"
    choice = new_node(group, ShaderNodeMixRGB)
    parts = _differs(group, given[:2], expected.outputs[:2]), exact.outputs[0], given[0]
    for output, socket in zip(parts, choice.inputs, strict=True):
        plug(output, [socket])
    plug(choice.outputs[0], new_node(group, NodeGroupOutput).inputs[:1])
    for column, each in enumerate(group.nodes):
        each.location.x = column * 260
    return group


def _differs(group: NodeTree, these: list[NodeSocket], those: list[NodeSocket]) -> NodeSocket:
    """1 where two pairs of color and alpha are not the same, else 0."""
    gaps = []
    for pair in zip(these, those, strict=True):
        distance = new_node(group, ShaderNodeVectorMath)
        distance.operation = "DISTANCE"
        for output, socket in zip(pair, distance.inputs, strict=False):
            plug(output, [socket])
        gaps.append(distance.outputs["Value"])
    total, above = (new_node(group, ShaderNodeMath) for _ in range(2))
    above.operation, above.inputs[1].default_value = "GREATER_THAN", 1e-5
    for output, socket in zip(
        (*gaps, total.outputs[0]), (*total.inputs[:2], above.inputs[0]), strict=True
    ):
        plug(output, [socket])
    return above.outputs[0]


def sample_like(source: ShaderNodeTexImage, target: ShaderNodeTexImage) -> None:
    """Makes an Image Texture node take the place of another in its tree."""
    copy_sampling(source, target)
    target.label, target.parent, target.location = source.label, source.parent, source.location
    plug(feed(source.inputs["Vector"]), [target.inputs["Vector"]])


def copy_sampling(source: ShaderNodeTexImage, target: ShaderNodeTexImage) -> None:
    for name in ("interpolation", "extension", "projection", "projection_blend"):
        set_changed(target, name, getattr(source, name))
    for name in ("frame_duration", "frame_start", "frame_offset", "use_cyclic", "use_auto_refresh"):
        set_changed(target.image_user, name, getattr(source.image_user, name))
