"""The first side panel, the same in the 3D Viewport, the Shader Editor and the Image Editor."""

from bpy.types import Context, Material, UILayout

from ..blender.data import owned
from ..blender.edit.material_setup import unwired_image
from ..blender.live import sync
from ..blender.live.shared_layers import sharing_materials
from ..blender.material.sources import Flat
from ..blender.material.stack import Stack, materials_of
from ..errors import ColorwayError
from . import context as where
from . import part_tool
from .baked_colorway import baked_name
from .base import Menu, button, in_all_editors, large_button, paragraph, registered
from .layer_list import draw_layers, is_off
from .layer_settings import draw_limit, draw_settings, draw_strength
from .swatch_operators import need_stacked_swatches, need_swatches
from .swatch_settings import draw_swatch_settings


def is_editing(context: Context) -> bool:
    return where.in_shader_tree(context) and not where.shown_bake(context)


def _has_only_swatches(context: Context) -> bool:
    """As after Find Colors. The panel then keeps all that is about layers folded away."""
    try:
        return len(need_stacked_swatches(context)[0].layers) == 1
    except ColorwayError:
        return False


@in_all_editors
class StackPanel:
    bl_label = "Colorway"
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return where.in_shader_tree(context)

    def draw_header_preset(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.emboss = "NONE"
        button(row, "help", "", "QUESTION")
        row.menu("COLORWAY_MT_stack", text="", icon="COLLAPSEMENU")

    def draw(self, context: Context) -> None:
        layout = self.layout
        if bake := where.shown_bake(context):
            _draw_bake(layout, context, bake)
        elif where.bare_current(context):
            _draw_start(layout)
            button(layout, "open_texture", icon="FILE_FOLDER")
        else:
            try:
                _draw_stack(layout, context, where.need_editable(context))
            except ColorwayError as error:
                _draw_empty(layout, context, str(error))
        if not where.has(where.need_layer, context):
            _draw_first_aid(layout, context)
        elif is_editing(context):
            _draw_selected_layer(layout, context)


def _draw_bake(layout: UILayout, context: Context, bake: Material) -> None:
    name = baked_name(bake)
    text = f"The model wears the bake of '{name}'." if name else "The model wears its bake."
    paragraph(layout, context, text, "CHECKMARK")
    large_button(layout, "back_to_live", "LOOP_BACK")


def _draw_start(layout: UILayout) -> None:
    large_button(layout, "find_colors", "COLOR")
    layout.popover("COLORWAY_PT_gallery", icon="ADD")


def _draw_first_aid(layout: UILayout, context: Context) -> None:
    layout.separator(type="LINE")
    column = layout.column(align=True)
    if where.editor(context) == "VIEW_3D":
        button(column, "load_demo", icon="MONKEY")
    button(column, "help", icon="QUESTION")


def _draw_empty(layout: UILayout, context: Context, reason: str) -> None:
    material = where.current_material(context)
    if where.editor(context) == "NODE_EDITOR" and not material:
        if where.has(where.need_layer, context):
            return
        reason = "Add a node with Add > Colorway, and select it"
    paragraph(layout, context, f"{reason}.", "INFO")
    if where.editor(context) == "IMAGE_EDITOR":
        large_button(layout, "recolor_image", "COLOR")
    elif where.current_object(context) and not (material and material.library):
        button(layout, "set_up_material", icon="MATERIAL")
        button(layout, "open_texture", icon="FILE_FOLDER")


def _draw_stack(layout: UILayout, context: Context, stack: Stack) -> None:
    is_simple = _has_only_swatches(context)
    if not (is_simple and _is_in_all_slots(context, stack)):
        _draw_slots(layout, context)
    _draw_problems(layout, context, stack)
    if not is_simple:
        _draw_flat_color(layout, stack)
    if not stack.layers:
        _draw_start(layout)
        return
    row = layout.row(align=True)
    row.scale_y = 1.4
    button(row, "find_colors", icon="COLOR")
    if where.has(need_stacked_swatches, context):
        is_clicking = part_tool.is_running(context)
        text = "Done" if is_clicking else "Click Parts"
        row.operator(
            "colorway.click_parts", text=text, icon="RESTRICT_SELECT_OFF", depress=is_clicking
        )
    if not is_simple:
        draw_layers(layout, context, stack)


def _is_in_all_slots(context: Context, stack: Stack) -> bool:
    """Whether the first layer is, so that it makes no difference which slot is active."""
    obj, layer = where.current_object(context), stack.layers[0]
    others = set(materials_of([obj]) if obj else ()) - {stack.material}
    return not others or others <= set(sharing_materials(stack.material, layer))


def _draw_slots(layout: UILayout, context: Context) -> None:
    obj = where.current_object(context)
    if where.editor(context) == "VIEW_3D" and obj and len(obj.material_slots) > 1:
        slots = obj, "material_slots", obj, "active_material_index"
        layout.template_list("MATERIAL_UL_matslots", "colorway", *slots, rows=2, maxrows=3)


def _draw_problems(layout: UILayout, context: Context, stack: Stack) -> None:
    if problem := sync.problems.get(stack.material.session_uid):
        box = layout.box()
        box.alert = True
        paragraph(box, context, problem, "ERROR")
    if (idle := unwired_image(stack)) and idle.image:
        paragraph(layout, context, f"'{idle.image.name}' is not connected.", "INFO")
        button(layout, "set_up_material", "Connect Image", "IMAGE_DATA")


def _draw_flat_color(layout: UILayout, stack: Stack) -> None:
    entry = stack.entry
    if isinstance(stack.source, Flat) and not entry.is_linked and entry.type == "RGBA":
        row = layout.row(align=True)
        row.prop(entry, "default_value", text="Flat Color")
        button(row, "open_texture", "", "FILE_FOLDER")


def _draw_selected_layer(layout: UILayout, context: Context) -> None:
    layer, column = where.need_layer(context)[1], layout.column()
    column.enabled = not layer.tree.library
    if not where.has(where.need_stacked_layer, context):
        column.label(text=layer.label, icon="NODE", translate=False)
    try:
        owned.check_format(layer.tree)
        draw_settings(column, context, layer)
        if not _has_only_swatches(context):
            draw_strength(column, layer)
    except ColorwayError as error:
        paragraph(layout, context, str(error), "ERROR")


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
        ):
            for name in names:
                button(layout, name)
            layout.separator()
        button(layout, "load_demo")


@in_all_editors
class SwatchPanel:
    bl_label, bl_options, parent = "Swatch Settings", {"DEFAULT_CLOSED"}, StackPanel
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editing(context) and where.has(need_swatches, context)

    def draw(self, context: Context) -> None:
        layer = need_swatches(context)[1]
        self.layout.enabled = not layer.tree.library
        draw_swatch_settings(self.layout, context, layer)


@in_all_editors
class LayersPanel:
    bl_label, bl_options, parent = "Layers", {"DEFAULT_CLOSED"}, StackPanel
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editing(context) and _has_only_swatches(context)

    def draw_header_preset(self, context: Context) -> None:
        if is_off(where.need_layers(context).layers[0]):  # Must show while the panel is closed.
            self.layout.label(text="Off", icon="HIDE_ON")

    def draw(self, context: Context) -> None:
        stack = where.need_layers(context)
        _draw_flat_color(self.layout, stack)
        draw_layers(self.layout, context, stack)
        draw_strength(self.layout, stack.layers[0])
        self.layout.label(text="Limit")
        draw_limit(self.layout, stack.layers[0])


@in_all_editors
class LimitPanel:
    bl_label, bl_options, parent = "Limit", {"DEFAULT_CLOSED"}, StackPanel
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_known = where.has(lambda context: where.need_layer(context)[1].method, context)
        return is_known and is_editing(context) and not _has_only_swatches(context)

    def draw(self, context: Context) -> None:
        draw_limit(self.layout, where.need_layer(context)[1])


@in_all_editors
class PreparePanel:
    bl_label, bl_options, bl_order = "Prepare Textures", {"DEFAULT_CLOSED"}, 4
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editing(context)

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
