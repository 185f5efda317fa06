"""The contact sheet's operators."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ..blender.data import images, owned
from ..blender.preview import sheet
from ..color.pixels import Pixels
from ..errors import ColorwayError
from ..files.images import encode_image, format_for
from ..files.output import Outputs
from . import context as where
from .base import Action, SaveFile, button, only, registered


def _save(pixels: Pixels, path: Path) -> str:
    with Outputs(images.files_in_use()) as outputs:
        outputs.write(path, encode_image(pixels, format_for(path, pixels)))
    return f"Saved {path}"


@registered
class ContactSheet(Action):
    """Show all colorways side by side with their names, in a picture that you can save"""

    bl_idname, bl_label = "colorway.contact_sheet", "Contact Sheet"
    needs = staticmethod(where.need_layers)
    fields = {
        "subject": props.EnumProperty(
            name="Show",
            items=[
                ("model", "Model", "The selected objects, from where you are looking"),
                ("texture", "Texture", "The material's texture"),
            ],
        ),
        "filepath": props.StringProperty(
            description="Also save the sheet as this file", options={"HIDDEN", "SKIP_SAVE"}
        ),
    }

    def run(self, context: Any) -> str | None:
        pixels = self._sheet(context)
        message = _save(pixels, Path(bpy.path.abspath(self.filepath))) if self.filepath else None
        image = sheet.keep(pixels)
        if context.window and not bpy.app.background:
            _show(context, image)
        return message

    def _sheet(self, context: Any) -> Pixels:
        stack, vision = where.need_layers(context), context.window_manager.colorway_preview.vision
        vision = "" if vision == "normal" else vision
        if self.subject == "model" and where.editor(context) != "IMAGE_EDITOR":
            view = getattr(context.space_data, "region_3d", None)
            objects = [*where.chosen_objects(context), context.active_object]
            pixels = sheet.of_model(stack.material, objects, view and view.view_rotation, vision)
            if pixels is not None:
                return pixels
        return sheet.of_textures(stack, vision)


def _show(context: Any, image: Any) -> None:
    """In a window of its own, as renders are: an Image Editor may hold the user's work."""
    windows = context.window_manager.windows
    areas = (area for each in windows for area in each.screen.areas if area.type == "IMAGE_EDITOR")
    if any(area.spaces.active.image == image for area in areas):
        return
    ops: Any = bpy.ops
    ops.wm.window_new()
    area = windows[-1].screen.areas[0]
    area.ui_type = "IMAGE_EDITOR"
    area.spaces.active.image, area.spaces.active.show_region_ui = image, False
    area.spaces.active.use_image_pin = True
    region = next(region for region in area.regions if region.type == "WINDOW")
    with context.temp_override(window=windows[-1], area=area, region=region):
        ops.image.view_all(fit_view=True)


def _need_sheet(context: Any) -> Any:
    image = next(owned.images(sheet.SHEET), None)
    if image is None:
        raise ColorwayError("Make a contact sheet first")
    return image


@registered
class SaveContactSheet(SaveFile):
    """Save the contact sheet as an image file"""

    bl_idname, bl_label = "colorway.save_contact_sheet", "Save Contact Sheet"
    needs = staticmethod(_need_sheet)
    suffixes = (".png", ".jpg", ".jpeg", ".webp")
    fields = only(suffixes)

    def file_stem(self, context: Any) -> str:
        return "colorways"

    def run(self, context: Any) -> str:
        return _save(images.read_pixels(_need_sheet(context)), self.path)


def _draw_header(header: Any, context: Any) -> None:
    if owned.kind(context.space_data.image) == sheet.SHEET:
        header.layout.operator_context = "INVOKE_DEFAULT"
        button(header.layout, "save_contact_sheet", icon="FILE_TICK")


def register() -> None:
    types: Any = bpy.types
    types.IMAGE_MT_editor_menus.append(_draw_header)


def unregister() -> None:
    types: Any = bpy.types
    types.IMAGE_MT_editor_menus.remove(_draw_header)
