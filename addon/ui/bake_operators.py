"""Baking, with progress and a way out."""

import os
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, cast

import bpy
from bpy import props
from bpy.types import Context, Event, Object

from ..blender.data.slots import back_to_live
from ..blender.material.stack import has_layers, materials_of
from ..choices import DEFAULT_PATTERN
from ..errors import ColorwayError
from ..files.images import FORMATS
from . import context as where
from .base import Action, PropertyGroup, Status, counted, field, hidden, registered
from .in_steps import InSteps
from .replacing import Replacing, ask_to_replace, check_not_in_the_way

if TYPE_CHECKING:  # Baking is imported when it is first used, so that the add-on enables quickly.
    from ..blender.bake.run import Bake

FORMAT_ITEMS = [
    ("auto", "PNG or EXR", "Lossless, and as deep as the source", 0),
    *((id, f.label, "", zlib.crc32(id.encode()) & 0xFFFF) for id, f in FORMATS.items()),
]


@registered
class ColorwayBakeSettings(PropertyGroup):
    to: str
    folder: str
    pattern: str
    format: str
    size: int
    fields = {
        "to": props.EnumProperty(
            name="Keep In",
            items=[
                ("pack", "This File", "Pack the images into the .blend", 0),
                ("folder", "Folder", "Save them as files", 1),
            ],
        ),
        "folder": props.StringProperty(
            name="Folder",
            description="Where the images are saved",
            default="//colorways",
            subtype="DIR_PATH",
            options={"PATH_SUPPORTS_BLEND_RELATIVE"},
        ),
        "pattern": props.StringProperty(
            name="Names",
            description="Takes {image}, {material} and {colorway}",
            default=DEFAULT_PATTERN,
        ),
        "format": props.EnumProperty(
            name="Format", description="The images' file format", items=FORMAT_ITEMS
        ),
        "size": props.IntProperty(
            name="Size",
            description="Of the longer side. 0 keeps the source's",
            min=0,
            max=16384,
            subtype="PIXEL",
        ),
    }


def output_settings(context: Context) -> ColorwayBakeSettings:
    return cast(ColorwayBakeSettings, context.scene.path_resolve("colorway_bake"))


def _planned(context: Context, objects: list[Object], every_colorway: bool) -> "Bake":
    from ..blender.bake.plan import plan
    from ..blender.bake.run import Bake, BakeSettings

    chosen, folder = output_settings(context), None
    if chosen.to == "folder":
        if not chosen.folder or (chosen.folder.startswith("//") and not bpy.data.is_saved):
            raise ColorwayError("Choose a folder under Output, or save the .blend first")
        # Like Blender, this takes ".." away without following links.
        folder = Path(os.path.normpath(bpy.path.abspath(chosen.folder)))
    settings = BakeSettings(folder, chosen.pattern, *format_and_size(context))
    return Bake(plan(objects, every_colorway), settings)


def format_and_size(context: Context) -> tuple[str | None, int | None]:
    chosen = output_settings(context)
    return None if chosen.format == "auto" else chosen.format, chosen.size or None


def need_recolored(context: Context) -> list[Object]:
    objects = where.need_objects(context)
    if not any(has_layers(material) for obj in objects for material in materials_of([obj])):
        raise ColorwayError("Press Find Colors or add a layer first")
    return objects


class Baking(InSteps, Replacing):
    bl_options = {"UNDO"}
    doing = "Baking"
    needs = staticmethod(need_recolored)

    def planned(self, context: Context) -> "Bake":
        """Also raises what `finish` would raise once the files are written."""
        raise NotImplementedError

    def finish(self, bake: "Bake") -> str:
        raise NotImplementedError

    def _start(self, context: Context) -> None:
        self._bake = self.planned(context)
        self._in_the_way = [] if self.replace else self._bake.foreign_files()

    def run(self, context: Context) -> str:
        self._start(context)
        check_not_in_the_way(self._in_the_way)
        return self.finish(self._bake.run())

    def invoke(self, context: Context, event: Event) -> Status:
        if self.attempt(context, lambda: self._start(context)) != {"FINISHED"}:
            return {"CANCELLED"}
        if self._in_the_way:
            return ask_to_replace(self, context, self._in_the_way, "INVOKE_DEFAULT")
        return self.begin(context, self._bake.steps(), lambda: self.finish(self._bake))


@registered
class BakeShown(Baking):
    """Make the active colorway's textures, and put them on the model in plain materials"""

    bl_idname, bl_label = "colorway.bake", "Bake"

    def planned(self, context: Context) -> "Bake":
        from ..blender.bake.materials import check_wearable
        from ..blender.export.varied_instances import without_varied

        objects, self._left_live = without_varied(need_recolored(context))
        bake = _planned(context, objects, every_colorway=False)
        check_wearable(bake)
        return bake

    def finish(self, bake: "Bake") -> str:
        from ..blender.bake.materials import put_on_model
        from ..blender.bake.source_forms import frame_notes

        done = f"Baked {counted(len(put_on_model(bake)), 'material')}"
        kept = (f"The earlier '{material.name}' is kept in this file" for material in bake.kept)
        return ". ".join(
            [done, *kept, *bake.renamed, *frame_notes(bake.variants), *self._left_live]
        )


@registered
class BakeAll(Baking):
    """Make the textures of every colorway, where Output says. The model stays as it is"""

    bl_idname, bl_label = "colorway.bake_all", "Bake All"

    def planned(self, context: Context) -> "Bake":
        return _planned(context, need_recolored(context), every_colorway=True)

    def finish(self, bake: "Bake") -> str:
        from ..blender.bake.materials import keep_all

        made, folder = counted(len(bake.textures), "image"), bake.settings.folder
        keep_all(bake)
        done = f"Saved {made} in {folder}" if folder else f"Packed {made} into this file"
        return ". ".join([done, *bake.renamed, *bake.notes])


@registered
class BackToLive(Action):
    """Put the live stack back on the selected objects, to edit it"""

    bl_idname, bl_label = "colorway.back_to_live", "Back to Live Stack"
    colorway: str = field(hidden(props.StringProperty))  # The one to show then, if not the active.

    @staticmethod
    def needs(context: Context) -> list[Object]:
        objects = [*where.chosen_objects(context), *filter(None, [context.active_object])]
        if not any(map(where.is_baked, objects)):
            raise ColorwayError("Select a baked model first")
        return objects

    def run(self, context: Context) -> None:
        from ..blender.bake.uv_layout import remove_unread_maps

        objects = self.needs(context)
        if self.colorway:
            colorways = where.need_colorways(context)
            if self.colorway not in colorways.names:
                raise ColorwayError(f"There is no colorway '{self.colorway}'")
            colorways.switch(colorways.names.index(self.colorway))
        back_to_live(objects)
        remove_unread_maps(objects)
