"""The editors that are open."""

import bpy
from bpy.types import Area


def open_areas() -> list[Area]:
    """In all windows."""
    return [area for window in bpy.context.window_manager.windows for area in window.screen.areas]
