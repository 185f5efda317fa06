"""Puts bakes on what Blender's own glTF exporter is about to write."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...errors import ColorwayError
from ..bake.inputs import InputReader
from ..bake.plan import Variant, variants_of
from ..bake.rendering import OnMesh
from ..data.temporary import Temporary
from ..live import sync
from ..material.stack import has_layers
from . import gltf, instances, swapping


def bake_for_export(temporary: Temporary, settings: dict[str, Any]) -> bool:
    """Returns whether there was anything to do."""
    if gltf.is_exporting() or settings["gltf_materials"] != "EXPORT":
        return False
    objects = _exported(settings)
    on_meshes = (k for obj in objects for k in getattr(obj.data, "materials", ()) if k)
    if not any(map(has_layers, [*_worn(objects), *on_meshes, *instances.shown_materials(objects)])):
        return False
    sync.sync(_worn(objects))
    for warning in _put_on(temporary, objects, settings):
        settings["log"].warning(f"Colorway: {warning}", popup=True)
    return True


def _exported(settings: dict[str, Any]) -> list[Any]:
    """These may be a few too many, which costs only time."""
    context: Any = bpy.context
    if name := settings["gltf_collection"]:
        objects = list(bpy.data.collections[name].all_objects)
    else:
        scenes = [context.scene] if settings["gltf_active_scene"] else bpy.data.scenes
        objects = list(dict.fromkeys(obj for scene in scenes for obj in scene.objects))
    if settings["gltf_selected"]:
        objects = [
            obj for obj in objects if obj.select_get() or obj.name not in context.scene.objects
        ]
    return objects + instances.instanced(objects)


def _worn(objects: Sequence[Any]) -> dict[Any, list[Any]]:
    """Each material and its wearers. One that is baked already goes out as it is."""
    users: dict[Any, list[Any]] = {}
    for obj in objects:
        for material in dict.fromkeys(k.material for k in obj.material_slots if k.material):
            users.setdefault(material, []).append(obj)
    return users


def _put_on(temporary: Temporary, objects: Sequence[Any], settings: dict[str, Any]) -> list[str]:
    """Returns warnings: one material that cannot be baked must not stop the user's export."""
    variants, warnings, failed, reader = list[Variant](), [], set(), InputReader()
    for material, users in _worn(objects).items():
        try:
            variants += (
                variants_of(material, users, False, reader, True) if has_layers(material) else []
            )
        except ColorwayError as error:
            warnings.append(f"'{material.name}' is exported without its layers: {error}")
            failed.add(material)
    try:
        bake = swapping.scratch_bake(variants, temporary.folder())
    except ColorwayError as error:
        return [f"All materials are exported without their layers: {error}"]
    swapping.put_on(temporary, objects, bake, swapping.worn_in(variants, None))
    _follow_in_variants(temporary, objects)
    on_mesh = any(
        isinstance(k.rendering, OnMesh) for variant in variants for k in variant.target.inputs
    )
    if on_mesh and settings["gltf_vertex_color"] in ("ACTIVE", "NAME"):
        settings["gltf_vertex_color"] = "MATERIAL"  # They are in the texture now.
    return warnings + _instance_warnings(objects, failed, settings["gltf_apply"])


def _follow_in_variants(temporary: Temporary, objects: Sequence[Any]) -> None:
    """The exporter puts each slot's default variant back, which would be the live material."""
    for obj in objects:
        worn = (slot.material for slot in obj.material_slots if slot.material)
        baked = {material.colorway.live: material for material in worn if material.colorway.live}
        for entry, pointer in gltf.own_variants([obj]):
            if material := baked.get(getattr(entry, pointer)):
                temporary.set(entry, pointer, material)


def _instance_warnings(objects: Sequence[Any], failed: set[Any], applied: bool) -> list[str]:
    instancers = [k for k in objects if k.instance_type != "NONE" or applied]
    shown = (k.colorway.live or k for k in instances.shown_materials(instancers, True))
    differing = filter(instances.differs_by_object, dict.fromkeys(shown))
    live = filter(has_layers, instances.shown_materials(objects) if applied else ())
    advice = "use Colorway's Export Model"
    return [f"All instances get the same colorway of '{k.name}'; {advice}" for k in differing] + [
        f"'{material.name}' is set by geometry nodes and is exported without its layers; {advice}"
        for material in live
        if material not in failed
    ]
