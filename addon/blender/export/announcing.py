"""Tells scripts that Blender's FBX and OBJ exporters, which have no hook, lose a stack's color."""

import inspect
import sys
from collections.abc import Iterable

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Object, Operator, Scene

from ..data.changes import is_quiet
from ..data.hooks import Hooks
from ..material.stack import has_layers

ADVICE = "Use Colorway's Export Model, or press Bake first."
_told_in_advance = False


def warning(objects: Iterable[Object]) -> str:
    """Empty if none of the objects would lose its color."""
    worn = (slot.material for obj in objects for slot in obj.material_slots if slot.material)
    live = [material.name for material in dict.fromkeys(worn) if has_layers(material)]
    if not live:
        return ""
    more = f" and {len(live) - 1} more" if len(live) > 1 else ""
    return f"This exporter cannot see Colorway's layers, so '{live[0]}'{more} will lose its color."


def _during_fbx_export(scene: Scene, _: object = None) -> None:
    """The FBX exporter is a Python operator, and sets the frame unless its animation is off."""
    frame = None if is_quiet() else inspect.currentframe()
    while frame and not (
        frame.f_code.co_name == "execute" and "io_scene_fbx" in frame.f_globals.get("__name__", "")
    ):
        frame = frame.f_back
    operator = frame and frame.f_locals.get("self")
    if not isinstance(operator, Operator) or operator.bl_idname != "EXPORT_SCENE_OT_fbx":
        return
    if not vars(operator).get("colorway_told"):
        vars(operator)["colorway_told"] = True
        if text := warning(exported_by(operator, scene)):
            operator.report({"WARNING"}, f"{text} {ADVICE}")


def exported_by(operator: Operator, scene: Scene) -> list[Object]:
    """Perhaps a few too many."""
    options = operator.properties
    if collection := bpy.data.collections.get(getattr(options, "collection", "")):
        return list(collection.all_objects)
    names = ("use_selection", "export_selected_objects", "selected")
    only_selected = any(getattr(options, name, False) for name in names)
    return [obj for obj in scene.objects if not only_selected or obj.select_get()]


def _in_advance(*_: object) -> None:
    """Nothing tells of an OBJ export, so this is said once, when a live stack first shows."""
    global _told_in_advance
    if not _told_in_advance and not is_quiet() and warning(bpy.context.scene.objects):
        _told_in_advance = True
        text = "Blender's own FBX and OBJ exporters write a material with layers without its color."
        print(f"Colorway: {text} {ADVICE}", file=sys.stderr)


def _after_update(_: Scene, graph: Depsgraph) -> None:
    if graph.mode == "VIEWPORT" and graph.id_type_updated("MATERIAL"):
        _in_advance()


_HOOKS = Hooks(
    (_during_fbx_export, handlers.frame_change_post),
    (_after_update, handlers.depsgraph_update_post),
    (_in_advance, handlers.load_post),
)


def register() -> None:
    _HOOKS.add()


def unregister() -> None:
    _HOOKS.remove()
