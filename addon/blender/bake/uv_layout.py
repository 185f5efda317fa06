"""Room on a UV map for colors that depend on the mesh."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object, ShaderNodeUVMap
from mathutils import Matrix
from numpy.typing import NDArray

from ...arrays import Array
from ...color.islands import holds_a_bake, overlaps
from ...errors import ColorwayError
from ..data.links import nodes_of, within
from ..data.rest_mesh import undeformed
from ..data.slots import slot_numbers
from ..data.temporary import Temporary
from ..data.uv_faces import Mapping, array_of, faces_of, mesh_of, uv_layer

NEW_MAP = "Colorway"  # One for all of a mesh's materials, each of which has the whole of 0..1.
COPIES_MAP = "Colorway Parts"  # For textures with copied texels. It may be numbered.
_MOST_MAPS = 8


def usable_map(obj: Object, material: Material, preferred: Sequence[str]) -> str | None:
    """The name of a UV map on which the material's faces can be baked, if there is one."""
    layers = (uv_layer(mesh_of(obj), name) for name in (*preferred, "", NEW_MAP))
    for name in dict.fromkeys(layer.name for layer in layers if layer):
        faces = faces_of([obj], material, Mapping(name, Matrix.Identity(4)))
        if faces and holds_a_bake(faces.uv, faces.area):
            return str(name)
    _check_room(obj, [NEW_MAP])
    return None


def _check_room(obj: Object, names: Sequence[str]) -> None:
    if len({*names, *mesh_of(obj).uv_layers.keys()}) > _MOST_MAPS:
        raise ColorwayError(f"'{obj.name}' needs a new UV map for this bake; remove one of its 8")


def is_bake_map(name: str) -> bool:
    return name == NEW_MAP or name.rstrip(" 0123456789") == COPIES_MAP


def remove_unread_maps(objects: Sequence[Object]) -> None:
    """Those with copied texels that no bake needs any more, on the mesh or kept in the file."""
    kept = {material for material in bpy.data.materials if material.use_fake_user}
    for mesh in {obj.data for obj in objects if isinstance(obj.data, Mesh)}:
        ours = {k.name for k in mesh.uv_layers if is_bake_map(k.name) and k.name != NEW_MAP}
        if ours and mesh.is_editable and not mesh.is_editmode:
            slots = (k for obj in bpy.data.objects if obj.data == mesh for k in obj.material_slots)
            worn = {*kept, *mesh.materials, *(slot.material for slot in slots)}
            for name in ours.difference(*map(named_maps, filter(None, worn))):
                _remove_map(mesh, name)


def _remove_map(mesh: Mesh, name: str) -> None:
    mesh.uv_layers.remove(mesh.uv_layers[name])


def named_maps(material: Material) -> set[str]:
    nodes = within(nodes_of(material))
    return {node.uv_map for node in nodes if isinstance(node, ShaderNodeUVMap)}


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
    name: str = NEW_MAP
    # A mesh's first UV map is the one that renders. This keeps a mesh without any as it looks.
    keeps_origin: bool = False

    def write(self, mesh: Mesh) -> None:
        if len(mesh.loops) != len(self.corners):
            raise ColorwayError(f"Mesh '{mesh.name}' changed during the bake; bake again")
        layers = mesh.uv_layers
        for name in self._missing(mesh):
            active = max(layers.active_index or 0, 0)
            layers.new(name=name, do_init=False).uv.foreach_set(
                "vector", np.zeros(len(mesh.loops) * 2, "f4")
            )
            layers.active_index = active
        uv = array_of(layers[self.name].uv, "vector", "f4", 2)
        uv[self.corners] = self.uv
        layers[self.name].uv.foreach_set("vector", uv.ravel())
        mesh.update()

    def _missing(self, mesh: Mesh) -> list[str]:
        first = ["UVMap"] if self.keeps_origin and not mesh.uv_layers else []
        return [name for name in (*first, self.name) if name not in mesh.uv_layers]

    def values(self) -> Array:
        """The UV of every corner of the mesh that it was made for."""
        uv = np.zeros((len(self.corners), 2), np.float32)
        uv[self.corners] = self.uv
        return uv

    def lend(self, temporary: Temporary, mesh: Mesh) -> None:
        layers, missing = mesh.uv_layers, self._missing(mesh)
        if not missing:
            before = array_of(layers[self.name].uv, "vector", "f4", 2)
            temporary.callback(replace(self, uv=before[self.corners]).write, mesh)
        self.write(mesh)
        for name in missing:
            temporary.callback(_remove_map, mesh, name)


class UvLayouts:
    """One for the same faces of a mesh, whichever object, material or channel is baked on them."""

    def __init__(self) -> None:
        self._made: dict[tuple[Mesh, bytes], UvLayout] = {}
        self._planned: dict[Mesh, dict[str, Array]] = {}  # Each map's UVs as they will be.

    def named(self, layouts: dict[Object, UvLayout], keeps_origin: bool) -> dict[Object, UvLayout]:
        """On the first UV map where they overwrite nothing, since an earlier bake may need that."""
        for name in (f"{COPIES_MAP} {k}" if k > 1 else COPIES_MAP for k in count(1)):
            if all(self._fits(obj, name, layout) for obj, layout in layouts.items()):
                break
        for obj, layout in layouts.items():
            planned = self._planned.setdefault(mesh_of(obj), {})
            _check_room(obj, [*planned, name])
            planned[name] = self._values(obj, name)
            planned[name][layout.corners] = layout.uv
        return {k: replace(v, name=name, keeps_origin=keeps_origin) for k, v in layouts.items()}

    def _fits(self, obj: Object, name: str, layout: UvLayout) -> bool:
        there = self._values(obj, name)[layout.corners]
        return not there.any() or np.array_equal(there, layout.uv)

    def _values(self, obj: Object, name: str) -> Array:
        if (planned := self._planned.get(mesh_of(obj), {}).get(name)) is not None:
            return planned
        with undeformed(obj) as mesh:
            if name in mesh.uv_layers:
                return array_of(mesh.uv_layers[name].uv, "vector", "f4", 2)
            return np.zeros((len(mesh.loops), 2), np.float32)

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
        # A spiral overlaps itself unless it is cut into smaller pieces.
        for degrees in (66, 20, 1):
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
