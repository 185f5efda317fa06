"""An operator's field that names an image. Operators cannot hold data-blocks."""

import bpy
from bpy import props
from bpy.types import Context

from ..blender.data import images
from ..color.pixels import Pixels
from ..errors import ColorwayError


def image_field(name: str, tip: str) -> object:
    def names(self: object, context: Context, text: str) -> list[str]:
        return [image.name for image in bpy.data.images if not image.name.startswith(".")]

    return props.StringProperty(name=name, description=tip, search=names, options={"SKIP_SAVE"})


def named_pixels(name: str) -> Pixels | None:
    """None while the field is empty."""
    if name and name not in bpy.data.images:
        raise ColorwayError(f"There is no image called '{name}'")
    return images.read_pixels(bpy.data.images[name]) if name else None
