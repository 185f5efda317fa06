"""The faces of a material, with the numbers that they give its layers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import (
    ArrayModifier,
    Mesh,
    MirrorModifier,
    Modifier,
    NodeSocket,
    Object,
    ShaderNodeAttribute,
)

from ...derive.face_layout import GroupedFaces
from ...derive.face_source import FaceNumbers
from ...parts.arrays import Flags, Floats, Ints
from ..data import udim
from ..data.rest_mesh import undeformed
from ..data.uv_faces import NUMBER_TYPES, array_of, attribute_values, mesh_of
from ..data.uv_faces import Mapping as UvMapping
from ..material.reading import Reading
from ..material.tracing import End, resolve
from .uv_layout import UvLayout, faces_with

_MOVING_UVS = {"UV_PROJECT", "UV_WARP", "DATA_TRANSFER", "BOOLEAN", "REMESH"}


def face_attributes(reading: Reading, objects: Sequence[Object]) -> dict[str, str]:
    """The attribute that feeds each uniform, of those that are one number on a whole face."""
    meshes = [obj for obj in objects if obj.type == "MESH"]
    names = {uniform: _attribute_name(socket) for uniform, socket in reading.linked.items()}
    return {k: name for k, name in names.items() if name and all(_has(o, name) for o in meshes)}


def _attribute_name(socket: NodeSocket) -> str:
    output = resolve(End(socket)).socket
    node = output.node
    if isinstance(node, ShaderNodeAttribute) and node.attribute_type == "GEOMETRY":
        return node.attribute_name if output == node.outputs[2] and socket.type != "RGBA" else ""
    return ""


def _has(obj: Object, name: str) -> bool:
    """Whether the mesh itself tells each face's number and UVs. With no attribute, that is 0."""
    modifiers = [each for each in obj.modifiers if each.show_render]
    if any(map(_moves_uvs, modifiers)):
        return False
    if attribute := mesh_of(obj).attributes.get(name):
        return attribute.domain == "FACE" and attribute.data_type in NUMBER_TYPES
    if any(each.type == "NODES" for each in modifiers):
        made = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return name not in mesh_of(made).attributes
    return True


def _moves_uvs(modifier: Modifier) -> bool:
    if isinstance(modifier, MirrorModifier) and (modifier.use_mirror_u or modifier.use_mirror_v):
        return True
    if isinstance(modifier, MirrorModifier | ArrayModifier):
        return bool(modifier.offset_u or modifier.offset_v)
    return modifier.type in _MOVING_UVS


class _MeshFaces(NamedTuple):
    """The faces of one mesh that have the material."""

    obj: Object
    corners: Flags  # Of all the mesh's corners.
    uv: Floats  # From here on, of only these faces.
    sizes: Ints
    triangles: Ints  # Their corners (n, 3).
    numbers: Floats  # A column for each attribute.

    @classmethod
    def read(
        cls, obj: Object, faces: Flags, names: Sequence[str], mapping: UvMapping
    ) -> "_MeshFaces":
        with undeformed(obj) as mesh:
            sizes = array_of(mesh.polygons, "loop_total", "i4")
            corners, uv = faces.repeat(sizes), mapping.corners(mesh)
            if uv is None:  # Blender then reads the texture at the UVs' origin.
                uv = np.tile(np.array(mapping.rows)[:, 2], (len(corners), 1))
            triangles = array_of(mesh.loop_triangles, "loops", "i4", 3)
            triangles = (np.cumsum(corners) - 1)[triangles[corners[triangles[:, 0]]]]
            numbers = np.column_stack([_numbers(mesh, name)[faces] for name in names])
        return cls(obj, corners, uv[corners], sizes[faces], triangles, numbers)


def _numbers(mesh: Mesh, name: str) -> Floats:
    attribute = mesh.attributes.get(name)
    if attribute is None:
        return np.zeros(len(mesh.polygons))
    return attribute_values(attribute, "value", NUMBER_TYPES[attribute.data_type]).astype(float)


class NumberedFaces:
    """The material's faces on all the meshes, in groups that have the same numbers."""

    def __init__(
        self,
        reading: Reading,
        objects: Sequence[Object],
        attributes: Mapping[str, str],
        mapping: UvMapping,
    ) -> None:
        wearers: dict[Mesh, list[Object]] = {}
        # In one order, so that the layout does not depend on how they were selected.
        for obj in sorted(objects, key=lambda obj: mesh_of(obj).name_full):
            wearers.setdefault(mesh_of(obj), []).append(obj)
        names = list(attributes.values())
        self.meshes = [
            _MeshFaces.read(
                k[0], np.any([faces_with(o, reading.material) for o in k], 0), names, mapping
            )
            for k in wearers.values()
        ]
        self.starts = np.cumsum([0, *(len(each.uv) for each in self.meshes)])
        self.uv = np.vstack([each.uv for each in self.meshes])
        self.triangles = np.vstack(
            [k.triangles + start for k, start in zip(self.meshes, self.starts, strict=False)]
        )
        sizes = np.concatenate([each.sizes for each in self.meshes])
        self.faces = np.arange(len(sizes)).repeat(sizes)  # Of each corner.
        rows = np.vstack([each.numbers for each in self.meshes])
        numbered = rows.any(axis=1)
        values, which = np.unique(rows[numbered], axis=0, return_inverse=True)
        self.groups = np.zeros(len(rows), np.intp)  # Of each face.
        self.groups[numbered] = which.reshape(-1) + 1
        self.numbers: FaceNumbers = {
            uniform: np.append(0.0, values[:, k]) for k, uniform in enumerate(attributes)
        }

    def fixed(self, group: int) -> dict[str, tuple[float, ...]]:
        return {uniform: (float(values[group]),) for uniform, values in self.numbers.items()}

    def tiles(self) -> Ints:
        """The UDIM tile of each face."""
        middles = [np.bincount(self.faces, axis) / np.bincount(self.faces) for axis in self.uv.T]
        return udim.tiles_at(np.transpose(middles))

    def grouped(self, faces: Flags, origin: Floats) -> GroupedFaces:
        owners = self.faces[self.triangles[:, 0]]
        found = GroupedFaces(self.uv[self.triangles] - origin, owners, self.groups[owners])
        return found.only(faces[owners])

    def uv_layouts(self, uv: Floats) -> dict[Object, UvLayout]:
        parts = zip(self.meshes, np.split(uv.astype(np.float32), self.starts[1:-1]), strict=True)
        return {k.obj: UvLayout(k.corners, part) for k, part in parts if len(part)}
