"""Panels, menus and thin operators."""

import atexit
from importlib import import_module
from typing import Any

import bpy

from ..blender.data import properties
from ..blender.export import gltf_hook
from ..blender.live import handlers
from . import base

# Importing one of these lists its classes in `base.classes`.
_MODULES = (
    "stack_operators",
    "swatch_operators",
    "palette_operators",
    "ramp_operators",
    "prepare_operators",
    "colorway_operators",
    "bake_operators",
    "export_operators",
    "save_image",
    "file_drops",
    "node_menu",
    "gallery",
    "panels",
    "preview",
)
_commands: list[Any] = []


def _run_command(argv: list[str]) -> int:
    from ..cli import main

    return main(argv)


def register() -> None:
    if _commands:
        return
    modules = {name: import_module(f".{name}", __package__) for name in _MODULES}
    types: Any = bpy.types
    properties.register()
    for cls in base.classes:
        bpy.utils.register_class(cls)
    settings = modules["bake_operators"].ColorwayBakeSettings
    types.Scene.colorway_bake = bpy.props.PointerProperty(type=settings)
    types.NODE_MT_shader_node_add_all.append(modules["node_menu"].draw_entry)
    handlers.register()
    gltf_hook.register()
    modules["preview"].register()
    _commands.append(bpy.utils.register_cli_command("colorway", _run_command))
    atexit.register(unregister)  # As a Python module, Blender 4.5 hangs at exit otherwise.


def unregister() -> None:
    if not _commands:
        return
    types: Any = bpy.types
    atexit.unregister(unregister)
    bpy.utils.unregister_cli_command(_commands.pop())
    import_module(".preview", __package__).unregister()
    gltf_hook.unregister()
    handlers.unregister()
    types.NODE_MT_shader_node_add_all.remove(import_module(".node_menu", __package__).draw_entry)
    del types.Scene.colorway_bake
    for cls in reversed(base.classes):
        bpy.utils.unregister_class(cls)
    properties.unregister()
