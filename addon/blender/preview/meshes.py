"""Evaluated meshes on the GPU."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Mesh
from gpu.types import GPUBatch, GPUIndexBuf

from ...arrays import Array
from ..data.uv_faces import array_of, at_corners, color_attribute, uv_layer
from .painter import new_corners
from .surfaces import MOST_ATTRIBUTES, MeshInputs

_NUMBERS = ("FLOAT", "INT", "INT8", "BOOLEAN")


@dataclass
class GpuMesh:
    batches: dict[int, GPUBatch] = field(
        default_factory=dict
    )  # By slot, for those that have faces.
    layouts: tuple[MeshInputs, ...] = ()
    box: tuple[Array, Array] | None = None  # The lowest and the highest corner.
    checksum: int = 0
    stale: bool = True

    def update(self, mesh: Mesh, layouts: Sequence[MeshInputs], hides_faces: bool) -> None:
        """`layouts` has one for each slot. Blender calls much a geometry change that is none."""
        triangles = mesh.loop_triangles
        corners = array_of(triangles, "loops", "i4", 3)
        slots = array_of(triangles, "material_index", "i4").clip(0, len(layouts) - 1)
        if hides_faces:
            hidden = array_of(mesh.polygons, "hide", "?")
            slots[hidden[array_of(triangles, "polygon_index", "i4")]] = -1
        values = {layout: _corner_values(mesh, layout) for layout in dict.fromkeys(layouts)}
        checksum = 0
        for array in (corners, slots, *(a for each in values.values() for a in each.values())):
            checksum = zlib.crc32(array.data, checksum) if array.size else checksum
        if (checksum, tuple(layouts)) != (self.checksum, self.layouts):
            self.batches = upload(values, layouts, corners, slots)
            points = values[layouts[0]]["position"].reshape(-1, 3)
            self.box = (points.min(axis=0), points.max(axis=0)) if self.batches else None
        self.layouts, self.checksum, self.stale = tuple(layouts), checksum, False


def upload(
    values: dict[MeshInputs, dict[str, Array]],
    layouts: Sequence[MeshInputs],
    corners: Array,
    slots: Array,
) -> dict[int, GPUBatch]:
    if not len(corners):
        return {}
    buffers = {layout: new_corners(len(each["normal"]), **each) for layout, each in values.items()}
    return {
        slot: GPUBatch(type="TRIS", buf=buffers[layout], elem=GPUIndexBuf(type="TRIS", seq=own))
        for slot, layout in enumerate(layouts)
        if len(own := corners[slots == slot])
    }


def _corner_values(mesh: Mesh, layout: MeshInputs) -> dict[str, Array]:
    position = mesh.attributes.get("position")
    values = {
        "position": at_corners(mesh, position, "vector", 3) if position else np.zeros(3, "f4"),
        "normal": array_of(mesh.corner_normals, "vector", "f4", 3),
    }
    if uv := uv_layer(mesh, layout.uv_map):
        values["mesh_uv"] = array_of(uv.uv, "vector", "f4", 2)
    if layout.colors is not None and (colors := color_attribute(mesh, layout.colors)):
        values["mesh_color"] = np.ascontiguousarray(at_corners(mesh, colors, "color", 4)[:, :3])
    if layout.by_face:
        values["mesh_numbers"] = np.zeros((len(mesh.loops), MOST_ATTRIBUTES), "f4")
    for k, numbers in enumerate(map(mesh.attributes.get, layout.by_face)):
        if numbers and numbers.data_type in _NUMBERS and numbers.domain != "EDGE":
            values["mesh_numbers"][:, k] = at_corners(mesh, numbers, "value", 1)
    return values
