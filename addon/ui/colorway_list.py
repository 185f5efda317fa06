"""The Colorways panel: the list, and which object shows which colorway."""

from bpy.types import Context, UILayout

from ..blender.data.hierarchy import root_of
from ..blender.data.saved import ColorwayEntry, ListData
from ..blender.material.colorways import Colorways
from ..blender.material.stack import Stack, materials_of
from ..blender.preview import thumbnails
from . import baked_colorway
from . import context as where
from .base import Menu, UIList, button, in_all_editors, registered
from .panels import is_editing


class _Rows:
    stack: Stack | None = None  # While Blender draws the list's rows.


@in_all_editors
class ColorwaysPanel:
    bl_label, bl_order = "Colorways", 1
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        need = where.need_colorways if where.shown_bake(context) else where.need_layers
        return where.in_shader_tree(context) and where.has(need, context)

    def draw(self, context: Context) -> None:
        layout = self.layout
        stack = where.need_layers(context)
        colorways = Colorways.of(stack.material)
        if not colorways or not colorways.entries:
            column = layout.column(align=True)
            button(column, "add_colorway", icon="ADD")
            _draw_generate(column, context, can_shuffle=False)
        elif where.shown_bake(context):
            _draw_list(layout, stack, colorways, context.window_manager, baked_colorway.ROW)
            layout.label(text="Choose another to edit it")
        else:
            row = layout.row()
            _draw_list(row, stack, colorways, colorways.data, "active")
            side = row.column(align=True)
            button(side, "add_colorway", "", "ADD")
            button(side, "remove_colorway", "", "REMOVE")
            side.menu("COLORWAY_MT_colorways", text="", icon="DOWNARROW_HLT")
            side.separator()
            button(side, "move_colorway", "", "TRIA_UP", steps=-1)
            button(side, "move_colorway", "", "TRIA_DOWN", steps=1)
            _draw_generate(layout, context, can_shuffle=True)


def _draw_list(
    layout: UILayout, stack: Stack, colorways: Colorways, holder: object, active: str
) -> None:
    lists = colorways.data, "colorways", holder, active
    _Rows.stack = stack
    try:
        layout.template_list("COLORWAY_UL_colorways", "", *lists, rows=5, maxrows=5)
    finally:
        _Rows.stack = None  # An undo would free its nodes.


def _draw_generate(layout: UILayout, context: Context, can_shuffle: bool) -> None:
    row = layout.row(align=True)
    button(row, "generate")
    button(row, "generate_from_file", "", "FILE_FOLDER")
    if can_shuffle:
        button(row, "shuffle")
    if is_crowd(context):
        button(row, "crowd")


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
        row, stack = layout.row(align=True), _Rows.stack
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
    bl_label, bl_options, bl_order = "Per Object", {"DEFAULT_CLOSED"}, 3
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        on_model = where.editor(context) != "IMAGE_EDITOR" and is_editing(context)
        return on_model and where.has(where.need_colorways, context)

    def draw(self, context: Context) -> None:
        self.layout.prop(where.need_colorways(context).data, "per_object", text="Show")
        row = self.layout.row(align=True)
        button(row, "assign_colorway")
        button(row, "scatter_colorways")
        button(row, "crowd")
