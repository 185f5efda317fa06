"""A material's faces, and where they lie on its texture."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from bpy.types import Attribute, IntAttribute, Material, Mesh, MeshUVLoopLayer, Object
from mathutils import Matrix

from ...arrays import Array
from .slots import slot_numbers

if TYPE_CHECKING:
    from bpy.types import bpy_prop_collection

T = TypeVar("T")
NUMBER_TYPES = {"INT": "i4", "INT8": "i4", "FLOAT": "f4", "BOOLEAN": "?"}  # Of attributes.
# Gives a row of numbers for each corner of a mesh, or None if the mesh has none such.
CornerValues = Callable[[Mesh], Array | None]


class Mapping(NamedTuple):
    uv_map: str  # Empty for the one that renders.
    matrix: Matrix

    @property
    def rows(self) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
        """Two rows, times (u, v, 1)."""
        x, y = self.matrix[0], self.matrix[1]
        return (x[0], x[1], x[3]), (y[0], y[1], y[3])

    def corners(self, mesh: Mesh) -> Array | None:
        """Where each corner lies on the texture."""
        layer, rows = uv_layer(mesh, self.uv_map), np.array(self.rows)
        if layer is None:
            return None
        uv = array_of(layer.uv, "vector", "f4", 2).astype(np.float64)
        if not np.array_equal(rows, np.eye(2, 3)):
            uv = uv @ rows[:, :2].T + rows[:, 2]
        return uv if np.isfinite(uv.sum()) else np.nan_to_num(uv)


class Faces(NamedTuple):
    """A material's triangles."""

    uv: Array  # Shape (n, 3, 2), in the texture's coordinates; or other values at the corners.
    area: Array  # In the scene.
    selected: Array


def uv_layer(mesh: Mesh, name: str) -> MeshUVLoopLayer | None:
    return mesh.uv_layers.get(name) or next((k for k in mesh.uv_layers if k.active_render), None)


def array_of(items: "bpy_prop_collection[T]", name: str, kind: str, width: int = 1) -> Array:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def triangle_corners(mesh: Mesh) -> Array:
    """(triangles, 3). Blender copies them at once only into an unsigned array."""
    return array_of(mesh.loop_triangles, "loops", "u4", 3).view(np.int32)


def triangle_faces(mesh: Mesh) -> Array:
    return array_of(mesh.loop_triangle_polygons, "value", "i4")


def attribute_values(attribute: Attribute, name: str, kind: str = "f4", width: int = 1) -> Array:
    """`name` is "value", "vector" or "color", by the attribute's type."""
    return array_of(getattr(attribute, "data"), name, kind, width)  # noqa: B009


def face_values(mesh: Mesh, name: str) -> Array:
    """A whole number for each face, which is 0 if the mesh has no such attribute."""
    attribute = mesh.attributes.get(name)
    if isinstance(attribute, IntAttribute) and attribute.domain == "FACE":
        return attribute_values(attribute, "value", "i4")
    return np.zeros(len(mesh.polygons), np.int32)


def at_corners(mesh: Mesh, attribute: Attribute, name: str, width: int) -> Array:
    """An attribute of points, faces or corners, for each corner."""
    values = attribute_values(attribute, name, "f4", width)
    if attribute.domain == "POINT":
        return values[attribute_values(mesh.attributes[".corner_vert"], "value", "i4")]
    if attribute.domain == "FACE":
        return values.repeat(array_of(mesh.polygons, "loop_total", "i4"), axis=0)
    return values


def color_attribute(mesh: Mesh, name: str) -> Attribute | None:
    """With no name, the one that renders."""
    colors = mesh.color_attributes
    if name:
        return colors.get(name)
    return colors.get(colors.default_color_name) or next(iter(colors), None)


def faces_of(objects: Sequence[Object], material: Material, mapping: Mapping) -> Faces | None:
    """None where no face has both the material and UVs."""
    return faces_with_values(objects, material, mapping.corners)


def faces_with_values(
    objects: Sequence[Object], material: Material, values: CornerValues
) -> Faces | None:
    found = [
        faces
        for obj in {each.data: each for each in objects if each.type == "MESH"}.values()
        if (faces := _faces(obj, slot_numbers(obj, material), values)) and len(faces.area)
    ]
    return Faces(*map(np.concatenate, zip(*found, strict=True))) if found else None


def mesh_of(obj: Object) -> Mesh:
    assert isinstance(obj.data, Mesh)
    return obj.data


def _faces(obj: Object, slots: list[int], values: CornerValues) -> Faces | None:
    if not slots:
        return None
    if obj.mode == "EDIT":
        obj.update_from_editmode()
    mesh = obj.to_mesh() if obj.mode == "EDIT" else mesh_of(obj)
    try:
        if (corners := values(mesh)) is None:
            return None
        triangles, polygons = mesh.loop_triangles, triangle_faces(mesh)
        mine = np.flatnonzero(np.isin(face_values(mesh, "material_index"), slots)[polygons])
        scale = abs(obj.matrix_world.to_3x3().determinant()) ** (2 / 3)
        return Faces(
            corners.take(triangle_corners(mesh)[mine], axis=0),
            array_of(triangles, "area", "f4")[mine] * scale,
            array_of(mesh.polygons, "select", "?")[polygons[mine]],
        )
    finally:
        obj.to_mesh_clear()
