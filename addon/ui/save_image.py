"""Saving the recolored texture as a file."""

from pathlib import Path
from typing import TYPE_CHECKING

from bpy import props
from bpy.types import Context, Event

from ..blender.data import image_forms, images
from ..blender.material.sources import Flat
from ..blender.material.stack import Stack, materials_of
from ..errors import ColorwayError
from . import context as where
from .bake_operators import format_and_size
from .base import SaveFile, Status, counted, field, only, registered
from .replacing import Exporting

if TYPE_CHECKING:
    from ..blender.bake.image_files import ImageRequest

_CYCLES = [
    ("none", "As the Source", "One image, or all frames of an animation"),
    ("sheet", "Sprite Sheet", "The frames of the palette cycle or animation side by side"),
    ("animation", "Palette Cycle", "The palette cycle as a .gif, .png or .webp that plays"),
]


def _need_texture(context: Context) -> Stack:
    stack = where.need_layers(context)
    if isinstance(stack.source, Flat) and not any(layer.pictures for layer in stack.read()):
        raise ColorwayError("The color is flat, so there is no image to save")
    return stack


@registered
class SaveImage(Exporting, SaveFile):
    """Save the recolored image as a new file, in the format and size under Output"""

    bl_idname, bl_label = "colorway.save_image", "Save Image"
    needs = staticmethod(_need_texture)
    suffixes = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".exr", ".gif")
    fields = only(suffixes)
    every_colorway: bool = field(
        props.BoolProperty(name="All Colorways", description="A file for each, with its name added")
    )
    cycle: str = field(props.EnumProperty(name="Frames", items=_CYCLES, options={"SKIP_SAVE"}))
    fps: int = field(
        props.IntProperty(
            name="Frame Rate", description="Of a palette cycle", default=8, min=1, max=50
        )
    )

    def file_stem(self, context: Context) -> str:
        stack = _need_texture(context)
        return f"{images.stem(stack.image) if stack.image else stack.material.name}_recolored"

    def invoke(self, context: Context, event: Event) -> Status:
        status, image = super().invoke(context, event), _need_texture(context).image
        if image and (suffix := image_forms.animation_suffix(image)) in self.suffixes:
            self.filepath = str(Path(self.filepath).with_suffix(suffix))
        return status

    def _request(self, context: Context) -> "ImageRequest":
        from ..blender.bake.image_files import ImageRequest

        material = _need_texture(context).material
        wearer = next(iter(where.objects_in_view(context, [material])), None)
        if (active := where.current_object(context)) and material in materials_of([active]):
            wearer = active
        cycle = None if self.cycle == "none" else self.cycle
        output = *format_and_size(context), cycle, self.fps
        return ImageRequest(material, wearer, self.path, self.every_colorway, *output)

    def paths(self, context: Context) -> list[Path]:
        from ..blender.bake.image_files import image_paths

        return image_paths(self._request(context))

    def run(self, context: Context) -> str:
        from ..blender.bake.image_files import save_images

        return f"Saved {counted(len(save_images(self._request(context))), 'image')}"
