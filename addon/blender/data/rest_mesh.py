"""A mesh as it is before its pose, shape keys and modifiers."""

import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, IntAttribute, Mesh, Object
from mathutils.bvhtree import BVHTree

from ...arrays import Array
from ...cache import Recent
from .uv_faces import (
    array_of,
    attribute_values,
    color_attribute,
    face_values,
    mesh_of,
    triangle_corners,
    triangle_faces,
    uv_layer,
)


class MeshLayers(NamedTuple):
    """Names of attributes. An empty one stands for the UV map or the colors that render."""

    uv_maps: tuple[str, ...] = ()
    colors: tuple[str, ...] = ()
    of_faces: tuple[str, ...] = ()


class Checksums(NamedTuple):
    topology: int
    shape: int  # The topology and where the vertices are.
    whole: int  # Also the faces' materials, and the layers that were asked about.


_RUN = 2048  # Triangles that follow each other, and so mostly lie together.
_checksums: dict[int, dict[MeshLayers, Checksums]] = {}  # By the mesh's `session_uid`.
_rests: "Recent[RestMesh]" = Recent(256)


@dataclass(frozen=True, eq=False)
class RestMesh:
    positions: Array  # (vertices, 3), in the object's own space.
    triangles: Array  # (triangles, 3), into `positions`.
    corners: Array  # (triangles, 3), into the mesh's corners.
    faces: Array  # Each triangle's face.
    face_count: int
    _trees: dict[int, BVHTree] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, obj: Object) -> "RestMesh":
        def read() -> RestMesh:
            with undeformed(obj) as mesh:
                return cls.read(mesh)

        return _rests.get(mesh_of(obj).session_uid, read, checksums(obj).shape)

    @classmethod
    def read(cls, mesh: Mesh) -> "RestMesh":
        corners, faces = triangle_corners(mesh), triangle_faces(mesh)
        triangles = _values(mesh, ".corner_vert")[corners]
        return cls(positions_of(mesh), triangles, corners, faces, len(mesh.polygons))

    def _tree(self, some: slice) -> BVHTree:
        used, triangles = np.unique(self.triangles[some], return_inverse=True)
        lists = self.positions[used].tolist(), triangles.reshape(-1, 3).tolist()
        return BVHTree.FromPolygons(*lists, all_triangles=True)

    @cached_property
    def _run_boxes(self) -> tuple[Array, Array]:
        starts = np.arange(0, self.triangles.size, 3 * _RUN)
        planes = self.positions.T.take(self.triangles.ravel(), axis=1)
        return np.minimum.reduceat(planes, starts, 1).T, np.maximum.reduceat(planes, starts, 1).T

    def nearest(self, point: Array) -> tuple[int, Array] | None:
        """The nearest triangle, and the nearest point on it.

        A scan's whole tree takes a second to build, so each run of triangles has its own.
        """
        if not len(self.triangles):
            return None
        low, high = self._run_boxes
        gaps = np.linalg.norm(np.maximum(low - point, point - high).clip(0), axis=1)
        least, best = np.inf, None
        for run in np.argsort(gaps, kind="stable").tolist():
            if gaps[run] >= least:
                break
            if run not in self._trees:
                self._trees[run] = self._tree(slice(run * _RUN, (run + 1) * _RUN))
            found, _, triangle, gap = self._trees[run].find_nearest(point.tolist())
            if triangle is not None and gap is not None and gap < least:
                least, best = gap, (run * _RUN + triangle, np.array(found))
        return best

    def nearest_to_each(self, points: Array) -> tuple[Array, Array]:
        """`nearest` for many points. Without faces, each stays where it is."""
        tree, given = self._tree(slice(None)), points.tolist()
        found = list(map(tree.find_nearest, given))
        places = [
            point if hit[0] is None else hit[0][:] for hit, point in zip(found, given, strict=True)
        ]
        return np.array([hit[2] or 0 for hit in found], int), np.array(places)


def positions_of(mesh: Mesh) -> Array:
    if not mesh.vertices:
        return np.zeros((0, 3), np.float32)
    return attribute_values(mesh.attributes["position"], "vector", "f4", 3)


def transformed(matrix: Array, points: Array) -> Array:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def corner_weights(corners: Array, points: Array) -> Array:
    """For triangles (n, 3, width), how much each corner counts (n, 3) at a point in their plane."""
    start = corners[:, 0].astype(np.float64)
    a, b, c = corners[:, 1] - start, corners[:, 2] - start, points - start
    aa, ab, bb, ac, bc = ((x * y).sum(axis=1) for x, y in ((a, a), (a, b), (b, b), (a, c), (b, c)))
    second, third = np.array([bb * ac - ab * bc, aa * bc - ab * ac]) / (aa * bb - ab * ab + 1e-60)
    return np.column_stack([1 - second - third, second, third])


@contextmanager
def undeformed(obj: Object) -> Iterator[Mesh]:
    """The object's mesh, to read. In Edit Mode its own arrays are stale, so this is a copy."""
    if not mesh_of(obj).is_editmode:
        yield mesh_of(obj)
        return
    obj.update_from_editmode()
    try:
        yield obj.to_mesh()
    finally:
        obj.to_mesh_clear()


def checksums(obj: Object, layers: MeshLayers = MeshLayers()) -> Checksums:
    """Quick after the first time, until the mesh is edited. They hold in a reopened file."""
    known = _checksums.setdefault(mesh_of(obj).session_uid, {})
    if layers not in known:
        with undeformed(obj) as mesh:
            known[layers] = _summed(mesh, layers)
    return known[layers]


def _summed(mesh: Mesh, layers: MeshLayers) -> Checksums:
    topology = zlib.crc32(_values(mesh, ".corner_vert").data, len(mesh.polygons))
    whole = shape = zlib.crc32(positions_of(mesh).ravel().data, topology)
    uv_maps = filter(None, (uv_layer(mesh, name) for name in layers.uv_maps))
    colors = filter(None, (color_attribute(mesh, name) for name in layers.colors))
    for array in (
        *(face_values(mesh, name) for name in ("material_index", *layers.of_faces)),
        *(array_of(each.uv, "vector", "f4", 2) for each in uv_maps),
        *(attribute_values(each, "color", "f4", 4) for each in colors),
    ):
        whole = zlib.crc32(array.ravel().data, whole)
    return Checksums(topology, shape, whole)


def note(depsgraph: Depsgraph) -> bool:
    """After an update. Returns whether a mesh was edited. Edit Mode counts once it is left."""
    listed = (k.id.original for k in depsgraph.updates) if depsgraph.id_type_updated("MESH") else ()
    edited = [block for block in listed if isinstance(block, Mesh) and not block.is_editmode]
    for mesh in edited:
        _checksums.pop(mesh.session_uid, None)
    return bool(edited)


def forget(meshes: Collection[Mesh] | None = None) -> None:
    """For when meshes may have changed unannounced."""
    for number in list(_checksums) if meshes is None else [k.session_uid for k in meshes]:
        _checksums.pop(number, None)


def release() -> None:
    """For when the file has been closed."""
    forget()
    _rests.clear()


def _values(mesh: Mesh, name: str) -> Array:
    attribute = mesh.attributes.get(name)
    return attribute_values(attribute, "value", "i4") if attribute else np.zeros(0, np.int32)


def set_face_values(obj: Object, name: str, values: Array) -> None:
    """The mesh keeps the attribute only while some face has another value than 0."""
    mesh = mesh_of(obj)
    with undeformed(obj) as now:
        if np.array_equal(face_values(now, name), values):
            return
    if mesh.is_editmode:
        import bmesh  # Blender as a module has it only once `bpy` is loaded.

        edited = bmesh.from_edit_mesh(mesh)
        layer = edited.faces.layers.int.get(name) or edited.faces.layers.int.new(name)
        for face, value in zip(edited.faces, values.tolist(), strict=True):
            face[layer] = value
        bmesh.update_edit_mesh(mesh)
        return
    active = mesh.attributes.active and mesh.attributes.active.name
    if name in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[name])
    if values.any():
        attribute = mesh.attributes.new(name, "INT", "FACE")
        assert isinstance(attribute, IntAttribute)
        attribute.data.foreach_set("value", values.astype(np.int32))
    if active and active in mesh.attributes:
        mesh.attributes.active = mesh.attributes[active]
    mesh.update()
