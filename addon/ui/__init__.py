"""Panels, menus and thin operators."""

import atexit
from importlib import import_module

import bpy

from ..blender.data import properties
from ..blender.live import handlers
from . import base

# Importing one of these lists its classes in `base.classes`.
_MODULES = (
    "stack_operators",
    "swatch_operators",
    "part_operators",
    "part_tool",
    "swatch_fields",
    "palette_operators",
    "ramp_operators",
    "prepare_operators",
    "colorway_operators",
    "generate_operators",
    "library_operators",
    "bake_operators",
    "export_dialog",
    "export_operators",
    "render_operators",
    "file_export",
    "save_image",
    "file_drops",
    "node_menu",
    "gallery",
    "layer_list",
    "help",
    "panels",
    "export_panel",
    "preview",
    "preview_confusions",
    "colorway_list",
    "library_panel",
    "choices_panel",
    "shown_image",
)
# These have more to register. Hatching is drawn over the preview, and so comes after it.
_WITH_HOOKS = (
    "file_export",
    "preview",
    "part_tool",
    "swatch_fields",
    "swatch_list",
    "baked_colorway",
    "library_panel",
    "shown_image",
)
_SETTINGS, _ADD_MENU = "colorway_bake", "NODE_MT_shader_node_add_all"
_commands: list[object] = []


def _run_command(argv: list[str]) -> int:
    from ..cli import main

    return main(argv)


def register() -> None:
    if _commands:
        return
    modules = {name: import_module(f".{name}", __package__) for name in _MODULES}
    properties.register()
    for cls in base.classes:
        bpy.utils.register_class(cls)
    settings = modules["bake_operators"].ColorwayBakeSettings
    setattr(bpy.types.Scene, _SETTINGS, bpy.props.PointerProperty(type=settings))
    getattr(bpy.types, _ADD_MENU).append(modules["node_menu"].draw_entry)
    handlers.register()
    for name in _WITH_HOOKS:
        import_module(f".{name}", __package__).register()
    _commands.append(bpy.utils.register_cli_command("colorway", _run_command))
    atexit.register(unregister)  # As a Python module, Blender 4.5 hangs at exit otherwise.


def unregister() -> None:
    if not _commands:
        return
    atexit.unregister(unregister)
    bpy.utils.unregister_cli_command(_commands.pop())
    for name in reversed(_WITH_HOOKS):
        import_module(f".{name}", __package__).unregister()
    handlers.unregister()
    getattr(bpy.types, _ADD_MENU).remove(import_module(".node_menu", __package__).draw_entry)
    delattr(bpy.types.Scene, _SETTINGS)
    for cls in reversed(base.classes):
        bpy.utils.unregister_class(cls)
    properties.unregister()
