"""Gives an object a material that a stack can go in."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import (
    Image,
    Material,
    Mesh,
    Object,
    ShaderNodeBsdfPrincipled,
    ShaderNodeOutputMaterial,
    ShaderNodeTexImage,
    ShaderNodeVertexColor,
)

from ...errors import ColorwayError
from ..data import images, owned
from ..data.changes import edit
from ..data.links import new_node, plug, with_nodes
from ..data.uv_faces import color_attribute, mesh_of
from ..material.shaders import surfaces
from ..material.sources import Flat
from ..material.stack import Stack


def unwired_image(stack: Stack) -> ShaderNodeTexImage | None:
    """An image node that is in the material but feeds nothing, while the color is flat."""
    nodes = (k for k in stack.tree.nodes if isinstance(k, ShaderNodeTexImage) and k.image)
    idle = (node for node in nodes if not any(output.is_linked for output in node.outputs))
    return next(idle, None) if isinstance(stack.source, Flat) else None


def has_bare_colors(obj: Object) -> bool:
    """Whether it has vertex colors and no material, as generated and scanned meshes come."""
    is_bare = not any(slot.material for slot in obj.material_slots)
    return is_bare and isinstance(obj.data, Mesh) and bool(color_attribute(obj.data, ""))


@contextmanager
def showing_bare_colors(objects: Iterable[Object]) -> Iterator[None]:
    """Gives meshes with bare colors a material, and takes it back if the block fails."""
    with ExitStack() as undo:
        # One by one, since objects that share a mesh also share the material that it is given.
        for obj in filter(has_bare_colors, objects):
            if not obj.material_slots:
                undo.callback(mesh_of(obj).materials.clear)
            undo.callback(bpy.data.materials.remove, set_up(obj))
        yield
        undo.pop_all()


def set_up(obj: Object, image: Image | None = None) -> Material:
    """Gives the object a material with a shader, and wires a color into it.

    That is `image`, else one that lies idle in the material, else the mesh's vertex colors.
    """
    material = obj.active_material
    owned.check_editable(material or obj.data or obj)
    if image:
        images.check_loaded(image)
    if material is None:
        slots = list(obj.material_slots) if has_bare_colors(obj) else []
        material = obj.active_material = bpy.data.materials.new(obj.name)
        for slot in slots:
            slot.material = material
    wire_image(material, image)
    stack = Stack(material)
    colors = color_attribute(obj.data, "") if isinstance(obj.data, Mesh) else None
    if colors and not stack.entry.is_linked:
        node = new_node(stack.tree, ShaderNodeVertexColor)
        node.layer_name = colors.name
        _wire(stack, node)
    return material


def wire_image(material: Material, image: Image | None = None) -> None:
    _ensure_shader(material)
    stack = Stack(material)
    node = unwired_image(stack)
    if image and (node is None or node.image != image):
        node = new_node(stack.tree, ShaderNodeTexImage)
        node.image = image
        _wire(stack, node)
    elif node:
        _wire(stack, node, is_new=False)


def _wire(
    stack: Stack, node: ShaderNodeTexImage | ShaderNodeVertexColor, is_new: bool = True
) -> None:
    if is_new:
        beside = stack.shader.location_absolute
        node.location_absolute = beside.x - 320, beside.y
    with edit(stack.tree):
        plug(node.outputs["Color"], [stack.entry] if stack.layers else stack.outlets)
    stack.tree.nodes.active = node


def _ensure_shader(material: Material) -> None:
    with_nodes(material)
    try:
        surfaces(material)
    except ColorwayError:
        tree = material.node_tree
        assert tree
        output = tree.get_output_node("ALL") or new_node(tree, ShaderNodeOutputMaterial)
        shader = new_node(tree, ShaderNodeBsdfPrincipled)
        shader.location = output.location.x - 300, output.location.y
        plug(shader.outputs[0], [output.inputs["Surface"]])
