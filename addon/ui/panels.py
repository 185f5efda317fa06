"""The side panel, the same in the 3D Viewport, the Shader Editor and the Image Editor."""

from collections.abc import Callable

from bpy.types import (
    Context,
    SpaceNodeEditor,
    UILayout,
)

from ..blender.data import owned
from ..blender.data.saved import material_data
from ..blender.edit.material_setup import unwired_image
from ..blender.live import sync
from ..blender.live.shared_layers import siblings
from ..blender.material import own_values
from ..blender.material.reading import Reading
from ..blender.material.sources import Flat
from ..blender.material.stack import Stack
from ..errors import ColorwayError
from . import context as where
from .base import Menu, button, in_all_editors, paragraph, registered
from .layer_settings import draw_limit, draw_settings


def has(need: Callable[[Context], object], context: Context) -> bool:
    try:
        need(context)
    except ColorwayError:
        return False
    return True


def _shows_bake(context: Context) -> bool:
    obj = where.current_object(context)
    material = where.editor(context) != "IMAGE_EDITOR" and obj and obj.active_material
    return bool(material and material_data(material).live)


def _in_shader_tree(context: Context) -> bool:
    space = context.space_data
    return not isinstance(space, SpaceNodeEditor) or space.tree_type == "ShaderNodeTree"


def is_editing(context: Context) -> bool:
    return _in_shader_tree(context) and not _shows_bake(context) and has(where.need_layers, context)


@in_all_editors
class StackPanel:
    bl_label = "Colorway"
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _in_shader_tree(context)

    def draw_header_preset(self, context: Context) -> None:
        self.layout.emboss = "NONE"
        self.layout.menu("COLORWAY_MT_stack", text="", icon="COLLAPSEMENU")

    def draw(self, context: Context) -> None:
        layout = self.layout
        if _shows_bake(context):
            paragraph(layout, context, "The model wears its bake.", "CHECKMARK")
            _large(layout, "back_to_live", "LOOP_BACK")
            return
        if where.bare_current(context):
            _large(layout, "find_colors", "COLOR")
            layout.popover("COLORWAY_PT_gallery", icon="ADD")
            button(layout, "open_texture", icon="FILE_FOLDER")
            return
        try:
            stack = where.need_editable(context)
        except ColorwayError as error:
            _draw_empty(layout, context, str(error))
            return
        _draw_material(layout, context, stack)
        _large(layout, "find_colors", "COLOR")
        if stack.layers:
            _draw_layers(layout, context, stack)
        row = layout.row(align=True)
        row.popover("COLORWAY_PT_gallery", icon="ADD")
        if stack.layers:
            button(row, "move_layer", "", "TRIA_UP", steps=-1)
            button(row, "move_layer", "", "TRIA_DOWN", steps=1)
            button(row, "remove_layer", "", "X")


def _large(layout: UILayout, operator: str, icon: str) -> None:
    row = layout.row()
    row.scale_y = 1.4
    button(row, operator, icon=icon)


def _draw_empty(layout: UILayout, context: Context, reason: str) -> None:
    if where.editor(context) == "NODE_EDITOR" and not where.current_material(context):
        reason = "Add a node with Add > Colorway, and select it"
    paragraph(layout, context, f"{reason}.", "INFO")
    material = where.current_material(context)
    if where.editor(context) == "IMAGE_EDITOR":
        _large(layout, "recolor_image", "COLOR")
    elif where.current_object(context) and not (material and material.library):
        button(layout, "set_up_material", icon="MATERIAL")
        button(layout, "open_texture", icon="FILE_FOLDER")
    elif where.editor(context) == "VIEW_3D":
        button(layout, "load_demo", icon="MONKEY")


def _draw_material(layout: UILayout, context: Context, stack: Stack) -> None:
    obj = where.current_object(context)
    if where.editor(context) == "VIEW_3D" and obj and len(obj.material_slots) > 1:
        layout.template_list(
            "MATERIAL_UL_matslots",
            "colorway",
            obj,
            "material_slots",
            obj,
            "active_material_index",
            rows=2,
        )
    if problem := sync.problems.get(stack.material.session_uid):
        box = layout.box()
        box.alert = True
        paragraph(box, context, problem, "ERROR")
    if (idle := unwired_image(stack)) and idle.image:
        paragraph(layout, context, f"'{idle.image.name}' is not connected.", "INFO")
        button(layout, "set_up_material", "Connect Image", "IMAGE_DATA")
    elif (
        isinstance(stack.source, Flat) and not stack.entry.is_linked and stack.entry.type == "RGBA"
    ):
        row = layout.row(align=True)
        row.prop(stack.entry, "default_value", text="Flat Color")
        button(row, "open_texture", "", "FILE_FOLDER")


def _draw_layers(layout: UILayout, context: Context, stack: Stack) -> None:
    column = layout.box().column(align=True)
    current = where.need_layer(context)[1]
    for index, layer in enumerate(stack.layers):
        row = column.row(align=True)
        is_faded = own_values.is_faded(layer)
        is_on = not (layer.node.mute or is_faded)
        icon = "HIDE_OFF" if is_on else "HIDE_ON"
        if is_faded:
            row.operator("colorway.show_layer", text="", icon=icon, emboss=False).index = index
        else:
            row.prop(layer.node, "mute", text="", icon=icon, emboss=False, icon_only=True)
        is_current = layer == current
        cell = row.row(align=True)
        cell.active = is_on  # Not the eye, which could hardly be seen.
        name = cell.operator(
            "colorway.select_layer",
            text=layer.label,
            emboss=is_current,
            depress=is_current,
            translate=False,
        )
        name.index = index


@registered
class COLORWAY_MT_stack(Menu):
    """Recipes, and more for the whole stack"""

    bl_label = "Stack"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for names in (
            ("load_recipe", "save_recipe"),
            ("match_example", "copy_stack", "remove_stack"),
            ("load_demo",),
        ):
            for name in names:
                button(layout, name)
            layout.separator()


@in_all_editors
class LayerPanel:
    bl_label = ""
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return (
            _in_shader_tree(context) and not _shows_bake(context) and has(where.need_layer, context)
        )

    def draw_header(self, context: Context) -> None:
        self.layout.label(text=where.need_layer(context)[1].label, translate=False)

    def draw_header_preset(self, context: Context) -> None:
        if others := siblings(*where.need_layer(context)):
            button(self.layout, "unshare_layer", str(len(others) + 1), "LINKED")

    def draw(self, context: Context) -> None:
        layer = where.need_layer(context)[1]
        self.layout.enabled = not layer.tree.library
        try:
            owned.check_format(layer.tree)
            draw_settings(self.layout.column(), context, layer)
        except ColorwayError as error:
            paragraph(self.layout, context, str(error), "ERROR")


@in_all_editors
class LimitPanel:
    bl_label, bl_options, parent = "Limit", {"DEFAULT_CLOSED"}, LayerPanel
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has(lambda context: where.need_layer(context)[1].method, context)

    def draw(self, context: Context) -> None:
        draw_limit(self.layout, where.need_layer(context)[1])


@in_all_editors
class BakePanel:
    bl_label, bl_order = "Bake and Export", 1  # After the colorways, which are registered later.
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _in_shader_tree(context) and has(where.need_layers, context)

    def draw(self, context: Context) -> None:
        layout = self.layout
        if where.editor(context) == "IMAGE_EDITOR":
            _large(layout, "save_image", "FILE_IMAGE")
        else:
            _large(layout, "bake", "RENDER_STILL")
        column = layout.column(align=True)
        if where.editor(context) != "IMAGE_EDITOR":
            button(column, "bake_all", icon="RENDERLAYERS")
            button(column, "export_model", icon="EXPORT")
            button(column, "save_image", icon="FILE_IMAGE")
        button(column, "export_shader", icon="SCRIPT")
        if where.editor(context) != "IMAGE_EDITOR":
            column = layout.column(align=True)
            button(column, "render_all", icon="RENDER_RESULT")
            button(column, "line_sheet", icon="FILE_TEXT")


@in_all_editors
class OutputPanel:
    bl_label, bl_options, parent = "Output", {"DEFAULT_CLOSED"}, BakePanel
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.path_resolve("colorway_bake")
        layout.row().prop(settings, "to", expand=True)
        if context.scene.path_resolve("colorway_bake.to") == "folder":
            layout.prop(settings, "folder", text="")
        layout.prop(settings, "pattern", text="")
        layout.prop(settings, "format", text="")
        layout.prop(settings, "size")
        stack = where.need_layers(context)
        for switch in Reading(stack).switches:
            layout.prop(material_data(stack.material), switch)
        layout.operator_menu_enum("colorway.write_picks", "pick", text="Store in Mesh")


@in_all_editors
class PreparePanel:
    bl_label, bl_options, bl_order = "Prepare Textures", {"DEFAULT_CLOSED"}, 2
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _in_shader_tree(context) and not _shows_bake(context)

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        for name in (
            "index_image",
            "index_to_palette",
            "to_grayscale",
            "split_by_mask",
            "pack_channels",
        ):
            button(column, name)
        column = self.layout.column(align=True)
        button(column, "convert_regions", "Paints to Hue Zones", form="zones")
        button(column, "convert_regions", "Paints to Mask Pair", form="masked")
        column = self.layout.column(align=True)
        button(column, "import_layered")
        button(column, "flatten_sprite")
