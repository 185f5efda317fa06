"""Puts bakes on what one of Blender's own exporters is about to write."""

from collections.abc import Sequence

import bpy
from bpy.types import Material, Object

from ...errors import ColorwayError
from ..bake.rendering import OnMesh
from ..data.saved import live_of
from ..data.temporary import Temporary
from ..live import sync
from ..material.stack import has_layers
from . import instances, own_variants, swapping
from .appearance import Appearance, ExportMaterial, is_recolored, needs_bake, wearers
from .gltf_file import Json


def is_hard_to_export(material: Material) -> bool:
    """Materials that Colorway never touched are left to Blender, whatever it makes of them."""
    return is_recolored(material) and needs_bake(material)


def put_on_bakes(
    temporary: Temporary, objects: Sequence[Object], with_modifiers: bool
) -> tuple[Appearance, dict[ExportMaterial, Material]]:
    """What cannot be baked is told in the notes of the appearance."""
    sync.sync([*wearers(objects), *own_variants.all_materials(objects)])
    appearance = Appearance(objects, is_hard_to_export, for_blender=True)
    try:
        bake = swapping.scratch_bake(temporary, appearance)
    except ColorwayError as error:
        appearance.notes.append(f"All materials are exported without their layers: {error}")
        return appearance, {}
    made = swapping.put_on(temporary, appearance, bake)
    appearance.notes += _instance_warnings(objects, with_modifiers)
    return appearance, made


def bake_for_gltf(temporary: Temporary, settings: Json) -> bool:
    """Returns whether there was anything to do."""
    if settings["gltf_materials"] != "EXPORT":
        return False
    objects = _exported(settings)
    on_meshes = (k for obj in objects for k in getattr(obj.data, "materials", ()) if k)
    in_variants = own_variants.all_materials(objects)
    used = {*wearers(objects), *on_meshes, *in_variants, *instances.shown_materials(objects)}
    if not any(map(is_recolored, used)):
        return False
    if (active := bpy.context.active_object) and active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")  # As the exporter is about to.
    appearance, made = put_on_bakes(temporary, objects, settings["gltf_apply"])
    inputs = (k for each in made for variant in each.variants for k in variant.target.inputs)
    on_mesh = any(isinstance(each.rendering, OnMesh) for each in inputs)
    if on_mesh and settings["gltf_vertex_color"] in ("ACTIVE", "NAME"):
        settings["gltf_vertex_color"] = "MATERIAL"  # They are in the texture now.
    for note in appearance.notes:
        settings["log"].warning(f"Colorway: {note}", popup=True)
    return True


def _exported(settings: Json) -> list[Object]:
    """These may be a few too many, which costs only time."""
    context = bpy.context
    if name := settings["gltf_collection"]:
        objects = list(bpy.data.collections[name].all_objects)
    else:
        scenes = [context.scene] if settings["gltf_active_scene"] else list(bpy.data.scenes)
        objects = list(dict.fromkeys(obj for scene in scenes for obj in scene.objects))
    if settings["gltf_selected"]:
        objects = [
            obj for obj in objects if obj.select_get() or obj.name not in context.scene.objects
        ]
    return objects + instances.instanced(objects)


def _instance_warnings(objects: Sequence[Object], with_modifiers: bool) -> list[str]:
    instancers = [k for k in objects if k.instance_type != "NONE" or with_modifiers]
    shown = map(live_of, instances.shown_materials(instancers, True))
    differing = filter(instances.differs_by_object, dict.fromkeys(shown))
    live = filter(has_layers, instances.shown_materials(objects) if with_modifiers else ())
    advice = "use Colorway's Export Model"
    return [f"All instances get the same colorway of '{k.name}'; {advice}" for k in differing] + [
        f"'{material.name}' is set by geometry nodes and is exported without its layers; {advice}"
        for material in live
        if material not in wearers(objects)
    ]
