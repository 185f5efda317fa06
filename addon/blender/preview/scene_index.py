"""Which objects wear a stack, and where they stand. Kept until the scene changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import bpy
from bpy.types import (
    ID,
    Depsgraph,
    DepsgraphObjectInstance,
    DepsgraphUpdate,
    Material,
    Mesh,
    Object,
)
from mathutils import Matrix, Vector

from ..data.uv_faces import mesh_of
from . import surfaces
from .meshes import GpuMesh
from .state import state
from .surfaces import MeshInputs

MOST_OBJECTS = 2000  # Each is a draw call from Python.
_LOOKED_AT = 10 * MOST_OBJECTS
_BYSTANDERS = 64
# In these modes Blender shows other things than the evaluated mesh with its materials.
_OWN_DISPLAY = ("SCULPT", "VERTEX_PAINT", "WEIGHT_PAINT")
MeshKey = tuple[tuple[int, int], tuple[MeshInputs, ...]]


@dataclass(frozen=True, eq=False)
class Instance:
    obj: Object  # For an instance, the object that makes it.
    matrix: Matrix
    mesh: GpuMesh
    materials: tuple[Material | None, ...]
    random: float | None  # An instance's own.
    wears: bool  # Otherwise it is here to be seen through the holes of one that does.


class _Need(NamedTuple):
    layout: MeshInputs
    has_holes: bool


@dataclass
class SceneIndex:
    instances: list[Instance] = field(default_factory=list)
    needs: dict[Material | None, _Need | None] = field(default_factory=dict)  # By material.
    meshes: dict[MeshKey, GpuMesh] = field(default_factory=dict)
    complete: bool = True
    # The rest is by `session_uid`: all visible objects, those that matter, those with instances.
    seen: set[int] = field(default_factory=set)
    involved: set[int] = field(default_factory=set)
    instancing: set[int] = field(default_factory=set)
    # What happened since: edited materials, objects to place anew, or something bigger.
    edited: set[int] = field(default_factory=set)
    changed: set[int] = field(default_factory=set)
    stale: bool = True


def of(depsgraph: Depsgraph) -> SceneIndex:
    key = depsgraph.as_pointer()
    index = state.file.indexes.pop(key, None) or SceneIndex()
    if index.stale or _needs_differ(index) or not _follow_objects(index, depsgraph):
        index = _take(depsgraph, index.meshes)
    state.file.indexes[key] = index
    for old in list(state.file.indexes)[
        : -max(len(bpy.context.window_manager.windows), 1)
    ]:  # No window shows those now.
        del state.file.indexes[old]
    return index


def _need(material: Material | None) -> _Need | None:
    surface = surfaces.of(material) if material else None
    return _Need(surface.start.layout, surface.cutoff > 0) if surface else None


def _needs_differ(index: SceneIndex) -> bool:
    edited, index.edited = index.edited, set()
    needs = index.needs.items() if edited else ()
    return any(m and m.session_uid in edited and _need(m) != need for m, need in needs)


def _follow_objects(index: SceneIndex, depsgraph: Depsgraph) -> bool:
    """Places objects that moved or changed shape. False if that takes a whole new index."""
    changed, index.changed = index.changed, set()
    again = [k for k in index.instances if k.obj.session_uid in changed] if changed else []
    if len(again) != len(changed):
        return False
    for old in again:
        evaluated = old.obj.evaluated_get(depsgraph)
        if _materials(evaluated) != old.materials:
            return False
        index.instances.remove(old)
        _place(index, evaluated, None, index.meshes, old.wears)
    return True


def _take(depsgraph: Depsgraph, known: dict[MeshKey, GpuMesh]) -> SceneIndex:
    index = SceneIndex(stale=False)
    if not surfaces.any_stack():
        return index
    others: list[tuple[int, Vector]] = []
    for number, entry in enumerate(depsgraph.object_instances):
        if number >= _LOOKED_AT or len(index.instances) >= MOST_OBJECTS:
            index.complete = False
            break
        if not entry.is_instance:
            index.seen.add(entry.object.original.session_uid)
        if entry.object.type != "MESH":
            continue
        materials = _materials(entry.object)
        for material in materials:
            if material not in index.needs:
                index.needs[material] = _need(material)
        if not any(index.needs[material] for material in materials):
            others.append((number, entry.matrix_world.translation.copy()))
        elif entry.show_self:
            _place(index, entry.object, entry, known, wears=True)
    _add_bystanders(index, depsgraph, others, known)
    return index


def of_objects(depsgraph: Depsgraph, objects: Sequence[Object]) -> list[Instance]:
    """All that these objects show, with a stack or without."""
    index, chosen = SceneIndex(), set(objects)
    for entry in islice(depsgraph.object_instances, _LOOKED_AT):
        is_chosen = (entry.parent or entry.object).original in chosen
        if is_chosen and entry.object.type == "MESH" and entry.show_self:
            _place(index, entry.object, entry, {}, wears=True)
    return index.instances


def _add_bystanders(
    index: SceneIndex,
    depsgraph: Depsgraph,
    others: list[tuple[int, Vector]],
    known: dict[MeshKey, GpuMesh],
) -> None:
    def has_holes(instance: Instance) -> bool:
        return any(need and need.has_holes for need in map(index.needs.get, instance.materials))

    first = next(filter(has_holes, index.instances), None)
    if first is None or not others:
        return
    others.sort(key=lambda other: (other[1] - first.matrix.translation).length_squared)
    nearest = {number for number, _ in others[:_BYSTANDERS]}
    for number, entry in enumerate(islice(depsgraph.object_instances, max(nearest) + 1)):
        if number in nearest and entry.show_self:
            _place(index, entry.object, entry, known, wears=False)


def _materials(obj: Object) -> tuple[Material | None, ...]:
    return tuple(
        slot.material.original if slot.material else None for slot in obj.material_slots
    ) or (None,)


def _place(
    index: SceneIndex,
    evaluated: Object,
    entry: DepsgraphObjectInstance | None,
    known: dict[MeshKey, GpuMesh],
    wears: bool,
) -> None:
    parent = entry.parent if entry and entry.is_instance else None
    obj, is_instance = evaluated.original, parent is not None
    maker = parent.original if parent else obj
    index.involved.update((obj.session_uid, maker.session_uid))
    if is_instance or any(modifier.type == "NODES" for modifier in obj.modifiers):
        index.instancing.update((obj.session_uid, maker.session_uid))
    if obj.mode in _OWN_DISPLAY or obj.display_type in ("WIRE", "BOUNDS"):
        return
    materials = _materials(evaluated)
    shown = ((surfaces.of(m) if m else None) or surfaces.of_bystander(m) for m in materials)
    layouts = tuple(surface.start.layout for surface in shown)
    key = _mesh_key(obj, evaluated.data if is_instance else None), layouts
    mesh = index.meshes[key] = index.meshes.get(key) or known.get(key) or GpuMesh()
    if mesh.stale and is_instance:
        mesh.update(mesh_of(evaluated), layouts, hides_faces=False)
    elif mesh.stale:
        try:  # Unlike `data`, this has edit mode's changes and subdivision done on the GPU.
            mesh.update(evaluated.to_mesh(), layouts, hides_faces=obj.mode == "EDIT")
        finally:
            evaluated.to_mesh_clear()
    random = (entry.random_id & 0xFFFFFFFF) / 0xFFFFFFFF if entry and is_instance else None
    matrix = (entry or evaluated).matrix_world.copy()
    index.instances.append(Instance(maker, matrix, mesh, materials, random, wears))


def _mesh_key(obj: Object, instanced: ID | None) -> tuple[int, int]:
    """The data-block whose changes make the mesh stale, and which of its meshes this is."""
    if isinstance(obj.data, Mesh) and not (obj.modifiers or obj.data.shape_keys or obj.parent):
        return obj.data.session_uid, 0  # Linked duplicates share it.
    return obj.session_uid, instanced.as_pointer() if instanced else 0


def note(updates: list[DepsgraphUpdate]) -> None:
    """After a depsgraph update."""
    reshaped, data, moved, rearranged = set(), set(), set(), False
    visible: dict[int, bool] = {}  # Keyframes can hide and show an object, and flag nothing.
    for update in updates:
        block = update.id.original
        if not isinstance(block, bpy.types.Object):
            rearranged |= isinstance(block, bpy.types.Scene | bpy.types.Collection)
            continue
        if block.animation_data:
            visible[block.session_uid] = block.visible_get()
        if update.is_updated_geometry:
            reshaped.add(block.session_uid)
            data.add(block.data and block.data.session_uid)
        elif update.is_updated_transform or not update.is_updated_shading:
            moved.add(block.session_uid)
    for index in state.file.indexes.values():
        for ((owner, _), _), mesh in index.meshes.items() if reshaped else ():
            mesh.stale |= owner in reshaped or owner in data
        index.changed |= reshaped | (moved & index.involved)
        toggled = any(shows != (key in index.seen) for key, shows in visible.items())
        index.stale |= rearranged or toggled or bool(index.changed & index.instancing)


def recheck(materials: set[int]) -> None:
    for index in state.file.indexes.values():
        index.edited |= materials
        index.stale |= not index.needs


def expire() -> None:
    for index in state.file.indexes.values():
        index.stale = True


def is_empty() -> bool:
    return not any(index.involved for index in state.file.indexes.values())


def is_complete() -> bool:
    return all(index.complete for index in state.file.indexes.values())
