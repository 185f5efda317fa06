"""File > Export > glTF gets baked materials. It would take the source or a palette for the color.

The exporter calls `glTF2_pre_export_callback` and `glTF2_post_export_callback` in the top module of
each add-on that the preferences list.
"""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...errors import ColorwayError
from .. import sync
from ..bake.inputs import Reader
from ..bake.plan import Look, looks_of
from ..bake.rendering import OnMesh
from ..bake.temporary import Temporary
from ..stack import has_layers
from . import dressing, gltf, instances

_TOP = __name__.rsplit(".", 4)[0]
_pending = ExitStack()  # Undoes the export that is running.
_is_listed_by_us = False


def before_export(settings: dict[str, Any]) -> None:
    after_export()
    if gltf.is_exporting() or settings["gltf_materials"] != "EXPORT":
        return
    objects = _exported(settings)
    on_meshes = (k for obj in objects for k in getattr(obj.data, "materials", ()) if k)
    if not any(map(has_layers, [*_worn(objects), *on_meshes, *instances.shown_materials(objects)])):
        return
    sync.sync(_worn(objects))
    with Temporary() as temporary:
        for warning in _dress(temporary, objects, settings):
            settings["log"].warning(f"Colorway: {warning}", popup=True)
        _undo_on_failure(temporary)
        _pending.push(temporary.pop_all())


@persistent  # type: ignore[untyped-decorator]
def after_export(*_: Any) -> None:
    _pending.close()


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


def _dress(temporary: Temporary, objects: Sequence[Any], settings: dict[str, Any]) -> list[str]:
    """Returns warnings: one material that cannot be baked must not stop the user's export."""
    looks, warnings, failed, reader = list[Look](), [], set(), Reader()
    for material, users in _worn(objects).items():
        try:
            looks += looks_of(material, users, False, reader, True) if has_layers(material) else []
        except ColorwayError as error:
            warnings.append(f"'{material.name}' is exported without its layers: {error}")
            failed.add(material)
    try:
        bake = dressing.scratch_bake(looks, temporary.folder())
    except ColorwayError as error:
        return [f"All materials are exported without their layers: {error}"]
    dressing.dress(temporary, objects, bake, dressing.worn_in(looks, None))
    _follow_in_variants(temporary, objects)
    on_mesh = any(isinstance(k.rendering, OnMesh) for look in looks for k in look.part.inputs)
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


def _undo_on_failure(temporary: Temporary) -> None:
    """The exporter skips the second callback if its work raises, so that step is wrapped once.

    Should a later exporter lack that step, saving or the next export still undoes everything.
    """
    module = sys.modules.get("io_scene_gltf2.blender.exp.export")
    work: Callable[[Any], Any] | None = getattr(module, "__export", None)
    if work is None:
        return

    def guarded(settings: Any) -> Any:
        try:
            return work(settings)
        except BaseException:
            after_export()
            raise

    temporary.set(module, "__export", guarded)


@persistent  # type: ignore[untyped-decorator]
def _list_as_add_on(*_: Any) -> None:
    """For the Python package. Not in a window, which would save the entry and then miss it."""
    global _is_listed_by_us
    preferences: Any = bpy.context.preferences
    if bpy.app.background and _TOP not in preferences.addons:
        preferences.addons.new().module = _TOP
        _is_listed_by_us = True


def _hooks() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    undoing = (handlers.save_pre, handlers.load_pre, handlers.undo_pre)
    # Loading the factory settings empties the list of add-ons.
    return [*((each, after_export) for each in undoing), (handlers.load_post, _list_as_add_on)]


def register() -> None:
    for hooks, function in _hooks():
        hooks.append(function)
    _list_as_add_on()


def unregister() -> None:
    global _is_listed_by_us
    after_export()
    for hooks, function in _hooks():
        hooks.remove(function)
    preferences: Any = bpy.context.preferences
    if _is_listed_by_us and _TOP in preferences.addons:
        preferences.addons.remove(preferences.addons[_TOP])
    _is_listed_by_us = False
