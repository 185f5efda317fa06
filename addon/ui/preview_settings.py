"""Typed access to the settings that `preview` adds to the window manager."""

from typing import Protocol, cast

from bpy.types import Context


class PreviewSettings(Protocol):
    show: bool
    use_split: bool
    split: float
    guide: bool
    vision: str
    highlight: int


def preview_settings(context: Context) -> PreviewSettings:
    return cast(PreviewSettings, context.window_manager.path_resolve("colorway_preview"))
