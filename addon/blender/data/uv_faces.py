"""Where a material's faces lie on its texture."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from .links import origin
from .slots import slot_numbers


class Mapping(NamedTuple):
    uv_map: str  # Empty for the one that renders.
    matrix: Matrix


class Faces(NamedTuple):
    """A material's triangles."""

    uv: NDArray[Any]  # Shape (n, 3, 2), in the texture's coordinates.
    area: NDArray[Any]  # In the scene.
    selected: NDArray[Any]


def mapping_of(socket: Any) -> Mapping | None:
    """How a Vector input follows from a UV map, or None if it does not in any plain way."""
    output = socket and origin(socket)
    if output is None or (output.node.type == "TEX_COORD" and output.name == "UV"):
        return Mapping("", Matrix.Identity(4))
    node = output.node
    if node.type == "UVMAP":
        return Mapping(node.uv_map, Matrix.Identity(4))
    if node.type != "MAPPING" or any(each.is_linked for each in node.inputs[1:]):
        return None
    before = mapping_of(node.inputs[0]) if node.inputs[0].is_linked else None
    if before is None or node.vector_type not in ("POINT", "TEXTURE"):
        return None
    matrix = Matrix.LocRotScale(*(each.default_value for each in node.inputs[1:]))
    return before._replace(
        matrix=(matrix if node.vector_type == "POINT" else matrix.inverted_safe()) @ before.matrix
    )


def uv_layer(mesh: Any, name: str) -> Any:
    return mesh.uv_layers.get(name) or next((k for k in mesh.uv_layers if k.active_render), None)


def array_of(items: Any, name: str, kind: str, width: int = 1) -> NDArray[Any]:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def faces_of(objects: Sequence[Any], material: Any, mapping: Mapping) -> Faces | None:
    """None where no face has both the material and UVs."""
    found = [
        faces
        for obj in {each.data: each for each in objects if each.type == "MESH"}.values()
        if (faces := _faces(obj, slot_numbers(obj, material), mapping)) and len(faces.area)
    ]
    return Faces(*map(np.concatenate, zip(*found, strict=True))) if found else None


def _faces(obj: Any, slots: list[int], mapping: Mapping) -> Faces | None:
    if not slots:
        return None
    if obj.mode == "EDIT":
        obj.update_from_editmode()
    mesh = obj.to_mesh() if obj.mode == "EDIT" else obj.data
    try:
        layer = uv_layer(mesh, mapping.uv_map)
        if layer is None:
            return None
        triangles = mesh.loop_triangles
        mine = np.isin(array_of(triangles, "material_index", "i4"), slots)
        uv = array_of(layer.uv, "vector", "f4", 2)[array_of(triangles, "loops", "i4", 3)[mine]]
        matrix = np.array(mapping.matrix)
        scale = abs(obj.matrix_world.to_3x3().determinant()) ** (2 / 3)
        polygons = array_of(triangles, "polygon_index", "i4")[mine]
        return Faces(
            np.nan_to_num(uv @ matrix[:2, :2].T + matrix[:2, 3]),
            array_of(triangles, "area", "f4")[mine] * scale,
            array_of(mesh.polygons, "select", "?")[polygons],
        )
    finally:
        obj.to_mesh_clear()
