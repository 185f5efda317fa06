"""Room on a UV map for colors that depend on the mesh."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object
from mathutils import Matrix
from numpy.typing import NDArray

from ...arrays import Array
from ...color.islands import holds_a_bake, overlaps
from ...errors import ColorwayError
from ..data.slots import slot_numbers
from ..data.temporary import Temporary
from ..data.uv_faces import Mapping, array_of, faces_of, mesh_of, uv_layer

NEW_MAP = "Colorway"  # One for all of a mesh's materials, each of which has the whole of 0..1.
_MOST_MAPS = 8


def usable_map(obj: Object, material: Material, preferred: Sequence[str]) -> str | None:
    """The name of a UV map on which the material's faces can be baked, if there is one."""
    layers = (uv_layer(mesh_of(obj), name) for name in (*preferred, "", NEW_MAP))
    for name in dict.fromkeys(layer.name for layer in layers if layer):
        faces = faces_of([obj], material, Mapping(name, Matrix.Identity(4)))
        if faces and holds_a_bake(faces.uv, faces.area):
            return str(name)
    if len(mesh_of(obj).uv_layers) >= _MOST_MAPS and NEW_MAP not in mesh_of(obj).uv_layers:
        raise ColorwayError(f"'{obj.name}' needs a new UV map for this bake; remove one of its 8")
    return None


def faces_with(obj: Object, material: Material) -> NDArray[np.bool_]:
    if obj.mode == "EDIT":
        obj.update_from_editmode()
    numbers = array_of(mesh_of(obj).polygons, "material_index", "i4")
    return np.isin(numbers.clip(0, len(obj.material_slots) - 1), slot_numbers(obj, material))


def surface_of(obj: Object, material: Material) -> float:
    faces = faces_with(obj, material)
    scale = abs(obj.matrix_world.to_3x3().determinant()) ** (2 / 3)
    return float(array_of(mesh_of(obj).polygons, "area", "f4")[faces].sum() * scale)


@dataclass(frozen=True, eq=False)
class UvLayout:
    """New UVs for some of a mesh's corners, which are not on the mesh yet."""

    corners: NDArray[np.bool_]
    uv: Array

    def write(self, mesh: Mesh) -> None:
        if len(mesh.loops) != len(self.corners):
            raise ColorwayError(f"Mesh '{mesh.name}' changed during the bake; bake again")
        layers = mesh.uv_layers
        if NEW_MAP not in layers:
            active = max(layers.active_index or 0, 0)
            layers.new(name=NEW_MAP, do_init=False).uv.foreach_set(
                "vector", np.zeros(len(mesh.loops) * 2, "f4")
            )
            layers.active_index = active
        uv = array_of(layers[NEW_MAP].uv, "vector", "f4", 2)
        uv[self.corners] = self.uv
        layers[NEW_MAP].uv.foreach_set("vector", uv.ravel())
        mesh.update()

    def values(self, mesh: Mesh) -> Array:
        """The UV of every corner of the mesh that it was made for."""
        uv = np.zeros((len(self.corners), 2), np.float32)
        uv[self.corners] = self.uv
        return uv

    def lend(self, temporary: Temporary, mesh: Mesh) -> None:
        layers = mesh.uv_layers
        if NEW_MAP in layers:
            before = array_of(layers[NEW_MAP].uv, "vector", "f4", 2)
            temporary.callback(UvLayout(self.corners, before[self.corners]).write, mesh)
            self.write(mesh)
        else:
            self.write(mesh)
            temporary.callback(lambda: layers.remove(layers[NEW_MAP]))


class UvLayouts:
    """One for the same faces of a mesh, whichever object, material or channel is baked on them."""

    def __init__(self) -> None:
        self._made: dict[tuple[Mesh, bytes], UvLayout] = {}

    def of(self, obj: Object, material: Material, side: int) -> UvLayout:
        faces = faces_with(obj, material)
        key = mesh_of(obj), faces.tobytes()
        if key not in self._made:
            self._made[key] = _unwrapped(obj, faces, side)
        return self._made[key]


def _unwrapped(obj: Object, faces: NDArray[np.bool_], side: int) -> UvLayout:
    corners = np.repeat(faces, array_of(mesh_of(obj).polygons, "loop_total", "i4"))
    # Two texels around each island, unless there are so many that none would be left inside.
    margin = min(max(2 / side, 0.003), 0.15 / math.sqrt(faces.sum()))
    with Temporary() as temporary:
        mesh = temporary.block(_part_of(obj, faces))
        copy = temporary.block(bpy.data.objects.new("Colorway", mesh))
        temporary.scene(copy)
        for degrees in (
            66,
            20,
            1,
        ):  # A spiral overlaps itself unless it is cut into smaller pieces.
            uv = _projected(copy, degrees, margin)
            if not overlaps(uv[array_of(mesh.loop_triangles, "loops", "i4", 3)]):
                break
    return UvLayout(corners, uv)


def _part_of(obj: Object, faces: NDArray[np.bool_]) -> Mesh:
    """A new mesh of just these faces, at the object's proportions, with corners in their order."""
    source, mesh = mesh_of(obj), bpy.data.meshes.new("Colorway")
    sizes = array_of(source.polygons, "loop_total", "i4")
    points = array_of(source.vertices, "co", "f4", 3) * np.abs(obj.matrix_world.to_scale())
    points /= np.ptp(points, axis=0).max() or 1  # Unwrapping takes tiny faces for empty ones.
    corners = array_of(source.loops, "vertex_index", "i4")[np.repeat(faces, sizes)]
    mesh.vertices.add(len(points))
    mesh.vertices.foreach_set("co", (points * 100).ravel())
    mesh.loops.add(len(corners))
    mesh.loops.foreach_set("vertex_index", corners)
    mesh.polygons.add(int(faces.sum()))
    mesh.polygons.foreach_set("loop_start", (np.cumsum(sizes[faces]) - sizes[faces]).astype("i4"))
    mesh.update(calc_edges=True)
    mesh.uv_layers.new()
    return mesh


def _projected(obj: Object, degrees: float, margin: float) -> Array:
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        with bpy.context.temp_override(edit_object=obj):
            bpy.ops.mesh.select_all(action="SELECT")
            bpy.ops.uv.smart_project(
                angle_limit=math.radians(degrees),
                margin_method="FRACTION",
                island_margin=margin,
                correct_aspect=False,
            )
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
    return array_of(mesh_of(obj).uv_layers[0].uv, "vector", "f4", 2)
