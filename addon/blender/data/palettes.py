"""Blender's own Palette data-blocks."""

import bpy

from ...color.colors import Palette, from_encoded, to_encoded
from ...errors import ColorwayError
from . import working_space

# Blender's own palettes held sRGB values until 5.0, and hold scene-linear colors since.
_PALETTES_ARE_LINEAR = bpy.app.version >= (5, 0)


def read_blender_palette(name: str) -> Palette:
    palette = bpy.data.palettes.get(name)
    if palette is None or not palette.colors:
        raise ColorwayError(f"There is no palette '{name}' with colors in this file")
    colors = [each.color[:] for each in palette.colors]
    return (
        tuple(map(working_space.read_color, colors))
        if _PALETTES_ARE_LINEAR
        else from_encoded(colors)
    )


def new_blender_palette(name: str, colors: Palette) -> str:
    palette = bpy.data.palettes.new(name)
    stored = map(working_space.scene_color, colors) if _PALETTES_ARE_LINEAR else to_encoded(colors)
    for color in stored:
        palette.colors.new().color = color[:3]
    return f"Made palette '{palette.name}'"
