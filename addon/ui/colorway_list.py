"""The Colorways panel: the list, and which object shows which colorway."""

from bpy.types import Context, UILayout

from ..blender.data.saved import ColorwayEntry, ListData
from ..blender.material.colorways import Colorways
from ..blender.preview import thumbnails
from . import context as where
from .base import Menu, UIList, button, in_all_editors, registered
from .panels import has, is_editing

_ROW_HEIGHT = 1.5  # In the list of colorways, so that its thumbnails can be made out.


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
            button(row, "generate_colorways")
            return
        row = layout.row()
        tall = row.column()
        tall.scale_y = _ROW_HEIGHT
        tall.template_list(
            "COLORWAY_UL_colorways",
            "",
            colorways.data,
            "colorways",
            colorways.data,
            "active",
            rows=4,
        )
        side = row.column(align=True)
        button(side, "add_colorway", "", "ADD")
        button(side, "remove_colorway", "", "REMOVE")
        side.separator()
        side.menu("COLORWAY_MT_colorways", text="", icon="DOWNARROW_HLT")
        side.separator()
        button(side, "move_colorway", "", "TRIA_UP", steps=-1)
        button(side, "move_colorway", "", "TRIA_DOWN", steps=1)
        button(layout, "generate_colorways")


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
        cell = layout.row()
        cell.scale_x = _ROW_HEIGHT
        cell.template_icon(icon_value=thumbnails.colorway_icon(stack, entry.name) if stack else 0)
        layout.prop(entry, "name", text="", emboss=False)


@registered
class COLORWAY_MT_colorways(Menu):
    """More for the list of colorways"""

    bl_label = "Colorways"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        button(self.layout, "add_colorway", "Duplicate", "DUPLICATE", duplicate=True)
        button(self.layout, "colorways_from_file")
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
