"""Saving the recolored texture as a file."""

from pathlib import Path
from typing import Any

from bpy import props

from ..blender.bake import samples
from ..blender.data import images
from ..blender.material.colorways import stacks_of
from ..errors import ColorwayError
from ..files.file_names import distinct_names
from ..files.output import Outputs
from ..files.recolored import encode_recolored
from . import context as where
from .base import SaveFile, counted, only, registered
from .replacing import Exporting


def _need_image(context: Any) -> Any:
    stack = where.need_layers(context)
    if stack.image is None:
        raise ColorwayError("The color must come from an image; use Bake instead")
    return stack


@registered
class SaveImage(Exporting, SaveFile):
    """Save the recolored image as a new file"""

    bl_idname, bl_label = "colorway.save_image", "Save Image"
    needs = staticmethod(_need_image)
    suffixes = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".exr", ".gif")
    fields = {
        **only(suffixes),
        "every_colorway": props.BoolProperty(
            name="All Colorways", description="A file for each, with its name added"
        ),
        "cycle": props.EnumProperty(
            name="Cycle",
            items=[
                ("none", "Still", "One image"),
                ("sheet", "Sprite Sheet", "The frames of the palette cycle side by side"),
                ("animation", "Animation", "The palette cycle as a .gif, .png or .webp that plays"),
            ],
            options={"SKIP_SAVE"},
        ),
        "fps": props.IntProperty(name="Frame Rate", default=8, min=1, max=50),
    }

    def file_stem(self, context: Any) -> str:
        return f"{images.stem(_need_image(context).image)}_recolored"

    def _stacks(self, context: Any) -> dict[Path, Any]:
        stack = _need_image(context)
        if not self.every_colorway:
            return {self.path: stack.read()}
        stacks = stacks_of(stack.material, stack.layers)
        names = distinct_names([f"{self.path.stem}_{name}" for name in stacks])
        return dict(zip(map(self.path.with_stem, names), stacks.values(), strict=True))

    def paths(self, context: Any) -> list[Path]:
        return list(self._stacks(context))

    def run(self, context: Any) -> str:
        source, stacks = samples.whole_source(_need_image(context)), self._stacks(context)
        cycle = None if self.cycle == "none" else self.cycle
        with Outputs(images.files_in_use()) as outputs:
            for path, layers in stacks.items():
                outputs.write(
                    path, encode_recolored(source, layers, path, cycle=cycle, fps=self.fps)
                )
        return f"Saved {counted(len(stacks), 'image')}"
