"""Which objects wear a stack, and where they stand. Kept until the scene changes."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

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


@dataclass
class Survey:
    placements: list[Placement] = field(default_factory=list)
    needs: dict[Any, Any] = field(default_factory=dict)  # What each material asked of its meshes.
    doubted: set[int] = field(default_factory=set)  # Materials that were edited since.
    involved: set[int] = field(default_factory=set)
    meshes: dict[Any, Mesh] = field(default_factory=dict)
    complete: bool = True
    stale: bool = True


_surveys: dict[int, Survey] = {}


def of(depsgraph: Any) -> Survey:
    survey = _surveys.setdefault(depsgraph.as_pointer(), Survey())
    doubted, survey.doubted = survey.doubted, set()
    needs = (each for each in survey.needs.items() if each[0] and each[0].session_uid in doubted)
    if survey.stale or (doubted and any(need != _need(material) for material, need in needs)):
        survey = _surveys[depsgraph.as_pointer()] = _take(depsgraph, survey.meshes)
        # Those of scenes that no window shows any more.
        for key in list(_surveys)[: -len(bpy.context.window_manager.windows) - 1]:
            if key != depsgraph.as_pointer():
                del _surveys[key]
    return survey


def _need(material: Any) -> tuple[Layout, bool] | None:
    surface = material and surfaces.of(material)
    return (surface.start.layout, surface.cutoff > 0) if surface else None


def _take(depsgraph: Any, known: dict[Any, Mesh]) -> Survey:
    survey = Survey(stale=False)
    if not surfaces.any_stack():
        return survey
    others: list[tuple[int, Any]] = []
    for number, instance in enumerate(depsgraph.object_instances):
        if number >= _LOOKED_AT or len(survey.placements) >= MOST_OBJECTS:
            survey.complete = False
            break
        if instance.object.type != "MESH":
            continue
        materials = _materials(instance.object)
        for material in materials:
            if material not in survey.needs:
                survey.needs[material] = _need(material)
        if any(survey.needs[material] for material in materials):
            _place(survey, instance, known, wears=True)
        else:
            others.append((number, instance.matrix_world.translation.copy()))
    _add_bystanders(survey, depsgraph, others, known)
    return survey


def _add_bystanders(
    survey: Survey, depsgraph: Any, others: list[tuple[int, Any]], known: dict[Any, Mesh]
) -> None:
    def has_holes(placement: Placement) -> bool:
        return any(need and need[1] for need in map(survey.needs.get, placement.materials))

    first = next(filter(has_holes, survey.placements), None)
    if first is None or not others:
        return
    others.sort(key=lambda other: (other[1] - first.matrix.translation).length_squared)
    nearest = {number for number, _ in others[:_BYSTANDERS]}
    for number, instance in enumerate(islice(depsgraph.object_instances, max(nearest) + 1)):
        if number in nearest:
            _place(survey, instance, known, wears=False)


def _materials(obj: Any) -> tuple[Any, ...]:
    return tuple(slot.material and slot.material.original for slot in obj.material_slots) or (None,)


def _place(survey: Survey, instance: Any, known: dict[Any, Mesh], wears: bool) -> None:
    evaluated, obj = instance.object, instance.object.original
    maker = instance.parent.original if instance.is_instance else obj
    survey.involved.update((obj.session_uid, maker.session_uid))
    if obj.mode in _OWN_DISPLAY or not instance.show_self or obj.display_type in ("WIRE", "BOUNDS"):
        return
    materials = _materials(evaluated)
    layouts = tuple((survey.needs[each] or (Layout(),))[0] for each in materials)
    key = _mesh_key(instance, obj), layouts
    mesh = survey.meshes[key] = survey.meshes.get(key) or known.get(key) or Mesh()
    if mesh.stale and instance.is_instance:
        mesh.update(evaluated.data, layouts, hides_faces=False)
    elif mesh.stale:
        try:  # Unlike `data`, this has edit mode's changes and subdivision done on the GPU.
            mesh.update(evaluated.to_mesh(), layouts, hides_faces=obj.mode == "EDIT")
        finally:
            evaluated.to_mesh_clear()
    random = (instance.random_id & 0xFFFFFFFF) / 0xFFFFFFFF if instance.is_instance else None
    matrix = instance.matrix_world.copy()
    survey.placements.append(Placement(maker, matrix, mesh, materials, random, wears))


def _mesh_key(instance: Any, obj: Any) -> tuple[int, int]:
    """The data-block whose changes make the mesh stale, and which of its meshes this is."""
    if obj.type == "MESH" and not obj.modifiers and not obj.data.shape_keys and not obj.parent:
        return obj.data.session_uid, 0  # Linked duplicates share it.
    return obj.session_uid, instance.object.data.as_pointer() if instance.is_instance else 0


def is_empty() -> bool:
    return not any(survey.involved for survey in _surveys.values())


def doubt(materials: set[int]) -> None:
    for survey in _surveys.values():
        survey.doubted |= materials
        survey.stale |= not survey.needs


def note(updates: list[Any]) -> None:
    """After a depsgraph update."""
    reshaped, moved, rearranged = set(), set(), False
    for update in updates:
        block = update.id.original
        rearranged |= isinstance(block, bpy.types.Scene | bpy.types.Collection)
        if isinstance(block, bpy.types.Object) and update.is_updated_geometry:
            reshaped |= {block.session_uid, block.data and block.data.session_uid}
        elif isinstance(block, bpy.types.Object) and (
            update.is_updated_transform or not update.is_updated_shading
        ):
            moved.add(block.session_uid)
    for survey in _surveys.values():
        for ((owner, _), _), mesh in survey.meshes.items():
            mesh.stale |= owner in reshaped
        survey.stale |= rearranged or bool(reshaped) or bool(moved & survey.involved)


def is_complete() -> bool:
    return all(survey.complete for survey in _surveys.values())


def expire() -> None:
    for survey in _surveys.values():
        survey.stale = True


def clear() -> None:
    _surveys.clear()
