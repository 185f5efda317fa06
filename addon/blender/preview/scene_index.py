"""Which objects wear a stack, and where they stand. Kept until the scene changes."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import bpy

from . import surfaces
from .meshes import Mesh
from .surfaces import Layout

MOST_OBJECTS = 2000  # Each is a draw call from Python.
_LOOKED_AT = 10 * MOST_OBJECTS
_BYSTANDERS = 64
# In these modes Blender shows other things than the evaluated mesh with its materials.
_OWN_DISPLAY = ("SCULPT", "VERTEX_PAINT", "WEIGHT_PAINT")


@dataclass(frozen=True, eq=False)
class Placement:
    obj: Any  # For an instance, the object that makes it.
    matrix: Any
    mesh: Mesh
    materials: tuple[Any, ...]
    random: float | None  # An instance's own.
    wears: bool  # Otherwise it is here to be seen through the holes of one that does.


class _Need(NamedTuple):
    layout: Layout
    has_holes: bool


@dataclass
class Survey:
    placements: list[Placement] = field(default_factory=list)
    needs: dict[Any, _Need | None] = field(default_factory=dict)  # By material.
    meshes: dict[Any, Mesh] = field(default_factory=dict)
    complete: bool = True
    # The rest is by `session_uid`: all visible objects, those that matter, those with instances.
    seen: set[int] = field(default_factory=set)
    involved: set[int] = field(default_factory=set)
    instancing: set[int] = field(default_factory=set)
    # What happened since: edited materials, objects to place anew, or something bigger.
    doubted: set[int] = field(default_factory=set)
    changed: set[int] = field(default_factory=set)
    stale: bool = True


_surveys: dict[int, Survey] = {}


def of(depsgraph: Any) -> Survey:
    key = depsgraph.as_pointer()
    survey = _surveys.pop(key, None) or Survey()
    if survey.stale or _needs_differ(survey) or not _follow_objects(survey, depsgraph):
        survey = _take(depsgraph, survey.meshes)
    _surveys[key] = survey
    manager: Any = bpy.context.window_manager
    for old in list(_surveys)[: -max(len(manager.windows), 1)]:  # No window shows those now.
        del _surveys[old]
    return survey


def _need(material: Any) -> _Need | None:
    surface = material and surfaces.of(material)
    return _Need(surface.start.layout, surface.cutoff > 0) if surface else None


def _needs_differ(survey: Survey) -> bool:
    doubted, survey.doubted = survey.doubted, set()
    needs = survey.needs.items() if doubted else ()
    return any(m and m.session_uid in doubted and _need(m) != need for m, need in needs)


def _follow_objects(survey: Survey, depsgraph: Any) -> bool:
    """Places objects that moved or changed shape. False if that takes a whole new survey."""
    changed, survey.changed = survey.changed, set()
    again = [k for k in survey.placements if k.obj.session_uid in changed] if changed else []
    if len(again) != len(changed):
        return False
    for old in again:
        evaluated = old.obj.evaluated_get(depsgraph)
        if _materials(evaluated) != old.materials:
            return False
        survey.placements.remove(old)
        _place(survey, evaluated, None, survey.meshes, old.wears)
    return True


def _take(depsgraph: Any, known: dict[Any, Mesh]) -> Survey:
    survey = Survey(stale=False)
    if not surfaces.any_stack():
        return survey
    others: list[tuple[int, Any]] = []
    for number, instance in enumerate(depsgraph.object_instances):
        if number >= _LOOKED_AT or len(survey.placements) >= MOST_OBJECTS:
            survey.complete = False
            break
        if not instance.is_instance:
            survey.seen.add(instance.object.original.session_uid)
        if instance.object.type != "MESH":
            continue
        materials = _materials(instance.object)
        for material in materials:
            if material not in survey.needs:
                survey.needs[material] = _need(material)
        if not any(survey.needs[material] for material in materials):
            others.append((number, instance.matrix_world.translation.copy()))
        elif instance.show_self:
            _place(survey, instance.object, instance, known, wears=True)
    _add_bystanders(survey, depsgraph, others, known)
    return survey


def _add_bystanders(
    survey: Survey, depsgraph: Any, others: list[tuple[int, Any]], known: dict[Any, Mesh]
) -> None:
    def has_holes(placement: Placement) -> bool:
        return any(need and need.has_holes for need in map(survey.needs.get, placement.materials))

    first = next(filter(has_holes, survey.placements), None)
    if first is None or not others:
        return
    others.sort(key=lambda other: (other[1] - first.matrix.translation).length_squared)
    nearest = {number for number, _ in others[:_BYSTANDERS]}
    for number, instance in enumerate(islice(depsgraph.object_instances, max(nearest) + 1)):
        if number in nearest and instance.show_self:
            _place(survey, instance.object, instance, known, wears=False)


def _materials(obj: Any) -> tuple[Any, ...]:
    return tuple(slot.material and slot.material.original for slot in obj.material_slots) or (None,)


def _place(
    survey: Survey, evaluated: Any, instance: Any, known: dict[Any, Mesh], wears: bool
) -> None:
    is_instance = bool(instance and instance.is_instance)
    obj = evaluated.original
    maker = instance.parent.original if is_instance else obj
    survey.involved.update((obj.session_uid, maker.session_uid))
    if is_instance or any(modifier.type == "NODES" for modifier in obj.modifiers):
        survey.instancing.update((obj.session_uid, maker.session_uid))
    if obj.mode in _OWN_DISPLAY or obj.display_type in ("WIRE", "BOUNDS"):
        return
    materials = _materials(evaluated)
    layouts = tuple(need.layout if (need := survey.needs[m]) else Layout() for m in materials)
    key = _mesh_key(obj, evaluated.data if is_instance else None), layouts
    mesh = survey.meshes[key] = survey.meshes.get(key) or known.get(key) or Mesh()
    if mesh.stale and is_instance:
        mesh.update(evaluated.data, layouts, hides_faces=False)
    elif mesh.stale:
        try:  # Unlike `data`, this has edit mode's changes and subdivision done on the GPU.
            mesh.update(evaluated.to_mesh(), layouts, hides_faces=obj.mode == "EDIT")
        finally:
            evaluated.to_mesh_clear()
    random = (instance.random_id & 0xFFFFFFFF) / 0xFFFFFFFF if is_instance else None
    matrix = (instance or evaluated).matrix_world.copy()
    survey.placements.append(Placement(maker, matrix, mesh, materials, random, wears))


def _mesh_key(obj: Any, instanced: Any) -> tuple[int, int]:
    """The data-block whose changes make the mesh stale, and which of its meshes this is."""
    if obj.type == "MESH" and not obj.modifiers and not obj.data.shape_keys and not obj.parent:
        return obj.data.session_uid, 0  # Linked duplicates share it.
    return obj.session_uid, instanced.as_pointer() if instanced else 0


def note(updates: list[Any]) -> None:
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
    for survey in _surveys.values():
        for ((owner, _), _), mesh in survey.meshes.items() if reshaped else ():
            mesh.stale |= owner in reshaped or owner in data
        survey.changed |= reshaped | (moved & survey.involved)
        toggled = any(shows != (key in survey.seen) for key, shows in visible.items())
        survey.stale |= rearranged or toggled or bool(survey.changed & survey.instancing)


def doubt(materials: set[int]) -> None:
    for survey in _surveys.values():
        survey.doubted |= materials
        survey.stale |= not survey.needs


def expire() -> None:
    for survey in _surveys.values():
        survey.stale = True


def is_empty() -> bool:
    return not any(survey.involved for survey in _surveys.values())


def is_complete() -> bool:
    return all(survey.complete for survey in _surveys.values())


def clear() -> None:
    _surveys.clear()
