"""The color library's panel, and the properties that hold the library."""

from typing import cast

from bpy import props
from bpy.types import Context, NodeTree, UILayout

from ..blender.data.changes import is_quiet
from ..blender.edit import library
from ..blender.edit.library import LibraryData, LibraryEntry
from . import context as where
from .base import Menu, PropertyGroup, UIList, button, in_all_editors, registered
from .panels import is_editing

_COLOR_WIDTH = 0.22  # Of a row.


def _edited(entry: PropertyGroup, context: Context) -> None:
    if not is_quiet():
        library.follow(cast(LibraryEntry, entry))


@registered
class ColorwayLibraryEntry(PropertyGroup):
    """Every name here is part of the saved format."""

    fields = {
        "name": props.StringProperty(
            name="Name", description="The color's name, which its swatches show", update=_edited
        ),
        # As sRGB values, so that it means the same in every working space.
        "color": props.FloatVectorProperty(
            name="Color",
            description="Changing it changes every swatch that has it, in every colorway",
            subtype="COLOR_GAMMA",
            min=0,
            max=1,
            options=set(),
            update=_edited,
        ),
        "used_as": props.StringProperty(),
    }


@registered
class ColorwayLibrary(PropertyGroup):
    fields = {
        "entries": props.CollectionProperty(type=ColorwayLibraryEntry),
        "active": props.IntProperty(name="Color", description="A color of the library", min=0),
    }


@registered
class COLORWAY_UL_library(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: LibraryData,
        entry: LibraryEntry,
        icon: int,
        active: LibraryData,
        name: str,
    ) -> None:
        row = layout.split(factor=_COLOR_WIDTH)
        row.prop(entry, "color", text="")
        row.prop(entry, "name", text="", emboss=False)


@registered
class COLORWAY_MT_library(Menu):
    """More for the library"""

    bl_label = "Library"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        button(self.layout, "paste_library", icon="PASTEDOWN")
        button(self.layout, "library_from_blender")
        self.layout.separator()
        button(self.layout, "snap_to_library", "Snap Changed Swatches", "SNAP_ON")
        self.layout.separator()
        button(self.layout, "clear_library", icon="X")


@in_all_editors
class LibraryPanel:
    bl_label, bl_options, bl_order = "Library", {"DEFAULT_CLOSED"}, 3
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editing(context) and where.has(where.need_layers, context)

    def draw(self, context: Context) -> None:
        if not (data := library.data()) or not data.entries:
            row = self.layout.row(align=True)
            button(row, "load_library", "Load Palette", "FILE_FOLDER")
            button(row, "paste_library", "", "PASTEDOWN")
            button(row, "add_library_color", "", "ADD")
            row.menu("COLORWAY_MT_library", text="", icon="DOWNARROW_HLT")
            return
        row = self.layout.row()
        row.template_list("COLORWAY_UL_library", "", data, "entries", data, "active", rows=5)
        side = row.column(align=True)
        button(side, "load_library", "", "FILE_FOLDER")
        side.separator()
        button(side, "add_library_color", "", "ADD")
        button(side, "remove_library_color", "", "REMOVE")
        side.separator()
        side.menu("COLORWAY_MT_library", text="", icon="DOWNARROW_HLT")
        row = self.layout.row()
        row.operator_context = "EXEC_DEFAULT"
        button(row, "pick_from_library", "Give to Selected Swatch")


def register() -> None:
    setattr(NodeTree, library.PROPERTY, props.PointerProperty(type=ColorwayLibrary))


def unregister() -> None:
    delattr(NodeTree, library.PROPERTY)
