"""The glTF variants that a model came with, which Blender's glTF add-on keeps on its meshes."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import AddonPreferences, Material, Mesh, Object

from ..data.temporary import Temporary

_OPTION = "KHR_materials_variants_ui"  # "Material Variants", in that add-on's preferences.
_NAMES = "gltf2_KHR_materials_variants_variants"
_ENTRIES, _DEFAULTS = "gltf2_variant_mesh_data", "gltf2_variant_default_materials"


def _preferences() -> AddonPreferences | None:
    add_on = bpy.context.preferences.addons.get("io_scene_gltf2")
    return add_on.preferences if add_on else None


def entries(obj: Object, name: str = _ENTRIES) -> Sequence[Any]:
    """Each gives a slot a `material` in some `variants`. Their type is that add-on's."""
    # Once the option has been turned off, reading these crashes Blender.
    return getattr(obj.data, name, ()) if getattr(_preferences(), _OPTION, False) else ()


def materials(obj: Object) -> list[Material]:
    return list(dict.fromkeys(entry.material for entry in entries(obj) if entry.material))


def all_materials(objects: Sequence[Object]) -> list[Material]:
    return [material for obj in objects for material in materials(obj)]


def copy(obj: Object, mesh: Mesh) -> None:
    """To the mesh that the object's modifiers have made, which has lost them."""
    for entry in entries(obj):
        new = getattr(mesh, _ENTRIES).add()
        new.material_slot_index, new.material = entry.material_slot_index, entry.material
        for each in entry.variants:
            new.variants.add().variant.variant_idx = each.variant.variant_idx


def make_readable(temporary: Temporary) -> None:
    """A .blend's variants exist for the exporter only while the option is on."""
    scene, preferences = bpy.data.scenes[0], bpy.context.preferences
    # Blender 5 keeps the properties of add-ons apart from custom ones.
    stored = getattr(scene, "bl_system_properties_get", lambda: scene)() or ()
    if _NAMES not in stored or getattr(_preferences(), _OPTION, True):
        return
    temporary.callback(setattr, preferences, "is_dirty", preferences.is_dirty)
    for owner in (bpy.types.Scene, bpy.types.Mesh):
        temporary.callback(_remove_properties, owner)
    temporary.set(_preferences(), _OPTION, True)


def _remove_properties(owner: type) -> None:
    """Those that turning the option on has added. Turning it off leaves them, without a type."""
    for name in (_NAMES, _ENTRIES, _DEFAULTS, "gltf2_variant_pointer", "gltf2_active_variant"):
        if name in vars(owner):
            delattr(owner, name)


def keep_what_is_worn(temporary: Temporary, objects: Sequence[Object]) -> None:
    """The exporter would put each slot's default variant on the model, and leave it there."""
    for entry in (each for obj in objects for each in entries(obj, _DEFAULTS)):
        temporary.set(entry, "material_slot_index", -1)
