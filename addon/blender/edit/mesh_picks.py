"""Stores in a mesh the numbers that a game shader reads: its colorway, gradients and parts."""

from collections.abc import Sequence

import numpy as np
from bpy.types import FloatColorAttribute, Mesh, Object, ShaderNodeVertexColor
from numpy.typing import NDArray

from ...engines import as_uv, as_vertex_color
from ...errors import ColorwayError
from ..bake.uv_layout import faces_with
from ..data import owned
from ..data.links import within
from ..data.uv_faces import array_of, attribute_values
from ..material.colorways import shown_colorway, stacks_of
from ..material.stack import Stack, has_layers, materials_of
from .gradient_choice import face_gradients

ATTRIBUTE = "Colorway"


def write_picks(objects: Sequence[Object], pick: str) -> int:
    """Stores each object's colorway, gradients and parts in its mesh. Returns how many got them."""
    encode = as_uv if pick == "uv" else as_vertex_color
    found = []
    for obj in objects:
        if isinstance(mesh := obj.data, Mesh) and any(map(has_layers, materials_of([obj]))):
            _check(obj, mesh, pick)
            colorway, gradients = _picks(obj)
            pairs = np.column_stack([gradients, _face_parts(obj, mesh)])
            pairs, which = np.unique(pairs, axis=0, return_inverse=True)
            rows = np.array([encode(colorway, *pair) for pair in pairs.tolist()], np.float32)
            per_face = rows[which.reshape(-1)]
            found.append((obj, mesh, per_face))
    for obj, mesh, per_face in found:
        if mesh.users > 1:  # Its numbers are now the mesh's, and the others' may differ.
            obj.data = mesh = mesh.copy()
        values = per_face.repeat(array_of(mesh.polygons, "loop_total", "i4"), 0).ravel()
        if pick == "uv":
            layer = mesh.uv_layers.get(ATTRIBUTE) or mesh.uv_layers.new(name=ATTRIBUTE)
            layer.uv.foreach_set("vector", values)
        else:
            _store_colors(mesh, values, as_default=not _shows_default_colors(obj))
        mesh.update()
    return len(found)


def _check(obj: Object, mesh: Mesh, pick: str) -> None:
    owned.check_editable(mesh)
    if pick == "uv" and [k.name for k in mesh.uv_layers][1:] not in ([], [ATTRIBUTE]):
        raise ColorwayError(f"'{obj.name}' already has a second UV map; use a vertex color")
    taken, kind = mesh.attributes.get(ATTRIBUTE), "FLOAT2" if pick == "uv" else "FLOAT_COLOR"
    if taken and (taken.domain, taken.data_type) != ("CORNER", kind):
        raise ColorwayError(f"'{obj.name}' has another attribute called '{ATTRIBUTE}'; remove it")


def _picks(obj: Object) -> tuple[int, NDArray[np.int64]]:
    """The object's colorway, and each face's gradient."""
    stack = Stack(next(filter(has_layers, materials_of([obj]))))
    names = list(stacks_of(stack.material, stack.layers))
    return names.index(shown_colorway(stack.material, obj)), face_gradients(obj, stack)


def _face_parts(obj: Object, mesh: Mesh) -> NDArray[np.int32]:
    """For each face, the number that its own material's Paint Regions layer reads."""
    parts = np.zeros(len(mesh.polygons), np.int32)
    for material in filter(has_layers, materials_of([obj])):
        feeds = (layer.method.feeds(layer.values) for layer in Stack(material).read())
        name = next((each["face"][1] for each in feeds if "face" in each), "")
        if (attribute := mesh.attributes.get(name)) and attribute.domain == "FACE":
            faces = faces_with(obj, material)
            parts[faces] = attribute_values(attribute, "value", "i4")[faces]
    return parts


def _shows_default_colors(obj: Object) -> bool:
    """Whether a material reads the mesh's default color attribute, by naming none."""
    trees = (material.node_tree for material in materials_of([obj]))
    nodes = within(node for tree in trees if tree for node in tree.nodes)
    return any(isinstance(k, ShaderNodeVertexColor) and not k.layer_name for k in nodes)


def _store_colors(mesh: Mesh, values: NDArray[np.float32], as_default: bool) -> None:
    """Exporters take the default color attribute, so this becomes it where nothing shows that."""
    colors = mesh.color_attributes
    before = colors.active_color_name, colors.default_color_name
    layer = colors.get(ATTRIBUTE) or colors.new(ATTRIBUTE, "FLOAT_COLOR", "CORNER")
    assert isinstance(layer, FloatColorAttribute)
    layer.data.foreach_set("color", values)
    colors.active_color_name, colors.default_color_name = (ATTRIBUTE,) * 2 if as_default else before
