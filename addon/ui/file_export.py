"""Colorway in File > Export: its own entry, and a warning in the exporters that it cannot serve."""

from collections.abc import Iterable

import bpy
from bpy.types import Context, Menu, Object, Operator, Panel, SpaceFileBrowser, UILayout

from ..blender.export import announcing, gltf_hook, usd_hook
from .base import paragraph, registered

_WITHOUT_HOOK = {"EXPORT_SCENE_OT_fbx", "WM_OT_obj_export", "WM_OT_collada_export"}


def _loses_color(exporter: str) -> bool:
    is_gltf = exporter == "EXPORT_SCENE_OT_gltf"
    return not gltf_hook.is_served() if is_gltf else exporter in _WITHOUT_HOOK


def _warn(layout: UILayout, context: Context, objects: Iterable[Object]) -> None:
    if text := announcing.warning(objects):
        box = layout.box()
        paragraph(box, context, text, "ERROR")
        paragraph(box, context, announcing.ADVICE, "BLANK1")


def _exporter(context: Context) -> Operator | None:
    space = context.space_data
    operator = space.active_operator if isinstance(space, SpaceFileBrowser) else None
    return operator if operator and _loses_color(operator.bl_idname) else None


@registered
class COLORWAY_PT_export_warning(Panel):
    bl_space_type, bl_region_type, bl_label = "FILE_BROWSER", "TOOL_PROPS", "Colorway"
    bl_options = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        return bool(context and _exporter(context))

    def draw(self, context: Context | None) -> None:
        if context and (operator := _exporter(context)):
            _warn(self.layout, context, announcing.exported_by(operator, context.scene))


def _draw_in_collection(panel: Panel, context: Context) -> None:
    kinds = (each.export_properties for each in context.collection.exporters)
    if any(each and _loses_color(type(each).__name__) for each in kinds):
        _warn(panel.layout, context, context.collection.all_objects)


def _draw_entry(menu: Menu, _: Context) -> None:
    menu.layout.operator("colorway.export_model", text="Colorway: Export Model (.glb/.fbx/.obj)")


_ADDITIONS = {"TOPBAR_MT_file_export": _draw_entry, "COLLECTION_PT_exporters": _draw_in_collection}


def register() -> None:
    for name, draw in _ADDITIONS.items():
        getattr(bpy.types, name).append(draw)
    for module in (gltf_hook, usd_hook, announcing):
        module.register()


def unregister() -> None:
    for module in (announcing, usd_hook, gltf_hook):
        module.unregister()
    for name, draw in _ADDITIONS.items():
        getattr(bpy.types, name).remove(draw)
