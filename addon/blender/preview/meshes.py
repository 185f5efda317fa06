"""Evaluated meshes on the GPU."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import gpu
import numpy as np
from numpy.typing import NDArray

from ..data.uv_faces import array_of, uv_layer
from .painter import new_corners
from .surfaces import MeshInputs


@dataclass
class Mesh:
    batches: dict[int, Any] = field(default_factory=dict)  # By slot, for those that have faces.
    layouts: tuple[MeshInputs, ...] = ()
    box: Any = None  # The lowest and the highest corner.
    checksum: int = 0
    stale: bool = True

    def update(self, mesh: Any, layouts: Sequence[MeshInputs], hides_faces: bool) -> None:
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
    values: dict[MeshInputs, dict[str, NDArray[Any]]],
    layouts: Sequence[MeshInputs],
    corners: NDArray[Any],
    slots: NDArray[Any],
) -> dict[int, Any]:
    if not len(corners):
        return {}
    buffers = {layout: new_corners(len(each["normal"]), **each) for layout, each in values.items()}
    types: Any = gpu.types
    return {
        slot: types.GPUBatch(
            type="TRIS", buf=buffers[layout], elem=types.GPUIndexBuf(type="TRIS", seq=own)
        )
        for slot, layout in enumerate(layouts)
        if len(own := corners[slots == slot])
    }


def _corner_values(mesh: Any, layout: MeshInputs) -> dict[str, NDArray[Any]]:
    values = {
        "position": _at_corners(mesh, mesh.attributes.get("position"), "vector", 3),
        "normal": array_of(mesh.corner_normals, "vector", "f4", 3),
    }
    if uv := uv_layer(mesh, layout.uv_map):
        values["mesh_uv"] = array_of(uv.uv, "vector", "f4", 2)
    if layout.colors is not None or layout.by_face:
        values["extra"] = extra = np.ones((len(mesh.loops), 4), np.float32)
        colors = mesh.color_attributes.get(layout.colors or mesh.attributes.default_color_name)
        if colors and layout.colors is not None:
            extra[:] = _at_corners(mesh, colors, "color", 4)
        numbers = mesh.attributes.get(layout.by_face)
        is_number = numbers and numbers.data_type in ("FLOAT", "INT", "INT8", "BOOLEAN")
        extra[:, 3] = _at_corners(mesh, numbers if is_number else None, "value", 1)
    return values


def _at_corners(mesh: Any, attribute: Any, name: str, width: int) -> NDArray[Any]:
    if attribute is None or attribute.domain == "EDGE":
        return np.zeros(width, np.float32)
    values = array_of(attribute.data, name, "f4", width)
    if attribute.domain == "POINT":
        return np.asarray(values[array_of(mesh.attributes[".corner_vert"].data, "value", "i4")])
    if attribute.domain == "FACE":
        return values.repeat(array_of(mesh.polygons, "loop_total", "i4"), axis=0)
    return values
