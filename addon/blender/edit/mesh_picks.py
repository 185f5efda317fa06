"""Stores in a mesh the numbers that a game shader reads: its colorway and its gradients."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engines import as_uv, as_vertex_color
from ...errors import ColorwayError
from ..data import owned
from ..data.uv_faces import array_of
from ..material.colorways import shown_colorway, stacks_of
from ..material.stack import Stack, has_layers, materials_of
from .gradient_choice import face_gradients

ATTRIBUTE = "Colorway"


def write_picks(objects: Sequence[Any], pick: str) -> int:
    """Stores each object's colorway and gradient in its mesh. Returns how many meshes got them."""
    encode = as_uv if pick == "uv" else as_vertex_color
    meshes = [
        obj for obj in objects if obj.type == "MESH" and any(map(has_layers, materials_of([obj])))
    ]
    values = {}
    for obj in meshes:
        owned.check_editable(obj.data)
        if pick == "uv" and [k.name for k in obj.data.uv_layers][1:] not in ([], [ATTRIBUTE]):
            raise ColorwayError(f"'{obj.name}' already has a second UV map; use a vertex color")
        colorway, gradients = _picks(obj)
        values[obj] = np.array([encode(colorway, int(g)) for g in gradients], np.float32)
    for obj, per_face in values.items():
        if obj.data.users > 1:  # Its numbers are now the mesh's, and the others' may differ.
            obj.data = obj.data.copy()
        _store(obj.data, pick, per_face.repeat(array_of(obj.data.polygons, "loop_total", "i4"), 0))
    return len(values)


def _picks(obj: Any) -> tuple[int, Any]:
    """The object's colorway, and each face's gradient."""
    stack = Stack(next(filter(has_layers, materials_of([obj]))))
    names = list(stacks_of(stack.material, stack.layers))
    return names.index(shown_colorway(stack.material, obj)), face_gradients(obj, stack)


def _store(mesh: Any, pick: str, values: Any) -> None:
    if pick == "uv":
        layer = mesh.uv_layers.get(ATTRIBUTE) or mesh.uv_layers.new(name=ATTRIBUTE)
        layer.uv.foreach_set("vector", values.ravel())
    else:
        colors = mesh.color_attributes
        layer = colors.get(ATTRIBUTE) or colors.new(ATTRIBUTE, "FLOAT_COLOR", "CORNER")
        layer.data.foreach_set("color", values.ravel())
        colors.active_color_name = colors.default_color_name = ATTRIBUTE
    mesh.update()
