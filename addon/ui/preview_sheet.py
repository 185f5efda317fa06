"""The contact sheet's operators."""

from pathlib import Path

import bpy
from bpy import props
from bpy.types import Context, Image, Menu, SpaceImageEditor

from ..blender.data import images, owned
from ..blender.data.screens import open_areas
from ..blender.preview import sheet
from ..color.pixels import Pixels
from ..errors import ColorwayError
from ..files.images import encode_image, format_for
from . import context as where
from .base import Action, SaveFile, button, field, only, registered, write_files
from .preview_settings import simulated_vision

_HEADER = "IMAGE_MT_editor_menus"


def _save(pixels: Pixels, path: Path) -> str:
    write_files({path: encode_image(pixels, format_for(path, pixels))})
    return f"Saved {path}"


@registered
class ContactSheet(Action):
    """Show all colorways side by side with their names, in a picture that you can save"""

    bl_idname, bl_label = "colorway.contact_sheet", "Contact Sheet"
    needs = staticmethod(where.need_layers)
    subject: str = field(
        props.EnumProperty(
            name="Show",
            items=[
                ("model", "Model", "The selected objects, from where you are looking"),
                ("texture", "Texture", "The material's texture"),
            ],
        )
    )
    filepath: str = field(
        props.StringProperty(
            description="Also save the sheet as this file", options={"HIDDEN", "SKIP_SAVE"}
        )
    )

    def run(self, context: Context) -> str | None:
        pixels = self._sheet(context)
        message = _save(pixels, Path(bpy.path.abspath(self.filepath))) if self.filepath else None
        image = sheet.keep(pixels)
        if context.window and not bpy.app.background:
            _show(context, image)
        return message

    def _sheet(self, context: Context) -> Pixels:
        stack, vision = where.need_layers(context), simulated_vision(context)
        if self.subject == "model" and where.editor(context) != "IMAGE_EDITOR":
            view = getattr(context.space_data, "region_3d", None)
            objects = [*where.chosen_objects(context), *filter(None, [context.active_object])]
            pixels = sheet.of_model(stack.material, objects, view and view.view_rotation, vision)
            if pixels is not None:
                return pixels
        return sheet.of_textures(stack, vision)


def _show(context: Context, image: Image) -> None:
    """In a window of its own, as renders are: an Image Editor may hold the user's work."""
    windows = context.window_manager.windows
    spaces = (area.spaces.active for area in open_areas())
    if any(isinstance(space, SpaceImageEditor) and space.image == image for space in spaces):
        return
    bpy.ops.wm.window_new()
    area = windows[-1].screen.areas[0]
    area.ui_type = "IMAGE_EDITOR"
    space = area.spaces.active
    assert isinstance(space, SpaceImageEditor)
    space.image, space.show_region_ui, space.use_image_pin = image, False, True
    region = next(region for region in area.regions if region.type == "WINDOW")
    with context.temp_override(window=windows[-1], area=area, region=region):
        bpy.ops.image.view_all(fit_view=True)


def _need_sheet(context: Context) -> Image:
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

    def file_stem(self, context: Context) -> str:
        return "colorways"

    def run(self, context: Context) -> str:
        return _save(images.read_pixels(_need_sheet(context)), self.path)


def _draw_header(header: Menu, context: Context) -> None:
    space = context.space_data
    if isinstance(space, SpaceImageEditor) and owned.kind(space.image) == sheet.SHEET:
        header.layout.operator_context = "INVOKE_DEFAULT"
        button(header.layout, "save_contact_sheet", icon="FILE_TICK")


def register() -> None:
    getattr(bpy.types, _HEADER).append(_draw_header)


def unregister() -> None:
    getattr(bpy.types, _HEADER).remove(_draw_header)
