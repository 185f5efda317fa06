"""Colorway, as a Blender extension and as the Python package `colorway`.

Nothing is imported here until it is needed, so that the command line starts without bpy.
"""

from importlib import import_module
from typing import Any

# What scripts may use, and the module that each name comes from.
_PUBLIC = {
    "ColorwayError": "errors",
    "METHODS": "methods.registry",
    "Source": "stack.recolor",
    "recolor": "stack.recolor",
    "load_recipe": "files.recipes",
    "parse_recipe": "files.recipes",
    "read_image": "files.images",
    "encode_image": "files.images",
    "Animation": "files.animation",
    "read_animation": "files.animation",
    "read_palette": "files.palettes",
    "attach": "blender.edit.recipes",
    "read_recipe": "blender.edit.recipes",
    "bake_file": "commands.bake",
    "export_file": "commands.bake",
    "export_pack": "commands.bake",
    "render_file": "commands.render",
}


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f".addon.{_PUBLIC[name]}", __name__)
    return getattr(module, "ImageSource" if name == "Source" else name)


def register() -> None:
    from .addon import ui

    ui.register()


def unregister() -> None:
    from .addon import ui

    ui.unregister()


def glTF2ExportUserExtension() -> object:
    """Blender's glTF exporter looks for this name here."""
    from .addon.blender.export.gltf_hook import ExportExtension

    return ExportExtension()
