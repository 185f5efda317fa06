"""Colorway in File > Export: its own entry, and a warning in the exporters that it cannot serve."""

import bpy
from bpy.types import Context, Menu, Panel, SpaceFileBrowser, UILayout

from ..blender.export import announcing, gltf_hook, usd_hook
from .base import paragraph

_WITHOUT_HOOK = {"EXPORT_SCENE_OT_fbx", "WM_OT_obj_export", "WM_OT_collada_export"}


def _loses_color(exporter: str) -> bool:
    is_gltf = exporter == "EXPORT_SCENE_OT_gltf"
    return not gltf_hook.is_served() if is_gltf else exporter in _WITHOUT_HOOK


def _draw_in_dialog(panel: Panel, context: Context) -> None:
    """Above the files. Below the exporter's options, it would be scrolled out of sight."""
    space = context.space_data
    operator = space.active_operator if isinstance(space, SpaceFileBrowser) else None
    if not operator or not _loses_color(operator.bl_idname):
        return
    if text := announcing.warning(announcing.exported_by(operator, context.scene)):
        _warn(panel.layout, context, text)


def _draw_in_collection(panel: Panel, context: Context) -> None:
    kinds = (type(each.export_properties).__name__ for each in context.collection.exporters)
    if any(map(_loses_color, kinds)) and (
        text := announcing.warning(context.collection.all_objects)
    ):
        _warn(panel.layout, context, text)


def _warn(layout: UILayout, context: Context, text: str) -> None:
    box = layout.box()
    box.alert = True
    paragraph(box, context, f"{text} {announcing.ADVICE}", "ERROR")


def _draw_entry(menu: Menu, _: Context) -> None:
    menu.layout.operator(
        "colorway.export_model", text="Colorway: Export Model (.glb/.usdz/.fbx/.obj)"
    )


# Blender's own menus and panels, and whether ours goes before or after what they draw.
_ADDITIONS = [
    ("TOPBAR_MT_file_export", "append", _draw_entry),
    ("FILEBROWSER_PT_directory_path", "append", _draw_in_dialog),
    ("COLLECTION_PT_exporters", "prepend", _draw_in_collection),
]


def register() -> None:
    for name, how, draw in _ADDITIONS:
        getattr(getattr(bpy.types, name), how)(draw)
    for module in (gltf_hook, usd_hook, announcing):
        module.register()


def unregister() -> None:
    for module in (announcing, usd_hook, gltf_hook):
        module.unregister()
    for name, _, draw in _ADDITIONS:
        getattr(bpy.types, name).remove(draw)
