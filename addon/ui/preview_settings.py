"""Typed access to the settings that `preview` adds to the window manager."""

from typing import Protocol, cast

from bpy.types import Context

PROPERTY = "colorway_preview"


class PreviewSettings(Protocol):
    show: bool
    use_split: bool
    split: float
    guide: bool
    vision: str
    highlight: int


def preview_settings(context: Context) -> PreviewSettings:
    return cast(PreviewSettings, context.window_manager.path_resolve(PROPERTY))


def simulated_vision(context: Context) -> str:
    """Empty for normal vision."""
    vision = preview_settings(context).vision
    return "" if vision == "normal" else vision
