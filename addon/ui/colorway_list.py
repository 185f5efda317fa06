"""The Colorways panel: the list, and which object shows which colorway."""

from bpy.types import Context, UILayout

from ..blender.data.hierarchy import root_of
from ..blender.data.saved import ColorwayEntry, ListData
from ..blender.material.colorways import Colorways
from ..blender.material.stack import materials_of
from ..blender.preview import thumbnails
from . import context as where
from .base import Menu, UIList, button, in_all_editors, registered
from .panels import has, is_editing


@in_all_editors
class ColorwaysPanel:
    bl_label = "Colorways"
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editing(context)

    def draw(self, context: Context) -> None:
        layout = self.layout
        colorways = Colorways.of(where.need_layers(context).material)
        if not colorways or not colorways.entries:
            row = layout.row(align=True)
            button(row, "add_colorway", "Add", "ADD")
            _draw_generate(row)
            _draw_crowd(layout, context)
            return
        row = layout.row()
        row.template_list(
            "COLORWAY_UL_colorways",
            "",
            colorways.data,
            "colorways",
            colorways.data,
            "active",
            rows=6,
        )
        side = row.column(align=True)
        button(side, "add_colorway", "", "ADD")
        button(side, "remove_colorway", "", "REMOVE")
        side.separator()
        side.menu("COLORWAY_MT_colorways", text="", icon="DOWNARROW_HLT")
        side.separator()
        button(side, "move_colorway", "", "TRIA_UP", steps=-1)
        button(side, "move_colorway", "", "TRIA_DOWN", steps=1)
        row = layout.row(align=True)
        _draw_generate(row)
        row.separator()
        button(row, "shuffle")
        _draw_crowd(layout, context)


def _draw_generate(row: UILayout) -> None:
    button(row, "generate")
    button(row, "generate_from_file", "", "FILE_FOLDER")


def _draw_crowd(layout: UILayout, context: Context) -> None:
    if is_crowd(context):
        button(layout, "crowd", icon="COMMUNITY")


def is_crowd(context: Context) -> bool:
    """Whether several selected things have the current material."""
    material, roots = where.current_material(context), set()
    for obj in where.chosen_objects(context) if where.editor(context) != "IMAGE_EDITOR" else ():
        if material in materials_of([obj]):
            roots.add(root_of(obj))
            if len(roots) > 1:
                return True
    return False


@registered
class COLORWAY_UL_colorways(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: ListData,
        entry: ColorwayEntry,
        icon: int,
        active: ListData,
        name: str,
    ) -> None:
        stack = where.current_stack(context)
        row = layout.row(align=True)
        for picture in thumbnails.row_icons(stack, entry.name) if stack else ():
            row.label(icon_value=picture)
        row.prop(entry, "name", text="", emboss=False)


@registered
class COLORWAY_MT_colorways(Menu):
    """More for the list of colorways"""

    bl_label = "Colorways"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        button(self.layout, "add_colorway", "Duplicate", "DUPLICATE", duplicate=True)
        button(self.layout, "load_key_rows")
        button(self.layout, "contact_sheet")


@in_all_editors
class ObjectsPanel:
    bl_label, bl_options, parent = "Per Object", {"DEFAULT_CLOSED"}, ColorwaysPanel
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return where.editor(context) != "IMAGE_EDITOR" and has(where.need_colorways, context)

    def draw(self, context: Context) -> None:
        self.layout.prop(where.need_colorways(context).data, "per_object", text="Show")
        row = self.layout.row(align=True)
        button(row, "assign_colorway")
        button(row, "scatter_colorways")
        button(row, "crowd")
