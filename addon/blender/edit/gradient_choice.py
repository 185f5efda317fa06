"""Which of an atlas's gradients each object or face shows."""

from collections.abc import Sequence

import bmesh
import numpy as np
from bpy.types import FloatAttribute, IntAttribute, Mesh, Object
from numpy.typing import ArrayLike, NDArray

from ...errors import ColorwayError
from ..data import owned
from ..data.uv_faces import attribute_values
from ..material.layer_nodes import LayerNode
from ..material.scene_values import by_chance, random_of
from ..material.stack import Stack


def assign_gradient(objects: Sequence[Object], layer: LayerNode, index: int) -> None:
    """To the objects or, for a face attribute, to their selected faces (all, in Object Mode)."""
    values = layer.read().values
    name = values["attribute"]
    if not name or (values["index_from"] == "face" and name.startswith(".")):
        raise ColorwayError("Give the attribute a name first")
    per_face = values["index_from"] == "face"
    for obj in objects:
        owned.check_editable(obj.data if per_face and obj.data else obj)
        taken = per_face and isinstance(obj.data, Mesh) and obj.data.attributes.get(name)
        if taken and (taken.domain, taken.data_type) != ("FACE", "INT"):
            raise ColorwayError(
                f"Attribute '{name}' of '{obj.name}' is not a whole number on faces"
            )
    for obj in objects:
        if not per_face:
            obj[name] = index
            obj.update_tag()
        elif isinstance(obj.data, Mesh):
            _assign_faces(obj.data, name, index)


def _assign_faces(mesh: Mesh, name: str, index: int) -> None:
    if not mesh.is_editmode:
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "INT", "FACE")
        assert isinstance(attribute, IntAttribute)
        attribute.data.foreach_set("value", np.full(len(mesh.polygons), index, np.int32))
        mesh.update()
        return
    faces = bmesh.from_edit_mesh(mesh).faces
    layer = faces.layers.int.get(name) or faces.layers.int.new(name)
    for face in faces:
        if face.select:
            face[layer] = index
    bmesh.update_edit_mesh(mesh)


def face_gradients(obj: Object, stack: Stack) -> NDArray[np.int64]:
    """For each face, the gradient of the stack's first atlas that the scene picks from; else 0."""
    mesh = obj.data
    assert isinstance(mesh, Mesh)
    fed = (k for k in stack.read() if k.enabled and "index" in k.method.feeds(k.values))
    layer = next(fed, None)
    if layer is None:
        return np.zeros(len(mesh.polygons), int)
    kind, name = layer.method.feeds(layer.values)["index"]
    count = len(layer.values["ramps"])
    attribute = mesh.attributes.get(name)
    if (
        kind == "face"
        and isinstance(attribute, IntAttribute | FloatAttribute)
        and attribute.domain == "FACE"
    ):
        index: ArrayLike = attribute_values(attribute, "value")
    elif kind == "random":
        index = by_chance(random_of(obj), count)
    else:
        index = obj.get(name, 0) if kind == "object" else 0
    return np.broadcast_to(np.floor(np.add(index, 0.5)).astype(int) % count, len(mesh.polygons))
