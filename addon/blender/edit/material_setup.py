"""Gives an object a material that a stack can go in."""

from typing import Any

import bpy

from ..data import images, owned
from ..data.changes import edit
from ..data.links import plug
from ..material.sources import Flat
from ..material.stack import Stack


def unwired_image(stack: Stack) -> Any:
    """An image node that is in the material but feeds nothing, while the color is flat."""
    nodes = (node for node in stack.tree.nodes if node.type == "TEX_IMAGE" and node.image)
    idle = (node for node in nodes if not any(output.is_linked for output in node.outputs))
    return next(idle, None) if isinstance(stack.source, Flat) else None


def set_up(obj: Any, image: Any = None) -> Any:
    """Gives the object a material with a shader, and wires `image` or one that lies idle in it."""
    material = obj.active_material
    owned.check_editable(material or obj.data)
    if image:
        images.check_loaded(image)
    if material is None:
        material = obj.active_material = bpy.data.materials.new(obj.name)
    wire_image(material, image)
    return material


def wire_image(material: Any, image: Any = None) -> None:
    _ensure_shader(material)
    stack = Stack(material)
    node = unwired_image(stack)
    if image and (node is None or node.image != image):
        node = stack.tree.nodes.new("ShaderNodeTexImage")
        node.image = image
        node.location_absolute = (
            stack.shader.location_absolute.x - 320,
            stack.shader.location_absolute.y,
        )
    if node:
        with edit(stack.tree):
            plug(node.outputs["Color"], [stack.entry])
        stack.tree.nodes.active = node


def _ensure_shader(material: Any) -> None:
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    nodes = material.node_tree.nodes
    output = material.node_tree.get_output_node("ALL") or nodes.new("ShaderNodeOutputMaterial")
    if not output.inputs["Surface"].is_linked:
        shader = nodes.new("ShaderNodeBsdfPrincipled")
        shader.location = output.location.x - 300, output.location.y
        plug(shader.outputs[0], [output.inputs["Surface"]])
