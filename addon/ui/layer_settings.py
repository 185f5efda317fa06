"""Draws a layer's parameters, each by its kind."""

from bpy.types import Context, UILayout

from ..blender.data.saved import RampEntry, RampStore
from ..blender.material import ramp_widgets
from ..blender.material.layer_nodes import LayerNode
from ..blender.preview import thumbnails
from ..color.palette_tools import ORDERS
from ..stack import params as kinds
from ..stack.params import Param, Values
from . import context as where
from .base import Menu, UIList, button, passed, registered
from .ramp_operators import TOOLS
from .swatch_list import draw_swatches

_SWATCHES_IN_A_ROW = 8


def draw_settings(layout: UILayout, context: Context, layer: LayerNode) -> None:
    values = layer.read().values
    for param in layer.method.own_params:
        if param.shown(values) and param.name != "anchors":  # Found, and never set by hand.
            _draw_param(layout, context, layer, param, values)


def draw_strength(layout: UILayout, layer: LayerNode) -> None:
    layout.separator(factor=0.5)
    _labeled(layout, "Strength").prop(layer.socket("strength"), "default_value", text="")


def draw_limit(layout: UILayout, layer: LayerNode) -> None:
    layout.template_ID(layer.settings, "limit", open="image.open")
    row = layout.row(align=True)
    button(row, "limit_to_faces", "From Faces")
    button(row, "paint_limit")


def _labeled(layout: UILayout, label: str) -> UILayout:
    split = layout.split(factor=0.42, align=True)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    return split.row(align=True)


def _draw_param(
    layout: UILayout, context: Context, layer: LayerNode, param: Param, values: Values
) -> None:
    settings, name = layer.settings, param.name
    is_optional = hasattr(settings, f"use_{name}")
    if isinstance(param, kinds.Swaps):
        draw_swatches(layout, context, layer, values[name])
    elif isinstance(param, kinds.ColorList):
        _draw_palette(layout, layer, param)
    elif isinstance(param, kinds.Gradient | kinds.Gradients):
        if is_optional:
            layout.prop(settings, f"use_{name}")
        if values[name]:
            _draw_ramps(layout, layer, param, values)
    elif isinstance(param, kinds.Map):
        layout.label(text=param.label)
        layout.template_ID(settings, name, open="image.open")
    elif isinstance(param, kinds.Choices):
        _labeled(layout, param.label).column(align=True).prop(settings, name)
    elif isinstance(param, kinds.Toggle):
        _labeled(layout, "").prop(settings, name)
    else:
        row = _labeled(layout, param.label)
        if is_optional:
            row.prop(settings, f"use_{name}", text="")
        if values[name] is not None:
            _draw_field(row, layer, param)


def _draw_field(row: UILayout, layer: LayerNode, param: Param) -> None:
    if not isinstance(param, kinds.Number | kinds.ColorSocket):
        row.prop(layer.settings, param.name, text="")
    elif layer.socket(param.name).is_linked:
        row.label(text="From a node", icon="NODE")
    else:
        row.prop(layer.socket(param.name), "default_value", text="")
        if param.is_key:
            button(row, "pick_color", "", "EYEDROPPER", param=param.name)


def _tools_menu(row: UILayout, menu: str, param: Param) -> None:
    row.context_string_set("colorway_param", param.name)
    row.menu(menu, text="", icon="DOWNARROW_HLT")


def _draw_palette(layout: UILayout, layer: LayerNode, param: Param) -> None:
    swatches = getattr(layer.settings, param.name)
    row = layout.row(align=True)
    row.label(text=f"{param.label} ({len(swatches)})")
    button(row, "resize_palette", "", "ADD", param=param.name, by=1)
    button(row, "resize_palette", "", "REMOVE", param=param.name, by=-1)
    _tools_menu(row, "COLORWAY_MT_palette", param)
    across = _SWATCHES_IN_A_ROW * (1 if len(swatches) <= 64 else 2)
    is_indexed = layer.method.id == "indexed"
    grid = layout.column(align=True)
    grid.scale_y = 1 if len(swatches) <= 64 else 0.6
    for start in range(0, len(swatches), across):
        row = grid.row(align=True)
        if is_indexed:
            number = row.row()
            number.ui_units_x, number.alignment, number.active = 1.4, "RIGHT", False
            number.label(text=str(start))
        cells = row.grid_flow(row_major=True, columns=across, even_columns=True, align=True)
        for index in range(start, start + across):
            cell = cells.column(align=True)
            cell.ui_units_x = 0.5
            if index < len(swatches):
                cell.prop(swatches[index], "color", text="")
            else:
                cell.label(text="")
    if is_indexed and param.name == "palette":
        row = layout.row(align=True)
        button(row, "gather_palette_entries")
        button(row, "move_palette_entry", "Move")


@registered
class COLORWAY_MT_palette(Menu):
    """Load, save, fill and sort the palette"""

    bl_label = "Palette Tools"

    def draw(self, context: Context) -> None:
        layout, param = self.layout, passed(context, "param")
        layout.operator_context = "INVOKE_DEFAULT"
        for name in (
            "load_palette",
            "paste_palette",
            "palette_from_texture",
            "palette_from_blender",
        ):
            button(layout, name, param=param)
        layout.separator()
        for order in ORDERS:
            text = "Reverse" if order == "reverse" else f"Sort by {order.title()}"
            button(layout, "sort_palette", text, param=param, by=order)
        layout.separator()
        for name in ("save_palette", "palette_to_blender", "make_lookup"):
            button(layout, name, param=param)


def _draw_ramps(layout: UILayout, layer: LayerNode, param: Param, values: Values) -> None:
    store, widget = getattr(layer.settings, param.name), ramp_widgets.widget(layer.tree, param.name)
    if isinstance(param, kinds.Gradients):
        row = layout.row()
        row.template_list(
            "COLORWAY_UL_ramps", param.name, store, "entries", store, "active", rows=4
        )
        side = row.column(align=True)
        button(side, "resize_ramps", "", "ADD", param=param.name, by=1)
        button(side, "resize_ramps", "", "REMOVE", param=param.name, by=-1)
        if values.get("index_from") == "layer":
            button(layout, "assign_gradient", "Use This Gradient", param=param.name)
        elif values.get("index_from") in ("object", "face"):
            button(layout, "assign_gradient", param=param.name)
    if widget and store.shown < len(store.entries):
        layout.template_color_ramp(widget, "color_ramp", expand=True)
        row = _labeled(layout, "Blend In")
        spaces = row.row(align=True)
        spaces.active = bool(widget.color_ramp and widget.color_ramp.color_mode == "RGB")
        spaces.prop(store.entries[store.shown], "space", text="")
        _tools_menu(row, "COLORWAY_MT_ramp", param)


@registered
class COLORWAY_UL_ramps(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        store: RampStore,
        entry: RampEntry,
        icon: int,
        active: RampStore,
        name: str,
        index: int,
    ) -> None:
        ramp = ramp_widgets.read_one(store.id_data, self.list_id, store, index)
        row = layout.row(align=True)
        row.prop(entry, "name", text="", emboss=False, icon_value=thumbnails.ramp_icon(ramp))
        number = row.row()
        number.alignment, number.active = "RIGHT", False
        number.label(text=str(index))


@registered
class COLORWAY_MT_ramp(Menu):
    """Load, fill, rearrange and save the ramp"""

    bl_label = "Ramp Tools"

    def draw(self, context: Context) -> None:
        layout, param = self.layout, passed(context, "param")
        layout.operator_context = "INVOKE_DEFAULT"
        is_list = isinstance(where.need_layer(context)[1].method.params[param], kinds.Gradients)
        button(layout, "load_ramp", param=param)
        if is_list:
            button(layout, "load_ramp", "Load All Gradients", param=param, whole=True)
        for tool, (label, _) in TOOLS.items():
            button(layout, "edit_ramp", label, param=param, tool=tool)
        button(layout, "ramp_from_palette", param=param)
        layout.separator()
        for name in ("ramp_to_palette", "make_lookup", "save_lookup"):
            button(layout, name, param=param)
        if is_list:
            button(layout, "make_lookup", "Make Compact Texture", param=param, compact=True)
            button(layout, "save_lookup", "Save Compact Texture", param=param, compact=True)
