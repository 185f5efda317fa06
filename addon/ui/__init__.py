"""Panels, menus and thin operators."""

from ..blender import handlers, properties


def register() -> None:
    properties.register()
    handlers.register()


def unregister() -> None:
    handlers.unregister()
    properties.unregister()
